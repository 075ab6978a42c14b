"""A DuckDB file, attached read-only."""

from collections import Counter
from collections.abc import AsyncGenerator, Callable, Collection, Iterator, Mapping
from contextlib import aclosing, contextmanager
from pathlib import Path
from typing import TypeVar
from weakref import WeakSet

import pyarrow as pa

from mediator.config import SourceConfig
from mediator.errors import MappingError, SourceError
from mediator.mapping.model import LogicalTable
from mediator.native.sql.duckdb_stored import MACROS, StoredQuery, StoredTranslator
from mediator.native.sql.translator import SqlQuery
from mediator.plan.catalogue import Field, Table
from mediator.plan.parameters import Arguments
from mediator.sources.duckdb import catalogue
from mediator.sources.duckdb.database import FAILURES, Connection, Database
from mediator.sources.duckdb.inventory import read_inventory
from mediator.sources.duckdb.queries import cause_of, read_query
from mediator.sources.duckdb.tables import StoredTable, quote, string
from mediator.sources.inventory import Inventory, Wanted
from mediator.sources.sql.source import Opener, SqlSource
from mediator.sources.sql.tables import ColumnTable, TableName
from mediator.sources.stamps import Stamp, stamp

T = TypeVar("T")
_RESERVED = ("main", "memory", "system", "temp")


class _Attached(Database):
    """The file has the name that DuckDB gives it when users open it, which its views may use."""

    def __init__(self, path: Path, threads: int) -> None:
        super().__init__(threads, prepare=self._attach)
        self._path = path
        stem = path.name.lstrip(".").partition(".")[0]
        self.catalog = f"{stem}_db" if stem.lower() in _RESERVED else stem

    def _attach(self, root: Connection) -> None:
        root.execute(MACROS)
        root.execute(f"ATTACH {string(str(self._path))} AS {quote(self.catalog)} (TYPE duckdb, READ_ONLY)")

    @contextmanager
    def _cursor(self) -> Iterator[Connection]:
        with super()._cursor() as cursor:
            cursor.execute(f"SET search_path = {string(f'{quote(self.catalog)}.main,memory.main')}")
            yield cursor


class DuckDbSource(SqlSource):
    language = "duckdb"

    def __init__(self, config: SourceConfig) -> None:
        super().__init__(config)
        assert config.path
        self.translator = StoredTranslator()
        self._path = config.path
        self._database = _Attached(self._path, config.connections)
        self._stamp: Stamp | None = None
        self._running = Counter[Database]()
        self._current = WeakSet[Table]()

    async def _call(self, work: Callable[[Connection], T]) -> T:
        try:
            return await self._database.call(work)
        except FAILURES as error:
            raise SourceError(self.config.name, cause_of(error)) from None

    async def _names(self) -> list[TableName]:
        return await self._call(catalogue.read_names)

    async def inventory(self, wanted: Wanted, most: int) -> Inventory:
        return await self._call(lambda cursor: read_inventory(cursor, self.config.name, wanted))

    async def _tables(self, names: Collection[TableName]) -> Mapping[TableName, ColumnTable]:
        source, catalog = self.config.name, self._database.catalog
        return await self._call(lambda x: catalogue.read_tables(x, source, catalog, names))

    async def _fields(self, table: str) -> list[Field]:
        return list((await self._view(table, lambda _: None)).fields.values())

    async def _view(self, query: str, opener: Opener) -> ColumnTable:
        def describe(cursor: Connection) -> StoredTable:
            read = read_query(cursor, query)
            return StoredTable(self.config.name, "the mapping's query", read.sql, read.columns(cursor))

        view = await self._call(describe)
        view.opened = opener(view) if view.is_plain else None
        return view

    def _look(self) -> Stamp:
        try:
            return stamp(self._path)
        except OSError as error:
            raise SourceError(self.config.name, f"{self._path}: {error.strerror}") from None

    async def outdated(self) -> bool:
        """No one can write to an attached file, but another can be moved into its place."""
        try:
            return self._look() != self._stamp
        except SourceError:
            return False

    async def describe(self, wanted: Collection[LogicalTable]) -> dict[LogicalTable, Table | MappingError]:
        if (now := self._look()) != self._stamp:
            old, self._database = self._database, _Attached(self._path, self.config.connections)
            self._stamp = now
            self._current = WeakSet()
            if not self._running[old]:
                await old.close()
        described = await super().describe(wanted)
        for table in (x for x in described.values() if isinstance(x, Table)):
            self._current.update((table, *(table.opened.tables if table.opened else ())))
        return described

    async def run(
        self, query: SqlQuery, arguments: Arguments, seconds: float | None
    ) -> AsyncGenerator[pa.RecordBatch, None]:
        assert isinstance(query, StoredQuery)
        if self._look() != self._stamp or not all(table in self._current for table in query.tables):
            raise SourceError(self.config.name, "the file was replaced while the query ran; ask again")
        self._running[database := self._database] += 1
        try:
            async with aclosing(database.run(query, arguments)) as batches:
                async for batch in batches:
                    yield batch
        except FAILURES as error:
            raise SourceError(self.config.name, cause_of(error)) from None
        finally:
            self._running -= Counter([database])
            if database is not self._database and not self._running[database]:
                await database.close()

    async def ping(self) -> None:
        self._look()

    async def close(self) -> None:
        await self._database.close()

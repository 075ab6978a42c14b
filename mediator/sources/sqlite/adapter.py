"""A SQLite file, through the standard library's driver."""

import asyncio
import sqlite3
from collections.abc import AsyncGenerator, Callable, Collection, Generator, Mapping
from contextlib import closing
from typing import Any, TypeVar

import pyarrow as pa

from mediator.config import SourceConfig
from mediator.errors import CatalogueChangedError, DeadlineError, MappingError, SourceError
from mediator.mapping.model import LogicalTable
from mediator.native.sql.sqlite import Sqlite
from mediator.native.sql.sqlite_values import Storage
from mediator.native.sql.translator import SqlQuery
from mediator.plan.catalogue import Field, Table
from mediator.plan.parameters import Arguments
from mediator.sources.inventory import Inventory, Wanted
from mediator.sources.pool import Pool
from mediator.sources.source import BATCH_ROWS
from mediator.sources.sql.source import Opener, SqlSource
from mediator.sources.sql.tables import ColumnTable, TableName
from mediator.sources.sqlite import catalogue
from mediator.sources.sqlite.catalogue import SqliteTable
from mediator.sources.sqlite.columns import Declaration
from mediator.sources.sqlite.connections import Patience, Reader, Snapshot, Watcher
from mediator.sources.sqlite.decoding import from_rows
from mediator.sources.sqlite.inventory import read_inventory
from mediator.sources.sqlite.survey import Survey
from mediator.sources.sqlite.translator import SqliteQuery, SqliteTranslator

_FIRST_ROWS = 1024
_VIEW_SECONDS = 1.0
"""A view that takes longer to survey is read as if it might hold anything."""
_FAILURES = (sqlite3.Error, OSError)
T = TypeVar("T")


class SqliteSource(SqlSource):
    language = "sqlite"
    _survey: Survey
    """That of the catalogue being read."""
    _finished: Survey | None = None

    def __init__(self, config: SourceConfig) -> None:
        super().__init__(config)
        assert config.path
        self._watcher = Watcher(config.path)
        self._readers: list[Reader] = []
        self._pool = Pool(config.connections, self._new_reader, lambda _: True, Reader.close)

    async def _new_reader(self) -> Reader:
        self._readers.append(Reader(self._watcher))
        return self._readers[-1]

    async def _read(self, job: Callable[[Snapshot], T], seconds: float | None = None) -> T:
        def work() -> T:
            with reader.snapshot(patience) as snapshot:
                return job(snapshot)

        (reader, _), patience = await self._pool.acquire(), Patience(seconds)
        try:
            return await reader.call(work)
        except _FAILURES as error:
            raise self.failure(error) from None
        finally:
            patience.cancelled = True
            self._pool.release(reader, reusable=True)

    async def describe(self, wanted: Collection[LogicalTable]) -> dict[LogicalTable, Table | MappingError]:
        described = await super().describe(wanted)
        self._finished = self._survey
        return described

    async def _names(self) -> list[TableName]:
        def start(snapshot: Snapshot) -> list[TableName]:
            (encoding,) = snapshot.connection.execute("PRAGMA encoding").fetchall()[0]
            self.translator = SqliteTranslator(Sqlite(encoding == "UTF-8"))
            self._survey = Survey(snapshot.connection, snapshot.before, self._finished)
            return catalogue.names(snapshot.connection)

        return await self._read(start)

    async def inventory(self, wanted: Wanted, most: int) -> Inventory:
        return await self._read(lambda x: read_inventory(x.connection, self.config.name, wanted))

    async def _tables(self, names: Collection[TableName]) -> Mapping[TableName, ColumnTable]:
        return {name: await self._table(name.name) for name in names}

    async def _table(self, name: str) -> ColumnTable:
        if await self._read(lambda x: catalogue.is_view(x.connection, name)):
            sql = self.translator.dialect.quote(name)
            columns = await self._read(lambda x: catalogue.declarations(x.connection, sql))
            view = await self._surveyed(name, sql, columns)
            view.identity = catalogue.by_values(view)
            return view
        return await self._read(
            lambda x: catalogue.read_table(x.connection, self.config.name, name, self._survey)
        )

    async def _surveyed(self, name: str, sql: str, columns: list[Declaration]) -> ColumnTable:
        try:
            fields = await self._read(
                lambda x: self._survey.fields(x.connection, sql, columns), _VIEW_SECONDS
            )
        except DeadlineError:
            fields = [column.field(0) for column in columns]
        return SqliteTable(self.config.name, name, sql, fields, self._survey)

    async def _declarations(self, table: str) -> list[Declaration]:
        def read(snapshot: Snapshot) -> list[Declaration]:
            try:
                return catalogue.declarations(snapshot.connection, table)
            except (sqlite3.OperationalError, sqlite3.ProgrammingError) as error:
                raise MappingError(f"the source refuses the query: {error}") from None

        return await self._read(read)

    async def _fields(self, table: str) -> list[Field]:
        return [column.field(0) for column in await self._declarations(table)]

    async def _view(self, query: str, opener: Opener) -> ColumnTable:
        """Only a view that computes values has to be run to learn their types."""

        view = await super()._view(query, opener)
        opened = view.opened
        # SQLite's own `=` tells the spellings of one value apart.
        if opened and any(
            Storage.parse(x.field.native).reading == "respelt" for y in opened.equal for x in y
        ):
            opened = None
        if opened and not any(x.field.computed for x in opened.fields.values()):
            view = SqliteTable(self.config.name, view.name, view.sql, view.fields.values(), self._survey)
            view.opened = opened
            return view
        view = await self._surveyed(view.name, view.sql, await self._declarations(view.sql))
        view.opened = opened and opener(view)
        return view

    async def outdated(self) -> bool:
        try:
            if not (survey := self._finished) or survey.is_current(self._watcher.version()):
                return False
            return not await self._read(lambda snapshot: survey.confirm(*snapshot))
        except (*_FAILURES, SourceError):
            return False  # a query that needs this source will say what is wrong

    def _batches(
        self, reader: Reader, query: SqliteQuery, values: list[Any], patience: Patience
    ) -> Generator[tuple[pa.RecordBatch | None, bool], None, None]:
        """Each with whether it is the last, which comes after the transaction and so needs no further job."""
        with reader.snapshot(patience) as snapshot:
            if not query.survey.confirm(*snapshot):
                raise CatalogueChangedError(
                    self.config.name, "its tables or their types changed just now; ask again"
                )
            with closing(snapshot.connection.execute(query.text, values)) as cursor:
                size = _FIRST_ROWS
                while len(rows := cursor.fetchmany(size)) == size:
                    yield from_rows(rows, query.types), False
                    size = BATCH_ROWS
        yield from_rows(rows, query.types) if rows else None, True

    async def run(
        self, query: SqlQuery, arguments: Arguments, seconds: float | None
    ) -> AsyncGenerator[pa.RecordBatch, None]:
        assert isinstance(query, SqliteQuery)
        values, patience = [arguments.value(parameter) for parameter in query.parameters], Patience(seconds)
        reader, _ = await self._pool.acquire()
        batches, finished = self._batches(reader, query, values, patience), False
        try:
            while not finished:
                batch, finished = await reader.call(batches.__next__)
                if not finished:
                    yield batch
        except _FAILURES as error:
            raise self.failure(error) from None
        finally:
            if not finished:
                patience.cancelled = True
                reader.post(batches.close)
            self._pool.release(reader, reusable=True)
        if batch is not None:
            yield batch

    async def ping(self) -> None:
        await self._read(lambda _: None)

    async def close(self) -> None:
        self._pool.close()
        for reader in self._readers:
            reader.close()
        for reader in self._readers:
            await asyncio.to_thread(reader.thread.join)
        self._watcher.close()

"""A folder of CSV, JSON and Parquet files, queried through DuckDB."""

import asyncio
import tempfile
from collections.abc import AsyncGenerator, Callable, Collection, Iterable
from contextlib import aclosing, suppress
from pathlib import Path
from typing import TypeVar
from weakref import WeakKeyDictionary

import pyarrow as pa

from mediator.config import SourceConfig
from mediator.errors import MappingError, SourceError
from mediator.mapping.model import LogicalTable
from mediator.native.sql.duckdb_stored import MACROS, StoredQuery, StoredTranslator
from mediator.plan.catalogue import Table
from mediator.plan.parameters import Arguments
from mediator.sources.duckdb.database import FAILURES, Connection, Database
from mediator.sources.duckdb.queries import cause_of
from mediator.sources.duckdb.tables import string
from mediator.sources.folder.catalogue import Catalogue
from mediator.sources.folder.inventory import read_inventory
from mediator.sources.folder.table import COPIES, FileTable, Version, Workshop
from mediator.sources.inventory import Inventory, Wanted
from mediator.sources.source import Source

T = TypeVar("T")


class FolderSource(Source[StoredQuery]):
    translator: StoredTranslator

    def __init__(self, config: SourceConfig) -> None:
        super().__init__(config)
        assert config.path
        self.translator = StoredTranslator()
        self._path = config.path
        self._database = Database(config.connections, prepare=self._prepare)
        self._workshop = Workshop(config.name)
        self._catalogue = Catalogue(config, self._workshop)
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._cursors: set[Connection] = set()
        self._loading: dict[FileTable, asyncio.Task[None]] = {}
        self._faults: dict[FileTable, tuple[Version, str]] = {}
        self._rewritten: WeakKeyDictionary[StoredQuery, StoredQuery] = WeakKeyDictionary()

    def _prepare(self, root: Connection) -> None:
        self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="mediator-")
        scratch = self._workshop.scratch = Path(self._scratch.name).resolve()
        root.execute(MACROS)
        root.execute(f"ATTACH {string(str(scratch / COPIES))} AS {COPIES} (RECOVERY_MODE 'no_wal_writes')")
        root.execute("PRAGMA disable_checkpoint_on_shutdown")
        root.execute(
            f"SET allowed_directories = [{string(str(self._path.resolve()))}, {string(str(scratch))}]"
        )

    async def _call(self, work: Callable[[Connection], T]) -> T:
        def watched(cursor: Connection) -> T:
            self._cursors.add(cursor)
            try:
                return work(cursor)
            finally:
                self._cursors.discard(cursor)

        try:
            return await self._database.call(watched)
        except FAILURES as error:
            raise SourceError(self.config.name, cause_of(error)) from None

    async def describe(self, wanted: Collection[LogicalTable]) -> dict[LogicalTable, Table | MappingError]:
        return await self._call(lambda cursor: self._catalogue.describe(cursor, self._path, wanted))

    async def inventory(self, wanted: Wanted, most: int) -> Inventory:
        return await self._call(lambda cursor: read_inventory(cursor, self._workshop, self._path, wanted))

    async def _refresh(self, tables: Iterable[FileTable]) -> None:
        """A file is loaded to its end even if the query gives up, so that a later one can succeed."""
        try:
            for table in tables:
                if table.version() != table.loaded and table in self._loading:
                    await asyncio.wait([self._loading[table]])  # it may have begun before the change
                if (version := table.version()) != table.loaded:
                    if table in self._faults and self._faults[table][0] == version:
                        raise MappingError(self._faults[table][1])
                    if table not in self._loading:
                        task = self._loading[table] = asyncio.create_task(self._load(table, version))
                        task.add_done_callback(lambda done: done.cancelled() or done.exception())
                    await asyncio.shield(self._loading[table])
        except MappingError as error:
            raise SourceError(self.config.name, str(error)) from None

    async def _load(self, table: FileTable, version: Version) -> None:
        try:
            await self._call(lambda cursor: self._catalogue.load(cursor, table))
        except MappingError as error:
            self._faults[table] = version, str(error)
            raise
        finally:
            del self._loading[table]

    async def run(
        self, query: StoredQuery, arguments: Arguments, seconds: float | None
    ) -> AsyncGenerator[pa.RecordBatch, None]:
        await self._refresh(file for table in query.tables for file in self._catalogue.files_of(table))
        if not (current := self._rewritten.get(query, query)).is_current:
            current = self._rewritten[query] = self.translator.translate(query.plan, query.columns)
        try:
            async with aclosing(self._database.run(current, arguments)) as batches:
                async for batch in batches:
                    yield batch
        except FAILURES as error:
            raise SourceError(self.config.name, cause_of(error)) from None

    async def outdated(self) -> bool:
        for table in self._catalogue.typed:
            with suppress(SourceError):  # it is for the queries that read the file
                await self._refresh([table])
        return bool(self._catalogue.retyped)

    async def doubts(self) -> list[str]:
        """Reads every file, so a broken one is an error here."""
        await self._refresh(self._catalogue.tables)
        return [doubt for table in self._catalogue.tables for doubt in table.doubts()]

    async def ping(self) -> None:
        try:
            for table in self._catalogue.tables:
                table.file.stamp()
        except MappingError as error:
            raise SourceError(self.config.name, str(error)) from None

    async def close(self) -> None:
        self._workshop.stopped = True
        for cursor in list(self._cursors):
            cursor.interrupt()
        await self._database.close()
        await asyncio.gather(*self._loading.values(), return_exceptions=True)
        if self._scratch:
            self._scratch.cleanup()

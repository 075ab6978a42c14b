"""The tables of a folder, and the mappings' SQL over them."""

import time
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from weakref import WeakKeyDictionary

from mediator.config import SourceConfig
from mediator.errors import ConfigError, MappingError
from mediator.mapping.model import LogicalTable
from mediator.native.sql.duckdb_stored import StoredDuckDb
from mediator.plan.catalogue import Table
from mediator.sources.duckdb.database import Connection
from mediator.sources.duckdb.queries import MappedQuery, read_query
from mediator.sources.duckdb.tables import RetypedError, StoredTable, quote
from mediator.sources.folder.delimited import CsvTable
from mediator.sources.folder.files import File, Folder
from mediator.sources.folder.json_columns import JsonColumns
from mediator.sources.folder.json_rows import JsonRows
from mediator.sources.folder.parquet import ParquetTable
from mediator.sources.folder.table import FileTable, Workshop
from mediator.sources.sql.tables import Identifier

_CLOCK_TICK = 0.02
"""File times move in steps, so a second change within one would go unseen."""


class Catalogue:
    """Its methods block, and work through a cursor."""

    def __init__(self, config: SourceConfig, workshop: Workshop) -> None:
        self._config, self._workshop = config, workshop
        self._encodings: dict[str, str] = {}
        self._tables: dict[tuple[File, str | None], FileTable] = {}
        self._in_sql: dict[File, CsvTable | ParquetTable | JsonColumns] = {}
        self._aliases: dict[tuple[str, ...], CsvTable | ParquetTable | JsonColumns] = {}
        self._queries: dict[StoredTable, MappedQuery] = {}
        self._files_of = WeakKeyDictionary[Table, list[FileTable]]()
        self.retyped: set[FileTable] = set()
        """The files whose columns no longer fit what `describe` told."""
        self.typed: list[FileTable] = []
        """Those for which that can be."""

    @property
    def tables(self) -> list[FileTable]:
        return list(dict.fromkeys((*self._tables.values(), *self._in_sql.values())))

    def files_of(self, table: Table) -> list[FileTable]:
        return [table] if isinstance(table, FileTable) else self._files_of[table]

    def describe(
        self, cursor: Connection, path: Path, wanted: Collection[LogicalTable]
    ) -> dict[LogicalTable, Table | MappingError]:
        """When asked again, it keeps the copies that still serve."""
        self._folder = Folder(path)
        retyped, self.retyped = self.retyped, set()
        self._tables = {key: table for key, table in self._tables.items() if table not in retyped}
        self._in_sql = {key: table for key, table in self._in_sql.items() if table not in retyped}
        self._aliases, self._queries = {}, {}
        described: dict[LogicalTable, Table | MappingError] = {}
        for logical in sorted(wanted, key=lambda x: not x.encoding):
            try:
                if logical.query is None:
                    described[logical] = self._table(cursor, self._file(logical), logical.iterator)
                elif logical.iterator:
                    raise MappingError("an iterator has no meaning for the rows of a query")
                else:
                    described[logical] = self._query(cursor, logical.query)
            except MappingError as error:
                described[logical] = error
        for name, keys in self._config.keys.items():
            try:
                self._add_keys(self._file(LogicalTable("", name)), keys)
            except MappingError as error:
                raise ConfigError(f"sources.{self._config.name}.keys: {error}") from None
        self.typed = [table for table in self.tables if isinstance(table, ParquetTable | JsonColumns)]
        return described

    def _file(self, logical: LogicalTable) -> File:
        file = self._folder.find(logical.name or "")
        if logical.encoding:
            self._encodings.setdefault(file.name, logical.encoding)
        return replace(file, encoding=logical.encoding or self._encodings.get(file.name))

    def _table(self, cursor: Connection, file: File, iterator: str | None) -> FileTable:
        if (file, iterator) not in self._tables:
            table: FileTable
            if file.format in ("json", "jsonl"):
                table = JsonRows(file, iterator, self._workshop)
            elif iterator:
                raise file.error("only JSON takes an iterator")
            elif file.format == "csv":
                table = CsvTable(file, self._workshop)
            else:
                table = ParquetTable(file, self._workshop, cursor)
            self._tables[file, iterator] = table
        return self._tables[file, iterator]

    def _add_keys(self, file: File, keys: Collection[tuple[str, ...]]) -> None:
        """Of a JSON file that has several iterators, a key is one of the top level only."""
        tables = [table for table in self._tables.values() if table.file == file]
        for table in tables:
            if len(tables) > 1 and isinstance(table, JsonRows) and not table.is_top_level:
                continue
            for key in keys:
                if isinstance(table, JsonRows):
                    table.add_key(key)
                else:
                    table.keys += (frozenset(table.field(column, True).name for column in key),)
            table.keys = tuple(dict.fromkeys(table.keys))

    def _query(self, cursor: Connection, text: str) -> StoredTable:
        query = read_query(cursor, text)
        files: list[FileTable] = []
        for parts in query.tables:
            try:
                file = self._file(LogicalTable("", ".".join(parts)))
            except MappingError:
                if parts[0].lower() in query.defined:
                    continue
                raise
            files.append(self._show(cursor, file, tuple(part.lower() for part in parts)))
        table = StoredTable(self._config.name, "the mapping's query", query.sql, query.columns(cursor))
        self._queries[table], self._files_of[table] = query, files
        if table.is_plain and not any(isinstance(file, JsonColumns) for file in files):
            from mediator.sources.sql.views import open_view, simple_select  # sqlglot takes 0.1 s to import

            if select := simple_select(text, "duckdb"):
                table.opened = open_view(select, table, self._aliased, StoredDuckDb(), "duckdb")
        return table

    def _aliased(self, parts: list[Identifier]) -> StoredTable:
        if not (table := self._aliases.get(tuple(part.text.lower() for part in parts))):
            raise MappingError("not a file")
        return table

    def _show(self, cursor: Connection, file: File, alias: tuple[str, ...]) -> FileTable:
        """Gives SQL a view of the file by this name."""
        if file not in self._in_sql:
            is_json = file.format in ("json", "jsonl")
            table = JsonColumns(file, self._workshop) if is_json else self._table(cursor, file, None)
            assert isinstance(table, CsvTable | ParquetTable | JsonColumns)
            if not table.loaded:
                self.load(cursor, table)
            self._in_sql[file] = table
        table = self._in_sql[file]
        if len(alias) > 2 or self._aliases.setdefault(alias, table) is not table:
            raise file.error("SQL can't tell this name from another; write the whole name in double quotes")
        if len(alias) == 2:  # visits.csv, with no quotes
            cursor.execute(f"CREATE SCHEMA IF NOT EXISTS memory.{quote(alias[0])}")
        cursor.execute(f"CREATE OR REPLACE VIEW memory.{'.'.join(map(quote, alias))} AS FROM {table.sql}")
        return table

    def load(self, cursor: Connection, table: FileTable) -> None:
        """Also checks that the queries over the file still give the types that plans expect."""
        age = time.time() - table.file.stamp().changed / 1e9
        if 0 <= age < _CLOCK_TICK and not isinstance(table, ParquetTable):
            time.sleep(_CLOCK_TICK - age)
        stamp, table.loaded = table.file.stamp(), None
        try:
            table.load(cursor)
            for alias in [alias for alias, shown in self._aliases.items() if shown is table]:
                self._show(cursor, table.file, alias)
            for view, query in list(self._queries.items()):
                if table in self._files_of[view]:
                    view.take_changed(query.columns(cursor))
        except RetypedError:
            self.retyped.add(table)
            raise
        table.loaded = table.version()._replace(stamp=stamp)

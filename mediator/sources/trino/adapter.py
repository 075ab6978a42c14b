"""Trino as a source: the tables of one catalogue, and any other that a mapping names in full."""

import asyncio
from collections.abc import AsyncGenerator, Collection, Mapping
from contextlib import aclosing
from dataclasses import replace

import pyarrow as pa

from mediator.config import SourceConfig
from mediator.errors import MappingError, SourceError
from mediator.mapping.model import LogicalTable
from mediator.native.query import UnsupportedError
from mediator.native.sql.translator import SqlQuery
from mediator.native.sql.trino import Trino
from mediator.native.sql.trino_values import quoted
from mediator.plan.catalogue import Field, Table
from mediator.plan.parameters import Arguments
from mediator.sources.inventory import Inventory, Wanted
from mediator.sources.sql.inventory import assemble, columns_by_table
from mediator.sources.sql.source import Opener, SqlSource
from mediator.sources.sql.tables import ColumnTable, TableName, qualified
from mediator.sources.trino import catalogue
from mediator.sources.trino.client import Client, TrinoError
from mediator.sources.trino.decoding import batches_of
from mediator.sources.trino.translator import TrinoQuery, TrinoTranslator, with_literals

_BEYOND_TRINO = {
    "NOT_SUPPORTED",
    "NUMERIC_VALUE_OUT_OF_RANGE",
    "GENERIC_INTERNAL_ERROR",  # as which 434 reports a SUM that overflows
    "QUERY_HAS_TOO_MANY_STAGES",
    "COMPILER_ERROR",
    "QUERY_EXCEEDED_COMPILER_LIMIT",
}
_DIALECT = Trino()
_NOT_ITS_OWN = "table_schema <> 'information_schema'"


class TrinoSource(SqlSource):
    language = "trino"
    table_class = catalogue.TrinoTable
    hands_back = True

    def __init__(self, config: SourceConfig) -> None:
        self.client = Client(config)
        super().__init__(replace(config, keys={self._spelt(x): keys for x, keys in config.keys.items()}))
        self.translator = TrinoTranslator(_DIALECT)
        self._catalogs = {self.client.catalog}
        self._paths: dict[TableName, tuple[str, str, str]] = {}

    def _schema(self, catalog: str, schema: str) -> str:
        """A `TableName` has no place for a catalogue."""
        return schema if catalog == self.client.catalog else f"{catalog}.{schema}"

    def _spelt(self, name: str) -> str:
        parts = [part.text.lower() for part in qualified(name)]
        if len(parts) == 3:
            parts[:2] = [self._schema(*parts[:2])]
        return ".".join(map(_DIALECT.quote, parts))

    async def describe(self, wanted: Collection[LogicalTable]) -> dict[LogicalTable, Table | MappingError]:
        self._catalogs |= {
            x[0].text.lower() for x in (qualified(x.name or "") for x in wanted) if len(x) == 3
        }
        spelt = {x: replace(x, name=self._spelt(x.name)) if x.name else x for x in wanted}
        described = await super().describe(dict.fromkeys(spelt.values()))
        return {x: described[spelt[x]] for x in wanted}

    def _require_catalog(self) -> None:
        if not self.client.catalog:
            raise SourceError(
                self.config.name, "its URL must name a catalogue: trino://HOST/CATALOGUE/SCHEMA"
            )

    async def _names(self) -> list[TableName]:
        self._require_catalog()
        for catalog in self._catalogs:
            tables = f"{_DIALECT.quote(catalog)}.information_schema.tables"
            listed = await self.client.rows(
                f"SELECT table_schema, table_name FROM {tables} WHERE {_NOT_ITS_OWN}"
            )
            self._paths = {name: path for name, path in self._paths.items() if path[0] != catalog}
            for schema, name in listed:
                is_visible = (catalog, schema) == (self.client.catalog, self.client.schema)
                self._paths[TableName(self._schema(catalog, schema), name, is_visible)] = (
                    catalog,
                    schema,
                    name,
                )
        return list(self._paths)

    async def _tables(self, names: Collection[TableName]) -> Mapping[TableName, ColumnTable]:
        read = (catalogue.read_table(self.client, self.config.name, self._paths[name]) for name in names)
        tables = await asyncio.gather(*read, return_exceptions=True)
        for error in (x for x in tables if isinstance(x, BaseException)):
            raise error
        return {name: x for name, x in zip(names, tables, strict=True) if isinstance(x, ColumnTable)}

    async def _fields(self, table: str) -> list[Field]:
        try:
            return [catalogue.make_field(*column) for column in await self.client.columns(table)]
        except TrinoError as error:
            if not error.is_the_querys:
                raise
            raise MappingError(f"the source refuses the query: {error.cause}") from None

    async def _view(self, query: str, opener: Opener) -> ColumnTable:
        if not (view := await super()._view(query, opener)).opened:
            await catalogue.add_statistics(self.client, view, f"(SELECT * FROM {view.sql} AS t)")
        return view

    async def inventory(self, wanted: Wanted, most: int) -> Inventory:
        """Of the URL's schema, or of all if it names none."""
        self._require_catalog()
        catalog, schema = self.client.catalog, self.client.schema
        among = f"table_schema = {quoted(schema)}" if schema else _NOT_ITS_OWN
        rows = await self.client.rows(
            f"SELECT table_schema, table_name, {bool(schema)}, table_type = 'VIEW', t.comment,"
            " column_name, c.comment FROM information_schema.columns AS c"
            " JOIN information_schema.tables USING (table_schema, table_name)"
            " LEFT JOIN (SELECT schema_name AS table_schema, table_name, comment"
            f" FROM system.metadata.table_comments WHERE catalog_name = {quoted(catalog)}) AS t"
            f" USING (table_schema, table_name) WHERE {among} ORDER BY 1, 2, ordinal_position"
        )
        return assemble(self.config.name, wanted, columns_by_table(rows), ())

    async def run(
        self, query: SqlQuery, arguments: Arguments, seconds: float | None
    ) -> AsyncGenerator[pa.RecordBatch, None]:
        assert isinstance(query, TrinoQuery)
        sent: SqlQuery = query
        has_rows = False
        while True:
            try:
                async with aclosing(self.client.pages(with_literals(sent, arguments), seconds)) as pages:
                    async for page in pages:
                        async for batch in batches_of(page, query.types):
                            has_rows = True
                            yield batch
                return
            except TrinoError as error:
                if error.name in _BEYOND_TRINO and not (has_rows or query.is_a_scan):
                    raise UnsupportedError from None
                if error.name != "QUERY_TEXT_TOO_LARGE" or sent is not query:
                    raise
                sent = query.shorter()

    async def ping(self) -> None:
        await self.client.ping()

    async def close(self) -> None:
        await self.client.close()

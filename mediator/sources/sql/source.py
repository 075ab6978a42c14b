"""What all SQL sources do alike with the tables and queries that mappings name."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, ClassVar, TypeAlias

from mediator.errors import ConfigError, MappingError
from mediator.mapping.model import LogicalTable
from mediator.native.sql.translator import SqlQuery, SqlTranslator
from mediator.plan.catalogue import Field, Table, View
from mediator.sources.source import Source
from mediator.sources.sql.tables import ColumnTable, Identifier, TableName, find_table, qualified

if TYPE_CHECKING:
    from sqlglot import exp

Opener: TypeAlias = Callable[[ColumnTable], View | None]


class SqlSource(Source[SqlQuery]):
    translator: SqlTranslator
    language: ClassVar[str]
    """sqlglot's name for the dialect."""
    table_class: ClassVar[type[ColumnTable]] = ColumnTable

    @abstractmethod
    async def _names(self) -> list[TableName]:
        """Connects, sets `translator`, and lists all tables and views."""

    @abstractmethod
    async def _tables(self, names: Collection[TableName]) -> Mapping[TableName, ColumnTable]:
        """These tables, with their keys, their statistics and the foreign keys among them."""

    @abstractmethod
    async def _fields(self, table: str) -> list[Field]:
        """The columns of a query in brackets, or a `MappingError` with the server's objection to it."""

    async def describe(self, wanted: Collection[LogicalTable]) -> dict[LogicalTable, Table | MappingError]:
        names = await self._names()
        selects, read = self._parse({x.query for x in wanted if x.query})
        read += (qualified(name) for name in (*(x.name for x in wanted), *self.config.keys) if name)
        found: dict[tuple[Identifier, ...], TableName] = {}
        for parts in set(map(tuple, read)):
            with suppress(MappingError):
                found[parts] = find_table(parts, names)
        tables = await self._tables(set(found.values()))
        for table in tables.values():
            table.takes_keys = self.language in ("postgres", "mysql")

        def find(parts: list[Identifier]) -> ColumnTable:
            return tables[found.get(tuple(parts)) or find_table(parts, names)]

        for name, keys in self.config.keys.items():
            try:
                table = find(qualified(name))
                table.keys += tuple(
                    frozenset(table.field(column, True).name for column in key) for key in keys
                )
            except MappingError as error:
                raise ConfigError(f"sources.{self.config.name}.keys: {error}") from None

        described: dict[LogicalTable, Table | MappingError] = {}
        for logical in wanted:
            try:
                if logical.iterator:
                    raise MappingError("an iterator has no meaning for a table of SQL")
                if logical.query is None:
                    described[logical] = self._as_named(logical.name or "", find)
                    continue
                opener = partial(self._open, selects[logical.query], find)
                described[logical] = await self._view(logical.query, opener)
            except MappingError as error:
                described[logical] = error
        return described

    def _as_named(self, name: str, find: Callable[[list[Identifier]], ColumnTable]) -> ColumnTable:
        """Most mappings take no care of case. R2RML's rules hold for one that uses standard SQL's quotes."""
        table = find(qualified(name))
        is_standard = self.language in ("postgres", "mysql") and name.endswith('"')
        return table.delimited() if is_standard and name not in self.config.transforms else table

    def _in_usual_syntax(self, query: str) -> str:
        """The query as sqlglot would understand it, or nothing if the server may read it otherwise."""
        return query

    def _parse(self, queries: set[str]) -> tuple[dict[str, "exp.Select | None"], list[list[Identifier]]]:
        """The simple ones among the queries, and the tables that they read."""
        if not queries:
            return {}, []
        from mediator.sources.sql.views import simple_select, table_names  # sqlglot takes 0.1 s to import

        selects = {query: simple_select(self._in_usual_syntax(query), self.language) for query in queries}
        return selects, [name for select in selects.values() if select for name in table_names(select)]

    def _open(
        self, select: "exp.Select | None", find: Callable[[list[Identifier]], ColumnTable], view: ColumnTable
    ) -> View | None:
        from mediator.sources.sql.views import open_view

        return open_view(select, view, find, self.translator.dialect, self.language) if select else None

    async def _view(self, query: str, opener: Opener) -> ColumnTable:
        body = query.strip().rstrip("; \t\r\n")
        sql = f"({body}\n)" if "--" in body or "#" in body else f"({body})"
        view = self.table_class(self.config.name, "the mapping's query", sql, await self._fields(sql))
        view.opened = opener(view)
        return view

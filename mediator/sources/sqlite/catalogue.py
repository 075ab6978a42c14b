"""SQLite's tables, keys and statistics. Foreign keys are not used: by default it does not enforce them."""

import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from mediator.native.sql.dialect import Dialect
from mediator.native.sql.sqlite_values import Storage
from mediator.plan.catalogue import ROW, Field
from mediator.sources.sql.rows import RowIdentity, by_order
from mediator.sources.sql.tables import ColumnTable, TableName
from mediator.sources.sqlite.columns import Declaration
from mediator.sources.sqlite.survey import Survey
from mediator.terms import vocabulary as xsd
from mediator.terms.types import INT, TERM, TEXT

EXACT_NUMBERS = (xsd.DECIMAL, *xsd.INTEGER_RANGES)
_quote = Dialect().quote
_COLUMNS = 'SELECT name, type, "notnull", pk FROM pragma_table_xinfo(?) WHERE hidden <> 1'
_INDEXES = 'SELECT name, "unique", origin FROM pragma_index_list(?) WHERE NOT partial'


class SqliteTable(ColumnTable):
    def __init__(self, source: str, name: str, sql: str, fields: Iterable[Field], survey: Survey) -> None:
        super().__init__(source, name, sql, fields)
        self.survey = survey

    def field(self, reference: str, as_text: bool) -> Field:
        found = super().field(reference, as_text)
        return replace(found, type=TEXT) if as_text and found.type == TERM else found

    def field_for(self, reference: str, datatype: str) -> Field:
        def respelt(own: Field) -> Field:
            arguments = f"{Dialect().stored(own, ROW)}, '{Storage.parse(own.native).declared}', '{datatype}'"
            return Field(f"read_as({arguments})", TEXT, computed=True)

        if self.origin(reference).type == TERM and datatype in (*EXACT_NUMBERS, xsd.DATE, xsd.DATE_TIME):
            return self.derived(reference, respelt)
        return self.field(reference, True)


def names(connection: sqlite3.Connection) -> list[TableName]:
    rows = connection.execute("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
    return [TableName("main", name, True) for (name,) in rows]


def is_view(connection: sqlite3.Connection, name: str) -> bool:
    return bool(
        connection.execute("SELECT 1 FROM sqlite_master WHERE type = 'view' AND name = ?", (name,)).fetchall()
    )


def _collation(connection: sqlite3.Connection, table: str, column: str) -> str:
    """The catalogue does not tell, but a union removes duplicates by the collation of its first column."""
    texts = f"SELECT t.{_quote(column)} FROM {table} AS t WHERE 0 UNION SELECT 'a'"
    texts += " UNION SELECT 'A' UNION SELECT 'a '"
    try:
        return "binary" if len(connection.execute(texts).fetchall()) == 3 else "folding"
    except sqlite3.OperationalError as error:
        if "no such collation" not in str(error):
            raise
        return "unknown"


def declarations(connection: sqlite3.Connection, query: str) -> list[Declaration]:
    """The columns of a table or of a query in brackets. The driver shows declared types only of a view."""
    connection.execute(f"CREATE TEMP VIEW mediator_described AS SELECT * FROM {query}")
    try:
        columns = connection.execute(_COLUMNS, ("mediator_described",)).fetchall()
    finally:
        connection.execute("DROP VIEW IF EXISTS temp.mediator_described")
    return [Declaration(name, type, _collation(connection, query, name)) for name, type, *_ in columns]


def _statistics(connection: sqlite3.Connection, table: str) -> dict[str, list[int]]:
    """From ANALYZE, by index: the rows, and how many share each prefix of the index."""
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_stat1'").fetchall():
        return {}
    rows = connection.execute("SELECT idx, stat FROM sqlite_stat1 WHERE tbl = ?", (table,))
    return {index: [int(x) for x in str(stat).split() if x.isdigit()] for index, stat in rows}


def by_values(table: ColumnTable) -> RowIdentity:
    return by_order(table.fields, ", ".join(f"quote(t.{_quote(name)})" for name in table.fields))


def _identity(connection: sqlite3.Connection, table: ColumnTable) -> RowIdentity:
    if "rowid" not in map(str.lower, table.fields):
        with suppress(sqlite3.OperationalError):  # WITHOUT ROWID
            connection.execute(f"SELECT t.rowid FROM {table.sql} AS t LIMIT 0")
            return RowIdentity(Field("rowid", INT, nullable=False, indexed=True))
    return by_values(table)


def read_table(connection: sqlite3.Connection, source: str, name: str, survey: Survey) -> SqliteTable:
    sql = _quote(name)
    columns = connection.execute(_COLUMNS, (name,)).fetchall()
    listed = connection.execute(_INDEXES, (name,)).fetchall()
    indexes = {
        index: [x for (x,) in connection.execute("SELECT name FROM pragma_index_info(?)", (index,))]
        for index, *_ in listed
    }
    primary = [column for column, _, _, place in columns if place]
    rowid = primary[0] if len(primary) == 1 and all(origin != "pk" for *_, origin in listed) else None
    strict = any(row[-1] for row in connection.execute(f"PRAGMA main.table_list({sql})"))
    generated = {
        x for (x,) in connection.execute("SELECT name FROM pragma_table_xinfo(?) WHERE hidden", (name,))
    }
    declared = []
    for column, type, *_ in columns:
        type = "" if strict and type.upper() == "ANY" else type
        enforced = column == rowid or (strict and bool(type) and column not in generated)
        declared.append(Declaration(column, type, _collation(connection, sql, column), enforced))

    statistics = _statistics(connection, name)
    distinct = {indexes[x][0]: y[0] / max(1, y[1]) for x, y in statistics.items() if x in indexes and y[1:]}
    indexed = {rowid, *(index[0] for index in indexes.values())}
    required = {rowid, *(column for column, _, not_null, _ in columns if not_null)}
    fields = [
        replace(x, nullable=x.name not in required, indexed=x.name in indexed, distinct=distinct.get(x.name))
        for x in survey.fields(connection, sql, declared)
    ]
    table = SqliteTable(source, name, sql, fields, survey)
    table.identity = _identity(connection, table)
    counted = max((x[0] for x in statistics.values() if x), default=0)
    table.rows = counted or connection.execute(f"SELECT count(*) FROM {sql}").fetchall()[0][0]
    # 7 and '7' differ to SQLite but not in a template, and one instant has many spellings.
    faithful = {x.name for x in fields if Storage.parse(x.native).reading in ("plain", "bare")}
    keys = [[rowid], *(indexes[index] for index, unique, _ in listed if unique)]
    table.keys = tuple(frozenset(map(str, key)) for key in keys if faithful.issuperset(key))
    return table

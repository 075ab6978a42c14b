"""The tables, keys and statistics of an attached DuckDB file."""

import re
from collections import defaultdict
from collections.abc import Collection

import duckdb

from mediator.errors import SourceError
from mediator.plan.catalogue import ForeignKey
from mediator.sources.duckdb.database import Connection
from mediator.sources.duckdb.queries import cause_of
from mediator.sources.duckdb.tables import StoredColumn, StoredTable, columns_of, quote
from mediator.sources.sql.rows import by_order
from mediator.sources.sql.tables import TableName

_OURS = "WHERE database_name = current_database()"
_NAMES = f"""
SELECT schema_name, table_name FROM duckdb_tables() {_OURS}
UNION ALL SELECT schema_name, view_name FROM duckdb_views() {_OURS} AND NOT internal"""
_TABLES = f"SELECT schema_name, table_name, estimated_size, sql FROM duckdb_tables() {_OURS}"
_CONSTRAINTS = f"""
SELECT schema_name, table_name, constraint_type, constraint_column_names, referenced_table,
       referenced_column_names FROM duckdb_constraints() {_OURS}"""
_INDEXES = f"""
SELECT schema_name, table_name, is_unique, TRY_CAST(expressions AS VARCHAR[]) FROM duckdb_indexes() {_OURS}"""
_COLUMN = re.compile(r'"((?:[^"]|"")+)"|(\w+)')


def read_names(cursor: Connection) -> list[TableName]:
    return [TableName(schema, name, schema == "main") for schema, name in cursor.execute(_NAMES).fetchall()]


def _distinct(cursor: Connection, sql: str, columns: list[StoredColumn]) -> list[float | None]:
    """From the sketches that the file keeps."""
    counts = (f"CAST(stats({quote(x.name)}) AS JSON) ->> 'approx_unique'" for x in columns)
    rows = cursor.execute(f"SELECT {', '.join(counts)} FROM {sql} LIMIT 1").fetchall()
    return [float(count) if count else None for count in (rows[0] if rows else [None] * len(columns))]


class _Constraints:
    def __init__(self, cursor: Connection) -> None:
        self.required: set[tuple[str, str, str]] = set()
        self.indexed: set[tuple[str, str, str]] = set()
        self.keys: dict[tuple[str, str], list[list[str]]] = defaultdict(list)
        self.foreign: list[tuple[str, str, list[str], str, list[str]]] = []
        for schema, table, kind, columns, parent, referenced in cursor.execute(_CONSTRAINTS).fetchall():
            if kind == "NOT NULL":
                self.required.add((schema, table, columns[0]))
            elif kind != "CHECK":
                self._add_index(schema, table, columns, unique=kind != "FOREIGN KEY")
            if kind == "FOREIGN KEY":
                self.foreign.append((schema, table, columns, parent, referenced))
        for schema, table, unique, expressions in cursor.execute(_INDEXES).fetchall():
            names = [x[2] or x[1].replace('""', '"') for x in map(_COLUMN.fullmatch, expressions or ()) if x]
            if names and len(names) == len(expressions):
                self._add_index(schema, table, names, unique=unique)

    def _add_index(self, schema: str, table: str, columns: list[str], *, unique: bool) -> None:
        if len(columns) == 1:  # DuckDB looks nothing up in a wider index
            self.indexed.add((schema, table, columns[0].lower()))
        if unique:
            self.keys[schema, table].append(columns)


def read_tables(
    cursor: Connection, source: str, catalog: str, names: Collection[TableName]
) -> dict[TableName, StoredTable]:
    base = {(schema, name): (rows, sql) for schema, name, rows, sql in cursor.execute(_TABLES).fetchall()}
    constraints = _Constraints(cursor)
    tables = {}
    for name in names:
        path = name.schema, name.name
        sql = ".".join(map(quote, (catalog, *path)))
        try:
            columns = columns_of(cursor, sql)
        except duckdb.Error as error:
            raise SourceError(source, f"'{name.name}' can't be read: {cause_of(error)}") from None
        if path not in base:
            tables[name] = StoredTable(source, name.name, sql, (x._replace(collated=True) for x in columns))
            continue
        rows, definition = base[path]
        described = (
            column._replace(
                collated="COLLATE" in definition.upper(),
                nullable=(*path, column.name) not in constraints.required,
                indexed=(*path, column.name.lower()) in constraints.indexed,
                distinct=distinct,
            )
            for column, distinct in zip(columns, _distinct(cursor, sql, columns), strict=True)
        )
        table = tables[name] = StoredTable(source, name.name, sql, described, "rowid")
        table.rows = rows
        table.keys = tuple(frozenset(_spelt(table, key)) for key in constraints.keys[path])
    for table in tables.values():
        row = ", ".join(f"t.{quote(name)}" for name in table.fields)
        table.identity = table.identity or by_order(table.fields, f"CAST(row({row}) AS VARCHAR)")
    _link(tables, constraints)
    return tables


def _spelt(table: StoredTable, names: list[str]) -> tuple[str, ...]:
    """Constraints have names as they were typed."""
    own = {name.lower(): name for name in table.fields}
    return tuple(own.get(name.lower(), name) for name in names)


def _link(tables: dict[TableName, StoredTable], constraints: _Constraints) -> None:
    by_path = {(name.schema, name.name.lower()): table for name, table in tables.items()}
    for schema, name, columns, parent_name, referenced in constraints.foreign:
        child, parent = by_path.get((schema, name.lower())), by_path.get((schema, parent_name.lower()))
        if child and parent:
            ours, theirs = _spelt(child, columns), _spelt(parent, referenced)
            pairs = ((child.fields[a], parent.fields[b]) for a, b in zip(ours, theirs, strict=True))
            if all(a.type == b.type and a.native == b.native != "collated" for a, b in pairs):
                child.foreign_keys += (ForeignKey(ours, parent, theirs),)

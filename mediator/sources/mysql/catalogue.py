"""MySQL's tables, keys and statistics."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

from mediator.native.sql.mysql import MySql
from mediator.native.sql.mysql_values import Storage, literal
from mediator.plan.catalogue import Field, ForeignKey
from mediator.sources.mysql.columns import Declaration, MySqlTable
from mediator.sources.mysql.session import Session
from mediator.sources.sql.rows import RowIdentity, by_digest
from mediator.sources.sql.tables import ColumnTable, TableName
from mediator.terms.types import DATE, INT, TEXT

_quote = MySql().quote
NAMES = """
SELECT TABLE_SCHEMA, TABLE_NAME, DATABASE() FROM information_schema.TABLES
WHERE TABLE_SCHEMA = DATABASE()
   OR TABLE_SCHEMA NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys')"""
_TABLES = "SELECT TABLE_NAME, TABLE_TYPE, ENGINE, TABLE_ROWS FROM information_schema.TABLES WHERE {}"
_COLUMNS = """
SELECT TABLE_NAME, COLUMN_NAME, COLUMN_TYPE, COLLATION_NAME, IS_NULLABLE FROM information_schema.COLUMNS
WHERE {} ORDER BY ORDINAL_POSITION"""
_INDEXES = """
SELECT TABLE_NAME, INDEX_NAME, COLUMN_NAME, NON_UNIQUE, CARDINALITY FROM information_schema.STATISTICS
WHERE {} ORDER BY SEQ_IN_INDEX"""
_FOREIGN_KEYS = """
SELECT TABLE_NAME, CONSTRAINT_NAME, COLUMN_NAME,
       REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME, REFERENCED_COLUMN_NAME
FROM information_schema.KEY_COLUMN_USAGE
WHERE {} AND REFERENCED_TABLE_NAME IS NOT NULL ORDER BY ORDINAL_POSITION"""
_ENFORCING = ("InnoDB", "MyISAM", "Aria", "MEMORY", "ROCKSDB", "ndbcluster")
"""Engines whose unique indexes hold for the whole table."""


async def _by_table(session: Session, query: str, schema: str, names: list[str]) -> dict[str, list[Any]]:
    listed = ", ".join(literal(name, TEXT) for name in names)
    found = defaultdict(list)
    for name, *rest in await session.rows(
        query.format(f"TABLE_SCHEMA = {literal(schema, TEXT)} AND TABLE_NAME IN ({listed})")
    ):
        found[name].append([x.decode() if isinstance(x, bytes) else x for x in rest])
    return found


def _grouped(rows: list[Any]) -> list[list[Any]]:
    """Rows by their first value, without it."""
    groups = defaultdict(list)
    for name, *rest in rows:
        groups[name].append(rest)
    return list(groups.values())


def _add_foreign_keys(
    table: ColumnTable, rows: list[Any], tables: dict[tuple[str, str], ColumnTable]
) -> None:
    """Only on integers: under most collations, a text may refer to one that is spelt otherwise."""
    for parts in _grouped(rows):
        ours, schemas, names, theirs = zip(*parts, strict=True)
        if parent := tables.get((schemas[0], names[0])):
            fields = [*map(table.fields.get, ours), *map(parent.fields.get, theirs)]
            if all(x and x.type.is_exact_number for x in fields):
                table.foreign_keys += (ForeignKey(ours, parent, theirs),)


def _identity(table: ColumnTable) -> RowIdentity:
    """Long values are kept out of the window, which has to sort by them."""
    columns = {f"t.{_quote(name)}": field for name, field in table.fields.items()}
    searched = [sql for sql, field in columns.items() if field.indexed or field.type in (INT, DATE)]
    digest = f"SHA2(JSON_ARRAY({', '.join(columns)}), 256)"
    return by_digest(table.fields, digest, searched, str(Storage("other text")))


async def read_tables(
    session: Session, source: str, names: Collection[TableName], make: Callable[[Declaration], Field]
) -> dict[TableName, ColumnTable]:
    tables: dict[tuple[str, str], ColumnTable] = {}
    references = {}
    for schema in {name.schema for name in names}:
        own = [name.name for name in names if name.schema == schema]
        kinds, columns, indexes, foreign_keys = [
            await _by_table(session, query, schema, own)
            for query in (_TABLES, _COLUMNS, _INDEXES, _FOREIGN_KEYS)
        ]
        for name in own:
            kind, engine, rows = kinds[name][0]
            stored, parts = "VIEW" not in kind, _grouped(indexes[name])
            distinct = {index[0][0]: float(index[0][2] or 0) or None for index in parts}
            fields = [
                replace(
                    make(Declaration(column, type.lower(), collation, stored)),
                    nullable=nullable == "YES" or not stored,
                    indexed=column in distinct,
                    distinct=distinct.get(column),
                )
                for column, type, collation, nullable in columns[name]
            ]
            table = tables[schema, name] = MySqlTable(
                source, name, f"{_quote(schema)}.{_quote(name)}", fields
            )
            table.rows = float(rows or 0) or table.rows
            table.identity = _identity(table)
            keys = (frozenset(column for column, *_ in index) for index in parts if index[0][1] == "0")
            table.keys = tuple(key for key in keys if engine in _ENFORCING and key <= table.fields.keys())
            references[table] = foreign_keys[name]
    for child, rows in references.items():
        _add_foreign_keys(child, rows, tables)
    return {name: tables[name.schema, name.name] for name in names}


async def declarations(session: Session, query: str) -> list[Declaration]:
    """The columns of a query in brackets. It is not run."""
    empty = f"SELECT * FROM {query} AS t LIMIT 0"
    await session.rows(empty)
    columns = session.connection._result.fields
    # The reply has the connection's collation, so each column's own is asked of a row of NULLs.
    items = ", ".join(f"COLLATION(e.{_quote(column.name)})" for column in columns)
    (collations,) = await session.rows(
        f"SELECT {items} FROM (SELECT 1) AS one LEFT JOIN ({empty}) AS e ON FALSE"
    )
    return list(map(Declaration.of_result, columns, collations))

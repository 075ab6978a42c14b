"""A file's tables and views, with comments, declared keys and the members of structs."""

from collections.abc import Iterator
from dataclasses import replace

import duckdb
from duckdb.sqltypes import DuckDBPyType

from mediator.sources.duckdb.database import Connection
from mediator.sources.duckdb.queries import cause_of
from mediator.sources.duckdb.tables import children, quote
from mediator.sources.inventory import Attribute, Inventory, Wanted
from mediator.sources.sql.inventory import assemble, columns_by_table, written

_COLUMNS = """
SELECT schema_name, table_name, schema_name = 'main', is_view, t.comment, column_name, c.comment
FROM (SELECT table_oid, false AS is_view, comment FROM duckdb_tables()
      UNION ALL SELECT view_oid, true, comment FROM duckdb_views()) AS t
JOIN duckdb_columns() AS c USING (table_oid)
WHERE database_name = current_database() AND NOT internal
ORDER BY schema_name <> 'main', schema_name, table_name, column_index"""
_KEYS = """
SELECT schema_name, table_name, constraint_index, unnest(constraint_column_names), NULL, referenced_table,
       unnest(referenced_column_names)
FROM duckdb_constraints()
WHERE database_name = current_database() AND constraint_type IN ('PRIMARY KEY', 'FOREIGN KEY')"""


def members(attribute: Attribute, type: DuckDBPyType) -> Iterator[Attribute]:
    """What a column holds. Structs in a list are also kept whole, which tells what belongs together."""
    is_list = type.id in ("list", "array")
    while type.id in ("list", "array"):
        type = children(type)["child"]
    attribute.many |= is_list
    inner = children(type) if type.id == "struct" else {}
    if is_list or not inner:
        yield attribute
    for name, member in inner.items():
        path = f"{attribute.name}.{name}", f"{attribute.reference}.{written(name)}"
        yield from members(Attribute(*path, many=attribute.many), member)


def read_inventory(cursor: Connection, source: str, wanted: Wanted) -> Inventory:
    columns, unread = {}, []
    for table, own in columns_by_table(cursor.execute(_COLUMNS).fetchall()).items():
        try:
            types = cursor.sql(f"FROM {quote(table.schema)}.{quote(table.name)}").types
        except duckdb.Error as error:
            unread += [f"{table.name}: {cause_of(error)}"] * wanted(table.name)
        else:
            columns[table] = [x for pair in zip(own, types, strict=False) for x in members(*pair)]
    keys = cursor.execute(_KEYS).fetchall()
    return replace(assemble(source, wanted, columns, keys), unread=unread)

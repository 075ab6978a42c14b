"""A file's tables and views, with their declared keys."""

import sqlite3
from collections.abc import Sequence

from mediator.native.sql.dialect import Dialect
from mediator.sources.inventory import Attribute, Inventory, Wanted
from mediator.sources.sql.inventory import KeyPart, Listed, assemble, columns_by_table

_quote = Dialect().quote
_TABLES = r"""
SELECT name, type = 'view' FROM sqlite_master
WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name"""
_COLUMNS = "SELECT name, pk FROM pragma_table_xinfo(?) WHERE hidden <> 1"
_FOREIGN_KEYS = 'SELECT id, "from", "table", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'


def read_inventory(connection: sqlite3.Connection, source: str, wanted: Wanted) -> Inventory:
    details = connection.execute("PRAGMA main.table_list").fetchall()
    shadows = {name for _, name, kind, *_ in details if kind == "shadow"}
    without_rowid = {name for _, name, _, _, flag, _ in details if flag}
    columns, keys, unread = [], [], []
    for name, is_view in connection.execute(_TABLES).fetchall():
        if name in shadows or not wanted(name, f"main.{name}"):
            continue
        try:
            own = connection.execute(_COLUMNS, (name,)).fetchall()
        except sqlite3.OperationalError as error:  # a view of what is gone, or an extension's table
            unread.append(f"{name}: {error}")
            continue
        columns += [("main", name, True, is_view, "", column, "") for column, _ in own]
        primary = (column for column, place in sorted(own, key=lambda x: x[1]) if place)
        keys += [KeyPart("main", name, None, column, None, None, None) for column in primary]
        for number, column, parent, referenced in connection.execute(_FOREIGN_KEYS, (name,)):
            keys.append(KeyPart("main", name, number, column, None, parent, referenced))

    def row_identity(table: Listed, attributes: Sequence[Attribute]) -> str:
        is_hidden = any(attribute.name.lower() == "rowid" for attribute in attributes)
        if not (table.is_view or is_hidden or table.name in without_rowid):
            return "t.rowid"
        return f"ROW_NUMBER() OVER (ORDER BY {', '.join(f'quote(t.{_quote(x.name)})' for x in attributes)})"

    return Inventory(
        assemble(source, wanted, columns_by_table(columns), keys, _quote, row_identity).relations, unread
    )

"""A file's tables and views, with their declared keys."""

import sqlite3
from dataclasses import replace

from mediator.sources.inventory import Inventory, Wanted
from mediator.sources.sql.inventory import KeyPart, assemble, columns_by_table

_TABLES = r"""
SELECT name, type = 'view' FROM sqlite_master
WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name"""
_COLUMNS = "SELECT name, pk FROM pragma_table_xinfo(?) WHERE hidden <> 1"
_FOREIGN_KEYS = 'SELECT id, "from", "table", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'


def read_inventory(connection: sqlite3.Connection, source: str, wanted: Wanted) -> Inventory:
    details = connection.execute("PRAGMA main.table_list").fetchall()
    shadows = {name for _, name, kind, *_ in details if kind == "shadow"}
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
    return replace(assemble(source, wanted, columns_by_table(columns), keys), unread=unread)

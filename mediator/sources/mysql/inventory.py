"""The tables and views of the URL's database, with comments and declared keys."""

from typing import Any

from mediator.errors import SourceError
from mediator.sources.inventory import Inventory, Wanted
from mediator.sources.mysql.session import Session
from mediator.sources.sql.inventory import Listed, assemble, columns_by_table

_TABLES = """
SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE, TABLE_COMMENT FROM information_schema.TABLES
WHERE TABLE_SCHEMA = DATABASE() AND TABLE_TYPE <> 'SEQUENCE'"""
_COLUMNS = """
SELECT TABLE_NAME, COLUMN_NAME, COLUMN_COMMENT FROM information_schema.COLUMNS
WHERE TABLE_SCHEMA = DATABASE() AND PRIVILEGES LIKE '%select%' ORDER BY TABLE_NAME, ORDINAL_POSITION"""
_KEYS = """
SELECT TABLE_SCHEMA, TABLE_NAME, CONSTRAINT_NAME, COLUMN_NAME,
       REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME, REFERENCED_COLUMN_NAME
FROM information_schema.KEY_COLUMN_USAGE
WHERE TABLE_SCHEMA = DATABASE() AND (CONSTRAINT_NAME = 'PRIMARY' OR REFERENCED_TABLE_NAME IS NOT NULL)
ORDER BY CONSTRAINT_NAME, ORDINAL_POSITION"""


async def read_inventory(session: Session, source: str, wanted: Wanted) -> Inventory:
    async def rows(query: str) -> list[list[Any]]:
        return [[x.decode() if isinstance(x, bytes) else x for x in row] for row in await session.rows(query)]

    if await rows("SELECT DATABASE()") == [[None]]:
        raise SourceError(source, "the URL names no database; end it with /NAME")
    tables = {
        name: Listed(schema, name, True, kind == "VIEW", "" if kind == "VIEW" else comment)
        for schema, name, kind, comment in await rows(_TABLES)
    }
    columns = columns_by_table((*tables[x], *column) for x, *column in await rows(_COLUMNS) if x in tables)
    return assemble(source, wanted, columns, await rows(_KEYS))

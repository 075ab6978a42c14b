"""The tables and views that the user may read, with comments and declared keys."""

from typing import Any

import asyncpg

from mediator.sources.inventory import Inventory, Wanted
from mediator.sources.sql.inventory import assemble, columns_by_table

# A partition's rows are its parent's, and what an extension installs is not the user's data.
_COLUMNS = """
SELECT nspname, relname, pg_table_is_visible(c.oid), relkind IN ('v', 'f'), own.description,
       attname, d.description
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
LEFT JOIN pg_description own ON (own.classoid, own.objoid, own.objsubid) = (c.tableoid, c.oid, 0)
LEFT JOIN pg_description d ON (d.classoid, d.objoid, d.objsubid) = (c.tableoid, c.oid, attnum)
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition AND relpersistence <> 't'
  AND nspname NOT IN ('pg_catalog', 'information_schema')
  AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (c.tableoid, c.oid, 'e'))
  AND has_schema_privilege(n.oid, 'USAGE') AND has_column_privilege(c.oid, attnum, 'SELECT')
ORDER BY NOT pg_table_is_visible(c.oid), nspname, relname, attnum"""
_KEYS = """
SELECT n.nspname, c.relname, conname, a.attname, pn.nspname, p.relname, pa.attname
FROM pg_constraint JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace n ON n.oid = c.relnamespace
CROSS JOIN unnest(conkey, confkey) WITH ORDINALITY AS k(own, referenced, place)
JOIN pg_attribute a ON (a.attrelid, a.attnum) = (conrelid, own)
LEFT JOIN pg_class p ON p.oid = confrelid LEFT JOIN pg_namespace pn ON pn.oid = p.relnamespace
LEFT JOIN pg_attribute pa ON (pa.attrelid, pa.attnum) = (confrelid, referenced)
WHERE contype IN ('p', 'f') ORDER BY conkey, conname, place"""


async def read_inventory(connection: "asyncpg.Connection[Any]", source: str, wanted: Wanted) -> Inventory:
    columns, keys = columns_by_table(await connection.fetch(_COLUMNS)), await connection.fetch(_KEYS)
    return assemble(source, wanted, columns, keys)

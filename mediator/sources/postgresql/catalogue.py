"""PostgreSQL's tables, types, keys and statistics."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple

import asyncpg

from mediator.native.sql.dialect import Dialect
from mediator.native.sql.postgresql import VALID
from mediator.plan.catalogue import ROW, Field, ForeignKey
from mediator.sources.sql.rows import RowIdentity, by_digest
from mediator.sources.sql.tables import ColumnTable, TableName
from mediator.terms import types
from mediator.terms.types import BOOL, TEXT

_TYPES = {
    "bool": BOOL,
    **dict.fromkeys(("int2", "int4", "int8"), types.INT),
    "numeric": types.NUMERIC,
    "float8": types.DOUBLE,
    **dict.fromkeys(("text", "varchar"), TEXT),
    "date": types.DATE,
    "time": types.TIME,
    "timestamp": types.TIMESTAMP,
    "timestamptz": types.INSTANT,
    "bytea": types.BINARY,
}
_BITS = {"int2": 15, "int4": 31}
_CONVERTED = {"float4": types.DOUBLE, "oid": types.INT, "money": types.NUMERIC}

NAMES = """
SELECT n.nspname, c.relname, pg_table_is_visible(c.oid)
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname NOT IN ('pg_catalog', 'information_schema')"""
TYPES = """
SELECT oid, typname, typtype = 'd', typbasetype, typtypmod, CASE WHEN typcategory = 'A' THEN typelem END
FROM pg_type WHERE typtype <> 'c'"""
# A table that others inherit from shows their rows too, and its constraints don't cover those.
_TABLES = """
SELECT c.oid, w.schema, w.name, NOT (relhassubclass AND relkind = 'r') AS constrained,
       relrowsecurity AS filtered,
       relkind IN ('r', 'm', 'p')
         AND NOT (relhassubclass AND EXISTS (SELECT FROM pg_foreign_table)) AS is_stored,
       CASE WHEN reltuples > 0 THEN reltuples ELSE pg_relation_size(c.oid) / 100 END::float8 AS rows
FROM unnest($1::text[], $2::text[]) w(schema, name)
JOIN pg_namespace n ON n.nspname = w.schema
JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = w.name"""
_COLUMNS = """
SELECT attrelid, attnum, a.attname, atttypid, atttypmod, attcollation NOT IN (0, 100) AS collated, n_distinct,
       attnotnull AND relkind <> 'f' AS required,
       EXISTS (SELECT FROM pg_index WHERE indrelid = attrelid AND indkey[0] = attnum) AS indexed
FROM pg_attribute a JOIN pg_class c ON c.oid = attrelid JOIN pg_namespace n ON n.oid = relnamespace
LEFT JOIN LATERAL (SELECT n_distinct FROM pg_stats s
                   WHERE (s.schemaname, s.tablename, s.attname) = (n.nspname, c.relname, a.attname)
                   LIMIT 1) s ON TRUE
WHERE attrelid = ANY($1::oid[]) AND attnum > 0 AND NOT attisdropped ORDER BY attnum"""
_KEYS = """
SELECT indrelid, (indkey::int2[])[0:indnkeyatts - 1] FROM pg_index
WHERE indrelid = ANY($1::oid[]) AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL"""
_FOREIGN_KEYS = """
SELECT conrelid, conkey, confrelid, confkey FROM pg_constraint
WHERE contype = 'f' AND convalidated AND conparentid = 0
  AND conrelid = ANY($1::oid[]) AND confrelid = ANY($1::oid[])"""

# A row's place is unique only within its partition or child table, and in a foreign one there is none.
_PLACE = RowIdentity(Field(f"{ROW}.tableoid::text || {ROW}.ctid::text", TEXT, nullable=False, computed=True))
_DIGEST = "encode(sha256(convert_to(CAST(t.* AS text), 'UTF8')), 'hex')"


class PgType(NamedTuple):
    name: str
    is_domain: bool
    base: int
    modifier: int
    element: int | None


def make_field(name: str, oid: int, modifier: int, collated: bool, known: dict[int, PgType]) -> Field:
    """Any type that has no datatype of its own is read as the text that PostgreSQL shows for it."""
    own, many = known.get(oid), False
    while own and (own.is_domain or (own.element and not many)):
        if own.is_domain:
            modifier, own = own.modifier, known.get(own.base)
        else:
            own, many = known.get(own.element or 0), True
    native = own.name if own else "record"
    type = _TYPES.get(native) or _CONVERTED.get(native, TEXT)
    if native == "numeric" and modifier >= 4:
        type = types.decimal((modifier - 4) >> 16, (modifier - 4) & 0xFFFF)
    field = Field(name, type, many=many, native="" if native in _TYPES and not collated else native)
    if native in _BITS:
        return replace(field, bits=_BITS[native])
    if native in _TYPES and type.name in VALID and not many:
        valid = VALID[type.name].format(Dialect().stored(field, ROW))
        return replace(field, valid=Field(valid, BOOL, computed=True))
    return field


def _by_values(table: ColumnTable) -> RowIdentity:
    plain = (x for x in table.fields.values() if x.native in ("", "uuid") and not x.many)
    return by_digest(table.fields, _DIGEST, [f"t.{Dialect().quote(field.name)}" for field in plain])


async def read_tables(
    connection: "asyncpg.Connection[Any]", source: str, names: Collection[TableName], known: dict[int, PgType]
) -> dict[TableName, ColumnTable]:
    by_path = {(name.schema, name.name): name for name in names}
    rows = {
        x["oid"]: x for x in await connection.fetch(_TABLES, [x for x, _ in by_path], [x for _, x in by_path])
    }
    fields: dict[int, dict[int, Field]] = defaultdict(dict)
    for oid, number, *column, distinct, required, indexed in await connection.fetch(_COLUMNS, list(rows)):
        field = make_field(*column, known)  # type: ignore[call-arg]
        distinct = distinct and (distinct if distinct > 0 else -distinct * rows[oid]["rows"])
        fields[oid][number] = replace(
            field, nullable=field.many or not required, indexed=indexed, distinct=distinct
        )
    tables = {}
    for oid, row in rows.items():
        sql = ".".join(map(Dialect().quote, (row["schema"], row["name"])))
        tables[oid] = ColumnTable(source, row["name"], sql, fields[oid].values())
        tables[oid].rows = row["rows"] or tables[oid].rows
        tables[oid].identity = _PLACE if row["is_stored"] else _by_values(tables[oid])
    constrained = [oid for oid, row in rows.items() if row["constrained"]]
    for oid, numbers in await connection.fetch(_KEYS, constrained):
        if not any(fields[oid][number].many for number in numbers):
            tables[oid].keys += (frozenset(fields[oid][number].name for number in numbers),)
    for oid, numbers, parent, referenced in await connection.fetch(_FOREIGN_KEYS, constrained):
        ours, theirs = [fields[oid][x] for x in numbers], [fields[parent][x] for x in referenced]
        exact = all(
            a.native == b.native and a.native in ("", "uuid") for a, b in zip(ours, theirs, strict=True)
        )
        if exact and not rows[parent]["filtered"]:
            key = ForeignKey(tuple(x.name for x in ours), tables[parent], tuple(x.name for x in theirs))
            tables[oid].foreign_keys += (key,)
    return {by_path[row["schema"], row["name"]]: tables[oid] for oid, row in rows.items()}

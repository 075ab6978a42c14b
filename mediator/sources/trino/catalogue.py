"""Trino's tables, types and statistics. It knows no keys, and all its names are in lower case."""

import re
from contextlib import suppress
from dataclasses import replace

from mediator.mapping import term_maps
from mediator.native.sql.trino import Trino
from mediator.native.sql.trino_values import AS_NUMBER
from mediator.plan.catalogue import Field
from mediator.sources.sql.rows import RowIdentity, by_digest
from mediator.sources.sql.tables import ColumnTable
from mediator.sources.trino.client import Client, TrinoError
from mediator.terms import types
from mediator.terms.types import DOUBLE, INT, TEXT, Type

UNKNOWN_ROWS = 100_000
"""Where a connector has no statistics. Counting might take hours, and a small guess would have all read."""

_DIALECT = Trino()
_JSON = "json_format(CAST({0} AS json))"
_READINGS: dict[str, tuple[Type, str]] = {
    "boolean": (types.BOOL, ""),
    "bigint": (INT, ""),
    **dict.fromkeys(("tinyint", "smallint", "integer"), (INT, "CAST({0} AS bigint)")),
    # A sum is not handed to a connector, whose database may take NaN for the greatest number.
    "double": (DOUBLE, "({0} + 0e0)"),
    "real": (DOUBLE, f"CAST(trim(BOTH '\"' FROM {_JSON}) AS double)"),
    "varchar": (TEXT, ""),
    "varbinary": (types.BINARY, ""),
    "date": (types.DATE, ""),
    **dict.fromkeys(("json", "array", "map", "row"), (TEXT, _JSON)),
}
_CLOCKS = {"time": types.TIME, "timestamp": types.TIMESTAMP, "timestamp with time zone": types.INSTANT}


def _reading(declared: str) -> tuple[Type, str]:
    """Any type that has no datatype of its own is read as the text that Trino shows for it."""
    word, sizes = re.findall(r"(\w+)(?:\(([0-9, ]+)\))?", declared.lower())[0]
    if word == "decimal":
        return types.decimal(*map(int, sizes.split(","))), ""
    if word == "char":
        return TEXT, f"rpad(CAST({{0}} AS varchar), {sizes}, ' ')"
    if type := _CLOCKS.get(declared.replace(f"({sizes})", "")):
        return type, "" if sizes == "6" else f"CAST({{0}} AS {_DIALECT.type_name(type)})"
    return _READINGS.get(word, (TEXT, "CAST({0} AS varchar)"))


def make_field(name: str, declared: str) -> Field:
    element = re.fullmatch(r"array\((.*)\)", declared)
    type, native = _reading(element[1] if element else declared)
    return Field(name.lower(), type, many=bool(element), native=native)


class TrinoTable(ColumnTable):
    def _named(self, reference: str) -> Field:
        return super()._named(reference if reference == term_maps.ROW.name else reference.lower())


def _by_values(table: ColumnTable) -> RowIdentity:
    def text(field: Field) -> str:
        value = _DIALECT.read(field, "x" if field.many else _DIALECT.stored(field, "t"))
        form = "to_hex({0})" if field.type == types.BINARY else AS_NUMBER.get(field.type.name, "{0}")
        json = _JSON.format(form.format(value))
        return _JSON.format(f"transform({_DIALECT.stored(field, 't')}, x -> {json})") if field.many else json

    whole = " || ',' || ".join(f"COALESCE({text(field)}, '')" for field in table.fields.values())
    identity = by_digest(table.fields, digest := f"to_hex(sha256(to_utf8({whole})))", [])
    return identity._replace(
        computed=f"{digest} || '-' || CAST(ROW_NUMBER() OVER (PARTITION BY {digest}) AS varchar)"
    )


async def add_statistics(client: Client, table: ColumnTable, what: str) -> None:
    table.rows = UNKNOWN_ROWS
    with suppress(TrinoError):
        for name, _, distinct, _, rows, *_ in await client.rows(f"SHOW STATS FOR {what}"):
            if name is None and rows is not None:
                table.rows = float(rows)
            elif name in table.fields and distinct:
                table.fields[name] = replace(table.fields[name], distinct=float(distinct))


async def read_table(client: Client, source: str, path: tuple[str, str, str]) -> ColumnTable:
    sql = ".".join(map(_DIALECT.quote, path))
    table = TrinoTable(source, path[-1], sql, (make_field(*column) for column in await client.columns(sql)))
    await add_statistics(client, table, sql)
    table.identity = _by_values(table)
    return table

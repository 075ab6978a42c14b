"""PostgreSQL 14 and later.

A field's `native` is empty where the column already has the field's type and a deterministic default
collation. Otherwise it is the name of the column's own type.
"""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

from mediator.native.query import UnsupportedError
from mediator.native.sql import postgresql_numbers
from mediator.native.sql.dialect import STANDARD, Dialect, Form, as_text, each, unwrap_form
from mediator.native.sql.scalars import Scope, Value
from mediator.plan import conversions, regexes
from mediator.plan.catalogue import Field
from mediator.plan.equality import array
from mediator.plan.parameters import Const, Fixed, Param, derive, observe
from mediator.plan.scalars import Op
from mediator.terms.encoding import UNRESERVED
from mediator.terms.lexical import format_value
from mediator.terms.types import DOUBLE, TERM, TEXT, Type

_ORDERED = "bool exact date time timestamp instant"
_TEMPORAL = ("date", "time", "timestamp", "instant")
_UUID = re.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# Types whose index finds at least the rows whose text is the given one.
_INDEXED_AS = {"uuid": "uuid", "bpchar": "bpchar", "citext": "citext", "text": "text", "varchar": "text"}
_UTC = "({0} AT TIME ZONE 'UTC')"
_YEAR = "(extract(year FROM {0})::int + ({0} < '0001-01-01')::int)"
_DAY = (
    f"CASE WHEN isfinite({{0}}) THEN to_char({_YEAR}, CASE WHEN abs({_YEAR}) < 10000 THEN 'FM0000'"
    " ELSE 'FM9999999' END) || to_char({0}::timestamp, '-MM-DD') END"
)
_CLOCK = "rtrim(rtrim(to_char({0}, 'HH24:MI:SS.US'), '0'), '.')"
_MOMENT = f"({_DAY} || 'T' || {_CLOCK})"
MICROSECONDS = "(extract(epoch FROM {0}) * 1000000)::int8"
_ENCODE = (
    f"CASE WHEN {{0}} COLLATE \"C\" !~ '[^A-Za-z0-9._~-]' THEN {{0}}"
    f" ELSE (SELECT string_agg(CASE WHEN c COLLATE \"C\" ~ '[{UNRESERVED}]' THEN c"
    " ELSE regexp_replace(upper(encode(convert_to(c, 'UTF8'), 'hex')), '..', '%\\&', 'g') END, '' ORDER BY n)"
    " FROM unnest(string_to_array({0}, NULL)) WITH ORDINALITY AS chars(c, n)) END"
)
_FINITE = "{0} > '-infinity' AND {0} < 'infinity'"
VALID = {"decimal": "{0} < 'NaN'", **dict.fromkeys(("numeric", "date", "timestamp", "instant"), _FINITE)}
"""By type name, the test for a value that the datatype has too."""
_OUTPUTS = {
    "decimal": "NULLIF({0}::numeric, 'NaN')",
    "numeric": "trim_scale({0})::text",
    "date": "CASE WHEN isfinite({0}) THEN {0} - DATE '1970-01-01' END",
    "time": MICROSECONDS,
    **dict.fromkeys(("timestamp", "instant"), f"CASE WHEN isfinite({{0}}) THEN {MICROSECONDS} END"),
    "binary": "encode({0}, 'hex')",
}


def _has_nul(text: str) -> bool:
    return "\x00" in text


def _storable(values: tuple[Any, ...], type: Type, native: str) -> tuple[Any, ...]:
    """The values that can occur in a column, as the driver takes them."""
    if native == "uuid":
        return tuple(filter(_UUID.fullmatch, values))
    if type.name in _TEMPORAL:
        return tuple(format_value(value, type) for value in values)
    return tuple(value for value in values if not _has_nul(value)) if type in (TEXT, TERM) else values


def _index_type(column: Value | None) -> str:
    return _INDEXED_AS.get(column.field.native, "") if column and column.field else ""


def _same(op: Op, scope: Scope) -> str:
    a, b = op.args
    exact = f"({scope.write(a)} = {scope.write(b)})"
    column, twin = scope.column(a), scope.column(b)
    if not column or not (native := _index_type(column)):
        return exact
    if isinstance(b, Const | Param):
        return _one_of(Op("one_of", (a, derive(array, TEXT, b)), op.type), scope)
    if not twin or native != _index_type(twin):
        return exact
    if native == "uuid":
        return f"({column.stored} = {twin.stored})"
    return f'({exact} AND {column.stored} = {twin.stored} COLLATE "default")'


def _one_of(op: Op, scope: Scope) -> str:
    value, values = op.args
    column = scope.column(value)
    native = _index_type(column)
    keys = scope.bind(derive(_storable, value.type, values, value.type, native))
    keys += f"::{scope.dialect.type_name(value.type)}[]"
    exact = f"({scope.write(value)} = ANY({keys}))"
    if not (column and native):
        return exact
    probe = f"({column.stored} = ANY({keys}::{native}[]))"
    return probe if native == "uuid" else f"({exact} AND {probe})"


def _matches(op: Op, scope: Scope) -> str:
    pattern = derive(str.replace, TEXT, op.args[1], regexes.END, r"\Z")
    return f'({scope.write(op.args[0])} COLLATE "C" ~ {scope.write(pattern)} COLLATE "C")'


def _time_parts(part: str, name: str, types: str) -> dict[tuple[str, str], Form]:
    value = _YEAR if name == "YEAR" else f"extract({part} FROM {{0}})::int"
    form = f"CASE WHEN isfinite({{0}}) THEN {value} END"
    return {**each(name, types, form), (name, "instant"): form.format(_UTC)}


class PostgreSql(Dialect):
    types: ClassVar = {
        "bool": "bool",
        "int": "int8",
        "decimal": "numeric",
        "numeric": "numeric",
        "double": "float8",
        "text": "text",
        "date": "date",
        "time": "time",
        "timestamp": "timestamp",
        "instant": "timestamptz",
        "binary": "bytea",
        "term": "text",
    }
    forms: Mapping[tuple[str, str], Form] = {
        **STANDARD,
        **postgresql_numbers.FORMS,
        ("same", "text"): _same,
        ("one_of", "*"): _one_of,
        **each("text", "int bool", "{0}::text"),
        ("text", "exact"): "trim_scale({0})::text",
        ("text", "date"): _DAY,
        ("text", "timestamp"): _MOMENT,
        ("text", "instant"): f"({_MOMENT.format(_UTC)} || 'Z')",
        ("text", "binary"): "upper(encode({0}, 'hex'))",
        ("text", "term"): "substr({0}, strpos({0}, ' ') + 1)",
        ("kind", "term"): "split_part({0}, ' ', 1)",
        ("encode", "text"): _ENCODE,
        ("tag", "text"): "(replace(lower({0} COLLATE \"C\"), ' ', '_') COLLATE \"default\")",
        (
            "resolve",
            "text",
        ): f"CASE WHEN {{0}} COLLATE \"C\" ~ '{conversions.SCHEME}' THEN {{0}} ELSE {{1}} || {{0}} END",
        ("unwrap", "text"): unwrap_form('{0} COLLATE "C" ~ {1}'),
        ("day_of", "timestamp"): "{0}::date",
        ("midnight", "date"): "{0}::timestamp",
        ("in_zone", "timestamp"): "({0} AT TIME ZONE {1})",
        ("matches", "text"): _matches,
        **{
            key: form
            for x in ("=", "<", "<=")
            for key, form in each(x, _ORDERED, f"({{0}} {x} {{1}})").items()
        },
        **{(x, "text"): f'({{0}} COLLATE "C" {x} {{1}} COLLATE "C")' for x in ("<", "<=")},
        ("/", "exact"): "(div({0}::numeric * 1e18, NULLIF({1}, 0)) * 1e-18)",
        ("PLUS", "exact"): "{0}",
        ("NEGATE", "exact"): "(-{0}::numeric)",
        **{(x, "exact"): f"{x}({{0}}::numeric)" for x in ("ABS", "CEIL", "FLOOR")},
        ("ROUND", "exact"): "floor({0} + 0.5)",
        **{k: v for x in ("YEAR", "MONTH", "DAY") for k, v in _time_parts(x, x, "date timestamp").items()},
        **_time_parts("hour", "HOURS", "timestamp"),
        **_time_parts("minute", "MINUTES", "timestamp"),
        ("STRLEN", "text"): "length({0})",
        ("SUBSTR", "text"): lambda op, scope: (
            f"substr({scope.write(op.args[0])}{''.join(f', {scope.write(x)}::int' for x in op.args[1:])})"
        ),
        ("CONTAINS", "text"): "(strpos({0}, {1}) > 0)",
        ("STRSTARTS", "text"): "starts_with({0}, {1})",
        ("STRENDS", "text"): "(right({0}, length({1})) = {1})",
        ("LCASE", "text"): '(lower({0} COLLATE "und-x-icu") COLLATE "default")',
        ("UCASE", "text"): '(upper({0} COLLATE "und-x-icu") COLLATE "default")',
    }
    aggregates: ClassVar = {
        ("COUNT", "*"): "COUNT({0})",
        **{("SUM", type): "SUM({0})" for type in ("exact", "double")},
        ("GROUP_CONCAT", "text"): "string_agg({0}, {1})",
        **{(x, type): f"{x}({{0}})" for x in ("MIN", "MAX") for type in ("exact", "double", *_TEMPORAL)},
        **{(x, "text"): f'({x}({{0}} COLLATE "C") COLLATE "default")' for x in ("MIN", "MAX")},
        ("SAMPLE", "term"): "MIN({0})",
        ("MIN", "bool"): "bool_and({0})",
        ("MAX", "bool"): "bool_or({0})",
    }
    sort_keys: ClassVar = {
        **dict.fromkeys(("bool", "int", "decimal", "numeric", "double", *_TEMPORAL), "{0}"),
        "text": '{0} COLLATE "C"',
    }
    fence = " OFFSET 0"

    def __init__(self, has_icu: bool) -> None:
        """Without ICU, the server's changes of case are not Unicode's."""
        if not has_icu:
            self.forms = {key: form for key, form in self.forms.items() if key[0] not in ("LCASE", "UCASE")}

    def stored(self, field: Field, alias: str) -> str:
        column = super().stored(field, alias)
        if field.many and (valid := VALID.get(field.type.name)) and not field.native:
            return f"ARRAY(SELECT v FROM unnest({column}) AS u(v) WHERE {valid.format('v')})"
        return column

    def read(self, field: Field, stored: str) -> str:
        if not field.native:
            return stored
        if field.type == DOUBLE:
            return f"{stored}::text::float8"  # a real keeps the digits that it shows
        if field.type != TEXT:
            return f"{stored}::{self.type_name(field.type)}"
        # The cast to text would drop the padding of char(n), and write some types in another way.
        return f'(CASE WHEN {stored} IS DISTINCT FROM NULL THEN concat({stored}) END COLLATE "default")'

    def literal(self, constant: Const) -> str | None:
        sql = super().literal(constant)
        return f"{sql}::text" if sql and sql[0] == "'" else sql

    def parameter(self, value: Fixed, scope: Scope) -> str:
        if value.type.name in _TEMPORAL:
            return f"{scope.bind(as_text(value))}::{self.type_name(value.type)}"
        if value.type in (TEXT, TERM) and observe(_has_nul, value):
            raise UnsupportedError
        return f"{scope.bind(value)}::{self.type_name(value.type)}"

    def output(self, sql: str, type: Type) -> str:
        return _OUTPUTS.get(type.name, "{0}").format(sql)

    def recursive(self, sql: str, type: Type) -> str:
        return f"{sql}::{self.type_name(type)}" + ' COLLATE "default"' * (type in (TEXT, TERM))

"""Values on their way into Trino and out of it.

Trino has no parameters but literals, so a parameter's value is its literal. A value travels as a whole
number if it is one, a flag, a date or a time, and otherwise as text.
"""

import math
from typing import Any

from mediator.terms.lexical import format_value
from mediator.terms.types import Type

TYPES = {
    "bool": "boolean",
    "int": "bigint",
    "decimal": "decimal({0.digits}, {0.scale})",
    "double": "double",
    **dict.fromkeys(("numeric", "text", "term"), "varchar"),
    "date": "date",
    "time": "time(6)",
    "timestamp": "timestamp(6)",
    "instant": "timestamp(6) with time zone",
    "binary": "varbinary",
}
"""A NUMERIC is its canonical text."""
UTC = "CAST({0} AT TIME ZONE 'UTC' AS timestamp(6))"
TRIMMED = "rtrim(rtrim({0}, '0'), '.')"
"""For a text that has a point."""

_DAY = 86_400_000_000
_DAYS = "date_diff('day', DATE '1970-01-01', CAST({0} AS date))"
_CLOCK = (
    "(((hour({0}) * 60 + minute({0})) * 60 + second({0})) * 1000000"
    " + CAST(substr(CAST(CAST({0} AS time(6)) AS varchar), 10) AS bigint))"
)
_MICROSECONDS = f"({_DAYS} * {_DAY} + {_CLOCK})"
AS_NUMBER = {"date": _DAYS, "time": _CLOCK, "timestamp": _MICROSECONDS, "instant": _MICROSECONDS.format(UTC)}
"""Days or microseconds from 1970, or from midnight."""

# No unit is finer than a millisecond, and only 32 bits of any can be added.
_MOMENT = (
    f"date_add('millisecond', ({{0}} % {_DAY} + {_DAY}) % {_DAY} / 1000,"
    f" date_add('day', {{0}} / {_DAY} - IF({{0}} % {_DAY} < 0, 1, 0),"
    " CAST('1970-01-01 00:00:00.000' || lpad(CAST(({0} % 1000 + 1000) % 1000 AS varchar), 3, '0')"
    " AS timestamp(6))))"
)
FROM_NUMBER = {
    "bool": "({0} <> 0)",
    "int": "{0}",
    "date": "date_add('day', {0}, DATE '1970-01-01')",
    "time": f"CAST({_MOMENT} AS time(6))",
    "timestamp": _MOMENT,
    "instant": f"with_timezone({_MOMENT}, 'UTC')",
}
_FROM_TEXT = {
    **dict.fromkeys(("text", "term"), "{0}"),
    "numeric": f"IF(strpos({{0}}, '.') > 0, {TRIMMED}, {{0}})",
    "double": "CAST(replace({0}, 'INF', 'Infinity') AS double)",
    "binary": "from_hex({0})",
}


def arrived(sql: str, type: Type) -> str:
    """The value that has travelled as this bigint or varchar."""
    form = FROM_NUMBER.get(type.name) or _FROM_TEXT.get(type.name)
    return form.format(sql) if form else f"CAST({sql} AS {TYPES[type.name].format(type)})"


def quoted(text: str) -> str:
    """In Trino, nothing but a quote is special between quotes."""
    return "'" + text.replace("'", "''") + "'"


def literal(value: Any, type: Type) -> str:
    text = format_value(value, type)
    match type.name:
        case "text" | "term" | "numeric":
            return quoted(text)
        case "bool":
            return text
        case "int":
            return f"BIGINT '{text}'"
        case "double":
            return f"DOUBLE '{text if math.isfinite(value) else text.replace('INF', 'Infinity')}'"
        case "binary":
            return f"X'{text}'"
        case "time" | "timestamp" | "instant":
            text = text.replace("T", " ").replace("Z", " UTC")
    return f"CAST('{text}' AS {TYPES[type.name].format(type)})"

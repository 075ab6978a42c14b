"""How values of each type are held inside SQLite, and which value a stored one stands for.

Equal values are held as equal ones. An exact number is an INTEGER, or the REAL whose shortest digits it has,
or else a BLOB of its digits. NaN is the text 'NaN'. Dates and times are texts in SQLite's spelling, in UTC.
"""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any, NamedTuple, TypeAlias

import orjson

from mediator.terms.dynamic import values_with_text
from mediator.terms.lexical import format_value
from mediator.terms.types import Type

Held: TypeAlias = int | float | str | bytes

REAL_DIGITS = 15
"""Any decimal of this many digits survives as a REAL."""

_CLOCK = r"[0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]{1,6}0*)?)?"
_TIME = re.compile(_CLOCK)
_MOMENT = re.compile(
    rf"[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}(?:[ T]{_CLOCK}(?:Z|[+-][0-9]{{2}}(?::?[0-9]{{2}})?)?)?"
)
_BOOLEANS = {0: False, 1: True, "false": False, "true": True, "f": False, "t": True}


class Storage(NamedTuple):
    """What a field's `native` says. That is empty where the column can be used as it is."""

    reading: str
    """"bare" to shed its collation and affinity, "respelt" to hold it as its type is held, or "mixed"."""
    declared: str
    """"bool", "numeric", "date", "time", "timestamp", or "any" where the declaration means nothing."""
    searchable: bool
    """Whether SQLite's own `=` on the column finds at least the rows that have a value."""

    def __str__(self) -> str:
        return f"{self.reading} {self.declared} {self.searchable:d}"

    @classmethod
    def parse(cls, native: str) -> "Storage":
        reading, declared, searchable = (native or "plain any 1").split()
        return cls(reading, declared, searchable == "1")


def _hold_exact(value: int | Decimal) -> Held:
    if -(2**63) <= value < 2**63 and value == int(value):
        return int(value)
    real = float(Decimal(value))
    return real if Decimal(repr(real)) == value else format_value(value, Type("numeric")).encode()


def hold(value: Any, type: Type) -> Held:
    """A Python value of this type, as SQLite takes it."""
    match type.name:
        case "decimal" | "numeric":
            return _hold_exact(value)
        case "double":
            return "NaN" if math.isnan(value) else float(value)
        case "date" | "time" | "timestamp" | "instant":
            return format_value(value, type).replace("T", " ").removesuffix("Z")
        case "bool" | "int":
            return int(value)
    held: Held = value
    return held


def release(held: Any, type: Type) -> Any:
    """The inverse of `hold`."""
    match type.name:
        case "decimal" | "numeric":
            return Decimal(held.decode() if isinstance(held, bytes) else repr(held))
        case "double":
            return float(held)
        case "bool":
            return bool(held)
        case "date":
            return date.fromisoformat(held)
        case "time":
            return time.fromisoformat(held)
        case "timestamp":
            return datetime.fromisoformat(held)
        case "instant":
            return datetime.fromisoformat(held).replace(tzinfo=UTC)
    return held


def meaning(stored: Held, declared: str) -> Any:
    """A stored value as one of its column's declared type if it fits, and otherwise as it is."""
    if declared == "bool":
        return _BOOLEANS.get(stored.lower() if isinstance(stored, str) else stored, stored)
    if declared == "numeric":
        return Decimal(repr(stored)) if isinstance(stored, int | float) and math.isfinite(stored) else stored
    if declared == "any" or not isinstance(stored, str):
        return stored
    with suppress(ValueError, OverflowError):
        if declared == "time":
            return time.fromisoformat(stored) if _TIME.fullmatch(stored) else stored
        if _MOMENT.fullmatch(stored):
            moment = datetime.fromisoformat(stored)
            if moment.tzinfo:
                return moment.astimezone(UTC)
            return moment.date() if declared == "date" and moment.time() == time() else moment
    return stored


def stored_as(text: str) -> list[Held]:
    """What a column of no declared type, or of numbers, may store for this lexical form."""
    values = (float(x) if isinstance(x, Decimal) else x for x in values_with_text(text))
    return list(dict.fromkeys(x for x in values if isinstance(x, Held) and x == x))


def json_array(values: Iterable[Held]) -> str:
    """For `json_each`. What SQLite would not read back exactly goes as an array, for `from_json`."""

    def element(value: Held) -> Any:
        if isinstance(value, float | bytes):
            return [type(value).__name__, value.hex()]
        return ["str", value] if isinstance(value, str) and "\x00" in value else value

    return orjson.dumps([element(value) for value in values]).decode()


def from_json(element: str) -> Held:
    kind, text = orjson.loads(element)
    return float.fromhex(text) if kind == "float" else bytes.fromhex(text) if kind == "bytes" else str(text)

"""The types of stored values, as Cypher names them, and the values that a query's constants stand for."""

import math
import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from enum import Enum
from typing import Any, TypeAlias

from mediator.sparql.functions import to_python
from mediator.terms import types as raw
from mediator.terms import vocabulary as xsd
from mediator.terms.lexical import format_value, parse_canonical
from mediator.terms.term import Term, unpack

Types: TypeAlias = frozenset[str]

STRING, INTEGER, FLOAT, BOOLEAN, DATE = "STRING", "INTEGER", "FLOAT", "BOOLEAN", "DATE"
ZONED_DATETIME, LOCAL_DATETIME = "ZONED DATETIME", "LOCAL DATETIME"
ZONED_TIME, LOCAL_TIME, DURATION, POINT = "ZONED TIME", "LOCAL TIME", "DURATION", "POINT"
WKT = "http://www.opengis.net/ont/geosparql#wktLiteral"
DATATYPES = {
    STRING: xsd.STRING,
    INTEGER: xsd.INTEGER,
    FLOAT: xsd.DOUBLE,
    BOOLEAN: xsd.BOOLEAN,
    DATE: xsd.DATE,
    ZONED_DATETIME: xsd.DATE_TIME,
    LOCAL_DATETIME: xsd.DATE_TIME,
    ZONED_TIME: xsd.TIME,
    LOCAL_TIME: xsd.TIME,
    DURATION: xsd.DURATION,
    POINT: WKT,
}
SCALARS: Types = frozenset(DATATYPES)
STRINGS: Types = frozenset({STRING})
NUMBERS: Types = frozenset({INTEGER, FLOAT})
CRS = "http://spatialreference.org/ref/sr-org/"
"""Where Neo4j's Cartesian systems are defined."""

_READ_AS = {INTEGER: raw.INT, FLOAT: raw.DOUBLE, BOOLEAN: raw.BOOL, DATE: raw.DATE}
_READ_AS |= {LOCAL_DATETIME: raw.TIMESTAMP, LOCAL_TIME: raw.TIME}
# Texts of values that `=` does not find: NaN, zeros of either sign, an instant in another zone, and so on.
_FAR_DAY = r"(?:-[0-9]{4,}|[0-9]{5,}|0000)-[0-9]{2}-[0-9]{2}"
_CLOCK = "[0-9]{2}:[0-9]{2}:[0-9]{2}"
_ELUSIVE = {
    FLOAT: r"NaN|0\.0E0",
    DATE: _FAR_DAY,
    LOCAL_DATETIME: rf"{_FAR_DAY}T.*|[-0-9]+T{_CLOCK}\.[0-9]{{7,9}}",
    LOCAL_TIME: rf"{_CLOCK}\.[0-9]{{7,9}}",
    ZONED_DATETIME: f"[-0-9]+T{_CLOCK}[.0-9]*Z",
    ZONED_TIME: f"{_CLOCK}[.0-9]*[-+Z].*",
    DURATION: "-?P[0-9T][0-9YMDTHS.]+",
    POINT: "(?:<.*> )?POINT .*",
}
# Spares a bind join's thousands of keys the parsers that would refuse them.
_LOOKS_LIKE = {
    FLOAT: re.compile("[EI]").search,
    DATE: re.compile("[0-9]{4}-").match,
    **dict.fromkeys((LOCAL_DATETIME, LOCAL_TIME), re.compile(":").search),
}
_EXACT_IN_A_DOUBLE = 2**53
DOUBLE_DIGITS = 15
"""Decimals of this many digits differ as doubles too, and keep their order."""
_WIDEST_OFFSET = timedelta(hours=18)
_UNKNOWN_ZONE = timedelta(hours=14)
_FINE_SECONDS = re.compile(r"\.[0-9]{7}")


class Reading(Enum):
    """How values are respelt for the datatype that a mapping gives them."""

    DECIMAL = "a float without an exponent"
    DAY = "a date and time as its day"
    MOMENT = "a date as its midnight"


READINGS = {
    **dict.fromkeys((xsd.DECIMAL, *xsd.INTEGER_RANGES), Reading.DECIMAL),
    xsd.DATE: Reading.DAY,
    xsd.DATE_TIME: Reading.MOMENT,
}


def spelt(types: Iterable[str]) -> str:
    return " | ".join(name for name in DATATYPES if name in types)


class ElusiveError(Exception):
    """A constant must be looked for by its text."""


def holders(wanted: Any, type: raw.Type, types: Types, many: bool) -> list[Any]:
    """The stored values, of these types, that have the text or term, or one of the `many`."""
    items = wanted if many else (wanted,)
    found: list[Any] = []
    for name in types:
        texts = items
        if type == raw.TERM:
            start = DATATYPES[name] + " "
            texts = [item[len(start) :] for item in items if item.startswith(start)]
        if name in _ELUSIVE and any(map(re.compile(_ELUSIVE[name]).fullmatch, texts)):
            raise ElusiveError
        if name == STRING:
            found += texts
        elif name in _READ_AS:
            likely = filter(_LOOKS_LIKE[name], texts) if name in _LOOKS_LIKE else texts
            found += (x for text in likely if (x := parse_canonical(text, _READ_AS[name])) is not None)
    return found


def holder(wanted: str, type: raw.Type, types: Types) -> Any:
    """Of types in which a text is that of one value at most."""
    return next(iter(holders(wanted, type, types, False)), None)


def is_float(wanted: str, type: raw.Type) -> bool:
    return bool(holders(wanted, type, frozenset({FLOAT}), False))


def lone_floats(wanted: Any, type: raw.Type, many: bool) -> list[float]:
    """The floats among the holders whose equal integer is not among them."""
    floats = holders(wanted, type, frozenset({FLOAT}), many)
    integers = set(holders(wanted, type, frozenset({INTEGER}), many)) if floats else set()
    return [number for number in floats if number not in integers]


def instant_bound(wanted: Any, type: raw.Type, many: bool, side: int) -> datetime | None:
    """An instant before (-1) or after (1) all that have the texts or terms."""
    texts = (
        item.rpartition(" ")[2] if type == raw.TERM else item for item in (wanted if many else (wanted,))
    )
    seconds = (parse_canonical(text[:19] + "Z", raw.INSTANT) for text in texts)
    moments = [moment for moment in seconds if isinstance(moment, datetime)]
    if not moments:
        return None
    try:
        return (max if side > 0 else min)(moments) + timedelta(seconds=2 * side)
    except OverflowError:
        return (datetime.max if side > 0 else datetime.min).replace(tzinfo=timezone(-side * _WIDEST_OFFSET))


def _term(value: Any, type: raw.Type) -> Term:
    return unpack(value) if type == raw.TERM else Term(type.datatype, format_value(value, type))


def comparand(value: Any, type: raw.Type) -> Any:
    """What stands for a constant in a comparison, or None if Cypher would not compare it as SPARQL does."""
    term = _term(value, type)
    match parsed := to_python(term):
        case str():
            return parsed if term.kind == xsd.STRING else None
        case bool():
            return parsed
        case float():
            return parsed if term.kind == xsd.DOUBLE and abs(parsed) < _EXACT_IN_A_DOUBLE else None
        case int():
            return parsed if abs(parsed) < _EXACT_IN_A_DOUBLE else None
        case Decimal():
            fits = len(parsed.as_tuple().digits) <= DOUBLE_DIGITS and abs(parsed.adjusted()) < DOUBLE_DIGITS
            return float(parsed) if fits else None
        case datetime():
            return parsed if 1 < parsed.year < 9999 and not _FINE_SECONDS.search(term.text) else None
        case date():
            return parsed if parsed.isoformat() == term.text else None
    return None


def comparand_class(value: Any, type: raw.Type) -> str | None:
    """A stored type, or "zero", or "high" for a string that UTF-16 would put in another place."""
    match found := comparand(value, type):
        case str():
            return "high" if found and max(found) >= "\ue000" else STRING
        case bool():
            return BOOLEAN
        case int() | float():
            return FLOAT if found else "zero"
        case datetime():
            return ZONED_DATETIME if found.tzinfo else LOCAL_DATETIME
        case date():
            return DATE
    return None


def comparands(terms: tuple[str, ...]) -> list[Any]:
    return [comparand(term, raw.TERM) for term in terms]


def are_comparands(terms: tuple[str, ...]) -> bool:
    return None not in comparands(terms)


def extreme(value: Any, type: raw.Type, side: int) -> Any:
    """The least (-1) or greatest (1) of the values that SPARQL holds equal to this and Cypher orders."""
    found = comparand(value, type)
    if isinstance(found, datetime) and found.tzinfo:
        return found.astimezone(timezone(side * _WIDEST_OFFSET))
    return math.copysign(0.0, side) if found == 0 and not isinstance(found, bool) else found


def across_zones(value: Any, type: raw.Type, side: int) -> datetime:
    """The bound beyond which a time with a zone and one without are in order, whatever the missing zone."""
    moment: datetime = comparand(value, type) + side * _UNKNOWN_ZONE
    if moment.tzinfo:
        return moment.astimezone(UTC).replace(tzinfo=None)
    return moment.replace(tzinfo=UTC).astimezone(timezone(side * _WIDEST_OFFSET))

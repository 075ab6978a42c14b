"""What the ops compute that are neither SQL's nor SPARQL's, and their inverses."""

import re
from ctypes import c_float
from datetime import UTC, date, datetime, time
from decimal import Decimal
from math import isfinite
from zoneinfo import ZoneInfo

SCHEME = "^[A-Za-z][A-Za-z0-9+.-]*:"
_SCHEME = re.compile(SCHEME)


def is_absolute(text: str) -> bool:
    return bool(_SCHEME.match(text))


def resolve(text: str, base: str) -> str:
    return text if is_absolute(text) else base + text


def unresolve(iris: tuple[str, ...], base: str) -> tuple[str, ...]:
    """The texts that resolve to these IRIs."""
    return tuple({x: None for iri in iris for x in (iri, iri.removeprefix(base)) if resolve(x, base) == iri})


def tag(language: str) -> str:
    """A stored language tag as part of a kind. One that is not valid is refused when it is written."""
    return language.lower().replace(" ", "_")


def wrap(key: int, prefix: str, suffix: str, width: int) -> str | None:
    return f"{prefix}{key:0{width}d}{suffix}" if 0 <= key < 10**18 else None


def unwrap(text: str, prefix: str, suffix: str, width: int) -> int | None:
    digits = text.removeprefix(prefix).removesuffix(suffix)
    if not re.fullmatch("0*[0-9]{1,18}", digits[:100]):
        return None
    return key if wrap(key := int(digits[:100]), prefix, suffix, width) == text else None


def in_zone(moment: datetime, zone: str) -> datetime | None:
    """A time that a change of clocks repeats or skips is read as PostgreSQL does, as the later instant."""
    try:
        return max(moment.replace(tzinfo=ZoneInfo(zone), fold=fold).astimezone(UTC) for fold in (0, 1))
    except OverflowError:
        return None


def day_of(moment: datetime) -> date:
    return moment.date()


def midnight(day: date) -> datetime:
    return datetime.combine(day, time())


def shortest_decimal(number: float) -> Decimal | None:
    return Decimal(repr(number)) if isfinite(number) else None


def single(number: float) -> float:
    """The nearest xsd:float."""
    return c_float(number).value

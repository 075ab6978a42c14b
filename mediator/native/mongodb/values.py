"""The kinds of stored values that give terms, and the way back from a term to them."""

import base64
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

from mediator.sparql.functions.durations import DAY, SECOND
from mediator.sparql.functions.moments import Moment, moment_text, parse_moment
from mediator.terms import types
from mediator.terms import vocabulary as xsd
from mediator.terms.lexical import parse_canonical
from mediator.terms.term import unpack

BSON_TYPES = {
    "string": ("string", "symbol"),
    "int": ("int", "long"),
    "double": ("double",),
    "decimal": ("decimal",),
    "bool": ("bool",),
    "date": ("date",),
    "objectId": ("objectId",),
    "binary": ("binData",),
}
KINDS = frozenset(BSON_TYPES)
NUMBERS = frozenset({"int", "double", "decimal"})
"""MongoDB compares these with each other by value. Values of any other two kinds are never equal."""
DATATYPES = {
    "string": xsd.STRING,
    "int": xsd.INTEGER,
    "double": xsd.DOUBLE,
    "decimal": xsd.DECIMAL,
    "bool": xsd.BOOLEAN,
    "date": xsd.DATE_TIME,
    "objectId": xsd.STRING,
}
DAY_MILLISECONDS = 86_400_000
UUID_SUBTYPE = 4

_EPOCH = 719_162 * DAY
_NUMERIC_STARTS = frozenset("-0123456789")
_HEX_ID = re.compile(r"[0-9a-f]{24}")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_HEX = re.compile(r"(?:[0-9A-F]{2})*")
_BINARY = re.compile(r"BinData\(([0-9]{1,3}),'((?:[\w+/]{4})*(?:[\w+/]{2}==|[\w+/]{3}=)?)'\)", re.ASCII)


class Reading(Enum):
    """How a stored value is spelt. The last two are for a mapping that gives a datatype."""

    NATURAL = ""
    DAY = "day"
    """A date as its day in UTC."""
    DECIMAL = "decimal"
    """A double without an exponent."""


# The adapter turns these three, and `Decimal`, into the driver's own classes.
@dataclass(frozen=True, slots=True)
class ObjectIdValue:
    hex: str


@dataclass(frozen=True, slots=True)
class DateValue:
    milliseconds: int


@dataclass(frozen=True, slots=True)
class BinaryValue:
    data: bytes
    subtype: int

    @property
    def text(self) -> str:
        """Texts differ wherever MongoDB holds the values different, so an index can find each."""
        if self.subtype == UUID_SUBTYPE and len(self.data) == 16:
            return str(UUID(bytes=self.data))
        if self.subtype:
            return f"BinData({self.subtype},'{base64.b64encode(self.data).decode()}')"
        return self.data.hex().upper()

    @property
    def datatype(self) -> str:
        return xsd.STRING if self.subtype else xsd.HEX_BINARY


_KIND_OF = {
    str: "string",
    int: "int",
    float: "double",
    Decimal: "decimal",
    bool: "bool",
    DateValue: "date",
    ObjectIdValue: "objectId",
    BinaryValue: "binary",
}


def kind_of(value: object) -> str:
    return _KIND_OF[value.__class__]


def bson_types(kinds: Iterable[str]) -> list[str]:
    wanted = set(kinds)
    return [name for kind, names in BSON_TYPES.items() if kind in wanted for name in names]


def bracket(kinds: frozenset[str]) -> frozenset[str] | None:
    """The kinds that MongoDB compares these with, if it compares them all with each other."""
    return NUMBERS if kinds and kinds <= NUMBERS else kinds if len(kinds) == 1 else None


def milliseconds(moment: Moment) -> tuple[int, bool]:
    """Since 1970, rounded down, and whether nothing was lost."""
    whole, rest = divmod((moment.instant - _EPOCH) * 1000, SECOND)
    return whole, not rest


def fits_decimal128(number: Decimal) -> bool:
    return len("".join(map(str, number.as_tuple().digits)).strip("0")) <= 34 and abs(number.adjusted()) < 6000


def _numbers(text: str, reading: Reading) -> list[Any]:
    if (whole := parse_canonical(text, types.INT)) is not None:
        found: list[Any] = [whole]
    elif isinstance(number := parse_canonical(text, types.NUMERIC), Decimal):
        found = [number] * fits_decimal128(number)
    else:
        return [x for x in (parse_canonical(text, types.DOUBLE),) if x is not None]
    # A large or fractional double is not the very number that its shortest digits spell.
    inexact = reading is Reading.DECIMAL and float(text) != Decimal(text)
    return found + [float(text)] * inexact


def _dates(text: str) -> list[DateValue]:
    if not (moment := parse_moment(text, xsd.DATE_TIME)) or moment_text(moment) != text:
        return []
    count, exact = milliseconds(moment)
    return [DateValue(count)] if exact and abs(count) < 2**63 else []


def _binaries(text: str) -> list[BinaryValue]:
    if _HEX.fullmatch(text):
        return [BinaryValue(bytes.fromhex(text), 0)]
    if len(text) == 36 and _UUID.fullmatch(text):
        return [BinaryValue(UUID(text).bytes, UUID_SUBTYPE)]
    if (parts := _BINARY.fullmatch(text)) and "_" not in text and int(parts[1]) < 256:
        value = BinaryValue(base64.b64decode(parts[2]), int(parts[1]))
        return [value] if value.text == text else []
    return []


def with_text(text: str, reading: Reading) -> list[Any]:
    """Values such that each stored one with this lexical form is, to MongoDB, equal to one of them."""
    found: list[Any] = [text, *_binaries(text)]
    if text[:1] in _NUMERIC_STARTS or text in ("INF", "NaN"):
        found += _dates(text) if text[-1] == "Z" else _numbers(text, reading)
    elif text in ("true", "false"):
        found.append(text == "true")
    if len(text) == 24 and _HEX_ID.fullmatch(text):
        found.append(ObjectIdValue(text))
    return found


def with_texts(texts: Sequence[str], kinds: frozenset[str], reading: Reading) -> list[Any] | None:
    """What `with_text` gives of just these kinds, if they are a key's usual ones. It is far quicker."""
    if kinds == NUMBERS:
        return [number for text in texts for number in _numbers(text, reading)]
    if kinds == {"objectId"}:
        return list(map(ObjectIdValue, filter(_HEX_ID.fullmatch, texts)))
    return list(texts) if kinds == {"string"} else None


def with_term(packed: str) -> list[Any]:
    """The values whose natural term this is."""
    datatype, text = unpack(packed)
    found = with_text(text, Reading.NATURAL)
    if datatype == xsd.DECIMAL:
        found = [Decimal(x) if x.__class__ is int else x for x in found]
    return [x for x in found if (DATATYPES.get(kind_of(x)) or x.datatype) == datatype]

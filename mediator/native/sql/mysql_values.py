"""MySQL's stored columns, and fixed values as literals that mean the same in every sql_mode.

The driver streams rows only for statements without parameters, so a parameter's value is its literal.
"""

import math
import re
from decimal import Decimal
from typing import Any, NamedTuple

from mediator.terms import vocabulary as xsd
from mediator.terms.lexical import format_value
from mediator.terms.types import Type

MOST_DIGITS, MOST_SCALE = 65, 30
_PLAIN = re.compile(r"[A-Za-z0-9 _:/.#<>@%,=+-]*")


class _Whole(Type):
    __slots__ = ()

    @property
    def datatype(self) -> str:
        return xsd.INTEGER


UNSIGNED = _Whole("decimal", 20, 0)
"""An integer that may not fit a signed 64 bits."""


class Storage(NamedTuple):
    """What a field's `native` says. That is empty where the column can be used as it is."""

    kind: str
    """A key of `mysql._READINGS`, or "text", "other text", "geometry", "fixed", "wide" or "flag"."""
    detail: str = ""
    """A text's collation, if it finds at least the equal texts. A decimal's "digits,scale"."""

    def __str__(self) -> str:
        return f"{self.kind}:{self.detail}"

    @classmethod
    def parse(cls, native: str) -> "Storage":
        kind, _, detail = native.partition(":")
        return cls(kind, detail)


def can_hold(value: Any, type: Type) -> bool:
    if type.name == "double":
        return math.isfinite(value)
    if type.name not in ("decimal", "numeric"):
        return True
    whole, _, fraction = format_value(value, type).lstrip("-").partition(".")
    return len(fraction) <= MOST_SCALE and len(whole + fraction) <= MOST_DIGITS


def literal(value: Any, type: Type) -> str:
    """Text that is not plain goes as hexadecimal digits, so nothing in it is ever syntax."""
    match type.name:
        case "text" | "term":
            return f"_utf8mb4'{value}'" if _PLAIN.fullmatch(value) else f"_utf8mb4 X'{value.encode().hex()}'"
        case "binary":
            return f"_binary X'{value.hex()}'"
        case "bool" | "int":
            return str(int(value))
        case "double":
            return f"{Decimal(repr(float(value))):e}"
        case "date" | "time" | "timestamp" | "instant":
            text = format_value(value, type).replace("T", " ").removesuffix("Z")
            return f"{type.name.replace('instant', 'timestamp').upper()}'{text}'"
    return format_value(value, type)


def converted(sql: str, collation: str) -> str:
    """A text to compare with a column of this collation. What its character set lacks becomes "?"."""
    return f"CONVERT({sql} USING {collation.partition('_')[0]}) COLLATE {collation}"


def literals(values: tuple[Any, ...], type: Type, collation: str = "") -> str:
    """The list for IN, with texts made fit for a column of the collation."""
    if collation and not collation.startswith("utf8mb4"):
        written = [
            literal(x, type) if x.isascii() else converted(literal(x, type), collation) for x in values
        ]
    else:
        written = [literal(x, type) for x in values if can_hold(x, type)]
    return ", ".join(written)

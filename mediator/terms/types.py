"""The types of raw values: what a column holds before it becomes a term."""

from typing import NamedTuple

import pyarrow as pa

from mediator.terms import vocabulary as xsd

MAX_DIGITS = 38


class Type(NamedTuple):
    name: str
    digits: int = 0
    scale: int = 0

    @property
    def datatype(self) -> str:
        """The natural datatype. A TERM has none: each value carries its own."""
        return _NATURAL[self.name][0]

    @property
    def arrow(self) -> pa.DataType:
        """The type in which values travel from a source."""
        return pa.decimal128(MAX_DIGITS, self.scale) if self.name == "decimal" else _NATURAL[self.name][1]

    @property
    def is_exact_number(self) -> bool:
        return self.name in ("int", "decimal", "numeric")

    @property
    def is_number(self) -> bool:
        return self.is_exact_number or self.name == "double"


BOOL = Type("bool")
INT = Type("int", 19)
NUMERIC = Type("numeric")
"""A decimal of any size. It travels as its canonical text."""
DOUBLE = Type("double")
TEXT = Type("text")
DATE = Type("date")
TIME = Type("time")
TIMESTAMP = Type("timestamp")
INSTANT = Type("instant")
"""A timestamp with a time zone, written in UTC."""
BINARY = Type("binary")
TERM = Type("term")
"""Any RDF term. It travels as `Term.pack` writes it."""


def decimal(digits: int, scale: int) -> Type:
    """The type for numbers of this many digits, `scale` of them after the point."""
    return Type("decimal", digits, scale) if 0 <= scale <= digits <= MAX_DIGITS else NUMERIC


_NATURAL = {
    "bool": (xsd.BOOLEAN, pa.bool_()),
    "int": (xsd.INTEGER, pa.int64()),
    "decimal": (xsd.DECIMAL, None),
    "numeric": (xsd.DECIMAL, pa.string()),
    "double": (xsd.DOUBLE, pa.float64()),
    "text": (xsd.STRING, pa.string()),
    "date": (xsd.DATE, pa.date32()),
    "time": (xsd.TIME, pa.time64("us")),
    "timestamp": (xsd.DATE_TIME, pa.timestamp("us")),
    "instant": (xsd.DATE_TIME, pa.timestamp("us", "UTC")),
    "binary": (xsd.HEX_BINARY, pa.binary()),
    "term": ("", pa.string()),
}

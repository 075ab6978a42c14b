"""How to read a column, given what it is declared as and what it really holds.

A value's term depends on the value and the declared type alone. Knowing that all of a column's values are of
one type only makes queries faster.
"""

import re
from dataclasses import dataclass
from datetime import datetime

from mediator.native.sql.dialect import Dialect
from mediator.native.sql.sqlite_values import REAL_DIGITS, Held, Storage, hold, meaning
from mediator.plan.catalogue import Field
from mediator.terms import types
from mediator.terms.lexical import natural_term
from mediator.terms.types import BINARY, DOUBLE, INSTANT, INT, NUMERIC, TERM, TEXT, Type

_STORAGE = {"integer": INT, "real": DOUBLE, "text": TEXT, "blob": BINARY}
_TYPES = (*_STORAGE.values(), NUMERIC, types.BOOL, types.DATE, types.TIME, INSTANT, types.TIMESTAMP)
_BITS = {type.name: 1 << place for place, type in enumerate(_TYPES)}
_BY_DATATYPE = {type.datatype: type for type in _TYPES}
_SCALED, _RESPELT = 1 << len(_TYPES), 2 << len(_TYPES)
_DECLARED = {
    **dict.fromkeys(("BOOL", "BOOLEAN"), "bool"),
    **dict.fromkeys(("DEC", "DECIMAL", "NUMERIC", "NUMBER"), "numeric"),
    **dict.fromkeys(("DATETIME", "TIMESTAMP", "TIMESTAMPTZ"), "timestamp"),
    "DATE": "date",
    "TIME": "time",
}
_AFFINITIES = (("INT", INT), ("CHAR|CLOB|TEXT", TEXT), ("BLOB|^$", BINARY), ("REAL|FLOA|DOUB", DOUBLE))
_USUAL_SCALE, _MOST_SCALE = 4, 8


def classify(stored: Held | None, declared: str) -> int | None:
    """The bit of the value's type, and `_RESPELT` unless it is stored as that type is held."""
    if stored is None:
        return None
    value = meaning(stored, declared)
    zoned = isinstance(value, datetime) and value.tzinfo
    type = INSTANT if zoned else _BY_DATATYPE[natural_term(value).kind]
    return _BITS[type.name] | _RESPELT * (hold(value, type) != stored)


@dataclass(frozen=True)
class Declaration:
    name: str
    type: str
    collation: str
    """"binary", "folding" for NOCASE and RTRIM, or "unknown" for an application's own."""
    enforced: bool = False
    """Whether SQLite keeps other types out, as it does of a rowid and in a STRICT table."""

    @property
    def affinity(self) -> Type:
        return next((type for word, type in _AFFINITIES if re.search(word, self.type.upper())), NUMERIC)

    @property
    def declared(self) -> str:
        word = re.split(r"[ (]", self.type.upper())[0]
        return _DECLARED.get(word, "any") if self.affinity == NUMERIC else "any"

    @property
    def scale(self) -> int:
        written = re.search(r",\s*([0-9]+)", self.type)
        return min(int(written[1]), _MOST_SCALE) if written else _USUAL_SCALE

    @property
    def expected(self) -> int:
        """The bits of what the declaration promises."""
        if self.declared != "any":
            return _SCALED if self.declared == "numeric" else _BITS[self.declared]
        return _BITS[self.affinity.name] if self.type and self.affinity != NUMERIC else 0

    @property
    def bits(self) -> str:
        """SQL for `classify`, which leaves only unusual values to Python."""
        x, unit = f"t.{Dialect().quote(self.name)}", f"1e{self.scale}"
        if self.declared == "any":
            arms = " ".join(f"WHEN '{storage}' THEN {_BITS[type.name]}" for storage, type in _STORAGE.items())
            return f"CASE typeof({x}) {arms} END"
        limit = f"1e{REAL_DIGITS - self.scale}"
        usual = {
            "bool": f"ifnull({x}, NULL) IN (0, 1)",
            "numeric": f"ifnull({x}, NULL) BETWEEN 1 - {limit} AND {limit} - 1"
            f" AND round({x} * {unit}) / {unit} = ifnull({x}, NULL)",
        }.get(self.declared)
        function = self.declared.replace("timestamp", "datetime")
        spelt = f"{function}({x}, '+0 days') = ifnull({x}, NULL)"
        usual = usual or spelt + f" AND ifnull({x}, NULL) >= '0001'" * (function != "time")
        rest = f"WHEN {x} IS NOT NULL THEN classify({x}, '{self.declared}')"
        return f"CASE WHEN {usual} THEN {self.expected} {rest} END"

    def field(self, found: int) -> Field:
        """How to read the column if its values have only these bits."""
        kinds = found & ~_RESPELT
        type = next((x for x in _TYPES if _BITS[x.name] == kinds), TERM)
        if kinds & _SCALED and not kinds & ~(_SCALED | _BITS["numeric"]):
            type = types.decimal(REAL_DIGITS, self.scale) if kinds == _SCALED else NUMERIC
        searchable = self.collation != "unknown"
        if type == TERM or found & _RESPELT:
            reading = "mixed" if type == TERM else "respelt"
            storage = Storage(reading, self.declared, searchable and self.declared in ("any", "numeric"))
            return Field(self.name, type, native=str(storage))
        converts = type in (TEXT, DOUBLE) and self.affinity not in (type, BINARY)
        bare = converts or not searchable or (type == TEXT and self.collation != "binary")
        return Field(self.name, type, native=str(Storage("bare", "any", searchable)) if bare else "")

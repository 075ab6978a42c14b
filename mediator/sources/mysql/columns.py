"""How each of MySQL's types is read."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

from asyncmy.constants import FIELD_TYPE, FLAG

from mediator.native.sql.mysql import MySql
from mediator.native.sql.mysql_values import MOST_DIGITS, MOST_SCALE, UNSIGNED, Storage
from mediator.plan.catalogue import ROW, Field
from mediator.sources.sql.tables import ColumnTable
from mediator.terms import types
from mediator.terms import vocabulary as xsd
from mediator.terms.types import BINARY, BOOL, DOUBLE, INSTANT, INT, NUMERIC, TEXT, Type

_TEMPORAL = {"date": types.DATE, "time": types.TIME, "datetime": types.TIMESTAMP, "timestamp": INSTANT}
_REAL_DAY = "YEAR({0}) > 0 AND DAY({0}) BETWEEN 1 AND DAY(LAST_DAY({0}))"
_VALID = {
    "date": _REAL_DAY,
    "datetime": _REAL_DAY,
    "timestamp": "YEAR({0}) > 0",
    "time": "{0} >= TIME'00:00:00' AND {0} <= TIME'23:59:59.999999'",
}
_GEOMETRY = re.compile("geom.*|(multi)?(point|linestring|polygon)")
_ROUND_TRIP = re.compile("(utf8|utf16|utf32|ucs2|latin[1257]|ascii|cp125).*")
"""Character sets in which no two characters are the same one of Unicode's."""
_DURATION = (
    "CONCAT(IF({0} < TIME'00:00:00', '-PT', 'PT'), "
    "REPLACE(REPLACE(TIME_FORMAT({0}, '%kH%iM%s.%fS'), '-', ''), '.000000', ''))"
)
_NUMBER_TYPES = (xsd.DECIMAL, xsd.DOUBLE, xsd.FLOAT, *xsd.INTEGER_RANGES)
_NAMES = {
    **dict.fromkeys((FIELD_TYPE.SHORT, FIELD_TYPE.INT24, FIELD_TYPE.LONG), "int"),
    FIELD_TYPE.TINY: "tinyint",
    FIELD_TYPE.LONGLONG: "bigint",
    FIELD_TYPE.NEWDECIMAL: "decimal",
    **{
        getattr(FIELD_TYPE, x.upper()): x
        for x in ("float", "double", "year", "bit", "json", "geometry", *_TEMPORAL)
    },
}
_BINARY_CHARSET, _NO_FIXED_SCALE = 63, 31


class Declaration(NamedTuple):
    name: str
    type: str
    """As in CREATE TABLE, in lower case."""
    collation: str | None
    stored: bool
    """Whether it is a table's own column, and not a view's."""

    @classmethod
    def of_result(cls, column: Any, collation: str) -> "Declaration":
        unsigned = bool(column.flags & FLAG.UNSIGNED)
        word = _NAMES.get(column.type_code, "binary" if column.charsetnr == _BINARY_CHARSET else "char")
        if column.type_code == FIELD_TYPE.NULL or column.flags & FLAG.SET:
            word = "set"
        if word == "decimal":
            word += f"({max(1, column.length - (column.scale > 0) - (not unsigned))},{column.scale})"
        elif word in ("tinyint", "bit") or (word in ("float", "double") and column.scale < _NO_FIXED_SCALE):
            word += f"({column.length})"
        flags = " unsigned" * unsigned + " zerofill" * bool(column.flags & FLAG.ZEROFILL)
        return cls(column.name, word + flags, collation, False)

    def _number(self, word: str, size: str) -> tuple[Type, Storage | None]:
        padded = "zerofill" in self.type
        if word in ("float", "double"):
            return DOUBLE, Storage("rounded") if size else Storage("float") if word == "float" else None
        if word == "decimal":
            digits, scale = map(int, size.split(","))
            digits, scale = (
                min(MOST_DIGITS, max(digits, scale)),
                scale if self.stored else min(scale, MOST_SCALE),
            )
            type, size = types.decimal(digits, scale), f"{digits},{scale}"
            if padded or not self.stored:
                return type, Storage("fixed", size)
            return type, Storage("wide", size) if type == NUMERIC else None
        if size == "1" and word in ("tinyint", "bit"):
            return INT, Storage("flag" if word == "tinyint" else "bit")
        wide = (word == "bigint" and "unsigned" in self.type) or (word, size) == ("bit", "64")
        return UNSIGNED if wide else INT, Storage("counted") if padded or word in ("year", "bit") else None

    def _reading(self, word: str, size: str, exact: str, in_utc: bool) -> tuple[Type, Storage | None]:
        if word in _TEMPORAL:
            return _TEMPORAL[word], Storage("zoned") if word == "timestamp" and not in_utc else None
        if word in (
            "tinyint",
            "smallint",
            "mediumint",
            "int",
            "bigint",
            "year",
            "bit",
            "decimal",
            "float",
            "double",
        ):
            return self._number(word, size)
        if word.endswith(("blob", "binary", "vector")):
            return BINARY, Storage("padded") if word == "binary" else None
        if _GEOMETRY.fullmatch(word):
            return TEXT, Storage("geometry")
        if word in ("uuid", "inet4", "inet6"):
            return TEXT, Storage("text")
        if self.collation == exact and word.endswith(("varchar", "text")):
            return TEXT, None
        searchable = word not in ("set", "json") and _ROUND_TRIP.fullmatch(self.collation or "")
        return TEXT, Storage("text", self.collation or "") if searchable else Storage("other text")

    def field(self, dialect: MySql, in_utc: bool) -> Field:
        """`in_utc` tells whether the session shows a TIMESTAMP in UTC."""
        word, size = re.findall(r"(\w+)(?:\(([0-9,]+)\))?", self.type)[0]
        type, storage = self._reading(word, size, dialect.collation, in_utc)
        field = Field(self.name, type, native=str(storage or ""))
        if word not in _VALID:
            return field
        return replace(
            field, valid=Field(_VALID[word].format(dialect.stored(field, ROW)), BOOL, computed=True)
        )


def _is_flag(field: Field) -> bool:
    return Storage.parse(field.native).kind in ("flag", "bit")


class MySqlTable(ColumnTable):
    """A TINYINT(1) is a boolean, except where its number is asked for or would be part of an IRI."""

    def _computed(self, reference: str, form: str, type: Type, native: str = "") -> Field:
        def make(own: Field) -> Field:
            return Field(
                form.format(MySql().stored(own, ROW)), type, own.nullable, native=native, computed=True
            )

        return self.derived(reference, make)

    def field(self, reference: str, as_text: bool) -> Field:
        if as_text or not _is_flag(self.origin(reference)):
            return super().field(reference, as_text)
        return self._computed(reference, "{0} <> 0", BOOL)

    def field_for(self, reference: str, datatype: str) -> Field:
        if self.origin(reference).type == types.TIME and datatype in (
            f"{xsd.XSD}duration",
            f"{xsd.XSD}dayTimeDuration",
        ):
            return self._computed(reference, _DURATION, TEXT, str(Storage("other text")))
        return self.field(reference, datatype in _NUMBER_TYPES)

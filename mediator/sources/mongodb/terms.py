"""Between the driver's values and terms."""

import math
from collections.abc import Callable, Sequence, Set
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from bson import Binary, CodecOptions, DatetimeMS, Decimal128, Int64, ObjectId
from bson.codec_options import DatetimeConversion, TypeRegistry

from mediator.native.mongodb.values import (
    DATATYPES,
    DAY_MILLISECONDS,
    BinaryValue,
    DateValue,
    ObjectIdValue,
    Reading,
)
from mediator.plan.conversions import shortest_decimal
from mediator.terms import types
from mediator.terms import vocabulary as xsd
from mediator.terms.lexical import format_array, format_value
from mediator.terms.term import Term
from mediator.terms.types import TERM, TEXT, Type

KIND_OF: dict[type, str] = {
    str: "string",
    int: "int",
    Int64: "int",
    float: "double",
    Decimal128: "decimal",
    bool: "bool",
    datetime: "date",
    DatetimeMS: "date",
    ObjectId: "objectId",
    bytes: "binary",
    Binary: "binary",
}
"""A value of any other class gives no term."""

_IN_ARROW = {
    str: TEXT,
    int: types.INT,
    Int64: types.INT,
    float: types.DOUBLE,
    bool: types.BOOL,
    datetime: types.INSTANT,
}
_FEW_ROWS = 48
_EPOCH = datetime(1970, 1, 1)
_CYCLE = 146_097 * DAY_MILLISECONDS
"""400 years, after which the calendar repeats."""


def _encodable(value: object) -> object:
    match value:
        case Decimal():
            return Decimal128(value)
        case ObjectIdValue():
            return ObjectId(value.hex)
        case DateValue():
            return DatetimeMS(value.milliseconds)
        case BinaryValue():
            return Binary(value.data, value.subtype)
    return value


CODEC: CodecOptions[dict[str, Any]] = CodecOptions(
    type_registry=TypeRegistry(fallback_encoder=_encodable),
    datetime_conversion=DatetimeConversion.DATETIME_AUTO,
)
"""Dates come without their zone, which is UTC: adding it would double the time that decoding them takes."""


def _double(value: float, reading: Reading) -> Term:
    if reading is Reading.DECIMAL and math.isfinite(value):
        return Term(xsd.DECIMAL, format_value(shortest_decimal(value), types.NUMERIC))
    return Term(xsd.DOUBLE, format_value(value, types.DOUBLE))


def _decimal(value: Decimal128, reading: Reading) -> Term:
    if (number := value.to_decimal()).is_finite():
        return Term(xsd.DECIMAL, format_value(number, types.NUMERIC))
    return _double(math.nan if number.is_nan() else float(number), reading)


def _date(value: datetime | DatetimeMS, reading: Reading) -> Term:
    if isinstance(value, datetime):
        text = format_value(value, types.INSTANT)
    else:
        cycles, rest = divmod(int(value), _CYCLE)
        year = (near := _EPOCH + timedelta(milliseconds=rest)).year + 400 * cycles
        text = f"{year:0{4 + (year < 0)}}" + format_value(near, types.INSTANT)[4:]
    return Term(xsd.DATE, text.partition("T")[0]) if reading is Reading.DAY else Term(xsd.DATE_TIME, text)


def _binary(value: bytes, _reading: Reading) -> Term:
    found = BinaryValue(bytes(value), getattr(value, "subtype", 0))
    return Term(found.datatype, found.text)


_TERMS: dict[str, Callable[[Any, Reading], Term]] = {
    "string": lambda value, _: Term(xsd.STRING, value),
    "int": lambda value, _: Term(xsd.INTEGER, f"{value:d}"),
    "double": _double,
    "decimal": _decimal,
    "bool": lambda value, _: Term(xsd.BOOLEAN, "true" if value else "false"),
    "date": _date,
    "objectId": lambda value, _: Term(xsd.STRING, value.binary.hex()),
    "binary": _binary,
}


def _one_by_one(values: Sequence[Any], type: Type, reading: Reading, label: str | None) -> pa.Array:
    terms = ((kind := KIND_OF.get(x.__class__)) and _TERMS[kind](x, reading) for x in values)
    if type == TERM:
        return pa.array([f"{label or x.kind} {x.text}" if x else None for x in terms], pa.string())
    return pa.array([x.text if x else None for x in terms], pa.string())


def _of_one_class(
    values: Sequence[Any], own: type, type: Type, reading: Reading, label: str | None
) -> pa.Array:
    if own is ObjectId:
        array, stored = pa.array([x and x.binary.hex() for x in values], pa.string()), TEXT
    elif own not in _IN_ARROW or (own is float and reading is Reading.DECIMAL):
        return _one_by_one(values, type, reading, label)
    else:
        array, stored = pa.array(values, _IN_ARROW[own].arrow), _IN_ARROW[own]
    return spelt(array, stored, KIND_OF[own], type, reading, label)


def spelt(
    values: pa.Array, stored: Type, kind: str, type: Type, reading: Reading, label: str | None
) -> pa.Array:
    """Values of one kind as a column of texts or terms. It is not for doubles that are read as decimals."""
    texts, datatype = format_array(values, stored), DATATYPES[kind]
    if kind == "date" and reading is Reading.DAY:
        texts, datatype = pc.utf8_slice_codeunits(texts, 0, 10), xsd.DATE
    return pc.binary_join_element_wise(label or datatype, texts, " ") if type == TERM else texts


def to_array(
    values: Sequence[Any], classes: Set[type], type: Type, reading: Reading, label: str | None
) -> pa.Array:
    """`classes` are those of the values that are not None."""
    if type not in (TERM, TEXT):
        return computed_array([x.to_decimal() if isinstance(x, Decimal128) else x for x in values], type)
    if len(values) <= _FEW_ROWS or not (known := classes & KIND_OF.keys()):
        return _one_by_one(values, type, reading, label)
    if len(classes) == 1:
        return _of_one_class(values, next(iter(known)), type, reading, label)
    apart = (([x if x.__class__ is own else None for x in values], own) for own in known)
    return pc.coalesce(*(_of_one_class(some, own, type, reading, label) for some, own in apart))


def computed_array(values: Sequence[Any], type: Type) -> pa.Array:
    """Of Python values of the type, but for integers, which may stand for decimals."""
    if type == types.NUMERIC:
        values = [None if x is None else format_value(x, type) for x in values]
    elif type.name == "decimal":
        values = [None if x is None else Decimal(format_value(x, type)) for x in values]
    return pa.array(values, type.arrow)

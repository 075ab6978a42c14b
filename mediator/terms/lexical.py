"""Canonical XSD 1.1 lexical forms of raw values, one at a time or an array at a time, and back."""

import math
import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mediator.errors import DataError
from mediator.terms import types
from mediator.terms.strings import joined_bytes
from mediator.terms.term import Term
from mediator.terms.types import MAX_DIGITS, Type

Value: TypeAlias = bool | int | Decimal | float | str | date | time | datetime | bytes

_STRING = pa.string()
_TO_STRING = pc.CastOptions(_STRING)
# Given a bare Python value, a kernel spends longer on inferring its type than on a small array.
_NULL, _EMPTY, _MINUS, _E, _Z = (pa.scalar(text, _STRING) for text in (None, "", "-", "E", "Z"))
_ZERO = pa.scalar(0.0, pa.float64())
_FEW_ROWS = 64  # up to here, Python beats the fixed cost of a chain of kernels
_DAY = 86_400_000_000  # microseconds
_DAYS_IN_400_YEARS = 146_097
_LEAST_EXPONENT = -324
_POWERS_OF_TEN = np.array([float(f"1e{power}") for power in range(_LEAST_EXPONENT, 309)])
_CANONICAL_DECIMAL = re.compile(r"(?!-0\Z)-?(?:0|([1-9][0-9]*))(?:\.([0-9]*[1-9]))?")


# One value


def format_value(value: Any, type: Type) -> str:
    """The canonical lexical form of a Python value of this type."""
    return _FORMAT_VALUE[type.name](value)


def formatter(type: Type) -> Callable[[Any], str]:
    """`format_value` for many values of one type."""
    return _FORMAT_VALUE[type.name]


def natural_term(value: object) -> Term:
    """The literal for a Python value, by its class. As in R2RML, what has no XSD type is a string."""
    for python_class, type in _NATURAL_TYPES:
        if isinstance(value, python_class):
            if isinstance(value, datetime) and value.utcoffset() is not None:
                type = types.INSTANT
            return Term(type.datatype, format_value(value, type))
    return Term(types.TEXT.datatype, str(value))


def _decimal_text(value: Decimal | int | str) -> str:
    number = Decimal(value)
    if not number.is_finite():
        raise DataError(f"{number} is not an xsd:decimal")
    if not number:
        return "0"
    text = f"{number:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def _double_text(value: float) -> str:
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "INF" if value > 0 else "-INF"
    if not value:
        return "0.0E0"
    mantissa, _, exponent = repr(abs(float(value))).partition("e")
    whole, _, fraction = mantissa.partition(".")
    digits = (whole + fraction).lstrip("0")
    power = int(exponent or 0) + len(digits) - len(fraction) - 1
    return f"{'-' if value < 0 else ''}{digits[0]}.{digits[1:].rstrip('0') or '0'}E{power}"


def _clock_text(value: time | datetime) -> str:
    text = value.replace(tzinfo=None).isoformat() if value.tzinfo else value.isoformat()
    return text.rstrip("0") if value.microsecond else text


def _time_text(value: time) -> str:
    if value.utcoffset() is None:
        return _clock_text(value)
    return _clock_text(value) + (value.isoformat("seconds")[8:14] if value.utcoffset() else "Z")


def _instant_text(value: datetime) -> str:
    return _clock_text(value.astimezone(UTC) if value.tzinfo else value) + "Z"


_FORMAT_VALUE: dict[str, Callable[[Any], str]] = {
    "bool": lambda value: "true" if value else "false",
    "int": lambda value: str(int(value)),
    "decimal": _decimal_text,
    "numeric": _decimal_text,
    "double": _double_text,
    "text": str,
    "date": date.isoformat,
    "time": _time_text,
    "timestamp": _clock_text,
    "instant": _instant_text,
    "binary": lambda value: value.hex().upper(),
    "term": str,
}

# A subclass stands before its base: bool is an int, and datetime a date.
_NATURAL_TYPES: tuple[tuple[type, Type], ...] = (
    (str, types.TEXT),
    (bool, types.BOOL),
    (int, types.INT),
    (float, types.DOUBLE),
    (Decimal, types.NUMERIC),
    (datetime, types.TIMESTAMP),
    (date, types.DATE),
    (time, types.TIME),
    (bytes, types.BINARY),
)


# Back from text


def parse_canonical(text: str, type: Type) -> Value | None:
    """The value of this type that `format_value` writes as this very text, if there is one."""
    name = type.name
    if name in ("text", "term"):
        return text
    if name in ("decimal", "numeric"):
        return _parse_decimal(text, type)
    try:
        if name == "int":
            number = int(text)
            return number if -(2**63) <= number < 2**63 and str(number) == text else None
        value = _PARSE[name](text)
        return value if _FORMAT_VALUE[name](value) == text else None
    except (ValueError, OverflowError):
        return None


def _parse_decimal(text: str, type: Type) -> Decimal | None:
    match = _CANONICAL_DECIMAL.fullmatch(text)
    if not match:
        return None
    whole, fraction = match.groups("")
    fits = len(whole) <= type.digits - type.scale and len(fraction) <= type.scale
    return Decimal(text) if fits or type.name == "numeric" else None


_PARSE: dict[str, Callable[[str], Value]] = {
    "bool": lambda text: text == "true",
    "double": float,
    "date": date.fromisoformat,
    "time": lambda text: time.fromisoformat(text).replace(tzinfo=None),
    "timestamp": datetime.fromisoformat,
    "instant": datetime.fromisoformat,
    "binary": bytes.fromhex,
}


# Whole arrays


def format_array(values: pa.Array, type: Type) -> pa.Array:
    """The canonical lexical forms of an array of `type.arrow`, as a string array with the same nulls."""
    name = type.name
    if name in ("text", "numeric", "term"):
        return values
    if name in ("double", "decimal", "binary") and len(values) <= _FEW_ROWS:
        format_one = _FORMAT_VALUE[name]
        return pa.array(
            [None if value is None else format_one(value) for value in values.to_pylist()], _STRING
        )
    return _FORMAT_ARRAY[name](values)


def _cast(values: pa.Array) -> pa.Array:
    return pc.call_function("cast", [values], _TO_STRING)


def _decimals(values: pa.Array) -> pa.Array:
    scale = values.type.scale
    if not scale:
        return _cast(values)
    # Arrow writes small decimals with an exponent, so write the unscaled integer and put the point in.
    unscaled = _cast(values.view(pa.decimal128(MAX_DIGITS, 0)))
    digits = pc.ascii_lpad(pc.ascii_ltrim(unscaled, "-"), scale + 1, "0")
    text = _trim_fraction(pc.binary_replace_slice(digits, -scale, -scale, "."))
    return pc.binary_join_element_wise(
        pc.if_else(pc.starts_with(unscaled, "-"), _MINUS, _EMPTY), text, _EMPTY
    )


def _trim_fraction(text: pa.Array) -> pa.Array:
    return pc.ascii_rtrim(pc.ascii_rtrim(text, "0"), ".")


def _doubles(values: pa.Array) -> pa.Array:
    """Arrow finds the shortest digits, and the exponent is the value's place among the powers of ten."""
    sizes = pc.abs(values)
    mantissas = pc.list_element(pc.split_pattern(_cast(sizes), "e"), 0)
    digits = pc.ascii_rpad(pc.ascii_trim(pc.replace_substring(mantissas, ".", ""), "0"), 2, "0")
    numbers = sizes.to_numpy(zero_copy_only=False)
    powers = np.searchsorted(_POWERS_OF_TEN, numbers, "right") - 1 + _LEAST_EXPONENT
    powers[numbers == 0] = 0
    text = pc.binary_join_element_wise(
        pc.if_else(pc.less(values, _ZERO), _MINUS, _EMPTY),
        pc.binary_replace_slice(digits, 1, 1, "."),
        _E,
        _cast(pa.array(powers)),
        _EMPTY,
    )
    return _replace(text, pc.invert(pc.is_finite(values)), values, _double_text)


def _replace(text: pa.Array, rare: pa.Array, values: pa.Array, format_one: Callable[[Any], str]) -> pa.Array:
    """Write the rows that the kernels got wrong again, in Python."""
    if not rare.true_count:
        return text
    rare = rare.fill_null(False)
    rewritten = pa.array(map(format_one, values.filter(rare).to_pylist()), _STRING)
    return pc.replace_with_mask(text, rare, rewritten)


def _cast_temporal(values: pa.Array, format_far: Callable[[int], str]) -> pa.Array:
    """Past year 32767, or a day's end, Arrow writes `<value out of range: ...>`."""
    text = _cast(values)
    if b"<" not in bytes(joined_bytes(text)):
        return text
    counts = values.view(pa.int32() if values.type == pa.date32() else pa.int64())
    return _replace(text, pc.starts_with(text, "<"), counts, format_far)


def _far_date(days: int) -> str:
    cycles, rest = divmod(days, _DAYS_IN_400_YEARS)
    near = date(1970, 1, 1) + timedelta(rest)
    return f"{near.year + 400 * cycles}-{near:%m-%d}"


def _far_timestamp(microseconds: int) -> str:
    days, rest = divmod(microseconds, _DAY)
    return f"{_far_date(days)} {datetime.min + timedelta(microseconds=rest):%H:%M:%S.%f}"


def _far_time(microseconds: int) -> str:
    if microseconds != _DAY:
        raise DataError("a stored time is negative or past 24:00:00, so it is not an xsd:time")
    return "00:00:00.000000"


def _timestamps(values: pa.Array) -> pa.Array:
    text = _cast_temporal(values.view(types.TIMESTAMP.arrow), _far_timestamp)
    return _trim_fraction(pc.binary_replace_slice(text, -16, -15, "T"))


def _binaries(values: pa.Array) -> pa.Array:
    lengths = pc.binary_length(values).fill_null(0).to_numpy()
    offsets = np.concatenate(([0], 2 * lengths.cumsum())).astype(np.int32)
    digits = joined_bytes(values.drop_null()).hex().upper().encode()
    text = pa.StringArray.from_buffers(len(values), pa.py_buffer(offsets), pa.py_buffer(digits))
    return pc.if_else(values.is_valid(), text, _NULL)


_FORMAT_ARRAY: dict[str, Callable[[pa.Array], pa.Array]] = {
    "bool": _cast,
    "int": _cast,
    "decimal": _decimals,
    "double": _doubles,
    "date": lambda values: _cast_temporal(values, _far_date),
    "time": lambda values: _trim_fraction(_cast_temporal(values, _far_time)),
    "timestamp": _timestamps,
    "instant": lambda values: pc.binary_join_element_wise(_timestamps(values), _Z, _EMPTY),
    "binary": _binaries,
}

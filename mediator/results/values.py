"""Results for Python programs: terms, Python values, and typed Arrow columns."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from mediator.terms import types
from mediator.terms import vocabulary as xsd
from mediator.terms.columns import TermColumn, kinds_of
from mediator.terms.term import BLANK, Term

_DECIMAL = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)"
_DOUBLE = rf"{_DECIMAL}(?:[eE][+-]?[0-9]+)?|[+-]?INF|NaN"
_DAY = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_CLOCK = r"[0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]{1,6}0*)?(?:Z|[+-][0-9]{2}:[0-9]{2})?"

# For each datatype: the forms that Python holds without loss, their reader, and Arrow's types to try.
_READERS: dict[str, tuple[str, Callable[[str], Any], list[pa.DataType]]] = {
    **dict.fromkeys(xsd.INTEGER_RANGES, (r"[+-]?[0-9]+", int, [pa.int64()])),
    xsd.DECIMAL: (_DECIMAL, Decimal, []),
    xsd.DOUBLE: (_DOUBLE, float, [pa.float64()]),
    xsd.FLOAT: (_DOUBLE, float, [pa.float64()]),
    xsd.BOOLEAN: ("true|false|1|0", lambda text: text in ("true", "1"), [pa.bool_()]),
    xsd.DATE: (_DAY, date.fromisoformat, [types.DATE.arrow]),
    xsd.TIME: (_CLOCK, time.fromisoformat, []),
    xsd.DATE_TIME: (f"{_DAY}T{_CLOCK}", datetime.fromisoformat, [types.TIMESTAMP.arrow, types.INSTANT.arrow]),
    xsd.HEX_BINARY: ("(?:[0-9A-Fa-f]{2})*", bytes.fromhex, []),
}


def terms(column: TermColumn) -> list[Term | None]:
    pairs = zip(kinds_of(column), column.text.to_pylist(), strict=True)
    return [None if text is None else Term(kind, text) for kind, text in pairs]


def python_value(term: Term | None) -> Any:
    """A literal's value where Python has a type that holds it. Anything else is its text."""
    if term is None:
        return None
    if (reader := _READERS.get(term.kind)) and re.fullmatch(reader[0], term.text):
        with suppress(ValueError):
            return reader[1](term.text)
    return "_:" + term.text if term.is_blank else term.text


def arrow_column(parts: list[TermColumn]) -> pa.ChunkedArray:
    """One variable's values: typed if they share a datatype that Arrow holds without loss, else text."""
    kinds = {kind for part in parts for kind in _kinds(part)}
    text = pa.chunked_array(
        [_marked_text(part) if BLANK in kinds else part.text for part in parts], pa.string()
    )
    if len(kinds) > 1 and kinds <= {xsd.DECIMAL, *xsd.INTEGER_RANGES}:
        kinds = {xsd.DECIMAL if xsd.DECIMAL in kinds else xsd.INTEGER}
    if len(kinds) != 1 or (kind := kinds.pop()) not in _READERS:
        return text
    pattern, _, candidates = _READERS[kind]
    if not pc.all(pc.match_substring_regex(text, f"^(?:{pattern})$")).as_py():
        return text
    if kind == xsd.DECIMAL or kind in xsd.INTEGER_RANGES:
        candidates = [*candidates, *_decimal_type(text)]
    for candidate in candidates:
        with suppress(pa.ArrowInvalid):
            return text.cast(candidate)
    return text


def _decimal_type(text: pa.ChunkedArray) -> list[pa.DataType]:
    """The type that holds all these numbers, if any does. Arrow's cast overflows without a word."""
    fractions = pc.ascii_ltrim(pc.ascii_ltrim(text, "+-0123456789"), ".")
    wholes = pc.replace_substring_regex(text, r"[+-]|\..*", "")
    scale, whole = (pc.max(pc.binary_length(part)).as_py() for part in (fractions, wholes))
    return [pa.decimal128(types.MAX_DIGITS, scale)] if whole + scale <= types.MAX_DIGITS else []


def _kinds(column: TermColumn) -> list[str]:
    if column.text.null_count == len(column.text):
        return []
    if isinstance(column.kind, str):
        return [column.kind]
    return list(column.kind.filter(column.text.is_valid()).unique().to_pylist())


def _marked_text(column: TermColumn) -> pa.Array:
    marked = pc.binary_join_element_wise("_:", column.text, "")
    return pc.if_else(pc.equal(column.kind, BLANK), marked, column.text)

"""The total order of ORDER BY, MIN and MAX, as bytes that any engine can sort."""

import math
from decimal import Decimal

from mediator.sparql.functions.durations import Duration
from mediator.sparql.functions.moments import FIELDS, Moment, duration_ends
from mediator.sparql.functions.numbers import Number
from mediator.sparql.functions.strings import utf8
from mediator.sparql.functions.values import value_of
from mediator.terms.term import Term

_UNBOUND, _BLANK, _IRI, _NUMBER, _DATED, _RECURRING, _DURATION, _STRING, _BOOLEAN, _OTHER = (
    bytes([rank]) for rank in range(10)
)
_MINUS_INFINITY, _NEGATIVE, _ZERO, _POSITIVE, _INFINITY, _NAN = (bytes([rank]) for rank in range(6))
_COMPLEMENT = bytes(reversed(range(256)))


def sort_key(term: Term | None) -> bytes:
    """Terms of equal value have equal keys. NaN is the last number, and a missing zone is taken as UTC."""
    if term is None:
        return _UNBOUND
    value = value_of(term)
    if isinstance(value, str) or term.language:
        return _STRING + _ended(term.text) + utf8(term.language or "")
    if value is None:
        if term.is_literal:
            return _OTHER + _ended(term.text) + utf8(term.kind)
        return (_IRI if term.is_iri else _BLANK) + utf8(term.text)
    if isinstance(value, bool):
        return _BOOLEAN + bytes([value])
    if isinstance(value, Moment):
        rank = _DATED if "year" in FIELDS[value.datatype] else _RECURRING + _ended(value.datatype)
        return rank + _number_key(value.instant)
    if isinstance(value, Duration):
        return _DURATION + _number_key(duration_ends(value)[0])
    return _NUMBER + _number_key(value)


def _ended(text: str) -> bytes:
    """Sorts as the text does, whatever follows. UTF-8 has no byte FF."""
    return utf8(text).replace(b"\0", b"\0\xff") + b"\0"


def _number_key(number: Number) -> bytes:
    if not number:
        return _ZERO
    if isinstance(number, float) and not math.isfinite(number):
        return _NAN if math.isnan(number) else _INFINITY if number > 0 else _MINUS_INFINITY
    mantissa, _, exponent = f"{Decimal(number):e}".partition("e")
    size = (int(exponent) + 2**15).to_bytes(2) + mantissa.replace(".", "").lstrip("-").rstrip("0").encode()
    return _POSITIVE + size if number > 0 else _NEGATIVE + size.translate(_COMPLEMENT) + b"\xff"

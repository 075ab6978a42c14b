"""The four numeric types: `int`, `Decimal`, `Single` for xsd:float, and `float` for xsd:double."""

import math
import operator
import re
from collections.abc import Callable
from ctypes import c_float
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from typing import Any, TypeAlias

from mediator.sparql.limits import MAX_DIGITS
from mediator.terms import types
from mediator.terms.lexical import format_value
from mediator.terms.term import Term
from mediator.terms.vocabulary import DECIMAL, DOUBLE, FLOAT, INTEGER, INTEGER_RANGES


class Single(float):
    """A float that 32 bits hold."""

    __slots__ = ()


Number: TypeAlias = int | Decimal | float
RANKS: dict[type, int] = {int: 0, Decimal: 1, Single: 2, float: 3}
"""The order of promotion."""
QUOTIENT_PLACES = 18

_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)
_TOO_LARGE = 10**MAX_DIGITS
_HALF = Decimal("0.5")
_INTEGER = re.compile(r"[+-]?[0-9]+")
_DECIMAL = re.compile(r"[+-]?(?:[0-9]++(?:\.[0-9]*+)?|\.[0-9]++)")
_DOUBLE = re.compile(rf"{_DECIMAL.pattern}(?:[eE][+-]?[0-9]++)?|[+-]?INF|NaN")


def parse_integer(text: str, datatype: str = INTEGER) -> int | None:
    if len(text) > MAX_DIGITS or not _INTEGER.fullmatch(text):
        return None
    number = int(text)
    return number if datatype == INTEGER or in_range(number, datatype) else None


def in_range(number: int, datatype: str) -> bool:
    least, greatest = INTEGER_RANGES[datatype]
    return (least is None or least <= number) and (greatest is None or number <= greatest)


def parse_decimal(text: str) -> Decimal | None:
    return Decimal(text) if len(text) <= MAX_DIGITS and _DECIMAL.fullmatch(text) else None


def parse_double(text: str) -> float | None:
    return float(text) if _DOUBLE.fullmatch(text) else None


def parse_single(text: str) -> Single | None:
    return to_single(text) if _DOUBLE.fullmatch(text) else None


def to_double(number: Number | str) -> float:
    try:
        return float(number)
    except OverflowError:
        return -math.inf if isinstance(number, int) and number < 0 else math.inf


def to_single(number: Number | str) -> Single:
    double = to_double(number)
    single = c_float(double).value
    other = 2 * double - single
    # A double that lies halfway between two floats may itself have been rounded, and then must not decide.
    if single != double and math.isfinite(other) and c_float(other).value == other:
        exact, halfway = Decimal(number), Decimal(double)
        if exact != halfway:
            single = max(single, other) if exact > halfway else min(single, other)
    return Single(single)


def to_decimal(number: Number) -> Decimal | None:
    """A float gives its shortest digits, so 0.1e0 is 0.1."""
    if isinstance(number, float):
        return Decimal(repr(_shortest(number))) if math.isfinite(number) else None
    return Decimal(number)


def _shortest(number: float) -> float:
    """The double with the fewest digits that stands for this number."""
    if type(number) is Single and math.isfinite(number):
        for places in range(9):
            if c_float(short := float(f"{number:.{places}e}")).value == number:
                return short
    return float(number)


def number_term(number: Number | None) -> Term | None:
    """The canonical literal. A number with too many digits is an error."""
    if number is None:
        return None
    if isinstance(number, int):
        return Term(INTEGER, str(number)) if abs(number) < _TOO_LARGE else None
    if isinstance(number, Decimal):
        text = format_value(number, types.NUMERIC)
        return Term(DECIMAL, text) if len(text) <= MAX_DIGITS else None
    negative_zero = not number and math.copysign(1, number) < 0
    text = "-0.0E0" if negative_zero else format_value(_shortest(number), types.DOUBLE)
    return Term(FLOAT if type(number) is Single else DOUBLE, text)


def promote(left: Number, right: Number) -> tuple[Any, Any]:
    """The two in one type."""
    if type(left) is type(right):
        return left, right
    convert = _CONVERSIONS[max(RANKS[type(left)], RANKS[type(right)])]
    return convert(left), convert(right)


_CONVERSIONS: tuple[Callable[[Any], Number], ...] = (int, Decimal, to_single, to_double)


def _operation(
    plain: Callable[[Any, Any], Number], exact: Callable[[Any, Any], Decimal]
) -> Callable[[Number, Number], Number]:
    def compute(left: Number, right: Number) -> Number:
        left, right = promote(left, right)
        if type(left) is Decimal:
            return exact(left, right)
        return to_single(plain(left, right)) if type(left) is Single else plain(left, right)

    return compute


add = _operation(operator.add, _EXACT.add)
subtract = _operation(operator.sub, _EXACT.subtract)
multiply = _operation(operator.mul, _EXACT.multiply)


def divide(dividend: Number, divisor: Number) -> Number | None:
    left, right = promote(dividend, divisor)
    if isinstance(left, float):
        quotient: float = left / right if right else left * math.copysign(math.inf, right)
        return to_single(quotient) if type(left) is Single else quotient
    if not right:
        return None
    return _EXACT.scaleb(_EXACT.divide_int(_EXACT.scaleb(left, QUOTIENT_PLACES), right), -QUOTIENT_PLACES)


def negate(number: Number) -> Number:
    return number.copy_negate() if isinstance(number, Decimal) else type(number)(-number)


def absolute(number: Number) -> Number:
    return number.copy_abs() if isinstance(number, Decimal) else type(number)(abs(number))


def _whole(rounding: Callable[[Any], int]) -> Callable[[Number], Number]:
    def compute(number: Number) -> Number:
        if not isinstance(number, float):
            return type(number)(rounding(number))
        return type(number)(math.copysign(rounding(number), number)) if math.isfinite(number) else number

    return compute


floor = _whole(math.floor)
ceiling = _whole(math.ceil)
nearest = _whole(lambda number: math.floor(_EXACT.add(Decimal(number), _HALF)))

"""Exact arithmetic in MySQL, which has 65 digits and rounds or clamps silently past them."""

from collections.abc import Iterable
from typing import NamedTuple

from mediator.native.query import UnsupportedError
from mediator.native.sql.dialect import Form
from mediator.native.sql.mysql_values import MOST_DIGITS, MOST_SCALE, Storage
from mediator.native.sql.scalars import Scope
from mediator.plan import scalars as s
from mediator.plan.scalars import Column, Op, Scalar
from mediator.terms.types import DOUBLE, NUMERIC

_QUOTIENT_PLACES = 18
_COUNT_DIGITS = 12


class Size(NamedTuple):
    """The most digits before and after the point."""

    whole: int
    scale: int

    def checked(self) -> "Size":
        if self.scale > MOST_SCALE or self.whole + self.scale > MOST_DIGITS:
            raise UnsupportedError
        return self


def common(values: Iterable[Scalar]) -> Size:
    """What a column or an expression needs that may have any of these values."""
    sizes = [size(value) for value in values if not s.is_null(value)] or [Size(1, 0)]
    return Size(max(x.whole for x in sizes), max(x.scale for x in sizes))


def size(x: Scalar) -> Size:
    if x.type != NUMERIC:
        return Size(x.type.digits - x.type.scale, x.type.scale)
    if isinstance(x, Column) and x.field:
        digits, scale = map(int, Storage.parse(x.field.native).detail.split(","))
        return Size(digits - scale, scale)
    if not isinstance(x, Op):
        return Size(MOST_DIGITS, MOST_SCALE)
    if x.name == "case":
        return common((*x.args[1::2], x.args[-1]))
    if x.name in ("*", "/"):
        a, b = map(size, x.args)
        product = Size(a.whole + b.whole, a.scale + b.scale)
        return product if x.name == "*" else Size(a.whole + b.scale, _QUOTIENT_PLACES)
    whole, scale = common(x.args)
    return Size(whole + (x.name in ("+", "-", "ROUND", "CEIL", "FLOOR")), scale)


def check_sum(value: Scalar) -> None:
    whole, scale = size(value)
    Size(whole + _COUNT_DIGITS, scale).checked()


def _decimal(value: Scalar, scope: Scope) -> str:
    """An integer would overflow, or be unsigned."""
    whole, scale = size(value).checked()
    return f"CAST({scope.write(value)} AS DECIMAL({whole + scale}, {scale}))"


def _calculated(form: str) -> Form:
    def write(op: Op, scope: Scope) -> str:
        size(op).checked()
        return form.format(_decimal(op.args[0], scope), *map(scope.write, op.args[1:]))

    return write


def _divide(op: Op, scope: Scope) -> str:
    """MySQL rounds a quotient after few places, so the remainder is taken off first."""
    a, b = map(size, op.args)
    Size(a.whole + _QUOTIENT_PLACES + b.scale, max(a.scale, b.scale)).checked()
    scaled = f"{_decimal(op.args[0], scope)} * {10**_QUOTIENT_PLACES}"
    divisor = f"NULLIF({_decimal(op.args[1], scope)}, 0)"
    units = f"CAST(({scaled} - MOD({scaled}, {divisor})) / {divisor} AS DECIMAL({MOST_DIGITS}, 0))"
    return f"({units} * 0.{'1'.zfill(_QUOTIENT_PLACES)})"


def _cast(op: Op, scope: Scope) -> str:
    number = scope.write(op.args[0])
    return f"({number} + 0e0)" if op.type == DOUBLE else number


FORMS: dict[tuple[str, str], Form] = {
    **{(x, "exact"): _calculated(f"({{0}} {x} {{1}})") for x in "+-*"},
    ("/", "exact"): _divide,
    ("cast", "exact"): _cast,
    ("PLUS", "exact"): "{0}",
    ("NEGATE", "exact"): _calculated("(0 - {0})"),
    **{(x, "exact"): _calculated(f"{x}({{0}})") for x in ("ABS", "CEIL", "FLOOR")},
    ("ROUND", "exact"): _calculated("FLOOR({0} + 0.5)"),
    ("NEGATE", "double"): "(- {0})",
    **{(x, "double"): f"({x}({{0}}) + 0e0)" for x in ("ABS", "CEIL", "FLOOR")},
}

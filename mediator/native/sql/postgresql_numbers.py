"""Arithmetic in PostgreSQL, which aborts where SPARQL has a value, and puts NaN in order."""

import math
from collections.abc import Callable
from contextlib import suppress

from mediator.native.sql.dialect import Form
from mediator.native.sql.scalars import Scope
from mediator.plan import scalars as s
from mediator.plan.parameters import LateObservationError, observe
from mediator.plan.scalars import Op, Scalar
from mediator.terms.types import DOUBLE, INT, NUMERIC

_LONGEST_REPEATED = 100
_SMALL_BITS = 31
_INFINITY = "'Infinity'::float8"


def _is_everyday(number: float) -> bool:
    return number == 0 or 1e-30 < abs(number) < 1e30


def _is_finite(x: Scalar) -> bool:
    """Whether it is a number that an xsd:float can hold."""
    if s.is_fixed(x):
        return not s.is_null(x) and bool(observe(_is_everyday, x))
    if rounded := s.args_of(x, "single"):
        return _is_finite(rounded[0])
    return any(exact.type.is_exact_number and exact.type != NUMERIC for exact in s.args_of(x, "cast"))


def _compare(op: Op, scope: Scope) -> str:
    a, b = map(scope.write, op.args)
    # NaN is the greatest, so only the right side can make a test hold by being NaN.
    return f"({a} {op.name} {b})" if _is_finite(op.args[1]) else f"({a} {op.name} {b} AND {b} <> 'NaN')"


def _once(form: Callable[..., str]) -> Form:
    """For a form that repeats its operands: long ones are computed in a subquery."""

    def write(op: Op, scope: Scope) -> str:
        operands = [scope.write(x) for x in op.args]
        if max(map(len, operands)) <= _LONGEST_REPEATED:
            return form(op, *operands)
        named = {f"operand{place}": sql for place, sql in enumerate(operands)}
        listed = ", ".join(f"{sql} AS {name}" for name, sql in named.items())
        value = form(op, *(f"operands.{name}" for name in named))
        return f"(SELECT {value} FROM (SELECT {listed} OFFSET 0) AS operands)"

    return write


def _calculate(op: Op, a: str, b: str) -> str:
    plainly = f"({a} {op.name} {b})"
    arms = [f"WHEN {b} = 0 THEN {a} * {_INFINITY}"] * (op.name == "/")
    unbounded = [
        sql for x, sql in zip(op.args, (a, b), strict=True) if not (_is_finite(x) or s.args_of(x, "single"))
    ]
    if unbounded:
        usual = " AND ".join(f"abs({x}) BETWEEN 1e-150 AND 1e150" for x in unbounded)
        exactly = f"({a}::numeric {op.name} {b}::numeric)"
        tiny = {"*": f"abs({exactly}) < 2.5e-324", "/": f"abs({a}::numeric) < 2.5e-324 * abs({b}::numeric)"}
        arms.append(f"WHEN {usual} OR {b} = 'NaN' THEN {plainly}")
        arms += [f"WHEN {tiny[op.name]} THEN 0"] if op.name in tiny else []
        arms.append(
            f"WHEN abs({exactly}) BETWEEN 1.79769313486231e308 AND 1e1000 THEN sign({exactly}) * {_INFINITY}"
        )
    return f"CASE {' '.join(arms)} ELSE {plainly} END" if arms else plainly


def _narrowed(number: str, least: str, greatest: str, type: str, sign: str) -> str:
    return (
        f"CASE WHEN abs({number}) BETWEEN {least} AND {greatest} THEN {number}::{type}"
        f" WHEN abs({number}) < 1 THEN 0 ELSE {sign} * {_INFINITY} END"
    )


def _cast(op: Op, scope: Scope) -> str:
    number = scope.write(op.args[0])
    if op.type == DOUBLE and op.args[0].type == NUMERIC:
        return _narrowed(number, "2.5e-324", "1.7976931348623158e308", "float8", f"sign({number})")
    return f"{number}::{scope.dialect.type_name(op.type)}"


def _single(op: Op, number: str) -> str:
    if _is_finite(op.args[0]):
        return f"{number}::float4::float8"
    return _narrowed(number, "7.006492321624087e-46", "3.4028235677973362e38", "float4::float8", number)


def _is_small(number: int) -> bool:
    return abs(number) <= 1 << _SMALL_BITS


def _bits(x: Scalar, scope: Scope) -> float:
    """A bound on an integer's magnitude, as a power of two."""
    if isinstance(x, Op) and x.name in ("+", "-", "*"):
        a, b = (_bits(operand, scope) for operand in x.args)
        return a + b if x.name == "*" else max(a, b) + 1
    with suppress(LateObservationError):
        if x.type == INT and s.is_fixed(x) and not s.is_null(x) and observe(_is_small, x):
            return _SMALL_BITS
    column = scope.column(x)
    return column.field.bits if x.type == INT and column and column.field else math.inf


def _exactly(op: Op, scope: Scope) -> str:
    """Where it can't overflow, int8 is quicker than numeric, and lets a comparison use an index."""
    a, b = map(scope.write, op.args)
    return f"({a}::{'int8' if _bits(op, scope) < 63 else 'numeric'} {op.name} {b})"


FORMS: dict[tuple[str, str], Form] = {
    **{(name, "exact"): _exactly for name in "+-*"},
    **{(name, "double"): _compare for name in ("=", "<", "<=")},
    **{(name, "double"): _once(_calculate) for name in "+-*/"},
    **{(name, "double"): f"{name}({{0}})" for name in ("ABS", "CEIL", "FLOOR")},
    ("NEGATE", "double"): "(-{0})",
    ("cast", "exact"): _cast,
    ("single", "double"): _once(_single),
    ("shortest_single", "double"): "{0}::float4::text::float8",
    ("shortest_decimal", "double"): "CASE WHEN abs({0}) < 'Infinity' THEN {0}::text::numeric END",
}

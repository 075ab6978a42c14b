"""Numbers as SPARQL has them. The server would promote a double to a decimal, and overflow into a double."""

from dataclasses import replace
from typing import Any

from mediator.native.mongodb.literals import converted
from mediator.native.mongodb.scope import DECIMAL, DOUBLE, INT, Scope, Value
from mediator.native.mongodb.values import NUMBERS
from mediator.native.query import UnsupportedError
from mediator.sparql.functions.numbers import QUOTIENT_PLACES

_OPERATORS = {"+": "$add", "-": "$subtract", "*": "$multiply"}
_PLACES = 4
"""With `_MODEST`, 17 digits: a product, or a sum of any likely count, has room in a Decimal128."""
_MODEST = 1e13
_LONG = 9e18


def _by_type(exact: Any, floating: Any, *operands: Value) -> Any:
    if any(operand.kinds == DOUBLE for operand in operands):
        return floating
    doubles = [operand.is_of(DOUBLE) for operand in operands if "double" in operand.kinds]
    return {"$cond": [{"$or": doubles}, floating, exact]} if doubles else exact


def promoted(operator: str, a: Value, b: Value) -> Any:
    """The server's operator, on doubles where either operand is one."""
    floating = {operator: [converted(x, DOUBLE).expression for x in (a, b)]}
    return _by_type({operator: [a.expression, b.expression]}, floating, a, b)


def _result(expression: Any, exact: frozenset[str], a: Value, b: Value) -> Value:
    kinds = DOUBLE if DOUBLE in (a.kinds, b.kinds) else exact | ((a.kinds | b.kinds) & DOUBLE)
    return Value(expression, kinds, a.nullable or b.nullable)


def number(value: Value) -> Value:
    if not value.kinds or not value.kinds <= NUMBERS or value.rounded:
        raise UnsupportedError
    return value


def assume_few_digits(value: Value, scope: Scope) -> None:
    if value.kinds != DOUBLE:
        scope.assume_between(value, -_MODEST, _MODEST)
    if "decimal" in value.kinds:
        scope.assume(value, {"$eq": [{"$trunc": [value.expression, _PLACES]}, value.expression]})


def assume_no_overflow(result: Value, scope: Scope) -> None:
    if "int" in result.kinds:
        scope.assume_between(result, -_LONG, _LONG)


def calculate(operator: str, a: Value, b: Value, scope: Scope) -> Value:
    a, b = number(a), number(b)
    if "decimal" in a.kinds | b.kinds and DOUBLE not in (a.kinds, b.kinds):
        assume_few_digits(a, scope)
        assume_few_digits(b, scope)
    if operator == "/":
        return quotient(a, b, scope)
    exact = (a.kinds & b.kinds & INT) | ((a.kinds | b.kinds) & DECIMAL)
    assume_no_overflow(result := _result(promoted(_OPERATORS[operator], a, b), exact, a, b), scope)
    return result


def quotient(a: Value, b: Value, scope: Scope) -> Value:
    """Operands have at most `_PLACES`. At these sizes, rounding to 34 digits can't reach the last place."""
    scope.assume(b, {"$ne": [b.expression, 0]})
    if DOUBLE not in (a.kinds, b.kinds):
        largest = 10.0 ** (15 - _PLACES * ("decimal" in a.kinds | b.kinds))
        scope.assume_between(a, -largest, largest)
    exact = {"$trunc": [{"$divide": [converted(a, DECIMAL).expression, b.expression]}, QUOTIENT_PLACES]}
    floating = {"$divide": [converted(x, DOUBLE).expression for x in (a, b)]}
    result = _result(_by_type(exact, floating, a, b), DECIMAL, a, b)
    return replace(result, rounded=result.kinds != DOUBLE)

"""SPARQL's functions of a string or a time. Each takes the value of its first argument."""

from collections.abc import Callable

from mediator.native.mongodb import ranges
from mediator.native.mongodb.literals import DAY, LOCAL, converted, literal
from mediator.native.mongodb.scope import BOOL, DATE, INT, STRING, Scope, Value, strict
from mediator.native.mongodb.template import NATIVE
from mediator.native.mongodb.values import NUMBERS
from mediator.native.query import UnsupportedError
from mediator.plan.parameters import Const, Fixed, Param, derive, observe
from mediator.plan.scalars import Op
from mediator.terms import types

_TIME_PARTS = {
    "YEAR": "$year",
    "MONTH": "$month",
    "DAY": "$dayOfMonth",
    "HOURS": "$hour",
    "MINUTES": "$minute",
}
_LONGEST = 2**30


def _truth(_op: Op, value: Value, scope: Scope) -> Value:
    if not scope.comparable(value).kinds <= NUMBERS and value.kinds not in (STRING, BOOL):
        raise UnsupportedError
    false = "" if value.kinds == STRING else False if value.kinds == BOOL else 0
    return strict({"$ne": [value.expression, false]}, BOOL, value)


def _string(value: Value, scope: Scope) -> Value:
    if value.kinds != STRING:
        raise UnsupportedError
    return scope.string(value)


def _constants(op: Op, type: types.Type) -> list[Fixed]:
    """The arguments after the first."""
    found = [x for x in op.args[1:] if isinstance(x, Const | Param) and x.type == type]
    if len(found) < len(op.args) - 1:
        raise UnsupportedError
    return found


def _is_exact(found: tuple[str, bool] | None) -> bool:
    return found is not None and found[1]


def _pattern(found: tuple[str, bool]) -> str:
    return found[0]


def _search(op: Op, value: Value, scope: Scope) -> Value:
    search = derive(ranges.search_pattern, NATIVE, op.name, *_constants(op, types.TEXT))
    if not observe(_is_exact, search):
        raise UnsupportedError
    test = {"input": _string(value, scope).expression, "regex": literal(derive(_pattern, NATIVE, search))}
    return strict({"$regexMatch": test}, BOOL, value)


def _length(_op: Op, value: Value, scope: Scope) -> Value:
    return strict({"$strLenCP": _string(value, scope).expression}, INT, value)


def _change_case(op: Op, value: Value, scope: Scope) -> Value:
    scope.assume_form(_string(value, scope), r"[\x01-\x7f]*")
    return strict({"$toLower" if op.name == "LCASE" else "$toUpper": value.expression}, STRING, value)


def _is_modest(number: int) -> bool:
    return 1 <= number < _LONGEST


def _substring(op: Op, value: Value, scope: Scope) -> Value:
    if not all(observe(_is_modest, x) for x in _constants(op, types.INT)):
        raise UnsupportedError
    start, *length = map(literal, _constants(op, types.INT))
    cut = [_string(value, scope).expression, {"$subtract": [start, 1]}, *(length or [_LONGEST])]
    return strict({"$substrCP": cut}, STRING, value)


def _part_of_time(op: Op, value: Value, scope: Scope) -> Value:
    if value.kinds == DAY and op.name in ("YEAR", "MONTH", "DAY"):
        value = converted(value, DATE)
    elif value.kinds not in (DATE, LOCAL):
        raise UnsupportedError
    scope.assume_four_digit_year(value)
    return value.then({_TIME_PARTS[op.name]: value.expression}, INT)


FUNCTIONS: dict[str, Callable[[Op, Value, Scope], Value]] = {
    "EBV": _truth,
    "STRLEN": _length,
    "SUBSTR": _substring,
    **dict.fromkeys(("CONTAINS", "STRSTARTS", "STRENDS", "REGEX", "matches"), _search),
    **dict.fromkeys(("LCASE", "UCASE"), _change_case),
    **dict.fromkeys(_TIME_PARTS, _part_of_time),
}

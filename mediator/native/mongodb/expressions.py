"""Scalars in the language of aggregation."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from mediator.native.mongodb import arithmetic, literals, ranges, values
from mediator.native.mongodb.functions import FUNCTIONS
from mediator.native.mongodb.literals import LOCAL, converted, literal
from mediator.native.mongodb.scope import (
    BOOL,
    DATE,
    DECIMAL,
    DOUBLE,
    INT,
    STRING,
    Scope,
    Value,
    every,
    merged,
    strict,
)
from mediator.native.mongodb.template import NATIVE
from mediator.native.mongodb.values import DATATYPES, NUMBERS, Reading
from mediator.native.query import UnsupportedError
from mediator.plan import conversions
from mediator.plan import scalars as s
from mediator.plan.parameters import Const, Param, derive, observe
from mediator.plan.scalars import Column, Op, Scalar
from mediator.terms import types
from mediator.terms import vocabulary as xsd
from mediator.terms.types import TERM, TEXT

_LARGEST_SCALAR = 400
_LONGEST_LIST = 1000
"""An expression searches a list from its start."""


def value(scalar: Scalar, scope: Scope) -> Value:
    if isinstance(scalar, Column):
        return scope.column(scalar)
    if not isinstance(scalar, Op):
        return literals.constant(scalar)
    if scalar.name not in _FORMS or scalar.size > _LARGEST_SCALAR:
        raise UnsupportedError
    return _FORMS[scalar.name](scalar, scope)


def holds(condition: Scalar, scope: Scope, truth: bool = True) -> Any:
    """Whether the condition has that truth value, and so is not NULL."""
    name, args = (condition.name, condition.args) if isinstance(condition, Op) else ("", ())
    match name:
        case "and" | "or":
            parts = [holds(part, scope, truth) for part in args]
            return every(parts) if (name == "and") == truth else {"$or": parts}
        case "not":
            return holds(args[0], scope, not truth)
        case "hint":
            return truth
        case "bound" if isinstance(args[0], Column):
            test = scope.has_value(args[0])
        case "bound":
            test = value(args[0], scope).present
        case "is_true":
            test = holds(args[0], scope)
        case _:
            expression = value(condition, scope).expression
            return expression if truth else {"$eq": [expression, False]}
    return test if truth else {"$not": [test]}


def operand(scalar: Scalar, scope: Scope) -> Value:
    """The scalar as a SPARQL function sees it."""
    found = value(scalar, scope)
    if scalar.type == TEXT:
        return scope.string(found)
    if scalar.type.datatype == xsd.DECIMAL and found.kinds != DECIMAL:
        return replace(converted(found, DECIMAL), rounded=found.rounded)
    return literals.natural(found, scope)


def ordered(scalar: Scalar, scope: Scope) -> Value:
    """A value that the server sorts as ORDER BY does."""
    (scalar,) = s.args_of(scalar, "sort_key") or (scalar,)
    found = value(scalar, scope)
    return scope.comparable(
        found if found.kinds == {"objectId"} and not found.label else operand(scalar, scope)
    )


def _logical(op: Op, scope: Scope) -> Value:
    if s.bound(op) == s.TRUE:
        return Value({"$and": [holds(op, scope)]}, BOOL, nullable=False)
    return Value({"$cond": [holds(op, scope), True, {"$cond": [holds(op, scope, False), False, None]}]}, BOOL)


def _case(op: Op, scope: Scope) -> Value:
    results = [value(x, scope) for x in (*op.args[1::2], op.args[-1])]
    branches = [
        {"case": holds(when, scope), "then": x.expression}
        for when, x in zip(op.args[:-1:2], results, strict=False)
    ]
    return merged({"$switch": {"branches": branches, "default": results[-1].expression}}, results)


def _coalesce(op: Op, scope: Scope) -> Value:
    choices = [value(x, scope) for x in op.args]
    return merged({"$ifNull": [x.expression for x in choices]}, choices)


def _of_kind(wanted: Any, is_one: bool, as_text: bool, kind: str) -> list[Any]:
    texts = (wanted,) if is_one else wanted
    found = (values.with_text(x, Reading.NATURAL) if as_text else values.with_term(x) for x in texts)
    kinds = INT | DECIMAL if as_text and kind in INT | DECIMAL else {kind}
    return [x for own in found for x in own if values.kind_of(x) in kinds]


def _is_short(listed: tuple[Any, ...]) -> bool:
    return len(listed) <= _LONGEST_LIST


def _one_of(op: Op, scope: Scope) -> Value:
    tested, wanted = op.args
    found, is_one = value(tested, scope), op.name == "same"
    if tested.type not in (TEXT, TERM) or found.label or not (is_one or observe(_is_short, wanted)):
        raise UnsupportedError
    if "string" in found.kinds:
        scope.comparable(replace(found, kinds=STRING))
    tests = []
    for kind in sorted(found.kinds):
        listed = derive(_of_kind, NATIVE, wanted, is_one, tested.type == TEXT, kind)
        among = {"$in": [found.expression, literal(listed)]}
        tests.append(among if len(found.kinds) == 1 else {"$and": [found.is_of([kind]), among]})
    return strict({"$or": tests}, BOOL, found)


def _same(op: Op, scope: Scope) -> Value:
    if s.is_fixed(op.args[1]) and op.args[0].type in (TEXT, TERM):
        return _one_of(op, scope)
    a, b = (value(x, scope) for x in op.args)
    both = merged(None, (a, b))
    left, right = (scope.identity(replace(x, kinds=both.kinds), op.args[0].type != TERM) for x in (a, b))
    return strict(every({"$eq": list(pair)} for pair in zip(left, right, strict=True)), BOOL, a, b)


def _text(op: Op, scope: Scope) -> Value:
    if not (found := value(op.args[0], scope)).kinds <= values.KINDS:
        raise UnsupportedError
    return replace(found, label=None)


def _kind(op: Op, scope: Scope) -> Value:
    found = value(op.args[0], scope)
    datatypes = {found.label or DATATYPES.get(kind) for kind in found.kinds}
    if len(datatypes) != 1 or None in datatypes:
        raise UnsupportedError
    return strict({"$literal": datatypes.pop()}, STRING, found)


def _pack(op: Op, scope: Scope) -> Value:
    if not isinstance(label := op.args[0], Const | Param):
        raise UnsupportedError
    return value(op.args[1], scope).labelled(observe(str, label))


def _concat(op: Op, scope: Scope) -> Value:
    parts = [scope.string(value(x, scope)) for x in op.args]
    return Value({"$concat": [x.expression for x in parts]}, STRING, any(x.nullable for x in parts))


def _encode(op: Op, scope: Scope) -> Value:
    if (found := value(op.args[0], scope)).kinds <= NUMBERS | BOOL | {"objectId"}:
        return found
    scope.assume_form(found := scope.string(found), "[A-Za-z0-9._~-]*")
    return found


def _resolve(op: Op, scope: Scope) -> Value:
    text, base = (scope.string(value(x, scope)) for x in op.args)
    is_absolute = {"$regexMatch": {"input": text.expression, "regex": conversions.SCHEME}}
    relative = {"$concat": [base.expression, text.expression]}
    return text.then({"$cond": [is_absolute, text.expression, relative]}, STRING)


def _cast(op: Op, scope: Scope) -> Value:
    found = value(op.args[0], scope)
    return converted(found, DOUBLE) if op.type == types.DOUBLE else found


def _compare(op: Op, scope: Scope) -> Value:
    a, b = (scope.comparable(operand(x, scope)) for x in op.args)
    operator = ranges.OPERATORS[op.name]
    if a.kinds | b.kinds <= NUMBERS:
        return strict(arithmetic.promoted(operator, a, b), BOOL, a, b)
    if a.kinds == b.kinds:
        return strict({operator: [a.expression, b.expression]}, BOOL, a, b)
    if {a.kinds, b.kinds} != {DATE, LOCAL}:
        return strict(False, BOOL, a, b) if op.name == "=" else Value(None, BOOL)
    # A time with no zone is before or after one with a zone only if it is so in every zone.
    gap = {"$subtract": [a.expression, b.expression]}
    known = {"$gt": [{"$abs": gap}, ranges.WIDEST_ZONE]}
    return Value({"$cond": [known, {operator: [gap, 0]}, None]}, BOOL)


def _calculate(op: Op, scope: Scope) -> Value:
    a, b = (operand(x, scope) for x in op.args)
    return arithmetic.calculate(op.name, a, b, scope)


def _sign(op: Op, scope: Scope) -> Value:
    found = arithmetic.number(operand(op.args[0], scope))
    arithmetic.assume_no_overflow(found, scope)
    return found.then(
        {"$abs": found.expression} if op.name == "ABS" else {"$multiply": [found.expression, -1]}, found.kinds
    )


def _to_number(op: Op, scope: Scope) -> Value:
    """The text of a number is cast as the number is."""
    found = value(op.args[0], scope) if op.args[0].type == TEXT else operand(op.args[0], scope)
    if found.kinds != STRING and not found.kinds <= (NUMBERS if op.name == xsd.DOUBLE else INT):
        raise UnsupportedError
    return literals.natural(found.labelled(op.name), scope)


def _function(op: Op, scope: Scope) -> Value:
    return FUNCTIONS[op.name](op, operand(op.args[0], scope), scope)


_FORMS: dict[str, Callable[[Op, Scope], Value]] = {
    name: form
    for names, form in {
        "and or not bound is_true hint": _logical,
        "case": _case,
        "coalesce": _coalesce,
        "same": _same,
        "one_of": _one_of,
        "text": _text,
        "kind": _kind,
        "pack": _pack,
        "concat": _concat,
        "encode": _encode,
        "resolve": _resolve,
        "cast": _cast,
        "= < <=": _compare,
        "+ - * /": _calculate,
        "NEGATE ABS": _sign,
        f"{xsd.INTEGER} {xsd.DECIMAL} {xsd.DOUBLE}": _to_number,
        " ".join(FUNCTIONS): _function,
    }.items()
    for name in names.split()
}

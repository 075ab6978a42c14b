"""GROUP BY, DISTINCT and aggregates."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

from mediator.native.mongodb import arithmetic, expressions
from mediator.native.mongodb.scope import INT, Scope, Value
from mediator.native.mongodb.stream import Stream, computed, or_null
from mediator.native.query import UnsupportedError
from mediator.plan import scalars as s
from mediator.plan.nodes import Aggregate, Group
from mediator.plan.scalars import Column, Scalar
from mediator.terms.types import TERM

_Accumulate: TypeAlias = Callable[[str, Any], str]
"""Adds an accumulator, and gives the field that has its result."""


def _identity(scalar: Scalar, scope: Scope) -> tuple[Value, list[Any]]:
    """A value that stands for the scalar's, and what else tells such values apart."""
    value = expressions.value(scalar, scope)
    first, *rest = scope.identity(value, scalar.type != TERM)
    return (value if first == value.expression else replace(scope.string(value), label=value.label)), rest


def _count(present: Any, accumulate: _Accumulate) -> Value:
    counted = accumulate("$sum", 1 if present is True else {"$cond": [present, 1, 0]})
    return Value({"$ifNull": [counted, 0]}, INT, nullable=False)


def _distinct_count(argument: Scalar, scope: Scope, accumulate: _Accumulate) -> Value:
    value, rest = _identity(argument, scope)
    member = {"$cond": [value.present, [value.expression, *rest] if rest else value.expression, "$$REMOVE"]}
    return Value({"$size": {"$ifNull": [accumulate("$addToSet", member), []]}}, INT, nullable=False)


def _extreme(function: str, argument: Scalar, scope: Scope, accumulate: _Accumulate) -> Value:
    value, operator = expressions.value(argument, scope), "$max" if function == "MAX" else "$min"
    if function == "SAMPLE" or (key := expressions.ordered(argument, scope).expression) == value.expression:
        return replace(value, expression=accumulate(operator, value.expression), nullable=True)
    pair = {"$cond": [value.present, {"key": key, "value": value.expression}, None]}
    return replace(value, expression=accumulate(operator, pair) + ".value", nullable=True)


def _total(aggregate: Aggregate, before: Scope, after: Scope, accumulate: _Accumulate) -> Value:
    assert aggregate.argument
    value = arithmetic.number(expressions.operand(aggregate.argument, before))
    if aggregate.distinct or {"decimal", "double"} <= value.kinds:
        raise UnsupportedError
    if "decimal" in value.kinds:
        arithmetic.assume_few_digits(value, before)
    count = _count(value.present, accumulate).expression
    total, count = (
        Value({"$cond": [{"$gt": [count, 0]}, expression, None]}, kinds)
        for expression, kinds in ((accumulate("$sum", value.expression), value.kinds), (count, INT))
    )
    arithmetic.assume_no_overflow(total, after)
    return total if aggregate.function == "SUM" else arithmetic.quotient(total, count, after)


def _aggregate(aggregate: Aggregate, before: Scope, after: Scope, accumulate: _Accumulate) -> Value:
    if (argument := aggregate.argument) is None:
        return _count(True, accumulate)
    match aggregate.function:
        case "COUNT" if aggregate.distinct:
            return _distinct_count(argument, before, accumulate)
        case "COUNT":
            return _count(
                expressions.holds(s.bound(argument), before) if argument.columns else not s.is_null(argument),
                accumulate,
            )
        case "MIN" | "MAX" | "SAMPLE":
            return _extreme(aggregate.function, argument, before, accumulate)
        case "SUM" | "AVG":
            return _total(aggregate, before, after, accumulate)
    raise UnsupportedError


def group(stream: Stream, node: Group) -> None:
    counted = any(x.function in ("COUNT", "SUM", "AVG") and not x.distinct for x in node.aggregates.values())
    before = stream.counting_scope(node.scalars) if counted else stream.scope(node.scalars)
    after = Scope({}, (), stream.collated)
    accumulators: list[Any] = []
    keys: list[Any] = []
    results: dict[Column, Value] = {}

    def accumulate(operator: str, expression: Any) -> str:
        if (accumulator := {operator: expression}) not in accumulators:
            accumulators.append(accumulator)
        return f"${'all.' * (not node.keys)}a{accumulators.index(accumulator)}"

    for column, scalar in node.keys.items():
        value, rest = _identity(scalar, before)
        is_alone = len(node.keys) == 1 and not rest
        results[column] = replace(value, expression="$_id" if is_alone else f"$_id.k{len(keys)}")
        keys += or_null(value), *rest
    results |= {
        x: _aggregate(aggregate, before, after, accumulate) for x, aggregate in node.aggregates.items()
    }

    stream.check(before)
    key = keys[0] if len(keys) == 1 else {f"k{place}": x for place, x in enumerate(keys)} or None
    stream.stages.append({"$group": {"_id": key} | {f"a{place}": x for place, x in enumerate(accumulators)}})
    if not node.keys:  # `$group` has no row for no input, and `$facet` always has one
        stream.stages.append({"$facet": {"all": [{"$limit": 1}]}})
        stream.stages.append({"$unwind": {"path": "$all", "preserveNullAndEmptyArrays": True}})
    names = {column: next(stream.names) for column in results}
    stream.check(after)
    stream.stages.append(
        {"$project": {"_id": 0} | {names[x]: or_null(value) for x, value in results.items()}}
    )
    stream.places = {column: computed(names[column], value) for column, value in results.items()}
    stream.present = {column for column, value in results.items() if not value.nullable}

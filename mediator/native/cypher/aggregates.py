"""Sort keys, grouping keys and aggregates as Cypher."""

from collections.abc import Callable

from mediator.native.cypher import detours
from mediator.native.cypher import stored as t
from mediator.native.cypher.literals import is_well_formed
from mediator.native.cypher.scalars import Scope
from mediator.native.cypher.values import (
    ENCODED,
    Value,
    as_if_encoded,
    as_string,
    by_code_point,
    from_identity,
    identity,
    is_one_family,
    lexical,
    order_key,
    switch,
    typed,
    unless_null,
)
from mediator.native.query import UnsupportedError
from mediator.plan import scalars as s
from mediator.plan.nodes import Aggregate, SortKey
from mediator.plan.parameters import Const
from mediator.plan.scalars import Scalar
from mediator.terms import vocabulary as xsd
from mediator.terms.types import BOOL, INT, TERM, TEXT

HIGH_UNIT = 2**32
"""Integers are summed in two halves, since a sum that overflows silently becomes a float."""


def _given_datatype(scalar: Scalar) -> tuple[str, Scalar] | None:
    match s.args_of(scalar, "pack"):
        case (Const(value=kind), text) if kind != xsd.STRING:
            return kind, text
    return None


def _text_in_order(scope: Scope, scalar: Scalar) -> str:
    """A string that sorts by code point as the TEXT does, though it may be spelt otherwise."""
    if parts := s.args_of(scalar, "concat"):
        return f"({' + '.join(_text_in_order(scope, part) for part in parts)})"
    if inner := s.args_of(scalar, "encode"):
        value = scope.value(inner[0])
        return lexical(value) if value.types <= t.NUMBERS else as_if_encoded(lexical(value))
    if not isinstance(scalar, Const) or "%" in scalar.value:
        raise UnsupportedError
    return scope.string(scalar).cypher


def _is_escaped(scalar: Scalar) -> bool:
    return bool(s.args_of(scalar, "encode")) or any(map(_is_escaped, s.args_of(scalar, "concat")))


def _key(scope: Scope, scalar: Scalar, *, tied: bool) -> str:
    """`tied` says that a later key orders equal values."""
    if (given := _given_datatype(scalar)) and not scope.literal(scalar).index:
        value, text = scope.literal(scalar), scope.value(given[1])
        if given[0] == xsd.DOUBLE:
            value = typed(f"toFloat({value.cypher})", t.FLOAT)
        if is_well_formed(given[0], text.types):
            return order_key(value)
        # Ill-formed literals come after all others, by their texts.
        well_formed = f"[k IN [{order_key(value)}] WHERE k IS NOT NULL | [0, k]][0]"
        return unless_null(text, f"coalesce({well_formed}, [1, {order_key(as_string(text))}])")
    if scalar.type == TEXT and _is_escaped(scalar):
        return by_code_point(_text_in_order(scope, scalar))
    if scalar.type not in (TEXT, TERM, INT, BOOL):
        raise UnsupportedError
    value = scope.literal(scalar)
    # An index's order is of use only for the bare property. Stored strings are compared as UTF-8.
    if (value.index and value.types == t.STRINGS) or (
        scalar.type == TERM and value.types <= t.NUMBERS and not tied
    ):
        return value.bare
    if value.index and value.types == t.NUMBERS and value.index.regular:
        scope.statement.rely_on(value.index, strict=True)
        return value.bare
    if value.index and value.types == {t.ZONED_DATETIME} and not tied:
        return value.bare
    return order_key(scope.string(scalar) if scalar.type == TEXT else value if given else scope.value(scalar))


def order_by(scope: Scope, keys: tuple[SortKey, ...]) -> str:
    items = []
    for key in (key for key in keys if key.value.columns):
        scalar = (s.args_of(key.value, "sort_key") or (key.value,))[0]
        cypher, way = _key(scope, scalar, tied=key is not keys[-1]), " DESC" * key.descending
        # To Cypher, null is the greatest value.
        items += [f"{cypher} IS NOT NULL{way}"] * key.nullable + [cypher + way]
    return f" ORDER BY {', '.join(items)}" if items else ""


def _distinguishable(scope: Scope, scalar: Scalar) -> Value:
    value = scope.value(scalar)
    return as_string(value) if scalar.type == TEXT and not is_one_family(value.types) else value


def group_key(scope: Scope, scalar: Scalar, named: Callable[[str], str]) -> Value:
    """The scalar's value after grouping by what is passed to `named`, which gives it a variable."""
    value = scope.unspelt(scalar)
    stored = value.stored
    if value.types != {t.FLOAT}:
        value = _distinguishable(scope, scalar)
    back = from_identity(named(identity(value)), value.types)
    return Value(back, value.types, present=value.present, stored=stored, reading=value.reading)


def _unguarded(scalar: Scalar) -> Scalar:
    """A value without the test that it is present, which aggregates make anyway."""
    match s.args_of(scalar, "case"):
        case (when, value, otherwise) if s.is_null(otherwise) and when == s.bound(value):
            return value
    return scalar


def _sum(scope: Scope, aggregate: Aggregate, argument: Scalar) -> Value:
    given = _given_datatype(argument)
    if aggregate.distinct or argument.type not in (TERM, INT):
        raise UnsupportedError
    if given and given[0] != xsd.DOUBLE and given[0] not in xsd.INTEGER_RANGES:
        raise UnsupportedError
    number = scope.literal(argument) if given else scope.value(argument)
    whole = scope.tested(given[1] if given else argument)
    if given and given[0] == xsd.DOUBLE:
        number = typed(f"toFloat({number.cypher})", t.FLOAT)
    low = switch(number, {t.INTEGER: f"{{v}} % {HIGH_UNIT}", t.FLOAT: "{v}"})
    parts = {"low": f"sum({low})", "count": f"count({whole.cypher})"}
    if t.INTEGER in number.types:
        parts["high"] = f"sum({switch(number, {t.INTEGER: f'{{v}} / {HIGH_UNIT}'})})"
    if given or not number.types <= t.NUMBERS:
        parts["numbers"] = f"count({low})"
    parts["mean"] = str(aggregate.function == "AVG").lower()
    return Value("{" + ", ".join(f"{name}: {part}" for name, part in parts.items()) + "}", ENCODED)


def aggregate_of(scope: Scope, aggregate: Aggregate) -> Value:
    if aggregate.argument is None:
        return Value("count(*)", frozenset({t.INTEGER}), present=True)
    argument = _unguarded(aggregate.argument)
    match aggregate.function:
        case "COUNT" if aggregate.distinct:
            counted = "DISTINCT " + identity(_distinguishable(scope, argument))
            return Value(f"count({counted})", frozenset({t.INTEGER}), present=True)
        case "COUNT":
            return Value(f"count({scope.tested(argument).cypher})", frozenset({t.INTEGER}), present=True)
        case detours.TOTAL:
            return Value(f"sum({scope.value(argument).cypher})", frozenset({t.INTEGER}), present=True)
        case "SUM" | "AVG":
            return _sum(scope, aggregate, argument)
        case "SAMPLE":
            value = scope.value(argument)
            return Value(f"min({value.cypher})", value.types)
        case "MIN" | "MAX":
            function, value = aggregate.function.lower(), scope.carried(argument)
            if (key := _key(scope, argument, tied=False)) == value.cypher:
                return Value(f"{function}({key})", value.types)
            return Value(f"{function}({unless_null(value, f'[{key}, {value.cypher}]')})[1]", value.types)
    raise UnsupportedError

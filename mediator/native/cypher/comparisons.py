"""Tests of terms and of values, in forms that indexes can serve.

Each takes `loose`, which allows false for null and null for false, as in a whole condition.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from mediator.native.cypher import stored as t
from mediator.native.cypher.statement import seen
from mediator.native.cypher.values import (
    Value,
    datatype,
    identity,
    is_one_family,
    lexical,
    switch,
    unless_null,
)
from mediator.native.query import UnsupportedError
from mediator.plan import scalars as s
from mediator.plan.parameters import Const, Fixed, Param
from mediator.plan.scalars import Op, Scalar
from mediator.terms.types import TERM, TEXT

if TYPE_CHECKING:
    from mediator.native.cypher.scalars import Scope

_MIRRORED = {"<": ">", "<=": ">=", "=": "="}
_NUMBER_IN_TEXT = (
    "CASE WHEN {v} =~ '.*[EI].*' THEN toFloatOrNull(replace({v}, 'INF', 'Infinity')) "
    "ELSE toIntegerOrNull({v}) END"
)
_OTHER_ZONE = {t.ZONED_DATETIME: t.LOCAL_DATETIME, t.LOCAL_DATETIME: t.ZONED_DATETIME}


def _holds(scope: Scope, scalar: Scalar, wanted: Fixed, many: bool) -> str:
    value, bind, type = scope.sought(scalar), scope.statement.bind, scalar.type
    v, operator = value.cypher, "IN" if many else "="
    if type not in (TEXT, TERM):
        return f"{v} {operator} {bind(wanted) if many else scope.value(wanted).cypher}"
    if type == TEXT and value.types == t.STRINGS:
        test = f"{v} {operator} {bind(wanted)}"
        # The server also finds an element by other spellings of its id.
        return f"{test} AND {v} + '' {operator} {bind(wanted)}" if v.startswith("elementId(") else test
    if not scope.statement.manner.by_value:
        whole = lexical(value) if type == TEXT else f"{datatype(value)} + ' ' + {lexical(value)}"
        test = f"{whole} {operator} {bind(wanted)}"
        if value.index and value.types == {t.ZONED_DATETIME}:
            first, last = (bind(wanted, t.instant_bound, type, many, side) for side in (-1, 1))
            test = f"{v} > {first} AND {v} < {last} AND {test}"
        return test
    if many or not (type == TERM or is_one_family(value.types)):
        test = f"{value.bare} IN {bind(wanted, t.holders, type, value.types, many)}"
    else:
        test = f"{value.bare} = {bind(wanted, t.holder, type, value.types)}"
    if value.types >= t.NUMBERS and not many:
        test += f" AND ({v} IS :: FLOAT) = {bind(wanted, t.is_float, type)}"
    elif value.types >= t.NUMBERS:
        floats = bind(wanted, t.holders, type, frozenset({t.FLOAT}), many)
        lone = bind(wanted, t.lone_floats, type, many)
        test += f" AND CASE WHEN {v} IS :: FLOAT THEN {v} IN {floats} ELSE NOT {v} IN {lone} END"
    return test


def _one_of(scope: Scope, op: Op, loose: bool) -> str:
    scalar, wanted = op.args
    assert isinstance(wanted, Const | Param)
    test = _holds(scope, scalar, wanted, op.name == "one_of")
    return f"({test})" if loose else unless_null(scope.value(scalar), f"coalesce({test}, false)")


def _same(scope: Scope, op: Op, loose: bool) -> str:
    if s.is_fixed(op.args[1]):
        return _one_of(scope, op, loose)
    # The part that is matched later is the one to look up.
    ours, theirs = op.args if scope.is_later(*op.args) else op.args[::-1]
    sought, other = scope.sought(ours), scope.value(theirs)
    if not (loose and sought.index and sought.index.is_joinable):
        return _equal(scope.value(ours), other, ours.type == TEXT)
    if sought.types == t.STRINGS:
        return f"{sought.cypher} = {lexical(other) if ours.type == TEXT else other.cypher}"
    if other.types == {t.INTEGER}:
        return f"{sought.bare} = {other.cypher} AND {sought.cypher} IS :: INTEGER"
    scope.statement.rely_on(sought.index, strict=True)
    key = switch(other, {t.STRING: _NUMBER_IN_TEXT}, "{v}") if ours.type == TEXT else other.cypher
    return f"{sought.bare} = {key} AND {_equal(scope.value(ours), other, ours.type == TEXT)}"


def _equal(a: Value, b: Value, as_texts: bool) -> str:
    if as_texts and not is_one_family(a.types | b.types):
        return f"{lexical(a)} = {lexical(b)}"
    return f"{identity(a)} = {identity(b)}"


def _unless_unknown(value: Value, test: str, loose: bool) -> str:
    """SPARQL does not know a point's datatype, so it can't say that one differs from another literal."""
    return test if loose else switch(value, {t.POINT: "null"}, test)


def _compare_columns(scope: Scope, op: Op) -> str:
    a, b = map(scope.literal, op.args)
    if a.types | b.types not in ({t.INTEGER}, {t.BOOLEAN}):
        raise UnsupportedError
    return f"{a.cypher} {op.name} {b.cypher}"


def _compare(scope: Scope, op: Op, loose: bool) -> str:
    (scalar, fixed), operator = op.args, op.name
    if s.is_fixed(scalar):
        scalar, fixed, operator = fixed, scalar, _MIRRORED[operator]
    if not isinstance(fixed, Const | Param):
        return _compare_columns(scope, op)
    found = seen(t.comparand_class, fixed, fixed.type)
    if found is None or (found == "high" and operator != "="):
        raise UnsupportedError
    value, bind = scope.literal(scalar), scope.statement.bind
    v = value.bare

    def against(operator: str, v: str = v) -> str:
        return f"{v} {operator} {bind(fixed, t.extreme, fixed.type, -1 if operator in ('<', '>=') else 1)}"

    if operator != "=":
        test = against(operator)
    elif found in ("zero", t.ZONED_DATETIME):
        test = f"({against('>=')} AND {against('<=')})"
        if not loose:
            test = unless_null(value, f"coalesce({test}, false)")
    else:
        test = against("=")
    stored = (
        scope.indexed(scalar) if loose and s.args_of(scalar, "pack") and found in (t.FLOAT, "zero") else None
    )
    if stored and stored.types == t.NUMBERS and not value.index:
        # Each number that is well-formed for the datatype is its own value, so the index finds them all.
        bounds = (against(x, stored.bare) for x in ((">=", "<=") if operator == "=" else (operator,)))
        test = f"({' AND '.join(bounds)} AND {test})"
    if _OTHER_ZONE.get(found) in value.types:
        before = f"{v} < {bind(fixed, t.across_zones, fixed.type, -1)}"
        after = f"{v} > {bind(fixed, t.across_zones, fixed.type, 1)}"
        yes, no = {"<": (before, after), ">": (after, before), "=": ("false", f"{before} OR {after}")}[
            operator[0]
        ]
        if loose:
            return f"({test} OR {yes})" if operator != "=" else test
        test = switch(
            value, {_OTHER_ZONE[found]: f"CASE WHEN {yes} THEN true WHEN {no} THEN false END"}, test
        )
    return _unless_unknown(value, test, loose) if operator == "=" else test


def _among(scope: Scope, op: Op, loose: bool) -> str:
    scalar, numbers = op.args
    assert isinstance(numbers, Const | Param)
    if not seen(t.are_comparands, numbers):
        raise UnsupportedError
    value = scope.literal(scalar)
    v = value.cypher
    # A seek for 0 misses -0.0.
    if value.index and value.index.regular and value.index.types == t.NUMBERS:
        scope.statement.rely_on(value.index, strict=True)
        v = value.bare
    return _unless_unknown(value, f"{v} IN {scope.statement.bind(numbers, t.comparands)}", loose)


FORMS: dict[str, Callable[[Scope, Op, bool], str]] = {
    "same": _same,
    "one_of": _one_of,
    "IN": _among,
    **dict.fromkeys(_MIRRORED, _compare),
}

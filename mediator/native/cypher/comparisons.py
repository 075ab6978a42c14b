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
_OTHER_ZONE = {t.ZONED_DATETIME: t.LOCAL_DATETIME, t.LOCAL_DATETIME: t.ZONED_DATETIME}


def _holds(scope: Scope, scalar: Scalar, wanted: Fixed, many: bool) -> str:
    value, bind, type = scope.value(scalar), scope.statement.bind, scalar.type
    v, operator = value.cypher, "IN" if many else "="
    if type not in (TEXT, TERM):
        return f"{v} {operator} {bind(wanted) if many else scope.value(wanted).cypher}"
    if type == TEXT and value.types == t.STRINGS:
        test = f"{v} {operator} {bind(wanted)}"
        # The server also finds an element by other spellings of its id.
        return f"{test} AND {v} + '' {operator} {bind(wanted)}" if v.startswith("elementId(") else test
    if not scope.statement.manner.by_value:
        whole = lexical(value) if type == TEXT else f"{datatype(value)} + ' ' + {lexical(value)}"
        return f"{whole} {operator} {bind(wanted)}"
    test = f"{v} IN {bind(wanted, t.holders, type, value.types, many)}"
    if value.types >= t.NUMBERS:
        floats = bind(wanted, t.holders, type, frozenset({t.FLOAT}), many)
        lone = bind(wanted, t.lone_floats, type, many)
        test += f" AND CASE WHEN {v} IS :: FLOAT THEN {v} IN {floats} ELSE NOT {v} IN {lone} END"
    return test


def _one_of(scope: Scope, op: Op, loose: bool) -> str:
    scalar, wanted = op.args
    assert isinstance(wanted, Const | Param)
    test = _holds(scope, scalar, wanted, op.name == "one_of")
    return f"({test})" if loose else unless_null(scope.value(scalar), test)


def is_joinable(value: Value) -> bool:
    """Whether its index finds the rows that are the same as any other value."""
    return bool(value.index and value.index.regular and value.index.types in (t.STRINGS, t.NUMBERS))


def _same(scope: Scope, op: Op, loose: bool) -> str:
    if s.is_fixed(op.args[1]):
        return _one_of(scope, op, loose)
    a, b = map(scope.value, op.args)
    type, types = op.args[0].type, a.types | b.types
    if a.cypher == b.cypher:
        return f"{a.cypher} IS NOT NULL" if loose else unless_null(a, "true")
    by_text = type == TEXT and not is_one_family(types)
    if not by_text and types.isdisjoint({t.FLOAT, t.ZONED_DATETIME}):
        return f"{a.cypher} = {b.cypher}"
    exact = f"{lexical(a)} = {lexical(b)}" if by_text else f"{identity(a)} = {identity(b)}"
    if not loose:
        return exact
    seeks = []
    for sought, other in ((a, b), (b, a)):
        if not (sought.index and is_joinable(sought)):
            continue
        scope.statement.rely_on(sought.index, strict=True)
        if not by_text:
            alike = f"({a.cypher} IS :: FLOAT) = ({b.cypher} IS :: FLOAT)"
            return f"{a.cypher} = {b.cypher}" + f" AND {alike}" * (sought.types == t.NUMBERS)
        if sought.types == t.NUMBERS:
            # 7.0E0 is found as 7, and the exact test then tells the two apart.
            number = "CASE WHEN {v} =~ '.*[EI].*' THEN toFloatOrNull(replace({v}, 'INF', 'Infinity')) "
            number += "ELSE toIntegerOrNull({v}) END"
            seeks.append(f"{sought.cypher} = {switch(other, {t.STRING: number}, '{v}')}")
    return " AND ".join([*seeks, exact])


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
    v = value.cypher

    def against(operator: str) -> str:
        return f"{v} {operator} {bind(fixed, t.extreme, fixed.type, -1 if operator in ('<', '>=') else 1)}"

    if operator != "=":
        test = against(operator)
    elif found in ("zero", t.ZONED_DATETIME):
        test = f"({against('>=')} AND {against('<=')})"
        if not loose:
            test = unless_null(value, f"coalesce({test}, false)")
    else:
        test = against("=")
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
    choices = scope.statement.bind(numbers, t.comparands)
    test = f"{value.cypher} IN {choices}"
    if value.index and t.FLOAT in value.types:
        if not value.index.regular:
            raise UnsupportedError
        scope.statement.rely_on(value.index, strict=True)
    return _unless_unknown(value, test, loose)


FORMS: dict[str, Callable[[Scope, Op, bool], str]] = {
    "same": _same,
    "one_of": _one_of,
    "IN": _among,
    **dict.fromkeys(_MIRRORED, _compare),
}

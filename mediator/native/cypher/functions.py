"""SPARQL's functions as Cypher."""

from __future__ import annotations

from collections.abc import Callable
from operator import getitem
from typing import TYPE_CHECKING

from mediator.native.cypher import stored as t
from mediator.native.cypher.literals import parsed
from mediator.native.cypher.statement import seen
from mediator.native.cypher.values import (
    UTC,
    Forms,
    Value,
    boolean,
    datatype,
    switch,
    typed,
    unless_null,
)
from mediator.native.query import UnsupportedError
from mediator.plan import conversions, regexes
from mediator.plan import scalars as s
from mediator.plan.parameters import Const, Param, derive
from mediator.plan.scalars import Op
from mediator.terms import vocabulary as xsd
from mediator.terms.types import BOOL, INT, TERM, TEXT

if TYPE_CHECKING:
    from mediator.native.cypher.scalars import Scope

_SEARCHES = {"CONTAINS": "CONTAINS", "STRSTARTS": "STARTS WITH", "STRENDS": "ENDS WITH", "matches": "=~"}
_OF_STRING = {"LCASE": ("toLower", t.STRING), "UCASE": ("toUpper", t.STRING), "STRLEN": ("size", t.INTEGER)}
_TIME_PARTS = {"YEAR": "year", "MONTH": "month", "DAY": "day", "HOURS": "hour", "MINUTES": "minute"}


def _anywhere(pattern: str) -> str:
    """`=~` must match the whole string."""
    return "(?s:.*)(?:" + pattern.replace(regexes.END, r"\z") + ")(?s:.*)"


def _as_search(pattern: str, flags: str) -> tuple[str, str] | None:
    portable = regexes.portable(pattern, flags)
    return regexes.plain_search(pattern, flags) or (("matches", portable) if portable else None)


def _search_name(pattern: str, flags: str) -> str | None:
    return found[0] if (found := _as_search(pattern, flags)) else None


def _search(scope: Scope, op: Op) -> Value:
    subject, wanted = op.args
    if wanted.type != TEXT:
        raise UnsupportedError
    value = scope.value(subject)
    # These operators give null for what is not a string, as SPARQL gives an error.
    text = value if subject.type == TERM and t.STRING in value.types else scope.string(subject)
    if op.name == "matches" and isinstance(wanted, Const | Param):
        return boolean(f"{text.cypher} =~ {scope.statement.bind(wanted, _anywhere)}")
    return boolean(f"{text.cypher} {_SEARCHES[op.name]} {scope.string(wanted).cypher}")


def _regex(scope: Scope, op: Op) -> Value:
    subject, pattern, flags = (*op.args, Const("", TEXT))[:3]
    if not all(x.type == TEXT and s.is_fixed(x) for x in (pattern, flags)):
        raise UnsupportedError
    if not (name := seen(_search_name, pattern, flags)):
        raise UnsupportedError
    wanted = derive(getitem, TEXT, derive(_as_search, TEXT, pattern, flags), 1)
    return _search(scope, Op(name, (subject, wanted), BOOL))


def _of_string(scope: Scope, op: Op) -> Value:
    function, type = _OF_STRING[op.name]
    return typed(f"{function}({scope.string(op.args[0]).cypher})", type)


def _substring(scope: Scope, op: Op) -> Value:
    if op.type != TEXT:
        raise UnsupportedError
    text, (start, *length) = scope.string(op.args[0]), (scope.value(x).cypher for x in op.args[1:])
    return typed(f"substring({', '.join([text.cypher, f'{start} - 1', *length])})", t.STRING)


def _unwrap(scope: Scope, op: Op) -> Value:
    text = scope.string(op.args[0]).cypher
    prefix, suffix, width = (scope.value(x).cypher for x in op.args[1:])
    digits = f"left(substring({text}, size({prefix})), abs(size({text}) - size({prefix} + {suffix})))"
    padded = f"(size(d) = {width} OR (size(d) > {width} AND toString(toIntegerOrNull(d)) = d))"
    test = f"{text} = {prefix} + d + {suffix} AND d =~ '0*[0-9]{{1,18}}' AND {padded}"
    return typed(f"[d IN [{digits}] WHERE {test} | toInteger(d)][0]", t.INTEGER)


def _resolve(scope: Scope, op: Op) -> Value:
    text, base = (scope.string(x).cypher for x in op.args)
    is_absolute = f"s =~ '(?s){conversions.SCHEME}.*'"
    return typed(f"[s IN [{text}] | CASE WHEN {is_absolute} THEN s ELSE {base} + s END][0]", t.STRING)


def _time_part(scope: Scope, op: Op) -> Value:
    if op.args[0].type != TERM or s.args_of(op.args[0], "pack"):
        raise UnsupportedError
    part = _TIME_PARTS[op.name]
    own = (t.DATE,) if op.name in ("YEAR", "MONTH", "DAY") else (t.LOCAL_TIME, t.ZONED_TIME)
    forms: Forms = {
        (*own, t.LOCAL_DATETIME): f"{{v}}.{part}",
        t.ZONED_DATETIME: f"({UTC}).{part}",
    }
    return typed(switch(scope.value(op.args[0]), forms), t.INTEGER)


def _of_term(form: Callable[[Value], str], type: str) -> Callable[[Scope, Op], Value]:
    def write(scope: Scope, op: Op) -> Value:
        if op.args[0].type != TERM:
            raise UnsupportedError
        return typed(form(scope.value(op.args[0])), type)

    return write


def _truth(value: Value) -> str:
    forms: Forms = {
        t.BOOLEAN: "{v}",
        t.STRING: "({v} <> '')",
        (t.INTEGER, t.FLOAT): "({v} <> 0 AND {v} = {v})",
    }
    return switch(value, forms)


def _to_double(scope: Scope, op: Op) -> Value:
    (argument,) = op.args
    if argument.type not in (TEXT, TERM, INT):
        raise UnsupportedError
    value = scope.unspelt(argument)
    trimmed = typed(r"btrim({v}, ' \t\r\n')", t.STRING)
    forms: Forms = {
        t.STRING: parsed(xsd.DOUBLE, trimmed, scope.statement).cypher,
        (t.INTEGER, t.FLOAT): "(toFloat({v}) + 0.0)" if argument.type == TEXT else "toFloat({v})",
        t.BOOLEAN: "null" if argument.type == TEXT else "toFloat(toInteger({v}))",
    }
    return typed(switch(value, forms), t.FLOAT)


FORMS: dict[str, Callable[[Scope, Op], Value]] = {
    **dict.fromkeys(_SEARCHES, _search),
    **dict.fromkeys(_OF_STRING, _of_string),
    **dict.fromkeys(_TIME_PARTS, _time_part),
    "REGEX": _regex,
    xsd.DOUBLE: _to_double,
    "SUBSTR": _substring,
    "EBV": _of_term(_truth, t.BOOLEAN),
    "DATATYPE": _of_term(datatype, t.STRING),
    "LANG": _of_term(lambda x: unless_null(x, "''"), t.STRING),
    "ISNUMERIC": _of_term(lambda x: unless_null(x, f"({x.cypher} IS :: INTEGER | FLOAT)"), t.BOOLEAN),
    "kind": _of_term(datatype, t.STRING),
    "unwrap": _unwrap,
    "resolve": _resolve,
}

"""Scalars computed in the client, one row at a time, for the rows that the server could not decide."""

import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Any, TypeAlias

from mediator.plan import conversions, regexes
from mediator.plan import scalars as s
from mediator.plan.parameters import Arguments
from mediator.plan.scalars import Column, Op, Scalar
from mediator.sparql import functions
from mediator.terms import types
from mediator.terms.encoding import encode
from mediator.terms.lexical import format_value
from mediator.terms.term import Term, unpack
from mediator.terms.types import TERM, TEXT, Type

Row: TypeAlias = Sequence[Any]

_LARGEST = 2000
_CHEAP = frozenset(
    {"and", "or", "not", "bound", "is_true", "case", "coalesce", "text", "pack", "concat", "same"}
)
_SEARCHES = ("REGEX", "REPLACE", "matches")
_RESULT_TYPES = ("term", "text", "bool", "int", "double", "decimal", "numeric")


def _connect(absorbing: bool) -> Callable[..., bool | None]:
    return lambda *parts: absorbing if absorbing in parts else None if None in parts else not absorbing


def _case(*parts: Any) -> Any:
    return next((value for when, value in zip(parts[::2], parts[1::2], strict=False) if when), parts[-1])


_LENIENT: dict[str, Callable[..., Any]] = {
    "and": _connect(False),
    "or": _connect(True),
    "bound": lambda value: value is not None,
    "is_true": lambda value: value is True,
    "case": _case,
    "coalesce": lambda *parts: next((part for part in parts if part is not None), None),
}
_STRICT: dict[str, Callable[..., Any]] = {
    "not": lambda value: not value,
    "kind": lambda packed: unpack(packed).kind,
    "pack": "{} {}".format,
    "concat": lambda *texts: "".join(texts),
    "encode": encode,
    "matches": lambda text, pattern: bool(re.search(pattern.replace(regexes.END, r"\Z"), text)),
    **{x.__name__: x for x in (conversions.tag, conversions.resolve, conversions.unwrap)},
}
_TYPED = ("same", "one_of", "text", "cast", "IN", "hint")


def can_evaluate(scalar: Scalar) -> bool:
    if not isinstance(scalar, Op):
        return True
    if scalar.size > _LARGEST or scalar.type.name not in _RESULT_TYPES or scalar.name in s.VOLATILE:
        return False
    known = scalar.name in (*_LENIENT, *_STRICT, *_TYPED) or functions.is_known(scalar.name)
    return known and all(map(can_evaluate, scalar.args))


def is_cheap(scalar: Scalar) -> bool:
    return not isinstance(scalar, Op) or (scalar.name in _CHEAP and all(map(is_cheap, scalar.args)))


def may_be_slow(scalar: Scalar) -> bool:
    return isinstance(scalar, Op) and (scalar.name in _SEARCHES or any(map(may_be_slow, scalar.args)))


def _term(value: Any, type: Type) -> Term:
    return unpack(value) if type == TERM else Term(type.datatype, format_value(value, type))


def _value(term: Term | None, type: Type) -> Any:
    if term is None or type in (TERM, TEXT):
        return term and (term.pack() if type == TERM else term.text)
    return Decimal(term.text) if type.name in ("decimal", "numeric") else functions.to_python(term)


def _strict(op: Op, arguments: Arguments) -> tuple[Callable[..., Any], Sequence[Scalar]]:
    """The op's function of values that are not NULL, and the arguments that it still takes."""
    kinds = [argument.type for argument in op.args]
    if op.name in ("one_of", "IN"):
        listed = evaluator(op.args[1], {}, arguments)(())
        if op.name == "IN":
            terms = list(map(unpack, listed))
            return lambda x: _value(functions.apply("IN", [_term(x, kinds[0]), *terms]), op.type), op.args[:1]
        texts = {format_value(value, kinds[0]) for value in listed}
        return lambda value: format_value(value, kinds[0]) in texts, op.args[:1]
    typed: dict[str, Callable[..., Any]] = {
        "same": lambda a, b: format_value(a, kinds[0]) == format_value(b, kinds[1]),
        "text": lambda value: _term(value, kinds[0]).text,
        "cast": float if op.type == types.DOUBLE else Decimal,
    }

    def call(*values: Any) -> Any:
        return _value(functions.apply(op.name, list(map(_term, values, kinds))), op.type)

    return typed.get(op.name) or _STRICT.get(op.name) or call, op.args


def evaluator(scalar: Scalar, places: Mapping[Column, int], arguments: Arguments) -> Callable[[Row], Any]:
    if isinstance(scalar, Column):
        place = places[scalar]
        return lambda row: row[place]
    if not isinstance(scalar, Op) or scalar.name == "hint":
        value = True if isinstance(scalar, Op) else arguments.value(scalar)
        return lambda _: value
    is_lenient = scalar.name in _LENIENT
    function, args = (_LENIENT[scalar.name], scalar.args) if is_lenient else _strict(scalar, arguments)
    operands = [evaluator(argument, places, arguments) for argument in args]

    def evaluate(row: Row) -> Any:
        values = [operand(row) for operand in operands]
        return function(*values) if is_lenient or None not in values else None

    return evaluate

"""Scalars as Cypher."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from mediator.native.cypher import comparisons, functions
from mediator.native.cypher import stored as t
from mediator.native.cypher.literals import is_well_formed, parsed
from mediator.native.cypher.statement import Cause, Statement
from mediator.native.cypher.values import (
    ENCODED,
    Value,
    as_string,
    boolean,
    respelt,
    switch,
    typed,
    unless_null,
)
from mediator.native.query import UnsupportedError
from mediator.plan import scalars as s
from mediator.plan.parameters import Const, Param
from mediator.plan.scalars import Column, Op, Scalar
from mediator.terms import vocabulary as xsd
from mediator.terms.term import unpack
from mediator.terms.types import BOOL, INT, TERM, TEXT

_LONGEST = 200_000
_NATIVE = {TEXT: t.STRING, INT: t.INTEGER, BOOL: t.BOOLEAN}


def _encoded_term(packed: str) -> dict[str, str]:
    return unpack(packed)._asdict()


class Scope:
    """The columns that a clause can see. All but presence needs a value that is no longer pending."""

    def __init__(self, statement: Statement, values: Mapping[Column, Value]) -> None:
        self.statement = statement
        self._values = values

    def carried(self, scalar: Scalar) -> Value:
        """A value that is only handed on, and so may be encoded."""
        if isinstance(scalar, Column):
            value = self._values[scalar]
            return value if value.pending else respelt(self._narrowed(value))
        if not isinstance(scalar, Op):
            return self._fixed(scalar)
        if scalar.name not in _FORMS or len((value := _FORMS[scalar.name](self, scalar)).cypher) > _LONGEST:
            raise UnsupportedError
        return value

    def _narrowed(self, value: Value) -> Value:
        """An index allows for integers and floats alike, but most forms are much shorter for one of them."""
        hoped = self.statement.hoped(value.stored)
        if not (value.index and value.stored and hoped and hoped < value.types):
            return value
        cypher = self.statement.checked(value.cypher, value.stored, hoped, Cause.UNSAMPLED_TYPE)
        return replace(value, cypher=cypher, types=hoped, index=None, origin=None)

    def unspelt(self, scalar: Scalar) -> Value:
        """Like `value`, but a float that stands for a decimal is still a float."""
        value = self._values[scalar] if isinstance(scalar, Column) else None
        return self._narrowed(value) if value and value.reading is t.Reading.DECIMAL else self.value(scalar)

    def sought(self, scalar: Scalar) -> Value:
        """Like `value`, but as its index knows it, if it has one."""
        column = (s.args_of(scalar, "text") or (scalar,))[0]
        value = respelt(self._values[column]) if isinstance(column, Column) else None
        return value if value and value.index else self.value(scalar)

    def is_later(self, a: Scalar, b: Scalar) -> bool:
        """Whether the first needs a column that was made after all that the second needs."""
        made = [column in a.columns for column in self._values if column in a.columns | b.columns]
        return made[-1:] == [True]

    def indexed(self, scalar: Scalar) -> Value | None:
        """The indexed property from which a literal of a mapping's datatype is made."""
        text = (s.args_of(scalar, "pack") or (scalar,))[-1]
        return value if isinstance(text, Column) and (value := self._values[text]).index else None

    def value(self, scalar: Scalar) -> Value:
        if (value := self.carried(scalar)).types & ENCODED:
            raise UnsupportedError
        return value

    def string(self, scalar: Scalar) -> Value:
        """A TEXT as a string, or a TERM where it is a string."""
        value = self.value(scalar)
        if scalar.type not in (TEXT, TERM):
            raise UnsupportedError
        if scalar.type == TEXT or value.types == t.STRINGS:
            return as_string(value)
        return typed(switch(value, {t.STRING: "{v}"}), t.STRING)

    def literal(self, scalar: Scalar) -> Value:
        """The value that SPARQL's operators see, null if the literal is ill-formed."""
        match s.args_of(scalar, "pack"):
            case (Const(value=kind), text) if kind != xsd.STRING:
                whole = self.indexed(scalar)
                if whole and is_well_formed(kind, whole.types):
                    return respelt(whole)
                return parsed(kind, self.unspelt(text), self.statement)
        value = self.sought(scalar)
        return value if scalar.type != TEXT or value.types == t.STRINGS else self.string(scalar)

    def condition(self, scalar: Scalar) -> str:
        """True where the scalar is. Elsewhere it may be false for null, or null for false."""
        if isinstance(scalar, Op) and scalar.name in ("and", "or"):
            return "(" + f" {scalar.name.upper()} ".join(map(self.condition, scalar.args)) + ")"
        if isinstance(scalar, Op) and scalar.name in comparisons.FORMS:
            return comparisons.FORMS[scalar.name](self, scalar, True)
        if tested := s.args_of(scalar, "bound"):
            value = self.tested(tested[0])
            return f"{value.bare} <> []" if value.pending else f"{value.bare} IS NOT NULL"
        return self.value(scalar).cypher

    def tested(self, scalar: Scalar) -> Value:
        """Something that is null, or an empty list, where the scalar is null."""
        value = self._values[scalar] if isinstance(scalar, Column) else None
        return value if value and not value.types & ENCODED else self.value(scalar)

    def _fixed(self, fixed: Const | Param) -> Value:
        if s.is_null(fixed):
            return typed("null")
        if fixed.type == TERM:
            return Value(self.statement.bind(fixed, _encoded_term), ENCODED, present=True)
        if fixed.type not in _NATIVE:
            raise UnsupportedError
        is_inline = isinstance(fixed, Const) and fixed.type != TEXT
        cypher = f"{fixed.value}".lower() if isinstance(fixed, Const) and is_inline else None
        return Value(cypher or self.statement.bind(fixed), frozenset({_NATIVE[fixed.type]}), present=True)


def _connective(scope: Scope, op: Op) -> Value:
    return boolean(f" {op.name.upper()} ".join(scope.value(x).cypher for x in op.args))


def _bound(scope: Scope, op: Op) -> Value:
    value = scope.tested(op.args[0])
    return boolean(
        f"coalesce({value.cypher} <> [], false)" if value.pending else f"{value.cypher} IS NOT NULL"
    )


def _choice(cypher: str, values: list[Value]) -> Value:
    origins = {value.stored for value in values if value.types}
    stored = origins.pop() if len(origins) == 1 else None
    return Value(cypher, frozenset().union(*(value.types for value in values)), stored=stored)


def _case(scope: Scope, op: Op) -> Value:
    values = [scope.carried(x) for x in (*op.args[1::2], op.args[-1])]
    arms = zip(op.args[:-1:2], values, strict=False)
    whens = "".join(f"WHEN {scope.condition(when)} THEN {value.cypher} " for when, value in arms)
    return _choice(f"CASE {whens}{f'ELSE {values[-1].cypher} ' * bool(values[-1].types)}END", values)


def _coalesce(scope: Scope, op: Op) -> Value:
    values = list(map(scope.carried, op.args))
    return _choice(f"coalesce({', '.join(value.cypher for value in values)})", values)


def _pack(scope: Scope, op: Op) -> Value:
    kind, text = op.args
    if kind == Const(xsd.STRING, TEXT):
        return scope.string(text)
    inner = (s.args_of(text, "text") or (text,))[0]
    if inner.type in _NATIVE and kind == Const(inner.type.datatype, TEXT):
        return scope.value(inner)
    label, value = scope.string(kind), scope.value(text)
    return Value(
        unless_null(label, unless_null(value, f"{{kind: {label.cypher}, text: {value.cypher}}}")), ENCODED
    )


def _comparison(scope: Scope, op: Op) -> Value:
    return boolean(comparisons.FORMS[op.name](scope, op, False))


_FORMS: dict[str, Callable[[Scope, Op], Value]] = {
    "and": _connective,
    "or": _connective,
    "not": lambda scope, op: boolean(f"NOT {scope.value(op.args[0]).cypher}"),
    "bound": _bound,
    "is_true": lambda scope, op: boolean(f"coalesce({scope.condition(op.args[0])}, false)"),
    "hint": lambda scope, op: boolean("true"),
    "case": _case,
    "coalesce": _coalesce,
    "text": lambda scope, op: scope.value(op.args[0]),
    "pack": _pack,
    "tag": lambda scope, op: typed(
        f"replace(toLower({scope.string(op.args[0]).cypher}), ' ', '_')", t.STRING
    ),
    "concat": lambda scope, op: typed(f"({' + '.join(scope.string(x).cypher for x in op.args)})", t.STRING),
    **dict.fromkeys(comparisons.FORMS, _comparison),
    **functions.FORMS,
}

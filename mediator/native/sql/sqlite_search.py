"""Equality in SQLite: exact, and with a second condition wherever an index needs one."""

from typing import Any

from mediator.native.sql.scalars import Scope
from mediator.native.sql.sqlite_values import Storage, hold, json_array, stored_as
from mediator.plan import scalars as s
from mediator.plan.parameters import Const, Fixed, Param, derive
from mediator.plan.scalars import Op, Scalar
from mediator.terms.term import unpack
from mediator.terms.types import INT, TERM, TEXT, Type

_MOST_STORED_AS = 3
"""A text, a number and a blob."""


def _behind(value: Scalar, scope: Scope) -> tuple[str, str]:
    """The stored column that the value hides from indexes, and how: "bare", "mixed" or "digits"."""
    inner = (s.args_of(value, "text") or (value,))[0]
    if not (column := scope.column(inner)) or not column.field:
        return "", ""
    storage = Storage.parse(column.field.native)
    if storage.searchable and (storage.reading == "mixed" or (storage.reading == "bare" and inner is value)):
        return column.stored, storage.reading
    return (column.stored, "digits") if inner is not value and inner.type == INT else ("", "")


def _probe(value: Scalar, other: Scalar, scope: Scope) -> str:
    """A condition on the column behind the value, true wherever that is the same as the other."""
    stored, how = _behind(value, scope)
    if how == "mixed":
        text = scope.write(s.text(other))
        return f"{stored} IN ({', '.join(f'stored_as({text}, {x})' for x in range(_MOST_STORED_AS))})"
    if how == "digits":
        return f"{stored} = CAST({scope.write(other)} AS INTEGER)"
    return how and f"{stored} = {scope.write(other)}"


def same(op: Op, scope: Scope) -> str:
    a, b = op.args
    exact = f"{scope.write(a)} = {scope.write(b)}"
    probes = [probe for probe in (_probe(a, b, scope), _probe(b, a, scope)) if probe]
    return f"({' AND '.join([*probes, exact])})"


def _held(values: tuple[Any, ...], type: Type) -> str:
    return json_array(values if type in (INT, TEXT, TERM) else (hold(value, type) for value in values))


def _stored(values: tuple[str, ...], type: Type) -> str:
    return json_array(x for value in values for x in stored_as(unpack(value).text if type == TERM else value))


def _among(sql: str, array: Fixed, scope: Scope) -> str:
    element = "CASE type WHEN 'array' THEN from_json(value) ELSE value END"
    return f"{sql} IN (SELECT {element} FROM json_each({scope.bind(array)}))"


def one_of(op: Op, scope: Scope) -> str:
    value, values = op.args
    assert isinstance(values, Const | Param)
    keys = derive(_held, TEXT, values, value.type)
    exact = _among(scope.write(value), keys, scope)
    stored, how = _behind(value, scope)
    if how and how != "bare":
        keys = derive(_stored, TEXT, values, value.type)
    return f"({_among(stored, keys, scope)} AND {exact})" if how else f"({exact})"

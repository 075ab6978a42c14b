"""Comparisons in MySQL: the exact one, and beside it a looser one on the stored column, for its index."""

import re
from datetime import datetime, timedelta

from mediator.native.sql.dialect import Form
from mediator.native.sql.mysql_values import Storage, converted, literal, literals
from mediator.native.sql.scalars import Scope
from mediator.plan import scalars as s
from mediator.plan.parameters import Const, Fixed, Param, derive
from mediator.plan.scalars import Op, Scalar
from mediator.terms.types import INSTANT, INT, TEXT, Type

_CLOCKS = ("time", "timestamp", "instant")
_NUMBERS_AND_BYTES = ("counted", "padded")


def _behind(value: Scalar, scope: Scope) -> tuple[str, Storage]:
    """The stored column that the value is read from, if any."""
    column = scope.column(value)
    if not (column and column.field) or column.field.computed:
        return "", Storage("")
    return column.stored, Storage.parse(column.field.native)


def _is_indexed(value: Scalar, scope: Scope) -> bool:
    column = scope.column(value)
    return bool(column and column.field and column.field.indexed)


def _as_list(value: object, type: Type, collation: str) -> str:
    return literals((value,), type, collation)


def _near(moment: datetime, days: int) -> str:
    """No time zone is a day away from UTC, and a TIMESTAMP lies between 1970 and 2106."""
    within = (
        moment.replace(year=min(2200, max(1900, moment.year)), day=1)
        if not 1900 < moment.year < 2200
        else moment
    )
    return literal(within + timedelta(days), INSTANT)


def _zoned_probe(value: Scalar, operator: str, other: Scalar, scope: Scope) -> list[str]:
    stored, storage = _behind(value, scope)
    if storage.kind != "zoned" or not s.is_fixed(other) or s.is_null(other):
        return []
    bounds = {"<": [("<", 1)], ">": [(">", -1)], "=": [("<", 1), (">", -1)]}[operator[0]]
    return [f"{stored} {sign} {scope.bind(derive(_near, TEXT, other, days))}" for sign, days in bounds]


def _probe(value: Scalar, other: Scalar, scope: Scope) -> list[str]:
    """Conditions on the column behind the value, true wherever that is the same as the other."""
    if (digits := s.args_of(value, "text")) and digits[0].type == INT and _is_indexed(digits[0], scope):
        text = scope.write(other)
        number = f"CAST(LEFT({text}, 20) AS DECIMAL(65, 0))"
        return [f"{scope.write(digits[0])} = {number}"]
    stored, storage = _behind(value, scope)
    if storage.kind in _NUMBERS_AND_BYTES:
        return [f"{stored} = {scope.write(other)}"]
    if storage.kind != "text":
        return _zoned_probe(value, "=", other, scope)
    if s.is_fixed(other) and not s.is_null(other):
        return [f"{stored} = {scope.bind(derive(_as_list, TEXT, other, TEXT, storage.detail))}"]
    twin, twin_storage = _behind(other, scope)
    if twin_storage == storage:
        return [" = ".join(sorted((stored, twin)))]
    return [f"{stored} = {converted(scope.write(other), storage.detail)}"] if storage.detail else []


def _all_of(conditions: list[str]) -> str:
    return f"({' AND '.join(dict.fromkeys(conditions))})"


def _exactly(value: Scalar, scope: Scope) -> list[str]:
    """An index rounds a time to its own places, and the server then trusts it. An expression is tested."""
    sql = scope.write(value)
    return [sql, f"({sql} + INTERVAL 0 MICROSECOND)"] if value.type.name in _CLOCKS else [sql]


def same(op: Op, scope: Scope) -> str:
    a, b = op.args
    return _all_of(
        [
            *_probe(a, b, scope),
            *_probe(b, a, scope),
            *map("{} = {}".format, _exactly(a, scope), _exactly(b, scope)),
        ]
    )


def instants(operator: str) -> Form:
    def write(op: Op, scope: Scope) -> str:
        a, b = op.args
        probes = [
            *_zoned_probe(a, operator, b, scope),
            *_zoned_probe(b, operator.replace("<", ">"), a, scope),
        ]
        return _all_of([*probes, f"{scope.write(a)} {operator} {scope.write(b)}"])

    return write


def _membership(values: tuple[object, ...], type: Type, collation: str) -> str:
    listed = literals(values, type, collation)
    return f"IN ({listed})" if listed else "IS NULL AND FALSE"


def one_of(op: Op, scope: Scope) -> str:
    value, values = op.args

    def among(sql: str, array: Fixed, collation: str = "") -> str:
        return f"{sql} {scope.bind(derive(_membership, TEXT, array, value.type, collation))}"

    assert isinstance(values, Const | Param)
    stored, storage = _behind(value, scope)
    probes = [among(stored, values, storage.detail)] * (storage.kind in ("text", *_NUMBERS_AND_BYTES))
    return _all_of([*probes, *(among(sql, values) for sql in _exactly(value, scope))])


def _like_its_start(prefix: str) -> str:
    start = re.match("[A-Za-z0-9 :/.-]*", prefix)
    return literal(f"{start[0] if start else ''}%", TEXT)


def starts_with(op: Op, scope: Scope) -> str:
    text, prefix = op.args
    exact = f"LEFT({scope.write(text)}, CHAR_LENGTH({scope.write(prefix)})) = {scope.write(prefix)}"
    stored, storage = _behind(text, scope)
    if not (stored and (storage.detail or not storage.kind) and s.is_fixed(prefix)):
        return f"({exact})"
    return _all_of([f"{stored} LIKE {scope.bind(derive(_like_its_start, TEXT, prefix))}", exact])

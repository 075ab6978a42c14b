"""Scalars as SQL."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeVar

from mediator.native.query import UnsupportedError
from mediator.native.sql.dialect import Dialect
from mediator.plan import scalars as s
from mediator.plan.catalogue import Field
from mediator.plan.nodes import Aggregate, SortKey
from mediator.plan.parameters import Const, Fixed, LateObservationError
from mediator.plan.scalars import Column, Op, Scalar
from mediator.terms.types import TERM, TEXT, Type

MARK = "\x00"
"""Stands on each side of a parameter's number until the statement is complete."""
_LONGEST = 4_000_000
_Entry = TypeVar("_Entry")


class Value(NamedTuple):
    sql: str
    field: Field | None = None
    stored: str = ""
    """With `field`, the table's own column, which is what its indexes know."""


def _entry(table: Mapping[tuple[str, str], _Entry], name: str, type: Type) -> _Entry | None:
    family = "exact" if type.is_exact_number else "*"
    return table.get((name, type.name)) or table.get((name, family)) or table.get((name, "*"))


def _operand_type(op: Op) -> Type:
    """The type by which an op is looked up. A SPARQL function of unlike types is one of terms."""
    first = (op.args or (op,))[0].type
    if op.name.islower() and ":" not in op.name:
        return first
    bounds = op.name == "SUBSTR" and op.type == TEXT
    alike = all(x.type == first or (x.type.is_exact_number and first.is_exact_number) for x in op.args)
    return first if (alike or bounds) and op.type != TERM else TERM


class Scope:
    """The columns that a clause can see, and the parameters of the whole statement."""

    def __init__(
        self, dialect: Dialect, parameters: dict[Fixed, int], values: Mapping[Column, Value]
    ) -> None:
        self.dialect = dialect
        self._parameters = parameters
        self._values = values

    def bind(self, value: Fixed) -> str:
        """A placeholder. The adapter gets the value as it is."""
        return f"{MARK}{self._parameters.setdefault(value, len(self._parameters))}{MARK}"

    def column(self, scalar: Scalar) -> Value | None:
        """The scalar's value if it is read straight from a table."""
        value = self._values[scalar] if isinstance(scalar, Column) else None
        return value if value and value.field else None

    def write(self, scalar: Scalar) -> str:
        if isinstance(scalar, Column):
            return self._values[scalar].sql
        if not isinstance(scalar, Op):
            return (isinstance(scalar, Const) and self.dialect.literal(scalar)) or self.dialect.parameter(
                scalar, self
            )
        if not (form := _entry(self.dialect.forms, scalar.name, _operand_type(scalar))):
            return self.dialect.fallback(scalar, self)
        sql = form.format(*map(self.write, scalar.args)) if isinstance(form, str) else form(scalar, self)
        if len(sql) > _LONGEST:
            raise UnsupportedError
        return sql

    def conditions(self, conditions: Iterable[Scalar]) -> list[str]:
        hinted = (
            self._loosely(hint[0]) if (hint := s.args_of(c, "hint")) else self.write(c) for c in conditions
        )
        return [sql for sql in hinted if sql]

    def _loosely(self, condition: Scalar) -> str:
        """As much of the condition as the dialect has, or nothing."""
        for write in (self.write, lambda x: self.dialect.loosely(x, self)):
            try:
                return write(condition)
            except (UnsupportedError, LateObservationError):
                continue
        if parts := [sql for x in s.args_of(condition, "and") if (sql := self._loosely(x))]:
            return f"({' AND '.join(parts)})"
        parts = [self._loosely(x) for x in s.args_of(condition, "or")]
        return f"({' OR '.join(parts)})" if parts and all(parts) else ""

    def aggregate(self, aggregate: Aggregate) -> str:
        if aggregate.argument is None:
            return "COUNT(*)"
        if not (form := _entry(self.dialect.aggregates, aggregate.function, aggregate.argument.type)):
            return self.dialect.fallback_aggregate(aggregate, self)
        separator = self.write(Const(aggregate.separator, TEXT)) if "{1}" in form else ""
        return form.format("DISTINCT " * aggregate.distinct + self.write(aggregate.argument), separator)

    def order(self, keys: Iterable[SortKey]) -> str:
        written = []
        for key in keys:
            if key.value.columns:
                form = self.dialect.sort_keys.get(key.value.type.name)
                sql = (
                    form.format(self.write(key.value))
                    if form
                    else self.dialect.fallback_sort_key(key.value, self)
                )
                written.append(self.dialect.order(sql, key.descending, key.nullable))
        return f" ORDER BY {', '.join(written)}" if written else ""

"""A dialect is a table of the operations that it computes exactly. What is not in it is unsupported."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, ClassVar, TypeAlias

from mediator.native.query import UnsupportedError
from mediator.plan.catalogue import ROW, Field, Table
from mediator.plan.nodes import Aggregate, Node
from mediator.plan.parameters import Const, Fixed, derive
from mediator.plan.scalars import Op, Scalar
from mediator.terms.lexical import format_value
from mediator.terms.types import TEXT, Type

if TYPE_CHECKING:
    from mediator.native.sql.scalars import Scope

Form: TypeAlias = "str | Callable[[Op, Scope], str]"
"""SQL with {0}, {1}... for the arguments, or a function that writes it. It needs no outer brackets."""

_HARMLESS = re.compile(r"[A-Za-z0-9 _:/.#<>@-]{0,200}")


def as_text(value: Fixed) -> Fixed:
    """For a value that a driver would not pass on exactly."""
    return derive(format_value, TEXT, value, value.type)


def each(op: str, types: str, form: Form) -> dict[tuple[str, str], Form]:
    return {(op, type): form for type in types.split()}


def joined(separator: str, start: str = "(") -> Form:
    return lambda op, scope: f"{start}{separator.join(map(scope.write, op.args))})"


def _case(op: Op, scope: Scope) -> str:
    *arms, otherwise = map(scope.write, op.args)
    whens = " ".join(f"WHEN {when} THEN {value}" for when, value in zip(arms[::2], arms[1::2], strict=True))
    return f"CASE {whens} ELSE {otherwise} END"


def unwrap_form(matches: str) -> Form:
    """`unwrap`, given the SQL that tests the whole of {0} against the regular expression {1}."""
    digits = "substr({0}, length({1}) + 1, greatest(0, length({0}) - length({1}) - length({2})))"
    number = f"CAST({digits} AS int8)"
    padded = (
        f"lpad(CAST({number} AS text), CAST(greatest({{3}}, length(CAST({number} AS text))) AS int4), '0')"
    )
    is_number = matches.format(digits, "'^0*[0-9]{{1,18}}$'")
    return f"CASE WHEN {is_number} THEN CASE WHEN {{0}} = {{1}} || {padded} || {{2}} THEN {number} END END"


STANDARD: dict[tuple[str, str], Form] = {
    ("and", "*"): joined(" AND "),
    ("or", "*"): joined(" OR "),
    ("not", "*"): "(NOT {0})",
    ("bound", "*"): "({0} IS NOT NULL)",
    ("is_true", "*"): "({0} IS TRUE)",
    ("hint", "*"): "TRUE",
    ("case", "*"): _case,
    ("coalesce", "*"): joined(", ", "COALESCE("),
    ("same", "*"): "({0} = {1})",
    ("concat", "text"): joined(" || "),
    ("pack", "text"): "({0} || ' ' || {1})",
}


class SqlTable(Table):
    """A table whose `sql` can follow FROM."""

    sql: str


class Dialect:
    forms: Mapping[tuple[str, str], Form] = STANDARD
    """By op and the name of its operands' type, or "*". "exact" stands for int, decimal and numeric."""
    aggregates: ClassVar[Mapping[tuple[str, str], str]] = {("COUNT", "*"): "COUNT({0})"}
    """Likewise, with {0} for DISTINCT and the argument, and {1} for the separator."""
    sort_keys: ClassVar[Mapping[str, str]] = {}
    """By type name, what sorts as `SortKey` says."""
    types: ClassVar[Mapping[str, str]] = {}
    """By type name, with {0} for the `Type`."""
    unsupported: ClassVar[tuple[type[Node], ...]] = ()
    unlimited: ClassVar[str] = ""
    """The LIMIT clause that an OFFSET can't do without."""
    fence: ClassVar[str] = ""
    """What ends a subquery so that its expressions are not copied into the outer one."""
    offset_first: ClassVar[bool] = False
    """Whether OFFSET stands before LIMIT."""
    encloses_subqueries: ClassVar[bool] = False
    """Whether EXISTS needs a SELECT of its own, since it may not end up in a join's ON."""
    element_alias: ClassVar[str] = "{0}"
    """What follows `elements` and AS."""

    def quote(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    def type_name(self, type: Type) -> str:
        if type.name not in self.types:
            raise UnsupportedError
        return self.types[type.name].format(type)

    def stored(self, field: Field, alias: str) -> str:
        """The column as the table has it."""
        return (
            f"({field.name.replace(ROW, alias)})" if field.computed else f"{alias}.{self.quote(field.name)}"
        )

    def read(self, field: Field, stored: str) -> str:
        """A stored value as one of the field's type, on which `same`, DISTINCT and GROUP BY are exact."""
        return stored

    def elements(self, stored: str) -> str:
        """What follows LEFT JOIN for a many-valued field: a table of its distinct values, in a column v."""
        return f"LATERAL (SELECT DISTINCT v FROM unnest({stored}) AS u(v) WHERE v IS NOT NULL)"

    def literal(self, constant: Const) -> str | None:
        """The constant as SQL, unless it has to be a parameter."""
        value = constant.value
        if value is None:
            return f"CAST(NULL AS {self.type_name(constant.type)})"
        if isinstance(value, bool):
            return "TRUE" if value else "FALSE"
        if isinstance(value, int) and constant.type.name == "int" and 0 <= value < 2**31:
            return str(value)
        return (
            f"'{value}'"
            if constant.type == TEXT and isinstance(value, str) and _HARMLESS.fullmatch(value)
            else None
        )

    def parameter(self, value: Fixed, scope: Scope) -> str:
        return f"CAST({scope.bind(value)} AS {self.type_name(value.type)})"

    def count(self, value: Fixed, scope: Scope) -> str:
        """What follows LIMIT or OFFSET."""
        return scope.write(value)

    def placeholder(self, number: int) -> str:
        """For the parameter of this number, from 1."""
        return f"${number}"

    def order(self, key: str, descending: bool, nullable: bool) -> str:
        # Naming the place of NULL where there is none would keep an index from serving the order.
        return key + " DESC" * descending + (" NULLS LAST" if descending else " NULLS FIRST") * nullable

    def output(self, sql: str, type: Type) -> str:
        """A value as the adapter wants to receive it."""
        return sql

    def recursive(self, sql: str, type: Type) -> str:
        """A value with the same declared type in both arms of a recursive query."""
        return f"CAST({sql} AS {self.type_name(type)})"

    def fallback(self, op: Op, scope: Scope) -> str:
        """An op that `forms` lacks."""
        raise UnsupportedError

    def fallback_aggregate(self, aggregate: Aggregate, scope: Scope) -> str:
        raise UnsupportedError

    def fallback_sort_key(self, value: Scalar, scope: Scope) -> str:
        raise UnsupportedError

    def loosely(self, condition: Scalar, scope: Scope) -> str:
        """For a hint that has no exact form: a condition that is true wherever it is."""
        raise UnsupportedError

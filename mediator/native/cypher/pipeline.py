"""A query's clauses as they are written, with the columns that they have made so far."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from textwrap import indent
from typing import NamedTuple

from mediator.native.cypher import stored as t
from mediator.native.cypher.patterns import OWN_VARIABLE
from mediator.native.cypher.scalars import Scope
from mediator.native.cypher.statement import Cause, Statement
from mediator.native.cypher.stored import Types
from mediator.native.cypher.values import Value, from_identity, identity, lexical, respelt
from mediator.native.query import UnsupportedError
from mediator.plan import scalars as s
from mediator.plan.scalars import Column, Op, Scalar
from mediator.terms.types import TEXT

_LONGEST_REPEATED = 60


class Clause(NamedTuple):
    head: str
    where: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.head} WHERE {' AND '.join(self.where)}" if self.where else self.head


class Cut(NamedTuple):
    """A place after which each row is dealt with alone, so that the rest can be done a page at a time."""

    clauses: int
    variables: tuple[str, ...]
    rows: float


def subquery(opening: str, body: str) -> str:
    return f"{opening} {{\n{indent(body, '  ')}\n}}"


def inspected(scalar: Scalar) -> Iterator[Column]:
    """The columns of which it needs more than whether they have a value."""
    if isinstance(scalar, Column):
        yield scalar
    elif isinstance(scalar, Op) and not (scalar.name == "bound" and isinstance(scalar.args[0], Column)):
        for argument in scalar.args:
            yield from inspected(argument)


class Pipeline:
    def __init__(self, statement: Statement, outer: Pipeline | None = None) -> None:
        """A subquery sees all that its `outer` pipeline has."""
        self.statement = statement
        self.clauses: list[Clause] = []
        self.values: dict[Column, Value] = dict(outer.values) if outer else {}
        self.imported: tuple[str, ...] = (*outer.imported, *outer.variables) if outer else ()
        self.variables: list[str] = []
        self.is_eager: bool = bool(outer and outer.is_eager)
        """Whether lists will have to be unwound, which is best done where their property is known."""
        self._sealed = 0
        self.cut: Cut | None = None

    @property
    def scope(self) -> Scope:
        return Scope(self.statement, self.values)

    @property
    def everything(self) -> str:
        """For a WITH that drops no variable, and needs at least one. Imported ones stay in any case."""
        return "*" if self.variables else f"true AS {self.declare()}"

    def declare(self, letter: str = "v") -> str:
        self.variables.append(variable := self.statement.variable(letter))
        return variable

    def add(self, head: str) -> None:
        self.clauses.append(Clause(head))

    @contextmanager
    def eagerly(self, is_eager: bool = True) -> Iterator[None]:
        before, self.is_eager = self.is_eager, self.is_eager or is_eager
        yield
        self.is_eager = before

    def seal(self) -> None:
        """The clauses so far decide which rows a limit keeps, so their tests must stay as they are."""
        self._sealed = len(self.clauses)

    def mark_cut(self, rows: float) -> None:
        self.cut = Cut(len(self.clauses), tuple(self.variables), rows)

    def call(self, body: str, returned: Sequence[str], opening: str = "CALL") -> None:
        """Imports by name, since `(*)` misses the variables from outside an EXISTS."""
        used = set(OWN_VARIABLE.findall(body))
        known = (x for x in (*self.imported, *self.variables) if x in used)
        self.add(subquery(f"{opening} ({', '.join(known)})", body))
        self.variables += returned

    def text(self, *last: str) -> str:
        return "\n".join([*map(str, self.clauses), *last])

    def require(self, cypher: str) -> None:
        if not (self.clauses and self.clauses[-1].head.startswith(("MATCH", "WITH"))):
            self.add(f"WITH {self.everything}")
        if cypher not in (last := self.clauses[-1]).where:
            self.clauses[-1] = Clause(last.head, (*last.where, cypher))

    def name(self, cypher: str) -> str:
        """A variable that holds the expression's value."""
        start = "WITH *, " if self.variables else "WITH "
        self.add(f"{start}{cypher} AS {(variable := self.declare())}")
        return variable

    def define(self, column: Column, value: Value) -> None:
        is_long = len(value.cypher) > _LONGEST_REPEATED or value.cypher.startswith("CASE")
        self.values[column] = replace(value, cypher=self.name(value.cypher)) if is_long else value

    def check(self, column: Column, types: Types, cause: Cause) -> None:
        """Holds the property to one value of these types, for each column that reads it."""
        value = self.values[column]
        assert value.stored
        held = value.cypher if value.cypher.isidentifier() else self.name(value.cypher)  # one read, not two
        variable = self.name(self.statement.checked(held, value.stored, types, cause))
        for other, read in self.values.items():
            if read.pending and read.cypher == value.cypher:
                self.values[other] = replace(read, cypher=variable, types=types, pending=False, index=None)

    def indexed(self, value: Value) -> Value:
        assert value.index
        self.statement.rely_on(value.index)
        return replace(value, types=value.index.types, pending=False)

    def settle(self, columns: Iterable[Column]) -> None:
        """Makes sure that each has one value a row."""
        for column in s.in_order(set(columns)):
            if not (value := self.values[column]).pending:
                continue
            if value.stored and value.stored.binary:
                raise UnsupportedError
            if value.index:
                self.values[column] = self.indexed(value)
                self._simplify_presence(value)
            elif types := self.statement.hoped(value.stored):
                self._simplify_presence(value)
                self.check(column, types, Cause.UNSAMPLED_TYPE)
            else:
                self.values[column] = self._unwound(value, column)

    def _simplify_presence(self, value: Value) -> None:
        """What is known to be no list need only be tested for null, which is quicker."""
        slow, quick = f"{value.bare} <> []", f"{value.bare} IS NOT NULL"
        for place, (head, where) in list(enumerate(self.clauses))[0 if value.index else self._sealed :]:
            self.clauses[place] = Clause(head, tuple(dict.fromkeys(quick if x == slow else x for x in where)))

    def _unwound(self, value: Value, column: Column) -> Value:
        v, element = value.cypher, Value("x", t.SCALARS, reading=value.reading)
        # A stored list holds values of one type, whose texts differ where their terms do.
        may_mix = column.type == TEXT and not (value.stored and not value.stored.in_view)
        if may_mix or value.reading is not t.Reading.DECIMAL:
            element = respelt(element)
        key, back = (lexical(element), "k") if may_mix else (identity(element), from_identity("k", t.SCALARS))
        distinct = f"COLLECT {{ UNWIND {v} AS x WITH DISTINCT {key} AS k RETURN {back} }}"
        empty = "" if value.present else f" WHEN {v} = [] THEN [null]"
        cases = f"CASE WHEN NOT {v} IS :: LIST<ANY>! THEN [{v}]{empty} ELSE {distinct} END"
        self.add(f"UNWIND {cases} AS {(variable := self.declare())}")
        return replace(value, cypher=variable, pending=False)

    def clauses_for(self, condition: Scalar) -> int:
        values = (self.values[column] for column in inspected(condition))
        return sum(value.pending and not value.index for value in values)

    def is_presence(self, condition: Scalar) -> bool:
        """Whether it tests that a property has a value, with no index to help."""
        values = (self.values[x] for x in s.args_of(condition, "bound") if isinstance(x, Column))
        return any(value.pending and not (value.index or value.origin) for value in values)

    def where(self, conditions: Iterable[Scalar]) -> None:
        """Those that need no clause go first, where the server can choose an index by them."""

        def turn(condition: Scalar) -> tuple[bool, int, bool]:
            return (
                self.is_presence(condition),
                self.clauses_for(condition),
                bool(s.args_of(condition, "bound")),
            )

        for condition in sorted(conditions, key=turn):
            if hinted := s.args_of(condition, "hint"):
                for part in s.conjuncts(hinted[0]):
                    self._try(part)
            else:
                self._apply(condition)

    def _apply(self, condition: Scalar) -> None:
        self.settle(inspected(condition))
        if (pair := s.args_of(condition, "same")) and len({self._read(x) or x for x in pair}) == 1:
            condition = s.bound(pair[0])
        tested = s.args_of(condition, "bound")
        if condition == s.TRUE or any(isinstance(x, Column) and self.values[x].present for x in tested):
            return
        self.require(self.scope.condition(condition))
        for column in condition.columns & s.present([condition]):
            self.values[column] = replace(self.values[column], present=True)

    def _read(self, scalar: Scalar) -> object:
        value = self.values[scalar] if isinstance(scalar, Column) else None
        return value and (value.cypher, value.reading)

    def _try(self, condition: Scalar) -> None:
        before = list(self.clauses), dict(self.values), list(self.variables)
        try:
            self._apply(condition)
        except UnsupportedError:
            self.clauses, self.values, self.variables = before

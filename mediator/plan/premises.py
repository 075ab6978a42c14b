"""Facts about the data that make a plan far cheaper, and that each run checks first.

`{a}-{b}` gives one text for the rows (x-y, z) and (x, y-z), so even with a key on both columns, a star on
such a subject joins the table with itself. Real data seldom has the separator in more than one of the
columns, and then the text tells its values apart.
"""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from mediator.plan import scalars as s
from mediator.plan.catalogue import Field, Table
from mediator.plan.nodes import Node, Scan, select
from mediator.plan.parameters import Const
from mediator.plan.scalars import Column, Op, Scalar
from mediator.terms.types import BOOL, INT, TERM, TEXT


class Premise(NamedTuple):
    """No two rows make the same text from different values of these fields."""

    table: Table
    fields: tuple[Field, ...]
    separators: tuple[str, ...]

    def counterexamples(self) -> Iterator[Node]:
        """For each field, the rows that have a separator in another. The premise holds if one has no row."""
        for free in range(len(self.fields)):
            edges = [*(x[0] for x in self.separators[:free]), *(x[-1] for x in self.separators[free:])]
            columns = [Column(x.type, x) for x in self.fields]
            tests = map(_holds, columns[:free] + columns[free + 1 :], edges)
            # A row that lacks a value makes no text. Saying so lets a composite index stand for the table.
            present = (s.bound(x) for x in columns if x.field and x.field.nullable)
            yield select([Scan(self.table, tuple(columns))], [s.or_(*tests), *present])


def _holds(column: Column, character: str) -> Scalar:
    if column.type == INT and character == "-":
        return Op("<", (column, Const(0, INT)), BOOL)
    return Op("CONTAINS", (s.text(column), Const(character, TEXT)), BOOL)


class _Ledger(NamedTuple):
    allowed: Container[Premise] | None
    used: dict[Premise, None]


_ledger: ContextVar[_Ledger | None] = ContextVar("premises", default=None)


@contextmanager
def assuming(allowed: Container[Premise] | None = None) -> Iterator[dict[Premise, None]]:
    """Lets planning rest on these premises, or on any. Gives those that it does rest on."""
    token = _ledger.set(ledger := _Ledger(allowed, {}))
    try:
        yield ledger.used
    finally:
        _ledger.reset(token)


def premise_of(scan: Scan, text: Scalar) -> Premise | None:
    """What would make the text tell the scan's values apart, if planning may assume it."""
    parts = s.args_of(text, "concat")
    if len(parts) < 3 or not len(parts) % 2 or (ledger := _ledger.get()) is None:
        return None
    values = [(s.args_of(x, "text") or (x,))[0] for x in parts[::2]]
    fields = [x.field for x in values if isinstance(x, Column) and x in scan.columns and x.field]
    separators = [x.value for x in parts[1::2] if isinstance(x, Const) and x.value]
    if len(fields) + len(separators) < len(parts) or any(x.many or x.type == TERM for x in fields):
        return None
    premise = Premise(scan.table, tuple(fields), tuple(separators))
    return premise if ledger.allowed is None or premise in ledger.allowed else None


def covers_key(table: Table, names: set[str], premises: Iterator[Premise | None]) -> bool:
    """Whether the fields hold a key, if need be together with those of a premise, which is then used."""
    if any(key <= names for key in table.keys):
        return True
    if table.keys and (ledger := _ledger.get()):
        for premise in filter(None, premises):
            if any(key <= names.union(x.name for x in premise.fields) for key in table.keys):
                ledger.used[premise] = None
                return True
    return False

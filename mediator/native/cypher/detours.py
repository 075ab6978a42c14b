"""Other routes to a node's rows, which an SQL server would find for itself and Cypher must be told."""

from collections.abc import Sequence
from typing import NamedTuple

from mediator.native.cypher import ordering
from mediator.native.cypher.access import access, origins_of
from mediator.plan import nodes as n
from mediator.plan import scalars as s
from mediator.plan.estimates import Estimator
from mediator.plan.scalars import Column, Scalar
from mediator.terms.types import INT

TOTAL = "TOTAL"
"""The aggregate that adds counts, and gives 0 for none."""
_FEWER = 4


class Detour(NamedTuple):
    """A group to start with, and what is then matched for each of its rows."""

    first: n.Group
    rest: n.Node
    conditions: Sequence[Scalar]

    @property
    def is_sought(self) -> bool:
        start = self.rest
        while isinstance(start, n.Binary):
            start = start.left
        parts, own = n.flatten(start)
        if not parts or not s.columns_of(self.conditions) <= start.columns | self.first.columns:
            return False
        steps = ordering.best_order(parts, [*own, *self.conditions], origins_of(self.first), is_alone=False)
        return not ordering.is_nested_loop(steps, is_alone=False)


def from_the_test(node: n.Binary) -> Detour | None:
    """Where EXISTS asks for one of a few values, those are the way in."""
    if not (isinstance(node, n.Exists) and node.mode == "semi" and node.conditions):
        return None
    keys: dict[Column, Scalar] = {}
    for pair in (s.args_of(condition, "same") for condition in node.conditions):
        theirs = [x for x in pair if isinstance(x, Column) and x in node.right.columns]
        if len(theirs) != 1 or not all(x in theirs or x.columns <= node.left.columns for x in pair):
            return None
        keys[theirs[0]] = theirs[0]
    few = max(access(node.right, [], {}).rows, Estimator(node.right).rows(node.right))
    detour = Detour(n.Group(node.right, keys, {}), node.left, node.conditions)
    return detour if few * _FEWER < access(node.left, [], {}).rows and detour.is_sought else None


def counted_early(node: n.Group) -> tuple[Detour, n.Group] | None:
    """Rows that go on to find the same elements are counted first. The group adds those counts."""
    parts, conditions = n.flatten(node.input)
    aggregates = node.aggregates.values()
    if len(parts) < 2 or not aggregates or any(x.function != "COUNT" or x.distinct for x in aggregates):
        return None
    steps = ordering.best_order(parts, conditions, {}, is_alone=True)
    best, most = None, 0.0
    for end in range(1, len(steps)):
        detour, total = _cut(node, steps[:end], steps[end:])
        rows, groups = steps[end - 1].rows, Estimator(detour.first).rows(detour.first)
        saved = (1 - groups / rows) * sum(step.cost for step in steps[end:]) - rows
        if detour.first.keys and groups * _FEWER < rows and saved > most and detour.is_sought:
            best, most = (detour, total), saved
    return best


def _cut(
    node: n.Group, before: Sequence[ordering.Step], after: Sequence[ordering.Step]
) -> tuple[Detour, n.Group]:
    start = n.select((step.part for step in before), (c for step in before for c in step.conditions))
    rest, links = n.select((step.part for step in after), ()), [c for step in after for c in step.conditions]
    counts: dict[Column, n.Aggregate] = {}
    totals = {}
    for column, aggregate in node.aggregates.items():
        count, argument = Column(INT), aggregate.argument
        if argument is None or argument.columns <= start.columns:
            counts[count], totals[column] = aggregate, n.Aggregate(TOTAL, count, INT)
        else:
            counts[count] = n.Aggregate("COUNT", None, INT)
            totals[column] = n.Aggregate(TOTAL, s.only_if(s.bound(argument), count), INT)
    used = s.columns_of([*links, *node.keys.values(), *(x.argument for x in totals.values() if x.argument)])
    first = n.Group(start, {column: column for column in s.in_order(used & start.columns)}, counts)
    return Detour(first, rest, links), n.Group(n.select([first, rest], links), node.keys, totals)

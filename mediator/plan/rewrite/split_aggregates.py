"""Where rows from several sources are aggregated locally, a source first aggregates what it can."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from mediator.plan import scalars as s
from mediator.plan.estimates import Estimator
from mediator.plan.nodes import (
    Aggregate,
    Arm,
    Closure,
    Extend,
    Filter,
    Fragment,
    Group,
    Join,
    LeftJoin,
    Node,
    Union,
)
from mediator.plan.parameters import Const
from mediator.plan.scalars import Column, Op, Scalar
from mediator.terms.term import literal
from mediator.terms.types import INT, TERM, decimal

_WORTHWHILE = 0.5
"""The share of its rows that a source's own grouping must be expected to leave."""
_ZERO = Const(0, INT)
_NO_NUMBER = Const(literal("").pack(), TERM)

Pushed = Callable[[Node], Fragment | None]
"""A node over fragments as one fragment, if its source can compute it."""


def _ignores_duplicates(aggregate: Aggregate) -> bool:
    return aggregate.distinct or aggregate.function in ("MIN", "MAX", "SAMPLE")


class _Halves:
    """Aggregates as a first half, over parts of their rows, and a second one over the results."""

    def __init__(self) -> None:
        self.first: dict[Aggregate, Column] = {}
        self.second: dict[Column, Aggregate] = {}
        self.results: dict[Column, Scalar] = {}

    def _start(self, aggregate: Aggregate) -> Column:
        return self.first.setdefault(aggregate, Column(aggregate.type))

    def _finish(self, function: str, value: Scalar) -> Column:
        type = decimal(38, 0) if function == "SUM" and value.type == INT else value.type
        self.second[column := Column(type)] = Aggregate(function, value, type)
        return column

    def _count(self, argument: Scalar | None) -> Scalar:
        total = self._finish("SUM", self._start(Aggregate("COUNT", argument, INT)))
        return s.coalesce(Op("cast", (total,), INT), _ZERO)

    def _sum(self, aggregate: Aggregate) -> Scalar:
        total: Scalar = self._start(replace(aggregate, function="SUM"))
        if aggregate.type == TERM:  # an error in one part must not be taken for a part with no values
            count = self._start(Aggregate("COUNT", aggregate.argument, INT))
            total = s.coalesce(total, s.only_if(s.not_(s.same(count, _ZERO)), _NO_NUMBER))
        return self._finish("SUM", total)

    def add(self, column: Column, aggregate: Aggregate) -> None:
        match aggregate.function:
            case "COUNT":
                self.results[column] = self._count(aggregate.argument)
            case "SUM":
                self.results[column] = self._sum(aggregate)
            case "AVG":
                self.results[column] = Op("/", (self._sum(aggregate), self._count(aggregate.argument)), TERM)
            case _:
                self.results[column] = self._finish(aggregate.function, self._start(aggregate))


def _is_divisible(aggregate: Aggregate) -> bool:
    return not aggregate.distinct and aggregate.function != "GROUP_CONCAT"


def _operands(node: Node, above: frozenset[Column]) -> Iterator[tuple[Fragment, frozenset[Column]]]:
    """Fragments whose rows are only repeated or dropped on the way up, and the columns that decide it."""
    if isinstance(node, Fragment):
        yield node, above
    elif isinstance(node, Join | LeftJoin):
        for child in node.inputs if isinstance(node, Join) else node.inputs[:1]:
            yield from _operands(child, above | s.columns_of(node.scalars))


def _swap(node: Node, old: Node, new: Node) -> Node:
    return new if node is old else node.map(lambda child: _swap(child, old, new))


def _under_join(group: Group, pushed: Pushed) -> Node | None:
    estimator = Estimator(group)
    candidates = sorted(
        _operands(group.input, s.columns_of(group.keys.values())), key=lambda x: -estimator.rows(x[0])
    )
    for fragment, deciding in candidates:
        halves, kept = _Halves(), {}
        for column, aggregate in group.aggregates.items():
            if (
                _is_divisible(aggregate)
                and s.columns_of(filter(None, [aggregate.argument])) <= fragment.columns
            ):
                halves.add(column, aggregate)
            else:
                kept[column] = aggregate
        deciding |= s.columns_of(x.argument for x in kept.values() if x.argument)
        # The keys keep their columns, so that nothing above needs to change.
        keys: dict[Column, Scalar] = {column: column for column in s.in_order(deciding & fragment.columns)}
        first = Group(fragment, keys, {column: x for x, column in halves.first.items()})
        if not keys or not all(map(_ignores_duplicates, kept.values())):
            continue
        if estimator.rows(first) < estimator.rows(fragment) * _WORTHWHILE and (smaller := pushed(first)):
            second = Group(_swap(group.input, fragment, smaller), group.keys, halves.second | kept)
            return Extend(second, halves.results) if halves.results else second
    return None


def _under_union(group: Group, union: Union, pushed: Pushed) -> Node | None:
    if not group.aggregates or not all(map(_is_divisible, group.aggregates.values())):
        return None
    halves = _Halves()
    for column, aggregate in group.aggregates.items():
        halves.add(column, aggregate)
    keys = {Column(column.type): value for column, value in group.keys.items()}
    arms = []
    for arm in union.arms:
        moved = partial(s.substitute, replacements=dict(zip(union.header, arm.values, strict=True)))
        values = {column: moved(value) for column, value in keys.items()}
        varying = {column: value for column, value in values.items() if value.columns}
        firsts = {
            column: replace(x, argument=x.argument and moved(x.argument))
            for x, column in halves.first.items()
        }
        first: Node = Group(
            arm.input, varying, firsts | {(rows := Column(INT)): Aggregate("COUNT", None, INT)}
        )
        first = pushed(first) or first
        if keys and not varying:  # no rows make no group
            first = Filter(first, (s.not_(s.same(rows, _ZERO)),))
        arms.append(Arm(first, (*(x if x in varying else value for x, value in values.items()), *firsts)))
    second = Group(
        Union((*keys, *halves.first.values()), tuple(arms)),
        dict(zip(group.keys, keys, strict=True)),
        halves.second,
    )
    return Extend(second, halves.results)


def split_aggregates(group: Group, pushed: Pushed) -> Node | None:
    """`group` is over fragments and local nodes."""
    if isinstance(group.input, Union) and not isinstance(group.input, Closure):
        return _under_union(group, group.input, pushed)
    return _under_join(group, pushed)

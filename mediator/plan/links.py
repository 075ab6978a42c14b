"""Bind joins: which fragment needs only those rows whose key another has produced."""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from mediator.plan import scalars as s
from mediator.plan.nodes import (
    UNIT,
    Binary,
    Closure,
    Exists,
    Extend,
    Filter,
    Fragment,
    Group,
    Join,
    Node,
    Rows,
    Slice,
    Union,
)
from mediator.plan.outputs import is_columnar
from mediator.plan.scalars import Scalar
from mediator.plan.uniqueness import Equalities


class Place(NamedTuple):
    """A value in each row of a leaf of the local plan."""

    leaf: Node
    value: Scalar
    tests: tuple[Scalar, ...] = ()
    """Of a provider, the local conditions that a row must meet for its value to matter."""


class Link(NamedTuple):
    """Only the consumer's rows matter whose value is one of the providers'."""

    consumer: Place
    providers: tuple[Place, ...]
    onward: Place | None = None
    """For a path, where the consumer's own rows lead: those values matter too."""


def _below(node: Node, value: Scalar) -> list[Place] | None:
    """The value, as the inputs that make it have it."""
    match node:
        case Closure():
            return None
        case Union():
            return [
                Place(arm.input, s.substitute(value, dict(zip(node.header, arm.values, strict=True))))
                for arm in node.arms
            ]
        case Group():
            return (
                [Place(node.input, s.substitute(value, node.keys))]
                if value.columns <= node.keys.keys()
                else None
            )
        case Extend():
            return [Place(node.input, s.substitute(value, node.computed))]
    passed = node.inputs[:1] if isinstance(node, Binary) and not _is_strict(value) else node.passed
    return next(([Place(child, value)] for child in passed if value.columns <= child.columns), None)


def _is_strict(value: Scalar) -> bool:
    """Whether it is NULL in a row that an outer join has padded."""
    return not value.columns.isdisjoint(s.required(value))


def _providers(node: Node, value: Scalar, tests: tuple[Scalar, ...] = ()) -> list[Place] | None:
    if not value.columns:
        return [Place(UNIT, value)] if is_columnar(value) else None
    if isinstance(node, Fragment | Rows):
        own = tuple(test for test in tests if test.columns and test.columns <= node.columns)
        return [Place(node, value, own)] if own or is_columnar(value) else None
    if (below := _below(node, value)) is None:
        return None
    tests = (*tests, *node.conditions) if isinstance(node, Filter | Join) else ()
    found = [_providers(place.leaf, place.value, tests) for place in below]
    return None if None in found else [place for places in found for place in places or ()]


def _consumers(node: Node, value: Scalar) -> Iterator[Place]:
    if isinstance(node, Fragment):
        if value.columns and not isinstance(node.plan, Slice):
            yield Place(node, value)
    elif isinstance(node, Filter | Join | Extend | Group | Union) or (
        isinstance(node, Binary) and value.columns <= node.left.columns
    ):
        for place in _below(node, value) or ():
            yield from _consumers(place.leaf, place.value)


def _links(provider: Place, consumer: Place) -> Iterator[Link]:
    if providers := _providers(*provider):
        yield from (Link(place, tuple(providers)) for place in _consumers(consumer.leaf, consumer.value))


def _frontier(node: Closure) -> Iterator[Link]:
    half = len(node.header) // 2
    first, step = node.arms
    starts = _providers(first.input, first.values[half])
    onward = _providers(step.input, step.values[half])
    if starts and onward and len(onward) == 1 and not onward[0].tests:
        for place in _consumers(step.input, step.values[0]):
            if place.leaf is onward[0].leaf:
                yield Link(place, tuple(starts), onward[0])


def find_links(root: Node) -> Iterator[Link]:
    for node in root.walk():
        if isinstance(node, Closure):
            yield from _frontier(node)
        if not isinstance(node, Join | Binary):
            continue
        both_ways = isinstance(node, Join) or (isinstance(node, Exists) and node.mode == "semi")
        equalities = Equalities(node.conditions)
        joined = dict.fromkeys(x for c in node.conditions for x in s.args_of(c, "same") if x.columns)
        places = [
            Place(child, x, node.conditions if isinstance(node, Join) else ())
            for x in joined
            for child in node.inputs
            if x.columns <= child.columns
        ]
        for provider, consumer in permutations(places, 2):
            flows = both_ways or provider.leaf is node.inputs[0]
            if (
                flows
                and provider.leaf is not consumer.leaf
                and equalities.equal(provider.value, consumer.value)
            ):
                yield from _links(provider, consumer)

"""The order of a join. `$lookup` beats a second query only for few documents that an index serves."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mediator.native.mongodb.stream import documents_read, places_of, table_of
from mediator.native.mongodb.tables import Place
from mediator.native.mongodb.values import Reading, bracket
from mediator.native.query import UnsupportedError
from mediator.plan import nodes as n
from mediator.plan import scalars as s
from mediator.plan.estimates import Estimator
from mediator.plan.scalars import Column, Scalar

# Costs in microseconds, as measured on MongoDB 8.0.
_LOOKUP, _DOCUMENT, _KEY, _TRANSFER = 60, 2, 3, 3
_QUERY, _LOCAL_JOIN = 1000, 2000
_MOST_STARTS = 3
_FEW_DOCUMENTS = 2000
"""So many may be read for want of an index."""


class Link(NamedTuple):
    ours: Scalar
    theirs: Column
    place: Place
    documents: float
    """About how many are read for each value."""
    condition: Scalar
    is_single: bool
    """Whether a document usually has one value there."""


class Step(NamedTuple):
    right: n.Node
    link: Link | None
    conditions: tuple[Scalar, ...]


def _rows(node: n.Node) -> float:
    return Estimator(node).rows(node)


def _starts(node: n.Node) -> list[n.Scan]:
    """The scans with which the plan's pipeline can start."""
    if isinstance(node, n.Scan):
        return [node]
    inputs = (
        node.inputs if isinstance(node, n.Filter | n.Join) else node.inputs[:1] * isinstance(node, n.Binary)
    )
    return [scan for child in inputs for scan in _starts(child)]


def _is_keyed(node: n.Node, scan: n.Scan, column: Column) -> bool:
    """Whether the column and the plan's constants name one document."""
    pairs = (s.args_of(condition, "same") for condition in n.flatten(node)[1])
    known = {column, *(pair[0] for pair in pairs if pair and s.is_fixed(pair[1]))}
    names = {x.field.name for x in scan.reads if x.field and x in known}
    return any(key <= names for key in scan.table.keys)


def _links(left: n.Node, right: n.Node, scan: n.Scan, condition: Scalar) -> Iterator[Link]:
    table, places, pair = table_of(scan), places_of(scan), s.args_of(condition, "same")
    for ours, theirs in (pair, pair[::-1]) if pair and table.collection.is_stored else ():
        if not (
            isinstance(theirs, Column) and theirs in places and frozenset() < ours.columns <= left.columns
        ):
            continue
        place, documents = places[theirs], table.collection.documents
        is_stored = place.path.dotted and place.path.steps[0] not in table.positions
        is_plain = place.reading is Reading.NATURAL and place.identity is None
        is_quick = place.indexed or documents * _rows(left) <= _FEW_DOCUMENTS
        if is_stored and is_plain and is_quick and bracket(place.sample.usual):
            if place.indexed:
                documents = 1 if _is_keyed(right, scan, theirs) else documents / (place.sample.distinct or 1)
            yield Link(ours, theirs, place, documents, condition, not (table.iterator or place.sample.arrays))


def _link(left: n.Node, right: n.Node, conditions: Sequence[Scalar]) -> Link | None:
    links = (x for scan in _starts(right) for c in conditions for x in _links(left, right, scan, c))
    return min(links, key=lambda link: link.documents, default=None)


def _documents(node: n.Node) -> float:
    """About how many are read to start the plan on its own."""
    match node:
        case n.Scan():
            return documents_read(node, ())
        case n.Filter(n.Scan() as scan, conditions):
            return documents_read(scan, conditions)
        case n.Join():
            return min(map(_documents, node.parts))
    return sum(map(_documents, node.inputs if isinstance(node, n.Union) else node.inputs[:1]))


def _cost(
    left: n.Node, right: n.Node, link: Link | None, conditions: Sequence[Scalar], later: int = 0
) -> float:
    """Infinite where a query of its own would be faster, with one more for each `later` part."""
    rows, alone = _rows(left), _documents(right) * _DOCUMENT
    apart = alone + _rows(right) * _TRANSFER
    if not link:  # the server keeps the result for the next document
        cost = alone + rows * (_LOOKUP + _rows(right) * _DOCUMENT)
        if any(s.args_of(x, "same") for x in _joined(left, right, conditions).conditions):
            apart = 0  # a bind join can undo more of a key's spelling than a link
    else:
        cost = rows * (_LOOKUP + link.documents * _DOCUMENT)
        apart = min(apart, rows * (_KEY + link.documents * (_DOCUMENT + _TRANSFER)))
    return cost if cost < apart + _LOCAL_JOIN + _QUERY * (1 + later) else math.inf


def _order(first: n.Node, parts: Sequence[n.Node], conditions: Sequence[Scalar]) -> tuple[float, list[Step]]:
    """The cost and the steps of a join that starts with one part, and keeps its rows few at each step."""
    left, rest, total, steps = first, [part for part in parts if part is not first], 0.0, []
    while rest and total < math.inf:
        links = {part: _link(left, part, conditions) for part in rest}
        costs = {part: _cost(left, part, link, conditions, len(rest) - 1) for part, link in links.items()}
        right = min(rest, key=lambda x: (costs[x] == math.inf, _rows(_joined(left, x, conditions))))
        rest.remove(right)
        left, total = _joined(left, right, conditions), total + costs[right]
        steps.append(Step(right, links[right], left.conditions))
        conditions = [x for x in conditions if x not in left.conditions]
    return total + _documents(first) * _DOCUMENT, steps


def _joined(left: n.Node, right: n.Node, conditions: Sequence[Scalar]) -> n.Join:
    return n.Join((left, right), tuple(x for x in conditions if x.columns <= left.columns | right.columns))


def best_order(
    parts: Sequence[n.Node], conditions: Sequence[Scalar], start: Column | None
) -> tuple[n.Node, list[Step]]:
    """The part to start with, which reads `start` if that is given, and the steps after it."""
    own = [
        n.select([part], (x for x in conditions if x.columns and x.columns <= part.columns)) for part in parts
    ]
    shared = [x for x in conditions if not any(x.columns <= part.columns for part in parts)]
    firsts = [part for part in own if start in part.columns] or sorted(own, key=_rows)[:_MOST_STARTS]
    orders = {first: _order(first, own, shared) for first in firsts}
    cost, steps = orders[first := min(firsts, key=lambda part: orders[part][0])]
    if cost == math.inf:
        raise UnsupportedError
    return first, steps


def link_for(node: n.Binary) -> Link | None:
    """None if the two sides have no condition."""
    link = _link(node.left, node.right, node.conditions)
    if (node.conditions and not link) or _cost(node.left, node.right, link, ()) == math.inf:
        raise UnsupportedError
    return link

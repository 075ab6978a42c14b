"""Joins as `$lookup`, which beats a second query only for few documents that an index serves."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from mediator.native.mongodb import expressions
from mediator.native.mongodb.literals import converted
from mediator.native.mongodb.paths import Path
from mediator.native.mongodb.probes import only_kinds
from mediator.native.mongodb.scope import BOOL, INT, STRING, Scope, Value
from mediator.native.mongodb.stream import Stream, computed, documents_read, places_of, table_of
from mediator.native.mongodb.tables import Document, Place
from mediator.native.mongodb.values import NUMBERS, Reading, bracket
from mediator.native.query import UnsupportedError
from mediator.plan import nodes as n
from mediator.plan import scalars as s
from mediator.plan.estimates import Estimator
from mediator.plan.scalars import Column, Scalar
from mediator.terms.types import TEXT

Build: TypeAlias = Callable[[n.Node, Column | None], Stream]
"""The pipeline for a plan, starting with the scan that reads the column, if one is given."""

# Costs in microseconds, as measured on MongoDB 8.0.
_LOOKUP, _DOCUMENT, _KEY, _TRANSFER = 60, 2, 3, 3
_QUERY = 3000
"""Of one more query, and of the local engine's join."""
_MOST_STARTS = 3
_FEW_DOCUMENTS = 2000
"""So many may be read for want of an index."""
_ONE_SPELLING = (INT, STRING, {"objectId"})


class _Link(NamedTuple):
    ours: Scalar
    theirs: Column
    place: Place
    documents: float
    """About how many are read for each value."""
    condition: Scalar
    is_single: bool
    """Whether a document usually has one value there."""


class _Step(NamedTuple):
    right: n.Node
    link: _Link | None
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


def _link(left: n.Node, right: n.Node, conditions: Sequence[Scalar]) -> _Link | None:
    links = []
    for scan in _starts(right):
        table, places = table_of(scan), places_of(scan)
        is_small = table.collection.documents * _rows(left) <= _FEW_DOCUMENTS
        for condition in conditions if table.collection.is_stored else ():
            pair = s.args_of(condition, "same")
            for ours, theirs in (pair, pair[::-1]) if pair else ():
                if (
                    isinstance(theirs, Column)
                    and theirs in places
                    and ours.columns
                    and ours.columns <= left.columns
                ):
                    place = places[theirs]
                    is_stored = place.path.dotted and place.path.steps[0] not in table.positions
                    is_plain = place.reading is Reading.NATURAL and place.identity is None
                    if is_stored and is_plain and (place.indexed or is_small) and bracket(place.sample.usual):
                        share = 1 / (place.sample.distinct or 1) if place.indexed else 1
                        documents = table.collection.documents * share
                        is_single = not (table.iterator or place.sample.arrays)
                        links.append(_Link(ours, theirs, place, documents, condition, is_single))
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


def _cost(left: n.Node, right: n.Node, link: _Link | None, conditions: Sequence[Scalar]) -> float:
    """Infinite where a query of its own would be faster."""
    rows, alone = _rows(left), _documents(right) * _DOCUMENT
    apart = alone + _rows(right) * _TRANSFER
    if not link:  # the server keeps the result for the next document
        cost = alone + rows * (_LOOKUP + _rows(right) * _DOCUMENT)
        if any(s.args_of(x, "same") for x in _joined(left, right, conditions).conditions):
            apart = 0  # a bind join can undo more of a key's spelling than a link
    else:
        cost = rows * (_LOOKUP + link.documents * _DOCUMENT)
        apart = min(apart, rows * (_KEY + link.documents * (_DOCUMENT + _TRANSFER)))
    return cost if cost < apart + _QUERY else math.inf


def _order(first: n.Node, parts: Sequence[n.Node], conditions: Sequence[Scalar]) -> tuple[float, list[_Step]]:
    """The cost and the steps of a join that starts with one part, and keeps its rows few at each step."""
    left, rest, total, steps = first, [part for part in parts if part is not first], 0.0, []
    while rest and total < math.inf:
        links = {part: _link(left, part, conditions) for part in rest}
        costs = {part: _cost(left, part, link, conditions) for part, link in links.items()}
        right = min(rest, key=lambda x: (costs[x] == math.inf, _rows(_joined(left, x, conditions))))
        rest.remove(right)
        left, total = _joined(left, right, conditions), total + costs[right]
        steps.append(_Step(right, links[right], left.conditions))
        conditions = [x for x in conditions if x not in left.conditions]
    return total + _documents(first) * _DOCUMENT, steps


def _local_value(value: Value, link: _Link, scope: Scope) -> Value:
    """What the server finds equal to each value of the other side's usual kinds that is the same as ours."""
    theirs = link.place.sample.usual
    if not value.label and bracket(value.kinds) == bracket(theirs):
        return value
    if link.ours.type != TEXT:
        raise UnsupportedError
    if theirs == STRING:
        return scope.string(value)
    if theirs not in (INT, {"objectId"}):
        raise UnsupportedError
    return replace(
        converted(scope.string(value), frozenset({"decimal"}) if theirs <= NUMBERS else theirs), nullable=True
    )


def _lookup(stream: Stream, inner: Stream, link: _Link | None) -> tuple[Document, _Link | None]:
    """The stage, which is yet to be added, and the link if it holds for each document of the usual kind."""
    if stream.collated or inner.collated:
        raise UnsupportedError
    lookup: Document = {"from": inner.collection.name, "as": next(stream.names)}
    if link:
        scope = stream.scope([link.ours])
        as_stored = expressions.value(link.ours, scope)
        value, kinds = _local_value(as_stored, link, scope), bracket(link.place.sample.usual)
        assert kinds
        stream.check(scope)
        # Null would find every document that lacks the field. The probe shows that none has this instead.
        key = (
            {"$ifNull": [value.expression, "" if kinds == BOOL else False]}
            if value.nullable
            else value.expression
        )
        lookup |= {"localField": stream.path_to(key), "foreignField": str(link.place.path)}
        stream.probes.append(only_kinds(inner.collection.name, str(link.place.path), kinds))
        if link.is_single and as_stored == value and value.kinds == link.place.sample.usual in _ONE_SPELLING:
            return lookup, link
    return lookup, None


def _add(stream: Stream, lookup: Document, inner: Stream) -> str:
    stream.stages.append(
        {
            "$lookup": lookup
            | ({"pipeline": inner.stages} if inner.stages or "localField" not in lookup else {})
        }
    )
    stream.probes += inner.probes
    return str(lookup["as"])


def _unwind(stream: Stream, name: str, inner: Stream, *, optional: bool) -> None:
    kept = {"path": f"${name}", "preserveNullAndEmptyArrays": True}
    stream.stages.append({"$unwind": kept if optional else f"${name}"})
    for column, place in inner.places.items():
        stream.places[column] = replace(place, path=Path((name, *place.path.steps)), indexed=False)
    stream.guarded |= inner.guarded
    stream.present |= set() if optional else inner.present


def join(parts: Sequence[n.Node], conditions: Sequence[Scalar], start: Column | None, build: Build) -> Stream:
    own = [
        n.select([part], (x for x in conditions if x.columns and x.columns <= part.columns)) for part in parts
    ]
    shared = [x for x in conditions if not any(x.columns <= part.columns for part in parts)]
    firsts = [part for part in own if start in part.columns] or sorted(own, key=_rows)[:_MOST_STARTS]
    orders = {first: _order(first, own, shared) for first in firsts}
    cost, steps = orders[first := min(firsts, key=lambda part: orders[part][0])]
    if cost == math.inf:
        raise UnsupportedError
    stream = build(first, start)
    stream.filter([x for x in conditions if not x.columns])  # once, and not in each `$lookup` again
    for step in steps:
        _join(stream, step, build)
    return stream


def _join(stream: Stream, step: _Step, build: Build) -> None:
    """The server parses an inner pipeline anew for each document, so a scan's tests come after it."""
    right, link, tests = step
    parts, own = n.flatten(right)
    if link and len(parts) == 1 and isinstance(scan := parts[0], n.Scan):
        inner, rest, decided = Stream.narrowed(scan, own, stream.names, link.theirs)
    else:
        inner, rest, decided = build(right, link and link.theirs), [], []
    lookup, exact = _lookup(stream, inner, link)
    _unwind(stream, _add(stream, lookup, inner), inner, optional=False)
    if exact:
        tests, decided = tuple(x for x in tests if x != exact.condition), [*decided, exact.theirs]
        stream.present |= s.present([exact.condition])
    stream.filter([*rest, *tests], decided)


def _joined(left: n.Node, right: n.Node, conditions: Sequence[Scalar]) -> n.Join:
    return n.Join((left, right), tuple(x for x in conditions if x.columns <= left.columns | right.columns))


def correlated(node: n.Binary, start: Column | None, build: Build) -> Stream:
    """OPTIONAL and EXISTS."""
    link = _link(node.left, node.right, node.conditions)
    if (node.conditions and not link) or _cost(node.left, node.right, link, ()) == math.inf:
        raise UnsupportedError
    stream = build(node.left, start)
    inner = build(node.right, link and link.theirs)
    lookup, exact = _lookup(stream, inner, link)
    conditions = [x for x in node.conditions if not (exact and x == exact.condition)]
    if exact and isinstance(node, n.Exists) and node.mode == "semi":
        moved = {x: s.substitute(x, {exact.theirs: exact.ours}) for x in conditions if s.args_of(x, "same")}
        moved = {x: y for x, y in moved.items() if y.columns <= node.left.columns}
        stream.filter(list(moved.values()))
        conditions = [x for x in conditions if x not in moved]
    ours = s.in_order(s.columns_of(conditions) & node.left.columns)
    scope = stream.scope(ours)
    values = [scope.column(column) for column in ours]
    stream.check(scope)
    if values:
        lookup["let"] = {f"v{place}": value.expression for place, value in enumerate(values)}
    outer = {
        x: replace(value, expression=f"$$v{place}")
        for place, (x, value) in enumerate(zip(ours, values, strict=True))
    }
    inner.filter(conditions, [exact.theirs] if exact else (), outer)
    if not isinstance(node, n.Exists):
        _unwind(stream, _add(stream, lookup, inner), inner, optional=True)
        return stream
    inner.stages += {"$limit": 1}, {"$project": {"_id": 1}}
    name = _add(stream, lookup, inner)
    if isinstance(node.mode, Column):
        mark = Value({"$ne": [f"${name}", []]}, BOOL, nullable=False)
        stream.places[node.mode] = computed(stream.path_to(mark.expression), mark)
    else:
        stream.stages.append({"$match": {name: {"$size": int(node.mode == "semi")}}})
    return stream

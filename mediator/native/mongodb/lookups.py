"""Joins, OPTIONAL and EXISTS as `$lookup`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias

from mediator.native.mongodb import expressions
from mediator.native.mongodb.join_order import Link, Step, best_order, link_for
from mediator.native.mongodb.literals import converted
from mediator.native.mongodb.paths import Path
from mediator.native.mongodb.probes import only_kinds
from mediator.native.mongodb.scope import BOOL, INT, STRING, Scope, Value
from mediator.native.mongodb.stream import Stream, computed
from mediator.native.mongodb.tables import Document
from mediator.native.mongodb.values import NUMBERS, bracket
from mediator.native.query import UnsupportedError
from mediator.plan import nodes as n
from mediator.plan import scalars as s
from mediator.plan.scalars import Column, Scalar
from mediator.terms.types import TEXT

Build: TypeAlias = Callable[[n.Node, Column | None], Stream]
"""The pipeline for a plan, starting with the scan that reads the column, if one is given."""

_ONE_SPELLING = (INT, STRING, {"objectId"})


def _local_value(value: Value, link: Link, scope: Scope) -> Value:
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


def _lookup(stream: Stream, inner: Stream, link: Link | None) -> tuple[Document, Link | None]:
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
    first, steps = best_order(parts, conditions, start)
    stream = build(first, start)
    stream.filter([x for x in conditions if not x.columns])  # once, and not in each `$lookup` again
    for step in steps:
        _join(stream, step, build)
    return stream


def _inner(
    stream: Stream, right: n.Node, link: Link | None, build: Build
) -> tuple[Stream, list[Scalar], list[Column]]:
    """A lookup's own pipeline, and the arguments for the `filter` that must follow."""
    parts, conditions = n.flatten(right)
    if link and len(parts) == 1 and isinstance(scan := parts[0], n.Scan):
        return Stream.narrowed(scan, conditions, stream.names, link.theirs)
    return build(right, link and link.theirs), [], []


def _join(stream: Stream, step: Step, build: Build) -> None:
    """The server parses an inner pipeline anew for each document, so a scan's tests come after it."""
    right, link, tests = step
    inner, rest, decided = _inner(stream, right, link, build)
    lookup, exact = _lookup(stream, inner, link)
    _unwind(stream, _add(stream, lookup, inner), inner, optional=False)
    if exact:
        tests, decided = tuple(x for x in tests if x != exact.condition), [*decided, exact.theirs]
        stream.present |= s.present([exact.condition])
    stream.filter([*rest, *tests], decided)


def correlated(node: n.Binary, start: Column | None, build: Build) -> Stream:
    """OPTIONAL and EXISTS."""
    link = link_for(node)
    stream = build(node.left, start)
    inner, rest, decided = _inner(stream, node.right, link, build)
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
    inner.filter([*rest, *conditions], [*decided, exact.theirs] if exact else decided, outer)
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

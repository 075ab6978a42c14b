"""Plans as pipelines that group, sort and join. Each is exact, or fails before its first row is used."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from mediator.native.mongodb import expressions, lookups
from mediator.native.mongodb.grouping import group
from mediator.native.mongodb.probes import Probe, only_kinds
from mediator.native.mongodb.scope import merged
from mediator.native.mongodb.stream import Stream, computed, or_null
from mediator.native.mongodb.template import NATIVE, hole
from mediator.native.mongodb.values import bracket
from mediator.native.query import UnsupportedError
from mediator.plan import nodes as n
from mediator.plan import scalars as s
from mediator.plan.estimates import Estimator
from mediator.plan.parameters import Fixed, derive
from mediator.plan.rewrite.push_slices import end_of
from mediator.plan.scalars import Column

MOST_ROWS = 50_000
"""Of a group or a sort. With more, the local engine is faster, even counting the transfer."""
MOST_ARMS = 200
_MOST_SORT_KEYS = 31
_INDEX_SHARE = 0.05
"""An index gives the order unless the filters keep less than this share of the documents."""


def _count(rows: int) -> int:
    return min(max(rows, 1), 2**62)


def _unless_zero(rows: int) -> Any:
    return {} if rows else {"$expr": False}


class Pipelines:
    def __init__(self) -> None:
        self._names: Iterator[str] = (f"~{number}" for number in count(100))

    def build(self, node: n.Node, start: Column | None = None) -> Stream:
        match node:
            case n.Scan() | n.Filter() | n.Join():
                parts, conditions = n.flatten(node)
                if len(parts) > 1:
                    return lookups.join(parts, conditions, start, self.build)
                if not parts:
                    raise UnsupportedError
                if isinstance(parts[0], n.Scan):
                    return Stream.of(parts[0], conditions, self._names, start)
                (stream := self.build(parts[0], start)).filter(conditions)
            case n.Binary():
                return lookups.correlated(node, start, self.build)
            case n.Group():
                estimator = Estimator(node)
                members = (x.argument for x in node.aggregates.values() if x.distinct and x.argument)
                held = [
                    min(estimator.rows(node.input), estimator.distinct(x) * estimator.rows(node))
                    for x in members
                ]
                if max([estimator.rows(node), *held]) > MOST_ROWS:
                    raise UnsupportedError
                group(stream := self.build(node.input), node)
            case n.Extend():
                stream = self._extend(node)
            case n.Slice():
                stream = self.first(node, counted=True)
                if node.offset:
                    stream.stages.append({"$skip": hole(node.offset)})
                if node.limit:
                    stream.stages.append({"$match": hole(derive(_unless_zero, NATIVE, node.limit), "{}")})
            case n.Union() if not isinstance(node, n.Closure):
                stream = self._union(node)
            case _:
                raise UnsupportedError
        return stream

    def _extend(self, node: n.Extend) -> Stream:
        stream = self.build(node.input)
        scope = stream.scope(node.scalars)
        values = {column: expressions.value(scalar, scope) for column, scalar in node.computed.items()}
        stream.check(scope)
        stream.places |= {x: computed(stream.path_to(or_null(value)), value) for x, value in values.items()}
        return stream

    def first(self, node: n.Slice, *, counted: bool = False) -> Stream:
        """In order, as far as the slice's end. Unless `counted`, a document may stand for several rows."""
        order = [key for key in node.order if key.value.columns]
        if len(order) > _MOST_SORT_KEYS or (order and Estimator(node).rows(node) > MOST_ROWS):
            raise UnsupportedError
        stream = self.build(node.input)
        scope = stream.counting_scope(node.scalars) if counted else stream.scope(node.scalars)
        values = [expressions.ordered(key.value, scope) for key in order]
        stream.check(scope)
        directions: dict[str, int] = {}
        for key, value in zip(order, values, strict=True):
            directions.setdefault(stream.path_to(value.expression), -1 if key.descending else 1)
        if probe := len(values) == 1 and not values[0].nullable and _index_probe(node, stream, *directions):
            stream.probes.append(probe)
        elif directions:  # no index gives this order, so each document is tested before the first comes out
            directions["~none"] = 1
        stream.stages += [{"$sort": directions}] if directions else []
        if node.limit:
            end: Fixed = derive(_count, NATIVE, end_of(node.offset, node.limit))
            stream.stages.append({"$limit": hole(end)})
        return stream

    def _union(self, node: n.Union) -> Stream:
        if len(node.arms) > MOST_ARMS:
            raise UnsupportedError
        names = [next(self._names) for _ in node.header]
        streams, rows = [], []
        for arm in node.arms:
            streams.append(stream := self.build(arm.input))
            scope = stream.counting_scope(arm.values)
            rows.append(values := [expressions.value(scalar, scope) for scalar in arm.values])
            stream.check(scope)
            stream.stages.append({"$replaceWith": dict(zip(names, map(or_null, values), strict=True))})
        first, *rest = streams
        for stream in rest:
            if stream.collection.collation != first.collection.collation:
                raise UnsupportedError
            first.stages.append({"$unionWith": {"coll": stream.collection.name, "pipeline": stream.stages}})
            first.probes += stream.probes
        columns = zip(node.header, names, zip(*rows, strict=True), strict=True)
        first.places = {column: computed(name, merged(None, values)) for column, name, values in columns}
        first.present = set()
        return first


def _index_probe(node: n.Slice, stream: Stream, path: str) -> Probe | None:
    """An index gives the first documents at once, and shows that no later one belongs before them."""
    parts, _ = n.flatten(node.input)
    (column,) = s.in_order(node.order[0].value.columns)[:1] or (None,)
    if not (node.limit and column and len(parts) == 1 and isinstance(scan := parts[0], n.Scan)):
        return None
    place = stream.places[column]
    if not place.indexed or place.path.dotted != path or any("$unwind" in stage for stage in stream.stages):
        return None
    kinds = bracket(place.sample.usual)
    if not kinds or Estimator(node).rows(node.input) < scan.table.rows * _INDEX_SHARE:
        return None
    return only_kinds(stream.collection.name, path, kinds, ordered=True)

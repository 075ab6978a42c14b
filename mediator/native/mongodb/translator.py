"""Plans as aggregation pipelines."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from mediator.native.mongodb.evaluation import can_evaluate, is_cheap
from mediator.native.mongodb.filters import ODD, Recheck, filtered
from mediator.native.mongodb.matching import by_columns, presence
from mediator.native.mongodb.pipelines import MOST_ARMS, MOST_ROWS, Pipelines
from mediator.native.mongodb.probes import Probe, always_there, no_arrays, only_kinds
from mediator.native.mongodb.query import PART, MongoQuery, Reader, union_with
from mediator.native.mongodb.stream import Stream, is_always_there, places_of, table_of
from mediator.native.mongodb.tables import Collection, Document, Place
from mediator.native.query import UnsupportedError
from mediator.plan import nodes as n
from mediator.plan import scalars as s
from mediator.plan.estimates import Estimator
from mediator.plan.parameters import Fixed, observe
from mediator.plan.rewrite.push_slices import end_of
from mediator.plan.scalars import Column, Scalar

_FEW_ROWS = 2000
"""For so many, computing in the client beats starting the local engine."""
_MOST_JOINED = 10_000
"""A `$lookup` that gives more documents was a bad choice, and is given up."""
_SHORT_SLICE = 10_000
_MANY_ROWS = 10_000
_SMALL_DOCUMENT, _FEW_UNREAD = 200, 2
"""In bytes and in fields. Projecting such a document costs the server more than sending it."""


class MongoTranslator:
    def supports(self, node: n.Node) -> bool:
        try:
            writer = _Writer()
            writer.root(node, s.in_order(node.columns))
        except UnsupportedError:
            return False
        return not writer.is_slow

    def translate(self, node: n.Node, columns: tuple[Column, ...]) -> MongoQuery:
        plain = _query(node, columns, _Writer())
        if plain.most_held or plain.lists or plain.rows < _MANY_ROWS:
            return plain
        lean = _query(node, columns, _Writer(lean=True))
        return lean if lean.probes == plain.probes else replace(lean, otherwise=plain)


def _query(node: n.Node, columns: tuple[Column, ...], writer: "_Writer") -> MongoQuery:
    writer.root(node, columns)
    first, *rest = writer.parts
    pipeline = first.pipeline(0 if rest else None)
    pipeline += (union_with(x.collection.name, x.pipeline(place)) for place, x in enumerate(rest, 1))
    is_join = any(isinstance(part, n.Join | n.Binary) for part in node.walk())
    return MongoQuery(
        first.collection.name,
        pipeline,
        tuple(dict.fromkeys([*_key_probes(node), *writer.probes])),
        tuple(tuple(part.readers) for part in writer.parts),
        _rows(node),
        max(table_of(x).collection.size for x in node.walk() if isinstance(x, n.Scan)),
        (_MOST_JOINED if is_join else 2 * MOST_ROWS) if writer.may_fail else 0,
        writer.offset,
        writer.limit,
    )


def _key_probes(root: n.Node) -> Iterator[Probe]:
    flat: dict[str, set[str]] = {}
    for scan in (node for node in root.walk() if isinstance(node, n.Scan)):
        name = table_of(scan).collection.name
        for place in places_of(scan).values():
            if place.indexed and place.only:
                yield only_kinds(name, str(place.path), place.only, is_key=True)
            if place.flat_index:
                flat.setdefault(name, set()).add(place.flat_index)
    yield from (no_arrays(name, sorted(indexes)) for name, indexes in flat.items())


def _rows(node: n.Node) -> float:
    return Estimator(node).rows(node)


def _is_short(rows: int) -> bool:
    return rows <= _SHORT_SLICE


def _projection(places: Iterable[Place]) -> Document | None:
    """None where the server can't name a field that is read."""
    paths = {place.path.names for place in places}
    paths |= {(*x.path.names[:-1], name) for x in places for name in x.identity or ()}
    if () in paths:
        return None
    shortest = (path for path in sorted(paths) if not any(path[:end] in paths for end in range(1, len(path))))
    kept = {".".join(path): 1 for path in shortest} or {"_id": 1}
    return kept if any(path.partition(".")[0] == "_id" for path in kept) else {"_id": 0} | kept


@dataclass
class _Part:
    """Documents that several arms of a union may share."""

    collection: Collection
    stages: list[Document]
    odd: Any = None
    readers: list[Reader] = field(default_factory=list, compare=False)
    fields: frozenset[str] | None = None
    """Those of the sample, if the documents may be sent whole."""

    def pipeline(self, number: int | None) -> list[Document]:
        added = {} if self.odd is None else {ODD: self.odd}
        added |= {} if number is None else {PART: {"$literal": number}}
        places = [place for reader in self.readers for place in reader.places.values()]
        read = {place.path.steps[0] for place in places}
        is_whole = self.fields is not None and not added and len(self.fields - read) <= _FEW_UNREAD
        if not is_whole and (projection := _projection(places)) is not None:
            return [*self.stages, {"$project": projection | added}]
        return [*self.stages, {"$set": added}] if added else list(self.stages)


class _Writer:
    """The client takes the top of a plan, as far as it works row by row, and the server the rest."""

    def __init__(self, *, lean: bool = False) -> None:
        """`lean` is for long results. An index is then asked whether a key is in each document."""
        self._lean = lean
        self.parts: list[_Part] = []
        self.probes: list[Probe] = []
        self.offset: Fixed | None = None
        self.limit: Fixed | None = None
        self.may_fail = False
        self.is_slow = False
        """Whether the client would do what the local engine does faster."""
        self._pipelines = Pipelines()

    def root(self, node: n.Node, outputs: Sequence[Scalar]) -> None:
        while isinstance(node, n.Extend):
            outputs = self._moved(outputs, node.computed, node)
            node = node.input
        if not isinstance(node, n.Slice):
            self._add(node, outputs)
            return
        self.offset, self.limit = node.offset, node.limit
        if node.order:
            self._add_stream(self._pipelines.first(node), outputs)
            return
        is_plain = not any(isinstance(part, n.Union | n.Extend) for part in node.walk())
        if node.limit and is_plain and observe(_is_short, end_of(node.offset, node.limit)):
            with suppress(UnsupportedError):
                self._add_stream(self._pipelines.first(node), outputs)
                return
        self._add(node.input, outputs)

    def _moved(
        self, outputs: Sequence[Scalar], values: Mapping[Column, Scalar], node: n.Node
    ) -> list[Scalar]:
        moved = [_substituted(output, values) for output in outputs]
        if not all(map(can_evaluate, moved)):
            raise UnsupportedError
        self.is_slow |= not all(map(is_cheap, values.values())) and _rows(node) > _FEW_ROWS
        return moved

    def _add(self, node: n.Node, outputs: Sequence[Scalar]) -> None:
        parts, conditions = n.flatten(node)
        if isinstance(node, n.Extend):
            self._add(node.input, self._moved(outputs, node.computed, node))
        elif isinstance(node, n.Union) and not isinstance(node, n.Closure):
            for arm in node.arms:
                self._add(
                    arm.input, self._moved(outputs, dict(zip(node.header, arm.values, strict=True)), node)
                )
        elif len(parts) == 1 and isinstance(scan := parts[0], n.Scan):
            self._add_scan(scan, conditions, outputs)
        else:
            self._add_stream(self._pipelines.build(node), outputs)

    def _add_scan(self, scan: n.Scan, conditions: Sequence[Scalar], outputs: Sequence[Scalar]) -> None:
        for group in by_columns(conditions) if self._lean else ():
            if (column := presence(group)) and column not in s.columns_of(outputs):
                place, collection = places_of(scan)[column], table_of(scan).collection
                if is_always_there(column, place, collection):
                    self.probes.append(always_there(collection.name, str(place.path)))
                    conditions = [x for x in conditions if x not in group]
        stages, odd, rechecks, untouched = filtered(scan, conditions)
        if not all(can_evaluate(recheck.condition) for recheck in rechecks):
            raise UnsupportedError
        if untouched:
            self.is_slow |= _rows(n.select([scan], (x for x in conditions if x not in untouched))) > _FEW_ROWS
        part = _Part((table := table_of(scan)).collection, stages, odd)
        if self._lean and 0 < table.collection.size <= _SMALL_DOCUMENT:
            part.fields = frozenset(table.samples)
        self._read(part, places_of(scan), rechecks, outputs)

    def _add_stream(self, stream: Stream, outputs: Sequence[Scalar]) -> None:
        self.may_fail = True
        self.probes += stream.probes
        self._read(_Part(stream.collection, stream.stages), stream.places, (), outputs)

    def _read(
        self,
        part: _Part,
        places: Mapping[Column, Place],
        rechecks: Sequence[Recheck],
        outputs: Sequence[Scalar],
    ) -> None:
        """A column that is not asked for is still read if it may multiply the rows."""
        used = s.columns_of([*outputs, *(recheck.condition for recheck in rechecks)])
        read = {
            x: at for x, at in places.items() if x in used or (x.field and x.field.many and not at.checked)
        }
        if part not in self.parts:
            self.parts.append(part)
        if len(self.parts) > MOST_ARMS or part.collection.collation != self.parts[0].collection.collation:
            raise UnsupportedError
        self.parts[self.parts.index(part)].readers.append(Reader(read, tuple(rechecks), tuple(outputs)))


def _substituted(scalar: Scalar, values: Mapping[Column, Scalar]) -> Scalar:
    """With no simplifying, which might look at a constant after planning has ended."""
    if isinstance(scalar, s.Op):
        return s.Op(scalar.name, tuple(_substituted(x, values) for x in scalar.args), scalar.type)
    return values.get(scalar, scalar) if isinstance(scalar, Column) else scalar

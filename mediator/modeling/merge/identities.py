"""Which classes of two sources have the same individuals under the same keys, and so share their IRIs."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from mediator.modeling.bootstrap.keys import adopt_key, can_identify
from mediator.modeling.bootstrap.reading import Row
from mediator.modeling.merge.context import Context
from mediator.modeling.merge.decisions import SAME_KEYS
from mediator.modeling.merge.identifiers import ENOUGH_VALUES, PLAIN, PROBES, Column, Overlap, overlap
from mediator.sources.inventory import Attribute, Relation

Pair = tuple[Relation, Relation]

_FEWEST_ROWS = 3
_MOST_HOLDERS = 10
"""A value that more relations have points at no pair of them."""
_MOST_KEYS, _MOST_COMPARED = 4, 60
_NOT_LETTERS = re.compile(r"[\W_]+")


class _Evidence(NamedTuple):
    is_sure: bool
    agreeing: int
    share: float
    keys: tuple[Column, Column]
    reason: str
    is_respelt: bool


def _folded(value: str | None) -> str | None:
    return _NOT_LETTERS.sub(" ", value.casefold()).strip() or None if value else None


def _digits(text: str) -> set[str]:
    return {run.lstrip("0") for run in re.findall(r"[0-9]+", text)}


def _follows_key(rows: Sequence[tuple[str, str]]) -> bool:
    """As do `User 7`, and a position of 70, in the row whose key is 7."""
    if sum(bool(_digits(key) & _digits(value)) for key, value in rows) > 0.8 * len(rows):
        return True
    numbers = [[re.findall(r"[0-9]{1,18}", text) for text in row] for row in rows]
    if not all(key and value for key, value in numbers):
        return False
    (x0, y0), (x1, y1), *others = ((int(key[-1]), int(value[-1])) for key, value in numbers)
    return y0 != y1 and all((x - x0) * (y1 - y0) == (y - y0) * (x1 - x0) for x, y in others)


def _agreement(keys: Sequence[str], ours: Row, theirs: Row) -> float | None:
    """How often two columns are equal on the same rows. None if that could be chance, or the key again."""
    rows = [(key, a, b) for key, a, b in zip(keys, ours, theirs, strict=True) if a and b]
    if len(rows) < _FEWEST_ROWS:
        return None
    here, there = Counter(a for _, a, _ in rows), Counter(b for *_, b in rows)
    is_varied = all(max(side.values()) <= max(1, len(rows) / 3) for side in (here, there))
    is_counted = _follows_key([(key, a) for key, a, _ in rows])
    return sum(a == b for _, a, b in rows) / len(rows) if is_varied and not is_counted else None


class Identities:
    def __init__(self, context: Context, alike: Collection[frozenset[str]]) -> None:
        """`alike` are the pairs of classes and of properties that seem to mean the same."""
        self._context, self._alike = context, alike
        self._keys = {x: list(self._keys_of(x))[:_MOST_KEYS] for x in context.relations if _can_share(x)}
        self._shared: dict[Relation, Column] = {}
        self.merged: list[Pair] = []
        self.agreeing: set[frozenset[str]] = set()
        """The pairs of properties that have the same values under the same keys."""

    def _keys_of(self, relation: Relation) -> Iterator[Column]:
        columns = [self._context.columns[x] for x in relation.attributes if x in self._context.columns]
        yield from (column for column in columns if column.is_key and can_be_key(column))
        linked = {x for link in relation.links for x in link.attributes}
        for column in columns if relation.kind != "class" else ():
            looks_it = (column.attribute,) in relation.unique or column.is_own or _is_code(column)
            if looks_it and can_be_key(column) and not column.is_key and column.attribute not in linked:
                yield column

    def _suspects(self) -> Iterator[Pair]:
        """Those that have a key's value in common, or else the same text under the same key."""
        holders: dict[object, dict[Relation, None]] = defaultdict(dict)
        for relation, keys in self._keys.items():
            texts = [x for x in relation.shown if not x.many and x.datatype.endswith("string")]
            for key in keys:
                for value in key.values if key.is_distinctive else ():
                    holders[value][relation] = None
                for other in (x for x in texts if x is not key.attribute and not key.is_distinctive):
                    for own, text in zip(key.attribute.values[:PROBES], other.values, strict=False):
                        if own and text:
                            holders[frozenset(_digits(own)) or own, _folded(text)][relation] = None
        pairs = Counter(
            pair for own in holders.values() if len(own) <= _MOST_HOLDERS for pair in combinations(own, 2)
        )
        return (pair for pair, count in pairs.items() if count >= _FEWEST_ROWS)

    def _is_alike(self, a: Relation, b: Relation) -> bool:
        classes = self._context.vocabulary.classes
        return frozenset((classes[a].iri, classes[b].iri)) in self._alike

    def _compare(
        self, key: Column, others: Sequence[Attribute], found: Overlap
    ) -> tuple[list[str], list[str]]:
        """The columns that agree on the shared rows, and those that should but don't."""
        concepts = self._context.vocabulary.attributes
        places = {value: place for place, value in enumerate(key.attribute.values) if value in found.rows}
        shared = [value for value in found.rows if value in places]
        theirs = [[_folded(found.rows[x][n]) for x in shared] for n in range(len(others))]
        agreeing, differing = [], []
        for own in _compared(key):
            ours = [_folded(own.values[places[value]]) for value in shared]
            for other, values in zip(others, theirs, strict=True):
                is_alike = (pair := frozenset((concepts[own].iri, concepts[other].iri))) in self._alike
                if not is_alike and set(ours).isdisjoint(values):
                    continue
                if (rate := _agreement(shared, ours, values)) is not None and rate >= 0.8:
                    agreeing.append(own.name)
                    self.agreeing.add(pair)
                elif rate is not None and rate < 0.3 and is_alike:
                    differing.append(own.name)
        return list(dict.fromkeys(agreeing)), [name for name in differing if name not in agreeing]

    async def _weigh(self, a: Column, b: Column) -> _Evidence | None:
        ours, theirs = sorted((a, b), key=lambda column: column.relation.rows)
        others = _compared(theirs)
        found = await overlap(self._context.reader, ours, theirs, others)
        if not found.rows:
            return None
        agreeing, differing = self._compare(ours, others, found)
        is_alike = self._is_alike(a.relation, b.relation)
        is_telling = (
            a.is_distinctive and b.is_distinctive and found.share >= 0.5 and len(found.rows) >= ENOUGH_VALUES
        )
        # `patient_id` as the key of `insurance` refers to a patient, and does not make it one.
        is_telling &= all(x.is_own or not x.name.is_marked for x in (a, b))
        is_telling &= not found.is_respelt or PLAIN in (a.spelling, b.spelling)
        reason = f"{len(found.rows)} of {found.tried} sampled values of {ours} are in {theirs}"
        if agreeing:
            reason += f", and those rows agree on {', '.join(agreeing)}"
        if differing:
            reason += f", but those rows differ in {', '.join(differing)}"
        if not (agreeing or is_telling):
            if differing or not is_alike or not all(x.is_key or x.is_own for x in (a, b)):
                return None
            reason += ", which may be chance" if a.is_distinctive else ", but any two counters overlap"
        is_copy = len(agreeing) >= max(2, min(len(_compared(ours)), len(others)) / 2)
        is_sure = (is_alike or is_copy) and len(agreeing) + is_telling > len(differing)
        is_sure &= len(found.rows) >= ENOUGH_VALUES or found.share == 1
        if not (is_sure or is_alike or (agreeing and not differing) or is_telling):
            return None
        return _Evidence(is_sure, len(agreeing), found.share, (a, b), reason, found.is_respelt)

    async def _share(self, a: Column, b: Column, *, is_respelt: bool) -> str:
        """Returns why not, if it can't."""
        context = self._context
        for column in (a, b):
            if not _can_share(column.relation) or self._shared.get(column.relation, column) is not column:
                return f"{column.relation.name} takes its IRIs from elsewhere"
            if not (column.is_key or await context.reader.is_key(column.relation, (column.attribute,))):
                return f"{column} is not a key: some rows lack it or share it"
        first, second = sorted((context.leader(x.relation) for x in (a, b)), key=self._precedence)
        if second.kind == "class" and first is not second:
            return "both have IRIs of their own"
        if isinstance(needed := await context.transforms.needed(a, b, is_respelt=is_respelt), str):
            return needed
        context.transforms.found |= needed
        context.transforms.shared.append((a, b))
        for column in (a, b):
            self._shared[column.relation] = column
            if not column.is_key:
                adopt_key(context.reader, column.relation, (column.attribute,))
        context.leaders |= {x: first for x in self._shared if context.leader(x) is second}
        self.merged.append((a.relation, b.relation))
        return ""

    def _precedence(self, relation: Relation) -> tuple[bool, int]:
        return relation.kind != "class", self._context.relations.index(relation)

    def _is_crowded(self, a: Relation, b: Relation) -> bool:
        """Whether sharing would make rows of two relations in one source the same."""
        leader = self._context.leader
        ours, theirs = ({y.source for y in (x, *self._shared) if leader(y) is leader(x)} for x in (a, b))
        return leader(a) is not leader(b) and bool(ours & theirs)

    async def _settle(self, evidence: _Evidence) -> None:
        context, (a, b) = self._context, evidence.keys
        ours, theirs = context.concepts(a, b)
        is_sure, reason = evidence.is_sure and not self._is_crowded(a.relation, b.relation), evidence.reason
        if is_sure and not context.decisions.is_rejected(ours, theirs):
            obstacle = await self._share(a, b, is_respelt=evidence.is_respelt)
            is_sure, reason = not obstacle, f"{reason}, but {obstacle}" if obstacle else reason
        confidence = (0.9 if is_sure else 0.3) + 0.1 * evidence.share
        reason += ". Rows with equal keys " + ("have one IRI" if is_sure else "get one IRI if you accept")
        context.decisions.record(
            ours, SAME_KEYS, theirs, is_sure=is_sure, confidence=confidence, reason=reason
        )

    async def find(self) -> None:
        context, classes = self._context, self._context.vocabulary.classes
        for a, b in context.accepted(SAME_KEYS):
            found = await overlap(context.reader, a, b)
            if obstacle := await self._share(a, b, is_respelt=found.is_respelt):
                context.decisions.warnings.append(f"{a} and {b} do not share their IRIs: {obstacle}")
        by_iri = {classes[relation].iri: relation for relation in self._keys}
        named = ([by_iri[iri] for iri in pair] for pair in self._alike if by_iri.keys() >= pair)
        order = {relation: place for place, relation in enumerate(self._keys)}
        pairs = {tuple(sorted(pair, key=order.__getitem__)) for pair in (*named, *self._suspects())}
        weighed = []
        for x, y in sorted(pairs, key=lambda pair: [order[relation] for relation in pair]):
            is_open = (x, y) not in self.merged and (y, x) not in self.merged
            if x.source != y.source and is_open and not context.decisions.is_rejected(classes[x], classes[y]):
                each = [await self._weigh(a, b) for a, b in product(self._keys[x], self._keys[y])]
                weighed += sorted(filter(None, each), key=_strength, reverse=True)[:1]
        for evidence in sorted(weighed, key=_strength, reverse=True):
            await self._settle(evidence)


def _strength(evidence: _Evidence) -> tuple[bool, int, int, float]:
    return evidence.is_sure, sum(x.is_key for x in evidence.keys), evidence.agreeing, evidence.share


def can_be_key(column: Column) -> bool:
    is_fit = can_identify(column.attribute) or column.relation.kind == "class"
    return is_fit and column.is_unique and None not in column.attribute.values


def _is_code(column: Column) -> bool:
    """Such as an ISBN or an address for e-mail. A name or a measurement may be unique by chance."""
    is_worded = column.attribute.datatype.endswith("string") and not any(" " in x for x in column.values)
    has_signs = not any(map(str.isalpha, column.values))
    return is_worded and has_signs and not column.name.is_marked


def _can_share(relation: Relation) -> bool:
    return relation.kind not in ("array", "relationship") and not (relation.broader or relation.overlaps)


def _compared(key: Column) -> list[Attribute]:
    return [x for x in key.relation.shown if not x.many and x is not key.attribute][:_MOST_COMPARED]

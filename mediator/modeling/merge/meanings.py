"""Aligns the local ontologies. The matcher suggests; a link is used unasked only with further evidence."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from mediator.modeling.align import Correspondence, Entity, match
from mediator.modeling.bootstrap.vocabulary import Concept, Vocabulary
from mediator.modeling.merge.context import Context
from mediator.modeling.merge.decisions import SAME_CLASS, SAME_PROPERTY
from mediator.sources.inventory import Relation
from mediator.text.english import stem

_ENOUGH_PROPERTIES = 3


def _shared_start(classes: Collection[Concept]) -> str:
    """A word that most tables start with, as `clinic_visit` does, makes none of them alike."""
    starts = Counter(concept.label.partition(" ")[0] for concept in classes if " " in concept.label)
    return next((f"{word} " for word, count in starts.items() if count > max(2, len(classes) / 2)), "")


def _entities(relation: Relation, vocabulary: Vocabulary, start: str) -> Iterator[Entity]:
    own = vocabulary.classes[relation]
    yield Entity(own.iri, "class", own.label.removeprefix(start))
    for attribute in relation.shown:
        concept, values = vocabulary.attributes[attribute], [x or "" for x in attribute.values]
        if concept.kind == "attribute":
            yield Entity(
                concept.iri,
                "attribute",
                concept.label,
                domain=[own.iri],
                range=[concept.range],
                values=values,
            )


def _are_linked(a: Relation, b: Relation) -> bool:
    return any(link.target is b for link in a.links) or any(link.target is a for link in b.links)


def _read_alike(a: Concept, b: Concept) -> bool:
    """As do `patient` and `lab patient`, or `name` and `full name`."""
    ours, theirs = sorted(([*map(stem, x.label.split())] for x in (a, b)), key=len)
    return theirs[-len(ours) :] == ours if a.kind == "class" else set(ours) <= set(theirs)


class Meanings:
    def __init__(self, context: Context) -> None:
        self._context, vocabulary = context, context.vocabulary
        start = _shared_start(vocabulary.classes.values())
        self._entities = {x: list(_entities(x, vocabulary, start)) for x in vocabulary.classes}
        self._properties: dict[tuple[Relation, Relation], list[Correspondence]] = {}
        self._relations = {concept.iri: relation for relation, concept in vocabulary.classes.items()}
        self._concepts = vocabulary.by_iri()
        by_source: dict[str, list[Entity]] = defaultdict(list)
        for relation, entities in self._entities.items():
            by_source[relation.source] += entities
        links = (link for pair in combinations(by_source.values(), 2) for link in match(*pair))
        self._classes = {
            (self._relations[x.subject], self._relations[x.object]): x
            for x in links
            if x.holds and x.subject in self._relations
        }

    def _properties_of(self, a: Relation, b: Relation) -> list[Correspondence]:
        if (a, b) not in self._properties:
            ours, (_, *theirs) = self._entities[a], self._entities[b]
            # With one class above both, the matcher takes the tables to correspond.
            links = match(ours, [ours[0], *(replace(x, domain=[ours[0].iri]) for x in theirs)])
            self._properties[a, b] = [link for link in links if link.subject not in self._relations]
        return self._properties[a, b]

    def alike(self) -> set[frozenset[str]]:
        """The pairs of classes, and of their properties, that the matcher takes to mean the same."""
        links = (x for pair, link in self._classes.items() for x in (link, *self._properties_of(*pair)))
        return {link.pair for link in links if link.holds}

    def _is_plain(self, link: Correspondence) -> bool:
        return link.holds and _read_alike(self._concepts[link.subject], self._concepts[link.object])

    def _record_classes(self, a: Relation, b: Relation, *, is_merged: bool) -> bool:
        decisions, classes = self._context.decisions, self._context.vocabulary.classes
        if is_merged or not (link := self._classes.get((a, b))):
            is_sure, confidence, reason = True, 1.0, "their rows share IRIs"
        else:
            # Two tables called `status` need not be about the same thing, unless their columns say so too.
            shared = sum(map(self._is_plain, self._properties_of(a, b)))
            is_sure = self._is_plain(link) and shared >= max(
                _ENOUGH_PROPERTIES, *(len(x.shown) / 2 for x in (a, b))
            )
            confidence, reason = link.confidence or 0, f"{link.reason}. This link merges no rows"
        return decisions.record(
            classes[a], SAME_CLASS, classes[b], is_sure=is_sure, confidence=confidence, reason=reason
        )

    def record(
        self, merged: Sequence[tuple[Relation, Relation]], agreeing: Collection[frozenset[str]]
    ) -> None:
        """`merged` share their IRIs, and the `agreeing` properties have the same values for the same keys."""
        decisions, classes = self._context.decisions, self._context.vocabulary.classes
        accepted = (map(self._relations.get, (x.subject, x.object)) for x in decisions.accepted(SAME_CLASS))
        for a, b in (*merged, *accepted, *(pair for pair in self._classes if not _are_linked(*pair))):
            if not (a and b) or decisions.has(classes[a], classes[b]):
                continue
            for link in (
                self._properties_of(a, b) if self._record_classes(a, b, is_merged=(a, b) in merged) else ()
            ):
                ours, theirs = self._concepts[link.subject], self._concepts[link.object]
                is_sure = link.pair in agreeing or self._is_plain(link)
                if not decisions.has(ours, theirs):
                    decisions.record(
                        ours,
                        SAME_PROPERTY,
                        theirs,
                        is_sure=is_sure,
                        confidence=link.confidence or 0,
                        reason=link.reason,
                    )

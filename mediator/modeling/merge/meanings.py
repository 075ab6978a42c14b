"""Aligns the local ontologies."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from mediator.modeling.align import Correspondence, Entity, match
from mediator.modeling.bootstrap.vocabulary import Vocabulary
from mediator.modeling.merge.context import Context
from mediator.modeling.merge.decisions import SAME_CLASS, SAME_PROPERTY
from mediator.sources.inventory import Relation

_ENOUGH_PROPERTIES = 3


def _entities(relation: Relation, vocabulary: Vocabulary) -> Iterator[Entity]:
    own = vocabulary.classes[relation]
    yield Entity(own.iri, "class", own.label)
    for attribute in (x for x in relation.shown if vocabulary.attributes[x].kind == "attribute"):
        concept, values = vocabulary.attributes[attribute], [x or "" for x in attribute.values]
        yield Entity(
            concept.iri, "attribute", concept.label, domain=[own.iri], range=[concept.range], values=values
        )


def _are_linked(a: Relation, b: Relation) -> bool:
    return any(link.target is b for link in a.links) or any(link.target is a for link in b.links)


class Meanings:
    """The matcher's view of which classes of two sources mean the same, and then of their properties."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._entities = {x: list(_entities(x, context.vocabulary)) for x in context.vocabulary.classes}
        self._properties: dict[tuple[Relation, Relation], list[Correspondence]] = {}
        self._by_iri = {concept.iri: relation for relation, concept in context.vocabulary.classes.items()}
        by_source: dict[str, list[Entity]] = defaultdict(list)
        for relation, entities in self._entities.items():
            by_source[relation.source] += entities
        links = (link for pair in combinations(by_source.values(), 2) for link in match(*pair))
        self._classes = {
            (self._by_iri[x.subject], self._by_iri[x.object]): x for x in links if x.subject in self._by_iri
        }

    def _properties_of(self, a: Relation, b: Relation) -> list[Correspondence]:
        if (a, b) not in self._properties:
            ours, (_, *theirs) = self._entities[a], self._entities[b]
            # With one class above both, the matcher takes the tables to correspond.
            links = match(ours, [ours[0], *(replace(x, domain=[ours[0].iri]) for x in theirs)])
            self._properties[a, b] = [link for link in links if link.subject not in self._by_iri]
        return self._properties[a, b]

    def alike(self) -> set[frozenset[str]]:
        links = (x for pair, link in self._classes.items() for x in (link, *self._properties_of(*pair)))
        return {link.pair for link in links if link.holds}

    def _is_sure(self, a: Relation, b: Relation) -> bool:
        """Two tables called `status` need not be about the same thing, unless their columns say so too."""
        shared = sum(link.holds for link in self._properties_of(a, b))
        return (
            shared >= max(_ENOUGH_PROPERTIES, len(a.shown) / 2, len(b.shown) / 2)
            and self._classes[a, b].holds
        )

    def record(self, merged: Sequence[tuple[Relation, Relation]]) -> None:
        """`merged` are those that share their IRIs."""
        vocabulary, decisions = self._context.vocabulary, self._context.decisions
        concepts = vocabulary.by_iri()
        accepted = (
            (self._by_iri.get(x.subject), self._by_iri.get(x.object)) for x in decisions.accepted(SAME_CLASS)
        )
        for a, b in dict.fromkeys((*merged, *self._classes, *accepted)):
            if not (a and b) or decisions.has(ours := vocabulary.classes[a], theirs := vocabulary.classes[b]):
                continue
            if (a, b) in merged or (a, b) not in self._classes:
                is_sure, confidence, reason = True, 1.0, "their rows share IRIs"
            elif _are_linked(a, b) or not self._classes[a, b].holds:
                continue
            else:
                is_sure, link = self._is_sure(a, b), self._classes[a, b]
                confidence, reason = link.confidence or 0, f"{link.reason}. This link merges no rows"
            if decisions.record(
                ours, SAME_CLASS, theirs, is_sure=is_sure, confidence=confidence, reason=reason
            ):
                for x in self._properties_of(a, b):
                    if not decisions.has(own := concepts[x.subject], other := concepts[x.object]):
                        decisions.record(
                            own,
                            SAME_PROPERTY,
                            other,
                            is_sure=x.holds,
                            confidence=x.confidence or 0,
                            reason=x.reason,
                        )

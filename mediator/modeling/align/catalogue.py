"""The entities of both ontologies under one numbering, with their names and their links."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from mediator.modeling.align.arrays import Floats, Matrix, table, unit
from mediator.modeling.align.labels import entity_labels, with_acronyms_spelt_out
from mediator.modeling.align.model import Entity
from mediator.text.encoder import encode

_STEPS = 4
_FADING = 0.6


class Catalogue:
    def __init__(self, left: Sequence[Entity], right: Sequence[Entity]) -> None:
        self.entities = [*left, *right]
        self.size = len(self.entities)
        self.on_the_right = np.arange(self.size) >= len(left)
        self.kinds = np.array([entity.kind for entity in self.entities])
        self.numbers = [
            {entity.iri: number for number, entity in enumerate(side, start)}
            for side, start in ((left, 0), (right, len(left)))
        ]
        """Those of the left side by IRI, then those of the right."""

        labels = with_acronyms_spelt_out([*entity_labels(left), *entity_labels(right)])
        self.labels = [text for own in labels for text in own]
        """All labels of all entities, with each entity's main one first."""
        self.label_counts = np.array([len(own) for own in labels])
        self.main_labels = self.label_counts.cumsum() - self.label_counts
        self.owners = np.repeat(np.arange(self.size), self.label_counts)
        self.label_vectors = encode(self.labels)

        self.parents = self.links(lambda entity: entity.parents)
        self.inverses = self.links(lambda entity: entity.inverses)
        domains, ranges = self.links(lambda entity: entity.domain), self.links(lambda entity: entity.range)
        self.domains = _first_stated(domains, self.inverses @ ranges, self.parents @ domains)
        self.ranges = _first_stated(ranges, self.inverses @ domains, self.parents @ ranges)
        self.above = self.links(lambda entity: (*entity.parents, *entity.restrictions))
        self.ancestors = step = self.above
        """What is above each entity, with less weight for each step."""
        for distance in range(1, _STEPS):
            step = (step @ self.above).sign()
            self.ancestors = self.ancestors.maximum(step * _FADING**distance)

    def neighbours(self, number: int, iris: Iterable[str]) -> list[int]:
        """The numbers of those other entities that are on this one's side."""
        numbers = self.numbers[int(self.on_the_right[number])]
        return [numbers[iri] for iri in iris if numbers.get(iri, number) != number]

    def links(self, of: Callable[[Entity], Iterable[str]]) -> Matrix:
        rows = (dict.fromkeys(self.neighbours(n, of(entity)), 1.0) for n, entity in enumerate(self.entities))
        return table(rows, {number: number for number in range(self.size)})

    def around(self, links: Matrix) -> Floats:
        """The direction of the names of each entity's neighbours, or zeros."""
        directions: Floats = unit(links @ self.label_vectors[self.main_labels])
        return directions


def _first_stated(links: Matrix, *others: Matrix) -> Matrix:
    """Each row from the first of the matrices in which it is not empty."""
    for other in others:
        links = links + other.sign() * (links.sum(axis=1) == 0)[:, None]
    return links.tocsr()

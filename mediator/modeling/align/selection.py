"""Chooses links so that an entity has one partner, and no class becomes impossible."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from mediator.modeling.align.arrays import Floats
from mediator.modeling.align.catalogue import Catalogue
from mediator.modeling.align.evidence import Evidence

LIKELY = 0.5
POSSIBLE = 0.1


class Choice(NamedTuple):
    place: int
    """Among the pairs."""
    holds: bool
    objection: str = ""


def select(evidence: Evidence, confidences: Floats) -> Iterator[Choice]:
    """The best first. A pair that is doubtful, or conflicts with better ones, is only proposed."""
    catalogue, pairs = evidence.catalogue, evidence.pairs
    merged = _Merged(catalogue)
    partners: dict[int, int] = {}

    def is_free(one: int, other: int) -> bool:
        """What an ontology declares equivalent shares a partner."""
        return one not in partners or partners[one] in catalogue.neighbours(
            other, catalogue.entities[other].equivalents
        )

    order = np.argsort(-confidences, kind="stable")
    for place in order[confidences[order] >= POSSIBLE].tolist():
        left, right = int(pairs.left[place]), int(pairs.right[place])
        if not (is_free(left, right) and is_free(right, left)):
            continue
        if confidences[place] < LIKELY:
            yield Choice(place, False)
        elif not evidence.verdicts[place] and (clash := merged.clash(left, right)):
            one, other = (catalogue.entities[number].name for number in clash)
            yield Choice(place, False, f"something would be both '{one}' and '{other}', which are disjoint")
        else:
            partners[left], partners[right] = right, left
            merged.join(left, right)
            yield Choice(place, True)


class _Merged:
    """Both hierarchies, with the links chosen so far."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._up: dict[int, list[int]] = defaultdict(list)
        self._down: dict[int, list[int]] = defaultdict(list)
        self._disjoints: dict[int, set[int]] = defaultdict(set)
        for number, entity in enumerate(catalogue.entities):
            for parent in catalogue.neighbours(number, (*entity.parents, *entity.equivalents)):
                self._include(number, parent)
            for other in catalogue.neighbours(number, entity.disjoints):
                self._disjoints[number].add(other)
                self._disjoints[other].add(number)

    def _include(self, narrower: int, wider: int) -> None:
        self._up[narrower].append(wider)
        self._down[wider].append(narrower)

    def join(self, left: int, right: int) -> None:
        self._include(left, right)
        self._include(right, left)

    def clash(self, left: int, right: int) -> tuple[int, int] | None:
        """Two disjoint classes that some class would be under, were these joined."""
        for one, other in ((left, right), (right, left)):
            barred = {x: wider for wider in _reach([one], self._up) for x in self._disjoints.get(wider, ())}
            if barred and (met := barred.keys() & _reach(_reach([other], self._down), self._up)):
                return barred[min(met)], min(met)
        return None


def _reach(starts: Iterable[int], edges: Mapping[int, list[int]]) -> set[int]:
    reached = frontier = set(starts)
    while frontier := {end for start in frontier for end in edges.get(start, ())} - reached:
        reached |= frontier
    return reached

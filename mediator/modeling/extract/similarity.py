"""Links between the terms of one subject, from their vectors."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.special import softmax

from mediator.modeling.corpus.vectors import unit
from mediator.text.encoder import DIMENSIONS, Vectors
from mediator.text.lexicon import commonness

MOST_COMPARED = 2000
"""Terms are compared with this many of the commonest, so that the work does not grow with their square."""
_RELATED, _MOST_RELATED = 0.75, 3
_LIKELY, _NEAR = 0.3, 0.3

Scored = tuple[str, str, float]


def related(terms: Sequence[str], others: Sequence[str], vectors: Mapping[str, Vectors]) -> Iterator[Scored]:
    for term, cosines in _cosines(terms, vectors, _stacked(others, vectors), 0):
        near = np.flatnonzero(cosines >= _RELATED)
        nearest = [
            place for place in near[np.argsort(-cosines[near], kind="stable")] if others[place] != term
        ]
        yield from ((term, others[place], min(float(cosines[place]), 1)) for place in nearest[:_MOST_RELATED])


def likely_broader(
    terms: Sequence[str],
    others: Sequence[str],
    vectors: Mapping[str, Vectors],
    narrower: Mapping[str, list[str]],
) -> Iterator[Scored]:
    """For each term the likeliest of the others to be broader, where one stands out.

    A broader term is near, has narrower ones, is made of common words, and is central to the subject. It
    stands for itself and its narrower terms, less part of what all the subject's terms share.
    """
    own, below = _stacked(others, vectors), [narrower[other] for other in others]
    known = ([each for each in children if each in vectors] for children in below)
    meanings = unit(own + np.array([unit(_stacked(each, vectors).sum(axis=0)) for each in known]) / 2)
    centre, places = own.mean(axis=0), {other: place for place, other in enumerate(others)}
    generality = (
        0.25 * np.log([len(children) or 0.5 for children in below])
        + 0.8 * np.array([min(map(commonness, other.split())) for other in others])
        + 12 * own @ centre
    )
    for term, cosines in _cosines(terms, vectors, unit(meanings - 0.6 * centre), 0.6 * centre):
        odds = 10 * cosines + generality
        odds[[places[each] for each in (term, *narrower[term]) if each in places]] = -1e9
        best, shares = odds.argmax(), softmax(odds)
        if (
            shares[best] >= _LIKELY
            and cosines[best] >= _NEAR
            and generality[best] > generality[places.get(term, generality.argmin())]
        ):
            yield term, others[best], float(shares[best])


def _stacked(terms: Sequence[str], vectors: Mapping[str, Vectors]) -> Vectors:
    return np.array([vectors[term] for term in terms], np.float32).reshape(-1, DIMENSIONS)


def _cosines(
    terms: Sequence[str], vectors: Mapping[str, Vectors], columns: Vectors, centre: Vectors | float
) -> Iterator[tuple[str, Vectors]]:
    for start in range(0, len(terms), MOST_COMPARED):
        some = terms[start : start + MOST_COMPARED]
        yield from zip(some, unit(_stacked(some, vectors) - centre) @ columns.T, strict=True)

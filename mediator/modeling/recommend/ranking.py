"""The default method: vocabularies by the terms that they offer, their topic and their reuse."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mediator.modeling.corpus.phrases import rarity, stems_of
from mediator.modeling.recommend.index import Index
from mediator.modeling.recommend.model import Suggestion, Use, suggestion
from mediator.modeling.recommend.needs import Needs

_NEAR = 0.55  # the cosine from which a term's name counts for a phrase
_GOOD_TERM = 0.6  # the likeness, on the scale from _NEAR to equal, of a term worth suggesting
_UNRELATED = 0.15  # the cosine that any description has with any text
_PROPERTY, _MENTION = 0.7, 0.4  # what these count for, beside a class
_TOPIC_ALONE, _TOPIC_WITH_TERMS = 0.5, 1.5
_OWN_REUSE = 100  # an ontology that the user adds stands with the well-known ones
_MOST_IN_COVER, _LEAST_GAIN = 5, 0.04
_TRUSTED, _RARE = 10, 0.6
_MOST_REASONS = 3

Table = NDArray[Any]
"""A row for each need, and a column for each vocabulary."""


class Matches:
    def __init__(self, index: Index, needs: Needs) -> None:
        self._index, self._needs = index, needs
        of_vocabularies = index.vectors[0]
        self._terms, self._likeness, fit = self._best_terms()
        for row, phrase in zip(fit, needs.phrases, strict=True):
            stems = f" {' '.join(stems_of(phrase))} "
            np.maximum(row, [_MENTION * (stems in text) for text in index.descriptions], out=row)
        topical = np.maximum(of_vocabularies @ needs.whole - _UNRELATED, 0)
        standing = _boost([_OWN_REUSE if each.is_own else each.reuse for each in index.vocabularies])
        self._served = needs.weights[:, None] * fit * standing * (1 + _TOPIC_WITH_TERMS * topical)
        # The topic's own part of the score is put down to the phrases that are nearest to it
        nearness = needs.weights[:, None] * np.exp(20 * needs.vectors @ of_vocabularies.T)
        nearness[nearness < np.sort(nearness, axis=0)[-_MOST_REASONS:][0]] = 0
        self._parts = self._served + nearness / nearness.sum(axis=0) * _TOPIC_ALONE * topical * standing

    def _best_terms(self) -> tuple[Table, Table, Table]:
        """The terms, their likeness to the needs, and what they are worth."""
        index = self._index
        shape = len(self._needs.phrases), len(index.vocabularies)
        terms, likenesses, fit = np.zeros(shape, int), np.zeros(shape), np.zeros(shape)
        usefulness = np.where(index.are_classes, 1, _PROPERTY) * _boost(index.datasets)
        for need, cosines in enumerate(self._needs.vectors @ index.vectors[1].T):
            near = np.flatnonzero((cosines > _NEAR)[index.name_rows])
            likeness = (cosines[index.name_rows[near]] - _NEAR) / (1 - _NEAR)
            worth, owners = likeness * usefulness[near], index.owners[near]
            best_last = np.argsort(worth, kind="stable")
            fit[need, owners[best_last]] = worth[best_last]
            # Several terms near a phrase show that it is modelled, and not just named
            fit[need] *= _boost(np.maximum(np.bincount(owners, worth, shape[1]) - fit[need], 0))
            nearest_last = np.argsort(likeness + worth / 10, kind="stable")
            terms[need, owners[nearest_last]] = near[nearest_last]
            likenesses[need, owners[nearest_last]] = likeness[nearest_last]
        return terms, likenesses, fit

    def ranked(self, most: int) -> list[Suggestion]:
        rows = self._rows_of_terms()
        return [self._suggestion(place, self._parts[:, place], rows[:, place]) for place in self._best(most)]

    def _best(self, most: int) -> list[int]:
        scores = self._parts.sum(axis=0)
        return [place for place in np.argsort(-scores, kind="stable")[:most] if scores[place] > 0]

    def cover(self) -> tuple[list[Suggestion], list[str]]:
        """Greedily, the vocabularies that add most to those before them. Then the phrases left."""
        rows = self._rows_of_terms()
        offers = np.take_along_axis(self._served / self._needs.weights[:, None], rows, axis=0)
        offers *= self._needs.weights[:, None] * (rows >= 0)
        offers[rows != np.arange(len(rows))[:, None]] /= 2
        # An everyday word has many senses, so it is trusted only to the vocabularies that fit the text best
        is_everyday = np.array([" " not in each and rarity(each) < _RARE for each in self._needs.phrases])
        is_remote = ~np.isin(range(offers.shape[1]), self._best(_TRUSTED))
        offers[is_everyday[rows] & is_remote] = 0
        chosen: list[int] = []
        reached = np.zeros(len(offers))
        while len(chosen) < _MOST_IN_COVER:
            gains = offers[reached == 0].sum(axis=0)
            if gains.max() <= _LEAST_GAIN * reached.sum():
                break
            chosen.append(int(gains.argmax()))
            reached = offers[:, chosen].max(axis=1)
        cover, left = [], reached > 0
        for place in chosen:
            taken = left & (offers[:, place] == reached)
            left &= ~taken
            if taken.any():
                cover.append(self._suggestion(place, offers[:, place] * taken, rows[:, place]))
        return cover, [
            self._needs.phrases[need] for need in np.flatnonzero((reached == 0) & self._needs.stated)
        ]

    def _rows_of_terms(self) -> Table:
        """The need whose term serves each stated one: itself, or else its head word, or else -1."""
        phrases, good = self._needs.phrases, self._likeness >= _GOOD_TERM
        rows = np.full(good.shape, -1)
        for need in np.flatnonzero(self._needs.stated):
            if (head := phrases[need].split()[-1]) in phrases and " of " not in phrases[need]:
                rows[need, good[phrases.index(head)]] = phrases.index(head)
            rows[need, good[need]] = need
        return rows

    def _suggestion(self, place: int, parts: Table, rows: Table) -> Suggestion:
        words, uses = {}, []
        for need in np.argsort(-parts, kind="stable")[: np.count_nonzero(parts)]:
            words[self._needs.phrases[need]] = float(parts[need])
            if rows[need] >= 0:
                term = self._index.terms[self._terms[rows[need], place]]
                uses.append(Use(self._needs.phrases[need], term.iri, term.name))
        return suggestion(self._index.vocabularies[place], words, uses)


def _boost(counts: ArrayLike) -> Table:
    return np.asarray(1 + 0.1 * np.log1p(counts))

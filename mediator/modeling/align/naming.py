"""What the names of two entities say."""

from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel, LCSseq
from rapidfuzz.process import cpdist

from mediator.modeling.align.arrays import Features, Floats, Indices, Pairs, blocks, dots, table, unit
from mediator.modeling.align.catalogue import Catalogue
from mediator.modeling.align.words import NUMERALS, Words, difference, normalised
from mediator.text.lexicon import everyday

_PAIRS_PER_BLOCK = 4096
_IMPLIED = 0.8
"""How far a word counts as found when it is in the name of the other's ancestor, domain or range."""


class _Coverage(NamedTuple):
    """How well one label's words are found in the other."""

    found: Floats
    explained: Floats
    gap: Floats
    lacks_number: Floats


class Naming:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._names = names = [normalised(label) for label in catalogue.labels]
        self._words = words = Words(names, catalogue.owners.tolist())
        self._lengths = np.array([len(name) for name in names])
        self._padded = np.full((len(names), self._lengths.max()), -1)
        self._padded[np.arange(self._lengths.max()) < self._lengths[:, None]] = [
            words.numbers[word] for name in names for word in name
        ]
        bags = table((dict.fromkeys(name, 1.0) for name in names), {**words.numbers})
        self.bags = unit(bags * words.rarity.astype(np.float32))
        """A row for each label, in which rare words weigh most."""
        context = catalogue.ancestors + catalogue.domains + catalogue.ranges
        self._context = (context @ bags[catalogue.main_labels]).sign()

        in_digits = [[NUMERALS.get(word, word) for word in name] for name in names]
        self._joined = np.array(["".join(name) for name in in_digits], object)
        self._sorted = np.array(["".join(sorted(name)) for name in in_digits], object)
        self._letters = np.array([label.replace(" ", "") for label in catalogue.labels], object)
        self._sizes = np.array([len(letters) for letters in self._letters])
        self._strangeness = np.array(
            [sum(len(x) < 3 or not everyday(x) for x in name) / len(name) for name in names]
        )

    def compare(self, pairs: Pairs) -> tuple[Features, Pairs]:
        """The features of pairs of entities, and the two labels of each pair that are most alike."""
        parts = [self._of_entities(pairs.at(block)) for block in blocks(len(pairs.left), _PAIRS_PER_BLOCK)]
        features = {name: np.concatenate([part[name] for part, _ in parts]) for name in parts[0][0]}
        return features, Pairs(*np.hstack([labels for _, labels in parts]))

    def edits(self, labels: Pairs) -> Indices:
        """A number for each way in which two labels with a word in common differ, and 0 for other pairs."""
        numbers = {difference((), ()): 0}
        edits = np.zeros(len(labels.left), np.int64)
        for place in np.flatnonzero(dots(self.bags, self.bags, labels)).tolist():
            edit = difference(self._names[labels.left[place]], self._names[labels.right[place]])
            edits[place] = numbers.setdefault(edit, len(numbers))
        return edits

    def _of_entities(self, pairs: Pairs) -> tuple[Features, Pairs]:
        counts, firsts = self._catalogue.label_counts, self._catalogue.main_labels
        sizes = counts[pairs.left] * counts[pairs.right]
        starts = sizes.cumsum() - sizes
        pair = np.repeat(np.arange(len(sizes)), sizes)
        ours, theirs = np.divmod(np.arange(len(pair)) - starts[pair], counts[pairs.right][pair])
        labels = Pairs(firsts[pairs.left][pair] + ours, firsts[pairs.right][pair] + theirs)

        whole, by_word = self._as_wholes(labels), self._word_by_word(labels)
        merit = by_word["words"] + whole["meaning"] + whole["same name"] + whole["short form"]
        best = np.lexsort((-merit, pair))[starts]
        return {
            **{name: np.maximum.reduceat(values, starts) for name, values in whole.items()},
            **{name: values[best] for name, values in by_word.items()},
            **{
                f"{name}, main labels": (whole | by_word)[name][starts]
                for name in ("meaning", "words", "same name")
            },
        }, labels.at(best)

    def _as_wholes(self, labels: Pairs) -> Features:
        vectors = self._catalogue.label_vectors
        spelling = np.maximum.reduce(
            [
                cpdist(texts[labels.left], texts[labels.right], scorer=Indel.normalized_similarity)
                for texts in (self._joined, self._sorted)
            ]
        )
        return {
            "meaning": dots(vectors, vectors, labels),
            "spelling": spelling,
            "same name": np.floor(spelling),
            "short form": self._short_forms(labels),
        }

    def _short_forms(self, labels: Pairs) -> Floats:
        shorts, longs = np.where(self._sizes[labels.left] < self._sizes[labels.right], labels, labels[::-1])
        shared = cpdist(self._letters[shorts], self._letters[longs], scorer=LCSseq.similarity)
        fits = (shared == self._sizes[shorts]) & (shared < self._sizes[longs])
        scores: Floats = fits * self._strangeness[shorts] * (shared > 0)
        for place in np.flatnonzero(scores):
            scores[place] *= _shortens(self._letters[shorts[place]], self._catalogue.labels[longs[place]])
        return scores

    def _word_by_word(self, labels: Pairs) -> Features:
        ours, theirs = self._padded[labels.left], self._padded[labels.right]
        both = (ours >= 0)[:, :, None] & (theirs >= 0)[:, None, :]
        pair, our, their = np.nonzero(both)
        alike = np.zeros(both.shape, np.float32)
        alike[both] = self._words.likeness(Pairs(ours[pair, our], theirs[pair, their]))
        same = alike == 1
        alike[(same.any(axis=2, keepdims=True) | same.any(axis=1, keepdims=True)) & ~same] *= (
            0.5  # spoken for
        )

        one = self._coverage(ours, alike.max(axis=2), labels.right)
        other = self._coverage(theirs, alike.max(axis=1), labels.left)
        return {
            "words": (one.found + other.found) / 2,
            "words, worse side": np.minimum(one.found, other.found),
            "words, better side": np.maximum(one.found, other.found),
            "words in context": (one.explained - one.found + other.explained - other.found) / 2,
            "a word is missing": -np.maximum(one.gap, other.gap),
            "words clash": -np.minimum(one.gap, other.gap),
            "numbers differ": -np.maximum(one.lacks_number, other.lacks_number),
            "lengths differ": -np.minimum(abs(self._lengths[labels.left] - self._lengths[labels.right]), 3)
            / 2,
            "rare words": np.maximum(self._strangeness[labels.left], self._strangeness[labels.right]),
        }

    def _coverage(self, words: Indices, found: Floats, others: Indices) -> _Coverage:
        there = words >= 0
        weights = self._words.weights[words] * there
        implied = np.zeros(words.shape, np.float32)
        implied[there] = self._context[self._catalogue.owners[others][np.nonzero(there)[0]], words[there]]
        explained = np.maximum(found, _IMPLIED * implied)
        return _Coverage(
            np.average(found, axis=1, weights=weights),
            np.average(explained, axis=1, weights=weights),
            ((1 - explained) * weights).max(axis=1) / weights.max(axis=1),
            (self._words.is_number[words] & there & (found < 1)).any(axis=1).astype(np.float32),
        )


def _shortens(short: str, label: str) -> float:
    """How well letters of a label stand for it: best as its consonants, or as the start of each word."""
    words = label.split()
    consonants = "".join(letter for letter in "".join(words) if letter not in "aeiouy")
    if Indel.normalized_similarity(short, consonants) > 0.85:
        return 1.0
    if short[0] != label[0]:
        return 0.0
    ends = {0}
    for word in words:
        ends = {end + n for end in ends for n in range(1, len(word) + 1) if short.startswith(word[:n], end)}
    return 1.0 if len(short) in ends else 0.4

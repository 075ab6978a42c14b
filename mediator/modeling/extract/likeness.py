"""How alike documents are, in their meaning and in their words."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

from mediator.modeling.corpus.vectors import unit
from mediator.text.encoder import Vectors
from mediator.text.english import STOP_WORDS, stem

_READ_CHARACTERS = 6000
_WORD = re.compile(r"\w\w+")
_ROWS = 500
_SHARPNESS = 1.5
_WEIGHT_OF_WORDS = 1.5


class Features(NamedTuple):
    vectors: Vectors
    counts: Any
    """A sparse row for each document, of its stems and pairs of stems."""

    def at(self, rows: Any) -> "Features":
        return Features(self.vectors[rows], self.counts[rows])


def features(texts: Sequence[str], vectors: Vectors) -> Features:
    counter = HashingVectorizer(analyzer=_stems, alternate_sign=False, norm=None, dtype=np.float32)
    return Features(vectors, counter.transform(texts))


def joined(parts: Sequence[Features]) -> Features:
    return Features(
        np.concatenate([part.vectors for part in parts]),
        sparse.vstack([part.counts for part in parts], "csr"),
    )


def _stems(text: str) -> list[str]:
    stems = [stem(word) for word in _WORD.findall(text[:_READ_CHARACTERS].lower()) if word not in STOP_WORDS]
    return [*stems, *map(" ".join, pairwise(stems))]


class Kernel:
    """Likeness to each of some documents, in what sets those apart from one another."""

    def __init__(self, known: Features) -> None:
        self._centre = known.vectors.mean(axis=0)
        self._shared = np.flatnonzero(np.bincount(known.counts.indices, minlength=1) > 1)
        self._shared = np.union1d(self._shared, [0])  # scikit-learn refuses a matrix with no column
        self._weighting = TfidfTransformer(sublinear_tf=True).fit(known.counts[:, self._shared])
        vectors, words = self._weighted(known)
        self._vectors, self._words = vectors.T, words.T.tocsr()

    def __call__(self, documents: Features) -> Vectors:
        vectors, words = self._weighted(documents)
        likeness: Vectors = _SHARPNESS * vectors @ self._vectors
        np.exp(np.subtract(likeness, _SHARPNESS, out=likeness), out=likeness)
        for start in range(0, len(likeness), _ROWS):  # a sparse product takes thrice the memory of its array
            likeness[start : start + _ROWS] += (
                _WEIGHT_OF_WORDS * (words[start : start + _ROWS] @ self._words).toarray()
            )
        return likeness

    def _weighted(self, documents: Features) -> Features:
        words = self._weighting.transform(documents.counts[:, self._shared])
        return Features(unit(documents.vectors - self._centre), words)

"""Self-training: documents that are alike come to agree on their subject."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from scipy.special import entr, softmax

from mediator.modeling.extract.likeness import Features, Kernel

SHARPNESS = 20
"""Turns cosines into log odds."""
_FEWEST_DOCUMENTS = 30
_ENOUGH_DOCUMENTS = 1500  # with fewer, their votes count for less against the first scores
_ROUNDS = 12

Array = NDArray[Any]


def agreed(scores: Array, documents: Features, trust: float = 1) -> Array:
    """Each document's shares in the options, from its own scores and what the others predict for it."""
    shares: Array = softmax(SHARPNESS * scores, axis=1) if len(scores) else scores
    if len(scores) < max(_FEWEST_DOCUMENTS, 2 * scores.shape[1]):
        return shares
    own = scores * trust * np.sqrt(_ENOUGH_DOCUMENTS / len(scores))
    square = Kernel(documents)(documents)
    square[np.diag_indices_from(square)] += 2
    inverse = linalg.inv(square.T, assume_a="pos", overwrite_a=True)

    def predicted(shares: Array) -> Array:
        """By kernel ridge regression on all the other documents, which has this closed form."""
        return np.asarray(shares - inverse @ shares.astype(np.float32) / inverse.diagonal()[:, None])

    # Left alone, the largest option swallows its neighbours. Sizes are therefore levelled, but less so, and
    # with more weight on a document's own scores, where the collection is on a few subjects to begin with.
    first = softmax(SHARPNESS * (predicted(softmax(2 * SHARPNESS * scores, axis=1)) + own), axis=1)
    spread = np.exp(entr(first.mean(axis=0)).sum()) / scores.shape[1]
    levelling = np.interp(spread, [0.4, 0.8], [0.5, 0.95])
    for _ in range(_ROUNDS):
        shares = _levelled(25 * (predicted(shares) + (1.3 - levelling) * own), levelling)
    return shares


def _levelled(odds: Array, strength: float) -> Array:
    bias = np.zeros(odds.shape[1])
    for _ in range(10):
        shares: Array = softmax(odds + bias, axis=1)
        bias = strength * (bias - np.log(shares.mean(axis=0) * len(bias) + 1e-9))
    return shares

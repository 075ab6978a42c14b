"""One vector for a text of any length."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mediator.text.encoder import DIMENSIONS, Vectors, encode

_PASSAGE_WORDS = 90  # about what the encoder reads at once
_MOST_PASSAGES = 8


def text_vectors(texts: Sequence[str]) -> Vectors:
    """The mean of each text's passages, of which the opening counts double."""
    passages = [_passages(text) for text in texts]
    encoded = iter(encode([passage for each in passages for passage in each]))
    sums = np.zeros((len(texts), DIMENSIONS), np.float32)
    for row, each in zip(sums, passages, strict=True):
        for place in range(len(each)):
            row += next(encoded) * (1 if place else 2)
    return unit(sums)


def unit(rows: NDArray[Any]) -> Vectors:
    """Rows of length 1. A row of zeros stays."""
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return np.asarray(rows / np.maximum(lengths, 1e-9), np.float32)


def _passages(text: str) -> list[str]:
    """Those of a long text are taken evenly from all of it."""
    words = text.split()
    count = math.ceil(len(words) / _PASSAGE_WORDS) or 1
    size = math.ceil(len(words) / count)
    places = range(0, count, math.ceil(count / _MOST_PASSAGES))
    return [" ".join(words[place * size : (place + 1) * size]) for place in places]

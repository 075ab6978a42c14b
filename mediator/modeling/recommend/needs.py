"""The things that a text or schema needs terms for."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mediator.modeling.corpus.phrases import content_words, is_empty, key_of, noun_phrases, rarity
from mediator.modeling.corpus.vectors import text_vectors
from mediator.text.encoder import Vectors, encode
from mediator.text.english import STOP_WORDS

_MOST_NEEDS = 80
_PARTS = (0.7, 0.3, 0.3)  # what a phrase's last words count for by themselves, from its head backwards


class Needs(NamedTuple):
    phrases: list[str]
    """The text's phrases and their words, heaviest first."""
    weights: Vectors
    """They add up to 1."""
    vectors: Vectors
    whole: Vectors
    """The vector of all the text."""
    stated: list[bool]
    """False for a word that occurs only inside longer phrases."""


def phrases_in(text: str) -> Counter[str]:
    phrases = (" ".join(phrase.key.split()[-len(_PARTS) :]) for phrase in noun_phrases(text))
    return Counter(phrases) or Counter(content_words(text))


def needs_of(stated: Counter[str], lines: Sequence[str]) -> Needs:
    """Phrases weigh by their frequency, their rarity in English, and their nearness to the whole text."""
    counts: dict[str, float] = defaultdict(float, stated)
    for phrase, count in stated.items():
        for word, part in zip(reversed(phrase.split()), _PARTS, strict=False):
            if word != phrase and word not in STOP_WORDS and not is_empty(word):
                counts[key_of(word)] += part * count
    stress = {
        phrase: math.log1p(count) * (0.5 + max(map(rarity, phrase.split())))
        for phrase, count in counts.items()
    }
    phrases = sorted(stress, key=lambda phrase: -stress[phrase])[:_MOST_NEEDS]
    vectors, whole = encode(phrases), text_vectors(["\n".join(lines)])[0]
    weights = np.array([stress[phrase] for phrase in phrases]) * (0.1 + np.maximum(vectors @ whole, 0))
    order = np.argsort(-weights, kind="stable")
    phrases = [phrases[place] for place in order]
    return Needs(
        phrases, weights[order] / weights.sum(), vectors[order], whole, [each in stated for each in phrases]
    )

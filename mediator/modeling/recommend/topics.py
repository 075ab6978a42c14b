"""Latent Dirichlet allocation over a text's lines."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from mediator.modeling.corpus.phrases import content_words
from mediator.modeling.recommend.model import Topic, Word

ALPHA, BETA = 0.1, 0.01
WORDS_PER_TOPIC = 15
_ROUNDS = 60


def find_topics(lines: Sequence[str], count: int) -> list[Topic]:
    """The largest first. There are fewer than `count` where the text can't fill them.

    This is collapsed variational inference (CVB0), which does with expected counts what Gibbs sampling does
    with drawn ones, and can update all words at once.
    """
    bags = [bag for line in lines if (bag := Counter(content_words(line)))]
    entries = [(line, word, times) for line, bag in enumerate(bags) for word, times in bag.items()]
    if not entries:
        return []
    line_of, written, times = map(np.array, zip(*entries, strict=True))
    words, word_of = np.unique(written, return_inverse=True)
    shares = np.random.default_rng(0).dirichlet(np.ones(count), len(entries)).T.copy()  # topics x entries
    for _ in range(_ROUNDS):
        expected = shares * times
        by_word = np.array([np.bincount(word_of, row) for row in expected])
        by_line = np.array([np.bincount(line_of, row) for row in expected])
        totals = by_word.sum(axis=1, keepdims=True)
        shares = (
            (by_line[:, line_of] - shares + ALPHA)
            * (by_word[:, word_of] - shares + BETA)
            / (totals - shares + BETA * len(words))
        )
        shares /= shares.sum(axis=0)
    topics = []
    for row in sorted(by_word, key=lambda row: -row.sum()):
        weights = (row + BETA) / (row.sum() + BETA * len(words))
        heaviest = [
            place for place in np.argsort(-row, kind="stable")[:WORDS_PER_TOPIC] if row[place] >= 1 / count
        ]
        if heaviest:
            listed = [Word(str(words[place]), round(float(weights[place]), 5)) for place in heaviest]
            topics.append(Topic(round(float(row.sum() / times.sum()), 5), listed))
    return topics

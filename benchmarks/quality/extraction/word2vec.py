"""The other kind of embedding: word2vec, trained on the corpus at hand."""

from collections.abc import Callable, Sequence

import numpy as np

from mediator.modeling.corpus.phrases import content_words, rarity
from mediator.modeling.corpus.vectors import unit
from mediator.text.encoder import Vectors
from mediator.text.english import stem

_DIMENSIONS = 100


def trained_on(corpus: Sequence[str]) -> Callable[[Sequence[str]], Vectors]:
    """A text's vector is the mean of its stems' vectors, each weighted by the word's rarity."""
    from gensim.models import Word2Vec

    sentences = [list(map(stem, content_words(text))) for text in corpus]
    model = Word2Vec(sentences, vector_size=_DIMENSIONS, sg=1, window=8, min_count=2, epochs=15, workers=1).wv
    centre = model.vectors.mean(axis=0)

    def vector(text: str) -> Vectors:
        known = (word for word in content_words(text) if stem(word) in model)
        return sum(
            (rarity(word) * (model[stem(word)] - centre) for word in known), np.zeros(_DIMENSIONS, np.float32)
        )

    return lambda texts: unit(np.array([vector(text) for text in texts]))

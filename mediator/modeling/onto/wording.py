"""How alike a name in a source and a name in the ontology are."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA

from mediator.modeling.align import Entity
from mediator.text.encoder import encode
from mediator.text.english import STOP_WORDS, singular, stem
from mediator.text.lexicon import everyday
from mediator.text.names import label

_EMPTY = frozenset({"a", "an", "the", "has", "have", "is", "are", "was", "been"})
_SLIGHT = 0.25  # the weight of a word that says little
# A word of the source's that goes unexplained is the greater risk: `nick_name` is no `name`
_SOURCE_SHARE = 0.62
_MEANING_ALONE = 0.6  # enough to propose, as an encoder can't tell a synonym from an opposite
_SHORTLIST = 16


@cache
def words(text: str) -> tuple[str, ...]:
    every = [singular(word) for word in text.split()]
    return tuple(word for word in every if word not in _EMPTY) or tuple(every)


class Wording:
    def __init__(self, entities: Mapping[str, Entity]) -> None:
        self.names = {
            iri: list(dict.fromkeys(label(name) for name in (entity.name, *entity.synonyms)))
            for iri, entity in entities.items()
        }
        self._vectors: dict[str, NDArray[np.float32]] = {}
        self.word_likeness = cache(self._compare_words)
        self._matrix = cache(self._stacked)
        self.expect(name for names in self.names.values() for name in names)

    def expect(self, texts: Iterable[str]) -> None:
        """Encodes texts and their words in one batch, which is faster than each when it is needed."""
        new = sorted({each for text in texts if text not in self._vectors for each in (text, *words(text))})
        if new:
            self._vectors.update(zip(new, encode(new), strict=True))

    def nearest(self, texts: Sequence[str], among: tuple[str, ...]) -> list[str]:
        """The few entities that are worth comparing with these texts word by word."""
        if len(among) <= 2 * _SHORTLIST:
            return list(among)
        self.expect(texts)
        owners, matrix = self._matrix(among)
        best = (np.argpartition(-(matrix @ self._vectors[text]), _SHORTLIST)[:_SHORTLIST] for text in texts)
        return list(dict.fromkeys(owners[place] for places in best for place in sorted(places)))

    def _stacked(self, among: tuple[str, ...]) -> tuple[list[str], NDArray[np.float32]]:
        pairs = [(iri, self._vectors[name]) for iri in among for name in self.names[iri]]
        return [iri for iri, _ in pairs], np.array([vector for _, vector in pairs])

    def words_of(self, entities: Iterable[str]) -> set[str]:
        return {word for iri in entities for name in self.names.get(iri, ()) for word in words(name)}

    def likeness(self, texts: Sequence[str], entity: str, implied: Collection[str] = ()) -> float:
        """From 0 to 1. The `implied` words, such as those of the table's name, count for little."""
        self.expect(texts)
        pairs = ((text, name) for text in texts for name in self.names[entity])
        return max((self._compare(text, name, implied) for text, name in pairs), default=0.0)

    def _compare(self, text: str, name: str, implied: Collection[str]) -> float:
        ours, theirs = _spelt_out(words(text), words(name)), _spelt_out(words(name), words(text))
        if "".join(ours) == "".join(theirs):
            return 1.0
        if not ours or not theirs or _have_other_numbers(ours, theirs):
            return 0.0
        table = [[self.word_likeness(our, their) for their in theirs] for our in ours]
        source = _covered(ours, map(max, table), implied)
        target = _covered(theirs, map(max, zip(*table, strict=True)), implied)
        by_words = 0.97 * (_SOURCE_SHARE * source + (1 - _SOURCE_SHARE) * target)
        telling = [
            column
            for their, column in zip(theirs, zip(*table, strict=True), strict=True)
            if not _is_slight(their, implied)
        ]
        if telling and max(map(max, telling)) < 0.3:  # they share only words that say little
            by_words *= 0.8
        meaning = (float(self._vectors[text] @ self._vectors[name]) - 0.4) / 0.6
        return max(by_words, min(meaning, _MEANING_ALONE))

    def _compare_words(self, one: str, other: str) -> float:
        if one == other:
            return 1.0
        self.expect((one, other))
        if one.isdigit() or other.isdigit() or one in STOP_WORDS or other in STOP_WORDS:
            return 0.0
        short, long = sorted((one, other), key=len)
        is_word = everyday(short) > 4.3 and short not in ("max", "min")
        if len(short) > 2 and long.startswith(short) and not is_word:
            return 0.9
        if len(short) > 4 and not (everyday(short) and everyday(long)) and OSA.distance(one, other) == 1:
            return 0.9
        meaning = (float(self._vectors[one] @ self._vectors[other]) - 0.45) / 0.5
        if stem(one) == stem(other):
            return 0.7
        # Words that differ in a syllable are more often a contrast than synonyms: systolic, diastolic
        return max(0.0, min(meaning, 0.5 if OSA.normalized_similarity(one, other) > 0.6 else 0.8))


def _have_other_numbers(*names: Sequence[str]) -> bool:
    ours, theirs = (set(filter(str.isdigit, name)) for name in names)
    return bool(ours and theirs) and ours != theirs


def _is_slight(word: str, implied: Collection[str]) -> bool:
    return word in implied or word in STOP_WORDS or word == "id" or len(word) < 2


def _covered(own: Sequence[str], found: Iterable[float], implied: Collection[str]) -> float:
    weights = [_SLIGHT if _is_slight(word, implied) else 1.0 for word in own]
    return sum(weight * each for weight, each in zip(weights, found, strict=True)) / sum(weights)


def _spelt_out(own: tuple[str, ...], other: tuple[str, ...]) -> tuple[str, ...]:
    """With each acronym of some words of the other name replaced by them."""
    initials = "".join(word[0] for word in other)
    spelt: list[str] = []
    for word in own:
        start = initials.find(word) if len(word) > 1 and word not in STOP_WORDS and word not in other else -1
        spelt += [word] if start < 0 else other[start : start + len(word)]
    return tuple(spelt)

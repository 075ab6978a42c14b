"""What a schema calls things, which settles the sense of a foreign word."""

from collections.abc import Container, Iterable
from functools import cached_property

import regex
from rapidfuzz.distance import OSA

from mediator.text.english import STOP_WORDS, stem

_SHARED_START = 5
"""The letters from which "deliver" is taken to go with "delivery"."""
_LONGEST_ENDING = 6
_ALIKE = str.maketrans("cqzy", "kkki")


def _sound(word: str) -> str:
    return regex.sub(r"(.)\1+", r"\1", word.lower().replace("ph", "f").translate(_ALIKE))


def stems(english: str) -> frozenset[str]:
    return frozenset(stem(word) for word in english.lower().split() if word not in STOP_WORDS)


class Vocabulary:
    def __init__(self, labels: Iterable[str] = (), values: Container[str] = frozenset()) -> None:
        """`labels` are English. `values` holds stored values and their translations, case-folded."""
        self._labels: dict[frozenset[str], str] = {}
        for label in labels:
            self._labels.setdefault(stems(label), label)
        self._labels.pop(frozenset(), None)
        self._stems = frozenset[str]().union(*self._labels)
        self._heads = frozenset(stem(label.split()[-1]) for label in self._labels.values())
        self._starts = frozenset(root[:_SHARED_START] for root in self._stems if len(root) >= _SHARED_START)
        self._values = values

    def label(self, english: str) -> str | None:
        """The label that is made of these words, in any order."""
        return self._labels.get(stems(english))

    def stores(self, text: str) -> bool:
        return text.casefold() in self._values

    def names(self, english: str) -> bool:
        """Whether labels use each of the words."""
        return bool(found := stems(english)) and found <= self._stems

    def cognate(self, word: str) -> str | None:
        """The word of a label that a loan word sounds like: "delegate" for "Delegierte"."""
        sound = _sound(word)
        near = [
            (OSA.distance(root, sound[: len(root)]), len(sound) - len(root), english)
            for root, english in self._sounds.items()
            if root[0] == sound[:1] and 0 <= len(sound) - len(root) <= _LONGEST_ENDING
        ]
        distance, rest, english = min(near, default=(9, 0, ""))
        return english if distance <= (len(sound) - rest) // 7 else None

    @cached_property
    def _sounds(self) -> dict[str, str]:
        words = sorted({word for label in self._labels.values() for word in label.split() if word.isalpha()})
        return {root: word for word in reversed(words) if len(root := _sound(stem(word))) >= _SHARED_START}

    def fit(self, english: str) -> float:
        """From 0 to 3: how much of a label or value the words are."""
        if self.label(english) or self.stores(english):
            return 3
        if self.names(english):
            return 2.5 if stem(english.split()[-1]) in self._heads else 1.5
        return float(" " not in english and english[:_SHARED_START] in self._starts)

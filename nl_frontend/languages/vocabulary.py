"""What a schema calls things, which settles the sense of a foreign word."""

from collections.abc import Container, Iterable

from mediator.text.english import STOP_WORDS, stem

_SHARED_START = 5
"""The letters from which "deliver" is taken to go with "delivery"."""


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

    def fit(self, english: str) -> float:
        """From 0 to 3: how much of a label or value the words are."""
        if self.label(english) or self.stores(english):
            return 3
        if self.names(english):
            return 2.5 if stem(english.split()[-1]) in self._heads else 1.5
        return float(" " not in english and english[:_SHARED_START] in self._starts)

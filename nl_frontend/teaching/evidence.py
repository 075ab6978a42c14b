"""What the examples show about words: which features they predict, and whether a query accounts for them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from nl_frontend.teaching.features import GIVES, Feature, is_plain, weight
from nl_frontend.teaching.wording import Wording, is_value

T = TypeVar("T")
Vector: TypeAlias = NDArray[np.float64]

_RIDGE = 0.5
_NEARLY = 0.95
"""A word this reliable, beside the most reliable, claims a feature too."""
_STRAY = 0.03
"""A reading of a word that no more than this share of its examples have is taken to be their mistake."""
_CLEARLY = 0.6
_NEEDED = {"not": {("!",), ("!=",), ("Minus",)}, "or": {("||",), ("IN",), ("Union",)}}
_PLENTY = 8
"""With this many examples of a feature, the prediction that a question has it can be trusted."""


class Predictor:
    """Ridge regression from a wording's signs to the number of times that its query has each feature."""

    def __init__(self, wordings: Sequence[Wording], queries: Sequence[Mapping[Feature, int]]) -> None:
        self._signs = _numbered(sign for wording in wordings for sign in wording.signs)
        self._features = _numbered(feature for query in queries for feature in query)
        cells = [
            (value, row, self._signs[sign])
            for row, wording in enumerate(wordings)
            for sign, value in wording.signs.items()
        ]
        values, rows, columns = zip(*cells, strict=True)
        self._examples = sparse.csc_array((values, (rows, columns)))
        likeness = (self._examples @ self._examples.T).toarray() + _RIDGE * np.eye(len(wordings))
        self._dual = linalg.solve(likeness, np.array(list(map(self.vector, queries))), assume_a="pos")

    def vector(self, features: Mapping[Feature, int]) -> Vector:
        vector = np.zeros(len(self._features))
        for feature, times in features.items():
            if feature in self._features:
                vector[self._features[feature]] = times * weight(feature)
        return vector

    def predict(self, wording: Wording) -> Vector:
        known = {self._signs[sign]: value for sign, value in wording.signs.items() if sign in self._signs}
        predicted: Vector = self._examples[:, list(known)] @ np.array(list(known.values())) @ self._dual
        return predicted.clip(0)

    def expected(self, predicted: Vector) -> dict[Feature, float]:
        return {x: predicted[at] / weight(x) for x, at in self._features.items() if is_plain(x)}


class Claims:
    """In each example, a feature is claimed by the words that most reliably come with it.

    With one example all its words claim all its features, so it captures only those very words. Each further
    example shows which words are alike, and which say nothing.
    """

    def __init__(self, wordings: Sequence[Wording], queries: Sequence[Mapping[Feature, int]]) -> None:
        self._wordings = wordings
        pairs = [
            (frozenset(wording.telling), frozenset(filter(is_plain, query)))
            for wording, query in zip(wordings, queries, strict=True)
        ]
        self._uses = Counter(word for words, _ in pairs for word in words)
        self._shown = Counter(feature for _, features in pairs for feature in features)
        together = Counter((word, x) for words, features in pairs for word in words for x in features)
        self._claimed: dict[str, Counter[frozenset[Feature]]] = defaultdict(Counter)
        self._claimants: dict[Feature, set[frozenset[str]]] = defaultdict(set)
        for words, features in pairs:
            claimed: dict[str, set[Feature]] = {word: set() for word in words}
            for feature in features:
                reliability = {word: together[word, feature] / (self._uses[word] + 1) for word in words}
                least = _NEARLY * max(reliability.values(), default=0)
                claimants = frozenset(word for word in words if reliability[word] >= least)
                self._claimants[feature].add(claimants)
                for word in claimants if not feature[0].startswith(GIVES) else ():
                    claimed[word].add(feature)
            for word in words:
                self._claimed[word][frozenset(claimed[word])] += 1

    def __contains__(self, word: str) -> bool:
        return word in self._uses

    def uses_all(self, wording: Wording, features: frozenset[Feature]) -> bool:
        """Whether each word has meant nothing more than these features."""
        return all(
            word in self and self._share(word, features) > _STRAY
            for word in wording.telling
            if not is_value(word)
        )

    def asks_for(
        self, wording: Wording, features: frozenset[Feature], expected: Mapping[Feature, float]
    ) -> bool:
        """Whether the words ask for each of the features, and clearly for no other."""
        trusted = {x: share for x, share in expected.items() if self._shown[x] >= _PLENTY}
        if any(share > _CLEARLY and x not in features for x, share in trusted.items()):
            return False
        return all(
            trusted.get(x, 0) >= 0.5 or any(words.issubset(wording.telling) for words in self._claimants[x])
            for x in features
        )

    def keeps_logic(self, wording: Wording, features: frozenset[Feature], examples: Sequence[int]) -> bool:
        """Whether "not" and "or" are in the query, unless one of its own examples has them too."""
        return all(
            features & _NEEDED[word] or any(word in self._wordings[at].telling for at in examples)
            for word in _NEEDED.keys() & wording.telling
        )

    def is_arranged_as(self, wording: Wording, parts: Sequence[Sequence[int]]) -> bool:
        """Whether no word is repeated, and no two are reversed, beyond what the parts' examples show."""
        words = [x for x in wording.telling if not is_value(x) and self._share(x, frozenset()) < 0.5]
        models = [[self._wordings[example].telling for example in part] for part in parts]
        for word, times in Counter(words).items():
            if times > max(1, sum(max(model.count(word) for model in part) for part in models)):
                return False
        orders = {pair for part in models for model in part for pair in combinations(model, 2)}
        own = set(combinations(words, 2))
        return all(pair in orders or pair[::-1] in own or pair[::-1] not in orders for pair in own)

    def _share(self, word: str, features: frozenset[Feature]) -> float:
        times = sum(times for claimed, times in self._claimed[word].items() if claimed <= features)
        return times / self._uses[word]


def _numbered(things: Iterable[T]) -> dict[T, int]:
    return {thing: number for number, thing in enumerate(dict.fromkeys(things))}

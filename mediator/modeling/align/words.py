"""How much each word of the names weighs, and how alike two words are."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, combinations
from typing import TypeAlias

import numpy as np
from rapidfuzz.distance import Indel, Prefix
from rapidfuzz.process import cpdist

from mediator.modeling.align.arrays import Floats, Pairs, distinct, dots
from mediator.text.encoder import encode
from mediator.text.english import STOP_WORDS, singular, stem

Name: TypeAlias = tuple[str, ...]

_MOST_WORDS = 12
_EMPTY = frozenset({"a", "an", "the", "of", "has", "have", "is", "are", "was", "and", "s"})
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth"
NUMERALS = {word: str(n) for words in (_ROMAN, _ORDINALS) for n, word in enumerate(words.split(), 1)}


def normalised(label: str) -> Name:
    """The words that carry meaning, singular and with the head last: "dates of birth" is birth date."""
    head, _, rest = label.partition(" of ")
    words = f"{rest} {head}".split()
    kept = [word for word in words if word not in _EMPTY or (len(word) == 1 and word == words[-1])]
    return tuple(dict.fromkeys(map(singular, kept or words)))[-_MOST_WORDS:] or ("",)


def difference(one: Name, other: Name) -> tuple[Name, Name]:
    return tuple(word for word in one if word not in other), tuple(word for word in other if word not in one)


class Words:
    """The two ontologies are their own thesaurus.

    Where two names of one entity differ in a single word, that word can be swapped or left out elsewhere too.
    """

    def __init__(self, names: Sequence[Name], owners: Iterable[int]) -> None:
        by_owner: dict[int, list[Name]] = defaultdict(list)
        for name, owner in zip(names, owners, strict=True):
            by_owner[owner].append(name)
        counts = Counter(word for own in by_owner.values() for word in dict.fromkeys(chain(*own)))
        self.numbers = {word: number for number, word in enumerate(counts)}
        digits = [NUMERALS.get(word, word) for word in counts]
        self._identities = np.unique(digits, return_inverse=True)[1]
        self._is_numeral = np.array([word.isdigit() for word in digits])
        self.is_number = self._is_numeral & [word not in _ORDINALS.split() for word in counts]
        """Leaves out the "first" of "first name"."""
        self._texts = np.array(list(counts), object)
        self._counts = np.array(list(counts.values()))
        self._stems = np.unique([stem(word) for word in counts], return_inverse=True)[1]
        self._vectors = encode(list(counts))

        self._swaps: Counter[tuple[int, ...]] = Counter()
        omissions = np.zeros(len(counts))
        for synonyms in chain.from_iterable(combinations(own, 2) for own in by_owner.values()):
            ours, theirs = ([self.numbers[word] for word in own] for own in difference(*synonyms))
            if len(ours) == len(theirs) == 1:
                self._swaps.update([(*ours, *theirs), (*theirs, *ours)])
            elif len(ours) + len(theirs) == 1:
                omissions[ours + theirs] += 1

        self.rarity = np.log1p(len(by_owner) / self._counts) * [0.3 if x in STOP_WORDS else 1 for x in counts]
        self.weights = self.rarity * (1 - np.minimum(omissions / (0.5 * self._counts + 3), 0.7))

    def likeness(self, pairs: Pairs) -> Floats:
        """From 0 to 1: the best of meaning, spelling, a shared stem, and being swapped in synonyms."""
        pairs, places = distinct(pairs)
        left, right = pairs
        ours, theirs = self._texts[left], self._texts[right]
        swaps = np.array(
            [self._swaps.get(pair, 0) for pair in zip(left.tolist(), right.tolist(), strict=True)]
        )
        chances = np.minimum(self._counts[left], self._counts[right])
        same_initial = cpdist(ours, theirs, scorer=Prefix.similarity) > 0
        alike: Floats = np.maximum.reduce(
            [
                _above(dots(self._vectors, self._vectors, pairs), 0.35),
                _above(cpdist(ours, theirs, scorer=Indel.normalized_similarity), 0.6) * same_initial,
                0.8 * (self._stems[left] == self._stems[right]),
                np.minimum(0.9, swaps / (0.5 + swaps + 0.1 * chances)),
            ]
        )
        alike[
            self.is_number[left] | self.is_number[right] | (self._is_numeral[left] & self._is_numeral[right])
        ] = 0
        alike[self._identities[left] == self._identities[right]] = 1
        return alike[places]


def _above(similarity: Floats, chance: float) -> Floats:
    """Rescaled so that what unrelated words reach is 0."""
    return np.clip((similarity - chance) / (1 - chance), 0, 0.99)

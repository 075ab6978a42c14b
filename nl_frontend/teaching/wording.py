"""A question as examples are compared with it: its words, with a sort in place of each value."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from mediator.terms.term import Term
from mediator.text.english import stem
from nl_frontend.languages import Token

Sign: TypeAlias = tuple[int, tuple[str, ...]]

NUMBER, DAY = "number", "day"
YES_OR_NO = "yes or no"

_IDLE_ROLES = ("", "ask", "filler", "and", "distinct")
_SAID_ALIKE = ("not", "count", "average", "at_least", "at_most", "each", "or", "ascending", "descending")
_TELLING = frozenset({"where", "when", "why", "how", "same", "other", "from"})
_BINDING = frozenset({"not", "more", "less", "at_least", "at_most", "from"})
_AUXILIARIES = frozenset({"is", "are", "was", "were", "do", "does", "did", "has", "have"})
_REACH = 4


class Mention(NamedTuple):
    """Tokens `start` to `end` are a value."""

    start: int
    end: int
    sort: str
    terms: tuple[Term, ...]
    """As stored, or as the question spells a number or a day."""


class Word(NamedTuple):
    key: str
    telling: bool
    """Whether it may change what is asked."""
    role: str = ""


def word_of(token: Token) -> Word | None:
    if token.kind == "mark" and not token.role:
        return None
    text = token.text.lower()
    if token.kind not in ("function", "mark"):
        return Word(stem(text), True)
    if token.role in _IDLE_ROLES:
        return Word(text, text in _TELLING, text if text in _BINDING else "")
    return Word(token.role if token.role in _SAID_ALIKE else stem(text), True, token.role)


def is_value(key: str) -> bool:
    return key.startswith("<") and key.endswith(">")


@dataclass(frozen=True)
class Wording:
    words: tuple[Word, ...]
    mentions: tuple[Mention, ...]
    places: tuple[int, ...]
    """Of each mention among the words."""

    @classmethod
    def of(cls, words: Sequence[Word | None], mentions: Sequence[Mention]) -> "Wording":
        """From a word, or none, for each token."""
        found: list[Word] = []
        places, start = {}, 0
        for mention in sorted(mentions):
            found += filter(None, words[start : mention.start])
            places[mention], start = len(found), mention.end
            found.append(Word(f"<{mention.sort}>", True))
        found += filter(None, words[start:])
        return cls(tuple(found), tuple(mentions), tuple(places[mention] for mention in mentions))

    @cached_property
    def telling(self) -> list[str]:
        keys = [word.key for word in self.words if word.telling]
        # The words of "how many" have one key.
        keys = [key for before, key in pairwise(["", *keys]) if key != before or is_value(key)]
        return [YES_OR_NO, *keys] if self.words and self.words[0].key in _AUXILIARIES else keys

    @cached_property
    def signs(self) -> dict[Sign, float]:
        """What the query's features are predicted from, with the weight of each."""
        telling = self.telling
        roles = [word.role or word.key for word in self.words if word.telling]
        heads = [word.key for word in self.words if word.telling and not word.role]
        kinds: list[tuple[float, Iterable[tuple[str, ...]]]] = [
            (1.0, zip(["", *telling])),
            (
                0.7,
                [("", *telling[:1]), tuple(heads[:1]), *((word.role,) for word in self.words if word.role)],
            ),
            (0.5, pairwise([*telling, ""])),
            (0.5, pairwise(roles)),
            (0.3, zip(telling, telling[2:], strict=False)),
            (0.2, ((word.key,) for word in self.words if not word.telling)),
            (0.2, ((x.key, y.key) for x, y in pairwise(self.words) if not (x.telling and y.telling))),
        ]
        signs: dict[Sign, float] = defaultdict(float)
        for kind, (weight, found) in enumerate(kinds):
            for words in found:
                signs[kind, words] += weight
        return signs

    def context(self, mention: int) -> frozenset[str]:
        """The words near a value, up to the next value."""
        before, after = self._sides(mention)
        near = [f"{side}{word.key}" for side, words in (("<", before), (">", after)) for word in words[:1]]
        return frozenset([*near, *(word.role or word.key for word in before), *(f"+{x.key}" for x in after)])

    def bindings(self, mention: int) -> frozenset[str]:
        """The words before a value that belong to it alone, as "not" does."""
        return frozenset(word.role for word in self._sides(mention)[0]) & _BINDING

    def _sides(self, mention: int) -> tuple[Sequence[Word], Sequence[Word]]:
        place = self.places[mention]
        start = max([place - _REACH, 0, *(other + 1 for other in self.places if other < place)])
        end = min([place + _REACH, *(other for other in self.places if other > place)])
        return self.words[start:place][::-1], self.words[place + 1 : end]

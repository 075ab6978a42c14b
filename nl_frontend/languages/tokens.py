"""A question as plain English tokens, each of which knows the user's words that it came from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal["word", "function", "number", "date", "quoted", "mark"]
"""A `word` must be linked to something in the schema. A `function` word need not be."""

_CLINGING = frozenset({",", ".", "?", "!", ";", ":", ")", "%", "'s"})


class Period(NamedTuple):
    """Days, the last included."""

    first: date
    last: date


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    """In English, or as typed if it is a name. Quoted text is without its quotes."""
    kind: Kind
    start: int
    end: int
    typed: str
    """The question from `start` to `end`. One typed word may give several tokens."""
    value: Decimal | Period | None = None
    role: str = ""
    """What the word does, from the table `roles` of English's grammar."""
    senses: tuple[str, ...] = ()
    """Other English for the same words."""
    tags: frozenset[str] = frozenset()
    """What patterns match: parts of speech and features in capitals, spellings in lower case."""


@dataclass(frozen=True, slots=True)
class Plain:
    question: str
    language: str
    tokens: tuple[Token, ...]

    @property
    def text(self) -> str:
        return sentence(self.tokens)

    def typed(self, tokens: Iterable[Token]) -> list[str]:
        """The user's own words for some tokens, in the order typed, with neighbours joined."""
        spans: list[list[int]] = []
        for token in sorted(tokens, key=lambda token: token.start):
            if spans and not self.question[spans[-1][1] : token.start].strip():
                spans[-1][1] = max(spans[-1][1], token.end)
            else:
                spans.append([token.start, token.end])
        return [self.question[start:end] for start, end in spans]


def sentence(tokens: Iterable[Token]) -> str:
    shown = (f'"{token.text}"' if token.kind == "quoted" else token.text for token in tokens)
    return "".join(text if text in _CLINGING else f" {text}" for text in shown).lstrip()


def extent(tokens: Sequence[Token]) -> tuple[int, int, str]:
    """The start, end and typed text of a token that stands for all of these."""
    ordered = sorted(tokens, key=lambda token: token.start)
    typed, end = ordered[0].typed, ordered[0].end
    for token in ordered[1:]:
        if token.start >= end:
            typed += " " * (token.start > end) + token.typed
        end = max(end, token.end)
    return ordered[0].start, end, typed

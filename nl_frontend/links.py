"""A question's words, and what in the schema and the data they may stand for."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from mediator.terms.term import Term
from nl_frontend.schema import Attribute, Item

Match: TypeAlias = Literal["exact", "stem", "part", "spelling", "synonym", "meaning"]
"""The whole label or value as typed; by stems; some of its words; misspelt; by a word list; by embeddings."""


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    """As typed."""
    start: int
    end: int
    """Characters of `Linked.text`."""
    stem: str
    stop: bool = False
    """Whether it names nothing by itself: an article, a question word, an operator, punctuation."""


@dataclass(frozen=True, slots=True)
class Link:
    """Tokens `start` to `end`, the last excluded, may name an item."""

    start: int
    end: int
    item: Item
    match: Match
    score: float
    """From 0 to 1."""


@dataclass(frozen=True, slots=True)
class Value:
    """Tokens `start` to `end` may be a constant. The constructor fits it to what it is compared with."""

    start: int
    end: int
    kind: Literal["text", "number", "date", "time", "boolean"]
    text: str
    """A number in digits, a date as 2024, 2024-03 or 2024-03-09, `true`, or text as stored or as typed."""
    attribute: Attribute | None = None
    """Where it is stored. None for what only the question has: a number, a date, quoted or unknown text."""
    terms: tuple[Term, ...] = field(default=(), compare=False)
    """Each way in which `attribute` stores it."""
    match: Match = field(default="exact", compare=False)
    score: float = field(default=1.0, compare=False)
    quoted: bool = field(default=False, compare=False)


@dataclass(frozen=True, slots=True)
class Linked:
    text: str
    tokens: tuple[Token, ...]
    links: tuple[Link, ...]
    values: tuple[Value, ...]
    """Links and values overlap: the ranker chooses."""

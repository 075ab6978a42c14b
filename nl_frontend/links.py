"""A question's words, and what in the schema and the data they may stand for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, TypeAlias

from nl_frontend.schema import Attribute, Item

if TYPE_CHECKING:
    from mediator.terms.term import Term
    from nl_frontend.formulas.arithmetic import Quantity
    from nl_frontend.languages import Plain, Token

Match: TypeAlias = Literal["exact", "stem", "part", "spelling", "synonym", "meaning"]
"""The whole label or value as typed; by stems; some of its words; misspelt; by a word list; by embeddings."""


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
    """As stored or typed; or digits, `true`, or ISO 8601: 09:30:00, 2024-03, --03, two days with a slash."""
    attribute: Attribute | None = None
    """Where it is stored. None for what only the question has: a number, a date, quoted or unknown text."""
    terms: tuple[Term, ...] = field(default=(), compare=False)
    """Each way in which `attribute` stores it."""
    match: Match = field(default="exact", compare=False)
    score: float = field(default=1.0, compare=False)
    quoted: bool = field(default=False, compare=False)


@dataclass(frozen=True, slots=True)
class Linked:
    plain: Plain
    links: tuple[Link, ...]
    values: tuple[Value, ...]
    """Links and values overlap: the ranker chooses."""
    formulas: Mapping[Attribute, Quantity] = field(default_factory=dict, compare=False)
    """The terms that the question defines, as attributes that the schema lacks."""

    @property
    def text(self) -> str:
        return self.plain.text

    @property
    def tokens(self) -> Sequence[Token]:
        return self.plain.tokens

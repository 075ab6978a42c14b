"""What a catalogue holds, and what is recommended from it."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple


class Term(NamedTuple):
    iri: str
    name: str
    """Its label, or else its IRI's last part, as lower-case words."""
    is_class: bool
    datasets: int
    """How many data sets use it."""


class Vocabulary(NamedTuple):
    uri: str
    prefix: str
    namespace: str
    title: str
    description: str
    tags: list[str]
    reuse: int
    """How many other vocabularies and data sets use it."""
    is_own: bool
    """Whether it is an ontology of the user's, whose reuse no catalogue has counted."""
    terms: list[Term]


@dataclass(frozen=True, slots=True)
class Word:
    word: str
    weight: float


@dataclass(frozen=True, slots=True)
class Topic:
    share: float
    """Of the text's words."""
    words: list[Word]
    """Heaviest first, each with its probability in the topic."""


@dataclass(frozen=True, slots=True)
class Use:
    """A term to use for a word or phrase of the text."""

    word: str
    iri: str
    name: str


@dataclass(frozen=True, slots=True)
class Suggestion:
    uri: str
    prefix: str
    namespace: str
    title: str
    score: float
    reuse: int
    words: list[Word]
    """The text's words that led to it, each with its part of the score."""
    terms: list[Use]


@dataclass(frozen=True, slots=True)
class Recommendation:
    method: str
    topics: list[Topic]
    vocabularies: list[Suggestion]
    """Best first."""
    cover: list[Suggestion]
    """A few that cover the text together, each with only the words that it is there for."""
    uncovered: list[str]
    """The text's phrases for which those few have no term."""

    def json(self) -> dict[str, Any]:
        return asdict(self)


def suggestion(vocabulary: Vocabulary, words: dict[str, float], terms: list[Use]) -> Suggestion:
    heaviest = sorted(words.items(), key=lambda word: -word[1])
    return Suggestion(
        vocabulary.uri,
        vocabulary.prefix,
        vocabulary.namespace,
        vocabulary.title,
        round(sum(words.values()), 5),
        vocabulary.reuse,
        [Word(word, round(weight, 5)) for word, weight in heaviest],
        terms,
    )

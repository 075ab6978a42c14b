"""What an owner teaches in one file: synonyms, labels for codes, defined terms, and example questions."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mediator.errors import MappingError
from mediator.sparql.algebra import Aggregate, Extend, Group, Query, Select
from mediator.sparql.writer import write_query
from nl_frontend.form import QuestionType
from nl_frontend.index import Index
from nl_frontend.languages import Language, Languages, Plain
from nl_frontend.link import Linker
from nl_frontend.links import Linked
from nl_frontend.teaching.check import visible
from nl_frontend.teaching.file import Lessons, read_lessons
from nl_frontend.teaching.names import Names
from nl_frontend.teaching.terms import Terms

if TYPE_CHECKING:
    from nl_frontend.teaching.examples import Examples


class Taught(NamedTuple):
    query: str
    reading: str
    confidence: float
    type: QuestionType


class Teaching:
    """The linker needs the synonyms and codes, and the rest needs the linker: hence `learn`."""

    def __init__(self, path: Path | None, index: Index, languages: Languages) -> None:
        self._lessons = read_lessons(path) if path else Lessons()
        if index.partial:
            self._lessons = replace(self._lessons, examples=visible(self._lessons.examples, index))
        self._index, self._languages = index, languages
        names = Names(self._lessons, index, languages)
        self.synonyms, self.codes, self._labels = names.synonyms, names.codes, names.labels
        self._terms: Terms | None = None
        self._examples: Examples | None = None

    def learn(self, linker: Linker) -> None:
        def read(text: str) -> Plain:
            return self._languages.detect(text, linker.vocabulary).read(text, linker.vocabulary)

        self._terms = Terms(read, linker)
        for synonym, label in self._labels.items():
            self._terms.rename(synonym, label)
        for names, definition in self._lessons.terms.items():
            # A user who sees part of the graph goes without the terms that are about the rest.
            with suppress(*[MappingError] * self._index.partial):
                self._terms.define(names, definition)
        if self._lessons.examples:
            from nl_frontend.teaching.examples import Examples  # SciPy is slow to import

            examples = [(self.expand(read(x.question.text)), x.query) for x in self._lessons.examples]
            self._examples = Examples(examples, self._index, linker)

    def expand(self, plain: Plain) -> Plain:
        return self._terms.expand(plain) if self._terms else plain

    def answer(self, linked: Linked, language: Language) -> Taught | None:
        match = self._examples and self._examples.match(linked)
        if not match:
            return None
        followed = ", ".join(f'"{self._lessons.examples[at].question.text}"' for at in match.examples)
        reading = language.say("taught" if len(match.examples) == 1 else "taught_parts", examples=followed)
        if match.values:
            reading = language.say("taught_values", examples=reading, values=", ".join(match.values))
        return Taught(write_query(match.query), f"{reading}.", round(match.confidence, 3), _type(match.query))


def _type(query: Query) -> QuestionType:
    if query.form == "ASK":
        return "boolean"
    match query.select:
        case Select(Extend(Group(_, (), ((_, Aggregate("COUNT")),))), (_,)):
            return "count"
    return "list"

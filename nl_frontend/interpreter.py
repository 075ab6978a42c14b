"""From a question to its query, or to the reason why there is none."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from mediator.config import AskConfig
from mediator.errors import SourceError
from mediator.extensions import Graph
from nl_frontend.ages import with_ages, without_needless_ages
from nl_frontend.classify import Classification, classify
from nl_frontend.construct import UnfitError, construct
from nl_frontend.construct.repeats import averaged_over_all, counted_once, once_each
from nl_frontend.decline import Objection, objection
from nl_frontend.decline.leftovers import Leftovers
from nl_frontend.form import Candidate, Form, question_type
from nl_frontend.formulas import with_formulas
from nl_frontend.formulas.expansion import expanded
from nl_frontend.index import Index, read_index
from nl_frontend.languages import Languages
from nl_frontend.link import Linker
from nl_frontend.link.lookup import with_lookups
from nl_frontend.links import Linked
from nl_frontend.mend import mended
from nl_frontend.rank import Ranker
from nl_frontend.reading import Reading
from nl_frontend.reply import Interpretation, Reply
from nl_frontend.teaching import Teaching

_MOST_ALTERNATIVES = 3
_LEAST_POSSIBLE = 0.5
_FAR_BEHIND = 20
"""A candidate this many times less likely than the first is not answered in its place."""


class Option(NamedTuple):
    candidate: Candidate
    form: Form
    """The candidate's, as it is run."""
    query: str
    leftovers: Leftovers


async def prepare(graph: Graph) -> "Interpreter":
    languages = await asyncio.to_thread(Languages, graph.config.ask.dictionaries)
    index = await read_index(graph, languages)
    return await asyncio.to_thread(Interpreter, index, languages, graph.config.ask)


class Interpreter:
    def __init__(self, index: Index, languages: Languages, settings: AskConfig) -> None:
        self.index = index = with_ages(index)
        self._languages = languages
        self._teaching = Teaching(settings.teaching, index, languages)
        self._linker = Linker(index, self._teaching.synonyms, self._teaching.codes)
        self._teaching.learn(self._linker)
        self._ranker_for = partial(Ranker, name=settings.ranker)
        self._ranker = self._ranker_for(index.schema)

    def link(self, question: str, code: str | None = None) -> Linked:
        vocabulary = self._linker.vocabulary
        language = self._languages[code] if code else self._languages.detect(question, vocabulary)
        linked = self._linker.link(self._teaching.expand(language.read(question, vocabulary)))
        return with_formulas(linked, self.index.schema, self._linker.link)

    async def look_up(self, linked: Linked, graph: Graph) -> Linked:
        return await with_lookups(linked, self.index, graph)

    def interpret(self, linked: Linked) -> Reply:
        question, language = linked.plain.question, self._languages[linked.plain.language]
        if taught := self._teaching.answer(linked, language):
            return Reply(
                question, language.code, taught.type, taught.query, taught.reading, taught.confidence
            )
        hints, reading = classify(linked.text), Reading(self.index, language)
        options = self.options(linked, hints)
        against = (
            objection(options[0].leftovers, options[0].candidate) if options else Objection("no_reading", [])
        )
        if against and self.index.outages:  # the words may be among the values that could not be read
            raise SourceError(self.index.outages[0].source, self.index.outages[0].cause)
        if against:
            words = linked.plain.typed(linked.tokens[place] for place in against.places)
            listed = reading.listed(f'"{word}"' for word in words) if words else ""
            reason = language.say(against.reason, words=listed)
            return Reply(question, language.code, hints.type, reason=reason, words=tuple(words))
        first, *others = (
            Interpretation(query, reading.of(form), round(candidate.confidence, 3))
            for candidate, form, query, _ in options
        )
        return Reply(question, language.code, question_type(options[0].form), *first, tuple(others))

    def options(self, linked: Linked, hints: Classification) -> list[Option]:
        """The best candidates that drop no constant, or else the best of all."""
        whole: dict[str, Option] = {}
        best = None
        for option in self._all_options(linked, hints):
            best = best or option
            if not whole and option.candidate.confidence * _FAR_BEHIND < best.candidate.confidence:
                break
            if not option.leftovers.dropped():
                whole.setdefault(option.query, option)
            if len(whole) > _MOST_ALTERNATIVES:
                break
        return list(whole.values()) or ([best] if best else [])

    def _all_options(self, linked: Linked, hints: Classification) -> Iterator[Option]:
        schema, ranker = self.index.schema, self._ranker
        if linked.formulas:
            ranker = self._ranker_for(replace(schema, attributes=(*schema.attributes, *linked.formulas)))
        possible, any_fit = 1.0, False
        for candidate in ranker.rank(linked, hints):
            try:
                meant, form, query = self.written(candidate.form, linked)
            except UnfitError:  # the chance of an impossible leader goes to the rest, up to a point
                possible = possible if any_fit else max(possible - candidate.confidence, _LEAST_POSSIBLE)
                continue
            any_fit, chance = True, min(candidate.confidence / possible, 0.99)
            yield Option(
                replace(candidate, confidence=chance), form, query, Leftovers(meant, linked, self.index)
            )

    def written(self, form: Form, linked: Linked) -> tuple[Form, Form, str]:
        """The form mended, then as it is run, then as SPARQL. Raises `UnfitError`."""
        index = self.index
        meant = mended(form, linked, index)
        form = counted_once(
            expanded(without_needless_ages(meant, index), linked.formulas, index.schema), linked
        )
        form = averaged_over_all(form, linked)
        return meant, form, construct(once_each(form, linked, index), index)

"""Puts documents and their terms into the graph."""

import re
import sys
from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path

import numpy as np
import pyoxigraph as ox

from mediator.errors import DataError
from mediator.modeling.corpus.document import Document
from mediator.modeling.corpus.phrases import Phrase
from mediator.modeling.extract.analysis import Analysis, Entry
from mediator.modeling.extract.graph import Graph, digest
from mediator.modeling.extract.patterns import stated_relations
from mediator.modeling.extract.relations import may_link, term_iri
from mediator.modeling.extract.terms import KeyTerm, is_name, label_of
from mediator.modeling.extract.vocabulary import (
    ABOUT,
    DERIVED_FROM,
    DOCUMENT,
    LABEL,
    MENTIONS,
    PROV,
    TERM,
    TEXT,
    TITLE,
)
from mediator.terms.term import literal
from mediator.terms.vocabulary import DATE, DCTERMS, INTEGER, RDF, RDF_TYPE, SKOS
from mediator.text.encoder import Vectors

_IDENTIFIER, _SOURCE, _DATE = DCTERMS + "identifier", DCTERMS + "source", DCTERMS + "date"
_LINE, _CHECKSUM, _PAGE = TEXT + "line", TEXT + "checksum", PROV + "hadPrimarySource"
_LONGEST_TITLE = 200


class Shelf:
    """The documents of one graph. `folder` is the graph's, from which files are named."""

    def __init__(self, graph: Graph, folder: Path, again: bool) -> None:
        """With `again`, even a document that has not changed is read."""
        self._graph, self._folder, self._again = graph, folder, again
        self.added = self.unchanged = 0
        self._places: dict[str, str] = {}
        self.new_terms: dict[str, Vectors | None] = {}
        """Each with its vector, if that was needed to choose it."""

    def admit(self, document: Document) -> Entry | None:
        """None if the graph has it as it is. Refuses an id that is another document's."""
        name, checksum = self._identifier(document), _checksum(document)
        entry = Entry(self._graph.mint("document", name), document)
        if entry.iri in self._places:
            raise DataError(
                f"{document.place}: the same {'id' if document.id else 'text'} as {self._places[entry.iri]}"
            )
        known, source, title = (self._graph.value(entry.iri, each) for each in (_CHECKSUM, _SOURCE, TITLE))
        if (
            known not in ("", checksum)
            and source != self._source(document)
            and (not title or title != _title(document))
        ):
            raise DataError(
                f"{document.place}: the graph has another document with the id '{name}', from {source}"
            )
        self._places[entry.iri] = document.place
        if known == checksum and not self._again:
            self.unchanged += 1
            return None
        return entry

    def add(self, analysis: Analysis) -> None:
        for entry, phrases, terms in zip(analysis.entries, analysis.phrases, analysis.terms, strict=True):
            self._clear(entry.iri)
            self._describe(entry)
            self._mention(entry, phrases, terms)
            self.added += 1

    def _source(self, document: Document) -> str:
        if not document.path:
            return ""
        path = document.path.resolve()
        name = (path.relative_to(self._folder) if path.is_relative_to(self._folder) else path).as_posix()
        return _printable(name)

    def _identifier(self, document: Document) -> str:
        is_file = document.path and not document.line and str(document.path) != "-"
        return _printable(document.id) or (self._source(document) if is_file else digest(document.whole))

    def _clear(self, iri: str) -> None:
        """Takes back what an earlier run read from the document. What others added stays."""
        graph = self._graph
        if iri not in graph:
            return
        for link in [
            (iri, predicate, value)
            for predicate in (ABOUT, MENTIONS)
            for value in graph.values(iri, predicate)
        ]:
            if graph.evidence(link) in graph:
                graph.retract(link)
        for link in self._stated.pop(iri, ()):
            graph.retract(link)
        graph.unsay(iri, TITLE, _IDENTIFIER, _SOURCE, _DATE, _LINE, _CHECKSUM, _PAGE)

    @cached_property
    def _stated(self) -> dict[str, list[tuple[str, str, str]]]:
        """The links between terms that each document was the source of."""
        graph, stated = self._graph, defaultdict(list)
        for statement in graph.of_type(RDF + "Statement"):
            if source := graph.value(statement, DERIVED_FROM):
                term, relation, other = (
                    graph.value(statement, RDF + part) for part in ("subject", "predicate", "object")
                )
                stated[source].append((term, relation, other))
        return stated

    def _describe(self, entry: Entry) -> None:
        graph, (iri, document) = self._graph, entry
        graph.link(iri, RDF_TYPE, DOCUMENT)
        graph.say(iri, TITLE, _title(document))
        graph.say(iri, _IDENTIFIER, self._identifier(document))
        graph.say(iri, _SOURCE, self._source(document))
        graph.say(iri, _CHECKSUM, _checksum(document))
        if document.line:
            graph.add(iri, _LINE, literal(str(document.line), INTEGER))
        with suppress(ValueError):
            graph.link(iri, _PAGE, ox.NamedNode(document.url).value)
        if day := _day(document.date):
            graph.add(iri, _DATE, literal(day, DATE))
        else:
            graph.say(iri, _DATE, _printable(document.date))

    def _mention(self, entry: Entry, phrases: list[Phrase], terms: list[KeyTerm]) -> None:
        graph, (iri, document), keys = self._graph, entry, {term.phrase.key for term in terms}
        spellings = defaultdict(list)
        for phrase in phrases:
            spellings[phrase.key].append(phrase)

        def term_for(phrase: Phrase) -> str:
            return self._term(phrase.key, label_of(spellings[phrase.key], len(_title(document))))

        for phrase, score, vector in terms:
            graph.claim((iri, MENTIONS, term := term_for(phrase)), "key phrase", score)
            if term in self.new_terms:
                self.new_terms[term] = vector.astype(np.float16)
        text = document.whole
        for stated in stated_relations(text, phrases):
            if stated.term.key in keys or stated.other.key in keys:
                link = term_for(stated.term), stated.relation, term_for(stated.other)
                for term in {link[0], link[2]} - set(graph.values(iri, MENTIONS)):
                    graph.claim((iri, MENTIONS, term), "pattern")
                if may_link(graph, *link):
                    statement = graph.claim(link, "pattern")
                    graph.link(statement, DERIVED_FROM, iri)
                    graph.say(statement, TEXT + "quote", _printable(stated.quote(text)))

    def _term(self, key: str, label: str) -> str:
        graph, term = self._graph, sys.intern(term_iri(self._graph, key))
        if term not in graph:
            graph.link(term, RDF_TYPE, TERM, SKOS + "Concept")
            graph.link(term, SKOS + "inScheme", graph.domain)
            graph.say(term, LABEL, label)
            self.new_terms[term] = None
        elif term in self.new_terms and is_name(graph.value(term, LABEL)) and label[0].islower():
            graph.unsay(term, LABEL)  # it only looked like a name
            graph.say(term, LABEL, label)
        return term


def _checksum(document: Document) -> str:
    return digest("\n".join([document.whole, document.date, document.url, *document.categories]))


def _title(document: Document) -> str:
    """Its own, or else the first line of a file of plain text, if that is short and no sentence."""
    if document.title or document.line:
        return _printable(document.title)
    first = document.text.lstrip()[: _LONGEST_TITLE + 1].partition("\n")[0].strip()
    is_heading = len(first) <= _LONGEST_TITLE and not first.endswith((".", ","))
    return _printable(first if is_heading or not document.path else document.path.name.partition(".")[0])


def _day(text: str) -> str:
    """As YYYY-MM-DD, or empty if the spelling is ambiguous, as that of 01/02/2024 is."""
    for layout in ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"):
        with suppress(ValueError):
            return datetime.strptime(re.sub(r"[T ]\d\d?:.*", "", text), layout).date().isoformat()
    return ""


def _printable(text: str) -> str:
    """Without the characters that XML can't carry."""
    return re.sub("[\0-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)

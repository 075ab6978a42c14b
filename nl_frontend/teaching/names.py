"""Gives the linker the owner's synonyms and labels for codes, by the IRIs that the file's names stand for."""

from collections import defaultdict

from mediator.errors import suggest
from mediator.mapping.yarrrml.tree import Value
from mediator.terms.term import IRI
from mediator.text.english import singular
from mediator.text.names import pieces
from nl_frontend.index import Index
from nl_frontend.index.labels import local_name
from nl_frontend.languages import Languages
from nl_frontend.teaching.file import Lessons, phrases
from nl_frontend.words import folded


class Names:
    def __init__(self, lessons: Lessons, index: Index, languages: Languages) -> None:
        self.synonyms: dict[str, list[str]] = defaultdict(list)
        self.codes: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self.labels: dict[str, str] = {}
        """The label for each synonym that can simply take its place in a question."""
        self._labelled = {singular(x) for item in index.schema.items for x in item.labels[0].split()}
        self._prefixes, self._index, self._languages = lessons.prefixes, index, languages
        for name, words in lessons.synonyms.items():
            self._add_synonyms(name, words)
        for name, table in lessons.codes.items():
            properties = self._resolved(name, table, {x.iri for x in index.schema.attributes}, "property")
            for code, words in table.entries().items():
                for iri in properties:
                    self.codes[iri][code] += self._in_english(words)

    def _add_synonyms(self, name: str, words: Value) -> None:
        """A subclass or an individual is a value of some attribute."""
        holders = defaultdict(set)
        for attribute, values in self._index.stored.items():
            for terms in values.values() if attribute.datatype == IRI else ():
                holders[terms[0].text].add(attribute.iri)
        known = {item.iri for item in self._index.schema.items} | holders.keys()
        named = self._resolved(name, words, known, "class or property")
        labels = {item.labels[0] for item in self._index.schema.items if item.iri in named}
        for synonym in self._in_english(words) if len(labels) == 1 else ():
            if not self._labelled.issuperset(map(singular, synonym.split())):
                self.labels[synonym] = min(labels)
        for iri in named:
            self.synonyms[iri] += self._in_english(words)
            for holder in holders[iri]:
                self.codes[holder][iri] += self._in_english(words)

    def _resolved(self, name: str, place: Value, known: set[str], kind: str) -> list[str]:
        """An IRI, a prefixed name, or the end of an IRI: `sex` is each class's, and `Patient.sex` one's."""
        prefix, colon, rest = name.partition(":")
        whole = self._prefixes[prefix] + rest if colon and prefix in self._prefixes else name.strip("<>")
        tests = (
            lambda iri: whole in (iri, local_name(iri)),
            lambda iri: pieces(name) in (pieces(local_name(iri)), pieces(local_name(iri).rpartition(".")[2])),
        )
        for test in tests:
            if found := sorted(filter(test, known)):
                return found
        if self._index.partial:
            return []
        raise place.error(f"no {kind} is named '{name}'{suggest(name, sorted(map(local_name, known)))}")

    def _in_english(self, words: Value) -> list[str]:
        written = [" ".join(folded(phrase.text).split()) for phrase in phrases(words)]
        return [x for text in written for x in (text, *self._languages.in_english([text]).get(text, ())[:1])]

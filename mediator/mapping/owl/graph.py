"""An ontology's triples, indexed, and its expressions in words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from mediator.terms.term import Term, iri
from mediator.terms.vocabulary import OWL, RDF, RDF_TYPE, XSD

Triple: TypeAlias = tuple[Term, Term, Term]

_NIL = iri(RDF + "nil")
_MAX_WORDS = 80
_LISTS = {"intersectionOf": " and ", "unionOf": " or ", "oneOf": ", "}
_RESTRICTIONS = {
    "someValuesFrom": "some",
    "allValuesFrom": "only",
    "hasValue": "value",
    "hasSelf": "self",
    "minCardinality": "min",
    "minQualifiedCardinality": "min",
    "maxCardinality": "max",
    "maxQualifiedCardinality": "max",
    "cardinality": "exactly",
    "qualifiedCardinality": "exactly",
}


class Graph:
    def __init__(self, triples: Iterable[Triple]) -> None:
        self._values: dict[tuple[Term, str], list[Term]] = defaultdict(list)
        self._instances: dict[str, list[Term]] = defaultdict(list)
        for subject, predicate, value in triples:
            self._values[subject, predicate.text].append(value)
            if predicate.text == RDF_TYPE:
                self._instances[value.text].append(subject)

    def values(self, subject: Term, predicate: str) -> list[Term]:
        return self._values.get((subject, predicate), [])

    def owl(self, subject: Term, name: str) -> Term | None:
        """The value of one of OWL's properties."""
        return next(iter(self.values(subject, OWL + name)), None)

    def named(self, *classes: str) -> set[str]:
        """The IRIs that have one of these types."""
        return {each.text for cls in classes for each in self._instances.get(cls, ()) if each.is_iri}

    def members(self, head: Term) -> list[Term]:
        """The items of an RDF list. A broken list gives itself, which no expression understands."""
        items: dict[Term, Term] = {}
        cell = head
        while cell != _NIL:
            first, rest = self.values(cell, RDF + "first"), self.values(cell, RDF + "rest")
            if cell in items or len(first) != 1 or len(rest) != 1:
                return [Term(head.kind, "broken list")] if head.is_blank else [head]
            items[cell], cell = first[0], rest[0]
        return list(items.values())

    def describe(self, term: Term) -> str:
        """Much as Manchester syntax writes it."""
        words = []
        for word in self._words(term):
            words.append(word)
            if len(words) == _MAX_WORDS:  # which also ends a cycle
                return "".join(words) + "…"
        return "".join(words)

    def _words(self, term: Term) -> Iterator[str]:
        if term.is_iri:
            yield term.text[max(term.text.rfind("#"), term.text.rfind("/")) + 1 :] or f"<{term.text}>"
        elif term.is_literal:
            yield term.text if term.kind.startswith(XSD) and term.text.isdigit() else f'"{term.text}"'
        else:
            yield "("
            for part in self._parts(term):
                yield from [part] if isinstance(part, str) else self._words(part)
            yield ")"

    def _parts(self, node: Term) -> list[str | Term]:
        for name, separator in _LISTS.items():
            if head := self.owl(node, name):
                return ["one of " if name == "oneOf" else "", *self._joined(head, separator)]
        if role := self.owl(node, "onProperty"):
            qualifier = self.owl(node, "onClass") or self.owl(node, "onDataRange")
            for name, word in _RESTRICTIONS.items():
                if value := self.owl(node, name):
                    parts: list[str | Term] = [role, f" {word} ", value]
                    return [*parts, " ", qualifier] if qualifier else parts
        for name, word in (("complementOf", "not"), ("inverseOf", "inverse"), ("onDatatype", "restricted")):
            if value := self.owl(node, name):
                return [word + " ", value]
        if self.values(node, RDF + "first"):
            return self._joined(node, ", ")
        return ["anonymous"]

    def _joined(self, head: Term, separator: str) -> list[str | Term]:
        return [part for member in self.members(head) for part in (separator, member)][1:]

"""An ontology's classes and properties as entities."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from mediator.errors import MappingError
from mediator.mapping.owl.graph import Graph, Triple
from mediator.mapping.rdf import read_rdf
from mediator.mapping.rml.vocabulary import local_name
from mediator.modeling.align.model import Entity, Kind
from mediator.terms.term import Term, iri
from mediator.terms.vocabulary import OWL, RDF, RDFS, SKOS, XSD

_OBO = "http://www.geneontology.org/formats/oboInOwl#"
_NOT_ALIGNED = (RDF, RDFS, OWL, XSD, SKOS, _OBO)
_LABELS = (SKOS + "prefLabel", RDFS + "label")
_SYNONYMS = (
    *(SKOS + name for name in ("altLabel", "hiddenLabel")),
    *(f"{_OBO}has{kind}Synonym" for kind in ("Exact", "Related", "")),
    "http://purl.obolibrary.org/obo/IAO_0000118",  # "alternative label"
)
_PARENTS = (RDFS + "subClassOf", RDFS + "subPropertyOf", SKOS + "broader")
_EQUIVALENTS = (OWL + "equivalentClass", OWL + "equivalentProperty")
_DOMAINS = (RDFS + "domain", "http://schema.org/domainIncludes", "https://schema.org/domainIncludes")
_RANGES = (RDFS + "range", "http://schema.org/rangeIncludes", "https://schema.org/rangeIncludes")
_SYMMETRIC = {*_EQUIVALENTS, OWL + "disjointWith", OWL + "inverseOf"}
_FILLERS = ("someValuesFrom", "allValuesFrom", "onClass")
_OPAQUE = re.compile(r"\d{3}|^\D?\d+$")
_MOST_VALUES = 500


def read_entities(path: Path) -> list[Entity]:
    found = entities(quad[:3] for quad in read_rdf(path))
    if not found:
        raise MappingError(f"{path}: the file declares no class, property or SKOS concept")
    return found


def entities(triples: Iterable[Triple]) -> list[Entity]:
    """The named classes, SKOS concepts and properties, in the order of their IRIs."""
    return _Reader(list(triples)).entities()


class _Reader:
    def __init__(self, triples: list[Triple]) -> None:
        self._graph = Graph([*triples, *_mirrored(triples)])
        self._literals: dict[str, list[str]] = defaultdict(list)
        self._undeclared: dict[str, set[str]] = defaultdict(set)
        for subject, predicate, value in triples:
            if value.is_literal:
                self._literals[predicate.text].append(value.text)
            elif subject.is_iri and predicate.text.startswith(RDFS):
                self._undeclared[predicate.text.removeprefix(RDFS)].add(subject.text)
            if value.is_iri and predicate.text == RDFS + "subClassOf":
                self._undeclared["subClassOf"].add(value.text)
        self._disjoints: dict[str, list[str]] = defaultdict(list)
        for node in (subject for subject, _, value in triples if value.text == OWL + "AllDisjointClasses"):
            members = [member.text for member in self._members(node, "members") if member.is_iri]
            for member in members:
                self._disjoints[member] += members

    def entities(self) -> list[Entity]:
        named, used = self._graph.named, self._undeclared
        properties = named(RDF + "Property") | used["domain"] | used["range"] | used["subPropertyOf"]
        kinds: dict[str, Kind] = {
            **{name: self._guess_kind(name) for name in properties - named(OWL + "AnnotationProperty")},
            **dict.fromkeys(named(OWL + "ObjectProperty"), "relation"),
            **dict.fromkeys(named(OWL + "DatatypeProperty"), "attribute"),
            **dict.fromkeys(
                named(OWL + "Class", RDFS + "Class", SKOS + "Concept") | used["subClassOf"], "class"
            ),
        }
        return [
            self._entity(iri(name), kinds[name])
            for name in sorted(kinds)
            if not name.startswith(_NOT_ALIGNED)
        ]

    def _guess_kind(self, name: str) -> Kind:
        ranges = self._named(iri(name), *_RANGES, opening="unionOf")
        return (
            "relation"
            if any(not each.startswith((XSD, RDF, RDFS + "Literal")) for each in ranges)
            else "attribute"
        )

    def _entity(self, term: Term, kind: Kind) -> Entity:
        names = self._texts(term, _LABELS)
        own = unquote(local_name(term.text.rstrip("/#")).rpartition(":")[2])
        if not names or not _OPAQUE.search(own):
            names.append(own)
        name, *synonyms = dict.fromkeys(names + self._texts(term, _SYNONYMS))
        disjoints = (*self._named(term, OWL + "disjointWith"), *self._disjoints.get(term.text, ()))
        expressions = list(self._opened(term, (*_PARENTS, *_EQUIVALENTS), "intersectionOf"))
        equivalents = self._named(term, *_EQUIVALENTS)
        return Entity(
            term.text,
            kind,
            name,
            tuple(synonyms),
            parents=tuple(
                dict.fromkeys(x.text for x in expressions if x.is_iri and x.text not in equivalents)
            ),
            equivalents=equivalents,
            disjoints=tuple(other for other in dict.fromkeys(disjoints) if other != term.text),
            restrictions=tuple(
                filler for node in expressions for filler in self._named(node, *(OWL + x for x in _FILLERS))
            ),
            domain=self._named(term, *_DOMAINS, opening="unionOf"),
            range=self._named(term, *_RANGES, opening="unionOf"),
            inverses=self._named(term, OWL + "inverseOf"),
            values=tuple(self._literals.get(term.text, ())[:_MOST_VALUES]),
        )

    def _texts(self, term: Term, predicates: Iterable[str]) -> list[str]:
        """English first. Older OBO files put each synonym in the label of a node."""
        literals = [
            text
            for predicate in predicates
            for value in self._graph.values(term, predicate)
            for text in ([value] if value.is_literal else self._graph.values(value, RDFS + "label"))
            if text.is_literal and text.text.strip()
        ]
        literals.sort(key=lambda text: not text.may_be_english)
        return [text.text.strip() for text in literals]

    def _named(self, term: Term, *predicates: str, opening: str = "") -> tuple[str, ...]:
        return tuple(dict.fromkeys(x.text for x in self._opened(term, predicates, opening) if x.is_iri))

    def _opened(self, term: Term, predicates: Iterable[str], operator: str) -> Iterator[Term]:
        """The values, with an expression of that operator replaced by its operands."""
        for predicate in predicates:
            for value in self._graph.values(term, predicate):
                yield from (value.is_blank and self._members(value, operator)) or [value]

    def _members(self, node: Term, operator: str) -> list[Term]:
        head = self._graph.owl(node, operator)
        return self._graph.members(head) if head else []


def _mirrored(triples: list[Triple]) -> Iterator[Triple]:
    for subject, predicate, value in triples:
        if predicate.text in _SYMMETRIC:
            yield value, predicate, subject
        elif predicate.text == SKOS + "narrower":
            yield value, iri(SKOS + "broader"), subject

"""The subjects that documents are sorted under, and reading them from SKOS or from a class hierarchy."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from mediator.errors import DataError, MappingError, suggest
from mediator.mapping.rdf import read_rdf
from mediator.terms.term import Term
from mediator.terms.vocabulary import DCTERMS, OWL, RDF_TYPE, RDFS, SKOS

_CODE = re.compile(r"^([A-Z](?:\.(?:\d+|m))*|\d+(?:\.\d+)*)\.\s+(?=\S)")  # as in "I.2.7. Natural Language"
_DEEPEST = 100
_TITLES = (DCTERMS + "title", "http://purl.org/dc/elements/1.1/title", SKOS + "prefLabel", RDFS + "label")


@dataclass(slots=True)
class Subject:
    label: str
    broader: list[str] = field(default_factory=list)
    notation: str = ""
    other_labels: list[str] = field(default_factory=list)
    definition: str = ""


@dataclass
class Taxonomy:
    title: str
    subjects: dict[str, Subject]
    """By IRI."""

    def narrower(self) -> dict[str, list[str]]:
        """The top subjects are under the empty text. A link that closes a cycle is left out."""
        below = defaultdict(list)
        for iri, subject in self.subjects.items():
            for broader in subject.broader:
                below[broader].append(iri)
        tree: dict[str, list[str]] = {"": []}

        def descend(iri: str, above: frozenset[str]) -> None:
            if len(above) > _DEEPEST:
                raise MappingError(f"the taxonomy has more than {_DEEPEST} levels, down to <{iri}>")
            tree[iri] = [each for each in below[iri] if each not in above]
            for each in tree[iri]:
                if each not in tree:
                    descend(each, above | {each})

        for iri in sorted(self.subjects, key=lambda iri: bool(self.subjects[iri].broader)):
            if iri not in tree:
                tree[""].append(iri)
                descend(iri, frozenset([iri]))
        return tree

    def named(self, name: str, place: str) -> str:
        """The subject with this IRI, notation or label."""
        found = next((iris for names in self._names if (iris := names.get(name.casefold()))), [])
        if not found:
            known = [subject.notation or subject.label for subject in self.subjects.values()]
            raise DataError(f"{place}: the taxonomy has no subject '{name}'{suggest(name, known)}")
        if len(found) > 1:
            raise DataError(
                f"{place}: {len(found)} subjects are called '{name}'; give an IRI, such as {found[0]}"
            )
        return found[0]

    @cached_property
    def _names(self) -> list[dict[str, list[str]]]:
        """The surest kind of name first."""
        kinds: list[dict[str, list[str]]] = [defaultdict(list) for _ in range(4)]
        for iri, subject in self.subjects.items():
            codes = [iri, subject.notation], [re.split("[/#]", iri)[-1]]
            for kind, names in zip(kinds, (*codes, [subject.label], subject.other_labels), strict=True):
                for name in set(map(str.casefold, names)):
                    kind[name].append(iri)
        return kinds


def read_taxonomy(path: Path, base: str) -> Taxonomy:
    """Relative IRIs, such as ACM's, are resolved against `base`."""
    values: dict[str, dict[str, list[Term]]] = defaultdict(lambda: defaultdict(list))
    for subject, predicate, value, _ in read_rdf(path, base):
        if subject.is_iri and not value.is_blank:
            values[predicate.text][subject.text].append(value)

    def english(iri: str, *predicates: str) -> list[str]:
        found = [value for predicate in predicates for value in values[predicate].get(iri, ())]
        chosen = [value for value in found if value.may_be_english] or found
        return [" ".join(value.text.split()) for value in chosen if value.text.strip()]

    def of_type(*types: str) -> list[str]:
        return [iri for iri, found in values[RDF_TYPE].items() if any(each.text in types for each in found)]

    def links(predicate: str) -> list[tuple[str, str]]:
        return [(iri, other.text) for iri, others in values[predicate].items() for other in others]

    upward = links(SKOS + "broader") + [link[::-1] for link in links(SKOS + "narrower")]
    iris = of_type(SKOS + "Concept") + [iri for link in upward for iri in link]
    if not iris:
        iris, upward = of_type(OWL + "Class", RDFS + "Class"), links(RDFS + "subClassOf")
    subjects = {}
    for iri in sorted(set(iris)):
        if labels := english(iri, SKOS + "prefLabel", RDFS + "label"):
            code = _CODE.match(labels[0])
            subjects[iri] = Subject(
                labels[0][code.end() if code else 0 :],
                notation=next(iter(english(iri, SKOS + "notation")), code[1] if code else ""),
                other_labels=english(iri, SKOS + "altLabel"),
                definition=" ".join(english(iri, SKOS + "definition", SKOS + "scopeNote")),
            )
    if not subjects:
        raise MappingError(f"{path}: a taxonomy needs SKOS concepts, or classes, with labels; this has none")
    for narrower, broader in sorted(set(upward)):
        if narrower != broader and narrower in subjects and broader in subjects:
            subjects[narrower].broader.append(broader)
    schemes = of_type(SKOS + "ConceptScheme") + of_type(OWL + "Ontology")
    return Taxonomy(next((title for iri in schemes for title in english(iri, *_TITLES)), ""), subjects)

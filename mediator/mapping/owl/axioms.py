"""Axioms as inclusions of basic concepts and of roles. What gives none is listed with the reason."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from mediator.mapping.owl.graph import Graph, Triple
from mediator.terms.term import Term
from mediator.terms.vocabulary import OWL, RDF, RDF_TYPE, RDFS, XSD


class Role(NamedTuple):
    property: str
    inverse: bool = False

    def inverted(self) -> "Role":
        return Role(self.property, not self.inverse)


Concept: TypeAlias = str | Role
"""A class, or all that has some value for a role."""

THING = OWL + "Thing"

_TOPS = (THING, RDFS + "Resource")
_DATATYPES = {RDF + name for name in ("PlainLiteral", "langString", "XMLLiteral", "HTML", "JSON")} | {
    RDFS + "Literal",
    OWL + "real",
    OWL + "rational",
}

_CONSTRAINT = "it is a constraint, and the data's consistency is not checked"
_OUTSIDE = "it is outside OWL 2 QL"
_ANONYMOUS = "the values that it implies have no name, and patterns match only named ones"
_EQUALITY = "individuals with different IRIs are never merged"
_UNUSED_PREDICATES = {
    OWL + "disjointWith": _CONSTRAINT,
    OWL + "propertyDisjointWith": _CONSTRAINT,
    OWL + "differentFrom": _CONSTRAINT,
    OWL + "members": _CONSTRAINT,
    OWL + "distinctMembers": _CONSTRAINT,
    OWL + "propertyChainAxiom": _OUTSIDE,
    OWL + "hasKey": _EQUALITY,
    OWL + "sameAs": _EQUALITY,
}
_UNUSED_TYPES = {
    OWL + "FunctionalProperty": _EQUALITY,
    OWL + "InverseFunctionalProperty": _EQUALITY,
    OWL + "TransitiveProperty": _OUTSIDE + "; use a + path in the query",
    OWL + "AsymmetricProperty": _CONSTRAINT,
    OWL + "IrreflexiveProperty": _CONSTRAINT,
    OWL + "NegativePropertyAssertion": _CONSTRAINT,
    "http://www.w3.org/2003/11/swrl#Imp": "SWRL rules are not supported",
}
_OBJECT_TRAITS = (
    "Object",
    "InverseFunctional",
    "Symmetric",
    "Asymmetric",
    "Transitive",
    "Reflexive",
    "Irreflexive",
)


class Axioms:
    def __init__(self, triples: Sequence[Triple]) -> None:
        self._graph = graph = Graph(triples)
        self.concept_inclusions: set[tuple[Concept, Concept]] = set()
        self.role_inclusions: set[tuple[Role, Role]] = set()
        self.reflexive: set[str] = set()
        self.ranges: dict[str, str] = {}
        self.unused: list[str] = []
        self.classes = graph.named(OWL + "Class", RDFS + "Class")
        self.object_properties = graph.named(*(f"{OWL}{trait}Property" for trait in _OBJECT_TRAITS))
        self.data_properties = graph.named(OWL + "DatatypeProperty")
        self.properties = graph.named(RDF + "Property", OWL + "FunctionalProperty")
        self.properties |= self.object_properties | self.data_properties
        self._datatypes = graph.named(RDFS + "Datatype") | _DATATYPES
        ontologies = graph.named(OWL + "Ontology")
        ontologies |= {value.text for _, predicate, value in triples if predicate.text == OWL + "versionIRI"}
        self._present = {each.rstrip("#/") for each in ontologies}
        # What the current axiom gave, and why not more.
        self._used = False
        self._reasons: list[str] = []
        for triple in triples:
            self._read(*triple)
            if self._reasons:
                self._report(*triple)
            self._used = False

    def _report(self, subject: Term, predicate: Term, value: Term) -> None:
        words = [self._graph.describe(each) for each in (subject, predicate, value)]
        if predicate.text == RDF_TYPE:
            words[1] = "is a"
        elif predicate.text == OWL + "imports":
            words = ["the import of", f"<{value.text}>"]
        elif predicate.text in (OWL + "members", OWL + "distinctMembers"):
            words = [*map(self._graph.describe, self._graph.values(subject, RDF_TYPE)), words[2]]
        verdict = "is used only in part" if self._used else "is not used"
        self.unused.append(f"{' '.join(words)} {verdict}: {'; '.join(dict.fromkeys(self._reasons))}")
        self._reasons = []

    def _read(self, subject: Term, predicate: Term, value: Term) -> None:
        if predicate.text == RDF_TYPE:
            self._typed(subject, value)
        elif reason := _UNUSED_PREDICATES.get(predicate.text):
            self._reasons.append(reason)
        elif predicate.text.startswith(RDFS):
            self._rdfs(subject, predicate.text.removeprefix(RDFS), value)
        elif predicate.text.startswith(OWL):
            self._owl(subject, predicate.text.removeprefix(OWL), value)

    def _typed(self, subject: Term, cls: Term) -> None:
        if reason := _UNUSED_TYPES.get(cls.text):
            self._reasons.append(reason)
        elif cls.text == OWL + "SymmetricProperty":
            role = self._role(subject)
            self._include_role(role, role and role.inverted())
        elif cls.text == OWL + "ReflexiveProperty" and (role := self._role(subject)):
            self.reflexive.add(role.property)
            self._include([THING], [role, role.inverted()])
        elif cls.is_blank:
            self._reasons.append(_OUTSIDE)

    def _rdfs(self, subject: Term, name: str, value: Term) -> None:
        if name == "subClassOf":
            self._include(self._left(subject), self._right(value))
        elif name == "subPropertyOf":
            self._include_role(self._role(subject), self._role(value))
        elif name == "domain" and (role := self._role(subject)):
            self._include([role], self._right(value))
        elif name == "range" and (role := self._role(subject)):
            if role.property not in self.data_properties and not self._is_datatype(value):
                self._include([role.inverted()], self._right(value))
            elif not value.is_iri:
                self._reasons.append(_CONSTRAINT)
            elif value.text != RDFS + "Literal":
                self.ranges.setdefault(role.property, value.text)

    def _owl(self, subject: Term, name: str, value: Term) -> None:
        if name == "equivalentClass" and self._is_datatype(subject):
            self._reasons.append(_CONSTRAINT)
        elif name == "equivalentClass":
            self._include(self._left(subject), self._right(value))
            self._include(self._left(value), self._right(subject))
        elif name == "equivalentProperty" or (name == "inverseOf" and subject.is_iri):
            first, second = self._role(subject), self._role(value)
            if second and name == "inverseOf":
                second = second.inverted()
            self._include_role(first, second)
            self._include_role(second, first)
        elif name == "imports" and value.text.rstrip("#/") not in self._present:
            self._reasons.append("imports are never fetched; list its file as an ontology too")
        elif subject.is_iri and name in ("unionOf", "disjointUnionOf"):
            self._include(self._left(*self._graph.members(value)), self._right(subject))
            self._reasons.append("that each member is in one of the parts is outside OWL 2 QL")
        elif subject.is_iri and name == "intersectionOf":
            self._include(self._left(subject), self._right(*self._graph.members(value)))
            self._reasons.append("membership by being in all the parts is outside OWL 2 QL")
        elif subject.is_iri and name in ("complementOf", "oneOf", "onProperty"):
            self._reasons.append(_OUTSIDE)

    def _include(self, narrower: Sequence[Concept], wider: Sequence[Concept]) -> None:
        self._used |= bool(narrower and wider)
        self.concept_inclusions.update((sub, sup) for sub in narrower for sup in wider if sup != THING)

    def _include_role(self, narrower: Role | None, wider: Role | None) -> None:
        if narrower and wider:
            self._used = True
            self.role_inclusions |= {(narrower, wider), (narrower.inverted(), wider.inverted())}

    def _role(self, term: Term) -> Role | None:
        named = self._graph.owl(term, "inverseOf") if term.is_blank else term
        if not named or not named.is_iri:
            self._reasons.append("a property is neither an IRI nor the inverse of one")
        elif named.text == RDF_TYPE:
            self._reasons.append("axioms about rdf:type are outside OWL 2 QL")
        else:
            self.properties.add(named.text)
            return Role(named.text, term.is_blank)
        return None

    def _left(self, *expressions: Term) -> list[Concept]:
        """Basic concepts that are each included in one of the expressions."""
        concepts: list[Concept] = []
        for term in self._flattened(expressions, "unionOf"):
            filler = self._graph.owl(term, "someValuesFrom")
            if term.is_iri:
                concepts += self._class(term)
            elif filler and filler.text in (THING, RDFS + "Literal"):
                concepts += self._restricted_role(term)
            else:
                self._reasons.append(f"membership by {self._graph.describe(term)} is outside OWL 2 QL")
        return concepts

    def _right(self, *expressions: Term) -> list[Concept]:
        """Basic concepts that include whatever is in all the expressions."""
        concepts: list[Concept] = []
        for term in self._flattened(expressions, "intersectionOf"):
            if term.text == OWL + "Nothing" or (term.is_blank and self._graph.owl(term, "complementOf")):
                self._reasons.append(_CONSTRAINT)
            elif term.is_iri:
                concepts += self._class(term)
            elif self._graph.owl(term, "someValuesFrom"):
                # The filler describes only the value with no name, so nothing follows from it for the named.
                concepts += self._restricted_role(term)
                self._reasons.append(_ANONYMOUS)
            else:
                self._reasons.append(_OUTSIDE)
        return concepts

    def _flattened(self, expressions: Sequence[Term], connective: str) -> Iterator[Term]:
        pending, seen = list(expressions), set(expressions)
        for term in pending:
            if term.is_blank and (head := self._graph.owl(term, connective)):
                members = [member for member in self._graph.members(head) if member not in seen]
                pending += members
                seen.update(members)
            else:
                yield term

    def _class(self, term: Term) -> list[Concept]:
        if self._is_datatype(term):
            self._reasons.append("a datatype is not a class of individuals")
            return []
        if term.text in _TOPS:
            return [THING]
        self.classes.add(term.text)
        return [term.text]

    def _restricted_role(self, restriction: Term) -> list[Concept]:
        role = self._role(self._graph.owl(restriction, "onProperty") or restriction)
        return [role] if role else []

    def _is_datatype(self, term: Term) -> bool:
        if term.is_iri:
            return term.text.startswith(XSD) or term.text in self._datatypes
        return any(
            each.text in (RDFS + "Datatype", OWL + "DataRange") for each in self._graph.values(term, RDF_TYPE)
        )

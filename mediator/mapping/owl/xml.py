"""OWL/XML as triples, by W3C's "OWL 2 Mapping to RDF Graphs". Annotations on axioms are left out."""

from collections.abc import Callable, Sequence
from itertools import count, pairwise
from pathlib import Path
from urllib.parse import urljoin
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from mediator.errors import MappingError, suggest
from mediator.mapping.files import Place, open_bytes
from mediator.mapping.owl.graph import Triple
from mediator.terms.term import Term, iri, literal, tagged
from mediator.terms.vocabulary import BOOLEAN, OWL, RDF, RDF_TYPE, RDFS, STRING, XSD

OWL_XML_ROOT = f"{{{OWL}}}Ontology"
MAX_DEPTH = 100

_XML = "http://www.w3.org/XML/1998/namespace}"
_ENTITIES = {
    "Class": OWL + "Class",
    "Datatype": RDFS + "Datatype",
    "ObjectProperty": OWL + "ObjectProperty",
    "DataProperty": OWL + "DatatypeProperty",
    "AnnotationProperty": OWL + "AnnotationProperty",
    "NamedIndividual": OWL + "NamedIndividual",
}
# Axioms that are one triple between two operands.
_BINARY = {
    "SubClassOf": RDFS + "subClassOf",
    "InverseObjectProperties": OWL + "inverseOf",
    "DatatypeDefinition": OWL + "equivalentClass",
    **{f"Sub{kind}PropertyOf": RDFS + "subPropertyOf" for kind in ("Object", "Data", "Annotation")},
    **{f"{kind}PropertyDomain": RDFS + "domain" for kind in ("Object", "Data", "Annotation")},
    **{f"{kind}PropertyRange": RDFS + "range" for kind in ("Object", "Data", "Annotation")},
}
_CHAINED = {
    "EquivalentClasses": "equivalentClass",
    "EquivalentObjectProperties": "equivalentProperty",
    "EquivalentDataProperties": "equivalentProperty",
    "SameIndividual": "sameAs",
}
# The predicate for two operands, and the type of the node that lists more.
_DISJOINT = {
    "DisjointClasses": ("disjointWith", "AllDisjointClasses"),
    "DisjointObjectProperties": ("propertyDisjointWith", "AllDisjointProperties"),
    "DisjointDataProperties": ("propertyDisjointWith", "AllDisjointProperties"),
    "DifferentIndividuals": ("differentFrom", "AllDifferent"),
}
_TRAITS = (
    "Functional",
    "InverseFunctional",
    "Reflexive",
    "Irreflexive",
    "Symmetric",
    "Asymmetric",
    "Transitive",
)
_CHARACTERISTICS = {f"{trait}ObjectProperty": f"{trait}Property" for trait in _TRAITS} | {
    "FunctionalDataProperty": "FunctionalProperty"
}
_CARDINALITIES = {"MinCardinality": "min", "MaxCardinality": "max", "ExactCardinality": ""}


def read_owl_xml(path: Path, base: str, blank: Callable[[str], Term]) -> list[Triple]:
    """The file must have passed `check_xml`."""
    return _Reader(path, base, blank).triples


class _Reader:
    def __init__(self, path: Path, base: str, blank: Callable[[str], Term]) -> None:
        self.triples: list[Triple] = []
        self._path = path
        self._blank = blank
        self._numbers = count()
        self._lines: dict[Element, int] = {}
        root = self._tree()
        self._base = root.get(_XML + "base") or root.get("ontologyIRI") or base
        self._prefixes = {"rdf": RDF, "rdfs": RDFS, "xsd": XSD, "owl": OWL}
        self._prefixes |= {each.get("name", ""): each.get("IRI", "") for each in root if each.tag == "Prefix"}
        self._ontology = iri(root.attrib["ontologyIRI"]) if "ontologyIRI" in root.attrib else self._node()
        self._add(self._ontology, RDF_TYPE, iri(OWL + "Ontology"))
        if version := root.get("versionIRI"):
            self._add(self._ontology, OWL + "versionIRI", iri(version))
        for element in root:
            self._axiom(element)

    def _tree(self) -> Element:
        parser, builder, depth = expat.ParserCreate(namespace_separator="}"), TreeBuilder(), 0

        def start(name: str, attributes: dict[str, str]) -> None:
            nonlocal depth
            element = builder.start(name.removeprefix(OWL + "}"), attributes)
            self._lines[element] = parser.CurrentLineNumber
            if (depth := depth + 1) > MAX_DEPTH:
                raise self._error(element, f"elements are nested more than {MAX_DEPTH} deep")

        def end(name: str) -> None:
            nonlocal depth
            depth -= 1
            builder.end(name.removeprefix(OWL + "}"))

        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler = builder.data
        with open_bytes(self._path) as stream:
            parser.ParseFile(stream)
        return builder.close()

    def _axiom(self, element: Element) -> None:
        tag = element.tag
        children = [child for child in element if child.tag != "Annotation"]
        if tag == "Import":
            self._add(self._ontology, OWL + "imports", iri((element.text or "").strip()))
        elif tag == "DLSafeRule":
            self._node("http://www.w3.org/2003/11/swrl#Imp")
        elif tag == "Declaration" and len(children) == 1 and children[0].tag in _ENTITIES:
            self._add(self._term(children[0]), RDF_TYPE, iri(_ENTITIES[children[0].tag]))
        elif tag == "SubObjectPropertyOf" and len(children) == 2 and children[0].tag == "ObjectPropertyChain":
            chain = self._list([self._term(step) for step in children[0]])
            self._add(self._term(children[1]), OWL + "propertyChainAxiom", chain)
        elif tag != "Prefix":
            self._statement(element, [self._term(child) for child in children])

    def _statement(self, element: Element, operands: list[Term]) -> None:
        tag = element.tag
        match operands:
            case [left, right] if tag in _BINARY:
                self._add(left, _BINARY[tag], right)
            case [_, _, *_] if tag in _CHAINED:
                for left, right in pairwise(operands):
                    self._add(left, OWL + _CHAINED[tag], right)
            case [left, right] if tag in _DISJOINT:
                self._add(left, OWL + _DISJOINT[tag][0], right)
            case _ if tag in _DISJOINT:
                self._node(OWL + _DISJOINT[tag][1], members=self._list(operands))
            case [role] if tag in _CHARACTERISTICS:
                self._add(role, RDF_TYPE, iri(OWL + _CHARACTERISTICS[tag]))
            case [whole, *parts] if tag in ("DisjointUnion", "HasKey"):
                self._add(
                    whole, OWL + ("hasKey" if tag == "HasKey" else "disjointUnionOf"), self._list(parts)
                )
            case [cls, individual] if tag == "ClassAssertion":
                self._add(individual, RDF_TYPE, cls)
            case [role, value] if tag == "Annotation":
                self._add(self._ontology, role.text, value)
            case [role, left, right] if tag.startswith("Negative") and tag.endswith("PropertyAssertion"):
                node = self._node(
                    OWL + "NegativePropertyAssertion", sourceIndividual=left, assertionProperty=role
                )
                self._add(node, OWL + ("targetValue" if right.is_literal else "targetIndividual"), right)
            case [role, left, right] if tag.endswith(("PropertyAssertion", "AnnotationAssertion")):
                if role.is_blank:  # ObjectInverseOf, whose one triple is not needed
                    role = next(named for node, _, named in reversed(self.triples) if node == role)
                    left, right = right, left
                self._add(left, role.text, right)
            case _:
                raise self._unknown(element)

    def _term(self, element: Element) -> Term:
        tag, text = element.tag, element.text or ""
        if tag in _ENTITIES:
            return self._iri(element, element.get("IRI"), element.get("abbreviatedIRI"))
        if tag in ("IRI", "AbbreviatedIRI"):
            return self._iri(element, text.strip() if tag == "IRI" else None, text.strip())
        if tag == "AnonymousIndividual":
            return self._blank("named " + element.get("nodeID", ""))
        if tag == "Literal":
            if language := element.get(_XML + "lang"):
                return tagged(text, language)
            datatype = element.get("datatypeIRI") or STRING
            return literal(text, STRING if datatype == RDF + "PlainLiteral" else datatype)
        return self._expression(element, [self._term(child) for child in element])

    def _expression(self, element: Element, operands: list[Term]) -> Term:
        is_data = element.tag.startswith("Data")
        name = element.tag.removeprefix("Data" if is_data else "Object")
        predicate = name[:1].lower() + name[1:]
        kind = RDFS + "Datatype" if is_data else OWL + "Class"
        match name, operands:
            case "InverseOf", [role] if role.is_iri:
                return self._node(inverseOf=role)
            case "IntersectionOf" | "UnionOf" | "OneOf", _:
                return self._node(kind, **{predicate: self._list(operands)})
            case "ComplementOf", [inner]:
                return self._node(kind, **{"datatypeComplementOf" if is_data else predicate: inner})
            case "SomeValuesFrom" | "AllValuesFrom" | "HasValue", [role, filler]:
                return self._node(OWL + "Restriction", onProperty=role, **{predicate: filler})
            case "HasSelf", [role]:
                return self._node(OWL + "Restriction", onProperty=role, hasSelf=literal("true", BOOLEAN))
            case _, [role, *fillers] if name in _CARDINALITIES and len(fillers) < 2:
                words = _CARDINALITIES[name] + ("QualifiedCardinality" if fillers else "Cardinality")
                number = literal(element.get("cardinality", ""), XSD + "nonNegativeInteger")
                values = {words[0].lower() + words[1:]: number}
                values |= {"onDataRange" if is_data else "onClass": filler for filler in fillers}
                return self._node(OWL + "Restriction", onProperty=role, **values)
            case "typeRestriction", [datatype, *facets]:
                return self._node(kind, onDatatype=datatype, withRestrictions=self._list(facets))
            case "FacetRestriction", [value]:
                self._add(facet := self._node(), element.get("facet", ""), value)
                return facet
        raise self._unknown(element)

    def _iri(self, element: Element, full: str | None, abbreviated: str | None) -> Term:
        if full is not None:
            try:
                # urljoin drops an empty fragment, and leaves bases such as `urn:` alone.
                stem, mark, fragment = full.partition("#")
                return iri(urljoin(self._base.partition("#")[0], stem) + mark + fragment)
            except ValueError as error:
                raise self._error(element, f"'{full}' is not an IRI: {error}") from None
        prefix, colon, local = (abbreviated or "").partition(":")
        if not colon or prefix not in self._prefixes:
            raise self._error(element, f"<{element.tag}> needs an IRI, or a name with a declared prefix")
        return iri(self._prefixes[prefix] + local)

    def _node(self, kind: str | None = None, **values: Term) -> Term:
        node = self._blank(str(next(self._numbers)))
        if kind:
            self._add(node, RDF_TYPE, iri(kind))
        for name, value in values.items():
            self._add(node, OWL + name, value)
        return node

    def _list(self, items: Sequence[Term]) -> Term:
        rest = iri(RDF + "nil")
        for item in reversed(items):
            cell = self._node()
            self._add(cell, RDF + "first", item)
            self._add(cell, RDF + "rest", rest)
            rest = cell
        return rest

    def _add(self, subject: Term, predicate: str, value: Term) -> None:
        self.triples.append((subject, iri(predicate), value))

    def _unknown(self, element: Element) -> MappingError:
        known = {*_ENTITIES, *_BINARY, *_CHAINED, *_DISJOINT, *_CHARACTERISTICS, "Declaration"}
        hint = "" if element.tag in known else suggest(element.tag, known)
        return self._error(element, f"<{element.tag}> with these operands is not OWL/XML{hint}")

    def _error(self, element: Element, cause: str) -> MappingError:
        return Place(self._path, self._lines[element]).error(cause)

"""Triples maps from R2RML, RML and xR2RML documents."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mediator.mapping import term_maps
from mediator.mapping.model import TermMap, TermSource
from mediator.mapping.rml.graph import Document, Node
from mediator.mapping.rml.sources import logical_table
from mediator.mapping.rml.terms import CHILD, GRAPH, OBJECT, PARENT, PREDICATE, SUBJECT, Position, TermReader
from mediator.mapping.rml.vocabulary import local_name
from mediator.mapping.triples_maps import Link, Statement, TriplesMap
from mediator.terms.term import Term, iri
from mediator.terms.vocabulary import RDF_TYPE, STRING

_TRIPLES_MAP = ("logicalTable", "logicalSource", "subjectMap", "subject", "predicateObjectMap", "baseIRI")
_PREDICATE_OBJECT_MAP = ("predicate", "predicateMap", "object", "objectMap", "graph", "graphMap")
_JSON_FILE = re.compile(r"\.(?:geo|nd)?json(?:l|ld)?(?:\.\w+)?$", re.IGNORECASE)


def read_rml(source: str, paths: Sequence[Path], base: str | None) -> list[TriplesMap]:
    shared: dict[Term, Node] = {}
    documents = [Document(path, base, shared) for path in paths]
    nodes = [node for document in documents for node in document.nodes.values()]
    used = {value for node in nodes for values in node.values.values() for value in values}
    maps = []
    for node in nodes:
        if "TriplesMap" in node.types or any(name in node.values for name in _TRIPLES_MAP):
            maps.append(_triples_map(node, source, base))
    for node in nodes:
        # A part that a slip has cut loose would lose its triples in silence.
        if node.term not in used and any(name in node.values for name in _PREDICATE_OBJECT_MAP):
            raise node.error("this predicate-object map is not part of any triples map")
    if not maps:
        raise nodes[0].error("the file holds no triples map")
    return maps


def _triples_map(node: Node, source: str, base: str | None) -> TriplesMap:
    document, term = node.document, node.term
    node.owner = f"triples map <{_relative(term, document) or term.text}>" if term.is_iri else ""
    node.allow("a triples map", _TRIPLES_MAP)
    terms = TermReader(node.iri("baseIRI") or base or document.base, (source, str(document.path), term.text))
    if not node.choose("a triples map", "subjectMap", "subject"):
        raise node.error("a triples map needs a subject map")
    subject_map = node.child("subjectMap")
    subject = terms.read(subject_map, SUBJECT) if subject_map else iri(node.iri("subject") or "")
    names = (term.text, local_name(term.text)) if term.is_iri else (term.text,)
    table = logical_table(node, source, subject)
    result = TriplesMap(source, document.path, tuple(dict.fromkeys(names)), [table], [subject])
    graphs: list[TermSource] = []
    if subject_map:
        graphs = terms.all(subject_map, GRAPH)
        for cls in subject_map.iris("class"):
            result.statements.append(Statement([iri(RDF_TYPE)], cls, graphs, subject_map.place("class", cls)))
    for pair in node.children("predicateObjectMap"):
        result.statements += _statements(pair, terms, graphs)
    if document.is_legacy and not document.is_core and _JSON_FILE.search(table.name or ""):
        result.statements = list(map(_untyped, result.statements))
    return result


def _untyped(statement: Statement) -> Statement:
    """Legacy RML gives JSON's numbers and booleans no datatype of their own."""
    value = statement.object
    if isinstance(value, TermMap) and value.term_type == "literal" and not (value.datatype or value.language):
        return replace(statement, object=replace(value, datatype=iri(STRING)))
    return statement


def _relative(term: Term, document: Document) -> str | None:
    """The name of a node whose IRI was written relative, in a document that declares no base."""
    folder = document.default_base.rpartition("/")[0] + "/"
    if document.base is not None or not term.text.startswith(folder):
        return None
    return term.text.removeprefix(document.default_base).removeprefix(folder)


def _statements(pair: Node, terms: TermReader, subject_graphs: list[TermSource]) -> list[Statement]:
    pair.allow("a predicate-object map", _PREDICATE_OBJECT_MAP)
    predicates = terms.all(pair, PREDICATE)
    graphs = subject_graphs + terms.all(pair, GRAPH)
    statements = []
    for constant in pair.all("object"):
        place = pair.place("object", constant)
        if constant.is_blank and (pair.find(constant) or not pair.document.is_core):
            raise place.error(f"{pair.spelt('object')} takes a constant; use {pair.spelt('objectMap')}")
        statements.append(Statement(predicates, constant, graphs, place))
    for node in pair.children("objectMap"):
        is_link = "parentTriplesMap" in node.values or "joinCondition" in node.values
        value = _link(node, terms) if is_link else terms.read(node, OBJECT)
        statements.append(Statement(predicates, value, graphs, node.place()))
    if not predicates or not statements:
        raise pair.error(f"a predicate-object map needs {'an object' if predicates else 'a predicate'}")
    return statements


def _link(node: Node, terms: TermReader) -> Link:
    # Generators add a term type, which can only repeat that of the parent's subject.
    node.allow("a referencing object map", ("parentTriplesMap", "joinCondition", "termType"))
    if (parent := node.one("parentTriplesMap")) is None or parent.is_literal:
        raise node.error(f"a referencing object map needs a triples map as {node.spelt('parentTriplesMap')}")
    if local_name(node.iri("termType") or "IRI") not in ("IRI", "BlankNode"):
        raise node.error("a referencing object map makes an IRI or a blank node", "termType")
    on = []
    for join in node.children("joinCondition"):
        join.allow("a join condition", ("child", "childMap", "parent", "parentMap"))
        on.append((_join_value(join, CHILD, terms), _join_value(join, PARENT, terms)))
    # `<#Doctor>` differs from file to file, yet means the same to the author.
    names = (parent.text, local_name(parent.text)) if _relative(parent, node.document) else (parent.text,)
    return Link(names, tuple(on), joins=bool(on), may_cross=node.document.is_legacy)


def _join_value(join: Node, position: Position, terms: TermReader) -> TermSource:
    name = join.choose("a join condition", position.name, position.name + "Map")
    if name is None:
        raise join.error(f"a join condition needs {join.spelt(position.name)}")
    if name == position.name:
        return TermMap(term_maps.reference(join.text(name) or "", join.refusal(name)), "literal")
    join.one(name)
    return terms.read(join.children(name)[0], position)

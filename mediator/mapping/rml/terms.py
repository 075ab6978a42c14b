"""Term maps, with the rules on what each position of a quad allows."""

import re
from typing import NamedTuple

from mediator.mapping import term_maps
from mediator.mapping.model import Reference, Template, TermSource
from mediator.mapping.rml.graph import Node
from mediator.mapping.rml.vocabulary import CORE, RR, short, why_unknown
from mediator.mapping.term_maps import TermType
from mediator.terms.term import Term, iri, literal
from mediator.terms.vocabulary import STRING


class Position(NamedTuple):
    name: str
    """The constant shortcut. With "Map" after it, it is the property of the term map."""
    term_types: tuple[TermType, ...]
    """The first is the default."""
    extras: tuple[str, ...] = ()


_ANNOTATIONS = ("datatype", "datatypeMap", "language", "languageMap")
SUBJECT = Position("subject", ("iri", "blank"), ("class", "graph", "graphMap"))
PREDICATE = Position("predicate", ("iri",))
OBJECT = Position("object", ("iri", "blank", "literal"), _ANNOTATIONS)
GRAPH = Position("graph", ("iri",))
CHILD = Position("child", ("literal", "iri"))
PARENT = Position("parent", ("literal", "iri"))
_DATATYPE = Position("datatype", ("iri",))
_LANGUAGE = Position("language", ("literal",))

_VALUES = ("constant", "column", "reference", "template")
_TERM_TYPES: dict[str, TermType] = {"BlankNode": "blank", "Literal": "literal"}
_TERM_TYPE_NAMES = {space + name: name for space in (RR, CORE) for name in ("IRI", *_TERM_TYPES)} | {
    CORE + name: name for name in ("URI", "UnsafeIRI", "UnsafeURI")
}
_IN_WORDS = {"iri": "an IRI", "blank": "a blank node", "literal": "a literal"}
_MIXED_PATH = re.compile(r"(?:Column|JSONPath|XPath|CSV|TSV)\(.*\)")


class TermReader:
    """Reads the term maps of one triples map."""

    def __init__(self, base: str | None, identity: tuple[str, ...]) -> None:
        self._base = base
        self._identity = identity
        self._fresh_blanks = 0

    def all(self, node: Node, position: Position) -> list[TermSource]:
        """The constants and term maps that a node has in a position."""
        maps = node.children(position.name + "Map")
        return [*node.iris(position.name), *(self.read(each, position) for each in maps)]

    def read(self, node: Node, position: Position) -> TermSource:
        what = f"{'an' if position is OBJECT else 'a'} {position.name} map"
        node.allow(what, (*_VALUES, "termType", "inverseExpression", *position.extras))
        if inverse := node.text("inverseExpression"):  # only a hint for optimisers
            term_maps.parse_template(inverse, node.refusal("inverseExpression"))
        kind = node.choose(what, *_VALUES)
        stated = self._stated_type(node)
        constant = node.one("constant")
        term_type = self._term_type(node, position, kind, stated, constant)
        is_blank_graph = position is GRAPH and term_type == "blank" and node.document.is_core
        if term_type not in position.term_types and not is_blank_graph:
            raise node.error(f"{what} can't make {_IN_WORDS[term_type]}", "termType" if stated else kind)
        if term_type != "literal":
            for name in _ANNOTATIONS:
                if name in node.values:
                    raise node.error(f"{node.spelt(name)} is for literals, not {_IN_WORDS[term_type]}", name)
        if kind is None:
            if term_type == "blank" and (node.document.is_core or node.document.is_legacy):
                self._fresh_blanks += 1
                return term_maps.fresh_blank_map(*self._identity, self._fresh_blanks)
            raise node.error(f"{what} needs a constant, a column or reference, or a template")
        if constant is not None and constant.kind != STRING:
            if any(name in node.values for name in _ANNOTATIONS):
                raise node.error("the constant already has its own datatype or language", kind)
            return constant
        value = self._value(node, kind)
        refuse = node.refusal(kind)
        if term_type == "blank":
            return term_maps.blank_map(value)
        if term_type == "literal":
            datatype, language = self._annotation(node, _DATATYPE), self._annotation(node, _LANGUAGE)
            culprit = next((name for name in reversed(_ANNOTATIONS) if name in node.values), kind)
            return term_maps.literal_map(value, node.refusal(culprit), datatype, language)
        safe = stated not in ("UnsafeIRI", "UnsafeURI")
        return term_maps.iri_map(value, self._base, refuse, safe, ascii=stated == "URI")

    def _stated_type(self, node: Node) -> str | None:
        stated = node.iri("termType")
        if stated and stated not in _TERM_TYPE_NAMES:
            raise node.error(f"term type {why_unknown(stated, _TERM_TYPE_NAMES)}", "termType")
        return stated and _TERM_TYPE_NAMES[stated]

    def _term_type(
        self, node: Node, position: Position, kind: str | None, stated: str | None, constant: Term | None
    ) -> TermType:
        term_type = _TERM_TYPES.get(stated, "iri") if stated else None
        if constant is None:
            is_annotated = any(name in node.values for name in _ANNOTATIONS)
            if position is OBJECT and (kind in ("column", "reference") or is_annotated):
                return term_type or "literal"
            return term_type or position.term_types[0]
        own: TermType = "iri" if constant.is_iri else "blank" if constant.is_blank else "literal"
        if own == "blank" and not node.document.is_core:
            raise node.error("a constant is an IRI or a literal", "constant")
        if constant.kind == STRING:
            # Generators write IRIs, and in legacy RML blank nodes too, as strings with a term type.
            if term_type == "iri" or (node.document.is_legacy and term_type):
                return term_type
            if node.document.is_legacy and "literal" not in position.term_types:
                return "iri"
        if term_type not in (None, own):
            cause = f"the constant is {_IN_WORDS[own]}, which contradicts {short(node.iri('termType') or '')}"
            raise node.error(cause, "termType")
        return own

    def _value(self, node: Node, kind: str) -> Reference | Template:
        text = node.text(kind) or ""
        refuse = node.refusal(kind)
        if kind == "constant":
            return term_maps.template([text])
        value = (
            term_maps.parse_template(text, refuse)
            if kind == "template"
            else term_maps.reference(text, refuse)
        )
        for part in value.parts if isinstance(value, Template) else (value,):
            if isinstance(part, Reference) and _MIXED_PATH.fullmatch(part.name):
                raise refuse(f"'{part.name}': xR2RML's mixed-syntax paths are not supported")
        return value

    def _annotation(self, node: Node, position: Position) -> TermSource | None:
        name = node.choose("an object map", position.name, position.name + "Map")
        if name == "datatype":
            return iri(node.iri(name) or "")
        if name == "language":
            return literal(node.text(name) or "")
        child = node.child(name) if name else None
        return self.read(child, position) if child else None

"""A mapping document as nodes that know their lines."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import partial
from io import StringIO
from pathlib import Path

from mediator.errors import MappingError
from mediator.mapping.files import Place, Refusal, extension, read_text
from mediator.mapping.rdf import RdfFile
from mediator.mapping.rml.vocabulary import (
    CLASSES,
    CORE,
    LEGACY,
    NAMESPACES,
    PROPERTIES,
    RR,
    local_name,
    short,
    why_unknown,
)
from mediator.terms.term import Term
from mediator.terms.vocabulary import RDF_TYPE, STRING

TURTLE_EXTENSIONS = (".ttl", ".r2rml", ".rml", ".xr2rml")
_LOOK_BACK = 200


class Document:
    def __init__(self, path: Path, base: str | None, shared: dict[Term, Node]) -> None:
        """`shared` gathers the named nodes of all the source's documents."""
        self.path = path
        self.shared = shared
        self.nodes: dict[Term, Node] = {}
        self.spelling: dict[str, str] = {}
        """The IRI that this document uses for each local name."""
        text = read_text(path) if extension(path) in TURTLE_EXTENSIONS else None
        self._lines = (text or "").split("\n")
        file = RdfFile(path, base, None if text is None else StringIO(text))
        self.default_base = file.base
        for subject, predicate, value, _ in file:
            self._add(subject, predicate.text, value, file.line)
        self.base = None if file.base == self.default_base else file.base
        if not self.spelling:
            raise MappingError(f"{path}: the file holds no triples map; it uses no term of R2RML or RML")
        self.is_core = any(each.startswith(CORE) for each in self.spelling.values())
        self.is_legacy = any(each.startswith(LEGACY) for each in self.spelling.values())
        shared |= {term: node for term, node in self.nodes.items() if term.is_iri}

    def _add(self, subject: Term, predicate: str, value: Term, line: int) -> None:
        node = self.nodes.get(subject)
        if node is None:
            node = self.nodes[subject] = Node(self, subject, line)
        if name := PROPERTIES.get(predicate):
            self.spelling[name] = predicate
            node.values.setdefault(name, {}).setdefault(value, line)
        elif predicate == RDF_TYPE:
            if value.text in CLASSES:
                node.types.add(CLASSES[value.text])
            elif value.text.startswith(NAMESPACES):
                raise Place(self.path, line).error(why_unknown(value.text, CLASSES))
        elif predicate.startswith(NAMESPACES):
            line = self.line_of(local_name(predicate), line)
            raise Place(self.path, line).error(why_unknown(predicate, PROPERTIES))
        else:
            node.foreign[predicate] = value

    def line_of(self, name: str, end: int) -> int:
        """The line of a property, given the one where the parser finished with its value."""
        for number in range(min(end, len(self._lines)), max(end - _LOOK_BACK, 0), -1):
            line = self._lines[number - 1]
            if name in line and re.search(rf"[:#/]{re.escape(name)}\b", line):
                return number
        return end


class Node:
    __slots__ = ("document", "foreign", "line", "owner", "term", "types", "values")

    def __init__(self, document: Document, term: Term, line: int) -> None:
        self.document = document
        self.term = term
        self.line = line
        self.owner = ""
        """The triples map that is being read, for messages."""
        self.types: set[str] = set()
        self.values: dict[str, dict[Term, int]] = {}
        """By local name, each value with the line where it ends."""
        self.foreign: dict[str, Term] = {}
        """Properties from other vocabularies."""

    def place(self, name: str | None = None, value: Term | None = None) -> Place:
        """The place of one of the node's properties, or else of the node."""
        line = self.line
        if name := name if name in self.values else next(iter(self.values), None):
            lines = self.values[name]
            line = self.document.line_of(name, lines[value] if value else next(iter(lines.values())))
        return Place(self.document.path, line, self.owner)

    def error(self, cause: str, name: str | None = None) -> MappingError:
        return self.place(name).error(cause)

    def refusal(self, name: str) -> Refusal:
        return partial(self.error, name=name)

    def spelt(self, name: str) -> str:
        """The property with its prefix."""
        return short(self.document.spelling.get(name) or (CORE if self.document.is_core else RR) + name)

    def allow(self, what: str, names: Collection[str]) -> None:
        for name in self.values:
            if name not in names:
                raise self.error(f"{self.spelt(name)} does not belong on {what}", name)

    def choose(self, what: str, *names: str) -> str | None:
        """Which of these alternatives the node has."""
        present = [name for name in names if name in self.values]
        if len(present) > 1:
            first, second = present[:2]
            raise self.error(f"{what} has {self.spelt(first)} or {self.spelt(second)}, not both", second)
        return present[0] if present else None

    def all(self, name: str) -> Collection[Term]:
        return self.values.get(name, ())

    def one(self, name: str) -> Term | None:
        values = list(self.all(name))
        if len(values) > 1:
            raise self.place(name, values[1]).error(f"{self.spelt(name)} has more than one value")
        return values[0] if values else None

    def text(self, name: str) -> str | None:
        value = self.one(name)
        if value is not None and value.kind != STRING:
            raise self.error(f"{self.spelt(name)} takes a string", name)
        return None if value is None else value.text

    def iris(self, name: str) -> list[Term]:
        for value in self.all(name):
            if not value.is_iri:
                raise self.place(name, value).error(f"{self.spelt(name)} takes an IRI")
        return list(self.all(name))

    def iri(self, name: str) -> str | None:
        return self.iris(name)[0].text if self.one(name) else None

    def find(self, term: Term) -> Node | None:
        node = self.document.nodes.get(term) or self.document.shared.get(term)
        if node:
            node.owner = self.owner
        return node

    def children(self, name: str) -> list[Node]:
        nodes = []
        for value in self.all(name):
            if not (node := self.find(value)):
                cause = "is empty" if value.is_blank else f"'{value.text}' is not described in the mapping"
                if name.endswith("Map") and name.removesuffix("Map") in PROPERTIES.values():
                    cause += f"; for a constant, use {self.spelt(name.removesuffix('Map'))}"
                raise self.place(name, value).error(f"{self.spelt(name)} {cause}")
            nodes.append(node)
        return nodes

    def child(self, name: str) -> Node | None:
        return self.children(name)[0] if self.one(name) else None

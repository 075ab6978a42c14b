"""A graph in memory, with the evidence for its links, and its file."""

import hashlib
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

import pyarrow as pa

from mediator.errors import ConfigError
from mediator.mapping.files import extension
from mediator.mapping.rdf import FORMATS, read_rdf
from mediator.modeling.extract.vocabulary import (
    BELONGS_TO,
    DOMAIN,
    FORMAT_VERSION,
    INVERSES,
    METHOD,
    PREFIXES,
    RELATED,
    TEXT,
)
from mediator.results.formats import GRAPH_FORMATS, Format
from mediator.terms.columns import TermBatch, TermColumn
from mediator.terms.term import BLANK, IRI, Term, iri, literal
from mediator.terms.vocabulary import DECIMAL, INTEGER, RDF, RDF_TYPE

DEFAULT_BASE = "https://example.org/text/"
_VERSION = TEXT + "formatVersion"
_ROWS = 8192
_CROWDED = {BELONGS_TO, *INVERSES.values()} - {RELATED}


@lru_cache(4096)
def _shared(predicate: str, value: Term) -> tuple[str, Term]:
    """Most statements say what many others do, so memory holds each recent one once."""
    return sys.intern(predicate), value


class Graph:
    def __init__(self, base: str) -> None:
        self.base = base
        self.domain = base + "domain"
        self._nodes: dict[str, list[tuple[str, Term]]] = defaultdict(list)
        """By IRI, or by `_:` and a label. A statement may be listed twice."""
        self._crowds: dict[str, list[tuple[str, Term]]] = defaultdict(list)
        """Statements that a node may have thousands of, kept apart so that the rest are quick to find."""

    def _table(self, predicate: str) -> dict[str, list[tuple[str, Term]]]:
        return self._crowds if predicate in _CROWDED else self._nodes

    def mint(self, kind: str, name: str) -> str:
        return f"{self.base}{kind}/{quote(name, safe='')}"

    def __contains__(self, node: str) -> bool:
        return node in self._nodes

    def values(self, node: str, predicate: str) -> list[str]:
        return [value.text for each, value in self._table(predicate).get(node, ()) if each == predicate]

    def value(self, node: str, predicate: str) -> str:
        return next(iter(self.values(node, predicate)), "")

    def of_type(self, cls: str) -> list[str]:
        typing = RDF_TYPE, iri(cls)
        return [node for node, statements in self._nodes.items() if typing in statements]

    def add(self, node: str, predicate: str, value: Term) -> None:
        self._table(predicate)[node].append(_shared(predicate, value))

    def say(self, node: str, predicate: str, *texts: str) -> None:
        for text in filter(None, texts):
            self.add(node, predicate, literal(text))

    def link(self, node: str, predicate: str, *others: str) -> None:
        for other in others:
            self.add(node, predicate, iri(other))
            if predicate in INVERSES:
                self.add(other, INVERSES[predicate], iri(node))

    def claim(self, link: tuple[str, str, str], method: str, score: float | None = None) -> str:
        """Adds a link with a statement about how it was found, and gives that statement."""
        self.link(*link)
        statement = self.evidence(link)
        self.link(statement, RDF_TYPE, RDF + "Statement")
        for part, node in zip(("subject", "predicate", "object"), link, strict=True):
            self.link(statement, RDF + part, node)
        self.say(statement, METHOD, method)
        if score is not None:
            self.add(statement, TEXT + "score", literal(f"{score:.2f}", DECIMAL))
        return statement

    def evidence(self, link: tuple[str, str, str]) -> str:
        return self.mint("evidence", digest(" ".join(link)))

    def retract(self, link: tuple[str, str, str]) -> None:
        node, predicate, other = link
        self._nodes.pop(self.evidence(link), None)
        for start, name, end in (link, (other, INVERSES.get(predicate), node)):
            if name and (statements := self._table(name).get(start)):
                statements[:] = [each for each in statements if each != (name, (IRI, end))]

    def unsay(self, node: str, *predicates: str) -> None:
        for table in (self._nodes, self._crowds):
            if statements := table.get(node):
                statements[:] = [each for each in statements if each[0] not in predicates]

    def drop(self, node: str) -> None:
        self._nodes.pop(node)
        self._crowds.pop(node, None)

    def statements(self, node: str) -> list[tuple[str, Term]]:
        return [*self._nodes.get(node, ()), *self._crowds.get(node, ())]

    def include(self, path: Path) -> None:
        for subject, predicate, value, graph in read_rdf(path):
            if graph:
                raise ConfigError(
                    f"{path} has named graphs, which an update would lose; write to another file"
                )
            self.add(subject.text if subject.is_iri else BLANK + subject.text, predicate.text, value)

    def write(self, file: BinaryIO, path: Path) -> int:
        """In a fixed order, so that versions can be compared. Gives the number of triples."""
        make = format_of(path).graph
        assert make
        writer, triples, written = make(PREFIXES), self._triples(), 0
        file.write(writer.head)
        while rows := list(islice(triples, _ROWS)):
            columns = [
                TermColumn(*map(pa.array, zip(*terms, strict=True))) for terms in zip(*rows, strict=True)
            ]
            file.write(writer.rows(TermBatch(columns, len(rows)), written))
            written += len(rows)
        file.write(writer.tail(written))
        return written

    def _triples(self) -> Iterator[tuple[Term, Term, Term]]:
        for node in sorted(self._nodes.keys() | self._crowds.keys()):
            subject = Term(BLANK, node[2:]) if node.startswith(BLANK) else Term(IRI, node)
            for predicate, value in sorted(
                set(self.statements(node)), key=lambda each: (each[0] != RDF_TYPE, each)
            ):
                yield subject, Term(IRI, predicate), value


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]


def format_of(path: Path) -> Format:
    usable = {suffix: each for each in GRAPH_FORMATS for suffix in each.suffixes if suffix in FORMATS}
    if extension(path) not in usable:
        raise ConfigError(f"{path}: a graph's name ends in one of {', '.join(usable)}, with or without .gz")
    return usable[extension(path)]


def open_graph(path: Path, base: str | None) -> Graph:
    """The graph that the file holds, or else a new one."""
    graph = Graph(base or DEFAULT_BASE)
    if not (path.is_file() and path.stat().st_size):
        graph.include(Path(__file__).with_name("ontology.ttl"))
        graph.add(graph.domain, _VERSION, literal(str(FORMAT_VERSION), INTEGER))
        return graph
    graph.include(path)
    domains = graph.of_type(DOMAIN)
    if len(domains) != 1 or not domains[0].endswith("domain"):
        raise ConfigError(f"{path} exists and is not a graph that `extract` made; write to another file")
    if graph.value(domains[0], _VERSION) != str(FORMAT_VERSION):
        raise ConfigError(f"{path} was made by a later release of the mediator; upgrade to update it")
    graph.domain, graph.base = domains[0], domains[0].removesuffix("domain")
    if base and base != graph.base:
        raise ConfigError(
            f"{path} has the base {graph.base}, and an update keeps its IRIs; leave out the base"
        )
    return graph

"""What a workload asks, and of which data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

JSON = "application/sparql-results+json"
XML = "application/sparql-results+xml"
CSV = "text/csv"
TRIPLES = "application/n-triples"


@dataclass(frozen=True)
class Native:
    """The same work as a SPARQL query, in a server's own language."""

    statement: Any
    """SQL, Cypher, or a collection's name and a pipeline."""
    parameters: Sequence[Any] = ()
    """`$1`, `$2` in PostgreSQL and Cypher, and `%s` in MySQL."""
    columns: Mapping[str, str] | None = None
    """Each column's SPARQL variable and the template of its term. Without it, answers are not compared."""


@dataclass(frozen=True)
class Query:
    sparql: str
    natives: Mapping[str, Native] = field(default_factory=dict)
    """By kind of server, or for `trino`."""
    accept: str = JSON


@dataclass(frozen=True)
class Case:
    """One line of results: queries of one kind, asked in turn, and over again when they run out."""

    name: str
    queries: Sequence[Query]
    warm_up: Sequence[Query] = ()
    """By default, the same queries from the other end."""
    checked: Sequence[Query] = ()
    """Queries whose answers are compared, where those of the first timed ones can't be."""
    once: bool = False
    """No query may be asked twice."""
    deviation: str = ""
    """Why a peer is known to answer differently, which then casts no doubt on the mediator."""


@dataclass(frozen=True)
class Source:
    url: str
    mapping: Path

    @property
    def kind(self) -> str:
        return kind_of(self.url)


@dataclass(frozen=True)
class Graph:
    sources: Sequence[Source]
    ontology: Path | None = None


def kind_of(url: str) -> str:
    return url.partition(":")[0].replace("bolt", "neo4j")


def columns(*plain: str, **templates: str) -> dict[str, str]:
    """`Native.columns`: first those that become IRIs, then the plain ones."""
    return templates | dict.fromkeys(plain, "{}")

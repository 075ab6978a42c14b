"""The one rule model that every mapping format is read into."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from mediator.terms.term import Term


@dataclass(frozen=True, slots=True)
class LogicalTable:
    """The rows that a rule reads. Exactly one of `name` and `query` is set."""

    source: str
    name: str | None = None
    """As written: a table with its quotes and schema, a file, a collection, a label or a Cypher pattern."""
    query: str | None = None
    """A native view: SQL, a Cypher query, or a MongoDB pipeline as `db.collection.aggregate([...])`."""
    iterator: str | None = None
    """A JSONPath that picks the rows out of each document."""
    encoding: str | None = None
    """Python's name for a file's encoding, if the mapping states one that the file can't tell."""


@dataclass(frozen=True, slots=True)
class Reference:
    """A column, path or property as written, quotes included. The source's catalogue resolves it."""

    name: str


@dataclass(frozen=True, slots=True)
class Template:
    parts: tuple[str | Reference, ...]
    encoded: bool = False
    """Whether values are made IRI-safe."""
    ascii: bool = False
    """Whether characters outside ASCII are percent-encoded too."""


@dataclass(frozen=True, slots=True)
class TermMap:
    """Makes a term from a row."""

    value: Reference | Template
    term_type: Literal["iri", "blank", "literal", "any"]
    """The last is for sources that hold whole RDF terms."""
    datatype: Term | TermMap | None = None
    language: Term | TermMap | None = None
    """A literal with neither a datatype nor a language has its value's natural type."""
    base: str | None = None
    """Put before an IRI that turns out to be relative."""


TermSource: TypeAlias = Term | TermMap


@dataclass(frozen=True, slots=True)
class Condition:
    """A SPARQL function of a row's values, as in `sparql.algebra.Call`. The rule applies where it is true."""

    function: str
    arguments: tuple[TermSource | Condition, ...]


@dataclass(frozen=True, slots=True)
class Parent:
    """The table from which a rule's object is made, and the (child, parent) values that join it."""

    table: LogicalTable
    on: tuple[tuple[TermSource, TermSource], ...]
    conditions: tuple[Condition, ...] = ()


End: TypeAlias = Literal["subject", "object"]


@dataclass(frozen=True, slots=True)
class Among:
    """Keeps the quads whose term is one of these IRIs or, unless `wanted`, is none of them."""

    position: Literal["predicate", "object", "graph"]
    iris: tuple[str, ...]
    wanted: bool


@dataclass(frozen=True, slots=True)
class Shared:
    """Keeps the quads whose term another rule makes too or, unless `wanted`, does not."""

    position: End
    rule: Rule
    end: End
    wanted: bool


@dataclass(frozen=True, slots=True)
class Rule:
    """Makes one quad from each row."""

    table: LogicalTable
    subject: TermSource
    predicate: TermSource
    object: TermSource
    graph: TermSource | None = None
    """None for the default graph."""
    parent: Parent | None = None
    conditions: tuple[Condition, ...] = ()
    origin: str = field(default="", compare=False)
    """The place, for messages: file, line and triples map."""
    limits: tuple[Among | Shared, ...] = ()
    """What a user's grant adds. A condition would not do: on an array, it holds if any element passes."""

    @property
    def tables(self) -> list[LogicalTable]:
        return [self.table, self.parent.table] if self.parent else [self.table]

"""What the graph holds, class by class, and which source holds it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from mediator.mapping.ontology import Role
from mediator.terms.term import IRI, Term

UNNAMED = "urn:x-mediator:unnamed:"


class Template(NamedTuple):
    kind: str
    """`IRI` or `BLANK`."""
    pieces: tuple[str, ...]
    """Constant texts, and an empty one for each value."""


@dataclass(frozen=True, slots=True)
class ClassOutline:
    iri: str
    sources: frozenset[str]
    size: float
    """About how many members it has at most."""
    superclasses: frozenset[str]
    templates: frozenset[Template]
    """How its members' IRIs are made, where that is known."""
    part_of: str | None = None
    """The class under which its members' properties are listed, if that is another."""
    witness: str | None = None
    """Set where mappings give things no class, and `iri` is made up: a property that tells the members."""

    @property
    def prefix(self) -> str:
        """How all its members' IRIs begin, if one template makes them."""
        starts = [pieces[0] if kind == IRI else "" for kind, pieces in self.templates]
        return starts[0] if len(starts) == 1 else ""


@dataclass(frozen=True, slots=True)
class PropertyOutline:
    """A property, as the members of one class have it."""

    subject: str
    iri: str
    object: str | None
    """The class of its values. None for literals, and for IRIs of no class."""
    kinds: frozenset[str]
    """The `Term.kind` of its values. Empty where only the data can tell."""
    sources: frozenset[str]
    size: float
    """About how many triples there are at most."""
    many: bool
    optional: bool
    unique: bool
    """Whether a key proves that no two members share a value."""
    indexed: bool
    """Whether the sources find a value without a scan."""
    implies: frozenset[Role]
    """Its superproperties and inverses."""


class Wording(NamedTuple):
    """What the ontology says of a term."""

    labels: tuple[Term, ...] = ()
    synonyms: tuple[Term, ...] = ()
    comments: tuple[Term, ...] = ()


@dataclass(frozen=True, slots=True)
class Outline:
    classes: Mapping[str, ClassOutline]
    """Those that can have members."""
    properties: tuple[PropertyOutline, ...]
    wording: Mapping[str, Wording]
    ranges: Mapping[str, str]
    """The datatypes that the ontology declares."""
    partial: bool = False
    """Whether it is of a user's part of the graph."""
    unread: tuple[str, ...] = ()
    """The sources that could not be sampled in full."""

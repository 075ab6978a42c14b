"""Triples maps as `init` drafts them, before they are written as R2RML."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from mediator.sources.inventory import Attribute, Relation


class Template(NamedTuple):
    """An IRI made of texts and of a row's values."""

    parts: tuple[str | Attribute, ...]


class Join(NamedTuple):
    """The subject of the parent's rows that agree with this row on each (own, parent's) pair."""

    parent: "TriplesMap"
    on: tuple[tuple[Attribute, Attribute], ...]


class Value(NamedTuple):
    """A literal. With no datatype, it has its natural one."""

    attribute: Attribute
    datatype: str = ""


Object: TypeAlias = Value | Template | Join


@dataclass(eq=False)
class TriplesMap:
    name: str
    """Unique in its source, and fit for an IRI's fragment."""
    relation: Relation
    subject: Template | None
    """None for a blank node for each row."""
    classes: list[str] = field(default_factory=list)
    properties: list[tuple[str, Object]] = field(default_factory=list)
    """Each with the predicate's IRI."""
    comment: str = ""

"""All that a source holds, in the same words for every kind. It is for the tools that write mappings."""

from dataclasses import dataclass, field, replace
from typing import Literal, Protocol, TypeAlias

from mediator.mapping.model import LogicalTable

Kind: TypeAlias = Literal["table", "view", "file", "collection", "array", "label", "relationship", "class"]
ELEMENT_ID = "elementId()"


class Wanted(Protocol):
    def __call__(self, *names: str) -> bool:
        """Whether to list the table, collection, label or file that goes by these names."""


@dataclass(eq=False)
class Attribute:
    """A column, a path into documents, or a property of nodes."""

    name: str
    reference: str
    """How a mapping names it."""
    comment: str = ""
    many: bool = False
    hidden: bool = False
    """Whether it only identifies or links rows: a position, an element's id, a parent's key."""
    stated: bool = False
    """Whether it is stored as text, so that a mapping has to state its datatype."""

    # The rest is found by the survey.
    datatype: str = ""
    """An IRI, or nothing if values differ in type."""
    nullable: bool = True
    values: list[str | None] = field(default_factory=list, repr=False)
    """Lexical forms: one or None for each sampled row or, if there are `many`, in no order."""


@dataclass(eq=False)
class Link:
    """A row refers to the row of `target` that has its `attributes`' values in `referenced`."""

    attributes: tuple[Attribute, ...]
    target: "Relation" = field(repr=False)
    referenced: tuple[Attribute, ...]
    origin: Literal["declared", "found", "structure"] = "declared"
    """The last is for an array's document and a relationship's ends, which a row can read for itself."""
    reach: str = ""
    """Then, what goes before the target's references."""

    def reaching(self, attribute: Attribute) -> Attribute:
        """An attribute of the target, as this row reads it."""
        if attribute.reference == ELEMENT_ID:
            reference = f"elementId({self.reach.rstrip('.')})"
        else:
            reference = self.reach * (not attribute.reference.startswith("^.")) + attribute.reference
        return replace(attribute, name=reference, reference=reference, hidden=True, values=[])


@dataclass(eq=False)
class Relation:
    """A table or whatever else has rows: a collection, the documents in an array, a label's nodes."""

    name: str
    """Unique in its source."""
    kind: Kind
    logical: LogicalTable
    attributes: list[Attribute]
    title: str = ""
    """The part of the name that says what a row is, if not all of it: no schema, no extension."""
    comment: str = ""
    key: tuple[Attribute, ...] = ()
    """What identifies a row. After the survey, each row has it and no two share it, or else it is empty."""
    links: list[Link] = field(default_factory=list)
    """Those of a relationship are its start and its end."""
    broader: "Relation | None" = field(default=None, repr=False)
    """A label that all nodes of this one have too."""
    overlaps: bool = False
    """Whether some nodes of this label, but not all, have another."""
    flattened: list[Attribute] = field(default_factory=list)
    """Of an array: what its document gets in its place, if that has no key."""

    # The rest is found by the survey.
    unique: list[tuple[Attribute, ...]] = field(default_factory=list)
    """All keys, some of which a row may lack."""
    rows: int = 0
    """An estimate, unless the sample `is_whole`."""
    is_whole: bool = False
    is_keyed_by_data: bool = False
    """Whether no constraint stands behind the key."""

    @property
    def source(self) -> str:
        return self.logical.source

    @property
    def shown(self) -> list[Attribute]:
        return [attribute for attribute in self.attributes if not attribute.hidden]

    def attribute(self, name: str) -> Attribute:
        return next(attribute for attribute in self.attributes if attribute.name == name)


@dataclass
class Inventory:
    relations: list[Relation] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    """What had to be left out, each with the cause."""
    doubts: list[str] = field(default_factory=list)
    """What is mapped, but perhaps not as the user would expect."""

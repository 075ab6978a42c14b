"""What questions can be about: classes, their attributes, and the relations between them.

It reads like a relational schema whatever the ontology is. Each class lists all its attributes, inherited
ones too. A subclass that only picks out some members of a class is a value of its attribute `rdf:type`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, TypeAlias

from nl_frontend.words import word_lists

if TYPE_CHECKING:
    from nl_frontend.links import Value

FEW_VALUES = 4

Kind: TypeAlias = Literal["text", "number", "date", "time", "boolean"]


@dataclass(frozen=True, slots=True)
class Class:
    iri: str
    labels: tuple[str, ...] = field(compare=False)
    """Lower-case words. The first is shown to users, and the rest are synonyms."""
    size: float = field(default=0.0, compare=False)
    """About how many members it has."""
    anonymous: bool = field(default=False, compare=False)
    """Whether its members are blank nodes."""
    witness: str | None = field(default=None, compare=False)
    """If the graph has no such class, the property that its members are told by."""
    prefix: str = field(default="", compare=False)
    """How its members' IRIs begin, where that is known."""

    def __hash__(self) -> int:  # a search hashes items all the time, and the generated methods nest
        return hash(self.iri)


@dataclass(frozen=True, slots=True)
class Attribute:
    """A property with literal values, as one class has it."""

    owner: Class
    iri: str
    labels: tuple[str, ...] = field(compare=False)
    kind: Kind = field(default="text", compare=False)
    """What the values mean. Text that always spells a number is a number."""
    datatype: str = field(default="", compare=False)
    """How they are stored: a `Term.kind`, or empty where that differs by value."""
    unique: bool = field(default=False, compare=False)
    """Whether it is a key: no two members share a value."""
    optional: bool = field(default=True, compare=False)
    """Whether a member may have no value."""
    many: bool = field(default=False, compare=False)
    """Whether a member may have several."""
    naming: bool = field(default=False, compare=False)
    """Whether people call the members by it."""
    units: frozenset[str] = field(default=frozenset(), compare=False)
    """Those that its labels and comments mention."""
    layout: str = field(default="", compare=False)
    """For dates in text that does not sort as they do: `ymd`, `mdy` or `dmy`."""
    prefix: str = field(default="", compare=False)
    """If set, this is no property: it is the key that follows this prefix in a member's IRI."""
    birth: "Attribute | None" = field(default=None, compare=False)
    """If set, this is no property: it is the whole years since that date."""

    def __hash__(self) -> int:
        return hash((self.owner.iri, self.iri))


@dataclass(frozen=True, slots=True)
class Relation:
    """A property from one class to another. Of two inverse properties, one is listed with both's labels."""

    subject: Class
    iri: str
    object: Class
    labels: tuple[str, ...] = field(compare=False)
    many: bool = field(default=False, compare=False)
    """Whether a subject may have several objects. A foreign key has not."""
    optional: bool = field(default=True, compare=False)
    """Whether a subject may have none."""
    on: tuple[Attribute, Attribute] | None = field(default=None, compare=False)
    """If set, this is no property: it holds where the subject's and the object's attributes are equal."""

    def __hash__(self) -> int:
        return hash((self.subject.iri, self.iri, self.object.iri))


Item: TypeAlias = Class | Attribute | Relation


@dataclass(frozen=True, eq=False)
class Schema:
    classes: tuple[Class, ...]
    attributes: tuple[Attribute, ...]
    relations: tuple[Relation, ...]
    choices: Mapping[Attribute, tuple["Value", ...]] = field(default_factory=dict)
    """The stored values of the attributes that have `FEW_VALUES` at most."""

    @property
    def items(self) -> tuple[Item, ...]:
        return (*self.classes, *self.attributes, *self.relations)

    @cached_property
    def attributes_of(self) -> dict[Class, list[Attribute]]:
        found: dict[Class, list[Attribute]] = {each: [] for each in self.classes}
        for attribute in self.attributes:
            found[attribute.owner].append(attribute)
        return found

    @cached_property
    def relations_of(self) -> dict[Class, list[Relation]]:
        """Those that leave a class and those that reach it."""
        found: dict[Class, list[Relation]] = {each: [] for each in self.classes}
        for relation in self.relations:
            for end in {relation.subject, relation.object}:
                found[end].append(relation)
        return found

    def name_of(self, cls: Class) -> Attribute | None:
        return next((attribute for attribute in self.attributes_of[cls] if attribute.naming), None)

    def measure_of(self, cls: Class) -> Attribute | None:
        """The one quantity of a class such as `payment`, if it has no name and no other."""
        keys = word_lists()["identifier"]
        numbers = [x for x in self.attributes_of[cls] if x.kind == "number" and not x.birth]
        numbers = [x for x in numbers if not x.unique and x.labels[0].rpartition(" ")[2] not in keys]
        return numbers[0] if len(numbers) == 1 and not self.name_of(cls) else None

    def paths_from(self, start: Class) -> dict[Class, list[Relation]]:
        """A shortest way to each class that can be reached."""
        found: dict[Class, list[Relation]] = {start: []}
        for cls in (queue := [start]):
            for relation in self.relations_of[cls]:
                if (end := relation.object if relation.subject == cls else relation.subject) not in found:
                    found[end] = [*found[cls], relation]
                    queue.append(end)
        return found

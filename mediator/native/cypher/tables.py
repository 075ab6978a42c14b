"""Labels, patterns and views as tables, and what is known of the values that they hold."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, product
from typing import NamedTuple

from mediator.errors import MappingError, suggest
from mediator.native.cypher.patterns import NAME, Element, Pattern, quote, unquote
from mediator.native.cypher.stored import NUMBERS, READINGS, STRINGS, Reading, Types
from mediator.plan.catalogue import Field, Table
from mediator.plan.scalars import Column, Scalar
from mediator.terms.types import TERM, TEXT

IDENTITY = "#"
"""The reference for the row's identity."""
_QUALIFIED = re.compile(rf"({NAME})\.(.+)", re.DOTALL)
_ELEMENT_ID = re.compile(rf"elementId\(\s*({NAME})?\s*\)", re.IGNORECASE)
_MOST_KEYS = 64


@dataclass(eq=False)
class Property:
    """What was seen of a property. It chooses between ways of reading it, all of which are exact."""

    owner: str
    name: str
    usual: Types | None = frozenset()
    """The types of the sampled values, or None if a list or a surprise has been met."""
    distinct: float | None = None
    binary: bool = False
    """Whether it holds byte arrays, which Cypher takes for lists of integers."""
    plainly_spelt: bool = True
    """False once it has held a number or time, as a string, that Cypher can't parse exactly."""
    in_view: bool = False

    def __str__(self) -> str:
        return f"{self.owner}.{self.name}"


@dataclass(frozen=True, eq=False)
class Index:
    """A range index whose first property holds no list. Each statement that relies on that probes it."""

    element: Element
    properties: tuple[str, ...]
    types: Types
    """Of the first property: numbers, one other type, or all."""
    regular: bool
    """Whether it holds neither NaN nor -0.0, for which Cypher's equality and order are not SPARQL's."""

    within: tuple[tuple[str, str], ...] = ()
    """Where it stands for a part of a composite index, each earlier property and its parameter."""

    @property
    def is_joinable(self) -> bool:
        """Whether it finds the values that are the same as any other."""
        return self.regular and self.types in (STRINGS, NUMBERS)


@dataclass(frozen=True, slots=True)
class GraphField(Field):
    reading: Reading | None = None


def reading_of(scalar: Scalar) -> Reading | None:
    return (
        scalar.field.reading if isinstance(scalar, Column) and isinstance(scalar.field, GraphField) else None
    )


def _respelt(found: Field, datatype: str) -> Field:
    """It has a name of its own, since respelling may make a key's values equal."""
    if not isinstance(found, GraphField) or not (reading := READINGS.get(datatype)):
        return found
    return replace(found, name=f"{found.name} as {reading.name}", numbers_in=None, reading=reading)


@dataclass(eq=False)
class Kind:
    """The nodes with a label, or the relationships of a type."""

    element: Element
    count: float
    properties: dict[str, Property] = field(default_factory=dict)
    """Those of the sample."""
    indexes: list[Index] = field(default_factory=list)
    keys: list[frozenset[str]] = field(default_factory=list)
    fixed_types: dict[str, Types] = field(default_factory=dict)
    """For the later properties of a composite constraint, the types under which it is a key of texts too."""
    unseen: dict[str, Property] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return "|".join(self.element.labels) or "any " + ("node" if self.element.is_node else "relationship")

    def read(self, name: str) -> Property:
        return self.properties.get(name) or self.unseen.setdefault(name, Property(self.name, name))


class Place(NamedTuple):
    """What a field reads."""

    element: int
    name: str | None
    """None for the element's id."""


class PatternTable(Table):
    def __init__(
        self, source: str, name: str, pattern: Pattern, kinds: Sequence[tuple[Kind, ...]], rows: float
    ) -> None:
        """`kinds` has at least one for each element."""
        super().__init__(source, name)
        self.pattern = pattern
        self.kinds = kinds
        self.rows = rows
        self.places: dict[str, Place] = {}
        """By each field's `native`."""
        self._single: set[Place] = set()
        choices = (
            [[self.name_of(Place(at, x)) for x in key] for key in self.keys_of(at)] for at in pattern.identity
        )
        self.keys = (
            frozenset([IDENTITY]),
            *(frozenset(chain(*keys)) for keys in islice(product(*choices), _MOST_KEYS)),
        )

    def keys_of(self, element: int) -> list[frozenset[str | None]]:
        return [frozenset([None]), *(frozenset(key) for kind in self.kinds[element] for key in kind.keys)]

    def add_key(self, references: Iterable[str]) -> None:
        places = [place for reference in references if (place := self.resolve(reference))]
        self._single.update(places)
        self.keys += (frozenset(map(self.name_of, places)),) if places else ()

    def name_of(self, place: Place) -> str:
        self.places[name := f"{place.element}.{IDENTITY if place.name is None else quote(place.name)}"] = (
            place
        )
        return name

    def resolve(self, reference: str) -> Place | None:
        """None for the identity of several elements."""
        pattern = self.pattern
        if reference == IDENTITY or (_ELEMENT_ID.fullmatch(reference) and reference.endswith("()")):
            return Place(pattern.identity[0], None) if len(pattern.identity) == 1 else None
        if pattern.aliases:
            reference = dict(pattern.aliases)[known_column(reference, dict(pattern.aliases))]
        variables = {x.variable: place for place, x in enumerate(pattern.elements) if x.variable}
        found = _ELEMENT_ID.fullmatch(reference) or _QUALIFIED.fullmatch(reference)
        is_id = bool(found and found.re is _ELEMENT_ID)
        variable = unquote(found[1] or "") if found else ""
        if found and variable in variables:
            return Place(variables[variable], None if is_id else unquote(found[2]))
        if len(pattern.elements) == 1 and not (variables and variable):
            return Place(0, None if is_id else unquote(reference))
        if variable:
            raise MappingError(f"{self.name} has no variable '{variable}'{suggest(variable, variables)}")
        if unquote(reference) != reference and "." in reference:
            return self.resolve(unquote(reference))
        raise MappingError(
            f"in {self.name}, a reference is variable.property or elementId(variable), not '{reference}'"
            + suggest(reference, self.references())
        )

    def references(self) -> list[str]:
        """To each sampled property."""
        pairs = zip(self.pattern.elements, self.kinds, strict=True)
        return [f"{x.variable}.{name}" for x, kinds in pairs if x.variable for name in kinds[0].properties]

    def stored(self, place: Place) -> Property:
        assert place.name is not None
        return min(self.kinds[place.element], key=lambda kind: kind.count).read(place.name)

    def indexes(self, place: Place) -> list[Index]:
        found = (
            x for kind in self.kinds[place.element] for x in kind.indexes if x.properties[0] == place.name
        )
        return sorted(found, key=lambda index: len(index.properties))

    def _distinct(self, place: Place) -> float:
        """What the sample lacks is rare, or came later, and so is taken to tell many rows apart."""
        kinds, found = self.kinds[place.element], self.stored(place).distinct
        is_key = frozenset([place.name]) in self.keys_of(place.element)
        return max(1.0, found if found and not is_key else min(kind.count for kind in kinds))

    def is_single(self, place: Place) -> bool:
        return place in self._single or any(place.name in key for key in self.keys_of(place.element))

    def field(self, reference: str, as_text: bool) -> Field:
        if (place := self.resolve(reference)) is None:
            return Field(IDENTITY, TEXT, nullable=False, distinct=self.rows)
        if place.name is None:
            distinct = min(self.rows, *(kind.count for kind in self.kinds[place.element]))
            name = self.name_of(place)
            return Field(name, TEXT, nullable=False, indexed=True, distinct=distinct, native=name)
        indexes = self.indexes(place)
        is_numeric = bool(indexes) and len(indexes[0].properties) == 1 and indexes[0].types == NUMBERS
        return GraphField(
            name := self.name_of(place),
            TEXT if as_text else TERM,
            many=not self.is_single(place),
            indexed=bool(indexes),
            distinct=min(self.rows, self._distinct(place)),
            native=name,
            numbers_in=self if is_numeric and self.is_single(place) else None,
        )

    def field_for(self, reference: str, datatype: str) -> Field:
        return _respelt(self.field(reference, True), datatype)


def known_column(reference: str, columns: Mapping[str, object]) -> str:
    if (name := unquote(reference)) not in columns:
        raise MappingError(f"the query returns no column '{name}'{suggest(name, columns)}")
    return name


class ViewTable(Table):
    """A query that the server evaluates whole."""

    def __init__(self, source: str, query: str, columns: Sequence[str], rows: float) -> None:
        super().__init__(source, "a query")
        self.query = query
        self.rows = rows
        self._columns = dict.fromkeys(columns)
        self.properties: dict[str, Property] = {}
        """By the Cypher that reads each from the query's columns."""

    def field(self, reference: str, as_text: bool) -> Field:
        found = _QUALIFIED.fullmatch(reference)
        if found and unquote(reference) not in self._columns and unquote(found[1]) in self._columns:
            name = f"{quote(unquote(found[1]))}.{quote(unquote(found[2]))}"
        else:
            name = quote(known_column(reference, self._columns))
        self.properties.setdefault(name, Property("query", name, usual=None, in_view=True))
        return GraphField(name, TEXT if as_text else TERM, many=True, native=name)

    def field_for(self, reference: str, datatype: str) -> Field:
        return _respelt(self.field(reference, True), datatype)

"""Collections and pipelines as tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from mediator.errors import MappingError
from mediator.mapping.term_maps import ROW
from mediator.native.mongodb.paths import Path, iterator_names, reference_path
from mediator.native.mongodb.values import NUMBERS, Reading
from mediator.plan.catalogue import Field, Table
from mediator.terms import vocabulary as xsd
from mediator.terms.types import TERM, TEXT

Document: TypeAlias = dict[str, Any]

POSITION = "#index"
_READINGS = {xsd.DATE: Reading.DAY, **dict.fromkeys((xsd.DECIMAL, *xsd.INTEGER_RANGES), Reading.DECIMAL)}


@dataclass(frozen=True, slots=True)
class Sample:
    """What some documents held at a path. It guides choices, and no answer depends on it."""

    kinds: frozenset[str] = frozenset()
    arrays: int = 0
    """The most arrays that lay on the way to a value."""
    present: float = 0.0
    """The share of rows with a value."""
    distinct: float | None = None
    strings: tuple[str, ...] = ()
    rounded: bool = False
    """Whether the values are quotients that the pipeline computed."""

    @property
    def usual(self) -> frozenset[str]:
        """The kinds to expect."""
        return self.kinds or frozenset({"string"})


@dataclass(frozen=True, slots=True)
class Place:
    """Where the documents at some stage of a pipeline hold a column's values."""

    path: Path
    sample: Sample
    reading: Reading = Reading.NATURAL
    label: str | None = None
    """The datatype of a TERM column's values, where that is not their natural one."""
    indexed: bool = False
    checked: bool = False
    """Whether it is known to hold null or one value of the sample's kinds."""
    only: frozenset[str] | None = None
    """For a part of a key: the kinds that it is a key for."""
    flat_index: str | None = None
    """For a part of a key: the index which shows that it holds no array."""
    identity: tuple[str, ...] | None = None
    """For the row's identity: the fields that, with `_id`, make it."""


@dataclass
class Collection:
    """The documents of a collection, after any stages of a mapping's pipeline."""

    name: str
    stages: tuple[Document, ...] = ()
    documents: float = 1000.0
    collation: Document | None = None
    """Unless strings are compared by their bytes."""
    size: float = 0.0
    """The bytes in a typical document."""
    has_id: bool = False
    """Whether each document has the `_id` of a stored one, and no other has the same."""
    indexed: frozenset[str] = frozenset()
    """The paths with which an ordered index starts."""
    flat: Mapping[str, str] = field(default_factory=dict)
    """For each path in a unique index that has no array, that index."""
    is_stored: bool = False
    """Whether the stages only filter, so that a later filter may as well come first."""


class MongoTable(Table):
    def __init__(self, source: str, collection: Collection, iterator: str | None) -> None:
        self.iterator = iterator_names(iterator) if iterator else ()
        super().__init__(source, ".".join((collection.name, *self.iterator)))
        self.collection = collection
        self.samples: Mapping[str, Sample] = {}
        """By dotted path."""
        self.assumed: dict[str, frozenset[str]] = {}
        """The kinds in each field of a unique index. It is a key only while 7 and "7" can't both be there."""
        self.places: dict[str, Place] = {}
        """By the name of each field that a mapping reads."""
        self.positions = tuple(f"~{depth}" for depth in range(1, len(self.iterator) + 1))

    @property
    def unwinding(self) -> list[Document]:
        """An array directly in an array is no row, as a filter before these stages would not enter it."""
        stages: list[Document] = []
        for depth, position in enumerate(self.positions, 1):
            path = ".".join(self.iterator[:depth])
            stages.append({"$unwind": {"path": f"${path}", "includeArrayIndex": position}})
            stages.append({"$match": {path: {"$not": {"$type": "array"}}}})
        return stages

    def set_keys(self, keys: list[tuple[str, ...]]) -> None:
        """Takes the keys of documents. An element is told from its neighbours by its positions."""
        self.keys = (frozenset([ROW.name]), *(frozenset((*key, *self.positions)) for key in keys))

    def field(self, reference: str, as_text: bool) -> Field:
        if reference == ROW.name:
            return self._identity()
        if reference.endswith(POSITION):
            return self._position(reference, as_text)
        return self._field(reference_path(reference, self.iterator), as_text, Reading.NATURAL)

    def field_for(self, reference: str, datatype: str) -> Field:
        if datatype not in _READINGS or reference == ROW.name or reference.endswith(POSITION):
            return self.field(reference, True)
        return self._field(reference_path(reference, self.iterator), True, _READINGS[datatype])

    def _field(self, path: Path, as_text: bool, reading: Reading) -> Field:
        if not path.steps:
            raise MappingError("'$' is the whole document, which gives no term; name one of its fields")
        name = f"{path} as {reading.value}" if reading.value else str(path)
        sample = self.samples.get(str(path), Sample())
        indexed = path.dotted in self.collection.indexed
        flat = self.collection.flat.get(str(path))
        place = Place(
            path, sample, reading, indexed=indexed, only=self.assumed.get(str(path)), flat_index=flat
        )
        self.places.setdefault(name, place)
        many = not (flat or (path.steps == ("_id",) and self.collection.has_id))
        return Field(
            name,
            TEXT if as_text else TERM,
            many=many,
            indexed=indexed,
            distinct=sample.distinct,
            numbers_in=self if indexed and place.only == NUMBERS else None,
        )

    def _identity(self) -> Field:
        if not self.collection.has_id:
            raise MappingError(f"the rows of '{self.name}' have no unique _id, so they have no identity")
        self.places[ROW.name] = Place(Path(("_id",)), Sample(present=1), identity=self.positions)
        return Field(ROW.name, TEXT, nullable=False)

    def _position(self, reference: str, as_text: bool) -> Field:
        array = reference_path(reference.removesuffix(POSITION).removesuffix(".") or "$", self.iterator)
        if not array.steps or array.steps != self.iterator[: len(array.steps)]:
            raise MappingError(f"'{reference}' is not a position in an array that the iterator enters")
        name = self.positions[len(array.steps) - 1]
        self.places[name] = Place(Path((name,)), Sample(frozenset({"int"}), present=1))
        return Field(name, TEXT if as_text else TERM, nullable=False)

    def numbering(self, names: set[str]) -> list[Document]:
        """A lone value where an array may be is at position 0, where `$unwind` says null."""
        zeroed = {name: {"$ifNull": [f"${name}", 0]} for name in self.positions if name in names}
        return [{"$set": zeroed}] if zeroed else []

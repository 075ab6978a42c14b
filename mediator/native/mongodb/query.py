"""A pipeline, and what the client does with its documents."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from mediator.native.mongodb.evaluation import may_be_slow
from mediator.native.mongodb.filters import Recheck
from mediator.native.mongodb.probes import Probe
from mediator.native.mongodb.tables import Document, Place
from mediator.native.mongodb.template import holes, render
from mediator.plan.parameters import Fixed
from mediator.plan.scalars import Column, Scalar

PART = "~part"
"""In a union, the field that tells which readers a document is for."""


class Reader(NamedTuple):
    """Makes a row of each combination of a document's values that passes the tests."""

    places: Mapping[Column, Place]
    rechecks: tuple[Recheck, ...]
    outputs: tuple[Scalar, ...]


def union_with(collection: str, pipeline: list[Document]) -> Document:
    return {"$unionWith": {"coll": collection, "pipeline": pipeline}}


@dataclass(frozen=True, eq=False)
class MongoQuery:
    collection: str
    pipeline: list[Document]
    probes: tuple[Probe, ...]
    readers: tuple[tuple[Reader, ...], ...]
    """By `PART`."""
    rows: float
    """An estimate."""
    document_bytes: float
    """An estimate, before projection."""
    most_held: int = 0
    """Unless 0, the pipeline may fail on odd values, so its documents, at most so many, wait for its end."""
    offset: Fixed | None = None
    limit: Fixed | None = None
    otherwise: "MongoQuery | None" = None
    """It reads the keys that this one takes to be in each document, for when a probe finds one missing."""

    @cached_property
    def lists(self) -> list[Fixed]:
        """Of the keys that restrict it, of which the estimate knows nothing."""
        return [keys for hole in holes(self.pipeline) for keys in hole.lists]

    @cached_property
    def may_be_slow(self) -> bool:
        """Whether the client may take long even over one row."""
        readers = [reader for own in self.readers for reader in own]
        return any(
            may_be_slow(x) for r in readers for x in (*r.outputs, *(test.condition for test in r.rechecks))
        )

    def distrusted(self) -> "MongoQuery":
        """For documents that the server has not filtered."""
        readers = (
            tuple(x._replace(rechecks=tuple(Recheck(test.condition) for test in x.rechecks)) for x in own)
            for own in self.readers
        )
        return replace(self, readers=tuple(readers))

    @property
    def text(self) -> str:
        name = f".{self.collection}" if self.collection.isidentifier() else f"[{render(self.collection)}]"
        lines = [f"db{name}.aggregate({render(self.pipeline)})"]
        lines += (f"// checks in {probe.collection} that {probe.claim}" for probe in self.probes)
        return "\n".join(lines)

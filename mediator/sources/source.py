"""What every kind of source provides."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Collection, Sequence
from operator import itemgetter
from typing import Any, Generic, TypeVar

import pyarrow as pa

from mediator.config import SourceConfig
from mediator.errors import MappingError, SourceError
from mediator.mapping.model import LogicalTable, Rule
from mediator.native.query import NativeQuery, Translator
from mediator.plan.catalogue import Table
from mediator.plan.parameters import Arguments
from mediator.sources.inventory import Inventory, Wanted

BATCH_ROWS = 16_384


def record_batch(arrays: Sequence[pa.Array]) -> pa.RecordBatch:
    return pa.RecordBatch.from_arrays(arrays, names=[f"c{place}" for place in range(len(arrays))])


def transposed(rows: Sequence[Sequence[Any]]) -> list[Sequence[Any]]:
    """`zip(*rows)` holds an iterator for each row, and so many set off full garbage collections."""
    return [list(map(itemgetter(place), rows)) for place in range(len(rows[0]) if rows else 0)]


Query = TypeVar("Query", bound=NativeQuery)


class Source(ABC, Generic[Query]):
    """Only reads, never has more than `config.connections` connections, and recovers when its server does."""

    translator: Translator[Query]
    """Ready once `describe` has returned."""
    hands_back = False
    """Whether `run` may raise `UnsupportedError` before its first batch, as when a check in the query fails.

    The engine then computes the plan from its scans and their filters, which are never handed back.
    """

    def __init__(self, config: SourceConfig) -> None:
        self.config = config

    async def rules(self) -> list[Rule]:
        """The rules of a source that holds RDF already, and so has no mappings."""
        return []

    async def inventory(self, wanted: Wanted, most: int) -> Inventory:
        """What there is to map. Where there is no schema, `most` rows of each collection stand for it."""
        return Inventory()

    @abstractmethod
    async def describe(self, wanted: Collection[LogicalTable]) -> dict[LogicalTable, Table | MappingError]:
        """Connects, and reads the catalogue of each table, with the configured keys, or why there is none."""

    @abstractmethod
    def run(
        self, query: Query, arguments: Arguments, seconds: float | None
    ) -> AsyncGenerator[pa.RecordBatch, None]:
        """The rows, in batches of up to about `BATCH_ROWS` with the columns' `Type.arrow`, named c0, c1...

        Closing or cancelling the generator stops the work and frees the connection. The source is told to
        give up after `seconds`, which is a `DeadlineError`. Any other failure is a `SourceError`.
        """

    async def few_rows(
        self, query: Query, arguments: Arguments, seconds: float | None
    ) -> list[Sequence[Any]] | pa.RecordBatch | None:
        """A quicker way to a short result: all its rows, as Python values if at most `MOST_LISTED`.

        None if the source has no such way, or the result is long.
        """
        return None

    async def outdated(self) -> bool:
        """Whether what `describe` told no longer holds, so that it must be asked again."""
        return False

    async def doubts(self) -> list[str]:
        """For `check`, where there is no schema: the references that no sampled row has."""
        return []

    @abstractmethod
    async def ping(self) -> None:
        """Raises a `SourceError` if the source can't be reached."""

    @abstractmethod
    async def close(self) -> None: ...

    def failure(self, error: BaseException) -> SourceError:
        return SourceError(self.config.name, self.config.redact(str(error) or type(error).__name__))

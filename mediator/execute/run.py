"""One run of a plan: its arguments, its deadline and, for `explain`, what each fragment did."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias, TypeVar

import pyarrow as pa

from mediator.config import SourceConfig
from mediator.errors import LimitError
from mediator.execute.leaves import Leaf
from mediator.native.query import NativeQuery
from mediator.plan.nodes import Node
from mediator.plan.parameters import Arguments
from mediator.plan.scalars import Scalar

T = TypeVar("T")
Keys: TypeAlias = dict[Scalar, tuple[object, ...]]
Batches: TypeAlias = AsyncGenerator[pa.RecordBatch, None]


@dataclass
class Call:
    query: NativeQuery
    keys: int | None
    rows: int = 0
    seconds: float = 0.0


class Reads(dict[str, int]):
    """The rows that one query has read from each source that it has asked."""

    def add(self, source: SourceConfig, rows: int) -> None:
        total = self[source.name] = self.get(source.name, 0) + rows
        if source.row_limit and total > source.row_limit:
            raise LimitError(
                f"the query reads more than {source.row_limit:,} rows of source '{source.name}', "
                "which is its row_limit; narrow the query"
            )

    async def counted(
        self, source: SourceConfig, batches: AsyncGenerator[T, None], rows: Callable[[T], int]
    ) -> AsyncGenerator[T, None]:
        async with aclosing(batches):
            self.add(source, 0)
            async for batch in batches:
                self.add(source, rows(batch))
                yield batch


class Run(NamedTuple):
    arguments: Arguments
    deadline: float | None
    """By the event loop's clock."""
    reads: Reads
    calls: dict[Node, list[Call]] | None = None
    relay: Callable[[Leaf, Keys, Batches], Batches] | None = None
    """Stands between each source and the engine."""
    fallback: Callable[[Leaf, Keys, "Run", Batches], Batches] | None = None
    listed: bool = False
    """Whether the reader takes `Texts` in place of short arrays."""

    def seconds(self) -> float | None:
        return self.deadline and max(0.001, self.deadline - asyncio.get_running_loop().time())

    def fetch(self, leaf: Leaf, keys: Keys | None = None) -> Batches:
        """The fragment's rows, or at least those that have one of the keys as each such value."""
        arguments = self.arguments
        if keys:
            arguments = Arguments({**arguments, **{leaf.keys(value): found for value, found in keys.items()}})
        query = leaf.query(tuple(keys or ()))
        batches = self.reads.counted(
            leaf.source.config, leaf.source.run(query, arguments, self.seconds()), len
        )
        if self.fallback and leaf.source.hands_back:
            batches = self.fallback(leaf, keys or {}, self._replace(arguments=arguments), batches)
        if self.relay:
            batches = self.relay(leaf, keys or {}, batches)
        if self.calls is None:
            return batches
        call = Call(query, sum(map(len, keys.values())) if keys else None)
        self.calls.setdefault(leaf.fragment, []).append(call)
        return _measured(batches, call)


async def _measured(batches: Batches, call: Call) -> Batches:
    start = time.perf_counter()
    try:
        async with aclosing(batches):
            async for batch in batches:
                call.rows += batch.num_rows
                yield batch
    finally:
        call.seconds = time.perf_counter() - start

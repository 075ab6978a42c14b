"""A plan that no one source computes: its fragments run concurrently, and the local engine does the rest."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import aclosing
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from mediator.errors import MediatorError
from mediator.execute.columnar import arrow_value
from mediator.execute.keys import KeyReader
from mediator.execute.leaves import Leaf, at_least_one, schema_of
from mediator.execute.run import Batches, Keys, Run
from mediator.execute.schedule import MOST_KEYS, Scheduler
from mediator.execute.spool import Spool
from mediator.native.sql.duckdb import DuckDb
from mediator.native.sql.translator import SqlTranslator
from mediator.plan.links import Link, Place, find_links
from mediator.plan.nodes import UNIT, Closure, Fragment, Node, Rows
from mediator.plan.outputs import Output
from mediator.plan.parameters import Arguments
from mediator.plan.scalars import Scalar
from mediator.sources.source import Source, record_batch

if TYPE_CHECKING:
    from mediator.execute.trino.part import Part
    from mediator.sources.duckdb.database import Database

_MOST_ROUNDS = 100
"""Of a path's expansion. A deeper graph is read whole."""


def values_batch(node: Rows, arguments: Arguments) -> pa.RecordBatch:
    columns = zip(node.header, zip(*node.rows, strict=True), strict=False)
    arrays = [
        pa.array([arrow_value(arguments.value(x), c.type) for x in cells], c.type.arrow)
        for c, cells in columns
    ]
    return record_batch(arrays or [pa.repeat(True, len(node.rows))])


class Federation:
    def __init__(
        self, output: Output, sources: Mapping[str, Source[Any]], parts: Mapping[Node, "Part"] = {}
    ) -> None:
        """`parts` has the fragments that are Trino's."""
        root, header = at_least_one(output.node, output.header)
        nodes = list(root.walk())
        self.leaves: dict[Node, Leaf | Part] = {
            node: parts.get(node) or Leaf(node, sources[node.source])
            for node in nodes
            if isinstance(node, Fragment)
        }
        self.values = [node for node in dict.fromkeys(nodes) if isinstance(node, Rows)]
        tables = (*self.leaves, *(node for node in self.values if node is not UNIT))
        self.names: dict[Node, str] = {node: f"input{number}" for number, node in enumerate(tables, 1)}
        self.query = SqlTranslator(DuckDb()).translate(root, header, self.names)
        links = [
            x
            for x in dict.fromkeys(find_links(root))
            if self.leaves[x.consumer.leaf].can_restrict(x.consumer.value)
        ]
        self.scheduler = Scheduler(root, links)
        self.key_readers = {x: KeyReader(x) for link in links for x in (*link.providers, link.onward) if x}
        self.reread = {leaf for node in nodes if isinstance(node, Closure) for leaf in node.walk()}

    def expected_rows(self) -> dict[Node, float]:
        """Of each input, after any bind join."""
        rows: dict[Node, float] = {node: len(node.rows) for node in self.values}
        for node, link in self.scheduler.waits(self.leaves, rows).items():
            rows[node] = self.scheduler.expected(node, link, rows)
        return rows

    async def rows(self, run: Run, local: Callable[[], "Database"]) -> AsyncGenerator[pa.RecordBatch, None]:
        from mediator.sources.duckdb.database import FAILURES

        gathering = _Gathering(self, run, local)
        try:
            tables = await gathering.tables()
            async with aclosing(local().run(self.query, run.arguments, tables, gathering.cancel)) as batches:
                async for batch in batches:
                    yield batch
        except FAILURES as error:
            cause = gathering.error if isinstance(gathering.error, MediatorError) else None
            raise cause or MediatorError(f"the local engine failed: {error}") from None
        finally:
            await gathering.close()


class _Gathering:
    """Spools each fragment but the last to finish, which is streamed. So no connection waits for another."""

    def __init__(self, federation: Federation, run: Run, local: Callable[[], "Database"]) -> None:
        self.error: BaseException | None = None
        self._federation = federation
        self._run = run
        self._local = local
        inputs: list[Fragment | Rows] = [
            *(leaf.fragment for leaf in federation.leaves.values()),
            *federation.values,
        ]
        self._spools: dict[Node, Spool] = {node: Spool(schema_of(node.header)) for node in inputs}
        self._expected: dict[Node, float] = {node: len(node.rows) for node in federation.values}
        self._done: set[Node] = set(federation.values)
        self._tasks: list[asyncio.Task[None]] = []
        self._changed = asyncio.Event()
        self._stream: asyncio.Queue[pa.RecordBatch | None] | None = None
        self._cancelled = False
        for node in federation.values:
            self._spools[node].add(values_batch(node, run.arguments))

    async def tables(self) -> dict[str, Any]:
        pending = list(self._federation.leaves)
        names = self._federation.names
        while running := names.keys() - self._done:
            if self.error:
                raise self.error
            if pending:
                pending = self._start_ready(pending)
            elif len(running) == 1 and self._is_streamable(last := next(iter(running))):
                return {
                    name: self._reader(x) if x is last else self._spools[x].table()
                    for x, name in names.items()
                }
            await self._changed.wait()
            self._changed.clear()
        return {name: self._spools[node].table() for node, name in names.items()}

    def _is_streamable(self, node: Node) -> bool:
        return self._spools[node].rows > MOST_KEYS and node not in self._federation.reread

    def _start_ready(self, pending: list[Node]) -> list[Node]:
        waits = self._federation.scheduler.waits(pending, self._expected)
        for node in pending:
            if not (link := waits[node]) or self._is_ready(link):
                self._expected[node] = self._federation.scheduler.expected(node, link, self._expected)
        for node in pending:
            if node in self._expected:
                self._tasks.append(asyncio.create_task(self._gather(node)))
        return [node for node in pending if node not in self._expected]

    def _is_ready(self, link: Link) -> bool:
        return all(place.leaf in self._done for place in link.providers)

    async def _distinct(self, place: Place, rows: pa.Table) -> list[Any] | None:
        return await self._federation.key_readers[place].read(rows, self._run.arguments, self._local)

    async def _keys(self, link: Link) -> tuple[Any, ...] | None:
        keys: dict[Any, None] = {}
        for place in link.providers:
            if (found := await self._distinct(place, self._spools[place.leaf].table())) is None:
                return None
            keys |= dict.fromkeys(found)
        return tuple(keys) if self._federation.scheduler.is_worth(link, len(keys)) else None

    async def _gather(self, node: Node) -> None:
        try:
            keys: dict[Scalar, tuple[Any, ...]] = {}
            path = None
            for link in [x for x in self._federation.scheduler.links.get(node, ()) if self._is_ready(x)]:
                if (found := await self._keys(link)) is not None:
                    if link.onward:
                        path = (link, found)
                    elif len(found) < len(keys.get(link.consumer.value, range(MOST_KEYS + 1))):
                        keys[link.consumer.value] = found
            if all(keys.values()) and not (path and await self._expand(node, *path)):
                await self._read(node, keys)
            self._expected[node] = self._spools[node].rows
            self._done.add(node)
        except Exception as error:
            self.error = self.error or error
        self._changed.set()
        if self._stream:
            await self._stream.put(None)

    def _fetch(self, node: Node, keys: Keys) -> Batches:
        leaf = self._federation.leaves[node]
        return self._run.fetch(leaf, keys) if isinstance(leaf, Leaf) else leaf.rows(self._run, self._local)

    async def _read(self, node: Node, keys: dict[Scalar, tuple[Any, ...]]) -> None:
        spool = self._spools[node]
        async with aclosing(self._fetch(node, keys)) as batches:
            async for batch in batches:
                if self._stream:
                    await self._stream.put(batch)
                    continue
                spool.add(batch)
                if spool.rows > MOST_KEYS:
                    self._expected[node] = max(self._expected[node], spool.rows)
                    self._changed.set()

    async def _expand(self, node: Node, link: Link, frontier: tuple[Any, ...]) -> bool:
        """Reads only the edges that a path can reach, a step at a time. False if they prove too many."""
        assert link.onward
        seen, edges = set(frontier), list[pa.RecordBatch]()
        for _ in range(_MOST_ROUNDS):
            if not frontier:
                for batch in edges:
                    self._spools[node].add(batch)
                return True
            async with aclosing(self._fetch(node, {link.consumer.value: frontier})) as rows:
                step = [batch async for batch in rows]
            edges += step
            reached = await self._distinct(
                link.onward, pa.Table.from_batches(step, self._spools[node].schema)
            )
            if reached is None or len(seen) > MOST_KEYS:
                break
            seen.update(frontier := tuple(key for key in reached if key not in seen))
        return False

    def _reader(self, node: Node) -> pa.RecordBatchReader:
        loop, spool = asyncio.get_running_loop(), self._spools[node]
        stream = self._stream = asyncio.Queue(2)

        def batches() -> Iterator[pa.RecordBatch]:
            yield from spool.table().to_batches()
            while (
                not self._cancelled
                and (batch := asyncio.run_coroutine_threadsafe(stream.get(), loop).result()) is not None
            ):
                yield batch
            if self.error or self._cancelled:
                raise CancelledError

        return pa.RecordBatchReader.from_batches(spool.schema, batches())

    def cancel(self) -> None:
        self._cancelled = True
        for task in self._tasks:
            task.cancel()
        if self._stream and not self._stream.full():
            self._stream.put_nowait(None)

    async def close(self) -> None:
        self.cancel()
        if unfinished := [task for task in self._tasks if not task.done()]:
            await asyncio.wait(unfinished)
        for spool in self._spools.values():
            spool.close()

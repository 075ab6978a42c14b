"""Answers queries over a configuration's sources."""

import asyncio
import sys
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import TYPE_CHECKING, Any

from mediator.config import Config
from mediator.errors import DeadlineError, MediatorError
from mediator.execute.answer import Answer
from mediator.execute.construct import Constructor
from mediator.execute.describe import TRIPLE, with_blank_nodes
from mediator.execute.explain import Calls, render
from mediator.execute.loading import Loaded, load
from mediator.execute.prepare import Prepared, Preparer
from mediator.execute.program import Runtime
from mediator.execute.run import Run
from mediator.execute.services import ListedServices
from mediator.plan.parameters import Arguments
from mediator.plan.unfold.basic import EVERY_GRAPH
from mediator.plan.unfold.graph import VirtualGraph
from mediator.sources.registry import create_source
from mediator.sources.source import Source
from mediator.sparql.algebra import Basic, Dataset, Select
from mediator.sparql.scope import in_scope
from mediator.terms.columns import TermBatch

if TYPE_CHECKING:
    from mediator.sources.duckdb.database import Database

_RECURSION_LIMIT = 20_000
"""Enough for a query at `sparql.limits.MAX_DEPTH`."""
_PING_SECONDS = 2
_GRAPH_COLUMNS = ("s", "p", "o")


class Engine:
    """It belongs to the event loop that opens it."""

    preparer: Preparer

    def __init__(self, config: Config) -> None:
        self.config = config
        self.sources: dict[str, Source[Any]] = {}
        self._database: Database | None = None

    async def load(self) -> Loaded:
        """Opens what can be opened, and tells what can't."""
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
        self.sources.update({name: create_source(source) for name, source in self.config.sources.items()})
        loaded = await load(self.config, self.sources)
        self.preparer = self.preparer_for(loaded.graph)
        return loaded

    def preparer_for(self, graph: VirtualGraph) -> Preparer:
        """For queries over another graph of the same sources."""
        return Preparer(graph, ListedServices(self.config, self.sources), Runtime(self.sources, self._local))

    async def open(self) -> None:
        try:
            if errors := (await self.load()).errors:
                raise errors[0]
        except BaseException:
            await self.close()
            raise

    async def close(self) -> None:
        if hasattr(self, "preparer"):
            self.preparer.close()
        await asyncio.gather(*(source.close() for source in self.sources.values()))
        self.sources.clear()
        if self._database:
            await self._database.close()

    def _local(self) -> "Database":
        if self._database is None:
            from mediator.sources.duckdb.database import Database

            self._database = Database(self.config.server.max_running, self.config.server.memory)
        return self._database

    async def run(
        self,
        text: str,
        *,
        timeout: float | None = None,
        dataset: Dataset | None = None,
        base: str | None = None,
    ) -> Answer:
        """`dataset` replaces the query's own. The time limit also covers reading the answer."""
        deadline = _deadline(timeout)
        prepared, arguments = await self.preparer.text(text, dataset, base, deadline)
        return self._answer(prepared, Run(arguments, deadline))

    def _answer(self, prepared: Prepared, run: Run) -> Answer:
        query, variables, program = prepared
        batches = program.solutions(run)
        if query.form == "CONSTRUCT":
            batches, variables = Constructor(query.template, variables).triples(batches), _GRAPH_COLUMNS
        elif query.form == "DESCRIBE":

            async def ask(select: Select) -> AsyncGenerator[TermBatch, None]:
                further = await self.preparer.select(select, query.dataset, run.deadline)
                return further.program.solutions(Run(Arguments(), run.deadline))

            batches = with_blank_nodes(batches, ask)
        return Answer(
            query.form, variables, _until(run.deadline, batches) if run.deadline else batches, query.prefixes
        )

    async def materialize(self) -> Answer:
        """Every quad, with the graph unbound for the default one."""
        everything = Basic((TRIPLE,))
        prepared = await self.preparer.select(
            Select(everything, (*in_scope(everything), EVERY_GRAPH)), None, None, EVERY_GRAPH
        )
        return Answer("CONSTRUCT", (*_GRAPH_COLUMNS, "g"), prepared.program.solutions(Run(Arguments(), None)))

    async def explain(
        self,
        text: str,
        *,
        analyze: bool = False,
        timeout: float | None = None,
        dataset: Dataset | None = None,
        base: str | None = None,
    ) -> str:
        deadline = _deadline(timeout)
        prepared, arguments = await self.preparer.text(text, dataset, base, deadline)
        if not analyze:
            return await asyncio.to_thread(render, prepared.program, None)
        calls: Calls = {}
        clock, rows = asyncio.get_running_loop().time, 0
        start = clock()
        async with aclosing(self._answer(prepared, Run(arguments, deadline, calls)).batches) as batches:
            async for batch in batches:
                rows += batch.rows
        total = f"\nResult: {rows:,} rows in {(clock() - start) * 1000:.1f} ms\n"
        return await asyncio.to_thread(render, prepared.program, calls) + total

    async def health(self) -> dict[str, str | None]:
        """For each source, None if it answers, or else why not."""

        async def state(name: str) -> str | None:
            try:
                await asyncio.wait_for(self.sources[name].ping(), _PING_SECONDS)
            except TimeoutError:
                return f"no answer in {_PING_SECONDS} s"
            except MediatorError as error:
                return str(error)
            return None

        names = list(self.config.sources)
        return dict(zip(names, await asyncio.gather(*map(state, names)), strict=True))


def _deadline(timeout: float | None) -> float | None:
    return None if timeout is None else asyncio.get_running_loop().time() + timeout


async def _until(
    deadline: float, batches: AsyncGenerator[TermBatch, None]
) -> AsyncGenerator[TermBatch, None]:
    clock = asyncio.get_running_loop().time
    try:
        while clock() < deadline:
            async with asyncio.timeout_at(deadline):
                batch = await anext(batches, None)
            if batch is None:
                return
            yield batch
        raise TimeoutError
    except TimeoutError:
        raise DeadlineError("the query ran past its time limit") from None
    finally:
        await batches.aclose()

"""Answers queries over a configuration's sources."""

import asyncio
import sys
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from typing import TYPE_CHECKING, Any

from mediator.config import Config
from mediator.errors import CatalogueChangedError, DeadlineError, MediatorError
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
    from mediator.execute.forward import Forwarder
    from mediator.sources.duckdb.database import Database

_RECURSION_LIMIT = 20_000
"""Enough for a query at `sparql.limits.MAX_DEPTH`."""
_PING_SECONDS = 2
_ATTEMPTS = 3
_GRAPH_COLUMNS = ("s", "p", "o")


class Engine:
    """It belongs to the event loop that opens it."""

    preparer: Preparer

    def __init__(self, config: Config) -> None:
        self.config = config
        self.sources: dict[str, Source[Any]] = {}
        self._database: Database | None = None
        self._changeable: list[Source[Any]] = []
        self._reloading = asyncio.Lock()
        self._outdated = False
        self._forwarder: Forwarder | None = None

    async def load(self) -> Loaded:
        """Opens what can be opened, and tells what can't."""
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
        self.sources.update({name: create_source(source) for name, source in self.config.sources.items()})
        self._changeable = [x for x in self.sources.values() if type(x).outdated is not Source.outdated]
        loaded = await load(self.config, self.sources)
        self.preparer = self.preparer_for(loaded.graph)
        if [x.kind for x in self.config.sources.values()] == ["sparql"] and not self.config.ontology:
            from mediator.execute.forward import Forwarder

            self._forwarder = Forwarder(self.config, self.sources)
        return loaded

    async def _current(self) -> Preparer:
        """Reads the catalogues again where the data decides them and has changed."""
        for source in self._changeable:
            if await source.outdated():
                self._outdated = True
        if self._outdated:
            async with self._reloading:
                if self._outdated:
                    graph, errors = await load(self.config, self.sources)
                    if errors:
                        raise errors[0]
                    self.preparer, self._outdated = self.preparer_for(graph), False
        return self.preparer

    def preparer_for(self, graph: VirtualGraph) -> Preparer:
        """For queries over another graph of the same sources."""
        services, runtime = ListedServices(self.config, self.sources), Runtime(self.sources, self._local)
        if not services.endpoints:
            return Preparer(graph, services, runtime)
        from mediator.execute.proxy import ProxyPreparer

        return ProxyPreparer(graph, services, runtime)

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
        if self._forwarder and (forwarded := await self._forwarder.read(text, dataset, base)):
            answer = forwarded.answer()
            return answer._replace(batches=_until(deadline, answer.batches)) if deadline else answer

        async def ask(preparer: Preparer) -> Answer:
            prepared, arguments = await preparer.text(text, dataset, base, deadline)
            return self._answer(prepared, Run(arguments, deadline))

        return await self._persistently(ask)

    async def _persistently(self, ask: Callable[[Preparer], Awaitable[Answer]]) -> Answer:
        """Asks again where a source finds, before the first row, that the plan rests on facts that are past."""

        async def batches(answer: Answer, preparer: Preparer) -> AsyncGenerator[TermBatch, None]:
            begun = False
            for remaining in reversed(range(_ATTEMPTS)):
                try:
                    async for batch in answer.batches:
                        begun = True
                        yield batch
                    return
                except CatalogueChangedError:
                    self._outdated |= preparer is self.preparer
                    if begun or not remaining:
                        raise
                finally:
                    await answer.batches.aclose()
                answer = await ask(preparer := await self._current())

        answer = await ask(preparer := await self._current())
        return Answer(answer.form, answer.variables, batches(answer, preparer), answer.prefixes)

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
        prepared = await (await self._current()).select(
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
        if self._forwarder and (forwarded := await self._forwarder.read(text, dataset, base)):
            answer = await self.run(text, timeout=timeout, dataset=dataset, base=base) if analyze else None
            return await forwarded.explain(answer)
        prepared, arguments = await (await self._current()).text(text, dataset, base, deadline)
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

"""A plan made ready to run, again and again."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from contextlib import aclosing
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from mediator.execute.assembly import Assembler, assembler, take
from mediator.execute.fallback import Fallback
from mediator.execute.federation import Federation
from mediator.execute.leaves import Leaf
from mediator.execute.listing import Lister, lister
from mediator.execute.run import Run
from mediator.plan.constants import MOST_ROWS
from mediator.plan.estimates import Estimator
from mediator.plan.nodes import UNIT, Fragment
from mediator.plan.outputs import Output, Plan
from mediator.sources.source import Source, record_batch
from mediator.terms.columns import MOST_ON_THE_LOOP, TermBatch

if TYPE_CHECKING:
    from mediator.execute.trino.cluster import Cluster
    from mediator.execute.trino.part import Part
    from mediator.sources.duckdb.database import Database

_SIDE_BY_SIDE = 4
_MOST_HELD = 10_000
"""The most rows that are held back until they prove enough, or right."""


class Runtime(NamedTuple):
    sources: Mapping[str, Source[Any]]
    local: Callable[[], "Database"]
    trino: "Cluster | None" = None


class Stage:
    """One output of a plan. It is translated when first needed, since a LIMIT may leave it out."""

    def __init__(self, output: Output, variables: Sequence[str], runtime: Runtime) -> None:
        self.output = output
        self._variables = variables
        self._runtime = runtime
        self._fallback = Fallback(runtime.sources, runtime.local)

    @cached_property
    def work(self) -> "Leaf | Federation | Part | None":
        node, sources = self.output.node, self._runtime.sources
        if isinstance(node, Fragment):
            return Leaf(node, sources[node.source])
        if node is not UNIT and self._runtime.trino:
            return self._runtime.trino.place(self.output, sources)
        return None if node is UNIT else Federation(self.output, sources)

    @cached_property
    def _assemble(self) -> Assembler:
        return assembler(self.output, self._variables)

    @cached_property
    def _list(self) -> Lister | None:
        return lister(self.output, self._variables)

    async def solutions(self, run: Run) -> AsyncGenerator[TermBatch, None]:
        if (work := self.work) is None:
            for solutions in self._assemble(record_batch([pa.nulls(1)]), run.arguments):
                yield solutions
            return
        if run.listed and isinstance(work, Leaf) and not run.relay and self._list:
            few = await work.source.few_rows(work.query(), run.arguments, run.seconds())
            if few is not None:
                run.reads.add(work.source.config, len(few))
                for solutions in (self._list if isinstance(few, list) else self._assemble)(
                    few, run.arguments
                ):
                    yield solutions
                return
        run = run._replace(fallback=self._fallback)
        batches = run.fetch(work) if isinstance(work, Leaf) else work.rows(run, self._runtime.local)
        try:
            async for batch in batches:
                parts = self._assemble(batch, run.arguments)
                large = batch.num_rows > MOST_ON_THE_LOOP
                while part := await asyncio.to_thread(next, parts, None) if large else next(parts, None):
                    yield part
        finally:
            await batches.aclose()


class Program:
    def __init__(self, plan: Plan, variables: Sequence[str], runtime: Runtime) -> None:
        self.plan = plan
        self.stages = [Stage(output, variables, runtime) for output in plan.outputs]
        self.shortcut = Program(plan.shortcut, variables, runtime) if plan.shortcut else None
        self.hopeful = Program(plan.hopeful, variables, runtime) if plan.hopeful else None
        self.premises = [[Program(check, (), runtime) for check in checks] for checks in plan.premises]
        outputs = plan.hopeful.outputs if plan.hopeful else ()
        self._may_hurry = sum(Estimator(x.node).rows(x.node) for x in outputs) < _MOST_HELD / 4
        self.check = Program(plan.check, (), runtime) if plan.check else None

    def solutions(self, run: Run) -> AsyncGenerator[TermBatch, None]:
        return self._checked(self.check, run) if self.check else self._trusted(run)

    async def _checked(self, check: "Program", run: Run) -> AsyncGenerator[TermBatch, None]:
        await _one_is_empty([check], run)
        async with aclosing(self._trusted(run)) as batches:
            async for batch in batches:
                yield batch

    def _trusted(self, run: Run) -> AsyncGenerator[TermBatch, None]:
        return self._quickly(self.shortcut, run) if self.shortcut else self._fully(run)

    def _fully(self, run: Run) -> AsyncGenerator[TermBatch, None]:
        return self._hopefully(self.hopeful, run) if self.hopeful else self._surely(run)

    async def _hopefully(self, hopeful: "Program", run: Run) -> AsyncGenerator[TermBatch, None]:
        """A short answer is made during the checks, and held back. A long one would hold a connection."""
        checking = asyncio.create_task(self._premises_hold(run))
        try:
            held = await _if_short(hopeful.solutions(run)) if self._may_hurry else None
            holds = await checking
        finally:
            checking.cancel()
            await asyncio.gather(checking, return_exceptions=True)
        self._may_hurry = holds and held is not None
        if holds and held is not None:
            for batch in held:
                yield batch
            return
        async with aclosing(hopeful.solutions(run) if holds else self._surely(run)) as batches:
            async for batch in batches:
                yield batch

    async def _premises_hold(self, run: Run) -> bool:
        return all([await _one_is_empty(checks, run) for checks in self.premises])

    def _surely(self, run: Run) -> AsyncGenerator[TermBatch, None]:
        if self.plan.limit or self.plan.offset:
            return self._in_turn(run._replace(listed=False))
        return self.stages[0].solutions(run) if len(self.stages) == 1 else self._side_by_side(run)

    async def _quickly(self, shortcut: "Program", run: Run) -> AsyncGenerator[TermBatch, None]:
        assert self.plan.enough
        if (limit := run.arguments.value(self.plan.enough)) <= _MOST_HELD:
            async with aclosing(shortcut.solutions(run)) as batches:
                held = [batch async for batch in batches]
            if sum(batch.rows for batch in held) == limit:
                for batch in held:
                    yield batch
                return
        async with aclosing(self._fully(run)) as batches:
            async for batch in batches:
                yield batch

    async def _in_turn(self, run: Run) -> AsyncGenerator[TermBatch, None]:
        """Pages need a lasting order, and a limit may spare the later outputs."""
        skip = run.arguments.value(self.plan.offset) if self.plan.offset else 0
        wanted = run.arguments.value(self.plan.limit) if self.plan.limit else MOST_ROWS
        for stage in self.stages if wanted else ():
            async with aclosing(stage.solutions(run)) as batches:
                async for batch in batches:
                    if (rows := min(wanted, batch.rows - skip)) > 0:
                        yield batch if rows == batch.rows else _slice(batch, skip, rows)
                        if not (wanted := wanted - rows):
                            return
                    skip = max(0, skip - batch.rows)

    async def _side_by_side(self, run: Run) -> AsyncGenerator[TermBatch, None]:
        arrivals: asyncio.Queue[TermBatch | Exception | None] = asyncio.Queue(1)
        stages = iter(self.stages)

        async def work() -> None:
            try:
                for stage in stages:
                    async with aclosing(stage.solutions(run)) as batches:
                        async for batch in batches:
                            await arrivals.put(batch)
                await arrivals.put(None)
            except Exception as error:
                await arrivals.put(error)

        workers = [asyncio.create_task(work()) for _ in self.stages[:_SIDE_BY_SIDE]]
        try:
            for _ in workers:
                while (arrival := await arrivals.get()) is not None:
                    if isinstance(arrival, Exception):
                        raise arrival
                    yield arrival
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)


async def _if_short(batches: AsyncGenerator[TermBatch, None]) -> list[TermBatch] | None:
    held, rows = [], 0
    async with aclosing(batches):
        async for batch in batches:
            held.append(batch)
            if (rows := rows + batch.rows) > _MOST_HELD:
                return None
    return held


async def _one_is_empty(programs: Sequence[Program], run: Run) -> bool:
    for program in programs:
        async with aclosing(program.solutions(run)) as batches:
            if not sum([batch.rows async for batch in batches]):
                return True
    return False


def _slice(batch: TermBatch, start: int, rows: int) -> TermBatch:
    return take(batch, lambda array: array.slice(start, rows), rows)

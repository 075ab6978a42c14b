"""Answers queries over a configuration's sources."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from typing import Any, TypeAlias

from mediator.errors import CatalogueChangedError
from mediator.execute.alarm import Alarm
from mediator.execute.answer import Answer
from mediator.execute.construct import Constructor
from mediator.execute.describe import TRIPLE, with_blank_nodes
from mediator.execute.explain import Calls, steps_of
from mediator.execute.journal import Entry, begin
from mediator.execute.prepare import Prepared, Preparer
from mediator.execute.run import Reads, Run
from mediator.execute.steps import Step, as_text, result_step
from mediator.execute.workspace import Workspace
from mediator.plan.parameters import Arguments
from mediator.plan.unfold.basic import EVERY_GRAPH
from mediator.sparql.algebra import Basic, Dataset, Select
from mediator.sparql.scope import in_scope
from mediator.terms.columns import TermBatch

Batches: TypeAlias = AsyncGenerator[TermBatch, None]
Ask: TypeAlias = Callable[[Preparer], Awaitable[Answer]]

_RETRIES = 2
_GRAPH_COLUMNS = ("s", "p", "o")


class Engine(Workspace):
    async def run(
        self,
        text: str,
        *,
        timeout: float | None = None,
        dataset: Dataset | None = None,
        base: str | None = None,
        listed: bool = False,
    ) -> Answer:
        """`dataset` replaces the query's own. The time limit also covers reading the answer.

        With `listed`, a short batch may hold `Texts` in place of arrays.
        """
        deadline, entry = self._deadline(timeout), begin(text)

        async def ask(preparer: Preparer) -> Answer:
            if self._forwarder and (forwarded := await self._forwarder.read(text, dataset, base)):
                return forwarded.answer(entry.reads)
            prepared, arguments = await preparer.text(text, dataset, base, deadline, entry.reads)
            run = Run(arguments, deadline, entry.reads, listed=listed)
            return _answer(prepared, run, preparer)

        return await self._start(ask, deadline, entry)

    async def materialize(self) -> Answer:
        """Every quad, with the graph unbound for the default one."""
        everything = Basic((TRIPLE,))
        select = Select(everything, (*in_scope(everything), EVERY_GRAPH))

        async def ask(preparer: Preparer) -> Answer:
            program = (await preparer.select(select, None, None, EVERY_GRAPH)).program
            return Answer(
                "CONSTRUCT", (*_GRAPH_COLUMNS, "g"), program.solutions(Run(Arguments(), None, Reads()))
            )

        return await self._start(ask, None, Entry(""))

    async def explain(self, text: str, **options: Any) -> str:
        """`steps` as text."""
        return as_text(await self.steps(text, **options))

    async def steps(
        self,
        text: str,
        *,
        analyze: bool = False,
        timeout: float | None = None,
        dataset: Dataset | None = None,
        base: str | None = None,
    ) -> list[Step]:
        if self._forwarder and (forwarded := await self._forwarder.read(text, dataset, base)):
            answer = await self.run(text, timeout=timeout, dataset=dataset, base=base) if analyze else None
            return await forwarded.steps(answer)
        deadline, entry = self._deadline(timeout), begin(text)
        attempts: list[Prepared] = []
        calls: Calls = {}

        async def ask(preparer: Preparer) -> Answer:
            prepared, arguments = await preparer.text(text, dataset, base, deadline, entry.reads)
            attempts.append(prepared)
            return _answer(prepared, Run(arguments, deadline, entry.reads, calls), preparer)

        clock, total = asyncio.get_running_loop().time, []
        async with aclosing((await self._start(ask, deadline, entry)).batches) as batches:
            if analyze:
                start = clock()
                rows = sum([batch.rows async for batch in batches])
                total = [result_step(rows, clock() - start)]
        return await asyncio.to_thread(steps_of, attempts[-1].program, calls if analyze else None) + total

    async def _start(self, ask: Ask, deadline: float | None, entry: Entry) -> Answer:
        preparer = await self.current(deadline)
        form, variables, batches, prefixes = await ask(preparer)
        return Answer(form, variables, self._read(batches, preparer, ask, deadline, entry), prefixes)

    async def _read(
        self, batches: Batches, preparer: Preparer, ask: Ask, deadline: float | None, entry: Entry
    ) -> Batches:
        """Asks again where a source finds, before the first row, that the plan rests on outdated facts."""
        retries = _RETRIES
        try:
            with Alarm(deadline) as alarm:
                while True:
                    try:
                        batch = await alarm.next(batches)
                    except CatalogueChangedError as error:
                        self.found_outdated(preparer, error.source)
                        if not retries:
                            raise
                        retries -= 1
                        batches = (await ask(preparer := await self.current(deadline))).batches
                        continue
                    if batch is None:
                        return
                    retries = 0
                    entry.rows += batch.rows
                    yield batch
        finally:
            await batches.aclose()

    @staticmethod
    def _deadline(timeout: float | None) -> float | None:
        return None if timeout is None else asyncio.get_running_loop().time() + timeout


def _answer(prepared: Prepared, run: Run, preparer: Preparer) -> Answer:
    query, variables, program, _ = prepared
    batches = program.solutions(run)
    if query.form == "CONSTRUCT":
        batches, variables = (
            Constructor(prepared.template(run.arguments), variables).triples(batches),
            _GRAPH_COLUMNS,
        )
    elif query.form == "DESCRIBE":

        async def ask(select: Select) -> Batches:
            further = await preparer.select(select, query.dataset, run.deadline)
            return further.program.solutions(Run(Arguments(), run.deadline, run.reads))

        batches = with_blank_nodes(batches, ask)
    return Answer(query.form, variables, batches, query.prefixes)

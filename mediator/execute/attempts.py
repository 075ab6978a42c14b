"""Runs a program that asks endpoints. Its first rows are held back, so that it can be run another way."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator, Mapping
from contextlib import aclosing, closing
from typing import Any

import pyarrow as pa

from mediator.errors import SourceError
from mediator.execute.blank_nodes import Scope, StartAgainError
from mediator.execute.leaves import Leaf
from mediator.execute.program import Program
from mediator.execute.run import Batches, Keys, Run
from mediator.execute.spool import Spool
from mediator.native.sparql.tables import service_of
from mediator.plan.nodes import Fragment
from mediator.plan.outputs import Output, Plan
from mediator.sources.source import Source, record_batch
from mediator.sources.sparql.adapter import EndpointSource
from mediator.sparql.algebra import Service
from mediator.terms.columns import TermBatch, TermColumn

Replan = Callable[[Service, float | None], Awaitable[Program]]
"""The program in which a SERVICE is the empty solution, made by a deadline."""

_HELD_ROWS = 10_000


class _SilentError(Exception):
    def __init__(self, call: Service) -> None:
        self.call = call


def _outputs(plan: Plan) -> Iterator[Output]:
    yield from plan.outputs
    if plan.shortcut:
        yield from _outputs(plan.shortcut)


class EndpointProgram(Program):
    """Stands in for a program."""

    def __init__(self, program: Program, sources: Mapping[str, Source[Any]], replan: Replan) -> None:
        self.plan, self.stages, self.shortcut = program.plan, program.stages, program.shortcut
        self._program = program
        self._replan = replan
        self._roots = {output.node for output in _outputs(self.plan)}
        self._fragments: dict[tuple[EndpointSource, Service | None], list[Fragment]] = {}
        for node in dict.fromkeys(node for output in _outputs(self.plan) for node in output.node.walk()):
            if isinstance(node, Fragment) and isinstance(source := sources[node.source], EndpointSource):
                self._fragments.setdefault((source, service_of(node.plan)), []).append(node)
        if self._fragments:
            program.hopeful = None  # it would have fragments of its own, which no scope knows
        self.hopeful, self.premises, self.check = program.hopeful, program.premises, program.check
        self._silent = {
            x: call for (_, call), own in self._fragments.items() if call and call.silent for x in own
        }

    def solutions(self, run: Run) -> AsyncGenerator[TermBatch, None]:
        if self._silent:
            return self._all_or_again(run)
        return self._attempts(run) if self._fragments else self._program.solutions(run)

    async def _attempts(self, run: Run) -> AsyncGenerator[TermBatch, None]:
        scopes: dict[Fragment, Scope] = {}
        for (source, _), own in self._fragments.items():
            whole = len(own) == 1 and own[0] in self._roots
            scopes |= dict.fromkeys(own, Scope(source, own, whole, run))

        def relay(leaf: Leaf, keys: Keys, batches: Batches) -> Batches:
            if scope := scopes.get(leaf.fragment):
                batches = scope.rows(leaf.fragment, keys, batches)
            call = self._silent.get(leaf.fragment)
            return _silently(call, batches, run.deadline) if call else batches

        while True:
            async with aclosing(self._program.solutions(run._replace(relay=relay))) as batches:
                held, rows = [], 0
                try:
                    async for batch in batches:
                        held.append(batch)
                        if (rows := rows + batch.rows) > _HELD_ROWS:
                            for scope in scopes.values():
                                scope.settle()
                            break
                except StartAgainError as error:
                    cause = error
                else:
                    while held:
                        yield held.pop(0)
                    async for batch in batches:
                        yield batch
                    return
            for scope in scopes.values():
                scope.restart(cause)

    async def _all_or_again(self, run: Run) -> AsyncGenerator[TermBatch, None]:
        """A SILENT call may fail at its last row, and then none of its rows count."""
        width = len(self.plan.outputs[0].uses[0].terms)
        schema = record_batch([pa.nulls(0), *[pa.nulls(0, pa.string())] * 2 * width]).schema
        with closing(Spool(schema)) as spool:
            try:
                async with aclosing(self._attempts(run)) as batches:
                    async for batch in batches:
                        spool.add(_flattened(batch))
            except _SilentError as error:
                failed = error.call
            else:
                for rows in spool.table().to_batches():
                    pairs = zip(rows.columns[1::2], rows.columns[2::2], strict=True)
                    yield TermBatch([TermColumn(*pair) for pair in pairs], rows.num_rows)
                return
        async with aclosing((await self._replan(failed, run.deadline)).solutions(run)) as batches:
            async for batch in batches:
                yield batch


def _flattened(batch: TermBatch) -> pa.RecordBatch:
    arrays = (x for column in batch.columns for x in (column.kind, column.text))
    return record_batch(
        [pa.nulls(batch.rows), *(pa.repeat(x, batch.rows) if isinstance(x, str) else x for x in arrays)]
    )


async def _silently(call: Service, batches: Batches, deadline: float | None) -> Batches:
    """An endpoint that takes half of the time that is left has failed: the query needs the rest."""
    clock = asyncio.get_running_loop().time
    patience = deadline and (deadline - clock()) / 2
    async with aclosing(batches):
        while True:
            start = clock()
            try:
                async with asyncio.timeout(patience):
                    batch = await anext(batches, None)
            except (SourceError, TimeoutError):
                raise _SilentError(call) from None
            if batch is None:
                return
            patience = patience and patience - (clock() - start)
            yield batch

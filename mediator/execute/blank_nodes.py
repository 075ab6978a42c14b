"""Keeps an endpoint's blank nodes apart and together as they are in its graph.

A label means something only within one reply. So in one run, only one reply may bring blank nodes. If a
second would, the run starts again and takes the rows that have any from one request for all fragments.
"""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from mediator.execute.leaves import at_least_one
from mediator.execute.run import Batches, Keys, Run
from mediator.native.sparql.translator import EndpointQuery
from mediator.plan.nodes import Fragment
from mediator.sources.sparql.adapter import EndpointSource
from mediator.sources.sparql.labels import blank_rows
from mediator.terms.types import TERM


class StartAgainError(Exception):
    """The run, of which no row has been handed on, must be made again. It never reaches users."""


class Scope:
    """The fragments whose blank nodes may be the same: an endpoint's, or one SERVICE's."""

    def __init__(self, source: EndpointSource, fragments: Sequence[Fragment], whole: bool, run: Run) -> None:
        """`whole` says that there is one fragment, and that its rows are the plan's own."""
        self._source = source
        self._queries = {x: EndpointQuery(*at_least_one(x.plan, x.header)) for x in fragments}
        self._whole = whole
        self._run = run
        self._together = False
        self._settled = False
        self._reply: str | None = None
        """How the blank nodes that have been handed on start."""
        self._fetching = asyncio.Lock()
        self._shared: dict[Fragment, list[pa.RecordBatch]] | None = None

    def _start_again(self) -> Exception:
        if self._settled or (self._whole and any(query.is_ordered for query in self._queries.values())):
            return self._source.endpoint.blank_nodes_apart()
        return StartAgainError(self)

    def restart(self, cause: StartAgainError) -> None:
        self._together = self._together or cause.args[0] is self
        self._settled, self._reply, self._shared = False, None, None

    def settle(self) -> None:
        """Rows are about to be handed on while more replies may come."""
        if not self._whole:
            if self._reply and not self._together:
                raise self._start_again()
            self._together = True
        self._settled = True

    async def rows(
        self, fragment: Fragment, keys: Keys, batches: Batches
    ) -> AsyncGenerator[pa.RecordBatch, None]:
        query = self._queries[fragment]
        # A blank node among the keys was left out of the request.
        lacking = self._reply is not None and any(
            str(key).startswith(self._reply) for x, found in keys.items() if x.type == TERM for key in found
        )
        if lacking and not self._together:
            raise self._start_again()
        # Another request may cut other rows, so those of a sliced fragment all come from the same one.
        held: list[pa.RecordBatch] | None = (
            [] if query.is_sliced and (self._together or not self._whole) else None
        )
        async with aclosing(batches):
            async for batch in batches:
                if blank := blank_rows(batch, query.columns):
                    if self._together:
                        lacking, batch = True, batch.filter(pc.invert(blank[0]))
                    elif self._reply not in (None, blank[1]):
                        raise self._start_again()
                    else:
                        self._reply = blank[1]
                if held is None:
                    yield batch
                else:
                    held.append(batch)
        for batch in await self._shared_rows(fragment) if lacking else held or ():
            yield batch

    async def _shared_rows(self, fragment: Fragment) -> list[pa.RecordBatch]:
        async with self._fetching:
            if self._shared is None:
                count = partial(self._run.reads.add, self._source.config)
                found = await self._source.run_together(
                    list(self._queries.values()), self._run.arguments, count
                )
                self._shared = dict(zip(self._queries, found, strict=True))
                blanks = (
                    blank_rows(x, self._queries[own].columns)
                    for own, rows in self._shared.items()
                    for x in rows
                )
                self._reply = next((blank[1] for blank in blanks if blank), None)
        return self._shared[fragment]

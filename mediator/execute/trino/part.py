"""A part of a plan that Trino computes or, if it fails before the first row, the local engine."""

import asyncio
import logging
import time
from collections.abc import Callable, Mapping
from contextlib import aclosing, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from mediator.errors import SourceError
from mediator.execute.federation import Federation, values_batch
from mediator.execute.leaves import Leaf, at_least_one
from mediator.execute.run import Batches, Call, Run
from mediator.execute.trino.passing import Room, passed
from mediator.execute.trino.route import TRINO, MisfitError, Reading
from mediator.native.sql.translator import SqlTranslator
from mediator.plan.estimates import Estimator
from mediator.plan.nodes import UNIT, Fragment, Join, Node, Rows
from mediator.plan.outputs import Output
from mediator.plan.scalars import Scalar
from mediator.sources.source import Source
from mediator.sources.trino.client import TrinoError
from mediator.sources.trino.decoding import batches_of
from mediator.sources.trino.translator import with_literals

if TYPE_CHECKING:
    from mediator.execute.trino.cluster import Cluster
    from mediator.sources.duckdb.database import Database

_REPORT_SECONDS = 5
log = logging.getLogger("mediator")


class Declined(NamedTuple):
    """Among a run's calls, it stands for a statement that Trino did not answer."""

    text: str


def _largest_first(node: Node, estimator: Estimator) -> Node:
    """Trino has no statistics for these inputs, so it holds each one after the first in memory."""
    if isinstance(node, Join):
        node = Join(tuple(sorted(node.parts, key=estimator.rows, reverse=True)), node.conditions)
    return node.map(lambda child: _largest_first(child, estimator))


def _cause(error: SourceError | MisfitError) -> str:
    """Trino's own message may quote the query's constants, which no ordinary log holds."""
    if isinstance(error, TrinoError):
        return f"it failed with {error.name}"
    return error.cause if isinstance(error, SourceError) else str(error)


async def _values(node: Rows, run: Run) -> Batches:
    yield values_batch(node, run.arguments)


class Part:
    def __init__(
        self,
        fragment: Fragment,
        readings: Mapping[Node, Reading],
        cluster: "Cluster",
        sources: Mapping[str, Source[Any]],
    ) -> None:
        """The leaves of the fragment's plan are VALUES, and fragments of sources. Trino reads `readings`."""
        self.fragment = fragment
        self._cluster = cluster
        self._sources = sources
        inputs = [
            x for x in dict.fromkeys(fragment.plan.walk()) if isinstance(x, Fragment | Rows) and x is not UNIT
        ]
        self.names: dict[Node, str] = {node: f"rows{number}" for number, node in enumerate(inputs, 1)}
        self.readings: dict[Node, Reading] = {
            x: readings[x] for x in inputs if isinstance(x, Fragment) and x in readings
        }
        self.leaves: dict[Node, Leaf] = {
            x: Leaf(x, sources[x.source]) for x in inputs if isinstance(x, Fragment)
        }
        self._passed = [x for x in inputs if x not in readings]
        plan = _largest_first(fragment.plan, Estimator(fragment.plan))
        self.query = SqlTranslator(TRINO).translate(*at_least_one(plan, fragment.header), self.names)

    def can_restrict(self, value: Scalar) -> bool:
        return False

    @cached_property
    def direct(self) -> Federation:
        return Federation(Output(self.fragment.plan, self.fragment.header, ()), self._sources)

    async def rows(self, run: Run, local: Callable[[], "Database"]) -> Batches:
        call, start = Call(self.query, None), time.perf_counter()
        if run.calls is not None:
            run.calls[self.fragment] = [call]
        try:
            async with aclosing(self._in_trino(run)) as batches:
                async for batch in batches:
                    call.rows += batch.num_rows
                    yield batch
            return
        except (SourceError, MisfitError) as error:
            if call.rows or (isinstance(error, SourceError) and error.source != self._cluster.name):
                raise
            cause = _cause(error)
            log.warning("Trino was not used, and the local engine took its place: %s", cause)
            call.query = Declined(cause)
        finally:
            call.seconds = time.perf_counter() - start
        async with aclosing(self.direct.rows(run, local)) as batches:
            async for batch in batches:
                yield batch

    async def _statement(self, run: Run) -> str:
        room, inputs = Room(self._cluster.config.max_statement), dict[Node, str]()
        for node in self._passed:
            batches = _values(node, run) if isinstance(node, Rows) else run.fetch(self.leaves[node])
            inputs[node] = await passed(batches, [column.type for column in node.header], room)
        inputs |= {node: reading.sql(run.arguments) for node, reading in self.readings.items()}
        named = ", ".join(f"{name} AS ({inputs[node]})" for node, name in self.names.items())
        statement = f"WITH {named} {with_literals(self.query, run.arguments)}"
        Room(self._cluster.config.max_statement).take(len(statement))
        return statement

    async def _in_trino(self, run: Run) -> Batches:
        read: dict[str, list[Fragment]] = {}
        for fragment in (self.leaves[node].fragment for node in self.readings):
            read.setdefault(fragment.source, []).append(fragment)
        await self._cluster.require(read)
        statement = await self._statement(run)
        for name, fragments in read.items():
            run.reads.add(self._sources[name].config, 0)
            await self._cluster.verify_data(name, fragments, run.seconds())
        async with aclosing(self._cluster.pages(statement, run.seconds())) as pages:
            async for page in pages:
                async for batch in batches_of(page, self.query.types):
                    yield batch
        # The answer is whole, whatever becomes of the counts.
        with suppress(SourceError, TimeoutError, KeyError):
            async with asyncio.timeout(_REPORT_SECONDS):
                for name, rows in (await self._cluster.rows_read(page["id"], read)).items():
                    run.reads.add(self._sources[name].config, rows)

"""Another SPARQL endpoint. Its data may change at any time, so nothing is assumed of it, or kept."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Collection, Iterator, Sequence
from contextlib import aclosing

import pyarrow as pa
import pyarrow.compute as pc

from mediator.config import SourceConfig
from mediator.errors import MappingError
from mediator.mapping.model import LogicalTable, Reference, Rule, TermMap
from mediator.native.sparql.tables import TripleTable
from mediator.native.sparql.translator import EndpointQuery, EndpointTranslator, Request, with_blank_nodes
from mediator.plan.catalogue import Table
from mediator.plan.parameters import Arguments
from mediator.plan.scalars import Column
from mediator.sources.source import Source, record_batch
from mediator.sources.sparql.caps import Endpoint
from mediator.sources.sparql.client import Client
from mediator.terms.columns import TermColumn
from mediator.terms.types import TERM, Type

_SIDE_BY_SIDE = 4
"""Requests for the parts of one list of keys."""
_MOST_BLANK_ROWS = 1_000_000


def _array(column: TermColumn, type: Type) -> pa.Array:
    if type == TERM:
        return pc.binary_join_element_wise(column.kind, column.text, " ")
    return column.text.cast(type.arrow)


class EndpointSource(Source[EndpointQuery]):
    def __init__(self, config: SourceConfig) -> None:
        super().__init__(config)
        self.translator = EndpointTranslator()
        self.endpoint = Endpoint(Client(config), config.max_rows)
        tables = (TripleTable(config.name, named) for named in (False, True))
        self._tables = {LogicalTable(config.name, table.name): table for table in tables}

    async def rules(self) -> list[Rule]:
        rules = []
        for logical, table in self._tables.items():
            terms = {x: TermMap(Reference(x), "any") for x in table.positions}
            rules.append(
                Rule(logical, terms["s"], terms["p"], terms["o"], terms.get("g"), origin=table.source)
            )
        return rules

    async def describe(self, wanted: Collection[LogicalTable]) -> dict[LogicalTable, Table | MappingError]:
        return {x: self._tables.get(x) or MappingError("an endpoint has no tables to map") for x in wanted}

    def _batch(self, terms: Sequence[TermColumn], columns: Sequence[Column]) -> pa.RecordBatch:
        try:
            return record_batch([_array(x, column.type) for x, column in zip(terms, columns, strict=True)])
        except pa.ArrowInvalid:
            raise self.endpoint.client.failure("it computed a value of the wrong datatype") from None

    async def _rows(
        self, query: EndpointQuery, requests: Iterator[Request]
    ) -> AsyncGenerator[pa.RecordBatch, None]:
        for request in requests:
            async with aclosing(self.endpoint.select(*request)) as batches:
                async for batch in batches:
                    yield self._batch(batch.columns, query.columns)

    async def run(
        self, query: EndpointQuery, arguments: Arguments, seconds: float | None
    ) -> AsyncGenerator[pa.RecordBatch, None]:
        """The protocol has no time limit to send. The connection is closed when the query is given up."""
        requests = await asyncio.to_thread(query.requests, arguments)
        pending = iter(requests)
        streams = [self._rows(query, pending) for _ in requests[:_SIDE_BY_SIDE]]
        async with aclosing(streams[0] if len(streams) == 1 else _interleaved(streams)) as batches:
            async for batch in batches:
                yield batch

    async def run_together(
        self, queries: Sequence[EndpointQuery], arguments: Arguments, count: Callable[[int], None]
    ) -> list[list[pa.RecordBatch]]:
        """From one reply, each query's rows that have blank nodes, or all its rows if it is sliced."""
        (text, names), requests = with_blank_nodes(queries, arguments)
        found: list[list[pa.RecordBatch]] = [[] for _ in queries]
        rows = 0
        async with aclosing(self.endpoint.select(text, names, one_reply=True)) as batches:
            async for batch in batches:
                count(batch.rows)
                if (rows := rows + batch.rows) > _MOST_BLANK_ROWS:
                    raise self.endpoint.client.failure(
                        f"the query needs more than {_MOST_BLANK_ROWS:,} rows with blank nodes in one reply"
                    )
                for position, (query, request) in enumerate(zip(queries, requests, strict=True)):
                    if (own := pc.equal(batch.columns[0].text, str(position))).true_count:
                        terms = (batch.columns[names.index(name)] for name in request.names)
                        kept = [
                            TermColumn(x if isinstance(x, str) else x.filter(own), text.filter(own))
                            for x, text, _ in terms
                        ]
                        found[position].append(self._batch(kept, query.columns))
        return found

    async def ping(self) -> None:
        await self.endpoint.client.ask("ASK {}")

    async def close(self) -> None:
        await self.endpoint.client.close()


class ServiceSource(EndpointSource):
    """An endpoint that only SERVICE calls. It is no part of the graph."""

    async def rules(self) -> list[Rule]:
        return []

    async def describe(self, wanted: Collection[LogicalTable]) -> dict[LogicalTable, Table | MappingError]:
        return {}


async def _interleaved(
    streams: list[AsyncGenerator[pa.RecordBatch, None]],
) -> AsyncGenerator[pa.RecordBatch, None]:
    """Each stream is one batch ahead."""

    async def step(stream: AsyncGenerator[pa.RecordBatch, None]) -> pa.RecordBatch | None:
        return await anext(stream, None)

    steps = {asyncio.create_task(step(stream)): stream for stream in streams}
    try:
        while steps:
            done, _ = await asyncio.wait(steps, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                stream = steps.pop(task)
                if (batch := task.result()) is not None:
                    steps[asyncio.create_task(step(stream))] = stream
                    yield batch
    finally:
        for task in steps:
            task.cancel()
        await asyncio.gather(*steps, return_exceptions=True)
        for stream in streams:
            await stream.aclose()

"""With one endpoint as the only source, a query is checked here and then sent on whole."""

import asyncio
import re
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import Any

from mediator.config import Config
from mediator.errors import DataError, QueryError, QuerySyntaxError
from mediator.execute.answer import Answer
from mediator.execute.construct import Constructor
from mediator.execute.run import Reads
from mediator.execute.services import ListedServices, public_url
from mediator.execute.steps import Statement, Step, result_step
from mediator.sources.source import Source
from mediator.sources.sparql.adapter import EndpointSource
from mediator.sparql.algebra import Dataset, Query, Service
from mediator.sparql.federated import service_calls
from mediator.sparql.parser import parse
from mediator.sparql.writer import write_query
from mediator.terms.columns import TermBatch
from mediator.terms.term import Term

_ESCAPE = re.compile(r"\\[uU]")
"""Parsers decode these at different stages, so another might find a SERVICE in what is a comment to ours."""
_SHORT_TEXT = 4000


class Forwarded:
    def __init__(self, source: EndpointSource, query: Query, text: str) -> None:
        self._source = source
        self._endpoint = source.endpoint
        self._query = query
        self._text = text
        self._names = tuple(variable.name for variable in query.select.variables)

    def answer(self, reads: Reads) -> Answer:
        answer = self._answer()
        return answer._replace(batches=reads.counted(self._source.config, answer.batches, lambda x: x.rows))

    def _answer(self) -> Answer:
        form, prefixes = self._query.form, self._query.prefixes
        if form == "SELECT":
            return Answer(
                form, self._names, self._endpoint.select(self._text, self._names, one_reply=True), prefixes
            )
        if form == "ASK":
            return Answer(form, (), self._ask(), prefixes)
        # A cap on solutions would not show in the number of triples.
        if form == "CONSTRUCT" and self._endpoint.max_rows:
            triples = self._constructed()
        else:
            triples = self._endpoint.graph(self._text, self._constructed if form == "CONSTRUCT" else None)
        return Answer(form, ("s", "p", "o"), triples, prefixes)

    async def _ask(self) -> AsyncGenerator[TermBatch, None]:
        if await self._endpoint.client.ask(self._text):
            yield TermBatch([], 1)

    def _constructed(self) -> AsyncGenerator[TermBatch, None]:
        """Solutions can be paged, and triples can't."""
        text = write_query(replace(self._query, form="SELECT"))
        solutions = self._endpoint.select(text, self._names, one_reply=True)
        return Constructor(self._query.template, self._names).triples(solutions)

    async def steps(self, answer: Answer | None) -> list[Step]:
        """With the answer, which it reads, it tells the rows and the time."""
        name = self._source.config.name
        title = f"Source {name} (sparql) is sent the query whole"
        sent = Step("source", title, statements=[Statement(self._text.strip())], source=name)
        if answer is None:
            return [sent]
        start = time.perf_counter()
        async with aclosing(answer.batches) as batches:
            rows = sum([batch.rows async for batch in batches])
        return [sent, result_step(rows, time.perf_counter() - start)]


class Forwarder:
    def __init__(self, config: Config, sources: dict[str, Source[Any]]) -> None:
        """For a configuration with one source, an endpoint, and no ontology."""
        (name,) = config.sources
        source = sources[name]
        assert isinstance(source, EndpointSource)
        self._source = source
        self._services = ListedServices(config, sources)

    async def read(self, text: str, dataset: Dataset | None, base: str | None) -> Forwarded | None:
        """None for a query with a SERVICE that must be refused, or called from here."""
        if len(text) < _SHORT_TEXT:
            return self._read(text, dataset, base)
        return await asyncio.to_thread(self._read, text, dataset, base)

    def _read(self, text: str, dataset: Dataset | None, base: str | None) -> Forwarded | None:
        query = None
        with suppress(QuerySyntaxError):
            query = parse(text)
        as_it_is = query is not None and not dataset and not _ESCAPE.search(text)
        query = query or parse(text, base)
        if not all(map(self._leaves_to_endpoint, service_calls(query.select))):
            return None
        query = replace(query, dataset=dataset or query.dataset)
        try:
            return Forwarded(self._source, query, text if as_it_is else write_query(query))
        except DataError as error:
            raise QueryError(str(error)) from None

    def _leaves_to_endpoint(self, call: Service) -> bool:
        """Not a call to itself, nor one for which only we have the login."""
        listed = self._services.find(call.endpoint) if isinstance(call.endpoint, Term) else None
        return listed is not None and listed != self._source.config and listed.url == public_url(listed.url)

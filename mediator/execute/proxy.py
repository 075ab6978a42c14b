"""Prepares queries where other endpoints are sources, or may be called."""

import asyncio
from contextlib import aclosing
from dataclasses import replace

import pyarrow as pa

from mediator.errors import DeadlineError, QueryError
from mediator.execute.attempts import EndpointProgram
from mediator.execute.prepare import Prepared, Preparer
from mediator.execute.program import Program, Runtime
from mediator.execute.run import Reads, Run
from mediator.execute.services import ListedServices
from mediator.plan.constants import Constants
from mediator.plan.parameters import Arguments
from mediator.plan.unfold.context import Work
from mediator.plan.unfold.graph import VirtualGraph
from mediator.sparql import algebra as a
from mediator.sparql.federated import next_open_call, replace_calls, service_calls
from mediator.terms.term import Term


class _OpenCallError(Exception):
    """The query can't be planned until it is known which endpoints a variable takes."""

    def __init__(self, query: a.Query) -> None:
        self.query = query


class ProxyPreparer(Preparer):
    def __init__(self, graph: VirtualGraph, services: ListedServices, runtime: Runtime) -> None:
        super().__init__(graph, services, runtime)
        self._listed = services

    async def text(
        self,
        text: str,
        dataset: a.Dataset | None,
        base: str | None,
        deadline: float | None,
        reads: Reads | None = None,
    ) -> tuple[Prepared, Arguments]:
        try:
            return await super().text(text, dataset, base, deadline)
        except _OpenCallError as error:
            query = error.query
        run = Run(Arguments(), deadline, Reads() if reads is None else reads)
        try:
            async with asyncio.timeout_at(deadline):
                while found := next_open_call(query.select):
                    query = await self._close_call(query, *found, run)
        except TimeoutError:
            raise DeadlineError("the endpoints of SERVICE were still being found at the time limit") from None
        return await self._query(query, deadline), Arguments()

    async def _query(self, query: a.Query, deadline: float | None) -> Prepared:
        """For a query that has no slots."""
        return await self._aside(
            lambda work: self._plan(query, query.dataset, Constants(query), work), deadline
        )

    async def _close_call(self, query: a.Query, call: a.Service, values: a.Select, run: Run) -> a.Query:
        """The query with a call to each endpoint that the variable takes."""
        (variable,) = values.variables
        prepared = await self._query(
            a.Query("SELECT", values, dataset=query.dataset, base=query.base), run.deadline
        )
        arms = []
        async with aclosing(prepared.program.solutions(run)) as batches:
            async for batch in batches:
                kinds, texts, _ = batch.columns[0]
                if texts.null_count:
                    raise QueryError(
                        f"SERVICE ?{variable.name} needs a pattern beside it that binds the variable"
                    )
                kinds = pa.repeat(kinds, batch.rows) if isinstance(kinds, str) else kinds
                for endpoint in map(Term, kinds.to_pylist(), texts.to_pylist()):
                    self._listed.require(endpoint)
                    arms.append(
                        a.Join((a.Values((variable,), ((endpoint,),)), replace(call, endpoint=endpoint)))
                    )
        return replace_calls(query, lambda other: a.Union(tuple(arms)) if other is call else other)

    def _plan(
        self,
        query: a.Query,
        dataset: a.Dataset | None,
        constants: Constants,
        work: Work,
        graph: a.Variable | None = None,
    ) -> Prepared:
        if any(call.silent or isinstance(call.endpoint, a.Variable) for call in service_calls(query.select)):
            query = replace(constants.pin_all(query), dataset=dataset)
            if next_open_call(query.select):
                raise _OpenCallError(query)

        async def replan(failed: a.Service, deadline: float | None) -> Program:
            rest = replace_calls(query, lambda call: a.Basic(()) if call == failed else call)
            return (await self._query(rest, deadline)).program

        prepared = super()._plan(query, dataset, constants, work, graph)
        return prepared._replace(program=EndpointProgram(prepared.program, self._runtime.sources, replan))

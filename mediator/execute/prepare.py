"""From a query to a program, by way of the plan cache."""

import asyncio
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple, TypeVar

from mediator.errors import DeadlineError
from mediator.execute.describe import descriptions
from mediator.execute.program import Program, Runtime
from mediator.execute.run import Reads
from mediator.plan.cache import PlanCache
from mediator.plan.constants import Constants
from mediator.plan.nodes import Node
from mediator.plan.parameters import Arguments, Param
from mediator.plan.planner import plan_select
from mediator.plan.recipes import Recipe
from mediator.plan.unfold.context import Context, Services, Work
from mediator.plan.unfold.graph import VirtualGraph
from mediator.plan.unfold.patterns import unfold
from mediator.sparql.algebra import Dataset, Query, Select, Slot, Triple, Variable
from mediator.sparql.shape import parse_shape, split
from mediator.terms.term import Term

T = TypeVar("T")

_LONGEST_REPEATED = 4096


class Prepared(NamedTuple):
    query: Query
    variables: tuple[str, ...]
    program: Program
    slots: Mapping[Slot, Recipe]
    """Those of a CONSTRUCT template."""

    def template(self, arguments: Arguments) -> list[Triple]:
        terms: dict[object, Term] = {
            slot: Term(x.kind, arguments.value(x.value))
            for slot, x in self.slots.items()
            if isinstance(x.value, Param)
        }
        return [
            Triple(terms.get(x.subject, x.subject), x.predicate, terms.get(x.object, x.object))
            for x in self.query.template
        ]


class Preparer:
    def __init__(self, graph: VirtualGraph, services: Services, runtime: Runtime) -> None:
        self.graph = graph
        self.sources = runtime.sources
        self._services = services
        self._runtime = runtime
        self._cache: PlanCache[Prepared] = PlanCache()
        self._threads = ThreadPoolExecutor(4, "planner")

    async def text(
        self,
        text: str,
        dataset: Dataset | None,
        base: str | None,
        deadline: float | None,
        reads: Reads | None = None,
    ) -> tuple[Prepared, Arguments]:
        """`reads` counts the rows that planning itself must read, as for SERVICE with a variable."""
        asked = (text, dataset, base) if len(text) <= _LONGEST_REPEATED else None
        if found := self._cache.repeated(asked):
            return found
        skeleton, tokens = split(text)
        if found := self._cache.find(shape := (skeleton, dataset, base), tokens, asked):
            return found

        def plan(work: Work) -> tuple[Prepared, Constants]:
            query, claimed = parse_shape(text, base)
            constants = Constants(query, tokens, claimed)
            return self._plan(query, dataset or query.dataset, constants, work), constants

        prepared, constants = await self._aside(plan, deadline)
        self._cache.add(shape, constants, prepared)
        return prepared, constants.arguments

    async def select(
        self, select: Select, dataset: Dataset | None, deadline: float | None, graph: Variable | None = None
    ) -> Prepared:
        """A query of the engine's own. It has no slots."""
        query = Query("SELECT", select, dataset=dataset)
        return await self._aside(
            lambda work: self._plan(query, dataset, Constants(query), work, graph), deadline
        )

    async def _aside(self, plan: Callable[[Work], T], deadline: float | None) -> T:
        """Planning can take long, and must not hold up the queries that have a plan."""
        work = Work()
        try:
            async with asyncio.timeout_at(deadline):
                return await asyncio.wrap_future(self._threads.submit(plan, work))
        except TimeoutError:
            raise DeadlineError("the query was still being planned at its time limit") from None
        finally:
            work.abandoned = True

    def _plan(
        self,
        query: Query,
        dataset: Dataset | None,
        constants: Constants,
        work: Work,
        graph: Variable | None = None,
    ) -> Prepared:
        select = descriptions(query) if query.form == "DESCRIBE" else query.select
        context = Context(self.graph, constants, self._services, unfold, dataset, graph, work=work)
        plan = plan_select(select, context, self.supports, any_row=query.form == "ASK")
        ends = (node for triple in query.template for node in (triple.subject, triple.object))
        slots = {node: constants.recipe(node) for node in ends if isinstance(node, Slot)}
        constants.trace.close()
        variables = tuple(variable.name.lstrip(".") for variable in select.variables)
        return Prepared(
            replace(query, dataset=dataset), variables, Program(plan, variables, self._runtime), slots
        )

    def supports(self, source: str, node: Node) -> bool:
        return self._runtime.sources[source].translator.supports(node)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

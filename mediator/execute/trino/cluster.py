"""The configured Trino, and whether it can stand in for the mediator at each source."""

import asyncio
from collections import Counter
from collections.abc import AsyncGenerator, Collection, Mapping, Sequence
from contextlib import aclosing
from math import inf
from typing import Any

from mediator.config import SourceConfig, TrinoConfig
from mediator.errors import MediatorError, SourceError
from mediator.execute.federation import Federation
from mediator.execute.trino.documents import MongoDb
from mediator.execute.trino.part import Part
from mediator.execute.trino.placement import NAME, place
from mediator.execute.trino.relational import MySql, PostgreSql
from mediator.execute.trino.route import MisfitError, OwnTables, Route
from mediator.plan.nodes import Fragment
from mediator.plan.outputs import Output
from mediator.sources.source import Source
from mediator.sources.trino.adapter import TrinoSource
from mediator.sources.trino.client import Client, Page, TrinoError

_ROUTES: dict[str, type[Route]] = {"postgresql": PostgreSql, "mysql": MySql, "mongodb": MongoDb}
_TRUSTED_SECONDS, _DOUBTED_SECONDS = 60, 2
"""How long the outcome of a check holds."""
_CHECK_SECONDS = 20


class _Watch:
    """The last check of a route."""

    def __init__(self, route: Route) -> None:
        self.route = route
        self.fault: str | None = None
        self.until = -inf
        self.task: asyncio.Task[None] | None = None

    def note(self, fault: str | None) -> None:
        self.fault = fault
        self.until = asyncio.get_running_loop().time() + (_DOUBTED_SECONDS if fault else _TRUSTED_SECONDS)

    async def _check(self) -> None:
        try:
            async with asyncio.timeout(_CHECK_SECONDS):
                await self.route.verify()
            self.note(None)
        except TimeoutError:
            self.note(f"no answer in {_CHECK_SECONDS} s")
        except MediatorError as error:
            self.note(_blame(self.route, error))
        finally:
            self.task = None

    async def current(self, *, patient: bool) -> str | None:
        """Unless `patient`, a known fault stands while it is checked again."""
        if asyncio.get_running_loop().time() >= self.until:
            self.task = self.task or asyncio.create_task(self._check())
            if patient or not self.fault:
                await asyncio.shield(self.task)
        return self.fault


def _blame(route: Route, error: MediatorError) -> str:
    cause = error.cause if isinstance(error, SourceError) and error.source == NAME else str(error)
    if route.catalogue and isinstance(error, MisfitError | TrinoError):
        return f"catalogue '{route.catalogue}', for source '{route.source.config.name}': {cause}"
    return cause


class Cluster:
    name = NAME

    def __init__(self, config: TrinoConfig, sources: Mapping[str, Source[Any]]) -> None:
        self.config = config
        server = SourceConfig(NAME, "trino", config.url, connections=config.connections)
        self._client = Client(server)
        self._checker = client = Client(server)  # a check does not queue behind long statements
        self.routes = {
            x: _ROUTES[sources[x].config.kind](client, sources[x], y) for x, y in config.catalogues.items()
        }
        for name, source in sources.items():
            is_own = isinstance(source, TrinoSource) and source.client.login == client.login
            if is_own and not source.config.row_limit:
                self.routes[name] = OwnTables(client, source, "")
        self._watches = {name: _Watch(route) for name, route in self.routes.items()}

    def place(self, output: Output, sources: Mapping[str, Source[Any]]) -> Federation | Part:
        return place(output, self, sources)

    async def require(self, names: Collection[str]) -> None:
        for fault in filter(
            None, await asyncio.gather(*(self._watches[x].current(patient=False) for x in names))
        ):
            raise MisfitError(fault)

    async def verify_data(self, name: str, fragments: Sequence[Fragment], seconds: float | None) -> None:
        try:
            await self.routes[name].verify_data(fragments, seconds)
        except MisfitError as error:
            raise MisfitError(_blame(self.routes[name], error)) from None

    async def fault(self, absent: Collection[str], seconds: float) -> str | None:
        """Why Trino can't be used for one or more sources, other than those that are `absent`."""
        watches = [watch for name, watch in self._watches.items() if name not in absent]
        faults: list[str | None] = [f"no answer in {seconds:g} s"]
        try:
            async with asyncio.timeout(seconds):
                await self._client.ping()
                faults = [watch.fault for watch in watches]  # these stand if the checks take longer
                faults = await asyncio.gather(*(watch.current(patient=True) for watch in watches))
        except TimeoutError:
            pass
        except SourceError as error:
            faults = [error.cause]
        told = ". ".join(dict.fromkeys(filter(None, faults)))
        return f"Trino, as the engine: {told}" if told else None

    async def pages(self, statement: str, seconds: float | None) -> AsyncGenerator[Page, None]:
        try:
            async with aclosing(self._client.pages(statement, seconds)) as pages:
                async for page in pages:
                    yield page
        except SourceError as error:
            for watch in self._watches.values() if not isinstance(error, TrinoError) else ():
                watch.note(error.cause)
            raise

    async def rows_read(self, query: str, names: Collection[str]) -> Counter[str]:
        """By source. Trino counts by catalogue, so sources that share one in a statement share its count."""
        report = await self._client.report(query)
        scanned = Counter[str]()
        for operator in report["queryStats"]["operatorSummaries"]:
            scanned[str(operator["stageId"])] += operator["physicalInputPositions"]
        counts = Counter[str]()
        for stage, catalogue in {
            table["fragmentId"]: table["catalogName"] for table in report["inputs"]
        }.items():
            owners = [x for x in names if self.routes[x].catalogue == catalogue]
            for name in owners or (x for x in names if not self.routes[x].catalogue):
                counts[name] += scanned[stage]
        return counts

    async def close(self) -> None:
        for task in [watch.task for watch in self._watches.values() if watch.task]:
            task.cancel()
            await asyncio.wait([task])
        await self._client.close()
        await self._checker.close()

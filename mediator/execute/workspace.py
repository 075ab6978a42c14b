"""A configuration's sources, held open, and the graph that its mappings make of them."""

import asyncio
import sys
from typing import TYPE_CHECKING, Any

from mediator.config import Config
from mediator.errors import MediatorError
from mediator.execute.loading import Loaded, load
from mediator.execute.prepare import Preparer
from mediator.execute.program import Runtime
from mediator.execute.services import ListedServices
from mediator.plan.unfold.graph import VirtualGraph
from mediator.sources.registry import create_source
from mediator.sources.source import Source

if TYPE_CHECKING:
    from mediator.execute.forward import Forwarder
    from mediator.sources.duckdb.database import Database

_RECURSION_LIMIT = 20_000
"""Enough for a query at `sparql.limits.MAX_DEPTH`."""
_PING_SECONDS = 2


class Workspace:
    """It belongs to the event loop that opens it."""

    preparer: Preparer

    def __init__(self, config: Config) -> None:
        self.config = config
        self.sources: dict[str, Source[Any]] = {}
        self._database: Database | None = None
        self._changeable: list[Source[Any]] = []
        self._reloading = asyncio.Lock()
        self._outdated = False
        self._forwarder: Forwarder | None = None

    async def load(self) -> Loaded:
        """Opens what can be opened, and tells what can't."""
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
        self.sources.update({name: create_source(source) for name, source in self.config.sources.items()})
        self._changeable = [x for x in self.sources.values() if type(x).outdated is not Source.outdated]
        loaded = await load(self.config, self.sources)
        self.preparer = self.preparer_for(loaded.graph)
        if [x.kind for x in self.config.sources.values()] == ["sparql"] and not self.config.ontology:
            from mediator.execute.forward import Forwarder

            self._forwarder = Forwarder(self.config, self.sources)
        return loaded

    async def _current(self) -> Preparer:
        """Reads the catalogues again where the data decides them and has changed."""
        for source in self._changeable:
            if await source.outdated():
                self._outdated = True
        if self._outdated:
            async with self._reloading:
                if self._outdated:
                    graph, errors = await load(self.config, self.sources)
                    if errors:
                        raise errors[0]
                    self.preparer, self._outdated = self.preparer_for(graph), False
        return self.preparer

    def preparer_for(self, graph: VirtualGraph) -> Preparer:
        """For queries over another graph of the same sources."""
        services, runtime = ListedServices(self.config, self.sources), Runtime(self.sources, self.local)
        if not services.endpoints:
            return Preparer(graph, services, runtime)
        from mediator.execute.proxy import ProxyPreparer

        return ProxyPreparer(graph, services, runtime)

    async def open(self) -> None:
        try:
            if errors := (await self.load()).errors:
                raise errors[0]
        except BaseException:
            await self.close()
            raise

    async def close(self) -> None:
        if hasattr(self, "preparer"):
            self.preparer.close()
        await asyncio.gather(*(source.close() for source in self.sources.values()))
        self.sources.clear()
        if self._database:
            await self._database.close()

    def local(self) -> "Database":
        if self._database is None:
            from mediator.sources.duckdb.database import Database

            self._database = Database(self.config.server.max_running, self.config.server.memory)
        return self._database

    async def health(self) -> dict[str, str | None]:
        """For each source, None if it answers, or else why not."""

        async def state(name: str) -> str | None:
            try:
                await asyncio.wait_for(self.sources[name].ping(), _PING_SECONDS)
            except TimeoutError:
                return f"no answer in {_PING_SECONDS} s"
            except MediatorError as error:
                return str(error)
            return None

        names = list(self.config.sources)
        return dict(zip(names, await asyncio.gather(*map(state, names)), strict=True))

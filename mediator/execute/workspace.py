"""A configuration's sources, held open, and the graph that its mappings make of them."""

import asyncio
import sys
from collections import ChainMap
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from mediator.config import Config, Grant
from mediator.errors import MediatorError, SourceError
from mediator.execute.loading import Loaded, load
from mediator.execute.prepare import Preparer
from mediator.execute.program import Runtime
from mediator.execute.services import ListedServices
from mediator.plan.unfold.graph import VirtualGraph
from mediator.sources.absent import AbsentSource
from mediator.sources.registry import create_source
from mediator.sources.source import Source

if TYPE_CHECKING:
    from mediator.execute.forward import Forwarder
    from mediator.sources.duckdb.database import Database

_RECURSION_LIMIT = 20_000
"""Enough for a query at `sparql.limits.MAX_DEPTH`."""
_PING_SECONDS = 2
_RETRY_SECONDS = 0.5


class Workspace:
    """It belongs to the event loop that opens it."""

    preparer: Preparer
    grant = Grant()

    def __init__(self, config: Config) -> None:
        self.config = config
        self.sources: dict[str, Source[Any]] = {}
        self._database: Database | None = None
        self._changeable: list[Source[Any]] = []
        self._reloading = asyncio.Lock()
        self._outdated = False
        self.absent: dict[str, AbsentSource] = {}
        self._watch: asyncio.Task[None] | None = None
        self._forwarder: Forwarder | None = None

    async def load(self, *, patient: bool = False) -> Loaded:
        """Opens what can be opened, and tells what can't."""
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
        self.sources.update({name: create_source(source) for name, source in self.config.sources.items()})
        self._changeable = [x for x in self.sources.values() if type(x).outdated is not Source.outdated]
        self._take(loaded := await load(self.config, self.sources, patient=patient))
        if [x.kind for x in self.config.sources.values()] == ["sparql"] and not self.config.ontology:
            from mediator.execute.forward import Forwarder

            self._forwarder = Forwarder(self.config, self.sources)
        return loaded

    def _take(self, loaded: Loaded) -> None:
        self.absent, self._outdated = loaded.absent, False
        self.preparer = self.preparer_for(loaded.graph, ChainMap({**loaded.absent}, self.sources))
        if self.absent and not self._watch:
            self._watch = asyncio.create_task(self._await_absent())

    async def _await_absent(self) -> None:
        """Reads the catalogues again when a server that could not be reached answers."""
        while self.absent:
            await asyncio.sleep(_RETRY_SECONDS)
            causes = await asyncio.gather(*map(self.unreachable, self.absent))
            if all(causes):
                continue
            try:
                async with self._reloading:
                    await self._reload()
            except MediatorError as error:  # its mappings don't fit, and the other sources go on
                for source in self.absent.values():
                    source.cause = SourceError(source.config.name, str(error))
                await asyncio.sleep(_RETRY_SECONDS * 10)
        self._watch = None

    async def _reload(self) -> None:
        if (loaded := await load(self.config, self.sources, patient=True)).errors:
            raise loaded.errors[0]
        self._take(loaded)

    async def current(self) -> Preparer:
        """Reads the catalogues again where the data decides them and has changed."""
        for source in self._changeable:
            if source.config.name not in self.absent and await source.outdated():
                self._outdated = True
        if self._outdated:
            async with self._reloading:
                if self._outdated:
                    await self._reload()
        return self.preparer

    def found_outdated(self, preparer: Preparer) -> None:
        self._outdated |= preparer is self.preparer

    def preparer_for(self, graph: VirtualGraph, sources: Mapping[str, Source[Any]] | None = None) -> Preparer:
        """For queries over another graph of the same sources."""
        services = ListedServices(self.config, self.sources, self.grant)
        runtime = Runtime(sources or self.preparer.sources, self.local)
        if not services.has_endpoints:
            return Preparer(graph, services, runtime)
        from mediator.execute.proxy import ProxyPreparer

        return ProxyPreparer(graph, services, runtime)

    async def open(self) -> None:
        try:
            if errors := (await self.load(patient=True)).errors:
                raise errors[0]
        except BaseException:
            await self.close()
            raise

    async def close(self) -> None:
        if watch := self._watch:
            watch.cancel()
            await asyncio.wait([watch])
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

    async def unreachable(self, name: str, seconds: float = _PING_SECONDS) -> str | None:
        try:
            await asyncio.wait_for(self.sources[name].ping(), seconds)
        except TimeoutError:
            return str(SourceError(name, f"no answer in {seconds:g} s"))
        except MediatorError as error:
            return str(error)
        return None

    async def health(self) -> dict[str, str | None]:
        """For each source, None if it can be queried, or else why not."""
        names = list(self.config.sources)
        causes = dict(zip(names, await asyncio.gather(*map(self.unreachable, names)), strict=True))
        return causes | {name: causes[name] or str(source.cause) for name, source in self.absent.items()}

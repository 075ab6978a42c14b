"""A configuration's sources, held open, and the graph that its mappings make of them."""

import asyncio
import sys
from collections import ChainMap
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

from mediator.config import Config
from mediator.config.model import EVERYTHING
from mediator.errors import DeadlineError, MediatorError, SourceError
from mediator.execute.loading import Loaded, Loader
from mediator.execute.prepare import Preparer
from mediator.execute.program import Runtime
from mediator.execute.services import ListedServices
from mediator.plan.unfold.graph import VirtualGraph
from mediator.sources.absent import AbsentSource
from mediator.sources.registry import create_source
from mediator.sources.source import Source

if TYPE_CHECKING:
    from mediator.execute.forward import Forwarder
    from mediator.execute.trino.cluster import Cluster
    from mediator.sources.duckdb.database import Database

_RECURSION_LIMIT = 20_000
"""Enough for a query at `sparql.limits.MAX_DEPTH`."""
_PING_SECONDS = 2
_RETRY_SECONDS, _MISFIT_SECONDS = 0.5, 5


@asynccontextmanager
async def catching_up(deadline: float | None) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout_at(deadline):
            yield
    except TimeoutError:
        raise DeadlineError("a source that has changed was still being read at the time limit") from None


class Workspace:
    """It belongs to the event loop that opens it."""

    preparer: Preparer
    _loader: Loader
    grant = EVERYTHING

    def __init__(self, config: Config) -> None:
        self.config = config
        self.sources: dict[str, Source[Any]] = {}
        self._database: Database | None = None
        self._changeable: list[Source[Any]] = []
        self._rereading: asyncio.Task[None] | None = None
        self._outdated: set[str] = set()
        self.absent: dict[str, AbsentSource] = {}
        self._watch: asyncio.Task[None] | None = None
        self._forwarder: Forwarder | None = None
        self.trino: Cluster | None = None

    async def load(self, *, patient: bool = False) -> Loaded:
        """Opens what can be opened, and tells what can't."""
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
        self.sources.update({name: create_source(source) for name, source in self.config.sources.items()})
        self._changeable = [x for x in self.sources.values() if type(x).outdated is not Source.outdated]
        if self.config.trino:
            from mediator.execute.trino.cluster import Cluster

            self.trino = Cluster(self.config.trino, self.sources)
        self._loader = await asyncio.to_thread(Loader, self.config, self.sources)
        self._take(loaded := await self._loader.load(patient=patient))
        if [x.kind for x in self.config.sources.values()] == ["sparql"] and not self.config.ontology:
            from mediator.execute.forward import Forwarder

            self._forwarder = Forwarder(self.config, self.sources)
        return loaded

    def _take(self, loaded: Loaded) -> None:
        self.absent = loaded.absent
        self.preparer = self.preparer_for(loaded.graph, ChainMap({**loaded.absent}, self.sources))
        if self.absent and not self._watch:
            self._watch = asyncio.create_task(self._await_absent())

    async def _await_absent(self) -> None:
        """Takes back each source that could not be read, once it answers and fits its mappings."""
        while self.absent:
            await asyncio.sleep(_RETRY_SECONDS)
            names = list(self.absent)
            causes = await asyncio.gather(*map(self.unreachable, names))
            if answering := [name for name, cause in zip(names, causes, strict=True) if not cause]:
                if any(await asyncio.gather(*map(self._loader.read_again, answering))):
                    self._take(self._loader.loaded())
                else:
                    await asyncio.sleep(_MISFIT_SECONDS)
        self._watch = None

    async def current(self, deadline: float | None = None) -> Preparer:
        """Reads a catalogue again where the data decides it and has changed. No other source is asked."""
        if self._changeable or self._outdated:
            async with catching_up(deadline):
                for source in self._changeable:
                    if source.config.name not in self.absent and await source.outdated():
                        self._outdated.add(source.config.name)
                while self._outdated:
                    self._rereading = self._rereading or asyncio.create_task(self._read_outdated())
                    # It goes on if this query gives up, or short time limits would never see it end.
                    await asyncio.shield(self._rereading)
        return self.preparer

    async def _read_outdated(self) -> None:
        try:
            names = set(self._outdated)
            await asyncio.gather(*map(self._loader.read_again, names))
            self._take(self._loader.loaded())
            self._outdated -= names
        finally:
            self._rereading = None

    def found_outdated(self, preparer: Preparer, source: str) -> None:
        if preparer is self.preparer:
            self._outdated.add(source)

    def preparer_for(self, graph: VirtualGraph, sources: Mapping[str, Source[Any]] | None = None) -> Preparer:
        """For queries over another graph of the same sources."""
        services = ListedServices(self.config, self.sources, self.grant)
        runtime = Runtime(sources or self.preparer.sources, self.local, self.trino)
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
        for task in filter(None, (self._rereading, self._watch)):
            task.cancel()
            await asyncio.wait([task])
        if hasattr(self, "preparer"):
            self.preparer.close()
        if self.trino:
            await self.trino.close()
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
        """For each source, None if it can be queried, or else why not. Trino as the engine is one more."""
        checks = {name: self.unreachable(name) for name in self.config.sources}
        if self.trino:
            checks[self.trino.name] = self.trino.fault(self.absent, _PING_SECONDS)
        causes = dict(zip(checks, await asyncio.gather(*checks.values()), strict=True))
        return causes | {name: causes[name] or str(source.cause) for name, source in self.absent.items()}

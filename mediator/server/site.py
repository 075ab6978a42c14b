"""What one worker keeps across reloads, and the reload itself."""

import asyncio
import os
from contextlib import suppress
from contextvars import Context
from typing import Any

from mediator.config import Config, load_config
from mediator.errors import ConfigError, MediatorError, OverloadedError
from mediator.server.admission import Admission
from mediator.server.backlog import Pacing
from mediator.server.edition import Edition
from mediator.server.logs import as_unicode, log
from mediator.server.metrics import Metrics
from mediator.server.peers import Peers, Team
from mediator.server.processes import check_listening
from mediator.server.tls import tls_context
from mediator.server.visit import Visit
from mediator.tasks import Tasks

_POLL_SECONDS = 0.05
_SHOWN_CHARACTERS = 10_000


class Site:
    def __init__(self, config: Config, address: str, team: Team | None) -> None:
        self.tls = tls_context(config)
        self.admission = Admission(config)
        self._pacing = Pacing()
        self.edition = Edition(config, self.admission, self._pacing)
        self.metrics = Metrics()
        self.peers = Peers(self._obey, team.socket if team else None)
        self._team = team
        self._address = address
        self._reloading = asyncio.Lock()
        self._retiring: set[Edition] = set()
        self._tasks = Tasks()

    async def open(self) -> None:
        await self.edition.open()
        for name in self.edition.engine.absent:
            log.warning("source '%s' can't be reached; queries that need it fail until it can", name)

    async def close(self) -> None:
        await self._tasks.cancel()
        for edition in (self.edition, *self._retiring):
            await edition.close()

    def visits(self) -> list[Visit]:
        return [x for edition in (self.edition, *self._retiring) for x in edition.visits.values()]

    async def idle(self, edition: Edition | None = None) -> None:
        while edition.visits if edition else self.visits():
            await asyncio.sleep(_POLL_SECONDS)

    def _aside(self, work: Any) -> asyncio.Task[Any]:
        """It outlives the request that asked for it."""
        return self._tasks.add(asyncio.create_task(work, context=Context()))

    def reload(self) -> asyncio.Task[str | None]:
        """Gives the cause, if the old configuration is kept."""
        return self._aside(self._reload())

    async def _reload(self) -> str | None:
        async with self._reloading:
            try:
                edition = await self._next_edition()
            except (MediatorError, OSError) as error:
                self.metrics.reloads["refused"] += 1
                log.error("the old configuration is kept: %s", error)
                _record_reload(self.edition, "refused")
                return str(error)
            self._retiring.add(old := self.edition)
            same_file = old.config.server.audit == edition.config.server.audit
            for each in [edition] if same_file else [old, edition]:
                _record_reload(each, "done")
            edition.access.take_over(old.access)
            self.edition = edition
            self.admission.configure(edition.config)
            self._aside(self._retire(old))
            self.metrics.reloads["done"] += 1
            log.info("reloaded")
            if self._team:
                self._team.reloaded(edition.config)
            return None

    async def _next_edition(self) -> Edition:
        config = await asyncio.to_thread(load_config, self.edition.config.path)
        check_listening(config, self._address)
        if (tls_context(config) is None) != (self.tls is None):
            raise ConfigError(f"{config.path}: turning TLS on or off needs a restart")
        edition = await Edition(config, self.admission, self._pacing).open()
        try:
            # A source that was down anyway is no fault of the new file.
            causes = await self.edition.health() if edition.engine.absent else {}
            for name, source in edition.engine.absent.items():
                if not causes.get(name):
                    raise source.cause
            tls_context(config, self.tls)
        except BaseException:
            await edition.close()
            raise
        return edition

    async def _retire(self, edition: Edition) -> None:
        await self.idle(edition)
        await edition.close()
        self._retiring.discard(edition)

    async def _obey(self, order: str, argument: str) -> object:
        running = [visit for visit in self.visits() if visit.entries]
        match order:
            case "queries":
                return [_listed(visit) for visit in running]
            case "cancel":
                if found := next((visit for visit in running if visit.id == argument), None):
                    found.cancel()
                return found is not None
            case "reload":
                return await asyncio.shield(self.reload())
        causes = await self.edition.health()
        return list(self.metrics.samples(self.admission.running, self.admission.waiting, causes))


def _record_reload(edition: Edition, outcome: str) -> None:
    """A reload can change who may see what, and a signal leaves no request's line."""
    if edition.audit:
        with suppress(OverloadedError):
            edition.audit.write("reload", {"outcome": outcome, "process": os.getpid()})


def _listed(visit: Visit) -> dict[str, object]:
    return visit.summary() | visit.work() | {"query": as_unicode(visit.entries[-1].text[:_SHOWN_CHARACTERS])}

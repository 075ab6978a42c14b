"""One reading of the configuration, held open. A reload opens the next before this one closes."""

import asyncio
from contextlib import AsyncExitStack
from typing import Self

from mediator.config import Config, Grant
from mediator.config.model import EVERYTHING
from mediator.errors import ConfigError
from mediator.execute.engine import Engine
from mediator.server.access import Access
from mediator.server.admission import Admission
from mediator.server.backlog import Pacing
from mediator.server.delivery import Courier
from mediator.server.desk import Desk
from mediator.server.logs import Audit
from mediator.server.visit import Visit


class Edition:
    def __init__(self, config: Config, admission: Admission, pacing: Pacing) -> None:
        self.config = config
        self.engine = Engine(config)
        self.access = Access(config)
        self.courier = Courier(config, self.access, pacing)
        self.desks: dict[Grant, Desk] = {}
        self.audit: Audit | None = None
        self.visits: dict[str, Visit] = {}
        self._admission = admission
        self._opened = AsyncExitStack()
        self._probe: asyncio.Task[dict[str, str | None]] | None = None

    async def open(self) -> Self:
        async with AsyncExitStack() as stack:
            if path := self.config.server.audit:
                self.audit = Audit(path)
                stack.callback(self.audit.close)
            await self.engine.open()
            stack.push_async_callback(self.engine.close)
            for name, grant in [("", EVERYTHING), *((x.name, x.grant) for x in self.config.users.values())]:
                if grant not in self.desks:
                    engine = self.engine if grant == EVERYTHING else await self._view(name, grant, stack)
                    self.desks[grant] = Desk(engine, self._admission, self.courier)
                    stack.push_async_callback(self.desks[grant].close)
            self._opened = stack.pop_all()
        return self

    async def _view(self, user: str, grant: Grant, stack: AsyncExitStack) -> Engine:
        from mediator.execute.view import View

        view = View(self.engine, grant)
        try:
            await view.open()
        except ConfigError as error:
            raise ConfigError(f"{self.config.path}: users.{user}: {error}") from None
        stack.push_async_callback(view.close)
        return view

    async def close(self) -> None:
        await self._opened.aclose()

    async def health(self) -> dict[str, str | None]:
        if self._probe is None or self._probe.done():  # anyone may ask, so all who ask at once share a probe
            self._probe = asyncio.create_task(self.engine.health())
        return await asyncio.shield(self._probe)

"""A bound on the queries that run, and on those that wait for their turn."""

import asyncio
import math

from mediator.config import ServerConfig
from mediator.errors import DeadlineError, OverloadedError


class Admission:
    def __init__(self, settings: ServerConfig) -> None:
        self._settings = settings
        self._turns = asyncio.Semaphore(settings.max_running)
        self._waiting = 0

    async def enter(self, seconds: float) -> float | None:
        """Wait for a turn, to be ended by `leave`. Gives the seconds left, or None without a limit."""
        if self._turns.locked():
            seconds -= await self._wait(seconds)
        else:
            await self._turns.acquire()
        return None if seconds == math.inf else max(seconds, 0.001)

    def leave(self) -> None:
        self._turns.release()

    async def _wait(self, seconds: float) -> float:
        if self._waiting >= self._settings.max_waiting:
            raise OverloadedError(
                "the server is busy: max_running and max_waiting under [server] are both reached"
            )
        clock = asyncio.get_running_loop().time
        start = clock()
        self._waiting += 1
        try:
            async with asyncio.timeout(None if seconds == math.inf else seconds):
                await self._turns.acquire()
        except TimeoutError:
            raise DeadlineError(f"the query's {seconds:g} s ran out while it waited for its turn") from None
        finally:
            self._waiting -= 1
        return clock() - start

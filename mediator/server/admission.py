"""A bound on the queries that run and on those that wait for their turn, in all and for each user."""

import asyncio
import math
from collections import Counter

from mediator.config import Config
from mediator.errors import DeadlineError, OverloadedError
from mediator.server.visit import Visit, visiting


class Admission:
    """Turns go in order of arrival, passing over users who have their share."""

    def __init__(self, config: Config) -> None:
        self.running = 0
        self._held: dict[str, int] = {}
        self._waiting: dict[asyncio.Future[None], str] = {}
        self._queued = Counter[str]()
        self.configure(config)

    def configure(self, config: Config) -> None:
        self._settings = settings = config.server
        share = settings.user_share if len(config.users) > 1 or config.oidc else 1
        self._most_held, self._most_queued = (
            math.ceil(share * most) for most in (settings.max_running, settings.max_waiting)
        )
        self._pass_on()

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    async def enter(self, seconds: float) -> float | None:
        """Wait for a turn, to be ended by `leave`. Gives the seconds left, or None without a limit."""
        if not self._take(user := _name(visiting.get())):
            seconds -= await self._wait(seconds, user)
        return None if seconds == math.inf else max(seconds, 0.001)

    def leave(self) -> None:
        self.running -= 1
        if held := self._held.pop(user := _name(visiting.get())) - 1:
            self._held[user] = held
        self._pass_on()

    def _take(self, user: str) -> bool:
        if self.running >= self._settings.max_running or (held := self._held.get(user, 0)) >= self._most_held:
            return False
        self.running += 1
        self._held[user] = held + 1
        return True

    def _pass_on(self) -> None:
        for turn, user in self._waiting.items():
            if self.running >= self._settings.max_running:
                break
            if not turn.done() and self._take(user):
                turn.set_result(None)

    async def _wait(self, seconds: float, user: str) -> float:
        if self.waiting >= self._settings.max_waiting:
            raise OverloadedError(
                "the server is busy: max_running and max_waiting under [server] are both reached"
            )
        if self._queued[user] >= self._most_queued:
            raise OverloadedError(
                "too many of your queries are waiting: user_share under [server] is reached"
            )
        loop = asyncio.get_running_loop()
        start, turn = loop.time(), loop.create_future()
        self._waiting[turn] = user
        self._queued[user] += 1
        try:
            async with asyncio.timeout(None if seconds == math.inf else seconds):
                await turn
        except BaseException as error:
            if turn.done() and not turn.cancelled():  # the turn came too late
                self.leave()
            if isinstance(error, TimeoutError):
                raise DeadlineError(
                    f"the query's {seconds:g} s ran out while it waited for its turn"
                ) from None
            raise
        finally:
            del self._waiting[turn]
            self._queued -= Counter([user])
        return loop.time() - start


def _name(visit: Visit | None) -> str:
    return visit.user.name if visit and visit.user else ""

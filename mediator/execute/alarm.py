"""One deadline for many waits. `asyncio.timeout` around each would cost a look-up a tenth of its time."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any, Self, TypeVar

from mediator.errors import DeadlineError

T = TypeVar("T")

_TOO_LATE = "the query ran past its time limit"


class Alarm:
    def __init__(self, deadline: float | None) -> None:
        self._loop = asyncio.get_running_loop()
        self._deadline = deadline
        self._timer = None if deadline is None else self._loop.call_at(deadline, self._ring)
        self._waiting: asyncio.Task[Any] | None = None
        self._rang = False

    def _ring(self) -> None:
        self._rang = True
        if self._waiting:
            self._waiting.cancel()

    async def next(self, items: AsyncIterator[T]) -> T | None:
        if self._deadline is not None and (self._rang or self._loop.time() >= self._deadline):
            raise DeadlineError(_TOO_LATE)
        task = self._waiting = asyncio.current_task()
        try:
            return await anext(items, None)
        except asyncio.CancelledError:
            if self._rang and task and not task.uncancel():
                raise DeadlineError(_TOO_LATE) from None
            raise
        finally:
            self._waiting = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._timer:
            self._timer.cancel()

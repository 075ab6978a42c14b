"""Tasks that nobody awaits as they run."""

import asyncio
from typing import Any, TypeVar

T = TypeVar("T")


class Tasks:
    """Holds each until it ends, which the loop does not, so that its owner can wind all of them up."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()

    def add(self, task: asyncio.Task[T]) -> asyncio.Task[T]:
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return task

    async def wait(self) -> None:
        await asyncio.gather(*self._running)

    async def cancel(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

"""Event loops for the engine: the main thread's, or one in a thread of its own."""

import asyncio
import sys
import threading
from collections.abc import AsyncGenerator, Callable, Coroutine
from concurrent.futures import Future
from contextlib import aclosing, suppress
from typing import Any, Generic, TypeVar

from mediator.tasks import Tasks

T = TypeVar("T")


def run(work: Coroutine[Any, Any, T]) -> T:
    with asyncio.Runner(loop_factory=_new_loop) as runner:
        return runner.run(work)


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()


class Work:
    """Tasks that any thread starts on a loop, and that end together."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._tasks = Tasks()

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(self._tracked(work), self._loop)

    async def cancel(self) -> None:
        await self._tasks.cancel()

    async def _tracked(self, work: Coroutine[Any, Any, T]) -> T:
        task = asyncio.current_task()
        assert task
        self._tasks.add(task)
        return await work


class LoopThread:
    """A loop to which blocking code and other loops can hand work."""

    def __init__(self) -> None:
        self.loop = _new_loop()
        self._work = Work(self.loop)
        self._thread = threading.Thread(target=self._run, name="mediator", daemon=True)
        self._thread.start()

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return self._work.submit(work)

    def finish(self, last: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Cancel what was submitted, run `last`, and end the thread."""

        async def wind_up() -> None:
            await self._work.cancel()
            await last()

        try:
            asyncio.run_coroutine_threadsafe(wind_up(), self.loop).result()
        finally:
            self.loop.call_soon_threadsafe(self.loop.stop)
            self._thread.join()

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self.loop) as runner:
            runner.get_loop().run_forever()


class Cursor(Generic[T]):
    """Reads a generator on demand. One task drives it from start to end, as its timeouts require."""

    def __init__(
        self, items: AsyncGenerator[T, None], submit: Callable[[Coroutine[Any, Any, None]], Future[None]]
    ) -> None:
        self._demands: asyncio.Queue[asyncio.Future[T | None]] = asyncio.Queue()
        self._reader = submit(self._read(items))

    async def next(self) -> T | None:
        """The next item, or None after the last. To be run on the generator's loop."""
        demand: asyncio.Future[T | None] = asyncio.get_running_loop().create_future()
        self._demands.put_nowait(demand)
        return await demand

    def stop(self) -> None:
        """Close the generator, from any thread, without waiting."""
        self._reader.cancel()

    async def _read(self, items: AsyncGenerator[T, None]) -> None:
        async with aclosing(items):
            while True:
                demand = await self._demands.get()
                with suppress(asyncio.InvalidStateError):  # whoever asked has given up
                    try:
                        item = await anext(items, None)
                    except Exception as error:
                        demand.set_exception(error)
                    else:
                        demand.set_result(item)

"""Progress and problems of a command that works in the main thread, where Ctrl-C can stop it."""

import asyncio
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from mediator.cli.terminal import Progress, show
from mediator.results.controls import neutralise


class Work(Progress):
    problems = 0

    def step(self, doing: str) -> None:
        self.doing = neutralise(doing)

    def report(self, problem: str) -> None:
        """Names something that failed, while the rest goes on."""
        self.problems += 1
        self.erase()
        show(f"error: {problem}", sys.stderr)


@contextmanager
def working(doing: str) -> Iterator[Work]:
    work, done = Work(doing), threading.Event()

    async def tick_until_done() -> None:
        if sys.stderr.isatty():
            ticker = asyncio.create_task(work.tick())
            await asyncio.to_thread(done.wait)
            ticker.cancel()

    thread = threading.Thread(target=asyncio.run, args=[tick_until_done()])
    thread.start()
    try:
        yield work
    finally:
        done.set()
        thread.join()
        work.erase()

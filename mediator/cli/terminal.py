"""What commands show to people."""

import asyncio
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TextIO

from mediator.results.controls import neutralise

_ERASE_LINE = "\r\x1b[K"


def show(text: str, stream: TextIO) -> None:
    """Print lines that may quote data or a query, which must not steer the terminal."""
    lines = "\n".join(neutralise(line.expandtabs()) for line in text.rstrip().split("\n"))
    print(lines.encode(stream.encoding, "backslashreplace").decode(stream.encoding), file=stream)


class Progress:
    """A line on standard error that says what is going on, once it has taken a second."""

    def __init__(self, doing: str) -> None:
        self.doing = doing
        self._shown = False

    def erase(self) -> None:
        if self._shown:
            print(end=_ERASE_LINE, file=sys.stderr, flush=True)
            self._shown = False

    async def tick(self) -> None:
        start = time.monotonic()
        await asyncio.sleep(1)
        while True:
            print(
                end=f"{_ERASE_LINE}{self.doing}, {time.monotonic() - start:.0f} s",
                file=sys.stderr,
                flush=True,
            )
            self._shown = True
            await asyncio.sleep(0.25)


@asynccontextmanager
async def showing_progress(doing: str) -> AsyncIterator[Progress]:
    progress = Progress(doing)
    ticker = asyncio.create_task(progress.tick()) if sys.stderr.isatty() else None
    try:
        yield progress
    finally:
        if ticker:
            ticker.cancel()
        progress.erase()

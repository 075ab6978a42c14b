"""Keeps clients that read slowly from holding all of a source's connections."""

import asyncio
import tempfile
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager
from typing import IO, TypeAlias

from mediator.config import SourceConfig
from mediator.results.layout import Chunk

Send: TypeAlias = Callable[[Chunk], Awaitable[None]]

MOST_BYTES = 2 << 30
"""In all of a worker's backlogs."""
_PIECE_BYTES = 1 << 18


class Pacing:
    """Half of a source's connections may wait for clients. Further answers are read ahead into files."""

    def __init__(self) -> None:
        self.stored = 0
        self._waiting = Counter[str]()

    @asynccontextmanager
    async def sender(self, sources: Collection[SourceConfig], send: Send) -> AsyncIterator[Send]:
        """What to send an answer through. When the block ends, all of it has gone to `send`."""
        if all(self._waiting[source.name] < source.connections // 2 for source in sources):
            names = [source.name for source in sources]
            self._waiting.update(names)
            try:
                yield send
            finally:
                self._waiting.subtract(names)
            return
        with tempfile.TemporaryFile(prefix="mediator-") as file:
            backlog = _Backlog(self, file, send)
            try:
                yield backlog.add
                await backlog.sent()
            finally:
                await backlog.close()


class _Backlog:
    def __init__(self, pacing: Pacing, file: IO[bytes], send: Send) -> None:
        self._pacing = pacing
        self._file = file
        self._send = send
        self._size = 0
        self._sending: asyncio.Task[None] | None = None

    async def add(self, chunk: Chunk) -> None:
        if self._pacing.stored + len(chunk) > MOST_BYTES:
            await self.sent()
            await self._send(chunk)
            return
        if self._sending and self._sending.done():
            await self.sent()
        self._file.seek(self._size)
        self._file.write(chunk)
        self._size += len(chunk)
        self._pacing.stored += len(chunk)
        self._sending = self._sending or asyncio.create_task(self._send_all())
        await asyncio.sleep(0)

    async def _send_all(self) -> None:
        place = 0
        while place < self._size:
            self._file.seek(place)
            piece = self._file.read(min(_PIECE_BYTES, self._size - place))
            place += len(piece)
            await self._send(piece)

    async def sent(self) -> None:
        """Waits until the client has caught up, and frees the file's space."""
        if self._sending:
            await self._sending
            self._file.truncate(0)
            self._pacing.stored -= self._size
            self._sending, self._size = None, 0

    async def close(self) -> None:
        self._pacing.stored -= self._size
        if self._sending:
            self._sending.cancel()
            await asyncio.gather(self._sending, return_exceptions=True)

"""A bounded pool of connections that adds no round trip to a query."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

Connection = TypeVar("Connection")


class Pool(Generic[Connection]):
    def __init__(
        self,
        size: int,
        connect: Callable[[], Awaitable[Connection]],
        is_open: Callable[[Connection], bool],
        discard: Callable[[Connection], None],
    ) -> None:
        self._permits = asyncio.Semaphore(size)
        self._connect = connect
        self._is_open = is_open
        self._discard = discard
        self._idle: list[Connection] = []
        self._closed = False

    async def acquire(self) -> tuple[Connection, bool]:
        """A connection, and whether it was used before: such a one may have died unnoticed."""
        await self._permits.acquire()
        try:
            while self._idle:
                if self._is_open(connection := self._idle.pop()):
                    return connection, True
                self._discard(connection)
            return await self._connect(), False
        except BaseException:
            self._permits.release()
            raise

    def release(self, connection: Connection, *, reusable: bool) -> None:
        if reusable and not self._closed:
            self._idle.append(connection)
        else:
            self._discard(connection)
        self._permits.release()

    def discard_idle(self) -> None:
        while self._idle:
            self._discard(self._idle.pop())

    def close(self) -> None:
        self._closed = True
        self.discard_idle()

"""The workers of one server, of which any may get an operator's request and must answer for all."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import orjson

from mediator.config import Config

Obey: TypeAlias = Callable[[str, str], Awaitable[Any]]
"""Takes an order and its argument."""


class Team(NamedTuple):
    """What one of several workers is given."""

    socket: Path | None
    reloaded: Callable[[Config], None]


class Peers:
    def __init__(self, obey: Obey, socket: Path | None) -> None:
        """Each of several workers has a socket, named by its number, in one private folder."""
        self._obey = obey
        self._socket = socket

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        if self._socket is None:
            yield
            return
        with closing(await asyncio.start_unix_server(self._answer, self._socket)):
            yield

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(ConnectionError):
            writer.write(orjson.dumps(await self._obey(*orjson.loads(await reader.read()))))
            await writer.drain()

    async def ask_all(self, order: str, argument: str = "", seconds: float | None = 5) -> dict[str, Any]:
        """Each worker's reply, by its number. One that is being replaced, or is stuck, is left out."""
        if self._socket is None:
            return {"0": await self._obey(order, argument)}
        replies = {}

        async def ask(socket: Path) -> None:
            with suppress(OSError, orjson.JSONDecodeError):
                reader, writer = await asyncio.open_unix_connection(socket)
                with closing(writer):
                    writer.write(orjson.dumps([order, argument]))
                    writer.write_eof()
                    replies[socket.name] = orjson.loads(await asyncio.wait_for(reader.read(), seconds))

        await asyncio.gather(*map(ask, self._socket.parent.iterdir()))
        return dict(sorted(replies.items()))

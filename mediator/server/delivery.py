"""Sends an answer: whole if it is short, and otherwise as fast as the client reads."""

import asyncio
import socket
import struct
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from time import monotonic

import orjson
from aiohttp import web

from mediator.config import Config
from mediator.results.layout import Chunk, Writer
from mediator.server.access import Access
from mediator.server.backlog import Pacing
from mediator.server.compression import Gzip, gzip_for
from mediator.server.failures import log_failure
from mediator.server.headers import add_usual_headers, sent_at_once
from mediator.server.visit import visiting
from mediator.terms.columns import MOST_ON_THE_LOOP, TermBatch

_BUFFERED_BYTES = 1 << 16  # a result streams once it is past this size and still has more to come
_SENT_BYTES = 1 << 18
_RESET_ON_CLOSE = struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)


def whole(body: bytes, content_type: str) -> web.Response:
    return web.Response(body=body, headers={"Content-Type": content_type})


def whole_json(document: object) -> web.Response:
    return whole(orjson.dumps(document, option=orjson.OPT_APPEND_NEWLINE), "application/json")


class Courier:
    def __init__(self, config: Config, access: Access, pacing: Pacing) -> None:
        self._sources = config.sources
        self._access = access
        self._pacing = pacing
        self._is_logged = bool(config.server.audit or config.server.log_requests)
        """Then a short answer leaves only after its line is written."""

    def add_headers(self, request: web.BaseRequest, response: web.StreamResponse) -> None:
        add_usual_headers(response)
        self._access.add_cors_headers(request, response)

    async def deliver(
        self,
        request: web.BaseRequest,
        batches: AsyncIterator[TermBatch],
        writer: Writer,
        content_type: str,
        deadline: float | None,
    ) -> web.StreamResponse:
        chunks: list[Chunk] = [writer.head]
        size = written = 0
        async for batch in batches:
            chunks.append(await _written(writer, batch, written))
            written += batch.rows
            if size > _BUFFERED_BYTES:
                response = web.StreamResponse(headers={"Content-Type": content_type})
                self.add_headers(request, response)
                with _resetting(request):
                    async with asyncio.timeout(deadline and deadline - monotonic()):
                        await self._stream(request, response, chunks, writer, batches, written)
                return response
            size += len(chunks[-1])
        chunks.append(writer.tail(written))
        body = b"".join(chunks)
        sent = None if self._is_logged else sent_at_once(request, body, content_type)
        return whole(body, content_type) if sent is None else sent

    async def _stream(
        self,
        request: web.BaseRequest,
        response: web.StreamResponse,
        ready: list[Chunk],
        writer: Writer,
        batches: AsyncIterator[TermBatch],
        written: int,
    ) -> None:
        gzip = gzip_for(request, response)
        await response.prepare(request)
        if request.method == "HEAD":
            return
        visit = visiting.get()
        read = visit.entries[-1].reads if visit and visit.entries else ()
        sources = [self._sources[name] for name in read if name in self._sources]
        async with self._pacing.sender(sources, partial(_send, response, gzip)) as send:
            while ready:
                await send(ready.pop(0))
            async for batch in batches:
                await send(await _written(writer, batch, written))
                written += batch.rows
        tail = writer.tail(written)
        await response.write_eof(await gzip.last(tail) if gzip else tail)


async def _written(writer: Writer, batch: TermBatch, written: int) -> Chunk:
    if batch.rows > MOST_ON_THE_LOOP:
        return await asyncio.to_thread(writer.rows, batch, written)
    return writer.rows(batch, written)


async def _send(response: web.StreamResponse, gzip: Gzip | None, chunk: Chunk) -> None:
    whole = memoryview(await gzip.more(chunk) if gzip else chunk)
    for start in range(0, len(whole), _SENT_BYTES):
        await response.write(whole[start : start + _SENT_BYTES])
        await asyncio.sleep(0)  # neither a quick source nor a quick client lets others have a turn


@contextmanager
def _resetting(request: web.BaseRequest) -> Iterator[None]:
    """Once an answer has begun, a failure resets the connection."""
    try:
        yield
    except BaseException as error:
        if isinstance(error, Exception) and not isinstance(error, ConnectionError):
            log_failure("transfer aborted", error)
        if visit := visiting.get():
            visit.aborted = True
        if transport := request.transport:
            # Over HTTP/1.0, as proxies often speak it, an orderly close would pass for the result's end.
            with suppress(OSError, AttributeError):
                transport.get_extra_info("socket").setsockopt(
                    socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE
                )
            transport.abort()
        if not isinstance(error, Exception):
            raise

"""Sends an answer: whole if it is short, and otherwise as fast as the client reads."""

import asyncio
import socket
import struct
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from time import monotonic

import orjson
from aiohttp import web

from mediator.results.layout import Chunk, Writer
from mediator.server.compression import Gzip, gzip_for
from mediator.server.failures import log_failure
from mediator.server.visit import visiting
from mediator.terms.columns import MOST_ON_THE_LOOP, TermBatch

AddHeaders = Callable[[web.BaseRequest, web.StreamResponse], None]

_BUFFERED_BYTES = 1 << 16  # a result streams once it is past this size and still has more to come
_SENT_BYTES = 1 << 18
_RESET_ON_CLOSE = struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)


def whole(body: bytes, content_type: str) -> web.Response:
    return web.Response(body=body, headers={"Content-Type": content_type})


def whole_json(document: object) -> web.Response:
    return whole(orjson.dumps(document, option=orjson.OPT_APPEND_NEWLINE), "application/json")


async def deliver(
    request: web.BaseRequest,
    batches: AsyncIterator[TermBatch],
    writer: Writer,
    content_type: str,
    deadline: float | None,
    add_headers: AddHeaders,
) -> web.StreamResponse:
    chunks: list[Chunk] = [writer.head]
    size = written = 0
    async for batch in batches:
        chunks.append(await _written(writer, batch, written))
        written += batch.rows
        if size > _BUFFERED_BYTES:
            response = web.StreamResponse(headers={"Content-Type": content_type})
            add_headers(request, response)
            await _stream(request, response, chunks, writer, batches, written, deadline)
            return response
        size += len(chunks[-1])
    chunks.append(writer.tail(written))
    return whole(b"".join(chunks), content_type)


async def _written(writer: Writer, batch: TermBatch, written: int) -> Chunk:
    if batch.rows > MOST_ON_THE_LOOP:
        return await asyncio.to_thread(writer.rows, batch, written)
    return writer.rows(batch, written)


async def _send(response: web.StreamResponse, chunk: Chunk, gzip: Gzip | None) -> None:
    whole = memoryview(await gzip.more(chunk) if gzip else chunk)
    for start in range(0, len(whole), _SENT_BYTES):
        await response.write(whole[start : start + _SENT_BYTES])
        await asyncio.sleep(0)  # neither a quick source nor a quick client lets others have a turn


async def _stream(
    request: web.BaseRequest,
    response: web.StreamResponse,
    ready: list[Chunk],
    writer: Writer,
    batches: AsyncIterator[TermBatch],
    written: int,
    deadline: float | None,
) -> None:
    """Send what is ready, then the rest as fast as the client reads. A failure resets the connection."""
    gzip = gzip_for(request, response)
    try:
        async with asyncio.timeout(deadline and deadline - monotonic()):
            await response.prepare(request)
            if request.method == "HEAD":
                return
            while ready:
                await _send(response, ready.pop(0), gzip)
            async for batch in batches:
                await _send(response, await _written(writer, batch, written), gzip)
                written += batch.rows
            tail = writer.tail(written)
            await response.write_eof(await gzip.last(tail) if gzip else tail)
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

"""The routes."""

import asyncio
import socket
import struct
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from time import monotonic
from typing import NamedTuple

import orjson
from aiohttp import web
from multidict import MultiMapping

from mediator.config import Config
from mediator.errors import suggest
from mediator.execute.engine import Engine
from mediator.results.formats import writer_for
from mediator.results.layout import Chunk, Writer
from mediator.server import protocol
from mediator.server.access import Access
from mediator.server.admission import Admission
from mediator.server.description import describe_service
from mediator.server.failures import RequestError, error_response, log_failure
from mediator.server.negotiation import negotiate
from mediator.terms.columns import MOST_ON_THE_LOOP, TermBatch

_BUFFERED_BYTES = 1 << 16  # a result streams once it is past this size and still has more to come
_SENT_BYTES = 1 << 18
_TEXT = "text/plain; charset=utf-8"
_HEADERS = {
    "Server": "sparql-mediator",
    "Cache-Control": "no-store",
    "Vary": "Accept, Origin",
    "X-Content-Type-Options": "nosniff",
}
_RESET_ON_CLOSE = struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)


class Route(NamedTuple):
    respond: Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]
    methods: tuple[str, ...] = ("GET", "HEAD", "POST")
    needs_user: bool = True


class Endpoint:
    """Handles requests without aiohttp's router and middlewares, which a key look-up would notice."""

    def __init__(self, config: Config, engine: Engine) -> None:
        self._config = config
        self._engine = engine
        self._access = Access(config)
        self._admission = Admission(config.server)
        self._probe: asyncio.Task[dict[str, str | None]] | None = None
        self.routes = {
            "/sparql": Route(self._sparql),
            "/explain": Route(self._explain),
            "/health": Route(self._health, ("GET", "HEAD"), needs_user=False),
            "/": Route(self._home, ("GET", "HEAD"), needs_user=False),
        }

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        response: web.StreamResponse
        try:
            self._access.check_caller(request)
            route = self.routes.get(request.path)
            if route and request.method in route.methods:
                if route.needs_user:
                    self._access.check_user(request)
                response = await route.respond(request)
            else:
                response = self._unrouted(request, route)
        except Exception as error:
            response = error_response(error)
        if not response.prepared:
            self._add_headers(request, response)
        return response

    def _add_headers(self, request: web.BaseRequest, response: web.StreamResponse) -> None:
        response.headers.extend(_HEADERS)
        self._access.add_cors_headers(request, response)

    def _unrouted(self, request: web.BaseRequest, route: Route | None) -> web.Response:
        if route is None:
            raise RequestError(
                404, "no such route" + (suggest(request.path[:40], self.routes) or "; try /sparql")
            )
        allowed = (("Allow", ", ".join([*route.methods, "OPTIONS"])),)
        if request.method != "OPTIONS":
            raise RequestError(405, f"{request.path} takes {allowed[0][1]}; queries go to /sparql", allowed)
        return web.Response(status=204, headers=allowed)

    async def _parameters(self, request: web.BaseRequest) -> MultiMapping[str]:
        if request.method == "POST":
            return await protocol.posted_parameters(request, self._config.server.max_request_bytes)
        return protocol.url_parameters(request)

    async def _sparql(self, request: web.BaseRequest) -> web.StreamResponse:
        parameters = await self._parameters(request)
        if "query" not in parameters and "update" not in parameters and request.method != "POST":
            return self._describe(request)
        text = protocol.query_text(parameters)
        seconds = await self._admission.enter(protocol.time_limit(parameters, self._config.server))
        try:
            deadline = seconds and monotonic() + seconds
            answer = await self._engine.run(
                text,
                timeout=seconds,
                dataset=protocol.dataset(parameters),
                base=self._base(request),
                listed=True,
            )
            try:
                format, content_type = negotiate(_accept(request), answer.form)
                writer = writer_for(format, answer.form, answer.variables, answer.prefixes)
                chunks: list[Chunk] = [writer.head]
                size = written = 0
                async for batch in answer.batches:
                    chunks.append(await _written(writer, batch, written))
                    written += batch.rows
                    if size > _BUFFERED_BYTES:
                        response = web.StreamResponse(headers={"Content-Type": content_type})
                        self._add_headers(request, response)
                        await _stream(request, response, chunks, writer, answer.batches, written, deadline)
                        return response
                    size += len(chunks[-1])
                chunks.append(writer.tail(written))
                return _whole(b"".join(chunks), content_type)
            finally:
                await answer.batches.aclose()
        finally:
            self._admission.leave()

    def _base(self, request: web.BaseRequest) -> str:
        return self._config.base or protocol.endpoint_url(request)

    def _describe(self, request: web.BaseRequest) -> web.Response:
        # Clients probe with whatever Accept header their queries have, so none is refused.
        format, content_type = negotiate(_accept(request) + ",*/*;q=0.001", "DESCRIBE")
        return _whole(describe_service(self._config, protocol.endpoint_url(request), format), content_type)

    async def _explain(self, request: web.BaseRequest) -> web.Response:
        parameters = await self._parameters(request)
        text = protocol.query_text(parameters)
        analyze = parameters.get("analyze", "false").lower()
        if analyze not in ("true", "1", "", "false", "0"):
            raise RequestError(400, "the 'analyze' parameter is true or false")
        seconds = await self._admission.enter(protocol.time_limit(parameters, self._config.server))
        try:
            plan = await self._engine.explain(
                text,
                analyze=analyze in ("true", "1", ""),
                timeout=seconds,
                dataset=protocol.dataset(parameters),
                base=self._base(request),
            )
        finally:
            self._admission.leave()
        return _whole(f"{plan.rstrip()}\n".encode(), _TEXT)

    async def _health(self, request: web.BaseRequest) -> web.Response:
        if self._probe is None or self._probe.done():  # anyone may ask, so all who ask at once share a probe
            self._probe = asyncio.create_task(self._engine.health())
        causes = await asyncio.shield(self._probe)
        tells_cause = self._access.knows_user(request)
        sources = {
            name: {"state": "up"}
            if cause is None
            else {"state": "down"} | ({"cause": cause} if tells_cause else {})
            for name, cause in causes.items()
        }
        status = "ok" if all(cause is None for cause in causes.values()) else "degraded"
        body = orjson.dumps({"status": status, "sources": sources}, option=orjson.OPT_APPEND_NEWLINE)
        return _whole(body, "application/json")

    async def _home(self, request: web.BaseRequest) -> web.Response:
        url = protocol.endpoint_url(request)
        example = f"curl {url} --data-urlencode 'query=SELECT * {{ ?s ?p ?o }} LIMIT 10'"
        text = f"The SPARQL endpoint is {url}\n\n    {example}\n\nSee also /explain and /health.\n"
        return _whole(text.encode(), _TEXT)


def _accept(request: web.BaseRequest) -> str:
    return ",".join(request.headers.getall("Accept", ()))


def _whole(body: bytes, content_type: str) -> web.Response:
    return web.Response(body=body, headers={"Content-Type": content_type})


async def _written(writer: Writer, batch: TermBatch, written: int) -> Chunk:
    if batch.rows > MOST_ON_THE_LOOP:
        return await asyncio.to_thread(writer.rows, batch, written)
    return writer.rows(batch, written)


async def _send(response: web.StreamResponse, chunk: Chunk) -> None:
    whole = memoryview(chunk)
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
    try:
        async with asyncio.timeout(deadline and deadline - monotonic()):
            await response.prepare(request)
            if request.method == "HEAD":
                return
            while ready:
                await _send(response, ready.pop(0))
            async for batch in batches:
                await _send(response, await _written(writer, batch, written))
                written += batch.rows
            await response.write_eof(writer.tail(written))
    except Exception as error:
        if not isinstance(error, ConnectionError):
            log_failure("transfer aborted", error)
        if transport := request.transport:
            # Over HTTP/1.0, as proxies often speak it, an orderly close would pass for the result's end.
            with suppress(OSError, AttributeError):
                transport.get_extra_info("socket").setsockopt(
                    socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE
                )
            transport.abort()

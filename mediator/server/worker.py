"""One process's server: an engine behind a listening socket."""

import asyncio
import gc
import signal
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

from aiohttp import web
from aiohttp.http_exceptions import HttpProcessingError, LineTooLong

from mediator.config import Config
from mediator.execute.engine import Engine
from mediator.server.endpoint import Endpoint
from mediator.server.failures import RequestError, error_response, log, log_failure

MAX_URL_BYTES = 1 << 17
_GRACE_SECONDS = 5


class _Connection(web.RequestHandler):
    """aiohttp would log the offending bytes of a malformed request, which may be a query or a token."""

    def handle_error(
        self,
        request: web.BaseRequest,
        status: int = 500,
        exc: BaseException | None = None,
        message: str | None = None,
    ) -> web.StreamResponse:
        if isinstance(exc, LineTooLong):
            cause = (
                f"the URL is over {MAX_URL_BYTES:,} bytes, or a header is too long; send long queries by POST"
            )
            response = error_response(RequestError(414, cause))
        elif isinstance(exc, HttpProcessingError):
            response = error_response(
                RequestError(400, "malformed HTTP; a query in a URL must be percent-encoded")
            )
        else:
            return super().handle_error(request, status, exc, message)
        response.force_close()
        return response

    def log_exception(self, *args: Any, **details: Any) -> None:
        error = details.get("exc_info")
        if isinstance(error, BaseException) and not isinstance(error, web.RequestPayloadError):
            log_failure("connection closed", error)


class _Server(web.Server):
    def __call__(self) -> web.RequestHandler:
        return _Connection(self, loop=self._loop, access_log=None, max_line_size=MAX_URL_BYTES)  # type: ignore[arg-type]


@asynccontextmanager
async def serving(config: Config, listener: socket.socket) -> AsyncIterator[None]:
    """Serve for as long as the block lasts. At its end, running queries get a few seconds to finish."""
    engine = Engine(config)
    await engine.open()
    try:
        endpoint = Endpoint(config, engine)
        server = _Server(endpoint.handle, handler_cancellation=True)
        runner = web.ServerRunner(server, shutdown_timeout=_GRACE_SECONDS)
        await runner.setup()
        try:
            await web.SockSite(runner, listener, backlog=socket.SOMAXCONN).start()
            yield
        finally:
            await runner.cleanup()
            await endpoint.service.close()
    finally:
        await engine.close()


async def work(config: Config, listener: socket.socket, ready: Callable[[], None]) -> None:
    """Serve until SIGTERM or Ctrl-C."""
    loop = asyncio.get_running_loop()
    loop.set_exception_handler(_log_stray_error)
    async with serving(config, listener):
        stop = asyncio.Event()
        with suppress(NotImplementedError):  # on Windows, Ctrl-C cancels this task
            for number in (signal.SIGINT, signal.SIGTERM):
                loop.add_signal_handler(number, stop.set)
        gc.collect()
        gc.freeze()  # spares each later collection the libraries and the mappings
        ready()
        await stop.wait()


def _log_stray_error(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    if "exception" in context:
        log_failure("in the background", context["exception"])
    else:
        log.error("in the background: %s", context["message"])

"""One process's server: an engine behind a listening socket."""

import asyncio
import gc
import signal
import socket
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

from aiohttp import web
from aiohttp.http_exceptions import HttpProcessingError, LineTooLong

from mediator.config import Config
from mediator.server.endpoint import Endpoint
from mediator.server.failures import RequestError, error_response, log_failure
from mediator.server.logs import log
from mediator.server.peers import Team
from mediator.server.site import Site
from mediator.server.sweeping import sweep

MAX_URL_BYTES = 1 << 17
_LAST_SECONDS = 0.5
"""After draining, for the last bytes of answers to leave."""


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
async def serving(config: Config, listener: socket.socket, team: Team | None = None) -> AsyncIterator[Site]:
    """Serve for as long as the block lasts. At its end, running queries get some time to finish."""
    site = Site(config, listener.getsockname()[0], team)
    await site.open()
    async with AsyncExitStack() as stack:
        stack.push_async_callback(site.close)
        await stack.enter_async_context(site.peers.listening())
        server = _Server(Endpoint(site).handle, handler_cancellation=True)
        runner = web.ServerRunner(server, shutdown_timeout=_LAST_SECONDS)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        accepting = web.SockSite(runner, listener, ssl_context=site.tls, backlog=socket.SOMAXCONN)
        await accepting.start()
        try:
            yield site
        finally:
            await accepting.stop()
            server.pre_shutdown()
            with suppress(TimeoutError):
                await asyncio.wait_for(site.idle(), site.edition.config.server.drain)


async def work(config: Config, listener: socket.socket, ready: Callable[[], None], team: Team | None) -> None:
    """Serve until SIGTERM or Ctrl-C, and reload at SIGHUP."""
    loop = asyncio.get_running_loop()
    loop.set_exception_handler(_log_stray_error)
    async with serving(config, listener, team) as site:
        stop = asyncio.Event()
        if sys.platform != "win32":  # there, Ctrl-C cancels this task
            loop.add_signal_handler(signal.SIGHUP, site.reload)
            for number in (signal.SIGINT, signal.SIGTERM):
                loop.add_signal_handler(number, stop.set)
        gc.collect()
        gc.freeze()  # spares each later collection the libraries and the mappings
        sweeping = asyncio.create_task(sweep(site.metrics))
        ready()
        await stop.wait()
        sweeping.cancel()


def _log_stray_error(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    if "exception" in context:
        log_failure("in the background", context["exception"])
    else:
        log.error("in the background: %s", context["message"])

"""The routes."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import NamedTuple

from aiohttp import web
from multidict import MultiMapping

from mediator.config import Config
from mediator.errors import suggest
from mediator.execute.engine import Engine
from mediator.execute.steps import as_text
from mediator.extensions import extensions
from mediator.results.formats import writer_for
from mediator.server import protocol
from mediator.server.access import Access
from mediator.server.admission import Admission
from mediator.server.compression import compress
from mediator.server.delivery import deliver, whole, whole_json
from mediator.server.description import describe_service
from mediator.server.failures import RequestError, error_response
from mediator.server.negotiation import negotiate
from mediator.server.page import page_routes
from mediator.server.routes import Guide
from mediator.server.service import Service

_TEXT = "text/plain; charset=utf-8"
_HEADERS = {
    "Server": "sparql-mediator",
    "Vary": "Accept, Accept-Encoding, Origin",
    "X-Content-Type-Options": "nosniff",
}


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
        self.service = Service(engine, self._admission, self._add_headers)
        self.routes = {
            **{f"/{name}": Route(load()(self.service)) for name, load in extensions("routes").items()},
            **{path: Route(respond) for path, respond in Guide(self.service).routes.items()},
            "/sparql": Route(self._sparql),
            "/explain": Route(self._explain),
            "/health": Route(self._health, ("GET", "HEAD"), needs_user=False),
            **{path: Route(respond, ("GET", "HEAD"), False) for path, respond in page_routes().items()},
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
            await compress(request, response)
            self._add_headers(request, response)
        return response

    def _add_headers(self, request: web.BaseRequest, response: web.StreamResponse) -> None:
        response.headers.extend(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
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
            return describe_service(request, self._config)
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
                format, content_type = negotiate(protocol.accept(request), answer.form)
                writer = writer_for(format, answer.form, answer.variables, answer.prefixes)
                return await deliver(
                    request, answer.batches, writer, content_type, deadline, self._add_headers
                )
            finally:
                await answer.batches.aclose()
        finally:
            self._admission.leave()

    def _base(self, request: web.BaseRequest) -> str:
        return self._config.base or protocol.endpoint_url(request)

    async def _explain(self, request: web.BaseRequest) -> web.Response:
        parameters = await self._parameters(request)
        text = protocol.query_text(parameters)
        analyze = protocol.switch(parameters, "analyze", default=False)
        seconds = await self._admission.enter(protocol.time_limit(parameters, self._config.server))
        try:
            steps = await self._engine.steps(
                text,
                analyze=analyze,
                timeout=seconds,
                dataset=protocol.dataset(parameters),
                base=self._base(request),
            )
        finally:
            self._admission.leave()
        if protocol.accept(request).startswith("application/json"):
            return whole_json({"steps": steps})
        return whole(as_text(steps).encode(), _TEXT)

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
        return whole_json({"status": status, "sources": sources})

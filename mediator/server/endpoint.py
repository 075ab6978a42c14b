"""Takes each request to its route, under the configuration that is in force when it arrives."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from aiohttp import web

from mediator.config.model import EVERYTHING
from mediator.errors import OverloadedError, suggest
from mediator.execute.journal import Entry, journal
from mediator.server.compression import compress
from mediator.server.delivery import whole_json
from mediator.server.edition import Edition
from mediator.server.failures import RequestError, error_response
from mediator.server.logs import log
from mediator.server.operating import Operator
from mediator.server.page import page_routes
from mediator.server.site import Site
from mediator.server.visit import Visit, visiting

_READING, _ASKING = ("GET", "HEAD"), ("GET", "HEAD", "POST")
_REQUEST_ID = re.compile(r"[\w.:-]{1,100}", re.ASCII)

Serve = Callable[[web.BaseRequest, Edition, Visit], Awaitable[web.StreamResponse]]


class Endpoint:
    """Handles requests without aiohttp's router and middlewares, which a key look-up would notice."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._page = page_routes()
        self._operator = Operator(site.peers).routes
        self._routes: dict[str, tuple[Serve, tuple[str, ...]]] = {
            **dict.fromkeys(site.edition.desks[EVERYTHING].routes, (self._for_user, _ASKING)),
            **dict.fromkeys(self._page, (self._for_anyone, _READING)),
            **{path: (self._for_operator, methods) for path, (_, methods) in self._operator.items()},
            "/health": (self._health, _READING),
        }

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        edition, path = self._site.edition, request.path
        visit = Visit(path if path in self._routes else "other")
        visiting.set(visit)
        journal.set(partial(_record, visit, edition))
        edition.visits[visit.id] = visit
        outcome = "hung up"
        try:
            response = await self._respond(request, edition, visit)
            if not response.prepared:
                await compress(request, response)
                edition.courier.add_headers(request, response)
            outcome = str(response.status)
            return response
        finally:
            del edition.visits[visit.id]
            visit.task = None  # its context holds the visit, and the cycle would keep the reply
            outcome = "cancelled" if visit.cancelled else "aborted" if visit.aborted else outcome
            self._site.metrics.count(visit, outcome)
            if edition.audit or edition.config.server.log_requests:
                _report(request, edition, visit, outcome)

    async def _respond(self, request: web.BaseRequest, edition: Edition, visit: Visit) -> web.StreamResponse:
        try:
            edition.access.check_caller(request)
            serve, methods = self._routes.get(visit.route, (None, ()))
            if serve and request.method in methods:
                return await serve(request, edition, visit)
            return self._unrouted(request, methods)
        except Exception as error:
            return error_response(error)
        except asyncio.CancelledError:
            is_connected = request.transport and not request.transport.is_closing()
            if not (visit.cancelled and is_connected and visit.task and not visit.task.uncancel()):
                raise
            return error_response(RequestError(409, "an operator cancelled the query"))

    def _unrouted(self, request: web.BaseRequest, methods: tuple[str, ...]) -> web.Response:
        if not methods:
            raise RequestError(
                404, "no such route" + (suggest(request.path[:40], self._routes) or "; try /sparql")
            )
        allowed = (("Allow", ", ".join([*methods, "OPTIONS"])),)
        if request.method != "OPTIONS":
            raise RequestError(405, f"{request.path} takes {allowed[0][1]}; queries go to /sparql", allowed)
        return web.Response(status=204, headers=allowed)

    async def _for_anyone(self, request: web.BaseRequest, *_: object) -> web.StreamResponse:
        return await self._page[request.path](request)

    async def _for_user(self, request: web.BaseRequest, edition: Edition, visit: Visit) -> web.StreamResponse:
        visit.user = await edition.access.user(request)
        return await edition.desks[visit.user.grant].routes[visit.route](request)

    async def _for_operator(
        self, request: web.BaseRequest, edition: Edition, visit: Visit
    ) -> web.StreamResponse:
        visit.user = await edition.access.user(request)
        if not (visit.user.operator or (visit.route == "/metrics" and edition.config.server.public)):
            raise RequestError(403, f"{visit.route} needs a user with operator = true")
        return await self._operator[visit.route][0](request)

    async def _health(self, request: web.BaseRequest, edition: Edition, visit: Visit) -> web.Response:
        with suppress(RequestError, OverloadedError):
            visit.user = await edition.access.user(request)
        causes = await edition.health()
        tells_cause = visit.user is not None and visit.user.grant == EVERYTHING
        sources = {
            name: {"state": "up"}
            if cause is None
            else {"state": "down"} | ({"cause": cause} if tells_cause else {})
            for name, cause in causes.items()
        }
        status = "ok" if all(cause is None for cause in causes.values()) else "degraded"
        return whole_json({"status": status, "sources": sources})


def _record(visit: Visit, edition: Edition, entry: Entry) -> None:
    if edition.audit:
        edition.audit.write("query", visit.summary() | {"query": entry.text})
    visit.entries.append(entry)


def _report(request: web.BaseRequest, edition: Edition, visit: Visit, outcome: str) -> None:
    fields = visit.summary() | visit.work() | {"outcome": outcome, "address": request.remote}
    if _REQUEST_ID.fullmatch(given := request.headers.get("X-Request-Id", "")):
        fields["upstream_request"] = given
    if edition.config.server.log_requests:
        log.info("request", extra={"fields": fields})
    is_order = request.method == "POST" and visit.route in ("/cancel", "/reload")
    if edition.audit and (visit.entries or is_order or outcome in ("401", "403")):
        with suppress(OverloadedError):  # it is logged, and the next query is refused
            edition.audit.write("end", fields)

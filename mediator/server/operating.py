"""The routes for those who run the server."""

from aiohttp import web

from mediator.server import protocol
from mediator.server.delivery import whole, whole_json
from mediator.server.failures import RequestError
from mediator.server.metrics import exposition
from mediator.server.peers import Peers
from mediator.server.routes import Respond


class Operator:
    def __init__(self, peers: Peers) -> None:
        self._peers = peers
        self.routes: dict[str, tuple[Respond, tuple[str, ...]]] = {
            "/metrics": (self._metrics, ("GET", "HEAD")),
            "/queries": (self._queries, ("GET", "HEAD")),
            "/cancel": (self._cancel, ("POST",)),
            "/reload": (self._reload, ("POST",)),
        }

    async def _metrics(self, request: web.BaseRequest) -> web.Response:
        body = exposition(await self._peers.ask_all("metrics"))
        return whole(body, "text/plain; version=0.0.4; charset=utf-8")

    async def _queries(self, request: web.BaseRequest) -> web.Response:
        running = [each for own in (await self._peers.ask_all("queries")).values() for each in own]
        return whole_json(sorted(running, key=lambda each: -each["seconds"]))

    async def _cancel(self, request: web.BaseRequest) -> web.Response:
        wanted = protocol.the_one(protocol.url_parameters(request), "request")
        if not any((await self._peers.ask_all("cancel", wanted[:64])).values()):
            raise RequestError(404, "no such request is running; /queries lists those that are")
        return web.Response(status=204)

    async def _reload(self, request: web.BaseRequest) -> web.Response:
        if causes := set(filter(None, (await self._peers.ask_all("reload", seconds=None)).values())):
            raise RequestError(409, "\n".join(["the old configuration is kept:", *sorted(causes)]))
        return web.Response(status=204)

"""The routes that describe the graph and help to use it. Each knows only the service that it is given."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import import_module
from time import monotonic
from typing import TYPE_CHECKING, Any, TypeAlias

from aiohttp import web

from mediator.notices import notices
from mediator.server import protocol
from mediator.server.delivery import whole_json
from mediator.server.description import VOID_PATH, describe_dataset
from mediator.server.failures import RequestError
from mediator.server.schema import Schema, read_schema
from mediator.server.service import Service

if TYPE_CHECKING:
    from mediator.modeling.recommend import Recommender

Respond: TypeAlias = Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]

_SCHEMA_SECONDS = 3600
"""An endpoint's classes can change while the mappings don't."""
_RETRY_SECONDS = 60
_LONGEST_TEXT = 1_000_000
_RECOMMENDING = ThreadPoolExecutor(1, "recommend")


class Guide:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._reading = asyncio.Lock()
        self._schema: tuple[object, float, Schema] | None = None
        self._agents: Any = None
        self.routes: dict[str, Respond] = {
            VOID_PATH: self._void,
            "/schema": self._schema_json,
            "/notices": self._notices,
            "/recommend": self._recommend,
            "/mcp": self._mcp,
        }

    async def schema(self) -> Schema:
        engine = self._service.engine
        async with self._reading:
            graph, kept = (await engine.current()).graph, self._schema
            if kept is None or kept[0] is not graph or monotonic() > kept[1]:
                schema = await read_schema(engine)
                seconds = _RETRY_SECONDS if schema.unread else _SCHEMA_SECONDS
                kept = self._schema = graph, monotonic() + seconds, schema
        return kept[2]

    async def _void(self, request: web.BaseRequest) -> web.Response:
        return await asyncio.to_thread(describe_dataset, request, await self.schema())

    async def _schema_json(self, request: web.BaseRequest) -> web.Response:
        return whole_json(await self.schema())

    async def _notices(self, request: web.BaseRequest) -> web.Response:
        config = self._service.config
        parameters = await protocol.named_parameters(request, config.server.max_request_bytes)
        async with self._service.turn(parameters):
            base = config.base or protocol.endpoint_url(request)
            return whole_json(await notices(self._service.engine, protocol.query_text(parameters), base))

    async def _recommend(self, request: web.BaseRequest) -> web.Response:
        parameters = await protocol.named_parameters(request, self._service.config.server.max_request_bytes)
        text, topics = protocol.the_one(parameters, "text"), parameters.get("topics", "3")
        if len(text) > _LONGEST_TEXT:
            raise RequestError(413, f"the text is over {_LONGEST_TEXT:,} characters; a sample of it will do")
        if not (topics.isdecimal() and len(topics) < 4):
            raise RequestError(400, "the 'topics' parameter is a small whole number")
        async with self._service.turn(parameters):
            work = _RECOMMENDING.submit(lambda: _recommender().for_text(text, topics=int(topics)))
            return whole_json(await asyncio.wrap_future(work))

    async def _mcp(self, request: web.BaseRequest) -> web.Response:
        if self._agents is None:
            module = await asyncio.to_thread(import_module, "mediator.server.mcp")
            self._agents = module.Agents(self._service, self.schema)
        response: web.Response = await self._agents.respond(request)
        return response


@cache
def _recommender() -> "Recommender":
    """It holds a public catalogue and nothing of the graph, so all users share it."""
    from mediator.modeling.recommend import Recommender

    return Recommender()

"""The route /ask."""

import orjson
from aiohttp import web

from mediator.server import protocol
from mediator.server.failures import RequestError
from mediator.server.service import Service
from nl_frontend.asker import Asker

_JSON = "application/json"


class Ask:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._asker: Asker = service.method("ask")

    async def __call__(self, request: web.BaseRequest) -> web.StreamResponse:
        if not self._service.config.ask.enabled:
            raise RequestError(404, "questions are turned off by enabled = false under [ask]")
        parameters = await protocol.named_parameters(request, self._service.config.server.max_request_bytes)
        question = protocol.the_one(parameters, "question")
        # TEXT2SPARQL's clients name a data set, and want only the query.
        challenge = {"dataset": parameters["dataset"]} if "dataset" in parameters else {}
        run = protocol.switch(parameters, "run", default=not challenge)
        async with self._service.turn(parameters) as seconds_left:
            language = parameters.get("language") or None
            reply = await self._asker(question, language=language, run=False, timeout=seconds_left())
            head = orjson.dumps(challenge | reply.fields()).removesuffix(b"}") + b',"results":'
            if run and reply.query:
                return await self._service.enclose(request, head, reply.query, b"}\n", seconds_left())
        return web.Response(body=head + b"null}\n", content_type=_JSON)

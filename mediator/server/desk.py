"""The routes that read the graph, for the users who have one grant. They know only that part of it."""

from time import monotonic

from aiohttp import web
from multidict import MultiMapping

from mediator.execute.engine import Engine
from mediator.execute.steps import as_text
from mediator.extensions import extensions
from mediator.results.formats import writer_for
from mediator.server import protocol
from mediator.server.admission import Admission
from mediator.server.delivery import Courier, whole, whole_json
from mediator.server.description import describe_service
from mediator.server.negotiation import negotiate
from mediator.server.routes import Guide, Respond
from mediator.server.service import Service

_TEXT = "text/plain; charset=utf-8"


class Desk:
    def __init__(self, engine: Engine, admission: Admission, courier: Courier) -> None:
        self._config = engine.config
        self._engine = engine
        self._admission = admission
        self._courier = courier
        self._service = Service(engine, admission, courier)
        self.routes: dict[str, Respond] = {
            **{f"/{name}": load()(self._service) for name, load in extensions("routes").items()},
            **Guide(self._service).routes,
            "/sparql": self._sparql,
            "/explain": self._explain,
        }

    async def close(self) -> None:
        await self._service.close()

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
                return await self._courier.deliver(request, answer.batches, writer, content_type, deadline)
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

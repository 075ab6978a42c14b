"""A SPARQL endpoint on loopback that owes nothing to the mediator's engine, and misbehaves when told to."""

import asyncio
import io
import socket
from collections.abc import Callable
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import islice

import orjson
import pyoxigraph as ox
from aiohttp import web

from mediator.config import Config, ServerConfig, SourceConfig
from mediator.loops import LoopThread

EX = "http://e.org/"
PREFIXES = f"PREFIX : <{EX}> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>\n"
JSON, XML, TSV = ox.QueryResultsFormat.JSON, ox.QueryResultsFormat.XML, ox.QueryResultsFormat.TSV


@dataclass
class StandIn:
    store: ox.Store = field(default_factory=ox.Store)
    url: str = ""
    format: ox.QueryResultsFormat = JSON
    cap: int | None = None
    """Of rows and of triples."""
    headers: dict[str, str] = field(default_factory=dict)
    login: str | None = None
    """The Authorization header that it wants."""
    spell: Callable[[dict], dict] = dict
    """Rewrites each term of the JSON format."""
    instead: Callable | None = None
    """Awaited with the request and the right reply. It gives the reply that is sent."""
    queries: list[str] = field(default_factory=list)

    def load(self, trig):
        self.store.load(PREFIXES + trig, ox.RdfFormat.TRIG)

    def source(self, name="remote", **settings):
        return SourceConfig(name, "sparql", self.url, **settings)

    def _cell(self, cell, labels):
        """Every reply starts its labels afresh, so that equal ones mean nothing."""
        if cell["type"] == "bnode":
            return {"type": "bnode", "value": labels.setdefault(cell["value"], f"b{len(labels)}")}
        return self.spell(cell)

    def _answer(self, text):
        result = self.store.query(text)
        if isinstance(result, ox.QueryTriples):
            return ox.serialize(
                islice(result, self.cap), format=ox.RdfFormat.N_TRIPLES
            ), "application/n-triples"
        document, labels = orjson.loads(result.serialize(format=JSON)), {}
        if "results" in document:
            document["results"]["bindings"] = [
                {name: self._cell(cell, labels) for name, cell in row.items()}
                for row in document["results"]["bindings"][: self.cap]
            ]
        body, format = orjson.dumps(document), JSON if "boolean" in document else self.format
        if format != JSON:
            body = ox.parse_query_results(io.BytesIO(body), JSON).serialize(format=format)
        return body, format.media_type.partition(";")[0]

    def _reply(self, text):
        """pyoxigraph's results must not leave their thread, even in a traceback."""
        try:
            body, content_type = self._answer(text)
        except (SyntaxError, OSError, RuntimeError) as error:
            return web.Response(status=400, text=str(error))
        return web.Response(body=body, content_type=content_type, headers=self.headers)

    async def handle(self, request):
        if self.login and request.headers.get("Authorization") != self.login:
            return web.Response(status=401, text=f"not {request.headers.get('Authorization')}")
        direct = request.content_type == "application/sparql-query"
        self.queries.append(text := await request.text() if direct else (await request.post())["query"])
        reply = await asyncio.to_thread(self._reply, text)
        return await self.instead(request, reply) if self.instead else reply


@contextmanager
def stand_in(trig="", port=0, **settings):
    endpoint = StandIn(**settings)
    endpoint.load(trig)
    application = web.Application(client_max_size=1 << 26)
    application.router.add_post("/{path:.*}", endpoint.handle)
    runner = web.AppRunner(application, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
    thread, stack = LoopThread(), AsyncExitStack()

    async def start(listener):
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await web.SockSite(runner, listener).start()

    with socket.create_server(("127.0.0.1", port)) as listener:
        endpoint.url = f"http://127.0.0.1:{listener.getsockname()[1]}/sparql"
        try:
            thread.submit(start(listener)).result()
            yield endpoint
        finally:
            thread.finish(stack.aclose)


async def unavailable(request, reply):
    """For `instead`."""
    return web.Response(status=503, text="closed for the night")


def file_source(folder, trig="", name="file"):
    (path := folder / f"{name}.trig").write_text(PREFIXES + trig, "utf-8")
    return SourceConfig(name, "rdf", path=path)


def config_of(folder, *sources, services=()):
    return Config(folder, sources={x.name: x for x in sources}, server=ServerConfig(services=tuple(services)))

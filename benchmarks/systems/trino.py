"""One Trino node with a catalogue for each source, asked through its HTTP protocol."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from time import perf_counter
from typing import Any
from urllib.parse import urlsplit

import orjson

from benchmarks import answers
from benchmarks.client import Connection, Failure, request
from benchmarks.queries import Graph, Native, Query, Source
from benchmarks.systems.base import START_SECONDS, Reply, Running, System, served
from benchmarks.systems.ontop import JDBC_OPTIONS
from tools.services.system import Command, free_port
from tools.services.trino import node, write_properties

Catalogue = Callable[[Source], Mapping[str, object]]

# Those of Trino's deployment guide that bear on speed.
_JAVA_OPTIONS = (
    "-Xms4g -Xmx4g -XX:G1HeapRegionSize=32M -XX:ReservedCodeCacheSize=512M "
    "-XX:PerMethodRecompilationCutoff=10000 -XX:PerBytecodeRecompilationCutoff=10000 "
    "-Djdk.nio.maxCachedBufferSize=2000000"
)
_HEADERS = {"X-Trino-User": "benchmark"}


def server(graph: Graph, folder: Path, catalogue: Catalogue | None = None) -> System:
    @asynccontextmanager
    async def start() -> AsyncIterator[Running]:
        port = free_port()
        command = list(map(str, _configure(graph, folder / "trino", port, catalogue or _catalogue)))
        async with served(command, port, folder / "trino.log", client=_Client) as running:
            await _wait_for_worker(running)
            yield running

    return System("trino", start, language="trino", jvm=True)


def _configure(graph: Graph, home: Path, port: int, catalogue: Catalogue) -> Command:
    shutil.rmtree(home, ignore_errors=True)
    for source in graph.sources:
        file = home / "catalog" / f"{source.kind}.properties"
        write_properties(file, {"connector.name": source.kind, **catalogue(source)})
    settings = {
        "coordinator": "true",
        "node.environment": "benchmark",
        "catalog.config-dir": home / "catalog",
        "query.max-memory-per-node": "2500MB",
        "enable-large-dynamic-filters": "true",
    }
    return node(home, port, (source.kind for source in graph.sources), settings, _JAVA_OPTIONS)


def _catalogue(source: Source) -> dict[str, object]:
    url = urlsplit(source.url)
    if source.kind == "mongodb":
        return {"mongodb.connection-url": source.url, "mongodb.cursor-batch-size": 10_000}
    database = url.path if source.kind == "postgresql" else ""  # MySQL's databases are Trino's schemas
    return {
        "connection-url": f"jdbc:{url.scheme}://{url.hostname}:{url.port}{database}{JDBC_OPTIONS[url.scheme]}",
        "connection-user": url.username,
        "connection-password": url.password,
        "metadata.cache-ttl": "1h",
        "domain-compaction-threshold": 10_000,  # a join's keys reach the source as a list, not a range
    }


async def _wait_for_worker(running: Running) -> None:
    nodes = Query(
        "", {"trino": Native("SELECT count(*) FROM system.runtime.nodes CROSS JOIN UNNEST(ARRAY[1])")}
    )
    async with asyncio.timeout(START_SECONDS), running.client() as client:
        while True:
            try:
                await client.ask(nodes)
                return
            except Failure:
                await asyncio.sleep(0.5)


class _Client:
    def __init__(self, port: int) -> None:
        self._connection = Connection(port)

    async def ask(self, query: Query, keep: bool = False) -> Reply:
        native, port = query.natives["trino"], self._connection.port
        rows: list[Any] = []
        began = perf_counter()
        page = await self._page(request("POST", port, "/v1/statement", _HEADERS, native.statement))
        while "nextUri" in page:
            page = await self._page(request("GET", port, urlsplit(page["nextUri"]).path, _HEADERS))
            rows += page.get("data", ())
        seconds = perf_counter() - began
        return Reply(seconds, seconds, lambda: answers.from_records(rows, native))

    async def _page(self, message: bytes) -> Any:
        """The protocol has to be parsed to be followed, which takes microseconds for these answers."""
        body = bytearray()
        response = await self._connection.send(message, body.extend)
        if response.status != 200:
            raise Failure(f"{response.status} {body.decode(errors='replace')}")
        page = orjson.loads(body)
        if "error" in page:
            raise Failure(page["error"]["message"])
        return page

    async def close(self) -> None:
        self._connection.close()

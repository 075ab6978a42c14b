"""The mediator, with its default settings: over HTTP, as a command and as a Python class."""

import json
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from time import perf_counter

from benchmarks import answers
from benchmarks.client import Failure
from benchmarks.queries import JSON, Graph, Query
from benchmarks.systems.base import Client, Reply, Running, System, finished, served
from mediator import Mediator
from tools.services.system import free_port, write_private

_COMMAND = (sys.executable, "-m", "mediator")


def configuration(graph: Graph, folder: Path) -> Path:
    lines = [f"ontology = {json.dumps(str(graph.ontology))}"] if graph.ontology else []
    lines += ["[server]", "timeout = inf"]  # the client hangs up instead
    for source in graph.sources:
        lines += [f"[sources.{source.kind}]", f"url = {json.dumps(source.url)}"]
        lines += [f"mappings = {json.dumps(str(source.mapping))}"]
    write_private(folder / "mediator.toml", "\n".join(lines) + "\n")
    return folder / "mediator.toml"


def server(graph: Graph, folder: Path, workers: int) -> System:
    def start() -> AbstractAsyncContextManager[Running]:
        port = free_port()
        options = f"--port={port}", f"--workers={workers}"
        return served(
            [*_COMMAND, "serve", configuration(graph, folder), *options], port, folder / "mediator.log"
        )

    return System("mediator", start)


async def materialize(graph: Graph, folder: Path, output: Path) -> float:
    command = [*_COMMAND, "materialize", str(configuration(graph, folder)), f"--output={output}"]
    return await finished(command, folder / "mediator.log")


def command_line(graph: Graph, folder: Path) -> System:
    return _without_server("command", lambda: _CommandLine(configuration(graph, folder)))


def python(graph: Graph, folder: Path) -> System:
    return _without_server("python", lambda: _Python(configuration(graph, folder)))


def _without_server(name: str, client: Callable[[], Client]) -> System:
    async def connect() -> Client:
        return client()

    @asynccontextmanager
    async def start() -> AsyncIterator[Running]:
        yield Running(connect)

    return System(name, start)


class _CommandLine:
    def __init__(self, config: Path) -> None:
        self._config = config

    async def ask(self, query: Query, keep: bool = False) -> Reply:
        output = self._config.with_name("answer")
        options = f"--format={'json' if query.accept == JSON else 'ntriples'}", f"--output={output}"
        command = [*_COMMAND, "query", str(self._config), query.sparql, *options]
        seconds = await finished(command, self._config.with_name("command.log"))
        body = output.read_bytes()
        return Reply(seconds, seconds, lambda: answers.from_document(body, query.accept))

    async def close(self) -> None:
        pass


class _Python:
    def __init__(self, config: Path) -> None:
        self._mediator = Mediator(config)

    async def ask(self, query: Query, keep: bool = False) -> Reply:
        began = perf_counter()
        try:
            result = await self._mediator.aquery(query.sparql)
        except Exception as error:  # as a server would answer 500
            raise Failure(str(error)) from error
        list(result)  # Python's values are part of the work
        seconds = perf_counter() - began
        form = "json" if query.accept == JSON else "ntriples"
        return Reply(
            seconds, seconds, lambda: answers.from_document(result.serialize(form).encode(), query.accept)
        )

    async def close(self) -> None:
        await self._mediator.aclose()

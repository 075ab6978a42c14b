"""What all systems share: how they are asked, and how their processes are run."""

import asyncio
import subprocess
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Protocol

import psutil

from benchmarks import answers
from benchmarks.answers import Answer
from benchmarks.client import Connection, Failure, request, sparql_request
from benchmarks.queries import Query
from tools.services.system import Command

START_SECONDS = 180
KEPT_BYTES = 1_000_000_000
"""A larger answer is timed, but too large to compare."""


@dataclass(frozen=True)
class Reply:
    seconds: float
    first_byte: float
    read: Callable[[], Answer | None]
    """Parses the answer, which is no part of the time."""


class Client(Protocol):
    async def ask(self, query: Query, keep: bool = False) -> Reply:
        """Without `keep`, the reply need not be readable."""

    async def close(self) -> None: ...


@dataclass(frozen=True)
class Running:
    connect: Callable[[], Awaitable[Client]]
    pid: int = 0
    port: int = 0
    spawned: float = 0

    @asynccontextmanager
    async def client(self) -> AsyncIterator[Client]:
        client = await self.connect()
        try:
            yield client
        finally:
            await client.close()


@dataclass(frozen=True)
class System:
    name: str
    start: Callable[[], AbstractAsyncContextManager[Running]]
    language: str | None = None
    """Its key in `Query.natives`, unless it takes SPARQL."""
    jvm: bool = False
    """Needs a long warm-up."""

    def takes(self, query: Query) -> bool:
        return self.language is None or self.language in query.natives


class SparqlClient:
    def __init__(self, port: int) -> None:
        self._connection = Connection(port)

    async def ask(self, query: Query, keep: bool = False) -> Reply:
        pieces: list[memoryview] = []
        room = KEPT_BYTES if keep else 1000  # enough for an error's message

        def sink(piece: memoryview) -> None:
            nonlocal room
            if room > 0:
                room -= len(piece)
                pieces.append(piece)

        def read() -> Answer:
            if response.size > KEPT_BYTES:
                raise Failure("the answer is too large to compare")
            return answers.from_document(b"".join(pieces), query.accept)

        response = await self._connection.send(sparql_request(self._connection.port, query), sink)
        if response.status != 200:
            raise Failure(f"{response.status} {b''.join(pieces).decode(errors='replace')}")
        return Reply(response.seconds, response.first_byte, read)

    async def close(self) -> None:
        self._connection.close()


@contextmanager
def spawned(
    command: Command, log: Path, environment: Mapping[str, str] | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    """A process, which ends with its children when the block does."""
    with log.open("w") as output:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env=environment,
            cwd=Path(__file__).parents[2],
        )
    try:
        yield process
    finally:
        if process.poll() is None:
            for member in family(process.pid):
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()


def family(pid: int) -> list[psutil.Process]:
    process = psutil.Process(pid)
    return [process, *process.children(recursive=True)]


def exit_failure(log: Path) -> Failure:
    last_line = log.read_text(errors="replace").strip().rpartition("\n")[2]
    return Failure(f"it ended; {log} says: {last_line}")


@asynccontextmanager
async def served(
    command: Command,
    port: int,
    log: Path,
    environment: Mapping[str, str] | None = None,
    client: Callable[[int], Client] = SparqlClient,
) -> AsyncIterator[Running]:
    """Runs a server, and enters once it responds."""

    async def connect() -> Client:
        return client(port)

    began = perf_counter()
    with spawned(command, log, environment) as process:
        async with asyncio.timeout(START_SECONDS):
            while not await _responds(port):
                if process.poll() is not None:
                    raise exit_failure(log)
                await asyncio.sleep(0.01)
        yield Running(connect, process.pid, port, began)


async def _responds(port: int) -> bool:
    """An open port is too little: a server may open it first, and then fail to start."""
    with closing(Connection(port)) as connection, suppress(ConnectionError, Failure):
        await connection.send(request("OPTIONS", port, "/sparql", {}), len)
        return True
    return False


async def finished(command: Command, log: Path, environment: Mapping[str, str] | None = None) -> float:
    """Runs a command to its end, and returns the seconds that it took."""
    began = perf_counter()
    with spawned(command, log, environment) as process:
        if await asyncio.to_thread(process.wait):
            raise exit_failure(log)
        return perf_counter() - began

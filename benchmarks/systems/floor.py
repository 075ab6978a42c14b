"""The floor: native queries through the drivers that the mediator uses, on one open connection."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from time import perf_counter
from typing import Any
from urllib.parse import urlsplit

import asyncmy
import asyncpg
import neo4j
import pymongo

from benchmarks import answers
from benchmarks.client import Failure
from benchmarks.queries import Native, Query, kind_of
from benchmarks.systems.base import Client, Reply, Running, System

Fetch = Callable[[Native], Awaitable[Sequence[Any]]]
_ERRORS = (
    asyncpg.PostgresError,
    asyncmy.errors.Error,
    pymongo.errors.PyMongoError,
    neo4j.exceptions.Neo4jError,
)


def driver(url: str) -> System:
    async def connect() -> Client:
        stack = AsyncExitStack()
        return _Client(kind_of(url), await stack.enter_async_context(connected(url)), stack)

    @asynccontextmanager
    async def start() -> AsyncIterator[Running]:
        yield Running(connect)

    return System("floor", start, language=kind_of(url))


class _Client:
    def __init__(self, kind: str, fetch: Fetch, stack: AsyncExitStack) -> None:
        self._kind, self._fetch, self._stack = kind, fetch, stack

    async def ask(self, query: Query, keep: bool = False) -> Reply:
        native = query.natives[self._kind]
        began = perf_counter()
        try:
            records = await self._fetch(native)
        except _ERRORS as error:
            raise Failure(str(error)) from error
        seconds = perf_counter() - began
        return Reply(seconds, seconds, lambda: answers.from_records(records, native))

    async def close(self) -> None:
        await self._stack.aclose()


@asynccontextmanager
async def connected(url: str) -> AsyncIterator[Fetch]:
    opener = {"postgresql": _postgresql, "mysql": _mysql, "mongodb": _mongodb, "neo4j": _neo4j}[kind_of(url)]
    async with AsyncExitStack() as stack:
        yield await opener(url, stack)


async def _postgresql(url: str, stack: AsyncExitStack) -> Fetch:
    connection = await asyncpg.connect(url)
    stack.push_async_callback(connection.close)
    return lambda native: connection.fetch(native.statement, *native.parameters)  # prepared, and cached


async def _mysql(url: str, stack: AsyncExitStack) -> Fetch:
    parts = urlsplit(url)
    login = {"user": parts.username, "password": parts.password, "database": parts.path[1:]}
    connection = await asyncmy.connect(
        host=parts.hostname, port=parts.port, autocommit=True, allow_public_key_retrieval=True, **login
    )
    stack.callback(connection.close)

    async def fetch(native: Native) -> Sequence[Any]:
        async with connection.cursor() as cursor:
            await cursor.execute(native.statement, native.parameters or None)
            rows: Sequence[Any] = await cursor.fetchall()
            return rows

    return fetch


async def _mongodb(url: str, stack: AsyncExitStack) -> Fetch:
    database = (await stack.enter_async_context(pymongo.AsyncMongoClient[Any](url))).get_default_database()

    async def fetch(native: Native) -> Sequence[Any]:
        collection, pipeline = native.statement
        return await (await database[collection].aggregate(pipeline, batchSize=10_000)).to_list()

    return fetch


async def _neo4j(url: str, stack: AsyncExitStack) -> Fetch:
    parts = urlsplit(url)
    address, login = f"bolt://{parts.hostname}:{parts.port}", (parts.username or "", parts.password or "")
    graph = await stack.enter_async_context(neo4j.AsyncGraphDatabase.driver(address, auth=login))
    session = await stack.enter_async_context(graph.session(database="neo4j", fetch_size=-1))

    async def fetch(native: Native) -> Sequence[Any]:
        result = await session.run(native.statement, {str(n): v for n, v in enumerate(native.parameters, 1)})
        records = await result.values()
        # The driver is slow over each record, so a bulk read collects its rows into one.
        collected = len(records) == 1 and list(result.keys()) == ["rows"]
        return records[0][0] if collected else records

    return fetch

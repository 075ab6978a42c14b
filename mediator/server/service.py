"""What the server lends to the routes that other packages add."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import Future
from contextlib import aclosing, asynccontextmanager
from contextvars import Context
from time import monotonic
from typing import Any, TypeVar

from aiohttp import web
from multidict import MultiMapping

from mediator.api import Result, collected
from mediator.execute.engine import Engine
from mediator.execute.outline import Outline, outline
from mediator.extensions import extensions
from mediator.loops import Work
from mediator.results.formats import choose_format, writer_for
from mediator.results.layout import Chunk, Writer
from mediator.server import protocol
from mediator.server.admission import Admission
from mediator.server.delivery import Courier
from mediator.terms.columns import TermBatch

T = TypeVar("T")


class Service:
    """It is an `extensions.Graph` too."""

    def __init__(self, engine: Engine, admission: Admission, courier: Courier) -> None:
        self.config = engine.config
        self.engine = engine
        self._admission = admission
        self._courier = courier
        self._work = Work(asyncio.get_running_loop())
        self._methods: dict[str, Any] = {}

    def method(self, name: str) -> Any:
        """An extension's method, made once, so that routes share what it holds."""
        if name not in self._methods:
            self._methods[name] = extensions("methods")[name]()(self)
        return self._methods[name]

    async def aquery(self, text: str, *, timeout: float | None = None) -> Result:
        return await collected(await self.engine.run(text, timeout=timeout))

    async def aoutline(self) -> Outline:
        return await outline(self.engine)

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return Context().run(self._work.submit, work)  # it is no part of the request that began it

    async def close(self) -> None:
        await self._work.cancel()

    @asynccontextmanager
    async def turn(self, parameters: MultiMapping[str]) -> AsyncIterator[Callable[[], float | None]]:
        """A place among the running queries. Gives what tells the seconds left, if there is a limit."""
        seconds = await self._admission.enter(protocol.time_limit(parameters, self.config.server))
        start = monotonic()
        try:
            yield lambda: seconds and max(start + seconds - monotonic(), 0.001)
        finally:
            self._admission.leave()

    async def enclose(
        self, request: web.BaseRequest, before: bytes, query: str, after: bytes, seconds: float | None
    ) -> web.StreamResponse:
        """A JSON document that has a query's results, streamed, between two texts."""
        deadline = seconds and monotonic() + seconds
        answer = await self.engine.run(query, timeout=seconds, listed=True)
        async with aclosing(answer.batches) as batches:
            results = writer_for(choose_format(answer.form, "json"), answer.form, answer.variables, ())
            writer = _Enclosed(before, results, after)
            return await self._courier.deliver(request, batches, writer, "application/json", deadline)


class _Enclosed(Writer):
    def __init__(self, before: bytes, inner: Writer, after: bytes) -> None:
        self.head = before + inner.head
        self._inner = inner
        self._after = after

    def rows(self, batch: TermBatch, written: int) -> Chunk:
        return self._inner.rows(batch, written)

    def tail(self, written: int) -> bytes:
        return self._inner.tail(written).rstrip() + self._after

"""Answers questions about one graph. Nothing heavy is imported or read before the first."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module
from time import monotonic
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from mediator.errors import ConfigError, DeadlineError, LimitError, QueryError
from mediator.extensions import Graph
from nl_frontend.reply import Reply

if TYPE_CHECKING:
    from nl_frontend.interpreter import Interpreter

T = TypeVar("T")
P = ParamSpec("P")

LONGEST_QUESTION = 1000
_RETRY_SECONDS = 15


class Asker:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        # Of its own, so that a queue of questions never keeps a SPARQL query from a thread.
        self._threads = ThreadPoolExecutor(2, "ask")
        self._lock = threading.Lock()
        self._building: Future[Interpreter] | None = None
        self._interpreter: Interpreter | None = None
        self._built_at = 0.0

    async def __call__(
        self, question: str, *, language: str | None = None, run: bool = True, timeout: float | None = None
    ) -> Reply:
        if not self._graph.config.ask.enabled:
            raise ConfigError("questions are turned off by enabled = false under [ask]")
        _check(question)
        try:
            async with asyncio.timeout(timeout):
                interpreter = await self.interpreter()
                linked = await self._compute(interpreter.link, question, language)
                linked = await interpreter.look_up(linked, self._graph)
                reply = await self._compute(interpreter.interpret, linked)
                return (
                    replace(reply, results=await self._graph.aquery(reply.query))
                    if run and reply.query
                    else reply
                )
        except TimeoutError:
            cause = "" if self._interpreter else " while the index was being built, which goes on; ask again"
            raise DeadlineError(f"the question's {timeout:.3g} s ran out{cause}") from None

    async def interpreter(self) -> "Interpreter":
        """All who ask share one build. An old index serves until its successor is ready."""
        with self._lock:
            lasts = self._graph.config.ask.refresh
            if self._interpreter and self._interpreter.index.outages:
                lasts = min(lasts, _RETRY_SECONDS)
            due = self._interpreter is None or monotonic() - self._built_at > lasts
            if self._building is None or (due and self._building.done()):
                self._building = self._graph.submit(self._build())
            building = self._building
        return self._interpreter or await asyncio.shield(asyncio.wrap_future(building))

    async def _build(self) -> "Interpreter":
        try:
            module = await self._compute(import_module, "nl_frontend.interpreter")
            interpreter: Interpreter = await module.prepare(self._graph)
            self._interpreter = interpreter
            return interpreter
        finally:
            self._built_at = monotonic()

    async def _compute(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.wrap_future(self._threads.submit(function, *args, **kwargs))


def _check(question: str) -> None:
    if not question.strip():
        raise QueryError("the question is empty")
    if len(question) > LONGEST_QUESTION:
        raise LimitError(f"the question is longer than {LONGEST_QUESTION:,} characters")
    if any("\ud800" <= character <= "\udfff" for character in question):
        raise QueryError("the question is not UTF-8 text")

"""The mediator inside a Python program."""

import asyncio
import os
import threading
from collections.abc import AsyncGenerator, Coroutine, Generator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import aclosing
from pathlib import Path
from typing import Any, Self, TypedDict, TypeVar, Unpack

from mediator.config import Config, load_config
from mediator.errors import MediatorError
from mediator.execute.answer import Answer
from mediator.execute.check import Finding, check
from mediator.execute.engine import Engine
from mediator.execute.outline import Outline, outline
from mediator.extensions import extensions
from mediator.loops import Cursor, LoopThread
from mediator.notices import Notice, notices
from mediator.results.files import inputs_of, packing
from mediator.results.formats import NQUADS, Format, choose_format, write, writer_for
from mediator.results.result import Result
from mediator.sparql.algebra import Dataset
from mediator.terms.columns import TermBatch

__all__ = ["Mediator", "Result"]

T = TypeVar("T")
FilePath = str | os.PathLike[str]

_CLOSED = "this mediator is closed"


class Options(TypedDict, total=False):
    timeout: float | None
    """In seconds. There is no limit unless one is given."""
    default_graphs: Sequence[str]
    named_graphs: Sequence[str]
    """Either list replaces the query's FROM and FROM NAMED."""
    base: str | None


class AskOptions(TypedDict, total=False):
    language: str | None
    """The question's. By default it is detected."""
    run: bool
    """False gives the query without its results."""
    timeout: float | None


class Mediator:
    """Queries a configuration's sources. Each method has an async twin, whose name starts with `a`.

    The engine runs on an event loop in a thread of its own. So one mediator serves any thread and any loop,
    and its blocking methods also work where a loop is already running, as in a notebook.
    """

    def __init__(self, config: FilePath | Config) -> None:
        self.config = config if isinstance(config, Config) else load_config(config)
        self._engine: Engine | None = None
        self._opening = asyncio.Lock()
        self._starting = threading.Lock()
        self._thread: LoopThread | None = None
        self._closed = False
        self._asker: Any = None

    def query(self, text: str, **options: Unpack[Options]) -> Result:
        """The whole answer."""
        return self._wait(self._query(text, options))

    async def aquery(self, text: str, **options: Unpack[Options]) -> Result:
        return await self._await(self._query(text, options))

    def stream(self, text: str, **options: Unpack[Options]) -> Generator[Result, None, None]:
        """The answer a batch at a time. Closing the generator stops the query."""
        answer = self._wait(self._run(text, options))
        cursor = Cursor(answer.batches, self.submit)
        try:
            while batch := self._wait(cursor.next()):
                yield _result(answer, [batch])
        finally:
            cursor.stop()

    async def astream(self, text: str, **options: Unpack[Options]) -> AsyncGenerator[Result, None]:
        answer = await self._await(self._run(text, options))
        cursor = Cursor(answer.batches, self.submit)
        try:
            while batch := await self._await(cursor.next()):
                yield _result(answer, [batch])
        finally:
            cursor.stop()

    def export(
        self, text: str, file: FilePath, format: str | None = None, **options: Unpack[Options]
    ) -> None:
        """Stream the answer into a file, in the format named or else the one of its suffix."""
        self._wait(self._export(text, Path(file), format, options))

    async def aexport(
        self, text: str, file: FilePath, format: str | None = None, **options: Unpack[Options]
    ) -> None:
        await self._await(self._export(text, Path(file), format, options))

    def materialize(self, file: FilePath, format: str | None = None) -> None:
        """Stream the whole graph into a file: N-Quads, unless the format or the suffix says otherwise."""
        self._wait(self._materialize(Path(file), format))

    async def amaterialize(self, file: FilePath, format: str | None = None) -> None:
        await self._await(self._materialize(Path(file), format))

    def explain(self, text: str, *, analyze: bool = False, timeout: float | None = None) -> str:
        """The plan with each native query. `analyze` runs it, and adds rows and times."""
        return self._wait(self._explain(text, analyze, timeout))

    async def aexplain(self, text: str, *, analyze: bool = False, timeout: float | None = None) -> str:
        return await self._await(self._explain(text, analyze, timeout))

    def notices(self, text: str) -> list[Notice]:
        """The query's classes and properties that no mapping produces, each with the nearest names."""
        return self._wait(self._notices(text))

    async def anotices(self, text: str) -> list[Notice]:
        return await self._await(self._notices(text))

    def ask(self, question: str, **options: Unpack[AskOptions]) -> Any:
        """Answer a question in plain language. Gives a `nl_frontend.Reply`."""
        return self._wait(self._ask(question, options))

    async def aask(self, question: str, **options: Unpack[AskOptions]) -> Any:
        return await self._await(self._ask(question, options))

    def outline(self) -> Outline:
        """The classes and their properties, with the sources that hold them."""
        return self._wait(self._outline())

    async def aoutline(self) -> Outline:
        return await self._await(self._outline())

    def check(self) -> list[Finding]:
        """What is wrong with the connections, or with the mappings against catalogues and the ontology."""
        return self._wait(self._check())

    async def acheck(self) -> list[Finding]:
        return await self._await(self._check())

    def close(self) -> None:
        """Stop running queries and close the connections."""
        with self._starting:
            thread, self._thread, self._closed = self._thread, None, True
        if thread:
            thread.finish(self._close)

    async def aclose(self) -> None:
        await asyncio.to_thread(self.close)

    def __enter__(self) -> Self:
        try:
            self._wait(self._open())
        except BaseException:
            self.close()
            raise
        return self

    async def __aenter__(self) -> Self:
        try:
            await self._await(self._open())
        except BaseException:
            await self.aclose()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    # From the caller's thread to the engine's

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        """Run work on the engine's loop, until it ends or the mediator closes."""
        with self._starting:
            if self._closed:
                work.close()
                raise MediatorError(_CLOSED)
            self._thread = self._thread or LoopThread()
            return self._thread.submit(work)

    def _wait(self, work: Coroutine[Any, Any, T]) -> T:
        future = self.submit(work)
        try:
            return future.result()
        except CancelledError:
            raise MediatorError(_CLOSED) from None
        finally:
            future.cancel()  # after Ctrl-C, the query must not run on

    async def _await(self, work: Coroutine[Any, Any, T]) -> T:
        future = asyncio.wrap_future(self.submit(work))
        try:
            await asyncio.wait([future])
            if future.cancelled():
                raise MediatorError(_CLOSED)
            return future.result()
        finally:
            future.cancel()

    # On the engine's thread

    async def _open(self) -> Engine:
        async with self._opening:
            if self._engine is None:
                engine = Engine(self.config)
                await engine.open()
                self._engine = engine
        return self._engine

    async def _close(self) -> None:
        if self._engine:
            await self._engine.close()

    async def _run(self, text: str, options: Options) -> Answer:
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument '{unknown.pop()}'")
        default, named = (_iris(options.get("default_graphs")), _iris(options.get("named_graphs")))
        dataset = Dataset(default, named) if default or named else None
        base = options.get("base") or self.config.base
        return await (await self._open()).run(
            text, timeout=options.get("timeout"), dataset=dataset, base=base
        )

    async def _query(self, text: str, options: Options) -> Result:
        return await collected(await self._run(text, options))

    async def _export(self, text: str, file: Path, format: str | None, options: Options) -> None:
        await self._save(await self._run(text, options), file, format, None)

    async def _materialize(self, file: Path, format: str | None) -> None:
        await self._save(await (await self._open()).materialize(), file, format, NQUADS)

    async def _save(self, answer: Answer, file: Path, name: str | None, default: Format | None) -> None:
        async with aclosing(answer.batches) as batches:
            format = choose_format(answer.form, name, file, default)
            writer = writer_for(format, answer.form, answer.variables, answer.prefixes)
            with packing(file, inputs_of(self.config)) as output:
                await write(writer, batches, output.write)

    async def _ask(self, question: str, options: AskOptions) -> Any:
        self._asker = self._asker or extensions("methods")["ask"]()(self)
        return await self._asker(question, **options)

    async def _check(self) -> list[Finding]:
        findings = await check(self.config)
        if all(finding.level != "error" for finding in findings):
            for load in extensions("checks").values():
                findings += await load()(self)
        return findings

    async def _notices(self, text: str) -> list[Notice]:
        return await notices(await self._open(), text)

    async def _outline(self) -> Outline:
        return await outline(await self._open())

    async def _explain(self, text: str, analyze: bool, timeout: float | None) -> str:
        return await (await self._open()).explain(
            text, analyze=analyze, timeout=timeout, base=self.config.base
        )


async def collected(answer: Answer) -> Result:
    async with aclosing(answer.batches) as batches:
        return _result(answer, [batch async for batch in batches])


def _result(answer: Answer, batches: list[TermBatch]) -> Result:
    return Result(answer.form, answer.variables, answer.prefixes, batches)


def _iris(given: Sequence[str] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given or ())

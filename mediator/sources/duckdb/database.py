"""An in-memory DuckDB that runs the mediator's SQL off the event loop."""

import asyncio
import re
import tempfile
import threading
from collections.abc import AsyncGenerator, Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, TypeVar
from uuid import uuid4

import duckdb
import pyarrow as pa

from mediator.errors import LimitError
from mediator.native.sql.translator import SqlQuery
from mediator.plan.parameters import Arguments
from mediator.sources.duckdb import functions
from mediator.sources.source import BATCH_ROWS, record_batch

T = TypeVar("T")
Connection = duckdb.DuckDBPyConnection

FAILURES = (duckdb.Error, OSError, pa.ArrowException)
_SETTINGS = {
    "allocator_background_threads": True,  # or an idle server keeps what its last large query took
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}
_LIMIT_IN_FUNCTION = re.compile(r"LimitError: (.*)")
_THREADS = "SELECT greatest(1, least(current_setting('threads'), parse_formatted_bytes(?) // 125_000_000))"
"""With less memory for each thread, a join fails in place of spilling."""
_INTERRUPT_SECONDS = 0.05
_MOST_USES = 2_000
"""DuckDB keeps a record of each buffer that a join has freed, up to 40 MB of them."""


class Database:
    """It reads and writes no file but its own spills, and those that `prepare` allows.

    With no `prepare` it holds nothing between queries, and is now and then replaced by a new one.
    """

    def __init__(
        self, threads: int, memory: str = "2GB", prepare: Callable[[Connection], object] | None = None
    ) -> None:
        self._threads = ThreadPoolExecutor(threads, "duckdb")
        self._memory = memory
        self._prepare = prepare
        self._opening = threading.Lock()
        self._root: Connection | None = None
        self._spills: tempfile.TemporaryDirectory[str] | None = None
        self._cursors = self._uses = 0

    def _connect(self) -> Connection:
        self._spills = self._spills or tempfile.TemporaryDirectory(prefix="mediator-")
        spills = f"{self._spills.name}/{uuid4()}"  # a database that ends empties its folder
        root = duckdb.connect(config={**_SETTINGS, "memory_limit": self._memory, "temp_directory": spills})
        root.execute("SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'")
        threads = root.execute(_THREADS, [self._memory]).fetchall()[0][0]
        root.execute(f"SET threads = {threads}")
        functions.install(root)
        if self._prepare:
            self._prepare(root)
        root.execute("SET enable_external_access = false")
        return root

    @contextmanager
    def _cursor(self) -> Iterator[Connection]:
        with self._opening:
            root = self._root = self._root or self._connect()
            cursor = root.cursor()
            self._cursors += 1
            self._uses += 1
        try:
            yield cursor
        finally:
            cursor.close()
            with self._opening:
                self._cursors -= 1
                if self._uses >= _MOST_USES and not self._cursors and not self._prepare:
                    root.close()
                    self._root, self._uses = None, 0

    async def call(self, work: Callable[[Connection], T]) -> T:
        """Runs something short, such as a look at the catalogue."""

        def with_cursor() -> T:
            with self._cursor() as cursor:
                return work(cursor)

        return await asyncio.wrap_future(self._threads.submit(with_cursor))

    async def run(
        self,
        query: SqlQuery,
        arguments: Arguments,
        tables: Mapping[str, Any] | None = None,
        unblock: Callable[[], object] = lambda: None,
    ) -> AsyncGenerator[pa.RecordBatch, None]:
        """`tables` are Arrow data by name. `unblock` ends any of them that a reader may be waiting on."""
        run = _Run(self._cursor, query, [arguments.value(x) for x in query.parameters], tables or {})
        step = self._threads.submit(run.advance)
        try:
            while True:
                batch = await asyncio.wrap_future(step)
                if not (finished := run.finished):
                    step = self._threads.submit(run.advance)
                if batch is not None and batch.num_rows:
                    yield batch
                if finished:
                    return
        except FAILURES as error:
            if "Out of Memory Error" in str(error):
                raise LimitError(f"the query needs more than {self._memory} even with spilling") from None
            if limit := _LIMIT_IN_FUNCTION.search(str(error)):
                raise LimitError(limit[1]) from None
            raise
        finally:
            if not run.finished:
                unblock()
                step.cancel()
                threading.Thread(target=run.stop, daemon=True).start()

    async def close(self) -> None:
        await asyncio.to_thread(self._threads.shutdown, cancel_futures=True)
        if self._root:
            self._root.close()
        if self._spills:
            self._spills.cleanup()


class _Run:
    def __init__(
        self,
        connect: Callable[[], AbstractContextManager[Connection]],
        query: SqlQuery,
        values: Sequence[Any],
        tables: Mapping[str, Any],
    ) -> None:
        self.finished = False
        self._connect = connect
        self._query = query
        self._values = values
        self._tables = tables
        self._working = threading.Lock()
        self._stopped = False
        self._held = ExitStack()
        self._cursor: Connection | None = None
        self._reader: pa.RecordBatchReader | None = None

    def advance(self) -> pa.RecordBatch | None:
        with self._working:
            if self._stopped:
                return None
            if self._cursor is None or self._reader is None:
                self._cursor = self._held.enter_context(self._connect())
                for name, table in self._tables.items():
                    self._cursor.register(name, table)
                self._reader = self._cursor.sql(self._query.text, params=self._values).to_arrow_reader(
                    BATCH_ROWS
                )
            assert self._reader is not None
            batch = next(self._reader, None)
            if batch is None:
                self._finish()
                return None
            while batch.num_rows < BATCH_ROWS and (more := next(self._reader, None)) is not None:
                batch = pa.concat_batches([batch, more])
            if batch.num_rows < BATCH_ROWS:
                self._finish()
            types = [type.arrow for type in self._query.types]
            return record_batch(
                [x if x.type == y else x.cast(y) for x, y in zip(batch.columns, types, strict=False)]
            )

    def _finish(self) -> None:
        self.finished, self._reader = True, None
        self._held.close()

    def stop(self) -> None:
        """An interrupt is lost if it comes before the query starts, so it is repeated."""
        self._stopped = True
        while not self._working.acquire(timeout=_INTERRUPT_SECONDS if self._cursor else 0.001):
            if self._cursor and not self.finished:
                self._cursor.interrupt()
        try:
            self._finish()
        finally:
            self._working.release()

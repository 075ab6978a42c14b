"""Read-only connections to a file, each on a thread of its own, and the file's version."""

import asyncio
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple, TypeVar

from mediator.errors import DeadlineError
from mediator.sources.sqlite.functions import Functions

_STEPS_BETWEEN_CHECKS = 100_000
_LOCK_SECONDS, _LOCK_RETRY_SECONDS = 10, 0.02
T = TypeVar("T")


def _connect(path: Path, timeout: float) -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?mode=ro"
    return sqlite3.connect(
        uri, timeout, uri=True, isolation_level=None, check_same_thread=False, cached_statements=512
    )


def _is_busy(error: sqlite3.Error) -> bool:
    return error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY


class Version(NamedTuple):
    file: int
    """Counts the times that the file itself was seen to change, as it does when it is replaced."""
    data: object


class Watcher:
    """Tells the file's version in microseconds, on any thread, and never waits for a writer."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._status: object = None
        self._changes = 0

    def version(self) -> Version:
        with self._lock:
            stat = self.path.stat()
            if (status := (stat.st_ino, stat.st_size, stat.st_mtime_ns)) != self._status:
                self._status = status
                self._forget()
            self._connection = self._connection or _connect(self.path, 0)
            try:
                return Version(self._changes, self._connection.execute("PRAGMA data_version").fetchall())
            except sqlite3.Error as error:
                if not _is_busy(error):
                    raise
                return Version(self._changes, object())

    def _forget(self) -> None:
        self._changes += 1
        if self._connection:
            self._connection.close()
            self._connection = None

    def close(self) -> None:
        with self._lock:
            self._forget()


class Patience:
    """How long some work is wanted."""

    def __init__(self, seconds: float | None = None) -> None:
        self._end = None if seconds is None else time.monotonic() + seconds
        self.cancelled = False

    def is_over(self) -> bool:
        return self.cancelled or (self._end is not None and time.monotonic() > self._end)


class Snapshot(NamedTuple):
    connection: sqlite3.Connection
    before: Version
    after: Version
    """With `before`, the file's versions just before and after the snapshot was taken."""


def _settle(future: asyncio.Future[Any], result: Any, error: Exception | None) -> None:
    if not future.done():
        future.set_exception(error) if error else future.set_result(result)


class Reader:
    """Does jobs in order, so the next query may queue behind one that is still stopping."""

    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher
        self._opened: tuple[int, sqlite3.Connection, Functions] | None = None
        self._patience = Patience()
        self._jobs: SimpleQueue[tuple[Callable[[], Any], asyncio.Future[Any] | None] | None] = SimpleQueue()
        self.thread = threading.Thread(target=self._work, name="mediator-sqlite", daemon=True)
        self.thread.start()

    def call(self, job: Callable[[], T]) -> asyncio.Future[T]:
        future = asyncio.get_running_loop().create_future()
        self._jobs.put((job, future))
        return future

    def post(self, job: Callable[[], object]) -> None:
        self._jobs.put((job, None))

    def close(self) -> None:
        self._patience.cancelled = True
        self._jobs.put(None)

    def _work(self) -> None:
        for job, future in iter(self._jobs.get, None):
            outcome: tuple[Any, Exception | None]
            try:
                outcome = job(), None
            except Exception as error:
                outcome = None, error
            if future:
                with suppress(RuntimeError):  # the loop has closed
                    future.get_loop().call_soon_threadsafe(_settle, future, *outcome)
            del job, future, outcome
        self._disconnect()

    def _disconnect(self) -> None:
        if self._opened:
            self._opened[1].close()
            self._opened = None

    def _begin(self) -> Snapshot:
        before = self._watcher.version()
        if not self._opened or self._opened[0] != before.file:
            self._disconnect()
            connection = _connect(self._watcher.path, _LOCK_RETRY_SECONDS)
            connection.set_progress_handler(lambda: self._patience.is_over(), _STEPS_BETWEEN_CHECKS)
            self._opened = before.file, connection, Functions(connection)
        connection = self._opened[1]
        if not connection.in_transaction:
            connection.execute("BEGIN")
        connection.execute("PRAGMA schema_version").fetchall()  # the first read takes the snapshot
        return Snapshot(connection, before, self._watcher.version())

    def _begin_when_unlocked(self) -> Snapshot:
        waiting = Patience(_LOCK_SECONDS)
        while not self._patience.is_over():
            try:
                return self._begin()
            except sqlite3.Error as error:
                if not _is_busy(error) or waiting.is_over():
                    raise
        raise sqlite3.OperationalError("interrupted")

    @contextmanager
    def snapshot(self, patience: Patience) -> Iterator[Snapshot]:
        """For a job: a transaction, whose statements are interrupted when patience ends."""
        self._patience = patience
        try:
            yield self._begin_when_unlocked()
        except sqlite3.Error:
            if patience.is_over():
                raise DeadlineError("the query ran past its time limit") from None
            if self._opened and (cause := self._opened[2].error):
                raise cause from None
            raise
        finally:
            self._patience = Patience()
            if self._opened:
                self._opened[1].rollback()
                self._opened[2].forget()

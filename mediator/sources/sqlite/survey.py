"""What columns really hold. SQLite lets any of them hold anything, and others may write to the file."""

import sqlite3
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

from mediator.plan.catalogue import Field
from mediator.sources.sqlite.columns import Declaration
from mediator.terms.types import TERM

_CHECKS_JUDGED, _SLOW_CHECK_SECONDS, _MOST_TIME_IN_CHECKS = 5, 0.02, 0.05
_CALM_SECONDS = 60
_SIDE_BY_SIDE = 200
"""Columns in one statement, whose depth SQLite limits."""


def _groups(items: Sequence[Any]) -> Iterator[Sequence[Any]]:
    return (items[start : start + _SIDE_BY_SIDE] for start in range(0, len(items), _SIDE_BY_SIDE))


def _has_strays(connection: sqlite3.Connection, table: str, allowed: dict[Declaration, int]) -> bool:
    tests = [f"{column.bits} & {~bits}" for column, bits in allowed.items() if not column.enforced]
    queries = (f"SELECT 1 FROM {table} AS t WHERE {' OR '.join(x)} LIMIT 1" for x in _groups(tests))
    return any(connection.execute(query).fetchall() for query in queries)


def _found(connection: sqlite3.Connection, table: str, columns: list[Declaration]) -> Iterator[int]:
    for group in _groups(columns):
        items = ", ".join(f"group_concat(DISTINCT {column.bits})" for column in group)
        (row,) = connection.execute(f"SELECT {items} FROM {table} AS t")
        for column, listed in zip(group, row, strict=True):
            bits = 0 if listed else column.expected
            for number in listed.split(",") if listed else ():
                bits |= int(number)
            yield bits


def _schema(connection: sqlite3.Connection) -> set[tuple[str]]:
    return set(connection.execute("SELECT sql FROM sqlite_master UNION ALL SELECT * FROM pragma_encoding"))


class Survey:
    """What one catalogue takes to be true of a file."""

    def __init__(self, connection: sqlite3.Connection, version: object, previous: "Survey | None") -> None:
        self._version = version
        self._holds = True
        self._schema = _schema(connection)
        self._allowed: dict[str, dict[Declaration, int]] = {}
        self._lock = threading.Lock()
        self._checks: deque[tuple[float, float]] = deque(maxlen=_CHECKS_JUDGED)
        """When each of the latest began and ended."""
        self._changed_at: float = previous._changed_at if previous else time.monotonic()
        self._is_busy: bool = bool(previous and previous._is_busy and not previous._has_calmed())
        """Whether the file is written too often for checks to pay. Then nothing is assumed of its values."""

    def fields(self, connection: sqlite3.Connection, table: str, columns: list[Declaration]) -> list[Field]:
        found = {x: x.expected if x.enforced or not self._is_busy else 0 for x in columns}
        if not self._is_busy and _has_strays(connection, table, found):
            found = dict(zip(columns, _found(connection, table, columns), strict=True))
        self._allowed[table] = {x: bits for x, bits in found.items() if x.field(bits).type != TERM}
        return [column.field(bits) for column, bits in found.items()]

    def _has_calmed(self) -> bool:
        return self._is_busy and time.monotonic() > self._changed_at + _CALM_SECONDS

    def is_current(self, version: object) -> bool:
        """True if it certainly serves this version of the file."""
        return self._holds and version == self._version and not self._has_calmed()

    def confirm(self, connection: sqlite3.Connection, before: object, after: object) -> bool:
        """Whether it serves the connection's snapshot, which was taken between these two versions."""
        with self._lock:
            if self._holds and after != self._version:
                self._changed_at = time.monotonic()
                strays = (_has_strays(connection, *x) for x in self._allowed.items())
                self._holds = _schema(connection) == self._schema and not any(strays)
                self._version = before
                self._checks.append((self._changed_at, time.monotonic()))
                if self._checks_cost_too_much():
                    self._is_busy, self._holds = True, False
            return self._holds and not self._has_calmed()

    def _checks_cost_too_much(self) -> bool:
        lengths = [end - start for start, end in self._checks]
        if self._is_busy or len(lengths) < _CHECKS_JUDGED or min(lengths) < _SLOW_CHECK_SECONDS:
            return False
        return sum(lengths) > _MOST_TIME_IN_CHECKS * (self._checks[-1][1] - self._checks[0][0])

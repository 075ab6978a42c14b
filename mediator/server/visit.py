"""One request in progress."""

import asyncio
from contextvars import ContextVar
from random import getrandbits
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from mediator.config.model import EVERYTHING, Grant

if TYPE_CHECKING:
    from mediator.execute.journal import Entry


class User(NamedTuple):
    name: str
    grant: Grant = EVERYTHING
    operator: bool = False


class Visit:
    __slots__ = ("aborted", "cancelled", "entries", "id", "route", "start", "task", "user")

    def __init__(self, route: str) -> None:
        self.id = f"{getrandbits(64):016x}"
        self.route = route
        self.start = monotonic()
        self.task = asyncio.current_task()
        self.user: User | None = None
        self.entries: list[Entry] = []
        self.cancelled = self.aborted = False

    def cancel(self) -> None:
        if self.task and not self.cancelled:
            self.cancelled = True
            self.task.cancel()

    def summary(self) -> dict[str, object]:
        return {
            "request": self.id,
            "user": self.user and self.user.name,
            "route": self.route,
            "seconds": round(monotonic() - self.start, 4),
        }

    def work(self) -> dict[str, object]:
        """The rows read from each source, and the rows of the answers."""
        sources: dict[str, int] = {}
        for entry in self.entries:
            for name, rows in entry.reads.items():
                sources[name] = sources.get(name, 0) + rows
        return {"sources": sources, "rows": sum(entry.rows for entry in self.entries)}


visiting: ContextVar[Visit | None] = ContextVar("visit", default=None)

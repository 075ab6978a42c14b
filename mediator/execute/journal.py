"""What the queries of one request did, whichever route made them."""

from collections.abc import Callable
from contextvars import ContextVar

from mediator.execute.run import Reads


class Entry:
    __slots__ = ("reads", "rows", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        self.reads = Reads()
        self.rows = 0
        """Of the answer, so far."""


journal: ContextVar[Callable[[Entry], None] | None] = ContextVar("journal", default=None)
"""It is told of each query before any source is asked, and may refuse it."""


def begin(text: str) -> Entry:
    entry = Entry(text)
    if record := journal.get():
        record(entry)
    return entry

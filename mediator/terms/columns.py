"""Batches of terms in Arrow: what execution yields and the writers consume."""

from typing import NamedTuple

import pyarrow as pa

MOST_LISTED = 64
"""Up to this many rows, Python's lists beat the fixed cost of Arrow's kernels."""
MOST_ON_THE_LOOP = 2048
"""A batch of more rows is worked on in a thread, where Arrow leaves the event loop free for quick queries."""


class Texts(list[str | None]):
    """Stands in for a short string array, as far as the writers of solutions need one."""

    @property
    def null_count(self) -> int:
        return self.count(None)

    def to_pylist(self) -> "Texts":
        return self


class TermColumn(NamedTuple):
    kind: str | pa.Array
    """One `Term.kind` for all rows, or a string array with each row's."""
    text: pa.Array
    """A string array of `Term.text`, null where the variable is unbound."""
    plain: bool = False
    """Whether the text is known to hold no control character, quote, backslash, comma, `<`, `>` or `&`."""


class TermBatch(NamedTuple):
    columns: list[TermColumn]
    rows: int

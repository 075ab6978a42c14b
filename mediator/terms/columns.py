"""Batches of terms in Arrow: what execution yields and the writers consume."""

from itertools import chain
from typing import Any, NamedTuple

import pyarrow as pa

MOST_LISTED = 64
"""Up to this many rows, Python's lists beat the fixed cost of Arrow's kernels."""
MOST_ON_THE_LOOP = 2048
"""A batch of more rows is worked on in a thread, where Arrow leaves the event loop free for quick queries."""

_joined = chain.from_iterable


class Texts(list[str | None]):
    """Stands in for a short string array, as far as most writers need one."""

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


def kinds_of(column: TermColumn) -> list[str]:
    kind = column.kind
    return [kind] * len(column.text) if isinstance(kind, str) else kind.to_pylist()


def one_kind(kinds: Texts) -> Any:
    """As a `TermColumn` has them: just the one, if all are the same."""
    return kinds[0] if kinds.count(kinds[0]) == len(kinds) else kinds


def stacked(batches: list[TermBatch]) -> list[TermBatch]:
    """Batches of `Texts` as one, if that is still short: a writer's time goes by batches."""
    if (rows := sum([batch.rows for batch in batches])) > MOST_LISTED:
        return batches
    columns = []
    for parts in zip(*[batch.columns for batch in batches], strict=True):
        _, texts, plains = zip(*parts, strict=True)
        kind = one_kind(Texts(_joined(map(kinds_of, parts))))
        columns.append(TermColumn(kind, Texts(_joined(texts)), all(plains)))
    return [TermBatch(columns, rows)]


def in_arrow(batch: TermBatch) -> TermBatch:
    """For a reader that takes no `Texts`."""

    def array(part: Any) -> Any:
        return pa.array(part, pa.string()) if isinstance(part, Texts) else part

    return TermBatch([TermColumn(array(x.kind), array(x.text), x.plain) for x in batch.columns], batch.rows)

"""Batches of terms in Arrow: what execution yields and the writers consume."""

from typing import NamedTuple

import pyarrow as pa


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

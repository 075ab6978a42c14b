"""Which reply a blank node is from. An endpoint's labels mean nothing from one reply to the next."""

from collections.abc import Sequence
from secrets import token_hex

import pyarrow as pa
import pyarrow.compute as pc

from mediator.plan.scalars import Column
from mediator.terms.columns import TermBatch
from mediator.terms.term import BLANK
from mediator.terms.types import TERM

_REPLY_LENGTH = 16


def new_reply() -> str:
    """The start of the labels of one reply's blank nodes."""
    return token_hex(_REPLY_LENGTH // 2)


def has_blank_nodes(batch: TermBatch) -> bool:
    return any(
        x.kind == BLANK and x.text.null_count < batch.rows
        if isinstance(x.kind, str)
        else pc.equal(x.kind, BLANK).true_count
        for x in batch.columns
    )


def blank_rows(batch: pa.RecordBatch, header: Sequence[Column]) -> tuple[pa.Array, str] | None:
    """Which rows of a batch have blank nodes, and how its packed blank nodes start."""
    found: tuple[pa.Array, str] | None = None
    for column, known in zip(batch.columns, header, strict=True):
        if known.type == TERM and (blank := pc.starts_with(column, BLANK).fill_null(False)).true_count:
            start = column.filter(blank)[0].as_py()[: len(BLANK) + 1 + _REPLY_LENGTH]
            found = (pc.or_(found[0], blank) if found else blank, start)
    return found

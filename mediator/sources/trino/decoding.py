"""Trino's pages of JSON as Arrow. Dates and times arrive as numbers, and bytes as Base64."""

import asyncio
from base64 import b64decode
from collections.abc import AsyncGenerator, Callable, Sequence
from typing import Any

import pyarrow as pa

from mediator.native.sql.trino_values import AS_NUMBER
from mediator.sources.source import BATCH_ROWS, record_batch, transposed
from mediator.sources.trino.client import Page
from mediator.terms.columns import MOST_ON_THE_LOOP
from mediator.terms.types import DATE, Type

_READERS: dict[str, Callable[[Any], Any]] = {"double": float, "binary": b64decode}  # NaN is a text in JSON


def counted_in(type: Type) -> pa.DataType:
    """What Arrow keeps a date or a time in."""
    return pa.int32() if type == DATE else pa.int64()


def _array(values: Sequence[Any], type: Type) -> pa.Array:
    if type.name in AS_NUMBER:
        return pa.array(values, counted_in(type)).view(type.arrow)
    if type.name == "decimal":
        return pa.array(values, pa.string()).cast(type.arrow)
    if read := _READERS.get(type.name):
        values = [x if x is None else read(x) for x in values]
    return pa.array(values, type.arrow)


def _batch(rows: Sequence[Any], types: Sequence[Type]) -> pa.RecordBatch:
    return record_batch(list(map(_array, transposed(rows), types)))


async def batches_of(page: Page, types: Sequence[Type]) -> AsyncGenerator[pa.RecordBatch, None]:
    rows = page.get("data") or ()
    for start in range(0, len(rows), BATCH_ROWS):
        some = rows[start : start + BATCH_ROWS]
        yield (
            await asyncio.to_thread(_batch, some, types)
            if len(some) > MOST_ON_THE_LOOP
            else _batch(some, types)
        )

"""Rows from SQLite as Arrow."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from mediator.native.sql.sqlite_values import REAL_DIGITS, release
from mediator.sources.source import record_batch, transposed
from mediator.terms.lexical import format_value
from mediator.terms.types import NUMERIC, TIMESTAMP, Type

_FEW_ROWS = 16  # up to here, Python beats the fixed cost of a cast


def _array(values: Sequence[Any], type: Type) -> pa.Array:
    name = type.name
    if name in ("int", "text", "term", "binary") or (name == "double" and "NaN" not in values):
        return pa.array(values, type.arrow)
    if len(values) > _FEW_ROWS:
        if name in ("date", "timestamp", "instant"):
            zoneless = type if name == "date" else TIMESTAMP
            return pa.array(values, pa.string()).cast(zoneless.arrow).view(type.arrow)
        if name == "bool" or (name == "decimal" and type.digits <= REAL_DIGITS):
            return pa.array(values, pa.float64()).cast(type.arrow)
    released = [None if value is None else release(value, type) for value in values]
    if type == NUMERIC:
        released = [None if value is None else format_value(value, type) for value in released]
    return pa.array(released, type.arrow)


def from_rows(rows: Sequence[Any], types: Sequence[Type]) -> pa.RecordBatch:
    return record_batch(list(map(_array, transposed(rows), types)))

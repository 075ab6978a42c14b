"""Rows from PostgreSQL as Arrow. Dates and times arrive as numbers, and bytes as hex."""

from collections.abc import Callable, Sequence
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Any

import pyarrow as pa

from mediator.sources.source import record_batch
from mediator.terms.types import Type

_ON_THE_WIRE = {
    "date": pa.int32(),
    **dict.fromkeys(("time", "timestamp", "instant"), pa.int64()),
    "binary": pa.string(),
}


_FIRST_DAY, _EPOCH = date(1970, 1, 1).toordinal(), datetime(1970, 1, 1)
_LAST_MIDNIGHT = datetime(9999, 12, 31)  # so that 24:00 overflows
_AS_VALUE: dict[str, Callable[[Any], Any]] = {
    "date": lambda days: date.fromordinal(_FIRST_DAY + days),
    "time": lambda microseconds: (_LAST_MIDNIGHT + timedelta(0, 0, microseconds)).time(),
    **dict.fromkeys(("timestamp", "instant"), lambda microseconds: _EPOCH + timedelta(0, 0, microseconds)),
    "binary": bytes.fromhex,
}


@lru_cache(1024)
def _readers(types: tuple[Type, ...]) -> list[tuple[int, Callable[[Any], Any]]]:
    return [(place, _AS_VALUE[type.name]) for place, type in enumerate(types) if type.name in _AS_VALUE]


def as_values(records: list[Any], types: tuple[Type, ...]) -> list[Sequence[Any]] | None:
    """None if a value is beyond what Python's own types hold."""
    if not (readers := _readers(types)):
        return records
    rows = list(map(list, records))
    try:
        for row in rows:
            for place, read in readers:
                if row[place] is not None:
                    row[place] = read(row[place])
    except (OverflowError, ValueError):
        return None
    return list(rows)


def _finish(array: pa.Array, type: Type) -> pa.Array:
    if type.name == "binary":
        return pa.array([x if x is None else bytes.fromhex(x) for x in array.to_pylist()], type.arrow)
    return array.view(type.arrow) if type.name in _ON_THE_WIRE else array


def from_records(records: Sequence[Any], types: Sequence[Type]) -> pa.RecordBatch:
    columns = zip(zip(*records, strict=True), types, strict=False)
    return record_batch(
        [_finish(pa.array(values, _ON_THE_WIRE.get(x.name) or x.arrow), x) for values, x in columns]
    )


def from_csv(data: bytes, types: Sequence[Type]) -> pa.RecordBatch:
    """Whole rows of COPY's CSV, in which NULL is nothing and the empty text is quoted."""
    from pyarrow import csv

    names = [f"c{place}" for place in range(len(types))]
    # A row of NULLs in front, lest a first value that starts with U+FEFF be taken for a byte order mark.
    table = csv.read_csv(
        pa.py_buffer(b"," * (len(types) - 1) + b"\n" + data),
        csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + len(types)),
        csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        csv.ConvertOptions(
            check_utf8=False,
            column_types={
                name: _ON_THE_WIRE.get(x.name) or x.arrow for name, x in zip(names, types, strict=True)
            },
            null_values=[""],
            true_values=["t"],
            false_values=["f"],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )
    return record_batch(
        [_finish(x.combine_chunks().slice(1), type) for x, type in zip(table.columns, types, strict=True)]
    )

"""Rows of MySQL's text protocol as Arrow. A date or time that RDF can't hold becomes NULL."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any

import pyarrow as pa

from mediator.sources.source import record_batch, transposed
from mediator.terms.lexical import format_value
from mediator.terms.types import NUMERIC, TIMESTAMP, Type

_FEW_ROWS = 16  # up to here, Python beats the fixed cost of a cast
_PARSERS: dict[str, Callable[[str], Any]] = {
    "bool": lambda text: text != "0",
    "int": int,
    "decimal": Decimal,
    "numeric": lambda text: format_value(text, NUMERIC),
    "double": float,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "timestamp": datetime.fromisoformat,
    "instant": lambda text: datetime.fromisoformat(text).replace(tzinfo=UTC),
}


def _parsed(text: str | None, type: Type) -> Any:
    try:
        return None if text is None else _PARSERS[type.name](text)
    except ValueError:
        if type.is_number:
            raise
        return None


def _array(values: Sequence[Any], type: Type) -> pa.Array:
    if type.name not in _PARSERS:
        return pa.array(values, type.arrow)
    if len(values) > _FEW_ROWS and type.name not in ("numeric", "time"):
        with suppress(pa.ArrowInvalid):
            zoneless = TIMESTAMP if type.name == "instant" else type
            return pa.array(values, pa.string()).cast(zoneless.arrow).view(type.arrow)
    return pa.array([_parsed(text, type) for text in values], type.arrow)


def from_rows(rows: Sequence[Any], types: Sequence[Type]) -> pa.RecordBatch:
    return record_batch(list(map(_array, transposed(rows), types)))


def as_values(rows: Sequence[Any], types: Sequence[Type]) -> list[Sequence[Any]]:
    parsed = [(place, type) for place, type in enumerate(types) if type.name in _PARSERS]
    values = list(map(list, rows))
    for row in values:
        for place, type in parsed:
            row[place] = _parsed(row[place], type)
    return list(values)

"""Documents become rows: arrays are unnested, and what the server could not decide is tested."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mediator.errors import LimitError
from mediator.native.mongodb.evaluation import evaluator
from mediator.native.mongodb.filters import ODD, Recheck
from mediator.native.mongodb.query import PART, MongoQuery, Reader
from mediator.native.mongodb.tables import Document
from mediator.plan import scalars as s
from mediator.plan.parameters import Arguments
from mediator.plan.scalars import Column, Op, Scalar
from mediator.sources.mongodb.columns import Documents, Values, read
from mediator.sources.mongodb.packed import Packed
from mediator.sources.mongodb.terms import computed_array
from mediator.sources.source import BATCH_ROWS, record_batch
from mediator.terms.types import NUMERIC

_MOST_COMBINATIONS = 2.0**62


class KeyChangedError(Exception):
    """A field of a unique index, which the argument names, has a value of a new kind."""


def _computed(scalar: Scalar, arrays: Mapping[Column, pa.Array], rows: int, arguments: Arguments) -> pa.Array:
    if isinstance(scalar, Column):
        return arrays[scalar]
    if not isinstance(scalar, Op):
        return computed_array([arguments.value(scalar)] * rows, scalar.type)
    if scalar.name == "bound":
        return _computed(scalar.args[0], arrays, rows, arguments).is_valid()
    columns = s.in_order(scalar.columns)
    evaluate = evaluator(scalar, {column: place for place, column in enumerate(columns)}, arguments)
    lists = [_python(arrays[column], column) for column in columns]
    inputs = list(zip(*lists, strict=True)) if lists else [()] * rows
    results = {row: evaluate(row) for row in set(inputs)}
    return computed_array([results[row] for row in inputs], scalar.type)


def _python(array: pa.Array, column: Column) -> list[Any]:
    values: list[Any] = array.to_pylist()
    return [x and Decimal(x) for x in values] if column.type == NUMERIC else values


def _passing(
    tests: Sequence[Scalar], arrays: Mapping[Column, pa.Array], rows: int, arguments: Arguments
) -> pa.Array:
    return reduce(pc.and_, (_computed(test, arrays, rows, arguments) for test in tests)).fill_null(False)


def _has_odd(documents: Documents) -> bool:
    if not isinstance(documents, Packed):
        return any(document[ODD] for document in documents)
    flags = documents.column([ODD])
    return flags is None or "bool" not in flags.by_kind or bool(flags.by_kind["bool"].values.true_count)


def _is_decided(recheck: Recheck, values: Mapping[Column, Values], documents: Documents) -> bool:
    tested = s.args_of(recheck.condition, "bound")
    if tested and isinstance(tested[0], Column):
        return not values[tested[0]].array.null_count
    return (
        recheck.exact is not None
        and all(values[x].counts is None and values[x].kinds <= kinds for x, kinds in recheck.exact.items())
        and not (recheck.flagged and _has_odd(documents))
    )


def _narrowed(column: Column, values: Values, tests: Sequence[Scalar], arguments: Arguments) -> Values:
    """An array's elements are tested before they are combined with those of others."""
    assert values.counts is not None
    kept = _passing(tests, {column: values.array}, len(values.array), arguments)
    counts = np.add.reduceat(
        kept.to_numpy(zero_copy_only=False), values.counts.cumsum() - values.counts, dtype=np.int64
    )
    return Values(values.array.filter(kept), values.kinds, counts)


def _combinations(values: Mapping[Column, Values]) -> Iterator[tuple[dict[Column, pa.Array], int]]:
    """A batch at a time, as a few arrays in one document can make very many."""
    counts = [own.counts for own in values.values() if own.counts is not None]
    if np.prod(counts, axis=0, dtype=float).sum() > _MOST_COMBINATIONS:
        raise LimitError("the arrays of a document have too many combinations to be read")
    sizes = np.prod(counts, axis=0)
    ends = sizes.cumsum()
    for start in range(0, int(ends[-1]), BATCH_ROWS):
        rows = np.arange(start, min(start + BATCH_ROWS, ends[-1]))
        documents = np.searchsorted(ends, rows, "right")
        rest = rows - (ends - sizes)[documents]
        arrays = {}
        for column, (array, _, own) in values.items():
            places = documents
            if own is not None:
                rest, places = np.divmod(rest, own[documents])
                places += (own.cumsum() - own)[documents]
            arrays[column] = array.take(pa.array(places))
        yield arrays, len(rows)


def _rows(
    reader: Reader, documents: Documents, known: dict[Any, Values], arguments: Arguments
) -> Iterator[pa.RecordBatch]:
    values: dict[Column, Values] = {}
    for column, place in reader.places.items():
        if (found := known.get(key := (id(place), column.type.name))) is None:
            found = known[key] = read(documents, place, column.type)
            if place.only and not found.kinds <= place.only:
                raise KeyChangedError(str(place.path))
        values[column] = found
    tests = [x.condition for x in reader.rechecks if not _is_decided(x, values, documents)]
    lists = [column for column, found in values.items() if found.counts is not None]
    for column in lists:
        if own := [test for test in tests if test.columns == column.columns]:
            values[column] = _narrowed(column, values[column], own, arguments)
            tests = [test for test in tests if test not in own]
    for arrays, rows in (
        _combinations(values) if lists else [({x: y.array for x, y in values.items()}, len(documents))]
    ):
        if tests:
            kept = _passing(tests, arrays, rows, arguments)
            if not (rows := kept.true_count):
                continue
            arrays = {column: array.filter(kept) for column, array in arrays.items()}
        yield record_batch([_computed(output, arrays, rows, arguments) for output in reader.outputs])


def batches(query: MongoQuery, documents: Documents, arguments: Arguments) -> Iterator[pa.RecordBatch]:
    parts: Mapping[int, Documents] = {0: documents}
    if len(query.readers) > 1:
        assert not isinstance(documents, Packed)
        parts = by_part = defaultdict[int, list[Document]](list)
        for document in documents:
            by_part[document[PART]].append(document)
    small: list[pa.RecordBatch] = []
    for number, own in parts.items():
        known: dict[Any, Values] = {}
        for batch in (
            batch for reader in query.readers[number] for batch in _rows(reader, own, known, arguments)
        ):
            small.append(batch)
            if sum(map(len, small)) * 2 > BATCH_ROWS:
                yield _joined(small)
                small = []
    if small:
        yield _joined(small)


def _joined(parts: list[pa.RecordBatch]) -> pa.RecordBatch:
    return pa.concat_batches(parts) if len(parts) > 1 else parts[0]

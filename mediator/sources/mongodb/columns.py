"""A column's values in a batch of documents."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias

import bson
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from bson import DBRef, ObjectId
from numpy.typing import NDArray

from mediator.native.mongodb.paths import Step, Wildcard
from mediator.native.mongodb.tables import Document, Place
from mediator.native.mongodb.values import Reading
from mediator.sources.mongodb.packed import Packed
from mediator.sources.mongodb.terms import CODEC, KIND_OF, spelt, to_array
from mediator.terms.types import TERM, TEXT, Type

Counts: TypeAlias = NDArray[np.int64]
Documents: TypeAlias = list[Document] | Packed
"""Packed only where every column `is_packable`."""

_FEW_VALUES = 100
_NONE = None.__class__


class Values(NamedTuple):
    array: pa.Array
    kinds: frozenset[str]
    counts: Counts | None = None
    """How many of them each document has. None stands for one each, and that no array was met."""


def as_document(value: Any) -> Document | None:
    return value if isinstance(value, dict) else value.as_doc() if isinstance(value, DBRef) else None


def _entered(values: Iterable[Any]) -> list[Any]:
    return [element for value in values for element in (value if isinstance(value, list) else (value,))]


def _step(values: list[Any], step: Step) -> list[Any]:
    if isinstance(step, int):
        return [x[step] for x in values if isinstance(x, list) and -len(x) <= step < len(x)]
    if step is Wildcard.ELEMENTS:
        return _entered(values)
    if step is Wildcard.MEMBERS:
        return _entered(list(found.values()) if (found := as_document(x)) is not None else x for x in values)
    named = [found[step] for x in _entered(values) if (found := as_document(x)) and step in found]
    return named + _step(values, int(step)) if step.isascii() and step.isdigit() and len(step) < 10 else named


def _follow(document: Document, steps: Sequence[Step]) -> list[Any]:
    values = [document]
    for step in steps:
        values = _step(values, step)
    return values if steps[-1] is Wildcard.ELEMENTS else _entered(values)


def _direct(documents: list[Document], names: Sequence[Any]) -> list[Any] | None:
    """Each document's value, unless there is anything but documents on the way."""
    name = names[0]
    values = [document.get(name) for document in documents]
    try:
        for name in names[1:]:
            values = [None if value is None else value.get(name) for value in values]
    except AttributeError:
        return None
    return values


def _identities(documents: list[Document], place: Place) -> Values:
    """An `_id` may be of any type, even a document, so it is spelt as it is stored."""
    *start, _ = place.path.steps
    texts: list[str | None] = []
    for document in (_direct(documents, start) or []) if start else documents:
        if document is None:
            texts.append(None)
            continue
        own = document.get("_id")
        text = (
            str(own)
            if isinstance(own, ObjectId)
            else "b" + bson.encode({"": own}, codec_options=CODEC)[4:].hex()
        )
        texts.append("_".join((text, *(str(document.get(name) or 0) for name in place.identity or ()))))
    return Values(pa.array(texts, pa.string()), frozenset({"string"}))


def _converted(values: list[Any], classes: set[type], place: Place, type: Type) -> Values:
    classes.discard(_NONE)
    kinds = frozenset([KIND_OF[own] for own in classes if own in KIND_OF])
    return Values(to_array(values, classes, type, place.reading, place.label), kinds)


def _distinct(array: pa.Array, lengths: Counts) -> tuple[pa.Array, Counts]:
    """Of each run of values the distinct ones, or a null for none."""
    if len(array) + len(lengths) <= _FEW_VALUES:
        texts = iter(array.to_pylist())
        runs = [[x for x in dict.fromkeys(islice(texts, n)) if x is not None] or [None] for n in lengths]
        return pa.array(chain.from_iterable(runs), array.type), np.array(list(map(len, runs)), np.int64)
    owners = np.repeat(np.arange(len(lengths)), lengths)
    codes = array.dictionary_encode().indices.fill_null(-1).to_numpy()
    kept = np.flatnonzero(codes >= 0)
    kept = np.sort(kept[np.unique(owners[kept] * len(array) + codes[kept], return_index=True)[1]])
    found = np.bincount(owners[kept], minlength=len(lengths))
    counts = np.maximum(found, 1)
    places = np.full(counts.sum(), -1)
    places[np.repeat(found > 0, counts)] = kept
    return array.take(pa.array(places, mask=places < 0)), counts


def is_packable(place: Place, type: Type) -> bool:
    """Whether a `Packed` batch is likely to give the column."""
    path = place.path
    is_named = path.dotted and not any(name.isdigit() for name in path.names)
    return bool(is_named) and place.identity is None and type in (TERM, TEXT)


def _read_packed(documents: Packed, place: Place, type: Type) -> Values:
    found = documents.column(place.path.names)
    if found is None or ("double" in found.by_kind and place.reading is Reading.DECIMAL):
        return read(documents.documents, place, type)
    parts = [spelt(*x, kind, type, place.reading, place.label) for kind, x in found.by_kind.items()]
    texts = reduce(pc.coalesce, parts) if parts else pa.nulls(found.total, pa.string())
    if found.lengths is None:
        return Values(texts, frozenset(found.by_kind))
    texts, counts = _distinct(texts, found.lengths)
    return Values(texts, frozenset(found.by_kind), counts)


def read(documents: Documents, place: Place, type: Type) -> Values:
    """Each document's distinct values, or a null if it has none."""
    if isinstance(documents, Packed):
        return _read_packed(documents, place, type)
    if place.identity is not None:
        return _identities(documents, place)
    if (values := _direct(documents, place.path.steps) if place.path.dotted else None) is None:
        lists = [_follow(document, place.path.steps) for document in documents]
    elif list in (classes := {value.__class__ for value in values}):
        lists = [value if value.__class__ is list else [value] for value in values]
    else:
        return _converted(values, classes, place, type)
    elements = list(chain.from_iterable(lists))
    array, kinds, _ = _converted(elements, {element.__class__ for element in elements}, place, type)
    array, counts = _distinct(array, np.fromiter(map(len, lists), np.int64, len(lists)))
    return Values(array, kinds, counts)

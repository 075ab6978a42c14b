"""A column's values in a batch of documents."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

import bson
import numpy as np
import pyarrow as pa
from bson import DBRef, ObjectId

from mediator.native.mongodb.paths import Path, Step, Wildcard
from mediator.native.mongodb.tables import Document, Place
from mediator.sources.mongodb.terms import CODEC, KIND_OF, to_array
from mediator.terms.types import Type

_NONE = None.__class__


class Values(NamedTuple):
    array: pa.Array
    kinds: frozenset[str]
    counts: "np.ndarray[Any, Any] | None" = None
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


def _lists(documents: list[Document], values: list[Any] | None, path: Path) -> list[list[Any]]:
    if values is None:
        return [_follow(document, path.steps) for document in documents]
    return [value if value.__class__ is list else [value] for value in values]


def read(documents: list[Document], place: Place, type: Type) -> Values:
    """Each document's distinct values, or a null if it has none."""
    if place.identity is not None:
        return _identities(documents, place)
    values = _direct(documents, place.path.steps) if place.path.dotted else None
    if values is not None and list not in (classes := {value.__class__ for value in values}):
        return _converted(values, classes, place, type)
    lists = _lists(documents, values, place.path)
    elements = [element for own in lists for element in own]
    array, kinds, _ = _converted(elements, {element.__class__ for element in elements}, place, type)
    texts, kept, counts = iter(array.to_pylist()), list[str | None](), []
    for own in lists:
        distinct = dict.fromkeys(islice(texts, len(own)))
        distinct.pop(None, None)
        kept += distinct or (None,)
        counts.append(len(distinct) or 1)
    return Values(pa.array(kept, type.arrow), kinds, np.array(counts, np.int64))

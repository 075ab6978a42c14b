"""A line of JSON Lines as a document."""

from pathlib import Path
from typing import Any

import orjson

from mediator.errors import DataError
from mediator.modeling.corpus.document import Document, place_in

_TEXT = ("abstract", "summary", "description", "text", "body", "content", "contents")
_IDS = ("id", "_id", "identifier")
_DATES = ("date", "published", "created")
_LABELS = ("subject", "subjects", "label", "labels")


def record(line: bytes, path: Path, number: int) -> Document:
    place = place_in(path, number)
    try:
        value = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        raise DataError(f"{place}: not JSON: {error.msg}") from None
    if not isinstance(value, dict):
        raise DataError(f'{place}: expected an object, such as {{"id": "1", "text": "..."}}')
    fields = {name.strip().lower(): content for name, content in value.items()}
    if not any(name in fields for name in (*_TEXT, "title")):
        raise DataError(f"{place}: the record has none of the fields title, {', '.join(_TEXT)}")
    return Document(
        "\n\n".join(text for name in _TEXT for text in _texts(fields.get(name))),
        " ".join(" ".join(_first(fields, "title")).split()),
        id=" ".join(_first(fields, *_IDS)),
        path=path,
        line=number,
        url="".join(_first(fields, "url")[:1]),
        date="".join(_first(fields, *_DATES)[:1]),
        labels=_first(fields, *_LABELS),
    )


def _first(fields: dict[str, Any], *names: str) -> tuple[str, ...]:
    return next((texts for name in names if (texts := _texts(fields.get(name)))), ())


def _texts(value: object) -> tuple[str, ...]:
    if isinstance(value, dict) and len(value) == 1:  # as MongoDB exports ids and dates
        value = list(value.values())
    values = value if isinstance(value, list) else [value]
    return tuple(
        text for each in values if isinstance(each, str | int | float) and (text := str(each).strip())
    )

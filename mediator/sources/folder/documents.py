"""The rows of JSON and JSON Lines files."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from mediator.sources.folder.files import File
from mediator.sources.folder.paths import Path

_BATCH = 16_384
_SPACE = re.compile(r"[ \t\r\n]*")
_SEPARATOR = re.compile(r"[ \t\r\n]*([,\]]?)[ \t\r\n]*")
_UNDECODED = re.compile("[\udc80-\udcff]")


class Fraction(float):
    """A number that is not an integer, with the spelling that the file gives it."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text


_decode = json.JSONDecoder(parse_float=Fraction).raw_decode


def _skip(text: str, place: int) -> int:
    space = _SPACE.match(text, place)
    return space.end() if space else place


def _rows(text: str, iterator: Path | None) -> Iterator[Any]:
    """Of the documents in a text. An array of rows is never in memory as a whole, other than as text."""
    place = _skip(text, 0)
    while place < len(text):
        if text[place] == "[" and (iterator is None or iterator.steps == (...,)):
            place = _skip(text, place + 1)
            closed = text.startswith("]", place)
            place += closed
            while not closed:
                row, place = _decode(text, place)
                yield row
                if not ((separator := _SEPARATOR.match(text, place)) and separator[1]):
                    raise json.JSONDecodeError("Expecting ',' or ']'", text, _skip(text, place))
                place, closed = separator.end(), separator[1] == "]"
        else:
            document, place = _decode(text, place)
            yield from iterator.find(document) if iterator else [document]
        place = _skip(text, place)


def _all_rows(file: File, iterator: Path | None) -> Iterator[Any]:
    with file.text() as stream:
        for line, text in enumerate(stream if file.format == "jsonl" else [stream.read()], 1):
            if not text.isascii() and (wrong := _UNDECODED.search(text)):
                raise file.encoding_error(line + text.count("\n", 0, wrong.start()))
            if file.format == "json" and _skip(text, 0) == len(text):
                raise file.error("the file is empty; with no rows, it holds []")
            try:
                yield from _rows(text, iterator)
            except json.JSONDecodeError as error:
                cause = f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
                if file.format == "jsonl":
                    raise file.error(f"{cause}; in JSON Lines, each line is a whole value", line) from None
                raise file.error(cause, error.lineno) from None
            except RecursionError:
                raise file.error("the JSON is nested too deeply") from None
            except ValueError:
                raise file.error("an integer has more than 4,300 digits") from None


def batches(file: File, iterator: Path | None) -> Iterator[list[Any]]:
    """With no iterator, the rows are the documents, or the elements of those that are arrays."""
    rows = _all_rows(file, iterator)
    while batch := list(islice(rows, _BATCH)):
        yield batch


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def keys_in(value: Any, prefix: str = "") -> Iterator[str]:
    """The dotted paths that lead somewhere."""
    if isinstance(value, list):
        for element in value[:10]:
            yield from keys_in(element, prefix)
    elif isinstance(value, dict):
        for key, member in value.items():
            yield prefix + key
            yield from keys_in(member, f"{prefix}{key}.")

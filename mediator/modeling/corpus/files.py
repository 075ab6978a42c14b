"""The documents in files and folders, one at a time."""

import bz2
import codecs
import gzip
import lzma
import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any, TypeAlias

from mediator.errors import DataError, MediatorError
from mediator.mapping.files import NOT_UTF8
from mediator.modeling.corpus.document import MOST_CHARACTERS, TOO_LONG, Document, place_in
from mediator.modeling.corpus.records import record

Report: TypeAlias = Callable[[str], None]
"""Takes the place of a document that can't be read, with the cause."""

_OPENERS: dict[str, Callable[[Path], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_FORMATS = {
    **dict.fromkeys((".txt", ".text", ".rst"), "text"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".jsonl", ".ndjson"), "records"),
    ".xml": "wiki",
    **dict.fromkeys(
        (".pdf", ".doc", ".docx", ".odt", ".rtf", ".epub", ".json", ".zip", ".tar", ".7z", ".zst"), "other"
    ),
}


def refuse(problem: str) -> None:
    """The `Report` that stops at the first problem."""
    raise MediatorError(problem)


def read_documents(paths: Iterable[Path], report: Report) -> Iterator[Document]:
    """What can't be read is reported, and the rest goes on."""
    for path in dict.fromkeys(file for named in paths for file in _files(named, report)):
        try:
            for document in _documents(path, report):
                if len(document.text) > MOST_CHARACTERS:
                    report(f"{document.place}: {TOO_LONG}")
                else:
                    yield document
        except DataError as error:
            report(str(error))
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            report(f"{path}: can't be read: {getattr(error, 'strerror', None) or error}")


def _files(path: Path, report: Report) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for folder, folders, names in os.walk(
        path, onerror=lambda error: report(f"{error.filename}: {error.strerror}")
    ):
        folders[:] = sorted(name for name in folders if name[0] != ".")
        yield from (Path(folder, name) for name in sorted(names) if name[0] != "." and _format(Path(name)))


def _format(path: Path) -> str | None:
    name = Path(path.stem) if path.suffix.lower() in _OPENERS else path
    return _FORMATS.get(name.suffix.lower().partition("-")[0])  # a part of a dump ends in .xml-p1p41242


def _documents(path: Path, report: Report) -> Iterator[Document]:
    format = _format(path) or "text"
    if format == "other":
        raise DataError(
            f"{path}: this format is not read; save it as text, Markdown, HTML or JSON Lines (.jsonl)"
        )
    with _opened(path) as stream:
        if format == "wiki":
            from mediator.modeling.corpus.mediawiki import pages

            yield from pages(stream, path)
        elif format == "records":
            yield from _records(stream, path, report)
        else:
            yield _whole_file(stream, path, format)


def _opened(path: Path) -> Any:
    if str(path) == "-":
        return nullcontext(sys.stdin.buffer)
    return _OPENERS[path.suffix.lower()](path) if path.suffix.lower() in _OPENERS else path.open("rb")


def _records(stream: IO[bytes], path: Path, report: Report) -> Iterator[Document]:
    for number, line in enumerate(iter(lambda: stream.readline(MOST_CHARACTERS + 1), b""), 1):
        if number == 1 and line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise DataError(f"{path}: {NOT_UTF8}")
        if len(line) > MOST_CHARACTERS:
            report(f"{place_in(path, number)}: {TOO_LONG}")
            while line and not line.endswith(b"\n"):
                line = stream.readline(MOST_CHARACTERS)
        elif line := line.removeprefix(codecs.BOM_UTF8).strip():
            try:
                yield record(line, path, number)
            except DataError as error:
                report(str(error))


def _whole_file(stream: IO[bytes], path: Path, format: str) -> Document:
    data = stream.read(MOST_CHARACTERS + 1)
    if len(data) > MOST_CHARACTERS:
        raise DataError(f"{path}: {TOO_LONG}")
    try:
        text = data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        raise DataError(f"{place_in(path, len(data[: error.start + 1].splitlines()))}: {NOT_UTF8}") from None
    if "\0" in text:
        raise DataError(f"{path}: {NOT_UTF8}")
    if format == "text":
        return Document(text, path=path)
    from mediator.modeling.corpus.markup import from_html, from_markdown

    title, text = from_html(text) if format == "html" else from_markdown(text)
    return Document(text, title, path=path)

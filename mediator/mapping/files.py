"""Opening users' files, and naming places in them."""

import gzip
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import IO, NamedTuple, TypeAlias, cast

from mediator.errors import MappingError

Refusal: TypeAlias = Callable[[str], MappingError]
"""Makes the error for a cause, at a place that the caller knows."""

NOT_UTF8 = "the text is not UTF-8; save the file as UTF-8"


class Place(NamedTuple):
    path: Path
    line: int
    part: str = ""
    """The triples map, in the words of the file's language."""

    def __str__(self) -> str:
        return f"{self.path}, line {self.line}" + (f", {self.part}" if self.part else "")

    def error(self, cause: str) -> MappingError:
        return MappingError(f"{self}: {cause}")


def extension(path: Path) -> str:
    """The extension in lower case, looking past `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield cast(IO[bytes], stream)
    except (OSError, EOFError, zlib.error) as error:
        raise MappingError(f"{path}: can't be read: {getattr(error, 'strerror', None) or error}") from None


@contextmanager
def open_text(path: Path, encoding: str = "utf-8-sig", newline: str | None = None) -> Iterator[IO[str]]:
    """Bad bytes become lone surrogates, so that the reader can name their line."""
    with open_bytes(path) as stream, TextIOWrapper(stream, encoding, "surrogateescape", newline) as text:
        yield text


def read_text(path: Path) -> str:
    with open_text(path) as stream:
        text = stream.read()
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise Place(path, text.count("\n", 0, error.start) + 1).error(NOT_UTF8) from None
    return text

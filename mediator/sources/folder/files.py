"""Finds the files that mappings name, in one folder and nowhere else, and opens them as text."""

import bz2
import gzip
import io
import json
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import pyarrow as pa

from mediator.errors import MappingError, suggest
from mediator.sources.sql.tables import identifier
from mediator.sources.stamps import Stamp, stamp

FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv", ".txt"), "csv"),
    **dict.fromkeys((".json", ".geojson", ".jsonld"), "json"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
}
_OPENERS: dict[str, Callable[[Path], Any]] = {
    "": lambda path: path.open("rb"),
    ".gz": gzip.open,
    ".gzip": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: io.BufferedReader(pa.CompressedInputStream(str(path), "zstd")),
}
_USUAL_COMPRESSION = 5


def _split(name: str) -> tuple[str, str, str]:
    """The stem, and the suffixes of the format and of the compression."""
    stem, suffixes = name, []
    for known in (_OPENERS, FORMATS):
        suffix = stem[stem.rfind(".") :].lower()
        suffixes.append(suffix if suffix in known else "")
        stem = stem[: len(stem) - len(suffixes[-1])]
    return stem, suffixes[1], suffixes[0]


@dataclass(frozen=True)
class File:
    folder: Path
    """With no symbolic link in it."""
    name: str
    encoding: str | None = None
    """As a mapping states it."""

    @property
    def path(self) -> Path:
        return self.folder / self.name

    @property
    def stem(self) -> str:
        return _split(self.name.rpartition("/")[2])[0]

    @property
    def extension(self) -> str:
        return _split(self.name)[1]

    @property
    def compression(self) -> str:
        return _split(self.name)[2]

    @property
    def format(self) -> str:
        return FORMATS[self.extension]

    def error(self, cause: str, line: int | None = None) -> MappingError:
        return MappingError(f"{self.name}{f', line {line}' if line else ''}: {cause}")

    def encoding_error(self, line: int | None) -> MappingError:
        fix = "save the file as UTF-8, or state its encoding in the mapping"
        return self.error(f"the text is not {self.encoding or 'UTF-8'}; {fix}", line)

    def stamp(self) -> Stamp:
        try:
            return stamp(self.path)
        except OSError as error:
            raise self.error(error.strerror or str(error)) from None

    def size(self) -> int:
        """About how many bytes of text it has."""
        return self.stamp().size * (_USUAL_COMPRESSION if self.compression else 1)

    def confined(self) -> Path:
        """Asked before each reading, since a link can be turned at any time."""
        self.stamp()
        if not (real := self.path.resolve()).is_relative_to(self.folder):
            raise self.error("a symbolic link leads out of the source's folder")
        if not real.is_file():
            raise self.error("not a plain file")
        return real

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        """Line ends are kept. A byte that is not of the encoding becomes a lone surrogate."""
        try:
            with _OPENERS[self.compression](self.confined()) as binary:
                encoding = self.encoding or json.detect_encoding(binary.peek(4)[:4])
                with io.TextIOWrapper(binary, encoding, "surrogateescape", newline="") as text:
                    yield text
        except UnicodeDecodeError:
            raise self.encoding_error(None) from None
        except (OSError, EOFError, zlib.error, lzma.LZMAError, pa.ArrowException) as error:
            raise self.error(getattr(error, "strerror", None) or str(error)) from None


class Folder:
    """The files that a folder has just now."""

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self._listings: dict[Path, dict[str, list[str]]] = {}
        self._listing(self._path)

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        """The readable files, by each name that finds them."""
        if folder not in self._listings:
            listing: dict[str, list[str]] = {}
            for name in sorted(path.name for path in folder.iterdir()):
                stem, extension, compression = _split(name)
                if extension:
                    for short in dict.fromkeys((name, name[: len(name) - len(compression)], stem)):
                        listing.setdefault(short, []).append(name)
            self._listings[folder] = listing
        return self._listings[folder]

    def find(self, written: str) -> File:
        """A path from another machine, such as /data/STOPS.csv, loses parts from its start until it fits."""
        path = identifier(written).text
        *folders, name = re.split(r"[/\\]", path)
        while ".." in folders:
            folders.pop(0)
        is_relative = not re.match(r"[/\\]|\w+:", path)
        folders = [part for part in folders if part not in ("", ".") and not re.search("[:\0]", part)]
        known: list[str] = []
        for start in range(len(folders) + 1):
            folder = self._path.joinpath(*folders[start:])
            if not (folder.is_dir() and folder.resolve().is_relative_to(self._path)):
                continue
            listing = self._listing(folder)
            known += listing
            found = [x for short in identifier(name).matches(listing) for x in listing[short]]
            if len(found := [name] if name in found else found) > 1:
                raise MappingError(f"'{path}' may be {' or '.join(found)}; give the file's whole name")
            if found:
                (file := File(self._path, "/".join((*folders[start:], found[0])))).confined()
                return file
            if name and "\0" not in name and (folder / name).is_file():
                raise MappingError(f"{name}: a file's name ends in one of {', '.join(FORMATS)}")
            if is_relative:
                break
        raise MappingError(f"there is no file '{path}' in the source's folder{suggest(name, known)}")

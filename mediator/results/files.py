"""Output files, which appear whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from mediator.config import Config
from mediator.errors import MediatorError


@contextmanager
def replacing(path: Path, inputs: Iterable[Path] = ()) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` when the block ends without an error. Inputs are refused."""
    is_descriptor = path.parent in (Path("/dev"), Path("/dev/fd"))
    if is_descriptor or (path.exists() and not path.is_file()):  # a device or a pipe can't be replaced
        with path.open("ab") as stream:
            yield stream
        return
    target = path.resolve()
    if any(target == each.resolve() for each in inputs):
        raise MediatorError(f"{path} is one of the files that the mediator reads; write to another")
    partial = target.with_name(f".mediator-{secrets.token_hex(6)}.part")
    try:
        file = partial.open("xb")
    except OSError as error:
        raise MediatorError(f"can't write {path}: {error.strerror}") from None
    try:
        with file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def packing(path: Path, inputs: Iterable[Path] = ()) -> Iterator[BinaryIO]:
    """As `replacing`, and gzipped if the name says so."""
    with replacing(path, inputs) as file:
        if path.suffix.lower() != ".gz":
            yield file
            return
        from isal.igzip import IGzipFile

        with IGzipFile("", "wb", fileobj=file, mtime=0) as packed:  # type: ignore[no-untyped-call]
            yield cast(BinaryIO, packed)


def inputs_of(config: Config) -> list[Path]:
    of_sources = (path for source in config.sources.values() for path in (source.path, *source.mappings))
    return [path for path in (config.path, *config.ontology, *of_sources) if path]

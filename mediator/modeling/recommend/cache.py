"""LOV's dump and the index of each catalogue, kept between runs."""

import hashlib
import os
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from mediator.errors import ConfigError
from mediator.results.files import replacing

LOV_URL = "https://lov.linkeddata.es/lov.nq.gz"
_VERSION = 1  # of what is derived from a catalogue


def folder() -> Path:
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    path = Path(os.environ.get("MEDIATOR_CACHE") or caches / "sparql-mediator") / "vocabularies"
    path.mkdir(parents=True, exist_ok=True, mode=0o700)
    return path


def lov_dump(show: Callable[[str], None]) -> Path:
    path = folder() / "lov.nq.gz"
    if not path.exists():
        show("downloading LOV's dump")
        _download(os.environ.get("MEDIATOR_LOV_URL") or LOV_URL, path)
    return path


def _download(url: str, path: Path) -> None:
    import gzip
    import io
    from http.client import HTTPException
    from urllib.error import HTTPError
    from urllib.request import urlopen

    try:
        with urlopen(url, timeout=30) as reply:
            dump = reply.read()
        with gzip.open(io.BytesIO(dump)) as check:  # a proxy's page, or a dump cut short, must not be kept
            is_catalogue = False
            for line in check:
                is_catalogue = is_catalogue or b"voaf#Vocabulary>" in line
        if not is_catalogue:
            raise ValueError("the reply lists no vocabulary")
    except (OSError, EOFError, ValueError, HTTPException, zlib.error) as error:
        if isinstance(error, HTTPError):
            error.close()
        raise ConfigError(
            f"there is no catalogue of vocabularies, and LOV's could not be downloaded ({error}). "
            f"Get {LOV_URL} by another way, and name that file with --catalogue or put it at {path}"
        ) from None
    with replacing(path) as file:
        file.write(dump)


def derived(source: Path, suffix: str, write: Callable[[BinaryIO], object]) -> Path:
    """The file that `write` makes from `source`, made again only when that changes."""
    if not source.is_file():
        raise ConfigError(f"{source}: no such file")
    with source.open("rb") as stream:
        digest = hashlib.file_digest(stream, lambda: hashlib.sha256(source.name.encode())).hexdigest()
    path = folder() / f"{digest[:24]}.{_VERSION}{suffix}"
    if not path.exists():
        with replacing(path) as file:
            write(file)
    return path

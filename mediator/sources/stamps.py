"""Tells whether a file has changed."""

from pathlib import Path
from typing import NamedTuple


class Stamp(NamedTuple):
    inode: int
    size: int
    modified: int
    changed: int
    """Unlike `modified`, no copying tool can set it back."""


def stamp(path: Path) -> Stamp:
    status = path.stat()
    return Stamp(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)

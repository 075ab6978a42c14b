"""The public test suites and data sets, which live outside the repository."""

import atexit
import os
import shutil
import tarfile
import tempfile
from functools import cache
from pathlib import Path

ROOT = Path(os.environ.get("MEDIATOR_DATA", Path(__file__).parents[3] / "shared" / "data"))


def public(name: str) -> Path:
    """A file or folder of the public data."""
    path = ROOT / name
    if not path.exists():
        raise FileNotFoundError(f"{path} is absent; set MEDIATOR_DATA to the public data")
    return path


@cache
def unpacked(name: str) -> Path:
    """A temporary folder that holds the contents of one of the public archives."""
    with tarfile.open(public(name)) as archive:
        folder = Path(tempfile.mkdtemp(prefix="mediator-data-"))
        atexit.register(shutil.rmtree, folder)
        archive.extractall(folder, filter="data")
    return folder

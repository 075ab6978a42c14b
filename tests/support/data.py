"""The public test suites and data sets, which live outside the repository."""

import atexit
import os
import shutil
import tarfile
import tempfile
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(os.environ.get("MEDIATOR_DATA", Path(__file__).parents[3] / "shared" / "data"))


def public(name):
    """A file or folder of the public data. Skips the test, or the module, that lacks it."""
    path = ROOT / name
    if not path.exists():
        pytest.skip(f"{path} is absent; set MEDIATOR_DATA to the public data", allow_module_level=True)
    return path


@cache
def unpacked(name):
    """A temporary folder that holds the contents of one of the public archives."""
    with tarfile.open(public(name)) as archive:
        folder = Path(tempfile.mkdtemp(prefix="mediator-data-"))
        atexit.register(shutil.rmtree, folder)
        archive.extractall(folder, filter="data")
    return folder

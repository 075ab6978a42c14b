"""The public data for tests, which are skipped where it is absent."""

import pytest

from tools.datasets import files


def public(name):
    """A file or folder of the public data. Skips the test, or the module, that lacks it."""
    try:
        return files.public(name)
    except FileNotFoundError as error:
        pytest.skip(str(error), allow_module_level=True)


def unpacked(name):
    """A temporary folder that holds the contents of one of the public archives."""
    public(name)
    return files.unpacked(name)

import sys

import pytest


@pytest.fixture
def deep_recursion():
    """The recursion limit under which code may recurse over any algebra that the parser returns."""
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(10_000)
    yield
    sys.setrecursionlimit(before)

"""These tests need the cluster, and are collected only with `--trino`."""

from collections import Counter

import pytest

from tests.engine.conftest import given  # noqa: F401
from tests.support import trino


@pytest.fixture(autouse=True)
def cluster():
    return trino.cluster()


@pytest.fixture
def counts():
    return Counter()

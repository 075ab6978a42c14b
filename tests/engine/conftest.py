from contextlib import ExitStack

import pytest

from tests.support.given import Setting

STORES = ("postgresql", "mysql", "sqlite", "duckdb", "csv", "json", "parquet", "mongodb", "neo4j")


@pytest.fixture(params=STORES)
def store(request):
    return request.param


@pytest.fixture
def other(store):
    """Another source than `store`."""
    return "sqlite" if store == "postgresql" else "postgresql"


@pytest.fixture
def given(tmp_path, urls):
    with ExitStack() as cleanup:
        yield Setting(tmp_path, urls, cleanup)

import gc

import pytest


@pytest.fixture(scope="module")
def rare_collections():
    """Where a module holds millions of terms, looking for cycles among them takes most of its time."""
    usual = gc.get_threshold()
    gc.set_threshold(50_000_000)
    yield
    gc.set_threshold(*usual)

"""The traps of `tests/engine`. Sources are asked for scans only, and Trino does all else that it can."""

# ruff: noqa: F401, F403
from collections import Counter
from contextlib import ExitStack, asynccontextmanager

import pytest

from tests.engine.test_algebra import *
from tests.engine.test_comparison import *
from tests.engine.test_identifiers import test_a_transformed_key_joins_and_is_looked_up
from tests.engine.test_premises import test_rows_that_make_one_iri_are_combined
from tests.engine.test_terms import *
from tests.support import trino
from tests.support.given import Asker, Setting


class InTrino(Setting):
    @asynccontextmanager
    async def __call__(self, *tables, **settings):
        counts = Counter()
        async with trino.as_engine(self.config(*tables, **settings), counts) as engine:
            trino.take_all(engine)
            yield Asker(engine)
        assert counts.keys() <= {"statements"}


@pytest.fixture
def given(tmp_path, urls):
    with ExitStack() as cleanup:
        yield InTrino(tmp_path, urls, cleanup)


@pytest.fixture(params=["mysql", "postgresql"])
def store(request):
    return request.param


@pytest.fixture
def other():
    return "neo4j"

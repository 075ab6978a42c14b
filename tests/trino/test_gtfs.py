"""GTFS-Madrid's 18 queries at scale 1: with Trino as the one source, and as the engine over four servers."""

from collections import Counter

import pytest
import pytest_asyncio

from mediator.config import SourceConfig
from tests.conformance.conftest import rare_collections  # noqa: F401
from tests.conformance.test_gtfs import CHANGED, QUERIES, SPREAD, _config, expected, source, tables  # noqa: F401
from tests.support import trino
from tests.support.engines import ask, opened
from tools.datasets import gtfs

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.usefixtures("rare_collections")]
EVERY = QUERIES | CHANGED
NOT_IN_TRINO = ("q1", "q2", "q3", "q5", "q13", "q15")
"""They join nothing to a table of PostgreSQL or MySQL in another source."""


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def as_source(source, tables):  # noqa: F811
    keys = {table.name: (table.primary_key,) for table in tables}
    with trino.as_source(source("postgresql").url) as url:
        async with opened(
            _config(SourceConfig("lake", "trino", url, mappings=(gtfs.r2rml(),), keys=keys))
        ) as engine:
            yield engine


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def as_engine(source):  # noqa: F811
    config, counts = _config(*(source(kind, only) for kind, only in SPREAD.items())), Counter()
    async with trino.as_engine(config, counts) as engine:
        yield engine, counts


@pytest.mark.parametrize("name", EVERY)
async def test_as_a_source(as_source, expected, name):  # noqa: F811
    expected(gtfs.r2rml(), EVERY[name]).check(await ask(as_source, EVERY[name], timeout=300))


@pytest.mark.parametrize("name", EVERY)
async def test_as_the_engine(as_engine, expected, name):  # noqa: F811
    engine, counts = as_engine
    counts.clear()
    expected(gtfs.r2rml(), EVERY[name]).check(await ask(engine, EVERY[name], timeout=300))
    assert counts == ({} if name in NOT_IN_TRINO else {"statements": 1})

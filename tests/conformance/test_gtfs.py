"""GTFS-Madrid's 18 queries at scale 1, on each kind of server and spread over all four."""

from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
import pytest_asyncio

from mediator.config import Config, SourceConfig
from tests.support.data import public
from tests.support.engines import ask, opened
from tests.support.expected import Expected
from tests.support.materialiser import from_tables, materialise, quads, store
from tests.support.servers import scratch_database, scratch_labels
from tools.datasets import gtfs
from tools.datasets.loading import load

public("gtfs-madrid")
pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.usefixtures("rare_collections")]

QUERIES = gtfs.queries()
# As they stand, these two find nothing at scale 1, so they also run with constants that do.
CHANGED = {
    "q6-agency-1": QUERIES["q6"].replace("005", "001"),
    "q16-january": QUERIES["q16"].replace("2017-03", "2017-01"),
}
# Every join between two tables crosses sources.
SPREAD = {
    "postgresql": ("SHAPES", "ROUTES", "FEED_INFO"),
    "mysql": ("TRIPS", "AGENCY"),
    "mongodb": ("STOP_TIMES", "CALENDAR_DATES"),
    "neo4j": ("STOPS", "CALENDAR", "FREQUENCIES"),
}


@pytest.fixture(scope="module")
def tables():
    return gtfs.tables()


@pytest.fixture(scope="module")
def source(urls, tables, tmp_path_factory):
    """The source of a kind, for some of the tables or all. Its server is loaded when first asked for."""
    with ExitStack() as stack:

        @cache
        def loaded(kind):
            if kind == "neo4j":
                url, prefix = urls[kind], stack.enter_context(scratch_labels(urls[kind]))
            else:
                url, prefix = stack.enter_context(scratch_database(urls[kind])), ""
            load(url, tables, prefix)
            return url, prefix

        def source(kind, only=None, mapping=None):
            url, prefix = loaded(kind)
            if prefix or only:
                mapping = gtfs.mapping(tmp_path_factory.mktemp("gtfs") / f"{kind}.ttl", prefix, only)
            return SourceConfig(kind, kind, url, mappings=(mapping or gtfs.r2rml(),))

        yield source


def _config(*sources):
    return Config(Path("gtfs.toml"), sources={source.name: source for source in sources})


@pytest.fixture(scope="module")
def expected(tables):
    @cache
    def graph(mapping):
        config = _config(SourceConfig("gtfs", "postgresql", mappings=(mapping,)))
        return store(quads(materialise(config, from_tables(tables))))

    return cache(lambda mapping, text: Expected(graph(mapping), text))


@pytest_asyncio.fixture(scope="module", loop_scope="module", params=[*SPREAD, "xr2rml", "spread"])
async def placed(request, source):
    """An engine, and the benchmark's mapping whose graph it serves."""
    mapping = gtfs.xr2rml() if request.param == "xr2rml" else gtfs.r2rml()
    if request.param == "spread":
        sources = [source(kind, only) for kind, only in SPREAD.items()]
    else:
        sources = [source("mongodb" if request.param == "xr2rml" else request.param, mapping=mapping)]
    async with opened(_config(*sources)) as engine:
        yield engine, mapping


@pytest.mark.parametrize("name", QUERIES)
async def test_query(placed, expected, name):
    engine, mapping = placed
    expected(mapping, QUERIES[name]).check(await ask(engine, QUERIES[name], timeout=120))


@pytest.mark.parametrize("name", CHANGED)
async def test_other_constants(placed, expected, name):
    engine, mapping = placed
    assert expected(gtfs.r2rml(), CHANGED[name]).answer.rows[0][0].text != "0"
    expected(mapping, CHANGED[name]).check(await ask(engine, CHANGED[name], timeout=120))


async def test_the_oracle_finds_something_for_the_others(expected):
    """So that equal answers mean something. q10 compares with a duration that is ill-formed."""
    answers = {name: expected(gtfs.r2rml(), text).answer.rows for name, text in QUERIES.items()}
    assert [name for name, rows in answers.items() if not rows or rows[0][0].text == "0"] == [
        "q6",
        "q10",
        "q16",
    ]

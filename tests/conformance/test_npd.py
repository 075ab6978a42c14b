"""The NPD benchmark's 31 queries on PostgreSQL, with its ontology and its 1,177 mappings in both formats."""

import re
from functools import cache
from pathlib import Path

import pytest
import pytest_asyncio

from mediator.config import Config, SourceConfig
from tests.support.answers import by_value, from_oxigraph
from tests.support.data import public
from tests.support.engines import ask, opened
from tests.support.expected import Expected, rounded
from tests.support.materialiser import materialise, quads, store
from tests.support.servers import scratch_database
from tools.datasets import npd

public("obda-examples/npd")
pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.usefixtures("rare_collections")]

QUERIES = npd.queries()
VOCABULARY = "http://sws.ifi.uio.no/vocab/npd-v2#"
_UNNAMED = pytest.mark.xfail(
    reason="some answers rest on a discovery that the ontology implies and the data does not name",
    raises=AssertionError,
)


@pytest.fixture(scope="module")
def url(urls):
    with scratch_database(urls["postgresql"]) as url:
        npd.load(url)
        yield url


def _config(url, mapping):
    source = SourceConfig("npd", "postgresql", url, mappings=(mapping,))
    return Config(Path("npd.toml"), (npd.ontology(),), sources={"npd": source})


@pytest.fixture(scope="module")
def stores(url):
    """The part of the graph that the queries name, without and with the individuals that have no name."""
    graphs = materialise(_config(url, npd.obda()))
    about = {VOCABULARY + name for text in QUERIES.values() for name in re.findall(r"npdv:(\w+)", text)}
    return store(quads(graphs, about)), store(quads(graphs, about, witnesses=True))


@pytest.fixture(scope="module")
def expected(stores):
    return cache(lambda text: Expected(stores[0], text, rounded if "AVG(" in text else by_value))


@pytest_asyncio.fixture(scope="module", loop_scope="module", params=["obda", "r2rml"])
async def engine(request, url):
    async with opened(_config(url, getattr(npd, request.param)())) as engine:
        yield engine


@pytest.mark.parametrize("name", QUERIES)
async def test_query(engine, expected, name):
    assert expected(QUERIES[name]).answer.rows
    expected(QUERIES[name]).check(await ask(engine, QUERIES[name], timeout=120))


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[_UNNAMED] * (name in ("q28", "q29", "q30"))) for name in QUERIES]
)
async def test_no_answer_needs_an_anonymous_individual(stores, expected, name):
    rows = from_oxigraph(stores[1].query(QUERIES[name])).rows
    named = {row for row in rows if not any(value and value.is_blank for value in row)}
    assert len(named - set(expected(QUERIES[name]).answer.rows)) == 0

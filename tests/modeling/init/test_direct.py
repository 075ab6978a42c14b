"""The W3C's Direct Mapping tests, on PostgreSQL."""

import re

import pytest

from mediator.errors import ConfigError
from mediator.mapping.rdf import read_rdf
from tests.support.answers import difference
from tests.support.data import unpacked
from tests.support.servers import run, scratch_database

BASE = "http://example.com/base/"
SUITE = unpacked("w3c-r2rml/rdb2rdf-test-cases.tar.gz") / "rdb2rdf-test-cases"
CASES = sorted(x.parent.name for x in SUITE.glob("*/directGraph.ttl") if x.parent.name != "D026")  # Ontop's


@pytest.fixture(scope="module")
def url(urls):
    with scratch_database(urls["postgresql"]) as scratch:
        yield scratch


def test_the_suite_is_whole():
    assert len(CASES) == 24


@pytest.mark.parametrize("case", CASES)
def test_the_direct_graph(project, url, case):
    script = (SUITE / case / "create.sql").read_text("utf-8").replace("VARBINARY(200)", "BYTEA")
    statements = filter(str.strip, re.sub(r"X'(\w+)'", r"'\\x\1'", script).split(";"))
    run(url, "DROP SCHEMA public CASCADE", "CREATE SCHEMA public", *statements)
    result = project.init(url, direct=True, base=BASE)
    assert result.warnings == []
    graph = set(project.mediator.query("CONSTRUCT WHERE { ?s ?p ?o }").terms())
    assert (
        difference(
            graph, {quad[:3] for quad in read_rdf(SUITE / case / "directGraph.ttl")}, normalise=lambda x: x
        )
        is None
    )


def test_it_is_for_one_sql_database(project):
    with pytest.raises(ConfigError, match="one SQL database"):
        project.init(project.files("files", {"a.csv": "id\n1\n"}), direct=True)

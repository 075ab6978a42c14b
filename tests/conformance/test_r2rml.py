"""W3C's R2RML test cases, and legacy RML's for SQL, materialised from PostgreSQL and from MySQL."""

import csv
import re

import asyncmy
import asyncpg
import pyoxigraph as ox
import pytest

from mediator.config import Config, SourceConfig
from mediator.errors import DataError, MappingError
from tests.support.answers import Table, difference, term
from tests.support.data import unpacked
from tests.support.engines import opened, rows_of
from tests.support.servers import scratch_database

W3C = unpacked("w3c-r2rml/r2rml-test-cases.tar.gz") / "r2rml-test-cases"
LEGACY = unpacked("rml/rml-legacy.tar.gz") / "rml-legacy"
KINDS = {"postgresql": "PostgreSQL", "mysql": "MySQL"}
STANDARD_MODE = "ANSI_QUOTES,PAD_CHAR_TO_FULL_LENGTH"
"""The suite's own setting for MySQL. Legacy RML's cases expect the padding too."""
LEGACY_MODE = "PAD_CHAR_TO_FULL_LENGTH"
QUAD = ("s", "p", "o", "g")

_IN_BOTH = {
    "0002f": "it expects an error for a delimited name used as a regular one, yet it delimits none",
    "0002i": "it expects no error for a column that its query lacks; R2RML (0002c) expects one",
    "0002j": "it expects no error for a query that is not valid SQL; R2RML (0002g) expects one",
    "0007h": "it expects no error for a literal as a graph; R2RML and RML-Core (0007h) expect one",
    "0015a": "its second query delimits names that its script does not, so the server refuses it",
    **dict.fromkeys(
        ("0019b", "0020b"), "it expects an invalid IRI to be dropped; R2RML (0019b) makes that a data error"
    ),
}
EXCEPTIONS = {
    **{f"legacy/RMLTC{name}-{kind}": why for name, why in _IN_BOTH.items() for kind in KINDS.values()},
    "legacy/RMLTC0016e-PostgreSQL": "its script doubles a backslash, so it stores other bytes than expected",
}


def variant(path, kind):
    own = path.with_stem(f"{path.stem}-{kind}")
    return own if own.exists() else path


def case(name, *values):
    marks = [pytest.mark.xfail(reason=EXCEPTIONS[name], strict=True)] if name in EXCEPTIONS else []
    return pytest.param(*values, id=name, marks=marks)


def w3c_cases():
    manifest = ox.Store()
    manifest.load(path=W3C / "manifest.ttl")
    listed = manifest.query(
        """PREFIX : <http://purl.org/NET/rdb2rdf-test#> SELECT ?name ?script ?mapping ?output {
        ?case <http://purl.org/dc/terms/identifier> ?name; :database/:sqlScriptFile ?script;
              :mappingDocument ?mapping OPTIONAL { ?case :hasExpectedOutput true; :output ?output }
        } ORDER BY ?name"""
    )
    for name, script, mapping, output in ([x and x.value for x in row] for row in listed):
        for kind in KINDS:
            files = variant(W3C / "databases" / script, kind), variant(W3C / name / mapping, kind)
            yield case(f"w3c/{name}-{kind}", kind, STANDARD_MODE, *files, output and W3C / name / output)


def legacy_cases():
    with (LEGACY / "metadata.csv").open(encoding="utf-8") as file:
        errors = {row["RML id"] for row in csv.DictReader(file) if row["error expected?"].lower() == "true"}
    for kind, suffix in KINDS.items():
        for folder in sorted(LEGACY.glob(f"*-{suffix}")):
            output = None if folder.name in errors else folder / "output.nq"
            yield case(
                f"legacy/{folder.name}",
                kind,
                LEGACY_MODE,
                folder / "resource.sql",
                folder / "mapping.ttl",
                output,
            )


CASES = [*w3c_cases(), *legacy_cases()]


async def load(kind, url, mode, script):
    if kind == "postgresql":
        connection = await asyncpg.connect(url)
        await connection.execute(script)
        await connection.close()
        return
    login, host, port, database = re.fullmatch("mysql://(.*)@(.*):(.*)/(.*)", url).groups()
    connection = await asyncmy.connect(
        *login.split(":"),
        host=host,
        port=int(port),
        database=database,
        sql_mode=mode,
        allow_public_key_retrieval=True,
    )
    # Some scripts name a database `test`, which concurrent runs can't share.
    await connection.query(re.sub(r"\bUSE test;|\btest\.", "", script))
    await connection.commit()
    await connection.ensure_closed()


async def materialised(kind, url, mode, mapping):
    # MySQL's TIMESTAMP is an instant, and the standard's has no zone.
    url += f"?sql_mode={mode}&timestamps=zoneless" * (kind == "mysql")
    source = SourceConfig("db", kind, url, mappings=(mapping,))
    async with opened(Config(mapping, base="http://example.com/base/", sources={"db": source})) as engine:
        return Table(QUAD, await rows_of(await engine.materialize()))


def expected(path):
    quads = set(ox.parse(path=path, format=ox.RdfFormat.N_QUADS, lenient=True))
    graphs = (None if isinstance(x.graph_name, ox.DefaultGraph) else x.graph_name for x in quads)
    return Table(QUAD, [tuple(map(term, (*x.triple, graph))) for x, graph in zip(quads, graphs, strict=True)])


def test_no_case_is_missed():
    assert len(CASES) == 2 * (62 + 60)
    assert set(EXCEPTIONS) <= {case.id for case in CASES}


@pytest.mark.parametrize(("kind", "mode", "script", "mapping", "output"), CASES)
async def test_case(urls, kind, mode, script, mapping, output):
    with scratch_database(urls[kind]) as url:
        await load(kind, url, mode, script.read_text("utf-8"))
        if output:
            found = await materialised(kind, url, mode, mapping)
            assert difference(found, expected(output), normalise=lambda x: x) is None
        else:
            with pytest.raises((MappingError, DataError)):
                await materialised(kind, url, mode, mapping)

"""`trino://` as a source."""

import asyncio
from contextlib import aclosing
from functools import partial

import pytest

from mediator import Mediator
from mediator.cli import main
from mediator.errors import DeadlineError, LimitError, MappingError, SourceError
from tests.support import sql_sources, trino
from tests.support.given import PROLOGUE
from tests.support.servers import run as run_on_server
from tests.support.servers import scratch_database
from tests.support.sql_sources import differences, kept_by, terms
from tests.support.trino import run
from tools.datasets.catalogues import catalogue
from tools.services import Services

VALUES = "SELECT ?v { ?s :v ?v }"
ENDLESS = "SELECT a.orderkey AS id, b.orderkey AS v FROM sf100.lineitem a, sf100.lineitem b"
SLOW = f'rr:sqlQuery "SELECT max(id) AS id, max(v + id) AS v FROM ({ENDLESS})"'
TYPES = {
    "TINYINT '-7'": ["-7^integer"],
    "REAL '70.22'": ["7.022E1^double"],
    "REAL '16777216'": ["1.6777216E7^double"],
    "REAL '-Infinity'": ["-INF^double"],
    "nan()": ["NaN^double"],
    "-0e0": ["0.0E0^double"],
    "CAST('0.0000000001' AS decimal(38, 30))": ["0.0000000001^decimal"],
    "CAST('a' AS char(3))": ["a  ^string"],
    "X'00FF'": ["00FF^hexBinary"],
    "DATE '0001-01-01'": ["0001-01-01^date"],
    "TIME '10:00:00.25'": ["10:00:00.25^time"],
    "TIME '10:00:00+02:00'": ["10:00:00+02:00^string"],
    "TIMESTAMP '1969-12-31 23:59:59.123456789'": ["1969-12-31T23:59:59.123457^dateTime"],
    "TIMESTAMP '2031-03-04 01:00:00 Asia/Kolkata'": ["2031-03-03T19:30:00Z^dateTime"],
    "UUID '0f8fad5b-d9cb-469f-a165-70867728950e'": ["0f8fad5b-d9cb-469f-a165-70867728950e^string"],
    "JSON '[1]'": ["[1]^string"],
    "INTERVAL '2' DAY": ["2 00:00:00.000^string"],
    "MAP(ARRAY['a'], ARRAY[1])": ['{"a":1}^string'],
    "ARRAY[2, 1, 2, NULL]": ["1^integer", "2^integer"],
    "NULL": [],
}


@pytest.fixture
def url():
    with trino.scratch_schema() as url:
        yield url


@pytest.fixture(scope="module")
def tpch():
    with catalogue(trino.cluster(), "tpch", {}) as name:
        yield f"{trino.cluster()}/{name}/tiny"


@pytest.fixture
def mapped(tmp_path):
    return partial(sql_sources.mapped, tmp_path, "trino")


def running(url):
    catalog = url.split("/")[3]
    busy = "SELECT query FROM system.runtime.queries WHERE state NOT IN ('FINISHED', 'FAILED')"
    return [text for (text,) in run(url, busy) if "lineitem" in text or catalog in text]


async def test_each_type_gives_its_term(url, mapped):
    names = {f"v{place}": sql for place, sql in enumerate(TYPES)}
    view = f"SELECT 1 AS id, {', '.join(f'{sql} AS {name}' for name, sql in names.items())}"
    async with mapped(table=f'rr:sqlQuery """{view}"""', columns=" ".join(names), url=url) as ask:
        found = {sql: sorted(await terms(ask, f"SELECT ?v {{ ?s :{x} ?v }}")) for x, sql in names.items()}
    assert found == TYPES


@pytest.mark.parametrize(
    ("server", "type", "values", "conditions"),
    [
        (
            "mysql",
            "VARCHAR(5)",
            "'ab' 'AB' 'áb' 'B'",
            ['?a = "ab"', '?a != "ab"', '?a < "a"', 'STRSTARTS(?a, "a")'],
        ),
        ("postgresql", "text", "'ab' 'AB' 'áb' 'B'", ['?a != "ab"', '?a < "a"']),
        ("postgresql", "float8", "1 'NaN' '-0' 0", ["?a > 0.5e0", "!(?a > 0.5e0)", "?a != 1e0"]),
    ],
)
async def test_a_connector_is_left_no_comparison_of_its_own(urls, mapped, server, type, values, conditions):
    rows = ", ".join(f"({number}, {value})" for number, value in enumerate(values.split()))
    queries = [
        *kept_by(*conditions, "sameTerm(?a, ?b)"),
        "SELECT (COUNT(DISTINCT ?v) AS ?n) (MIN(?v) AS ?least) (MAX(?v) AS ?most) { ?s :v ?v }",
        "SELECT ?v (COUNT(*) AS ?n) { ?s :v ?v } GROUP BY ?v ORDER BY ?v",
        "SELECT ?v { ?s :v ?v } ORDER BY ?v LIMIT 2",
    ]
    with scratch_database(urls[server]) as own, trino.as_source(own) as url:
        run_on_server(own, f"CREATE TABLE t (id INT, v {type})", f"INSERT INTO t VALUES {rows}")
        assert await differences(partial(mapped, url=url, keys={"t": (("id",),)}), queries) == []


async def test_a_change_of_case_is_unicodes(url, mapped):
    run(url, "CREATE TABLE t AS SELECT * FROM (VALUES (1, 'ss'), (2, 'ß'), (3, 'x')) AS t(id, v)")
    async with mapped(url=url) as ask:
        query = 'SELECT ?v { ?s :v ?v FILTER(UCASE(?v) = "SS") }'
        assert await ask(query) == ["ss", "ß"]
        assert "-> 2 rows" in await ask.explain(query, analyze=True)


async def test_a_sum_past_38_digits_is_computed_locally(url, mapped):
    run(url, f"CREATE TABLE t AS SELECT id, DECIMAL '{'9' * 38}' AS v FROM (VALUES 1, 2) AS t(id)")
    async with mapped(url=url, keys={"t": (("id",),)}) as ask:
        assert await ask("SELECT (SUM(?v) AS ?n) { ?s :v ?v }") == [str(2 * (10**38 - 1))]


@pytest.mark.parametrize("name", ["T", '\\"T\\"', "{schema}.t", "scratch.{schema}.T"])
async def test_a_name_may_be_in_any_case_and_in_another_catalogue(url, tpch, mapped, name):
    run(url, "CREATE TABLE t AS SELECT 1 AS id, 7 AS v")
    name = name.format(schema=url.rpartition("/")[2])
    async with mapped(
        table=f'rr:tableName "{name}"', columns="V", url=tpch if "scratch" in name else url
    ) as ask:
        assert await ask("SELECT ?v { ?s :V ?v }") == ["7"]


async def test_a_wrong_name_or_query_is_an_error_of_the_mapping(url, mapped):
    run(url, "CREATE TABLE visit AS SELECT 1 AS id, 7 AS v")
    wrong = {
        'rr:tableName "visits"': "did you mean 'visit'",
        'rr:sqlQuery "SELECT w FROM visit"': "refuses.*'w'",
    }
    for table, message in wrong.items():
        with pytest.raises(MappingError, match=message):
            async with mapped(table=table, url=url):
                pass


async def test_statistics_are_read_and_row_limit_holds(tpch, mapped):
    view = 'rr:sqlQuery "SELECT orderkey AS id, custkey AS v FROM orders"'
    async with mapped(table=view, url=tpch, row_limit=1000, keys={"orders": (("orderkey",),)}) as ask:
        assert "about 15,000 rows" in await ask.explain(VALUES)
        with pytest.raises(LimitError, match="row_limit"):
            await ask(VALUES)


@pytest.mark.parametrize("how", ["time limit", "cancelled", "closed"])
async def test_giving_up_stops_the_query_in_trino_and_frees_its_turn(tpch, mapped, how):
    view = 'rr:sqlQuery "SELECT orderkey AS id, custkey AS v FROM sf100.orders"'
    async with mapped(
        table=view if how == "closed" else SLOW,
        url=tpch,
        connections=1,
        keys={"sf100.orders": (("orderkey",),)},
    ) as ask:
        if how == "time limit":
            with pytest.raises(DeadlineError):
                await terms(ask, VALUES, timeout=2)
        elif how == "cancelled":
            task = asyncio.create_task(ask(VALUES))
            while not running(tpch):
                await asyncio.sleep(0.1)
            task.cancel()
            await asyncio.wait([task])
        else:
            async with aclosing((await ask.engine.run(PROLOGUE + VALUES)).batches) as batches:
                await anext(batches)
        assert await ask.engine.sources["db"].client.rows("SELECT 7") == [[7]]
        assert not running(tpch)


async def test_tls_with_a_password(url, mapped):
    run(url, "CREATE TABLE t AS SELECT 1 AS id, 7 AS v")
    secure = Services()["trino"].secure_url.replace("?", f"/{url.split('/', 3)[3]}?")
    async with mapped(url=secure) as ask:
        assert await ask(VALUES) == ["7"]
    faults = {secure.replace("@", "wrong@"): "401", secure.partition("?")[0]: "certificate verify failed"}
    for wrong, cause in faults.items():
        with pytest.raises(SourceError, match=f"source 'db': .*{cause}") as caught:
            async with mapped(url=wrong):
                pass
        assert secure.split(":")[2].partition("@")[0] not in str(caught.value)


@pytest.mark.parametrize(("path", "cause"), [("", "must name a catalogue"), ("/nowhere/x", "nowhere")])
async def test_a_wrong_url_names_its_cause(cluster, mapped, path, cause):
    with pytest.raises(SourceError, match=cause):
        async with mapped(url=cluster + path):
            pass


def test_init_writes_mappings_that_check_accepts(url, tmp_path):
    run(
        url,
        "CREATE TABLE ward COMMENT 'A part of the hospital'"
        " AS SELECT * FROM (VALUES (1, 'East'), (2, 'West')) t(id, name)",
        "CREATE TABLE patient AS SELECT id, 1 + id % 2 AS ward_id, 'p' || CAST(id AS varchar) AS name"
        " FROM UNNEST(sequence(1, 30)) t(id)",
        "CREATE TABLE note AS SELECT 'x' AS text, ARRAY[DATE '2031-03-03'] AS days FROM (VALUES 1, 2)",
    )
    assert not main(["init", f"lake={url}", "-o", str(tmp_path)])
    assert not main(["check", str(tmp_path / "mediator.toml")])
    assert "A part of the hospital" in "".join(file.read_text() for file in tmp_path.rglob("*.ttl"))
    with Mediator(tmp_path / "mediator.toml") as mediator:
        counted = mediator.query(
            PROLOGUE
            + "SELECT (COUNT(*) AS ?n) { ?s a ?class . ?class a owl:Class } GROUP BY ?class ORDER BY ?n"
        )
        assert [row["n"] for row in counted] == [2, 2, 30]

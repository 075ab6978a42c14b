import asyncio
import re
import time
from contextlib import asynccontextmanager

import pytest

from mediator import loops
from mediator.config import Config, SourceConfig
from mediator.errors import DeadlineError, MappingError, SourceError
from mediator.native.sql.translator import SqlQuery
from mediator.sources.postgresql import adapter
from mediator.terms.types import TEXT
from tests.support.engines import ask as ask_engine
from tests.support.engines import opened
from tests.support.given import PROLOGUE, Asker
from tests.support.servers import run, scratch_database
from tools import services


@pytest.fixture
def url(urls):
    with scratch_database(urls["postgresql"]) as url:
        yield url


@asynccontextmanager
async def mapped(folder, url, table='rr:tableName "t"', subject="p/{id}", column="v", **settings):
    (file := folder / "mapping.ttl").write_text(
        f"""{PROLOGUE} :t rr:logicalTable [ {table} ]; rr:subjectMap [ rr:template "http://e.org/{subject}" ];
            rr:predicateObjectMap [ rr:predicate :v; rr:objectMap [ rr:column "{column}" ] ] ."""
    )
    source = SourceConfig("db", "postgresql", url, mappings=(file,), **settings)
    async with opened(Config(file, sources={"db": source})) as engine:
        yield Asker(engine)


UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
TYPES = [
    ("jsonb", ["""'{"a":1}'"""], ['{"a": 1}']),
    ("uuid", [f"'{UUID}'"], [UUID]),
    ("mood", ["'sad'"], ["sad"]),
    ("int[]", ["'{1,2,2,NULL}'", "'{}'"], ["1", "2"]),
    ("date[]", ["'{2020-01-01,infinity}'"], ["2020-01-01"]),
    ("positive", ["3"], ["3"]),
    ("char(3)", ["'a'"], ["a  "]),
    ("text", ["''", r"E'\uFEFFa,\"\n'", r"'\.'"], ["", "\\.", '\ufeffa,"\n']),
    ("real", ["70.22", "'NaN'", "'-infinity'"], ["-INF", "7.022E1", "NaN"]),
    ("numeric", ["1.50", "'NaN'", "1e40", "'infinity'"], ["1.5", "1" + "0" * 40]),
    ("numeric(5, 2)", ["100", "'NaN'"], ["100"]),
    ("money", ["1.5"], ["1.5"]),
    ("date", ["'9999-12-31'", "'infinity'", "'0044-03-15 BC'"], ["-0043-03-15", "9999-12-31"]),
    ("timestamp", ["'2020-01-01 10:00:00.50'", "'-infinity'"], ["2020-01-01T10:00:00.5"]),
    ("timestamptz", ["'2031-03-04 01:00+05:30'"], ["2031-03-03T19:30:00Z"]),
    ("time", ["'10:00:00.25'"], ["10:00:00.25"]),
    ("interval", ["'1 day 2 hours'"], ["P1DT2H"]),
    ("bytea", [r"'\x00ff'"], ["00FF"]),
]


@pytest.mark.parametrize("by_copy", [False, True])
@pytest.mark.parametrize(("type", "stored", "texts"), TYPES, ids=[type for type, _, _ in TYPES])
async def test_each_type_gives_its_terms(tmp_path, url, type, stored, texts, by_copy, monkeypatch):
    if by_copy:
        monkeypatch.setattr(adapter, "_FEW_ROWS", 0)
    run(
        url,
        "CREATE TYPE mood AS ENUM ('sad')",
        "CREATE DOMAIN positive AS int CHECK (VALUE > 0)",
        f"ALTER DATABASE {url.rpartition('/')[2]} SET timezone = 'Pacific/Apia'",
        f"CREATE TABLE t (id serial PRIMARY KEY, v {type})",
        f"INSERT INTO t (v) VALUES {', '.join(f'({x})' for x in (*stored, 'NULL'))}",
    )
    async with mapped(tmp_path, url) as ask:
        assert await ask("SELECT ?v { ?s :v ?v }") == texts
        listed = await ask_engine(ask.engine, PROLOGUE + "SELECT ?v { ?s :v ?v }", listed=True)
        assert sorted(term.text for (term,) in listed.rows) == texts
        for text in texts:
            quoted = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
            found = f'?s :v ?v FILTER(CONTAINS(STR(?v), "{quoted}"))'
            assert await ask(f"SELECT ?v {{ {found} }} ORDER BY STRLEN(STR(?v)) LIMIT 1") == [text]


@pytest.mark.parametrize(
    ("type", "key", "asked"),
    [
        ("int", "n", "7"),
        ("numeric(9)", "n", "7"),
        ("text", "'k' || n", "k7"),
        ('text COLLATE "C"', "'k' || n", "k7"),
        ("char(6)", "100000 + n", "100007"),
        ("uuid", "lpad(n::text, 32, '0')::uuid", "00000000-0000-0000-0000-000000000007"),
        ("date", "DATE '2020-01-01' + n", "2020-01-08"),
    ],
)
async def test_a_look_up_uses_the_index(tmp_path, url, type, key, asked):
    run(
        url,
        f"CREATE TABLE t (id {type} PRIMARY KEY, v int)",
        f"INSERT INTO t SELECT {key}, n FROM generate_series(1, 5000) n",
        "ANALYZE t",
    )
    async with mapped(tmp_path, url) as ask:
        for query in (
            f"SELECT ?v {{ <p/{asked}> :v ?v }}",
            f"SELECT ?v {{ VALUES ?s {{ <p/{asked}> <p/x> }} ?s :v ?v }}",
        ):
            assert await ask(query) == ["7"]
            prepared, arguments = await ask.engine.preparer.text(PROLOGUE + query, None, None, None)
            native = prepared.program.stages[0].work.query()
            explain = "EXPLAIN " + re.sub(r"::date(\[\])?", r"::text\1::date\1", native.text)
            plan = run(url, (explain, [arguments.value(x) for x in native.parameters]))
            assert "Index Cond" in str(plan), plan


async def test_a_case_blind_collation_does_not_leak(tmp_path, url):
    run(
        url,
        "CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false)",
        "CREATE TABLE t (id serial, v text COLLATE blind)",
        "INSERT INTO t (v) VALUES ('ab'), ('AB')",
    )
    for table in ('rr:tableName "t"', 'rr:sqlQuery "SELECT * FROM t LIMIT 9"'):
        async with mapped(tmp_path, url, table) as ask:
            assert await ask('SELECT ?s { ?s :v "ab" }') == ["p/1"]
            assert await ask("SELECT (COUNT(DISTINCT ?v) AS ?n) { ?s :v ?v }") == ["2"]
            assert await ask("SELECT ?s ?t { ?s :v ?v. ?t :v ?v }") == ["p/1 p/1", "p/2 p/2"]


async def test_doubles_overflow_to_infinity(tmp_path, url):
    run(url, "CREATE TABLE t (id serial, v float8)", "INSERT INTO t (v) VALUES (1e308), (1e-308), ('NaN')")
    async with mapped(tmp_path, url) as ask:
        rows = await ask(
            "SELECT ?s (?v * ?v AS ?a) (?v / 0 AS ?b) (?v + ?v > 1 AS ?c) (1e-300 / ?v AS ?d) { ?s :v ?v }"
        )
    assert rows == [
        "p/1 INF INF true 0.0E0",
        "p/2 0.0E0 INF false 1.0000000000000001E8",
        "p/3 NaN NaN false NaN",
    ]


async def test_a_time_zone_makes_instants_of_timestamps(tmp_path, url):
    run(
        url,
        "CREATE TABLE t (id serial, v timestamp)",
        "INSERT INTO t (v) VALUES ('2031-07-01 02:00'), ('2031-10-26 02:30')",
    )
    for push_down in (True, False):
        async with mapped(tmp_path, url, timezone="Europe/Oslo") as ask:
            if not push_down:
                ask.engine.preparer.supports = lambda _, node: not node.inputs
            assert await ask("SELECT ?v { ?s :v ?v }") == ["2031-07-01T00:00:00Z", "2031-10-26T01:30:00Z"]
            assert await ask(
                'SELECT ?s { ?s :v ?v FILTER(?v <= "2031-07-01T01:00:00+01:00"^^xsd:dateTime) }'
            ) == ["p/1"]


async def test_a_simple_view_is_opened_and_keeps_its_meaning(tmp_path, url):
    run(url, "CREATE TABLE t (id int PRIMARY KEY, d int)", "INSERT INTO t VALUES (1, 0), (2, 4)")
    async with mapped(tmp_path, url, 'rr:sqlQuery "SELECT id, 10 / d AS V FROM t WHERE d <> 0;"') as ask:
        assert await ask("SELECT ?s ?v ?w { ?s :v ?v, ?w }") == ["p/2 2 2"]
        assert "1 scan (t)" in await ask.explain("SELECT * { ?s :v ?v, ?w }")


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({"table": 'rr:tableName "patinets"'}, "line 3.*no table 'patinets'; did you mean 'patients'"),
        (
            {"table": 'rr:tableName "patients"', "column": "nmae"},
            "line 3.*no column 'nmae' in patients; did you mean 'name'",
        ),
        ({"table": 'rr:sqlQuery "SELECT nmae FROM patients"'}, 'line 3.*column "nmae" does not exist'),
    ],
)
async def test_a_misspelt_name_is_told_with_its_place(tmp_path, url, mapping, message):
    run(url, "CREATE TABLE patients (id int, name text)")
    with pytest.raises(MappingError, match=message):
        async with mapped(tmp_path, url, **mapping):
            pass


async def test_a_mapping_cannot_write(tmp_path, url):
    run(url, "CREATE SEQUENCE counter")
    async with mapped(tmp_path, url, "rr:sqlQuery \"SELECT 1 AS id, nextval('counter') AS v\"") as ask:
        with pytest.raises(SourceError, match="read-only"):
            await ask("SELECT ?v { ?s :v ?v }")


async def test_a_time_limit_stops_the_work_in_the_server(tmp_path, url):
    async with mapped(tmp_path, url, 'rr:sqlQuery "SELECT 1 AS id, pg_sleep(60)::text AS v"') as ask:
        with pytest.raises(DeadlineError):
            await ask_engine(ask.engine, PROLOGUE + "SELECT ?v { ?s :v ?v }", timeout=0.3)
        sleeping = (
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'"
        )
        async with asyncio.timeout(10):
            while run(url, sleeping):
                await asyncio.sleep(0.05)


@pytest.mark.parametrize("by_copy", [False, True])
async def test_a_server_that_is_down_is_named_and_then_used_again(tmp_path, by_copy, monkeypatch):
    if by_copy:
        monkeypatch.setattr(adapter, "_FEW_ROWS", 0)
    with services.private(tmp_path, "postgresql") as servers:
        server = servers["postgresql"]
        run(server.url, "CREATE TABLE t AS SELECT 1 AS id, 2 AS v", "CHECKPOINT")
        async with mapped(tmp_path, server.url) as ask:
            server.stop(crash=True)
            with pytest.raises(SourceError, match="source 'db'") as caught:
                await ask("SELECT ?v { ?s :v ?v }")
            assert server.url.split(":")[2].partition("@")[0] not in str(caught.value)
            for _ in range(2):  # the second time, a pooled connection has died unnoticed
                server.start()
                assert await ask("SELECT ?v { ?s :v ?v }") == ["2"]
                server.stop()


async def test_integer_arithmetic_is_in_int8_only_where_it_cannot_overflow(tmp_path, url):
    least = -(2**31)
    run(url, "CREATE TABLE t (id int PRIMARY KEY, v int)", f"INSERT INTO t VALUES (1, {least})")
    cases = {
        "?v - 5": least - 5,
        f"?v - {2**63 - 1}": least - 2**63 + 1,
        "?v * ?v": 2**62,
        "?v * ?v * 2": 2**63,
    }
    async with mapped(tmp_path, url) as ask:
        for expression, value in cases.items():
            query = f"SELECT (SUM({expression}) AS ?x) {{ ?s :v ?v }}"
            assert await ask(query) == [str(value)]
            assert ('"v"::int8' in await ask.explain(query)) or abs(value) >= 2**63


@pytest.mark.parametrize("few_rows", [0, 2000])
@pytest.mark.parametrize(
    ("type", "datatype", "last", "other"),
    [
        ("date", "date", "9999-12-31", "2031-03-04"),
        ("timestamp", "dateTime", "9999-12-31T23:59:59.999999", "2031-03-04T01:00:00"),
        ("timestamptz", "dateTime", "9999-12-31T23:59:59.999999Z", "2031-03-04T01:00:00Z"),
    ],
)
async def test_a_date_is_sent_as_it_is(tmp_path, url, monkeypatch, few_rows, type, datatype, last, other):
    monkeypatch.setattr(adapter, "_FEW_ROWS", few_rows)
    database = f"ALTER DATABASE {url.rpartition('/')[2]}"
    run(
        url,
        f"{database} SET datestyle = 'SQL, DMY'",
        f"{database} SET timezone = 'Asia/Kolkata'",
        f"CREATE TABLE t (id int PRIMARY KEY, v {type})",
        f"INSERT INTO t VALUES (1, '{last}'), (2, '{other}'), (3, '2031-04-03')",
    )
    a, b = (f'"{text}"^^xsd:{datatype}' for text in (last, other))
    async with mapped(tmp_path, url) as ask:
        assert await ask(f"SELECT ?s {{ ?s :v ?v FILTER(?v >= {a}) }}") == ["p/1"]
        assert await ask(f"SELECT ?s {{ ?s :v ?v VALUES ?v {{ {a} {b} }} }}") == ["p/1", "p/2"]


def test_rows_that_arrive_as_a_copy_is_given_up_are_not_read(url, monkeypatch):
    """uvloop reads several times in a turn, before the driver learns that nobody waits."""
    monkeypatch.setattr(adapter, "_BATCH_BYTES", 1)
    pause = "CASE WHEN n = 4000 THEN pg_sleep(0.2)::text ELSE '' END"
    sql = f"SELECT repeat('x', 1000) || {pause} FROM generate_series(1, 4300) AS n"
    errors = []

    async def give_up():
        asyncio.get_running_loop().set_exception_handler(lambda _, context: errors.append(context))
        source = adapter.PostgreSqlSource(SourceConfig("db", "postgresql", url))
        batches, rows = source.run(SqlQuery(sql, (sql,), (), (TEXT,), 4300), None, None), 0
        while rows < 3980:
            rows += (await anext(batches)).num_rows
        await asyncio.sleep(0.05)
        time.sleep(0.4)
        await batches.aclose()
        await source.close()

    loops.run(give_up())
    assert not errors

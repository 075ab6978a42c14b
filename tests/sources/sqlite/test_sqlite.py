import asyncio
import sqlite3
from contextlib import aclosing, closing
from functools import partial

import pytest

from mediator.errors import CatalogueChangedError, DeadlineError, MappingError, SourceError
from mediator.sources.source import BATCH_ROWS
from mediator.sources.sqlite import adapter, survey
from tests.support import sql_sources
from tests.support.engines import ask as ask_engine
from tests.support.given import PROLOGUE
from tests.support.sql_sources import native, terms

NUMBERS = "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT {})"
SMALL = "CREATE TABLE t (id INTEGER PRIMARY KEY, v INTEGER); INSERT INTO t VALUES (1, 5);"
VALUES = "SELECT ?v { ?s :v ?v }"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a ?#% b.sqlite"


@pytest.fixture
def mapped(tmp_path, path):
    return partial(sql_sources.mapped, tmp_path, "sqlite", path=path)


def write(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


async def steps(ask, query):
    """SQLite's own plan."""
    statement, arguments = await native(ask, query)
    values = [arguments.value(x) for x in statement.parameters]
    rows = await ask.engine.sources["db"]._read(
        lambda snapshot: snapshot.connection.execute(
            f"EXPLAIN QUERY PLAN {statement.text}", values
        ).fetchall()
    )
    return [row[-1] for row in rows if "json_each" not in row[-1]]


@pytest.mark.parametrize(
    ("type", "key", "asked"),
    [
        ("INTEGER", "n", "7"),
        ("TEXT", "'k' || n", "k7"),
        ("TEXT COLLATE NOCASE", "'k' || n", "k7"),
        ("UUID", "'k' || n", "k7"),
        ("", "n", "7"),
        ("", "iif(n % 2, n, 'k' || n)", "7"),
        ("DECIMAL(9, 1)", "n + 0.5", "7.5"),
        ("DATE", "date('2020-01-01', n || ' days')", "2020-01-08"),
    ],
)
@pytest.mark.parametrize("table", ['rr:tableName "t"', 'rr:sqlQuery "SELECT * FROM t WHERE v > 0"'])
async def test_look_ups_and_joins_use_the_index(path, mapped, table, type, key, asked):
    rows = f"INSERT INTO t {NUMBERS.format(2000)} SELECT {key}, n FROM numbers"
    write(path, f"CREATE TABLE t (id {type} PRIMARY KEY, v INT UNIQUE); {rows}; ANALYZE")
    async with mapped(table=table) as ask:
        for query in (
            f"SELECT ?v {{ <p/{asked}> :v ?v }}",
            f"SELECT ?v {{ ?s :v ?v FILTER(?s IN (<p/{asked}>, <p/K7>, <p/07>, <p/x>, <p/y>)) }}",
            "SELECT ?v { ?s :v 7, ?v }",
        ):
            assert await ask(query) == ["7"]
            plan = await steps(ask, query)
            assert not any(x.startswith("SCAN t") or "AUTOMATIC" in x for x in plan), plan


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
@pytest.mark.parametrize("table", ['rr:tableName "t"', 'rr:sqlQuery "SELECT * FROM t LIMIT 9"'])
async def test_values_written_after_the_start_keep_their_own_terms(path, mapped, table, journal):
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.executescript(f"PRAGMA journal_mode = {journal}; {SMALL}")
        async with mapped(table=table) as ask:
            assert await ask(stray := 'SELECT ?s { ?s :v "n/a" }') == []
            planner = ask.engine.preparer
            writer.execute("INSERT INTO t VALUES (2, 6)")
            assert await ask(VALUES) == ["5", "6"]
            assert ask.engine.preparer is planner
            writer.execute("INSERT INTO t VALUES (3, 'n/a'), (4, 1.5)")
            assert await ask(stray) == ["p/3"]
            assert await terms(ask, "SELECT ?v { ?s :v ?v FILTER(?v < 6) } ORDER BY ?v") == [
                "1.5E0^double",
                "5^integer",
            ]


async def test_a_plan_made_before_a_stray_value_was_written_does_not_run(path, mapped):
    write(path, SMALL)
    async with mapped() as ask:
        query, arguments = await native(ask, VALUES)
        write(path, "INSERT INTO t VALUES (2, 1.5)")
        with pytest.raises(CatalogueChangedError):
            await anext(ask.engine.sources["db"].run(query, arguments, None))


async def test_a_busy_file_is_not_checked_after_each_write(path, mapped, monkeypatch):
    for name in ("_SLOW_CHECK_SECONDS", "_MOST_TIME_IN_CHECKS"):
        monkeypatch.setattr(survey, name, 0)
    write(path, SMALL)
    async with mapped() as ask:
        for number in range(8):
            write(path, f"UPDATE t SET v = {number}")
            assert await terms(ask, VALUES) == [f"{number}^integer"]
        assert "typeof" in (await native(ask, VALUES))[0].text
        monkeypatch.setattr(survey, "_CALM_SECONDS", 0)
        assert await terms(ask, VALUES) == ["7^integer"]
        assert "typeof" not in (await native(ask, VALUES))[0].text


async def test_a_dropped_key_is_no_longer_relied_on(path, mapped):
    write(
        path, "CREATE TABLE t (id INT, v INT); CREATE UNIQUE INDEX k ON t (id); INSERT INTO t VALUES (1, 5)"
    )
    async with mapped() as ask:
        assert await ask(star := "SELECT ?v ?w { ?s :v ?v, ?w }") == ["5 5"]
        write(path, "DROP INDEX k; INSERT INTO t VALUES (1, 6)")
        assert await ask(star) == ["5 5", "5 6", "6 5", "6 6"]


async def test_a_missing_file_is_named_and_its_replacement_is_read(path, mapped):
    write(path, SMALL)
    async with mapped() as ask:
        assert await ask(VALUES) == ["5"]
        write(other := path.with_name("new"), SMALL.replace("5", "'five'"))
        other.replace(path)
        assert await ask(VALUES) == ["five"]
        path.unlink()
        with pytest.raises(SourceError, match=r"source 'db'.*No such file"):
            await ask(VALUES)
        write(path, SMALL)
        assert await ask(VALUES) == ["5"]


async def test_a_query_waits_for_a_writer_without_blocking_the_loop(path, mapped):
    write(path, SMALL)
    async with mapped() as ask:
        with closing(sqlite3.connect(path, isolation_level=None)) as writer:
            writer.executescript("BEGIN EXCLUSIVE; UPDATE t SET v = 6")
            asyncio.get_running_loop().call_later(0.1, writer.commit)
            assert await ask(VALUES) == ["6"]


async def test_endless_work_streams_and_stops(path, mapped, monkeypatch):
    monkeypatch.setattr(adapter, "_VIEW_SECONDS", 0.01)
    write(path, SMALL)
    endless = f'rr:sqlQuery "{NUMBERS.format(-1)} SELECT n AS id, n AS v FROM numbers"'
    async with mapped(table=endless, connections=1) as ask, asyncio.timeout(30):
        with pytest.raises(DeadlineError):
            await ask_engine(ask.engine, PROLOGUE + "SELECT (COUNT(*) AS ?n) { ?s :v ?v }", timeout=0.1)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(ask("SELECT (COUNT(*) AS ?n) { ?s :v ?v }"), 0.1)
        async with aclosing((await ask.engine.run(PROLOGUE + VALUES)).batches) as batches:
            assert all([0 < (await anext(batches)).rows <= BATCH_ROWS for _ in range(2)])
        assert await ask(f"{VALUES} LIMIT 2") == ["1", "2"]


async def test_a_view_keeps_its_own_meaning(path, mapped):
    write(
        path,
        "CREATE TABLE t (id INTEGER PRIMARY KEY, a TEXT COLLATE NOCASE);"
        "INSERT INTO t VALUES (1, 'x'), (3, 'X')",
    )
    async with mapped(table='rr:sqlQuery "SELECT t.id, u.id / 2 AS v FROM t JOIN t u ON t.a = u.a"') as ask:
        assert await terms(ask, "SELECT ?v { <p/1> :v ?v } ORDER BY ?v") == ["0^integer", "1^integer"]


async def test_an_applications_own_collation_is_not_needed(path, mapped):
    with closing(sqlite3.connect(path)) as connection:
        connection.create_collation("LOCALIZED", lambda a, b: 0)
        connection.executescript(
            "CREATE TABLE t (id INT, v TEXT COLLATE LOCALIZED); INSERT INTO t VALUES (1, 'a'), (2, 'b')"
        )
    async with mapped() as ask:
        assert await ask('SELECT ?s { ?s :v "b" }') == ["p/2"]


async def test_a_join_that_no_index_can_serve_is_left_to_the_local_engine(path, mapped):
    write(
        path,
        f"CREATE TABLE t (id INTEGER PRIMARY KEY, v);"
        f"INSERT INTO t {NUMBERS.format(3000)} SELECT n, iif(n % 2, n, 'k' || n) FROM numbers",
    )
    async with mapped() as ask:
        assert await ask(query := "SELECT (COUNT(*) AS ?n) { ?s :v ?v. ?t :v ?v }") == ["3000"]
        assert (await ask.explain(query)).count('FROM "t"') == 2


@pytest.mark.parametrize("levels", [6, 40])
async def test_queries_deeper_or_wider_than_sqlite_allows_are_answered(path, mapped, levels):
    write(path, SMALL)
    nested = "?s :v ?v"
    for _ in range(levels):
        nested = f"{{ SELECT ?v {{ {nested} }} ORDER BY ?v LIMIT 5 }}"
    async with mapped() as ask:
        assert await ask(f"SELECT ?v {{ {nested} }}") == ["5"]
        optionals = " ".join(f"OPTIONAL {{ ?s{n} :v ?v }}" for n in range(2 * levels))
        assert await ask(f"SELECT ?v {{ ?s :v ?v {optionals} }}") == ["5"]


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({"table": 'rr:tableName "patinets"'}, "no table 'patinets'; did you mean 'patients'"),
        (
            {"table": 'rr:tableName "patients"', "columns": "nmae"},
            "no column 'nmae' in patients; did you mean 'name'",
        ),
        ({"table": 'rr:sqlQuery "SELECT nmae FROM patients"'}, "no such column: nmae"),
        ({"table": 'rr:sqlQuery "DELETE FROM patients RETURNING id, name AS v"'}, "refuses the query"),
    ],
)
async def test_a_wrong_mapping_is_told_with_its_place(path, mapped, mapping, message):
    write(path, "CREATE TABLE patients (id INT, name TEXT); INSERT INTO patients VALUES (1, 'a')")
    before = path.read_bytes()
    with pytest.raises(MappingError, match=f"line 2.*{message}"):
        async with mapped(**mapping):
            pass
    assert path.read_bytes() == before

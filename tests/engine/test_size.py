"""Large queries, mappings and tables."""

import asyncio
import re

import pytest

from mediator.errors import DeadlineError, LimitError
from mediator.execute import spool
from mediator.sparql.limits import MAX_DEPTH
from tests.support.engines import ask as ask_engine
from tests.support.given import PROLOGUE, Given

ENDLESS = "SELECT n AS id, n % 7 AS v FROM (SELECT generate_series(1, 10000000000) AS n) AS numbers"


def numbers(store, rows, name="t", predicate="v"):
    return Given(
        store, "id:int v:int", [(n, n % 7) for n in range(rows)], "p/{id}", {predicate: "v"}, "id", "P", name
    )


async def test_forty_thousand_constants(given, store):
    iris = [f"<p/{n * 2}>" for n in range(40_000)]
    async with given(numbers(store, 10)) as ask:
        expected = [f"p/{n}" for n in range(0, 10, 2)]
        assert await ask(f"SELECT ?s {{ VALUES ?s {{ {' '.join(iris)} }} ?s a :P }}") == expected
        assert await ask(f"SELECT ?s {{ ?s a :P FILTER(?s IN ({', '.join(iris)})) }}") == expected
        assert await ask(
            f"SELECT ?s {{ ?s :v ?v FILTER(?v IN ({', '.join(map(str, range(6, 40_000)))})) }}"
        ) == ["p/6"]


async def test_probes_stop_early(given):
    async with given(
        Given("postgresql", "id:int v:int", [], "p/{id}", {"v": "v"}, cls="P", query=ENDLESS)
    ) as ask:
        assert len((await ask_engine(ask.engine, "SELECT * { ?s ?p ?o } LIMIT 10", timeout=20)).rows) == 10
        assert await ask_engine(ask.engine, PROLOGUE + "ASK { ?s :v ?v }", timeout=20)


async def test_one_subject_reads_one_of_two_thousand_tables(given):
    tables = [
        Given("sqlite", "id:int v:int", [(1, n)], f"t{n}/{{id}}", {"v": "v"}, "id", name=f"t{n}")
        for n in range(2000)
    ]
    async with given(*tables) as ask:
        assert await ask("SELECT ?o { <t7/1> ?p ?o }") == ["7"]
        assert re.findall(r"\d+ scans? \(.*?\)", await ask.explain("SELECT * { <t7/1> ?p ?o }")) == [
            "1 scan (t7)"
        ]
        assert await ask("SELECT (SUM(?o) AS ?n) { ?s :v ?o }") == [str(sum(range(2000)))]


async def test_a_pool_of_one_recovers_from_a_cancelled_query(given):
    slow = Given("postgresql", "id:int v:int", [], "e/{id}", {"slow": "v"}, query=ENDLESS, name="slow")
    async with given(numbers("postgresql", 2), slow, connections=1) as ask:
        for query in ("SELECT (COUNT(*) AS ?n) { ?s :slow ?v }", "SELECT ?s { ?s :slow ?v }"):
            with pytest.raises(DeadlineError):
                await ask_engine(ask.engine, PROLOGUE + query, timeout=0.2)
            assert await asyncio.wait_for(ask("SELECT ?s { ?s a :P }"), 10) == ["p/0", "p/1"]


@pytest.mark.parametrize("spilled", [False, True])
async def test_a_large_join_streams_one_side_and_spools_the_other(given, spilled, monkeypatch):
    if spilled:
        monkeypatch.setattr(spool, "_MOST_BYTES", 1000)
    view = "SELECT n AS id, n % 7 AS v FROM generate_series(1, 300000) AS n"
    left = Given("postgresql", "id:int v:int", [], "p/{id}", {"v": "v"}, query=view)
    async with given(left, numbers("parquet", 60_000, "u", "w"), connections=1) as ask:
        assert await ask("SELECT (COUNT(*) AS ?n) { ?s :v ?v; :w ?v }") == ["59999"]
        assert len(await ask("SELECT ?s { ?s :v ?v; :w ?w } LIMIT 3")) == 3


@pytest.mark.parametrize(
    "body",
    [
        " ".join(f"?s :v ?v{n} ." for n in range(300)),
        "?s :v ?v0 " + " ".join(f"OPTIONAL {{ ?s :v ?v{n + 1} }}" for n in range(200)),
        "?s :v ?v0 " + " ".join(f"BIND(?v{n} + ?v{n} - ?v{n} AS ?v{n + 1})" for n in range(100)),
        "?s :v ?v0 BIND(" + "ABS(" * (MAX_DEPTH - 20) + "?v0" + ")" * (MAX_DEPTH - 20) + " AS ?v100)",
        "?s :v ?v0 BIND(xsd:integer(" + "(" * 40 + "xsd:double(?v0)" + " * 2e0 / 2e0)" * 40 + ") AS ?v100)",
        "?s :v ?v0 BIND(" + "LCASE(REPLACE(STR(" * 40 + "?v0" + "), 'a', 'b'))" * 40 + " AS ?v100)",
        " UNION ".join(f"{{ ?s :v ?v{n} }}" for n in range(600)),
    ],
    ids=["star", "optionals", "binds", "nesting", "doubles", "strings", "unions"],
)
@pytest.mark.parametrize("store", ["postgresql", "sqlite", "parquet"])
async def test_long_queries_are_answered(given, store, body):
    async with given(numbers(store, 3)) as ask:
        assert await ask(f"SELECT DISTINCT ?v100 {{ {body} FILTER(BOUND(?v100)) }}") == ["0", "1", "2"]


@pytest.mark.parametrize("start", ["BIND('ab' AS ?t0)", "?s :t ?t0"])
async def test_a_text_that_doubles_again_and_again_is_refused(given, start):
    doubling = " ".join(f"BIND(CONCAT(?t{n}, ?t{n}) AS ?t{n + 1})" for n in range(40))
    async with given(Given("sqlite", "id:int t:text", [(1, "ab")], "p/{id}", {"t": "t"}, "id")) as ask:
        with pytest.raises(LimitError, match="CONCAT would make a text of more than"):
            await ask(f"SELECT (STRLEN(?t40) AS ?n) {{ {start} {doubling} }}")


async def test_a_join_that_runs_out_of_time_lets_go_of_its_rows(given, monkeypatch):
    filled, add = set(), spool.Spool.add
    monkeypatch.setattr(spool.Spool, "add", lambda self, batch: (filled.add(self), add(self, batch)))
    slow = Given("postgresql", "id:int v:int", [], "e/{id}", {"slow": "v"}, query=ENDLESS, name="slow")
    query = PROLOGUE + "SELECT (COUNT(*) AS ?n) { ?a :v ?v . ?b :slow ?v }"
    async with given(numbers("sqlite", 50), slow) as ask:
        while not filled:
            with pytest.raises(DeadlineError):
                await ask_engine(ask.engine, query, timeout=0.5)
    assert [each.table().num_rows for each in filled] == [0] * len(filled)

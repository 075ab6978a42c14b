"""Trino as the engine: what it is given, what it reports, and what happens when it can't be used."""

import asyncio
import os
import signal
from dataclasses import replace
from datetime import datetime

import aiohttp
import pytest
from bson import DatetimeMS

from mediator.config import Grant, TrinoConfig
from mediator.errors import DeadlineError, LimitError
from mediator.execute.check import check
from mediator.execute.journal import journal
from mediator.execute.view import View
from tests.support import trino
from tests.support.engines import ask, opened
from tests.support.given import PROLOGUE, Asker, Given
from tests.support.servers import run
from tests.support.sql_sources import terms
from tools.services import Services

TEXTS = ["a' OR '1'='1", '"; --', "$where", "`/* ?", "\\' $1", "{fn x}", "'))) --", "é😀", "ab", "AB"]
PEOPLE = Given(
    "postgresql", "id:int name:text", list(enumerate(TEXTS)), "p/{id}", {"name": "name"}, "id", name="a"
)
BY_WARD = "SELECT ?ward (COUNT(*) AS ?n) { ?p :name ?name; :ward ?ward . ?v :of ?p } GROUP BY ?ward"
EXPECTED = ["w0 10", "w1 10"]
SLOW = "SELECT id, name FROM a, pg_sleep({})"
SLEEPING = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'"


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.2)


def visits(store):
    rows = [(number, number % 10, TEXTS[number % 10]) for number in range(20)]
    return Given(store, "id:int p:int t:text", rows, "v/{id}", {"of": "p/{p}", "text": "t"}, "id", name="b")


def wards(store):
    return Given(
        store, "id:int w:text", [(x, f"w{x % 2}") for x in range(10)], "p/{id}", {"ward": "w"}, "id", name="c"
    )


@pytest.fixture
def config(given):
    return given.config(PEOPLE, visits("mysql"), wards("neo4j"))


async def test_trino_reads_its_catalogues_and_is_passed_the_rest(config, counts):
    entries = []
    journal.set(entries.append)
    async with trino.as_engine(config, counts) as engine:
        assert await Asker(engine)(BY_WARD) == EXPECTED
        plan = await Asker(engine).explain(BY_WARD, analyze=True)
        assert not any((await engine.health()).values())
    assert counts == {"statements": 2}
    assert (plan.count("read by Trino"), plan.count("passed to Trino"), plan.count("system.query")) == (
        2,
        1,
        2,
    )
    assert entries[0].reads.keys() == {"postgresql", "mysql", "neo4j"}
    assert (entries[0].reads["postgresql"], entries[0].reads["neo4j"]) == (10, 10)


async def test_constants_stay_text_in_both_layers(config, counts):
    async with trino.as_engine(config, counts) as engine:
        for text in TEXTS:
            literal = '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
            query = f"""SELECT (COUNT(*) AS ?n) {{ ?p :name {literal}, ?a . ?v :text {literal}, ?b; :of ?p
                VALUES ?c {{ {literal} "other" }}
                FILTER(CONTAINS(CONCAT(?a, ?b, ?c), CONCAT(?b, {literal}))) }}"""
            assert await Asker(engine)(query) == ["4"]
    assert counts == {"statements": len(TEXTS)}


async def test_a_limited_user_has_only_their_sources_read(config, counts):
    async with trino.as_engine(config, counts) as engine:
        view = View(engine, Grant(sources=frozenset({"postgresql", "mysql"})))
        query = (
            "SELECT (COUNT(*) AS ?n) (COUNT(?w) AS ?m) { ?p :name []. ?v :of ?p OPTIONAL { ?p :ward ?w } }"
        )
        assert await Asker(view)(query) == ["20 0"]
        assert "neo4j" not in await Asker(view).explain(query)
        await view.close()
    assert counts == {"statements": 1}


async def test_a_row_limit_holds(config, counts):
    config.sources["neo4j"] = replace(config.sources["neo4j"], row_limit=5)
    async with trino.as_engine(config, counts) as engine:
        with pytest.raises(LimitError, match="row_limit"):
            await Asker(engine)(BY_WARD)


async def test_rows_that_do_not_fit_a_statement_stay_local(config, counts):
    async with trino.as_engine(config, counts, max_statement=400) as engine:
        assert await Asker(engine)(BY_WARD) == EXPECTED
        assert "Trino was not used: the statement would be" in await Asker(engine).explain(
            BY_WARD, analyze=True
        )
    assert "statements" not in counts


async def test_a_catalogue_with_other_settings_is_reported_and_not_used(config, counts, urls):
    with trino.catalogue_for(urls["postgresql"]) as name:
        config = replace(config, trino=TrinoConfig(trino.cluster(), {"postgresql": name}, min_rows=0))
        (error,) = (x.message for x in await check(config) if x.level == "error")
        assert f"catalogue '{name}', for source 'postgresql': its database is 'scratch'" in error
        async with opened(config) as engine:
            with trino.counting(engine, counts):
                assert await Asker(engine)(BY_WARD) == EXPECTED
            assert (await engine.health())["(trino)"] == error
    assert "statements" not in counts


async def test_a_frozen_trino_is_stood_in_for_and_then_taken_back(config, counts, monkeypatch):
    monkeypatch.setattr("mediator.sources.trino.client._TIMEOUT", aiohttp.ClientTimeout(sock_read=5))
    async with trino.as_engine(config, counts) as engine:
        assert await Asker(engine)(BY_WARD) == EXPECTED
        os.kill(pid := Services()["trino"].pid, signal.SIGSTOP)
        try:
            assert await Asker(engine)(BY_WARD) == await Asker(engine)(BY_WARD) == EXPECTED
            assert (await engine.health())["(trino)"]
        finally:
            os.kill(pid, signal.SIGCONT)
        assert counts["statements"] == 2
        while (await engine.health())["(trino)"]:
            await asyncio.sleep(0.2)
        assert (await Asker(engine).explain(BY_WARD, analyze=True)).startswith("Trino\n")


async def test_a_worker_that_dies_is_stood_in_for(given, counts):
    config = given.config(replace(PEOPLE, query=SLOW.format(5)), visits("mysql"), wards("neo4j"))
    worker = Services()["trino-worker"]
    async with trino.as_engine(config, counts) as engine:
        task = asyncio.create_task(Asker(engine)(BY_WARD))
        await until(lambda: run(config.sources["postgresql"].url, SLEEPING))
        try:
            worker.stop(crash=True)
            assert await task == EXPECTED
        finally:
            await asyncio.to_thread(worker.start)
    assert counts.pop("statements") == counts.total() == 1


async def test_a_time_limit_stops_the_work_in_the_source_behind_trino(given, counts):
    config = given.config(replace(PEOPLE, query=SLOW.format(600)), visits("mysql"), wards("neo4j"))
    async with trino.as_engine(config, counts) as engine:
        task = asyncio.create_task(ask(engine, PROLOGUE + BY_WARD, timeout=20))
        await until(lambda: run(config.sources["postgresql"].url, SLEEPING))
        with pytest.raises(DeadlineError):
            await task
        await until(lambda: not run(config.sources["postgresql"].url, SLEEPING))


@pytest.mark.parametrize("odd", [None, {"p": "3"}, {"p": 3.5}, {"p": [3, 4]}])
async def test_mongodb_is_read_only_while_its_documents_fit(given, counts, odd):
    config = given.config(PEOPLE, visits("mongodb"), wards("mysql"))
    async with trino.as_engine(config, counts) as engine, opened(config) as direct:
        for table in engine.preparer.graph.schema.tables.values():
            table.rows = 1e6
        trino.take_all(engine)
        for each in [odd] * bool(odd):
            run(config.sources["mongodb"].url, {"insert": "b", "documents": [{"id": 99} | each]})
        assert await Asker(engine)(BY_WARD) == await Asker(direct)(BY_WARD)
    (outcome,) = counts
    assert outcome.endswith("holds arrays or mixed types" if odd else "statements")


async def test_each_kind_of_mongodb_arrives_as_the_same_term(given, counts):
    names = ["_id", "camelCase", "flag", "at", "text"]
    table = Given("mongodb", "id:int", [(0,)], "p/{id}", {x: f'rr:column "{x}"' for x in names})
    config = given.config(table)
    documents = [
        {
            "id": 1,
            "camelCase": 2**63 - 1,
            "flag": True,
            "at": datetime(2031, 3, 3, 1, 2, 3, 500_000),
            "text": "é",
        },
        {"id": 2, "camelCase": -1, "flag": None, "at": DatetimeMS(-(10**14) - 1), "text": ""},
        {"id": 3},
    ]
    run(config.sources["mongodb"].url, {"drop": "t"}, {"insert": "t", "documents": documents})
    query = (
        f"SELECT * {{ ?s :_id ?i {' '.join(f'OPTIONAL {{ ?s :{x} ?{x} }}' for x in names[1:])} }} ORDER BY ?s"
    )
    async with trino.as_engine(config, counts) as engine, opened(config) as direct:
        for table in engine.preparer.graph.schema.tables.values():
            table.rows = 1e6
        trino.take_all(engine)
        assert await terms(Asker(engine), query) == await terms(Asker(direct), query)
    assert counts == {"statements": 1}

"""A source that is down at the start, and the limit on the rows that a query reads."""

import asyncio
import sqlite3
from contextlib import ExitStack, closing

import pytest

from mediator.errors import DeadlineError, LimitError, SourceError
from mediator.execute.journal import journal
from tests.support.engines import ask as ask_engine
from tests.support.engines import opened
from tests.support.given import PROLOGUE, Asker, Given, Setting
from tools import services


async def until_up(engine):
    async with asyncio.timeout(30):
        while any((await engine.health()).values()):
            await asyncio.sleep(0.1)


@pytest.mark.parametrize("kind", ["postgresql", "mongodb"])
async def test_a_source_that_is_down_at_the_start_fails_only_its_queries(tmp_path, kind):
    here = Given("sqlite", "id:int v:int", [(1, 5)], "p/{id}", {"v": "v"}, "id", name="here")
    away = Given(kind, "id:int w:int", [(1, 6)], "p/{id}", {"w": "w"}, "id", name="away")
    with services.private(tmp_path / "server", kind) as servers, ExitStack() as cleanup:
        config = Setting(tmp_path, {kind: servers[kind].url}, cleanup).config(here, away)
        servers[kind].stop()
        async with opened(config, whole=False) as engine:
            ask = Asker(engine)
            assert await ask("SELECT ?v { ?s :v ?v }") == ["5"]
            for needing in ("?s :w ?w", "?s ?p ?o", "?s :v ?v FILTER NOT EXISTS { ?s :w 7 }"):
                with pytest.raises(SourceError, match=f"source '{kind}'"):
                    await ask(f"SELECT * {{ {needing} }}")
            await asyncio.to_thread(servers[kind].start)
            await until_up(engine)
            assert await ask("SELECT ?v ?w { ?s :v ?v ; :w ?w }") == ["5 6"]


async def test_a_change_in_one_source_waits_for_no_other(given):
    here = Given("sqlite", "id:int v:int", [(1, 5)], "p/{id}", {"v": "v"}, "id", name="here")
    busy = Given("postgresql", "id:int w:int", [(1, 6)], "p/{id}", {"w": "w"}, "id", name="busy")
    async with given(busy, here, connections=1) as ask:
        assert await ask("SELECT ?v { ?s :v ?v }") == ["5"]
        with closing(sqlite3.connect(ask.engine.config.sources["sqlite"].path)) as database:
            database.executescript("ALTER TABLE here ADD note; UPDATE here SET v = 'five'")
        async with ask.engine.sources["postgresql"]._connection(), asyncio.timeout(20):
            assert await ask("SELECT ?v { ?s :v ?v }") == ["five"]


async def test_a_catalogue_is_read_again_within_the_time_limit(given):
    busy = Given("postgresql", "id:int w:int", [(1, 6)], "p/{id}", {"w": "w"}, "id")
    async with given(busy, connections=1) as ask:
        engine, before = ask.engine, ask.engine.preparer
        engine.found_outdated(before, "postgresql")
        async with engine.sources["postgresql"]._connection(), asyncio.timeout(20):
            with pytest.raises(DeadlineError, match="still being read"):
                await ask_engine(engine, "ASK {}", timeout=0.05)
        async with asyncio.timeout(20):  # no query waits for it now, and yet it ends
            while engine.preparer is before:
                await asyncio.sleep(0.01)
        assert await ask("SELECT ?w { ?s :w ?w }") == ["6"]


@pytest.mark.parametrize("listed", [False, True])
async def test_a_query_may_read_only_so_many_rows(given, store, listed):
    table = Given(store, "id:int v:int", [(n, n) for n in range(4)], "p/{id}", {"v": "v"}, "id")
    async with given(table, row_limit=3) as ask:
        journal.set((entries := []).append)
        await ask_engine(ask.engine, PROLOGUE + "SELECT * { ?s :v ?v FILTER(?v < 3) }", listed=listed)
        assert [(x.reads, x.rows) for x in entries] == [({store: 3}, 3)]
        with pytest.raises(LimitError, match=f"more than 3 rows of source '{store}'"):
            await ask_engine(ask.engine, PROLOGUE + "SELECT * { ?s :v ?v }", listed=listed)

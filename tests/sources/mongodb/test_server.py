"""Connections, limits and faults."""

import asyncio

import pymongo
import pytest

from mediator.errors import ConfigError, DeadlineError, SourceError
from tests.sources.mongodb.support import mapped, triples_map
from tests.support.engines import ask as ask_engine
from tests.support.given import PROLOGUE
from tools import services

VALUES = "SELECT ?v { ?s :v ?v }"
SLOW = (
    "db.slow.aggregate([{$set: {w: {$reduce: {input: {$range: [0, '$n']}, initialValue: 0, in: '$$this'}}}}])"
)


async def _until_idle(db):
    wanted = [{"$currentOp": {"idleCursors": True}}, {"$match": {"ns": f"{db.name}.slow"}}]
    async with asyncio.timeout(20):
        while list(db.client.admin.aggregate(wanted)):
            await asyncio.sleep(0.05)


@pytest.mark.parametrize("quick", [0, 1500], ids=["first batch", "later batch"])
@pytest.mark.parametrize("by", ["deadline", "cancel"])
async def test_giving_up_stops_the_work_and_frees_the_one_connection(tmp_path, url, db, quick, by):
    db.t.insert_one({"v": 2})
    db.slow.insert_one({"n": 1})
    async with mapped(tmp_path, url, triples_map(v="v"), triples_map(SLOW, w="w"), connections=1) as ask:
        db.slow.insert_many({"n": 1 if number < quick else 500_000} for number in range(20_000))
        query = PROLOGUE + "SELECT ?w { ?s :w ?w }"
        with pytest.raises(DeadlineError if by == "deadline" else TimeoutError):
            await asyncio.wait_for(
                ask_engine(ask.engine, query, timeout=0.5 if by == "deadline" else None), 1
            )
        assert await ask(VALUES) == ["2"]
        await _until_idle(db)


async def test_a_large_result_streams_and_an_abandoned_cursor_is_killed(tmp_path, url, db):
    db.slow.insert_many({"v": number} for number in range(40_000))
    async with mapped(tmp_path, url, triples_map("slow", v="v")) as ask:
        answer = await ask.engine.run(PROLOGUE + VALUES)
        assert 0 < (await anext(answer.batches)).rows <= 1000
        await answer.batches.aclose()
        await _until_idle(db)
        assert sorted(map(int, await ask(VALUES))) == list(range(40_000))
        assert await ask(VALUES + " OFFSET 39999") == ["39999"]


async def test_a_large_result_keeps_odd_values_wherever_they_are(tmp_path, url, db):
    db.t.insert_many({"v": number} for number in range(20_000))
    async with mapped(tmp_path, url, triples_map(v="v")) as ask:
        db.t.insert_many({"v": value} for value in ("x", [-1, -2], None, {"a": 1}))
        assert await ask(VALUES) == sorted([*map(str, range(20_000)), "x", "-1", "-2"])


async def test_a_key_that_nothing_shows_is_read_only_once_a_document_lacks_it(tmp_path, url, db):
    db.t.create_index("k", unique=True)
    db.t.insert_many({"k": number, "v": 1} for number in range(12_000))
    async with mapped(tmp_path, url, triples_map(subject="t/{k}", v="v")) as ask:
        assert "each document has k" in await ask.explain(VALUES)
        assert len(await ask(VALUES)) == 12_000
        db.t.insert_many([{"v": 2}, {"k": {"no": "term"}, "v": 2}])
        assert await ask(VALUES) == ["1"] * 12_000


async def test_a_url_must_name_a_database(tmp_path, url):
    with pytest.raises(ConfigError, match=r"sources\.documents\.url: it must name a database"):
        async with mapped(tmp_path, url.rpartition("/")[0], triples_map(v="v")):
            pass


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with services.private(tmp_path_factory.mktemp("server"), "mongodb") as servers:
        with pymongo.MongoClient(servers["mongodb"].url, journal=True) as client:
            client.scratch.t.insert_one({"v": 2})
            client.scratch.command("createUser", "reader", pwd="hunter22", roles=["read"])
            client.admin.command("fsync")
        yield servers["mongodb"]


def _as_reader(server, password="hunter22"):
    return server.url.replace("//", f"//reader:{password}@") + "?serverSelectionTimeoutMS=1000"


async def test_a_wrong_password_is_not_shown(tmp_path, server):
    with pytest.raises(SourceError, match="source 'documents': Authentication failed") as caught:
        async with mapped(tmp_path, _as_reader(server, "swordfish"), triples_map(v="v")):
            pass
    assert "swordfish" not in str(caught.value)


async def test_a_user_who_may_not_list_collections_can_still_read(tmp_path, server):
    refusal = {"failCommands": ["listCollections"], "errorCode": 13}
    with pymongo.MongoClient(server.url) as client:
        client.admin.command("configureFailPoint", "failCommand", mode={"times": 1}, data=refusal)
    async with mapped(tmp_path, _as_reader(server), triples_map(v="v")) as ask:
        assert await ask(VALUES) == ["2"]


async def test_a_server_that_is_down_is_named_and_then_used_again(tmp_path, server):
    async with mapped(tmp_path, _as_reader(server), triples_map(v="v")) as ask:
        server.stop(crash=True)
        for query in (VALUES, "SELECT (SUM(?v) AS ?sum) { ?s :v ?v }"):
            with pytest.raises(SourceError, match="source 'documents'") as caught:
                await ask(query)
            assert "hunter22" not in str(caught.value)
        assert (await ask.engine.health())["documents"]
        server.start()
        assert await ask(VALUES) == ["2"]
        server.stop(crash=True)
        server.start()  # now a pooled connection has died unnoticed
        assert await ask(VALUES) == ["2"]
        assert await ask.engine.health() == {"documents": None}

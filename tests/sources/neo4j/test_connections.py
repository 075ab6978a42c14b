import asyncio
from contextlib import aclosing
from urllib.parse import urlsplit

import pytest

from mediator.errors import DeadlineError, SourceError
from tests.sources.neo4j.graphs import Graph, triples_map
from tests.support.given import PROLOGUE
from tests.support.servers import run
from tools.services import private

PEOPLE = triples_map("§P", "p/{id}", name="name")
NAMES = "SELECT ?n { ?s :name ?n }"
SLOW = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a % b) AS id, '§slow' AS mark"


async def running(graph):
    """Waits a little for the slow view's statements to end, and counts those that have not."""
    show = "SHOW TRANSACTIONS YIELD currentQuery WHERE currentQuery CONTAINS '§' + 'slow' RETURN count(*)"
    for _ in range(100):
        if graph.write(show) == [(0,)]:
            return False
        await asyncio.sleep(0.1)
    return True


@pytest.mark.parametrize("how", ["cancelled", "deadline"])
async def test_a_stopped_query_stops_in_the_server_and_frees_a_pool_of_one(graph, how):
    graph.write("CREATE (:§P {id: 1, name: 'Ann'})")
    async with graph.opened(PEOPLE, triples_map(SLOW, "s/{id}", mark="mark"), connections=1) as ask:
        await ask.explain(query := "SELECT * { ?s :mark ?m }")
        answer = await ask.engine.run(PROLOGUE + query, timeout=1 if how == "deadline" else None)
        with pytest.raises(DeadlineError if how == "deadline" else TimeoutError):
            async with (
                asyncio.timeout(1 if how == "cancelled" else None),
                aclosing(answer.batches) as batches,
            ):
                await anext(batches)
        assert await ask(NAMES) == ["Ann"]
        assert not await running(graph)


async def test_an_unread_answer_frees_a_pool_of_one(graph):
    graph.write("UNWIND range(1, 30000) AS i CREATE (:§P {id: i, name: 'n'})")
    async with graph.opened(PEOPLE, keys={"§P": [["id"]]}, connections=1) as ask:
        async with aclosing((await ask.engine.run(PROLOGUE + NAMES)).batches) as batches:
            assert (await anext(batches)).rows < 30000
        counts = await asyncio.gather(*(ask("SELECT (COUNT(*) AS ?n) { ?s a :C }") for _ in range(3)))
        assert counts == [["30000"]] * 3


async def test_a_routing_url_with_a_database(graph):
    graph.write("CREATE (:§P {id: 1, name: 'Ann'})")
    async with graph.opened(PEOPLE, url=graph.url.replace("bolt:", "neo4j:") + "/neo4j") as ask:
        assert await ask(NAMES) == ["Ann"]


@pytest.mark.parametrize(("wrong", "message"), [("password", "unauthorized"), ("database", "nowhere")])
async def test_a_refused_login_names_the_source_and_no_password(graph, wrong, message):
    password = urlsplit(graph.url).password
    url = graph.url.replace(password, "not-" + password) if wrong == "password" else graph.url + "/nowhere"
    with pytest.raises(SourceError, match=f"source 'graph': .*{message}") as raised:
        async with graph.opened(PEOPLE, url=url):
            pass
    assert password not in str(raised.value)


async def test_the_first_query_after_a_restart_succeeds(tmp_path):
    with private(tmp_path / "services", "neo4j") as services:
        server = services["neo4j"]
        run(server.url, "CREATE (:P {id: 1, name: 'Ann'})")
        async with Graph(server.url, "", tmp_path).opened(PEOPLE, connections=3) as ask:
            assert await asyncio.gather(*(ask(NAMES) for _ in range(3))) == [["Ann"]] * 3
            async with Graph(server.url, "", tmp_path).opened(PEOPLE) as meanwhile:
                server.stop(crash=True)
                with pytest.raises(SourceError, match="source 'graph'"):
                    await meanwhile(NAMES)
                server.start()
                assert await meanwhile(NAMES) == ["Ann"]
            assert await ask(NAMES) == ["Ann"]

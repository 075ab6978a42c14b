"""What goes to Trino, and what happens when it is down. `tests/trino` has all that needs a cluster."""

from dataclasses import replace

import pytest

from mediator.config import TrinoConfig
from mediator.execute.check import check
from tests.support.engines import opened
from tests.support.given import Asker, Given
from tools.services.system import free_port

PEOPLE = Given(
    "postgresql", "id:int city:text", [(1, "x"), (2, "y")], "p/{id}", {"city": "city"}, "id", name="a"
)
VISITS = Given(
    "mysql", "id:int n:int", [(1, 9), (3, 5)], "v/{id}", {"of": "p/{id}", "n": "n"}, "id", name="b"
)
WARDS = Given("sqlite", "city:text ward:text", [("x", "w")], "w/{ward}", {"in": "city"}, "ward", name="c")
LARGE = "SELECT ?city (SUM(?n) AS ?total) { ?p :city ?city . ?v :of ?p; :n ?n %s } GROUP BY ?city"


@pytest.fixture
def config(given):
    """Nothing listens at its Trino's port."""
    trino = TrinoConfig(f"trino://127.0.0.1:{free_port()}", {"postgresql": "pg", "mysql": "my"})
    return replace(given.config(PEOPLE, VISITS, WARDS), trino=trino)


@pytest.fixture
async def ask(config):
    async with opened(config) as engine:
        for table in engine.preparer.graph.schema.tables.values():
            table.rows = 5 if table.source == "sqlite" else 1e8
        yield Asker(engine)


async def test_a_large_join_goes_to_trino_and_a_selective_one_does_not(ask):
    plan = await ask.explain(LARGE % "")
    assert plan.startswith("Trino\n")
    assert 'TABLE("pg".system.query(' in plan
    assert 'TABLE("my".system.query(' in plan
    assert "Trino" not in await ask.explain("SELECT ?city { <v/1> :of ?p . ?p :city ?city }")
    assert "Trino" not in await ask.explain("SELECT (COUNT(*) AS ?n) { ?p :city ?city }")


async def test_a_small_source_is_passed_and_what_trino_lacks_stays_above_it(ask):
    plan = await ask.explain(LARGE.replace("SUM", "AVG") % ". ?w :in ?city")
    assert plan.startswith("Local engine\n")
    assert "input1: Trino\n" in plan
    assert "passed to Trino" in plan


async def test_rows_that_a_source_has_sorted_do_not_go_through_trino(config):
    """Trino has this product and MySQL lacks it, but a subquery's order would be lost."""
    query = "SELECT ?v (?n * 2e0 AS ?e) { ?v :n ?n } ORDER BY ?n"
    async with opened(replace(config, trino=replace(config.trino, min_rows=0))) as engine:
        assert "Trino" in await Asker(engine).explain(query.removesuffix("ORDER BY ?n"))
        assert "Trino" not in await Asker(engine).explain(query)


async def test_the_local_engine_stands_in_and_says_so(ask, config, caplog):
    assert await ask(LARGE % 'FILTER(?city != "secret")') == ["x 9"]
    assert "Trino was not used" in caplog.text
    assert "secret" not in caplog.text
    assert "Trino was not used: Cannot connect" in await ask.explain(LARGE % "", analyze=True)
    health = await ask.engine.health()
    assert [name for name, cause in health.items() if cause] == ["(trino)"]
    assert [x.message for x in await check(config) if x.level == "error"] == [health["(trino)"]]

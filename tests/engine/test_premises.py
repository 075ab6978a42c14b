"""Stars on `{a}-{b}` read their table once where the data allows, and are exact where it doesn't."""

import pytest

from tests.support.given import Given
from tests.support.servers import run

STAR = "SELECT ?s ?v ?w { ?s :v ?v ; :w ?w }"
OPTIONAL = "SELECT ?s ?v ?w { ?s :v ?v OPTIONAL { ?s :w ?w } }"


def table(store, rows, second="text"):
    return Given(store, f"a:text b:{second} v:int w:int", rows, "k/{a}-{b}", {"v": "v", "w": "w"}, "a b")


@pytest.mark.parametrize("query", [STAR, OPTIONAL])
@pytest.mark.parametrize(
    ("second", "rows", "subject"),
    [
        ("text", [("x-y", "z", 1, 2), ("x", "y-z", 3, 4)], "k/x-y-z"),
        ("int", [("x-", 7, 1, 2), ("x", -7, 3, 4)], "k/x--7"),
    ],
)
async def test_rows_that_make_one_iri_are_combined(given, store, query, second, rows, subject):
    async with given(table(store, rows, second)) as ask:
        assert await ask(query) == [f"{subject} {v} {w}" for v in (1, 3) for w in (2, 4)]


@pytest.mark.parametrize("query", [STAR, OPTIONAL])
@pytest.mark.parametrize("rows", [[("x-y", "z", 1, 2)], [("x", "y-z", 1, 2)]])
async def test_a_separator_in_one_column_needs_no_join(given, query, rows):
    async with given(table("postgresql", rows)) as ask:
        assert await ask(query) == ["k/x-y-z 1 2"]
        taken, spared = (await ask.explain(query, analyze=True)).split("Then:")[1].split("Otherwise:")
        assert "1 scan" in taken
        assert "-> 1 rows" in taken
        assert "not needed" in spared


async def test_each_run_checks_the_data_again(given):
    async with given(table("postgresql", [("x-y", "z", 1, 2)])) as ask:
        assert len(await ask(STAR)) == 1
        run(ask.engine.config.sources["postgresql"].url, "INSERT INTO t VALUES ('x', 'y-z', 3, 4)")
        assert len(await ask(STAR)) == 4


@pytest.mark.parametrize(
    "query", ["SELECT * { <k/x-y-z> :v ?v ; :w ?w }", "ASK { ?s :v ?v }", "SELECT * { ?s ?p ?o } LIMIT 10"]
)
async def test_a_query_that_would_gain_nothing_checks_nothing(given, query):
    async with given(table("postgresql", [("x-y", "z", 1, 2)])) as ask:
        assert "separator" not in await ask.explain(query)

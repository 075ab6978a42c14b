"""A query that the mappings match in too many ways is refused before its plan is built."""

import pytest

from mediator.errors import LimitError
from mediator.plan.unfold import basic, context
from tests.support.given import Given

TABLES = [
    Given("sqlite", "id:int v:int", [(1, n)], f"t{n}/{{id}}", {"v": "v"}, "id", f"C{n}", f"t{n}")
    for n in range(12)
]


def repeated(pattern, between=" "):
    return between.join(pattern.replace("#", str(n)) for n in range(10))


@pytest.fixture(autouse=True)
def _small_limit(monkeypatch):
    monkeypatch.setattr(context, "MOST_BRANCHES", 100)


async def test_too_many_ways_are_refused_with_no_branch_built(given, monkeypatch):
    monkeypatch.setattr(basic, "_match", lambda *_: pytest.fail("a pattern was unfolded"))
    async with given(*TABLES) as ask:
        for body in [
            repeated("?s# :v ?v# ."),
            repeated("?s :v ?v# ."),
            repeated("?s# :v # ."),
            repeated("?s# a ?c# ."),
            repeated("{ ?s ?p ?o# }", " UNION "),
            "?s :v ?v " + repeated("OPTIONAL { ?s :v ?v# }"),
            "?s :v ?v " + repeated("MINUS { ?s :v # }"),
            "?s :v ?v " + repeated("FILTER EXISTS { ?s :v # }"),
            repeated("{ SELECT (COUNT(*) AS ?n#) { ?s :v ?v } }"),
            "?s " + repeated(":v", "|") + " ?v",
            "?a :v* ?b . ?c !:v ?d . ?e :v? ?f",
        ]:
            with pytest.raises(LimitError, match="in more than 100 ways"):
                await ask(f"SELECT * {{ {body} }}")


async def test_what_narrows_a_pattern_is_counted(given):
    wide = repeated("?s ?p# ?o# .")
    async with given(*TABLES) as ask:
        for body, rows in [
            (repeated("<t#/1> ?p# ?o# ."), 1024),
            (f"?s a :C1 . {wide}", 1024),
            (f"?s a :C1 OPTIONAL {{ {wide} }}", 1024),
            (f"?s a :C1 FILTER EXISTS {{ {wide} }}", 1),
            (f"VALUES ?s {{ <t1/1> }} {wide}", 1024),
            (f"BIND(<t1/1> AS ?s) {wide}", 1024),
            (f"{{ SELECT ?s {{ ?s a :C1 }} }} {wide}", 1024),
            (repeated("?s# ?p# :C# ."), 1),
            (repeated("{ ?s ?p 'text' }", " UNION "), 0),
            (f"GRAPH ?g {{ {wide} }}", 0),
        ]:
            assert await ask(f"SELECT (COUNT(*) AS ?n) {{ {body} }}") == [str(rows)], body


async def test_what_no_forecast_sees_is_refused_too(given):
    body = "BIND(IRI(STR(RAND())) AS ?s) " + repeated("?s :v ?v# .")
    async with given(*TABLES) as ask:
        with pytest.raises(LimitError, match="in more than 100 ways"):
            await ask(f"SELECT * {{ {body} }}")

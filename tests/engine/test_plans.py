"""What `explain` shows of the work that sources are given."""

import re

import pytest

from mediator.execute import prepare
from tests.support.given import Given

SERVERS = ("postgresql", "mysql", "mongodb", "neo4j")
SQL = ("postgresql", "mysql", "sqlite", "duckdb", "parquet")


def people(store, rows=3):
    data = [(n, f"n{n}", n % 50 if n else None, n % 3) for n in range(rows)]
    properties = {"name": "name", "age": "age", "team": "t/{team}"}
    return Given(store, "id:int name:text age:int team:int", data, "p/{id}", properties, "id", "P", "people")


def teams(store):
    return Given(
        store,
        "id:int label:text",
        [(n, f"t{n}") for n in range(3)],
        "t/{id}",
        {"label": "label"},
        "id",
        name="teams",
    )


def statements(plan):
    return re.findall(r"Source (\w+) \(\w+\), (\d+) scan", plan)


async def test_a_star_is_one_scan(given, store):
    async with given(people(store)) as ask:
        plan = await ask.explain("SELECT * { ?s a :P; :name ?n; :team ?t OPTIONAL { ?s :age ?a } }")
    assert statements(plan) == [(store, "1")]
    assert "Local engine" not in plan


@pytest.mark.parametrize("store", SQL)
@pytest.mark.parametrize(
    "query",
    [
        "SELECT ?l (COUNT(*) AS ?n) (MAX(?a) AS ?m) { ?s :age ?a; :team/:label ?l FILTER(?a > 0) } "
        "GROUP BY ?l ORDER BY ?l LIMIT 2",
        "SELECT (SUM(IF(?a > 1, 1, 0)) AS ?n) (SUM(COALESCE(?a, 0.5)) AS ?m) "
        "{ ?s a :P OPTIONAL { ?s :age ?a } }",
        "SELECT DISTINCT ?x { { ?s :name ?x } UNION { ?s :label ?x } }",
        "SELECT ?t { ?t :label ?l FILTER NOT EXISTS { ?s :team ?t; :age ?a } OPTIONAL { ?u :team ?t } }",
        "SELECT ?n { VALUES ?s { <p/1> <p/2> } ?s :name ?n }",
    ],
)
async def test_a_query_of_one_source_is_one_statement(given, store, query):
    async with given(people(store), teams(store)) as ask:
        plan = await ask.explain(query)
    assert len(statements(plan)) == 1
    assert "Local engine" not in plan


async def test_filters_aggregates_and_limits_run_in_the_source(given, store):
    async with given(people(store, 100)) as ask:
        for query, rows in {
            'SELECT ?s { ?s :name ?n FILTER(?n = "n7") }': 1,
            "SELECT ?t (COUNT(*) AS ?n) { ?s :team ?t } GROUP BY ?t": 3,
            "SELECT ?s { ?s :name ?n } LIMIT 5": 5,
        }.items():
            assert re.findall(r"-> (\d+) rows", await ask.explain(query, analyze=True)) == [str(rows)]


async def test_a_selective_join_of_four_sources_is_look_ups(given):
    def link(store, number):
        rows = [(n, (n * 7 + 1) % 1000) for n in range(1000)]
        properties = {f"next{number}": f"s{number + 1}/{{next}}"}
        return Given(store, "id:int next:int", rows, f"s{number}/{{id}}", properties, "id", name=f"t{number}")

    query = "SELECT ?end { <s0/1> :next0/:next1/:next2/:next3 ?end }"
    async with given(*(link(store, number) for number, store in enumerate(SERVERS))) as ask:
        assert await ask(query) == ["s4/801"]
        plan, analysed = await ask.explain(query), await ask.explain(query, analyze=True)
    assert [source for source, _ in statements(plan)] == list(SERVERS)
    assert plan.count("bind join: look-up by the keys") == 3
    assert re.findall(r"-> (?:1 keys, )?(\d+) rows", analysed) == ["1"] * 4


async def test_templates_select_the_source(given):
    a = Given("postgresql", "id:int c:int", [(1, 5)], "a/{id}", {"code": "c"}, "id", "A", "a")
    b = Given("sqlite", "id:int c:int", [(1, 6)], "b/{id}", {"code": "c"}, "id", "B", "b")
    async with given(a, b) as ask:
        assert statements(await ask.explain("SELECT * { ?s a :A; :code ?c }")) == [("postgresql", "1")]


async def test_a_shape_is_planned_once_for_constants_that_plan_alike(given, monkeypatch):
    planned = []
    monkeypatch.setattr(
        prepare, "parse_shape", lambda *x, real=prepare.parse_shape: planned.append(x) or real(*x)
    )
    async with given(people("postgresql"), teams("postgresql")) as ask:
        query = "SELECT ?o {{ <{}> :name|:label ?o FILTER(?o != '{}') }} LIMIT {}"
        assert await ask(query.format("p/1", "x", 1)) == ["n1"]
        assert await ask(query.format("p/2", "y", 5)) == ["n2"]
        assert await ask(query.format("p/2", "n2", 5)) == []
        assert await ask(query.format("p/2", "y", 0)) == []
        assert len(planned) == 1
        assert await ask(query.format("t/2", "x", 1)) == ["t2"]
        assert await ask(query.format("p/02", "x", 1)) == []
        assert await ask(query.format("p/0", "x", 1)) == ["n0"]
        assert len(planned) == 3


async def test_a_plan_for_a_repeated_iri_does_not_serve_different_ones(given):
    async with given(people("postgresql")) as ask:
        query = "SELECT ?n ?a {{ <p/{}> :name ?n. <p/{}> :age ?a }}"
        assert statements(await ask.explain(query.format(1, 1))) == [("postgresql", "1")]
        assert await ask(query.format(1, 2)) == ["n1 2"]


async def test_a_local_filter_still_narrows_a_bind_join(given):
    rows = [(n, n) for n in range(3000)]
    scores = Given("postgresql", "id:int v:int", rows, "p/{id}", {"score": "v"}, "id", name="scores")
    query = 'SELECT ?v { ?s :name ?n; :score ?v FILTER(REPLACE(?n, "n", "x") = "x7") }'
    async with given(people("mysql", 100), scores) as ask:
        assert await ask(query) == ["7"]
        assert "1 keys, 1 rows" in await ask.explain(query, analyze=True)


@pytest.mark.parametrize("ontology", [":of rdfs:range :P .", ":of rdfs:range :P . :name rdfs:domain :P ."])
async def test_a_class_that_other_sources_also_give_adds_no_scan(given, store, other, ontology):
    visits = Given(other, "id:int p:text", [(1, "9")], "v/{id}", {"of": "p/{p}"}, "id", name="visits")
    async with given(people(store), visits, ontology=ontology) as ask:
        assert await ask("SELECT ?s { ?s a :P }") == ["p/0", "p/1", "p/2", "p/9"]
        assert statements(await ask.explain("SELECT * { ?s a :P; :name ?n }")) == [(store, "1")]


@pytest.mark.parametrize("store", ["postgresql", "mysql"])
@pytest.mark.parametrize(
    ("pattern", "rows"),
    [
        ("?p :name ?n", ["n7", "other 7"]),
        ("OPTIONAL { ?p :name ?n }", ["n7", "other 7"]),
        ("{ SELECT ?p (COUNT(*) AS ?n) { ?p :name ?name } GROUP BY ?p }", ["2"]),
    ],
)
async def test_a_selective_side_restricts_the_tables_of_a_union(given, store, pattern, rows):
    more = [(n, f"other {n}") for n in range(9)]
    others = Given(store, "id:int name:text", more, "p/{id}", {"name": "name"}, "id", name="others")
    visits = Given(
        store, "id:int who:int", [(1, 7), (2, 8)], "v/{id}", {"of": "p/{who}"}, "id", name="visits"
    )
    async with given(people(store, 9), others, visits) as ask:
        for table in ask.engine.preparer.graph.schema.tables.values():
            table.rows = 1e6
        query = f"SELECT ?n {{ <v/1> :of ?p . {pattern} }}"
        assert await ask(query) == rows
        assert (await ask.explain(query)).count("EXISTS") == 2
        assert "EXISTS" not in await ask.explain(query.replace("<v/1>", "?v"))

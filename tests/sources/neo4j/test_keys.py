"""Keys and indexes stay exact whatever is written after start-up."""

import pytest

from mediator.errors import DataError
from mediator.native.cypher import writer
from tests.sources.neo4j.graphs import triples_map

PEOPLE = triples_map("§P", "p/{id}", name="name", age="age")
STAR = "SELECT ?n ?a { ?s :name ?n; :age ?a }"


@pytest.fixture
def people(graph):
    graph.write("CREATE (:§P {id: 7, name: 'Ann', age: 30}), (:§P {id: 8, name: 'Bo', age: 40})")
    return graph


async def test_a_list_written_into_a_constraint_is_found(people):
    people.index("P", "id", unique=True)
    async with people.opened(PEOPLE) as ask:
        assert await ask("SELECT ?n { <p/7> :name ?n }") == ["Ann"]
        people.write("CREATE (:§P {id: [7, 9], name: 'Cy'})")
        assert await ask("SELECT ?n { <p/7> :name ?n }") == ["Ann", "Cy"]
        assert await ask("SELECT ?s { ?s :name 'Cy' }") == ["p/7", "p/9"]


async def test_a_list_written_into_an_index_is_found(people):
    people.index("P", "name")
    async with people.opened(PEOPLE) as ask:
        assert await ask("SELECT ?s { ?s :name 'Ann' }") == ["p/7"]
        people.write("CREATE (:§P {id: 9, name: ['Ann', 'Anna']})")
        assert await ask("SELECT ?s { ?s :name 'Ann' }") == ["p/7", "p/9"]


async def test_a_constraint_allows_two_nodes_of_one_iri(people):
    people.index("P", "id", unique=True)
    async with people.opened(PEOPLE) as ask:
        assert await ask(STAR) == ["Ann 30", "Bo 40"]
        people.write("CREATE (:§P {id: '7', name: 'Cy'}), (:§P {id: 'x', name: 'Di'})")
        assert await ask(STAR) == ["Ann 30", "Bo 40", "Cy 30"]
        assert await ask("SELECT ?n { <p/x> :name ?n }") == ["Di"]


async def test_a_float_in_an_index_of_integers_is_another_key(people):
    people.index("P", "id", unique=True)
    async with people.opened(PEOPLE) as ask:
        people.write("CREATE (:§P {id: 9.0, name: 'Cy'})")
        assert await ask("SELECT ?n { <p/9> :name ?n }") == []
        assert await ask("SELECT ?n { <p/9.0E0> :name ?n }") == ["Cy"]
        assert await ask("SELECT ?n { VALUES ?s { <p/7> <p/9> <p/8.0E0> <p/1> <p/2> } ?s :name ?n }") == [
            "Ann"
        ]
        assert await ask.ordered("SELECT ?s { ?s a :C } ORDER BY DESC(?s) LIMIT 1") == ["p/9.0E0"]


@pytest.mark.parametrize("indexed", [False, True])
async def test_a_list_in_a_configured_key_is_an_error(people, indexed):
    if indexed:
        people.index("P", "id")
    async with people.opened(PEOPLE, keys={"§P": [["id"]]}) as ask:
        people.write("CREATE (:§P {id: [7, 9], name: 'Cy'})")
        with pytest.raises(DataError, match=r"'graph': \w+P\.id holds a list"):
            await ask("SELECT ?n { <p/7> :name ?n }")


@pytest.mark.parametrize("query", ["SELECT ?n { <v/a/1> :n ?n }", "SELECT ?n { ?s :n ?n FILTER(?n != 2) }"])
@pytest.mark.parametrize("written", ["[1, 5]", "'1'"])
async def test_a_composite_key_with_a_list_or_a_string_in_its_second_part(graph, written, query):
    graph.write("CREATE (:§V {a: 'a', b: 1, n: 1}), (:§V {a: 'a', b: 2, n: 2})")
    graph.index("V", "a", "b", unique=True)
    async with graph.opened(triples_map("§V", "v/{a}/{b}", n="n")) as ask:
        assert await ask(query) == ["1"]
        graph.write(f"CREATE (:§V {{a: 'a', b: {written}, n: 1}}), (:§V {{a: 'a', b: [1], n: 3}})")
        assert set(await ask(query)) == {"1", "3"}
        assert await ask("SELECT ?n { <v/a/1> :n ?n }") == ["1", "3"]


@pytest.mark.parametrize(
    ("query", "before", "after"),
    [
        ("SELECT ?l { ?s :price ?p; :label ?l }", ["a"], ["a", "b"]),
        ("SELECT ?p { <xy1> :price ?p }", [], ["6"]),
    ],
)
async def test_a_template_that_numbers_rule_out_is_read_once_a_key_is_a_string(graph, query, before, after):
    graph.write("CREATE (:§A {nr: 1, price: 5, label: 'a'}), (:§B {nr: 1, label: 'b'})")
    for label in "AB":
        graph.index(label, "nr", unique=True)
    maps = (
        triples_map("§A", "x{nr}", label="label", price="price"),
        triples_map("§B", "xy{nr}", label="label"),
    )
    async with graph.opened(*maps) as ask:
        assert "A) WHERE" in (plan := await ask.explain(query)) and "B) WHERE n" not in plan
        assert await ask(query) == before
        graph.write("CREATE (:§A {nr: 'y1', price: 6})")
        assert await ask(query) == after


@pytest.mark.parametrize(
    "select",
    [
        "(COUNT(*) AS ?n)",
        "?c (COUNT(?a) AS ?n) (COUNT(?c > 0) AS ?m)",
        "?a (COUNT(?c) AS ?n) (COUNT(1 / 0) AS ?m)",
    ],
)
async def test_counts_made_early_hold_with_lists_and_other_types(graph, monkeypatch, select):
    graph.write("UNWIND range(0, 4) AS i CREATE (:§D {nr: i, city: i % 2})")
    graph.write("UNWIND range(0, 199) AS i CREATE (:§P {id: i, age: i % 3, doctor: i % 6})")
    graph.index("P", "id", unique=True)
    graph.index("D", "nr", unique=True)
    maps = (
        triples_map("§P", "p/{id}", age="age", doctor="d/{doctor}"),
        triples_map("§D", "d/{nr}", city="city"),
    )
    grouping = f"GROUP BY {select[:2]}" * select.startswith("?")
    query = f"SELECT {select} {{ ?p :age ?a; :doctor [ :city ?c ] }} {grouping}"
    async with graph.opened(*maps) as ask:
        assert "sum(" in await ask.explain(query)
        graph.write(
            "CREATE (:§P {id: -1, age: [1, 7], doctor: ['1', '2']}), (:§P {id: -2, age: 1, doctor: 1.0})"
        )
        graph.write("MATCH (d:§D {nr: 2}) SET d.city = ['x', 'y']")
        early = await ask(query)
    monkeypatch.setattr(writer, "counted_early", lambda _: None)
    async with graph.opened(*maps) as ask:
        assert early == await ask(query)

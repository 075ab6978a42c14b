"""How mappings name labels, patterns, properties and views."""

import pytest

from mediator.errors import DataError, MappingError
from mediator.native.cypher.patterns import open_view, parse_table
from tests.sources.neo4j.graphs import triples_map

KNOWS = "(a:§P)-[r:§KNOWS]->(b:§P)"


@pytest.fixture
def people(graph):
    graph.write(
        "CREATE (a:§P:§Q {id: 1, name: 'Ann', tags: ['x', 'y', 'x']})"
        "-[:§KNOWS {since: 2001}]->(b:§P {id: 2, name: 'Bo'})"
    )
    return graph


async def test_one_relationship_serves_two_patterns(people):
    people.index("P", "id", unique=True)
    async with people.opened(triples_map(KNOWS, "p/{a.id}", knows="p/{b.id}")) as ask:
        query = "SELECT ?a ?b ?c { ?a :knows ?b . ?c :knows ?b }"
        assert "Local engine" not in await ask.explain(query)
        assert await ask(query) == ["p/1 p/2 p/1"]


async def test_parallel_relationships_give_one_triple_and_two_rows(people):
    people.write("MATCH (a:§P {id: 1}), (b:§P {id: 2}) CREATE (a)-[:§KNOWS {since: 2002}]->(b)")
    maps = (
        triples_map(KNOWS, "p/{a.id}", knows="p/{b.id}"),
        triples_map(KNOWS, "k/{elementId()}", since="r.since", of="a.name"),
    )
    async with people.opened(*maps) as ask:
        assert await ask("SELECT ?a ?b { ?a :knows ?b }") == ["p/1 p/2"]
        assert await ask("SELECT ?y ?n { ?k :since ?y; :of ?n }") == ["2001 Ann", "2002 Ann"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("(b:§P)<-[:§KNOWS|§LIKES]-(a:§P:§Q)", ["p/1 Bo"]),
        ("(a:§P)--(b)", ["p/1 Bo", "p/2 Ann"]),
        ("( a : `§P` ) - [ ] -> ( m ) , (m)<-[:§KNOWS]-(b)", []),
        ("(a:§Q), (b:§Q|§R)", ["p/1 Ann"]),
    ],
)
async def test_patterns(people, pattern, expected):
    async with people.opened(triples_map(pattern, "p/{a.id}", other="b.name")) as ask:
        assert await ask("SELECT ?s ?o { ?s :other ?o }") == expected


async def test_element_ids_join_and_have_one_spelling(people):
    maps = (
        triples_map("§P", "n/{elementId()}", name="name"),
        triples_map(KNOWS, "n/{elementId(a)}", knows="n/{elementId(b)}"),
    )
    async with people.opened(*maps) as ask:
        query = "SELECT ?m ?n { ?a :name ?m; :knows ?b . ?b :name ?n }"
        assert "Local engine" not in await ask.explain(query)
        assert await ask(query) == ["Ann Bo"]
        (iri,) = await ask("SELECT ?s { ?s :name 'Bo' }")
        found, operators, _ = await people.profiled(ask, f"SELECT ?n {{ <{iri}> :name ?n }}")
        assert (found, "NodeByElementIdSeek" in operators) == (["Bo"], True)
        for other in ("%3A0".join(iri.rsplit("%3A", 1)), "n/none"):
            assert await ask(f"SELECT ?n {{ <{other}> :name ?n }}") == []


async def test_names_may_hold_anything(graph):
    odd = "a`b {v} $p0 \\u0060.x"
    graph.write("CREATE (n:`§ T` {id: 1, `first name`: 'Ann', `#`: 2}) SET n += $more", more={odd: 3})
    quoted = "`" + odd.replace("`", "``").replace("\\", "\\\\").replace("{v}", "\\u007Bv}") + "`"
    for label in ("`§ T`", '"§ T"', "§ T"):
        mapping = triples_map(label, "t/{id}", a='"first name"', b="first name", c="`#`", d=quoted)
        async with graph.opened(mapping) as ask:
            assert await ask("SELECT * { <t/1> :a ?a; :b ?b; :c ?c; :d ?d FILTER(?d != 4) }") == [
                "Ann Ann 2 3"
            ]


async def test_a_simple_view_is_looked_into(people):
    people.index("P", "id", unique=True)
    view = "MATCH (p:§P) WHERE p.name STARTS WITH 'A' OR p.name = 'RETURN p' RETURN p.id, p.tags AS tag;"
    async with people.opened(triples_map(view, "p/{p.id}", tag="tag")) as ask:
        assert await ask("SELECT ?s { ?s a :C }") == ["p/1"]
        found, operators, _ = await people.profiled(ask, "SELECT ?t { <p/1> :tag ?t }")
        assert (sorted(found), "NodeUniqueIndexSeek" in operators) == (["x", "y"], True)


async def test_any_reading_query_is_a_view(people):
    view = """MATCH (p:§P) WITH p ORDER BY p.id LIMIT 1
    RETURN p, size(p.name) AS n0, [7, '7', 7.0, null, 7] AS mixed, 'two
  lines' AS text, {a: 1} AS map // a comment"""
    mapping = triples_map(view, "p/{p.id}", size="n0", v="mixed", s="mixed^^string", text="text", map="map")
    async with people.opened(mapping) as ask:
        assert await ask("SELECT ?n { <p/2> :size ?n }") == []
        assert await ask("SELECT ?n ?t { <p/1> :size ?n; :text ?t FILTER(?n > 2) }") == ["3 two\n  lines"]
        assert await ask("SELECT ?v { ?s :v ?v }") == ["7", "7", "7.0E0"]
        assert await ask("SELECT (COUNT(*) AS ?n) { ?s :s ?v }") == ["2"]
        with pytest.raises(DataError, match="no RDF term"):
            await ask("SELECT ?m { ?s :map ?m }")


@pytest.mark.parametrize(
    ("rows", "reference", "message"),
    [
        ("MATCH (p:§P) SET p.name = 'x' RETURN p.id AS id", "id", "only read"),
        ("MATCH (p:§P) CALL (p) { DETACH DELETE p } RETURN 1 AS id", "id", "only read"),
        ("SHOW TRANSACTIONS YIELD transactionId AS id RETURN id", "id", "refuses the query"),
        ("MATCH (p:§P RETURN p.id AS id", "id", "refuses the query"),
        ("MATCH (p:§P) RETURN DISTINCT p.id AS number", "numbr", "no column 'numbr'; did you mean 'number'"),
        ("MATCH (p:§P) RETURN p.id AS number", "numbr", "no column 'numbr'; did you mean 'number'"),
        ("(person:§P)-[r]->(b)", "persn.id", "no variable 'persn'; did you mean 'person'"),
        ("(p:§P)-[r]->()", "name", "variable.property .* did you mean 'p.name'"),
        ("(p:§P)-[:§KNOWS*1..2]->(b)", "p.id", "needs a relationship .* at character 1[0-9]"),
    ],
)
async def test_refusals(people, rows, reference, message):
    with pytest.raises(MappingError, match=message):
        async with people.opened(triples_map(rows, f"p/{{{reference}}}")):
            pass
    assert people.write("MATCH (p:§P) RETURN p.name ORDER BY p.id") == [("Ann",), ("Bo",)]


async def test_doubts_name_the_nearest(people):
    maps = triples_map("§P", "p/{id}", name="nmae"), triples_map("(a)-[:§KNOW]->(b)", "p/{a.id}")
    async with people.opened(*maps) as ask:
        doubts = "\n".join(await ask.engine.sources["graph"].doubts()).replace(people.prefix, "")
        assert "no sampled P has the property 'nmae'; did you mean 'name'?" in doubts
        assert "nothing has the relationship type 'KNOW'; did you mean 'KNOWS'?" in doubts


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (p:P) RETURN p.id ORDER BY p.id LIMIT 2",
        "MATCH (p:P) RETURN DISTINCT p.id",
        "MATCH (p:P {a: 1}) RETURN p.id",
        "MATCH (p:P) WHERE p.a = 1 WITH p LIMIT 1 RETURN p.id",
        "MATCH (p:P) WHERE any(p IN [1] WHERE p > 0) RETURN p.id",
        "MATCH (p:P) RETURN p.id UNION MATCH (p:Q) RETURN p.id",
        "MATCH (p:P) RETURN count(p) AS n",
    ],
)
def test_views_that_are_more_than_a_pattern_stay_closed(query):
    assert open_view(query) is None


def test_a_pattern_is_keyed_by_its_relationships_and_the_way_that_they_are_taken():
    assert parse_table("(a)-[r]->(b)<-[q]-(c)").identity == (1, 3)
    assert parse_table("(a)-[r]-(b), (c)").identity == (3, 1, 0)

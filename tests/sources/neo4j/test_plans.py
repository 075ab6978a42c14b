"""What runs in the server, by its own profile."""

from collections import Counter

import pytest
import pytest_asyncio

from mediator.native.cypher import translator
from tests.sources.neo4j.graphs import Graph, triples_map
from tests.support.servers import scratch_labels

pytestmark = pytest.mark.asyncio(loop_scope="module")

PATIENTS = 3000
MAPS = (
    triples_map(
        "§P", "p/{id}", name="name", age="age", born="born", town="town", doctor="d/{doctor}", ward="w/{ward}"
    ),
    triples_map("§D", "d/{code}", title="title", city="town"),
    triples_map("(p:§P)-[:§SEES]->(d:§D)", "p/{p.id}", sees="d/{d.code}"),
    triples_map("§V", "v/{site}/{nr}", cost="cost", at="at"),
)
SCANS = {"NodeByLabelScan", "AllNodesScan", "DirectedRelationshipTypeScan"}


@pytest.fixture(scope="module")
def clinic(urls, tmp_path_factory):
    with scratch_labels(urls["neo4j"]) as prefix:
        graph = Graph(urls["neo4j"], prefix, tmp_path_factory.mktemp("clinic"))
        graph.write(
            f"""UNWIND range(0, 299) AS k CREATE (d:§D {{code: 'd' + k, title: 'Dr ' + k, town: 't' + k % 7}})
            WITH d, k UNWIND range(k, {PATIENTS - 1}, 300) AS i
            CREATE (:§P {{id: i, name: 'n' + i, age: i % 90, doctor: d.code, town: 't' + i % 50,
                          born: date('1950-01-01') + duration({{days: i}})}})-[:§SEES]->(d),
                   (:§V {{site: 's' + i % 2, nr: i, cost: i,
                          at: datetime('2030-01-01T01:00+01:00') + duration({{days: i}})}})"""
        )
        for label, *key in (("P", "id"), ("D", "code"), ("V", "site", "nr")):
            graph.index(label, *key, unique=True)
        for label, name in (("P", "name"), ("P", "born"), ("V", "at")):
            graph.index(label, name)
        yield graph


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def ask(clinic):
    async with clinic.opened(*MAPS) as asker:
        yield asker


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT ?n ?a { <p/95> :name ?n; :age ?a }", ["n95 5"]),
        ("SELECT ?s { ?s :name 'n95' }", ["p/95"]),
        ("SELECT ?s { ?s :name ?n FILTER(STRSTARTS(?n, 'n2999')) }", ["p/2999"]),
        ("SELECT ?s { ?s :born ?b FILTER(?b < '1950-01-02'^^xsd:date) }", ["p/0"]),
        ("SELECT ?c { <v/s1/95> :cost ?c }", ["95"]),
        ("SELECT ?s { ?s :at '2030-01-03T00:00:00Z'^^xsd:dateTime }", ["v/s0/2"]),
        ("SELECT ?n { ?s :name ?n } ORDER BY DESC(?n) LIMIT 2", ["n999", "n998"]),
        ("SELECT ?t { <p/395> :doctor [ :title ?t ] }", ["Dr 95"]),
        ("SELECT ?t { ?s :name 'n395' OPTIONAL { ?s :sees [ :title ?t ] } }", ["Dr 95"]),
        ("SELECT ?s { ?s :name 'n395' FILTER NOT EXISTS { ?s :sees [ :title 'Dr 1' ] } }", ["p/395"]),
        ("SELECT (SUM(?a) AS ?n) { <p/1> :sees ?d . ?p :sees ?d; :age ?a }", ["280"]),
        ("SELECT ?x { { <p/1> :name ?x } UNION { <d/d1> :title ?x } } ORDER BY ?x", ["Dr 1", "n1"]),
        ("SELECT (COUNT(*) AS ?n) { { SELECT * { ?s :age ?a } LIMIT 3 } }", ["3"]),
    ],
)
async def test_one_statement_reads_little(clinic, ask, query, expected):
    assert "Local engine" not in await ask.explain(query)
    found, _, reads = await clinic.profiled(ask, query)
    assert found == expected
    assert reads < 200


async def test_a_bind_join_seeks_its_keys(clinic, ask):
    keys = " ".join(f"<p/{n}>" for n in (*range(20), "x", "07", "99999999999999999999"))
    found, operators, reads = await clinic.profiled(
        ask, f"SELECT ?n {{ VALUES ?s {{ {keys} }} ?s :name ?n }}"
    )
    assert sorted(found) == sorted(f"n{n}" for n in range(20))
    assert operators.isdisjoint(SCANS) and reads < 200


async def test_a_join_on_keys_is_a_traversal(clinic, ask):
    query = "SELECT (COUNT(*) AS ?n) { ?d :title 'Dr 7' . ?p :sees ?d; :age ?a FILTER(?a > 10) }"
    found, operators, reads = await clinic.profiled(ask, query)
    assert found == ["6"]
    assert "Expand(All)" in operators and not any("Seek" in x or "Product" in x for x in operators)
    assert reads < PATIENTS


async def test_rows_are_counted_before_they_seek_the_same_nodes(clinic, ask):
    query = """SELECT ?c (COUNT(*) AS ?n) (COUNT(?w) AS ?m) { ?p :doctor ?d . ?d :city ?c
        OPTIONAL { ?d :title ?w } } GROUP BY ?c"""
    found, _, reads = await clinic.profiled(ask, query)
    towns = Counter(i % 300 % 7 for i in range(PATIENTS))
    assert found == [f"t{town} {count} {count}" for town, count in sorted(towns.items())]
    assert reads < 5 * PATIENTS


async def test_a_selective_test_is_the_way_in(clinic, ask):
    query = "SELECT ?t { ?d :title ?t FILTER EXISTS { ?p :name 'n395'; :doctor ?d } }"
    found, operators, reads = await clinic.profiled(ask, query)
    assert found == ["Dr 95"] and operators.isdisjoint(SCANS) and reads < 50


async def test_grouping_and_top_k_run_in_the_server(clinic, ask):
    query = """SELECT ?c (COUNT(*) AS ?n) (MAX(?a) AS ?m) { ?p :age ?a; :sees [ :city ?c ] }
    GROUP BY ?c HAVING (COUNT(*) > 420) ORDER BY DESC(?n) ?c LIMIT 2"""
    assert "Local engine" not in await ask.explain(query)
    found, operators, _ = await clinic.profiled(ask, query)
    assert found == ["t0 430 89", "t1 430 89"] and "Top" in operators


@pytest.mark.parametrize("join", ["?d :city ?t", "OPTIONAL { ?d :city ?t }", "FILTER EXISTS { ?d :city ?t }"])
async def test_a_join_without_an_index_is_not_a_product(clinic, ask, join):
    query = f"SELECT (COUNT(*) AS ?n) {{ ?p :town ?t . {join} }}"
    assert "Local engine" in await ask.explain(query)
    assert (await clinic.profiled(ask, query))[2] < 10 * PATIENTS


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * { ?p :name ?n; :sees ?d . ?d :title ?t OPTIONAL { ?p :ward ?w } }",
        "SELECT ?w { ?p :name ?n OPTIONAL { ?p :ward ?w } }",
        "SELECT ?p ?a { ?p :age ?a } ORDER BY ?a ?p",
    ],
)
async def test_large_results_come_a_page_at_a_time(clinic, ask, monkeypatch, query):
    whole = await ask.ordered(query)
    monkeypatch.setattr(translator, "_MANY_ROWS", 100)
    monkeypatch.setattr(translator, "CHUNK_ROWS", 64)
    async with clinic.opened(*MAPS) as paged:
        assert "AS page" in await paged.explain(query)
        found = await paged.ordered(query)
    assert len(found) == PATIENTS
    assert found == whole if "ORDER" in query else sorted(found) == sorted(whole)

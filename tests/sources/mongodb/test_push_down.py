"""What runs in the server, and what its profiler says that it read."""

from datetime import datetime, timedelta

import pymongo
import pytest
import pytest_asyncio
from bson import ObjectId

from tests.sources.mongodb.support import mapped, profiled, triples_map
from tests.support.servers import scratch_database

pytestmark = pytest.mark.asyncio(loop_scope="module")

ITEMS, MAKERS = 3000, 1000
MAPS = (
    triples_map(
        "item",
        "item/{_id}",
        n="n",
        kind="kind",
        name="name",
        price="sale.price",
        tag="tags",
        day="at^^date",
        spelt="day^^date",
        at="at",
        maker="maker/{maker}",
    ),
    triples_map("maker", "maker/{id}", country="country"),
    triples_map("item", "line/{^._id}/{#index}", "$.lines[*]", sku="sku", count="count"),
)


def _id(number):
    return ObjectId(f"{number:024x}")


@pytest.fixture(scope="module")
def db(urls):
    with scratch_database(urls["mongodb"]) as url, pymongo.MongoClient(url) as client:
        db = client.get_default_database()
        db.item.insert_many(
            {
                "_id": _id(n),
                "n": n,
                "kind": "abc"[n % 3],
                "name": f"item {n}",
                "sale": {"price": n + 0.5},
                "tags": [f"t{n}", "all"],
                "at": (at := datetime(2000, 1, 1) + timedelta(n)),
                "day": str(at.date()),
                "maker": n % MAKERS,
                "lines": [{"sku": f"s{n}", "count": 1}, {"sku": "other", "count": 2}],
            }
            for n in range(ITEMS)
        )
        db.maker.insert_many({"id": n, "country": "xy"[n % 2]} for n in range(MAKERS - 1))
        for path in ("name", "sale.price", "tags", "at", "day", "maker", "lines.sku"):
            db.item.create_index(path)
        db.maker.create_index("id", unique=True)
        db.url = url
        yield db


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def ask(db, tmp_path_factory):
    async with mapped(tmp_path_factory.mktemp("mapping"), db.url, *MAPS) as ask:
        yield ask


@pytest.mark.parametrize(
    ("query", "rows", "stage"),
    [
        (f"SELECT ?n ?kind {{ <item/{_id(7)}> :n ?n; :kind ?kind }}", ["7 b"], "$match"),
        (
            f"SELECT ?o {{ <item/{_id(7)}> ?p ?o FILTER(?p IN (:n, :kind, :tag)) }}",
            ["7", "all", "b", "t7"],
            "$match",
        ),
        ("SELECT ?n { ?s :name 'item 7'; :n ?n }", ["7"], "$in"),
        ("SELECT ?n { ?s :name ?x; :n ?n FILTER(STRSTARTS(?x, 'item 2999')) }", ["2999"], "$regex"),
        ("SELECT ?n { ?s :tag 't7'; :n ?n }", ["7"], "$in"),
        ("SELECT ?n { ?s :price ?p; :n ?n FILTER(?p > 6.99 && ?p <= 8.5) }", ["7", "8"], "$gt"),
        ("SELECT ?n { ?s :day '2000-01-08'^^xsd:date; :n ?n }", ["7"], "$match"),
        ("SELECT ?n { ?s :day ?d; :n ?n FILTER(?d < '2000-01-02'^^xsd:date) }", ["0"], "$lt"),
        (
            "SELECT ?n { ?s :spelt ?d; :n ?n FILTER(?d > '2003-01-01'^^xsd:date "
            "&& ?d < '2003-01-03'^^xsd:date) }",
            ["1097"],
            "$lt",
        ),
        (
            "SELECT ?n { ?s :at ?d; :n ?n FILTER(?d = '2000-01-08T01:00:00+01:00'^^xsd:dateTime) }",
            ["7"],
            "$eq",
        ),
        ("SELECT ?count { ?s :sku 's7'; :count ?count }", ["1"], "$unwind"),
        ("SELECT ?p { ?s :price ?p } ORDER BY DESC(?p) LIMIT 2", ["2.9985E3", "2.9995E3"], "$sort"),
        ("SELECT ?n { ?s :n ?n } LIMIT 2", ["0", "1"], "$limit"),
        ("ASK { ?s :kind 'b' }", True, "$limit"),
        (f"SELECT ?c {{ <item/{_id(7)}> :maker/:country ?c }}", ["y"], "$lookup"),
        (
            "SELECT ?n ?c { ?s :maker <maker/7>, ?m; :n ?n . ?m :country ?c }",
            ["1007 y", "2007 y", "7 y"],
            "$lookup",
        ),
        (
            "SELECT ?n ?c { ?s :name 'item 999'; :n ?n; :maker ?m OPTIONAL { ?m :country ?c } }",
            ["999 -"],
            "$lookup",
        ),
        (
            "SELECT ?n { ?s :name 'item 7'; :n ?n; :maker ?m FILTER NOT EXISTS { ?m :country 'x' } }",
            ["7"],
            "$lookup",
        ),
        (
            "SELECT ?x { { <maker/7> :country ?x } UNION { ?s :name 'item 7'; :kind ?x } }",
            ["b", "y"],
            "$unionWith",
        ),
    ],
)
async def test_one_statement_reads_little(db, ask, query, rows, stage):
    found, examined = await profiled(db, ask(query))
    assert found == rows
    assert examined < 90
    (statement,) = await ask.statements(query)
    assert stage in statement


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("SELECT (COUNT(*) AS ?r) { ?s :tag ?t }", ["6000"]),
        ("SELECT (COUNT(*) AS ?r) (SUM(?n) AS ?sum) { ?s :n ?n FILTER(?n < 0) }", ["0 0"]),
        ("SELECT DISTINCT ?k { ?s :kind ?k }", ["a", "b", "c"]),
        ("SELECT (COUNT(DISTINCT ?m) AS ?r) { ?s :maker ?m }", ["1000"]),
        (
            "SELECT ?k (AVG(?n) AS ?r) { ?s :kind ?k; :n ?n } GROUP BY ?k HAVING (SUM(?n) > 1500000)",
            ["c 1500.5"],
        ),
        ("SELECT (MIN(?d) AS ?a) (MAX(?p * 2) AS ?b) { ?s :day ?d; :price ?p }", ["2000-01-01 5.999E3"]),
        (
            "SELECT ?y (COUNT(*) AS ?r) { ?s :at ?d } GROUP BY (YEAR(?d) AS ?y) ORDER BY ?r LIMIT 1",
            ["2008 78"],
        ),
        ("SELECT ?n { ?s :n ?n; :kind ?k } ORDER BY DESC(?k) ?n LIMIT 2 OFFSET 1", ["5", "8"]),
        ("SELECT ?n { ?s :n ?n; :price ?p FILTER(?n + ?p < 2) }", ["0"]),
    ],
)
async def test_the_server_sends_only_the_result(ask, query, rows):
    assert await ask(query) == rows
    assert len(await ask.statements(query)) == 1


async def test_a_large_join_is_two_scans(ask):
    query = "SELECT (COUNT(*) AS ?r) { ?s :maker ?m . ?m :country 'x' }"
    assert await ask(query) == ["1500"]
    assert not any("$lookup" in statement for statement in await ask.statements(query))


async def test_an_optional_on_a_joined_document_reads_it_once(ask):
    query = "SELECT * { <item/%s> :maker ?m . ?m :country ?c OPTIONAL { ?m :country ?d } }"
    assert "2 scans" in await ask.explain(query % _id(7))


async def test_keys_reach_the_index(db, ask):
    keys = " ".join(f"<item/{_id(n)}>" for n in range(ITEMS - 100, ITEMS + 100))
    found, examined = await profiled(db, ask(f"SELECT ?n {{ VALUES ?s {{ {keys} }} ?s :n ?n }}"))
    assert (len(found), examined < 400) == (100, True)


async def test_many_keys_of_a_bind_join_find_values_of_another_type(db, ask):
    query = "SELECT (COUNT(*) AS ?r) { VALUES (?m ?x) { %s } ?s :maker ?m; :n ?n }"
    query %= " ".join(f"(<maker/{n}> {n})" for n in range(30))
    found, examined = await profiled(db, ask(query))
    assert (found, examined < 400) == (["90"], True)
    odd = db.item.insert_many([{"maker": x, "n": 1} for x in ("7", "07", [8, "x"], 9.0)]).inserted_ids
    try:
        assert await ask(query) == ["92"]
    finally:
        db.item.delete_many({"_id": {"$in": odd}})


async def test_a_list_too_long_for_one_command_is_tested_in_the_client(ask):
    absent = ", ".join(f"'{n:04}{'é' * 9000}'" for n in range(1000))
    assert await ask(f"SELECT ?n {{ ?s :name ?x; :n ?n FILTER(STR(?x) IN ('item 7', {absent})) }}") == ["7"]


@pytest.mark.parametrize(
    ("odd", "query", "rows"),
    [
        ({"_id": {"no": "term"}, "kind": "a"}, "SELECT (COUNT(*) AS ?n) { ?s :kind ?k }", ["3000"]),
        ({"kind": ["a", "z"]}, "SELECT DISTINCT ?k { ?s :kind ?k }", ["a", "b", "c", "z"]),
        ({"sale": {"price": float("nan")}}, "SELECT ?p { ?s :price ?p } ORDER BY DESC(?p) LIMIT 1", ["NaN"]),
        (
            {"name": datetime(2020, 1, 1)},
            "SELECT ?x { ?s :name ?x } ORDER BY ?x LIMIT 1",
            ["2020-01-01T00:00:00Z"],
        ),
        (
            {"maker": "7", "n": -1},
            "SELECT ?n { ?m :country 'y' . ?s :maker ?m; :n ?n FILTER(?m = <maker/7>) }",
            ["-1", "1007", "2007", "7"],
        ),
    ],
)
async def test_an_odd_document_hands_the_plan_back(db, ask, odd, query, rows):
    assert len(await ask.statements(query)) == 1
    db.item.insert_one(odd)
    try:
        assert await ask(query) == rows
        assert len(await ask.statements(query)) > 1
    finally:
        db.item.delete_one({"_id": odd["_id"]})
        ask.engine.sources["documents"]._fetcher._commands.clear()

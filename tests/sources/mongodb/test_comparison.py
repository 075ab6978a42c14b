"""Where MongoDB's own comparison is not SPARQL's."""

import pytest
from bson import Decimal128

from tests.sources.mongodb.support import mapped, triples_map


@pytest.mark.parametrize(
    ("values", "test", "kept"),
    [
        ([None, 5, 6, ...], "?v != 5", "2"),
        ([[1, 10], [1, 5]], "?v > 2 && ?v < 9", "1"),
        ([5, "5", True], "!(?v > 9)", "0"),
        ([[5, 6], 5], "?v != 5", "0"),
        ([7, 7.0, Decimal128("7"), "7"], "?v = 7", "0 1 2"),
        ([7, 7.0, Decimal128("7"), "7"], "sameTerm(?v, 7)", "0"),
        ([7, 7.0, Decimal128("7"), "7"], "STR(?v) = '7'", "0 2 3"),
        ([0.1, Decimal128("0.1")], "?v = 0.1 && ?v = 1e-1", "0 1"),
        ([2**53 + 1, 2**53], "?v = 9007199254740992e0", "0 1"),
        ([2**63 - 1, 1], "?v + 1 = 9223372036854775808 && DATATYPE(?v + 1) = xsd:integer", "0"),
        ([float("nan"), 1.0], "?v * 2 < 5", "1"),
        (["a\n", "a"], "REGEX(?v, 'a$')", "1"),
        (["a.", "ab", "a\0"], "STRSTARTS(?v, 'a.') || CONTAINS(?v, '\\u0000')", "0 2"),
        (["$v", "w"], "?v != '$v'", "1"),
        (["É", "E"], "LCASE(?v) = 'é'", "0"),
    ],
)
@pytest.mark.parametrize("sampled", [1, 9])
async def test_a_filter(tmp_path, url, db, values, test, kept, sampled):
    """The source has seen only the first document, or all."""
    documents = [{"_id": number} | ({} if x is ... else {"v": x}) for number, x in enumerate(values)]
    db.t.insert_many(documents[:sampled])
    async with mapped(tmp_path, url, triples_map(subject="{_id}", v="v")) as ask:
        for document in documents[sampled:]:
            db.t.insert_one(document)
        assert await ask(f"SELECT ?s {{ ?s :v ?v FILTER({test}) }}") == kept.split()
        assert await ask(f"SELECT (COUNT(*) AS ?n) {{ ?s :v ?v FILTER({test}) }}") == [str(len(kept.split()))]


async def test_a_collation_does_not_leak(tmp_path, url, db):
    db.create_collection("t", collation={"locale": "en", "strength": 1})
    db.t.insert_many({"_id": number, "v": v} for number, v in enumerate(["ab", "AB", "áb", "C"]))
    db.t.create_index("v")
    db.u.insert_one({"_id": 0, "w": "ab"})
    async with mapped(tmp_path, url, triples_map(v="v"), triples_map("u", "u/{_id}", w="w")) as ask:
        assert await ask("SELECT ?s { ?s :v 'ab' }") == ["t/0"]
        assert await ask("SELECT ?v { ?s :v ?v FILTER(?v != 'ab') }") == ["AB", "C", "áb"]
        assert await ask("SELECT ?v { ?s :v ?v FILTER(?v < 'a') }") == ["AB", "C"]
        assert await ask("SELECT (COUNT(DISTINCT ?v) AS ?n) { ?s :v ?v }") == ["4"]
        assert await ask("SELECT (COUNT(*) AS ?n) { ?s :v 'ab' }") == ["1"]
        assert await ask.ordered("SELECT ?v { ?s :v ?v } ORDER BY ?v LIMIT 2") == ["AB", "C"]
        assert await ask("SELECT ?s { ?s :v ?v . ?u :w ?v }") == ["t/0"]
        assert await ask("SELECT ?s { { ?s :v 'AB' } UNION { ?s :w 'AB' } }") == ["t/1"]


async def test_sums_neither_overflow_nor_round(tmp_path, url, db):
    db.t.insert_many(
        {"big": 2**63 - 1, "fine": Decimal128(x), "n": n} for x, n in (("1E+30", 0), ("1E-30", 1), ("0", 1))
    )
    async with mapped(tmp_path, url, triples_map(big="big", fine="fine", n="n")) as ask:
        assert await ask.terms("SELECT (SUM(?v) AS ?r) { ?s :big ?v }") == [("integer", str(3 * (2**63 - 1)))]
        assert await ask("SELECT (SUM(?v) AS ?r) { ?s :fine ?v }") == [f"{10**30}.{1:030}"]
        assert await ask.terms("SELECT (AVG(?v) AS ?r) { ?s :n ?v }") == [("decimal", "0." + "6" * 18)]


@pytest.mark.parametrize("later", [False, True])
@pytest.mark.parametrize("subject", ["{a}", "{c}/{b}"])
async def test_a_unique_index_is_no_key_once_two_values_have_one_text(tmp_path, url, db, later, subject):
    db.t.create_index("a", unique=True)
    db.t.create_index(["c", "b"], unique=True)
    twin = {"a": "7", "b": "7", "c": 1, "p": 3, "q": 4}
    db.t.insert_many([{"a": 7, "b": 7, "c": 1, "p": 1, "q": 2}] + [twin] * (not later))
    async with mapped(tmp_path, url, triples_map(subject=subject, p="p", q="q")) as ask:
        star = "SELECT ?p ?q { ?s :p ?p; :q ?q }"
        if later:
            assert "1 scan" in await ask.explain(star)
            db.t.insert_one(twin)
        assert await ask(star) == ["1 2", "1 4", "3 2", "3 4"]


@pytest.mark.parametrize(
    "query", ["SELECT ?s ?a { ?s :a ?a }", "SELECT ?s (MAX(?a) AS ?m) { ?s :a ?a } GROUP BY ?s ?a"]
)
async def test_a_unique_field_may_come_to_hold_an_array(tmp_path, url, db, query):
    db.t.create_index("a", unique=True)
    db.t.insert_one({"a": 7})
    async with mapped(tmp_path, url, triples_map(subject="{a}", a="a^^string")) as ask:
        assert await ask(query) == ["7 7"]
        db.t.insert_one({"a": [1, 2]})
        assert await ask(query) == ["1 1", "1 2", "2 1", "2 2", "7 7"]


async def test_a_unique_index_may_be_dropped(tmp_path, url, db):
    db.t.create_index("a", unique=True)
    db.t.insert_one({"a": 7, "p": 1, "q": 2})
    async with mapped(tmp_path, url, triples_map(subject="{a}", p="p", q="q")) as ask:
        db.t.drop_indexes()
        db.t.insert_one({"a": 7, "p": 3, "q": 4})
        assert len(await ask("SELECT ?p ?q { <7> :p ?p; :q ?q }")) == 4


async def test_a_partial_index_is_no_key(tmp_path, url, db):
    db.t.create_index("a", unique=True, partialFilterExpression={"p": 1})
    db.t.insert_many([{"a": 7, "p": 1, "q": 2}, {"a": 7, "p": 3, "q": 4}])
    async with mapped(tmp_path, url, triples_map(subject="{a}", p="p", q="q")) as ask:
        assert len(await ask("SELECT ?p ?q { ?s :p ?p; :q ?q }")) == 4


@pytest.mark.parametrize(
    ("query", "before", "after"),
    [
        ("SELECT ?l { ?s :price ?p; :label ?l }", ["a"], ["a", "b"]),
        ("SELECT ?p { <xy1> :price ?p }", [], ["6"]),
        ("SELECT ?l { ?s :tag ?l FILTER NOT EXISTS { ?s :price ?p } }", ["t"], []),
        ("SELECT (COUNT(*) AS ?n) { ?s :label ?l }", ["2"], ["2"]),
    ],
)
async def test_numeric_keys_rule_out_a_template_until_one_is_text(tmp_path, url, db, query, before, after):
    db.a.insert_one({"_id": 1, "price": 5, "label": "a"})
    db.b.insert_one({"_id": 1, "label": "b", "tag": "t"})
    maps = (
        triples_map("a", "x{_id}", label="label", price="price"),
        triples_map("b", "xy{_id}", label="label", tag="tag"),
    )
    async with mapped(tmp_path, url, *maps) as ask:
        assert '"y"' not in (plan := await ask.explain(query)) and "Local engine" not in plan
        assert await ask(query) == before
        db.a.insert_one({"_id": "y1", "price": 6, "label": "b"})
        assert await ask(query) == after


async def test_local_arithmetic_keeps_every_digit_and_each_type(tmp_path, url, db):
    db.t.insert_many({"_id": n, "v": v} for n, v in enumerate([10**18 - 1, -(2**63), 3, 0.5, "3"]))
    db.u.insert_one({"w": 10**18 - 1})
    async with mapped(tmp_path, url, triples_map(v="v"), triples_map("u", "u/{_id}", w="w")) as ask:
        big = 10**18 - 1
        products = await ask("SELECT (?v * ?w AS ?x) { ?s :v ?v . ?t :w ?w }")
        assert products == sorted([str(big * big), str(-(2**63) * big), str(3 * big), "5.0E17", "-"])
        assert await ask("SELECT ?v { ?s :v ?v . ?t :w ?w FILTER(?v > ?w - 1) }") == [str(big)]
        assert await ask("SELECT ?v { ?s :v ?v . ?t :w ?w FILTER(?v + ?v = 6 || ?v + ?v = ?w) }") == ["3"]

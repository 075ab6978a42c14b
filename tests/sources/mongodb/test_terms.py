"""Stored values, paths and iterators."""

import math
from datetime import datetime
from uuid import UUID

import pytest
from bson import Binary, Code, DatetimeMS, DBRef, Decimal128, Int64, MinKey, ObjectId, Regex, Timestamp

from mediator.errors import MappingError
from tests.sources.mongodb.support import mapped, profiled, triples_map

HEX = "65f1a2b3c4d5e6f708192a3b"
TERMS = [
    (7, "integer", "7"),
    (Int64(9007199254740993), "integer", "9007199254740993"),
    (0.25, "double", "2.5E-1"),
    (7.0, "double", "7.0E0"),
    (math.nan, "double", "NaN"),
    (Decimal128("7.00"), "decimal", "7"),
    (Decimal128("-1.50E-8"), "decimal", "-0.000000015"),
    (Decimal128("-Infinity"), "double", "-INF"),
    ("$é", "string", "$é"),
    (True, "boolean", "true"),
    (datetime(2031, 3, 3, 19, 30, 0, 120000), "dateTime", "2031-03-03T19:30:00.12Z"),
    (DatetimeMS(253402300800000), "dateTime", "10000-01-01T00:00:00Z"),
    (DatetimeMS(-62198755200001), "dateTime", "-0002-12-31T23:59:59.999Z"),
    (ObjectId(HEX), "string", HEX),
    (Binary.from_uuid(UUID(int=10)), "string", "00000000-0000-0000-0000-00000000000a"),
    (b"\x00\xff", "hexBinary", "00FF"),
    (Binary(b"ab", 128), "string", "BinData(128,'YWI=')"),
]
NO_TERMS = [None, {"a": 1}, [], [[1]], Regex("a"), Code("a"), Timestamp(1, 1), MinKey()]
VALUES = "SELECT ?v { ?s :v ?v }"


@pytest.mark.parametrize("copies", [1, 10])
async def test_each_value_gives_its_natural_term(tmp_path, url, db, copies):
    db.t.insert_many({"v": value} for value in [*(x[0] for x in TERMS), *NO_TERMS] * copies)
    async with mapped(tmp_path, url, triples_map(v="v")) as ask:
        assert await ask.terms(VALUES) == sorted([x[1:] for x in TERMS] * copies)


async def test_an_index_finds_each_term_and_no_other(tmp_path, url, db):
    db.t.insert_many({"_id": number, "v": x[0]} for number, x in enumerate(TERMS))
    db.t.insert_many({"_id": number, "v": number} for number in range(100, 400))
    db.t.create_index("v")
    async with mapped(tmp_path, url, triples_map(v="v", text="v^^string")) as ask:
        for number, (_, datatype, text) in enumerate(TERMS):
            found, examined = await profiled(db, ask(f'SELECT ?s {{ ?s :v "{text}"^^xsd:{datatype} }}'))
            assert found == [f"t/{number}"]
            assert examined < 20
            alike = sorted(f"t/{number}" for number, x in enumerate(TERMS) if x[2] == text)
            assert await ask(f'SELECT ?s {{ ?s :text "{text}" }}') == alike


@pytest.mark.parametrize("copies", [1, 30])
async def test_a_datatype_respells_dates_and_doubles(tmp_path, url, db, copies):
    rows = [
        {"day": datetime(2020, 2, 29, 23, 59), "cost": 19.99},
        {"day": datetime(1969, 1, 1), "cost": 1e21},
    ]
    db.t.insert_many(dict(row) for row in rows * copies)
    async with mapped(tmp_path, url, triples_map(day="day^^date", cost="cost^^decimal")) as ask:
        assert set(await ask("SELECT ?d ?c { ?s :day ?d; :cost ?c }")) == {
            "2020-02-29 19.99",
            f"1969-01-01 {10**21}",
        }
        assert len(await ask("SELECT ?s { ?s :day '2020-02-29'^^xsd:date; :cost 19.99 }")) == copies


ORDER = {
    "_id": 1,
    "to": {"city": "Oslo", "zip code": 150},
    "a.b": "dotted",
    "at": [10.5, 59.9],
    "rings": [[1, 2], [3]],
    "by": DBRef("people", 9),
    "lines": [
        {"sku": "x", "tags": ["new", "red", "new"], "parts": [{"n": 1}, {"n": 2}]},
        {"sku": "y", "tags": "red", "parts": {"n": 3}},
        [{"sku": "hidden"}],
    ],
}


@pytest.mark.parametrize(
    ("reference", "texts"),
    [
        ("to.city", "Oslo"),
        ("$.to.city", "Oslo"),
        ("$['to']['zip code']", "150"),
        ("to.zip code", "150"),
        ("to.*", "150 Oslo"),
        ("$['a.b']", "dotted"),
        ("to", ""),
        ("to.city.more", ""),
        ("at[0]", "1.05E1"),
        ("at.1", "5.99E1"),
        ("$.at[-1]", "5.99E1"),
        ("rings[*][*]", "1 2 3"),
        ("rings[*][0]", "1 3"),
        ("by.$id", "9"),
        ("lines.sku", "x y"),
        ("$.lines[*].tags[*]", "new red"),
        ("$.lines.*.parts.n", "1 2 3"),
        ("lines.parts.n", "1 2 3"),
    ],
)
async def test_a_path_leads_through_documents_and_arrays(tmp_path, url, db, reference, texts):
    db.t.insert_one(ORDER)
    async with mapped(tmp_path, url, triples_map(v=reference + "^^string")) as ask:
        assert await ask(VALUES) == texts.split()
        assert await ask("SELECT (COUNT(*) AS ?n) { ?s :v ?v }") == [str(len(texts.split()))]
        for text in texts.split():
            assert await ask(f"SELECT ?s {{ ?s :v '{text}' }}") == ["t/1"]


async def test_an_iterator_reaches_the_parent_and_the_position(tmp_path, url, db):
    db.t.insert_many([ORDER, {"_id": 2, "lines": []}])
    lines = triples_map("t", "{^._id}/{#index}", "$.lines[*]", sku="sku", tag="@.tags", city="^.to.city")
    parts = triples_map(
        "t", "{^._id}/{^.lines.#index}/{#index}", "$.lines[*].parts[*]", n="$.n", of="^.lines.sku"
    )
    async with mapped(
        tmp_path, url, lines, parts, triples_map("t", "{^._id}/{#index}", "$.at[*]", at="$")
    ) as ask:
        star = "SELECT ?s ?sku ?tag ?city { ?s :sku ?sku; :tag ?tag; :city ?city }"
        assert await ask(star) == ["1/0 x new Oslo", "1/0 x red Oslo", "1/1 y red Oslo"]
        assert len(await ask.statements(star)) == 1
        assert await ask("SELECT ?s ?n ?of { ?s :n ?n; :of ?of }") == ["1/0/0 1 x", "1/0/1 2 x", "1/1/0 3 y"]
        assert await ask("SELECT ?n { <1/1/0> :n ?n }") == ["3"]
        assert await ask("SELECT ?of (SUM(?n) AS ?sum) { ?s :n ?n; :of ?of } GROUP BY ?of") == ["x 3", "y 3"]
        assert await ask("SELECT ?s { ?s :at ?at FILTER(?at > 50) }") == ["1/1"]


async def test_each_row_has_a_blank_node_of_its_own(tmp_path, url, db):
    db.t.insert_many({"_id": key, "v": [{"a": 1}, {"a": 1}]} for key in (7, "7", {"k": 7}, ObjectId()))
    async with mapped(tmp_path, url, triples_map("t", None, "$.v[*]", a="a", b="a")) as ask:
        assert len(set(await ask("SELECT ?s { ?s :a 1; :b ?b }"))) == 8
        assert await ask("SELECT (COUNT(DISTINCT ?s) AS ?n) { ?s :a ?a }") == ["8"]


@pytest.mark.parametrize("copies", [1, 40])
async def test_an_array_gives_each_term_once(tmp_path, url, db, copies):
    arrays = [[7, None, 7, "7", 7.0], [], [{}], 8, None] * copies
    db.t.insert_many({"_id": number, "k": number % 5, "v": v} for number, v in enumerate(arrays))
    async with mapped(tmp_path, url, triples_map(k="k", v="v^^string")) as ask:
        rows = ["0 7", "0 7.0E0", "1 -", "2 -", "3 8", "4 -"]
        assert await ask("SELECT ?k ?v { ?s :k ?k OPTIONAL { ?s :v ?v } }") == sorted(rows * copies)


async def test_arrays_are_combined_a_batch_at_a_time(tmp_path, url, db):
    db.t.insert_one({"_id": 1, "v": list(range(3000))})
    async with mapped(tmp_path, url, triples_map(v="v")) as ask:
        assert len(set(await ask("SELECT * { ?s :v ?a, ?b, ?c } LIMIT 20000"))) == 20000
        assert await ask("SELECT ?s { ?s :v 1, 2, 3, 4, 5, 6 }") == ["t/1"]


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        (triples_map("odrers", v="v"), "no collection 'odrers'; did you mean 'orders'"),
        (triples_map("orders", v="$.lines[?(@.n > 1)].sku"), "map a pipeline"),
        (triples_map("orders", v="$..sku"), "map a pipeline"),
        (triples_map("orders", v="$"), "whole document"),
        (triples_map("orders", v="#index"), "not a position"),
        (triples_map("orders", iterator="$.lines[0]", v="v"), "more than field names"),
        (triples_map("db.orders.aggregate([{$unwind: '$a'}])", None, v="v"), "no unique _id"),
    ],
)
async def test_a_wrong_mapping_is_told_with_its_place(tmp_path, url, db, mapping, message):
    db.orders.insert_one({})
    with pytest.raises(MappingError, match=f"mapping.ttl, line .*{message}"):
        async with mapped(tmp_path, url, mapping):
            pass


async def test_check_doubts_what_no_sampled_document_has(tmp_path, url, db):
    db.t.insert_one(ORDER | {"later": None})
    async with mapped(
        tmp_path, url, triples_map(a="to.ctiy", b="to", c="later", d="at[0]", e="lines.sku")
    ) as ask:
        assert await ask.engine.sources["documents"].doubts() == [
            "no sampled document of 't' has 'to.ctiy'; did you mean 'to.city'?",
            "'to' of 't' holds documents, which give no term; name a field",
        ]

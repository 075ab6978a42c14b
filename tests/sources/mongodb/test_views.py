"""Pipelines in mappings, and the database's own views."""

from datetime import UTC, datetime
from uuid import UUID

import pytest
from bson import Binary, Decimal128, Int64, ObjectId, Regex
from hypothesis import given, settings
from hypothesis import strategies as st

from mediator.errors import MappingError
from mediator.sources.mongodb.shell import parse_view
from tests.sources.mongodb.support import mapped, profiled, triples_map

HEX = "65f1a2b3c4d5e6f708192a3b"


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("{a.b: 1, 'c': -2.5e1, \"d\": [true, null,], 0: .5, $e: 'it\\'s\\n'}", None),
        ("'\\ud83d\\ude00\\x41' // a comment\n", "😀A"),
        ("/* a comment */ /^a[/]\\//i", Regex("^a[/]\\/", "i")),
        (f"ObjectId('{HEX}')", ObjectId(HEX)),
        (f'{{"$oid": "{HEX}"}}', ObjectId(HEX)),
        ("new Date('2020-02-29T00:00:00Z')", datetime(2020, 2, 29, tzinfo=UTC)),
        ('{"$date": "2020-02-29T00:00:00Z"}', datetime(2020, 2, 29)),
        ("NumberLong('9007199254740993')", Int64(9007199254740993)),
        ('NumberDecimal("1.10")', Decimal128("1.10")),
        (f"UUID('{UUID(int=1)}')", Binary.from_uuid(UUID(int=1))),
        ("{$regex: 'a', $ne: 'ab'}", {"$regex": "a", "$ne": "ab"}),
    ],
)
def test_the_shell_s_literals(written, value):
    value = value or {"a.b": 1, "c": -25.0, "d": [True, None], "0": 0.5, "$e": "it's\n"}
    assert parse_view(f"db.c.aggregate([{{$match: {{v: {written}}}}}]);") == (
        "c",
        ({"$match": {"v": value}},),
    )


@pytest.mark.parametrize(
    ("text", "name", "stages"),
    [
        ("db.a.b.find({x: 1}, {y: 1})", "a.b", ({"$match": {"x": 1}}, {"$project": {"y": 1}})),
        ("db.getCollection('a b').aggregate([], {allowDiskUse: true})", "a b", ()),
        ('db["a-b"]\n  .aggregate({$limit: 1}, {$skip: 0})', "a-b", ({"$limit": 1}, {"$skip": 0})),
    ],
)
def test_the_forms_of_a_call(text, name, stages):
    assert parse_view(text) == (name, stages)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("db.c.aggregate([{$out: 'd'}])", r"\$out writes"),
        ("db.c.aggregate([{$facet: {a: [{'\\x24merge': 'd'}]}}])", r"\$merge writes"),
        ("db.c.drop()", "expected db.collection.aggregate"),
        ("SELECT * FROM c", "expected db.collection.aggregate"),
        ("db.c.find({}).limit(1)", "nothing may follow"),
        ("db.c.aggregate([\n{$match: {a 1}}])", "line 2, column 13: expected a field's name and :"),
        ("db.c.aggregate([{$match: {a: b}}])", "expected a value, not b"),
        ("db.c.aggregate([{$match: {a: ObjectId('x')}}])", "ObjectId can't be made"),
        ("db.c.aggregate([{a: 1}])", "each stage"),
        ("db.c.aggregate([], {collation: {locale: 'en'}})", "options are not supported"),
        ("db.c.aggregate(" + "[" * 5000, "nested more than"),
    ],
)
def test_what_is_refused(text, message):
    with pytest.raises(MappingError, match=message):
        parse_view(text)


_PIECES = """{ } [ ] ( ) , : $match $date $binary $oid a 'a' 1 1e999 /a/ null Date UUID BinData
    RegExp Timestamp NumberInt NumberLong NumberDecimal NaN ' \\ new"""


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(_PIECES.split()), max_size=8))
def test_any_text_is_parsed_or_refused(pieces):
    try:
        assert parse_view("db.c.find({a: " + " ".join(pieces) + "})")[0] == "c"
    except MappingError as error:
        assert "query" in str(error)


@pytest.fixture
def filled(db):
    db.t.insert_many({"_id": number, "kind": number % 3, "v": number} for number in range(300))


@pytest.mark.parametrize(
    "name",
    ["db.t.find({'kind': {$gt: 0}})", "db.t.aggregate([{$match: {kind: {$ne: 0}}}, {$set: {w: 1}}])", "view"],
)
async def test_keys_and_indexes_hold_through_simple_stages(tmp_path, url, db, filled, name):
    db.create_collection("view", viewOn="t", pipeline=[{"$match": {"kind": {"$gt": 0}}}])
    async with mapped(tmp_path, url, triples_map(name, v="v", kind="kind")) as ask:
        assert "1 scan" in await ask.explain("SELECT * { ?s :v ?v; :kind ?k }")
        found, examined = await profiled(db, ask("SELECT ?v { <t/7> :v ?v }"))
        assert (found, examined < 10) == (["7"], True)
        assert await ask("SELECT ?v { <t/6> :v ?v }") == []


async def test_a_filter_stays_above_a_view_s_limit_and_group(tmp_path, url, filled):
    first = triples_map("db.t.aggregate([{$sort: {v: 1}}, {$limit: 2}])", v="v", kind="kind")
    sums = triples_map("db.t.aggregate([{$group: {_id: '$kind', n: {$sum: 1}}}])", "k/{_id}", n="n")
    async with mapped(tmp_path, url, first, sums) as ask:
        assert await ask("SELECT ?v { <t/3> :v ?v }") == []
        assert await ask("SELECT ?s { ?s :v ?v }") == ["t/0", "t/1"]
        assert await ask("SELECT ?s ?n { <k/2> :n ?n . ?t :v ?k BIND(1 AS ?s) } LIMIT 1") == ["1 100"]


async def test_the_server_s_objection_is_told_at_the_start(tmp_path, url, filled):
    with pytest.raises(MappingError, match=r"refuses the query: .*\$macth"):
        async with mapped(tmp_path, url, triples_map("db.t.aggregate([{$macth: {}}])", v="v")):
            pass


async def test_a_time_series_collection(tmp_path, url, db):
    db.create_collection("t", timeseries={"timeField": "at", "metaField": "bed"})
    db.t.insert_many({"at": datetime(2020, 1, 1, hour), "bed": hour % 2, "v": hour} for hour in range(6))
    async with mapped(tmp_path, url, triples_map(subject="{bed}/{at}", v="v")) as ask:
        assert await ask("SELECT (SUM(?v) AS ?sum) { ?s :v ?v FILTER(?v > 3) }") == ["9"]
        assert await ask("SELECT ?v { <1/2020-01-01T03%3A00%3A00Z> :v ?v }") == ["3"]

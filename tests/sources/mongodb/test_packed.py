"""Reading a field at a time gives what the driver's own decoding does."""

from datetime import datetime
from decimal import Decimal

import bson
import pytest
from bson import Binary, DatetimeMS, Decimal128, Int64, ObjectId, Regex, Timestamp
from hypothesis import given, settings
from hypothesis import strategies as st

from mediator.native.mongodb.paths import Path
from mediator.native.mongodb.tables import Place, Sample
from mediator.native.mongodb.values import Reading
from mediator.sources.mongodb.columns import read
from mediator.sources.mongodb.packed import Packed
from mediator.terms.types import TERM, TEXT

_DECIMALS = st.builds(lambda n, e: Decimal(n).scaleb(e), st.integers(-(10**20), 10**20), st.integers(-20, 20))
USUAL = [
    st.integers(-(2**63), 2**63 - 1) | st.integers(-9, 9) | st.integers(-9, 9).map(Int64),
    st.text(max_size=5),
    st.floats(),
    st.booleans(),
    st.datetimes(),
    st.binary(min_size=12, max_size=12).map(ObjectId),
    st.decimals(-1000, 1000, places=2).map(Decimal128),
]
ODD = [
    (_DECIMALS | st.sampled_from(["NaN", "-Infinity", "-0", "0E+10", "1E-6000"])).map(Decimal128),
    st.integers(-(2**62), 2**62).map(DatetimeMS),
    st.sampled_from([Binary(b"ab", 5), b"", Regex("a"), Timestamp(1, 2), [1, "a"], [], {"b": 1}, [{"b": 2}]]),
    st.one_of(USUAL),
]
NAMES = ["a", "b", "a_longer_name", "a_longer_name_é"]


@st.composite
def batches(draw):
    values = {name: draw(st.sampled_from(USUAL + ODD)) | st.none() for name in NAMES}
    values["b"] |= st.lists(values["b"] | st.lists(values["b"], max_size=1), max_size=12)
    inner = st.fixed_dictionaries({}, optional=values)
    inner |= draw(st.sampled_from([st.nothing(), st.lists(inner | st.lists(inner, max_size=1), max_size=3)]))
    return draw(st.lists(st.fixed_dictionaries({}, optional=values | {"in": inner}), min_size=1, max_size=12))


def pack(documents):
    return Packed(bson.encode({"nextBatch": documents, "id": Int64(0), "ns": "a.b"}), len(documents))


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(batches(), st.sampled_from(Reading), st.sampled_from([TERM, TEXT]))
def test_each_column_is_as_the_driver_decodes_it(documents, reading, type):
    packed = pack(documents)
    assert len(packed) == len(documents)
    for steps in [*((x,) for x in NAMES), *(("in", x) for x in NAMES), ("a", "b")]:
        place = Place(Path(steps), Sample(), reading)
        ours, theirs = read(packed, place, type), read(packed.documents, place, type)
        assert (ours.array.to_pylist(), ours.kinds) == (theirs.array.to_pylist(), theirs.kinds)
        assert _counts(ours) == _counts(theirs)


def _counts(values):
    return [1] * len(values.array) if values.counts is None else list(values.counts)


@pytest.mark.parametrize(
    "value", [7, "é", 0.5, True, datetime(2031, 3, 4), ObjectId(b"x" * 12), Decimal128("-19.90")]
)
def test_usual_values_need_no_decoding(value):
    found = pack([{"x": [1], "in": {"a": value}}, {"in": None}, {"in": {"b": 1, "a": value}}]).column(
        ["in", "a"]
    )
    ((values, _),) = found.by_kind.values()
    assert values.is_valid().to_pylist() == [True, False, True]


def test_arrays_and_mixed_types_need_no_decoding():
    documents = [{"in": [{"a": [1, "x"]}, 5, {"a": 2}]}, {"in": []}, {"in": {"a": list(range(120))}}]
    found = pack(documents).column(["in", "a"])
    assert list(found.lengths) == [4, 0, 120]
    assert found.by_kind["int"].values.to_pylist() == [1, None, None, 2, *range(120)]
    assert found.by_kind["string"].values.drop_null().to_pylist() == ["x"]


@pytest.mark.parametrize("value", [int, str])
def test_documents_are_found_past_each_power_of_ten(value):
    values = list(map(value, range(1200)))
    (found,) = pack([{"a": x} for x in values]).column(["a"]).by_kind.values()
    assert found.values.to_pylist() == values

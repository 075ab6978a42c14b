import gzip
import json

import jsonpath_rfc9535
import pytest

from mediator.errors import MappingError, SourceError
from mediator.sources.folder import paths
from tests.support.files import reading, triples_map

WARD = {
    "beds": [
        {"id": 1, "a b": "x", "tags": ["p", "q"], "stay": [{"day": 3}, {"day": [4, [5]]}], "k.l": "whole"},
        {"id": 2, "k": {"l": "nested"}, "tags": "r"},
    ]
}


async def test_each_value_has_its_own_type(folder):
    values = f'5, "5", true, 12.50, 1e2, {10**30}, null, "", {{"k": 1.5}}, 5'
    (folder / "t.json").write_text(f'[{{"id": 1.50, "v": [{values}]}}]')
    async with reading(folder, triples_map("t", "v")) as ask:
        numbers = ["1.0E2^double", "1.25E1^double", f"{10**30}^integer", "5", "5^integer"]
        assert await ask.terms() == ["", *numbers, "true^boolean", '{"k":1.5}']
        assert await ask("SELECT DISTINCT ?s { ?s :a ?v }") == ["urn:1.50"]


async def test_bounds_hold_for_one_element(folder):
    (folder / "t.json").write_text('[{"id": 1, "v": [1, 10]}, {"id": 2, "v": 5}, {"id": 3, "v": null}]')
    async with reading(folder, triples_map("t", "v")) as ask:
        assert await ask("SELECT ?s { ?s :a ?v FILTER(?v > 2 && ?v < 9) }") == ["urn:2"]
        assert await ask("SELECT DISTINCT ?s { ?s :a ?v FILTER(?v != 5) }") == ["urn:1"]


@pytest.mark.parametrize(
    ("reference", "pairs"),
    [
        ("a b", ["1 x"]),
        ("$['a b']", ["1 x"]),
        ("tags", ["1 p", "1 q", "2 r"]),
        ("tags[-1]", ["1 q"]),
        ("$.tags[*]", ["1 p", "1 q"]),
        ("stay.day", ["1 3", "1 4", "1 5"]),
        ("k.l", ["1 whole", "2 nested"]),
        ("$.stay[?@.day == 3].day", ["1 3"]),
        ("stay[?(@.day == 3)].day", ["1 3"]),
        ("$..l", ["2 nested"]),
    ],
)
async def test_references(read, reference, pairs):
    assert await read("t.json", json.dumps(WARD), reference, iterator="$.beds[*]") == pairs


@pytest.mark.parametrize("iterator", ["$.beds.[1]", "beds[1:]", "$.beds[?@.id > 1.5]", "$..[?@.k]"])
async def test_iterators(read, iterator):
    assert await read("t.json", json.dumps(WARD), "tags", iterator=iterator) == ["2 r"]


@pytest.mark.parametrize(
    "path", ["$", "$.*", "$.beds[*].*", "$.beds[-3]", "$.beds[0]['k.l']", "$.beds.id", "$.beds[*].tags[0]"]
)
def test_simple_paths_agree_with_the_library(path):
    assert paths.jsonpath(path).steps is not None
    assert paths.jsonpath(path).find(WARD) == jsonpath_rfc9535.find(path, WARD).values()


ONE, TWO = '{"id": 1, "name": "é"}', '{"id": 2, "name": "b"}'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.json", f"\ufeff [ {ONE} ,\r\n {TWO} ] \r\n"),
        ("t.json", f"[{ONE},{TWO}]".encode("utf-16")),
        ("t.json", f"{ONE}\n{TWO}\n"),
        ("t.jsonl", f"{ONE}\r\n\r\n{TWO}"),
        ("t.ndjson.gz", gzip.compress(f"{ONE}\n{TWO}\n".encode())),
    ],
    ids=["bom", "utf-16", "lines in .json", "lines", "gzip"],
)
async def test_a_file_as_programs_save_it(read, name, content):
    assert await read(name, content) == ["1 é", "2 b"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.json", f"[{ONE},\n{TWO},\n]", "line 3: not valid JSON"),
        ("t.json", f"[{ONE},\n{TWO}", "line 2: not valid JSON"),
        ("t.jsonl", f'{ONE}\n\n{{"id": \n{TWO}', "line 3: not valid JSON"),
        ("t.json", f"[\n{ONE}]".encode("cp1252"), "line 2: the text is not UTF-8"),
        ("t.json", "", "the file is empty"),
        ("t.json", "[" * 100_000, "nested too deeply"),
        ("t.json", r'{"id": 1, "name": "\ud800"}', "half of a surrogate pair"),
        ("t.json", f"[[{ONE}]]", "a row is an array"),
    ],
    ids=["comma", "cut", "line", "encoding", "empty", "deep", "surrogate", "array"],
)
async def test_a_broken_file_is_an_error(read, name, content, message):
    with pytest.raises(SourceError, match=message):
        await read(name, content)


async def test_a_wrong_path_is_refused(read):
    with pytest.raises(MappingError, match="is not a JSONPath"):
        await read("t.json", "[]", iterator="$[?@.a = 1]")


async def test_an_array_may_come_late(folder):
    rows = [{"id": n, "v": n} for n in range(20_000)]
    (path := folder / "t.json").write_text(json.dumps(rows))
    count = "SELECT (COUNT(*) AS ?n) { ?s :a ?v }"
    async with reading(folder, triples_map("t", "v"), keys={"t": (("id",),)}) as ask:
        assert await ask(count) == ["20000"]
        path.write_text(json.dumps([*rows, {"id": -1, "v": [1, 2]}]))
        assert await ask(count) == ["20002"]
        path.write_text(ONE.replace("name", "v"))
        assert await ask(count) == ["1"]


async def test_doubts_name_the_nearest_key(folder):
    (folder / "t.json").write_text(json.dumps(WARD))
    maps = triples_map("t", "stay.dya", iterator="$.beds[*]"), triples_map("t", iterator="$.bed[*]", name="n")
    async with reading(folder, *maps) as ask:
        assert sorted(await ask.engine.sources["files"].doubts()) == [
            "no row of t.json has a value for 'stay.dya'; did you mean 'stay.day'?",
            "the iterator '$.bed[*]' finds no row in t.json",
        ]

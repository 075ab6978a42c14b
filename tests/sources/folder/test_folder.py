import json
import os
from datetime import datetime

import pyarrow as pa
import pytest
from pyarrow import parquet

from mediator.errors import ConfigError, MappingError, SourceError
from mediator.sources.folder.catalogue import Catalogue
from tests.support.files import reading, triples_map
from tests.support.given import PROLOGUE

FORMATS = ("csv", "json", "parquet")


def write(path, **columns):
    path.parent.mkdir(exist_ok=True)
    table = pa.table(columns)
    if path.suffix == ".parquet":
        parquet.write_table(table, path)
    elif path.suffix == ".json":
        path.write_text(json.dumps(table.to_pylist()))
    else:
        rows = [columns, *zip(*columns.values(), strict=True)]
        path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


async def pairs(folder, rows, column="n", **settings):
    async with reading(folder, triples_map(rows, column), **settings) as ask:
        return await ask.pairs()


@pytest.mark.parametrize(
    "name", ["STOPS", "stops.CSV", '"STOPS.csv"', "/data/STOPS.csv", r"C:\gtfs\STOPS.csv", "../x/STOPS.csv"]
)
async def test_ways_to_name_a_file(folder, name):
    write(folder / "STOPS.csv", id=[1], n=["a"])
    assert await pairs(folder, name) == ["1 a"]


@pytest.mark.parametrize("format", FORMATS)
async def test_a_name_is_no_pattern_and_a_subfolder_no_column(folder, format):
    write(folder / "n=7" / f"it's[1].{format}", id=[1], n=["right"])
    write(folder / "n=7" / f"it's1.{format}", id=[1], n=["wrong"])
    assert await pairs(folder, "/home/ann/n=7/it's[1]") == ["1 right"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("visit", "no file 'visit' in the source's folder; did you mean 'visits'"),
        ("visits", r"may be visits\.csv or visits\.json"),
        ("2024/visits.csv", "no file '2024/visits.csv'"),
        ("notes.xml", r"ends in one of \.csv"),
        ("pipe", "not a plain file"),
        ("cut", r"cut\.parquet: "),
    ],
)
async def test_a_name_that_finds_no_file(folder, name, message):
    for each in ("visits.csv", "visits.json", "2024/other.csv", "notes.xml"):
        write(folder / each, id=[1])
    os.mkfifo(folder / "pipe.csv")
    (folder / "cut.parquet").write_bytes(b"PAR1" + bytes(20))
    with pytest.raises(MappingError, match=message):
        await pairs(folder, name)


@pytest.mark.parametrize(
    "rows",
    [
        "../outside/t.{format}",
        "{outside}/t.{format}",
        "link.{format}",
        "linked/t.{format}",
        "SELECT * FROM '{outside}/t.{format}'",
        "SELECT * FROM link",
        "SELECT * FROM read_{format}('{outside}/t.{format}')",
        "SELECT (SELECT n FROM query_table('{outside}/t.{format}')) AS n, 1 AS id FROM range(1)",
    ],
)
@pytest.mark.parametrize("format", ["csv", "parquet"])
async def test_nothing_outside_the_folder_is_read(folder, rows, format):
    write(outside := folder.parent / "outside" / f"t.{format}", id=[1], n=["private"])
    (folder / f"link.{format}").symlink_to(outside)
    (folder / "linked").symlink_to(outside.parent)
    with pytest.raises(MappingError, match=r"no file|leads out|can't call"):
        await pairs(folder, rows.format(outside=outside.parent, format=format))


@pytest.mark.parametrize("format", FORMATS)
async def test_a_link_is_followed_only_while_it_stays_inside(folder, format):
    write(folder / f"v1.{format}", id=[1], n=["a"])
    write(folder.parent / f"v2.{format}", id=[1], n=["private"])
    (link := folder / f"t.{format}").symlink_to(f"v1.{format}")
    async with reading(folder, triples_map("t", "n")) as ask:
        assert await ask.pairs() == ["1 a"]
        link.unlink()
        link.symlink_to(f"../v2.{format}")
        with pytest.raises(SourceError, match="leads out"):
            await ask.pairs()


@pytest.mark.parametrize("rows", ["t", "SELECT * FROM t", "SELECT id, max(n) AS n FROM t GROUP BY id"])
@pytest.mark.parametrize("format", FORMATS)
async def test_the_next_query_sees_a_change(folder, format, rows):
    write(path := folder / f"t.{format}", id=[1], n=[1])
    async with reading(folder, triples_map(rows, "n")) as ask:
        assert await ask.pairs() == ["1 1"]
        write(path, id=[1], n=[2])
        assert await ask.pairs() == ["1 2"]
        write(path, extra=[0], n=["text"], id=["x"])
        assert await ask.pairs() == ["x text"]
        path.unlink()
        with pytest.raises(SourceError, match=rf"source 'files': t\.{format}"):
            await ask.pairs()
        assert (await ask.engine.health())["files"]
        path.write_text('"')
        with pytest.raises(SourceError, match=rf"source 'files': t\.{format}"):
            await ask.pairs()
        write(path, id=["y"], n=["back"])
        assert await ask.pairs() == ["y back"]


@pytest.mark.parametrize("format", ["csv", "json"])
async def test_a_running_query_keeps_its_version(folder, format):
    write(path := folder / f"t.{format}", id=range(60_000), n=[1] * 60_000)
    async with reading(folder, triples_map("t", "n")) as ask:
        batches = (await ask.engine.run(PROLOGUE + "SELECT * { ?s :a ?n }")).batches
        first = await anext(batches)
        write(path, id=[1], n=[2])
        assert await ask.pairs() == ["1 2"]
        assert first.rows + sum([batch.rows async for batch in batches]) == 60_000


async def test_a_file_is_parsed_once_and_only_when_it_is_needed(folder, monkeypatch):
    write(folder / "t.csv", id=[1], n=[1])
    (folder / "broken.json").write_text("[")
    loaded, load = [], Catalogue.load
    monkeypatch.setattr(Catalogue, "load", lambda *given: loaded.append(given[2].name) or load(*given))
    async with reading(folder, triples_map("t", "n"), triples_map("broken", name="broken")) as ask:
        for _ in range(2):
            assert await ask.pairs() == ["1 1"]
            with pytest.raises(SourceError, match=r"broken\.json, line 1"):
                await ask("ASK { ?s a :broken }")
        scratch = ask.engine.sources["files"]._workshop.scratch
        assert scratch.stat().st_mode & 0o077 == 0
    assert loaded == ["t.csv", "broken.json"]
    assert not scratch.exists()
    assert sorted(x.name for x in folder.iterdir()) == ["broken.json", "t.csv"]


async def test_sql_joins_files_of_all_formats(folder):
    write(folder / "people.csv", id=["007"], ward=[1])
    write(folder / "wards.parquet", id=[1], floor=[3])
    write(folder / "floors.json", id=[3], at=[{"since": "2020-01-01T10:00:00Z"}])
    query = """WITH w AS (SELECT * FROM "wards.parquet") SELECT p.id, f."at".since AS n
        FROM people.csv p JOIN w ON w.id = p.ward::INTEGER JOIN '/data/floors.json' f ON f.id = w.floor"""
    assert await pairs(folder, query) == ["007 2020-01-01T10:00:00Z"]


async def test_sql_keeps_the_types_of_mixed_json_values(folder):
    (folder / "t.json").write_text('[{"id": 1, "n": 5}, {"id": 2, "n": "5"}, {"id": 3}]')
    async with reading(folder, triples_map("SELECT * FROM t", "n")) as ask:
        assert await ask.terms() == ["5", "5^integer"]


@pytest.mark.parametrize("format", FORMATS)
async def test_a_key_makes_a_star_one_scan(folder, format):
    write(folder / f"t.{format}", id=[1], n=[1], m=[2])
    async with reading(folder, triples_map("t", "n", "m"), keys={f"t.{format}": (("id",),)}) as ask:
        plan = await ask.explain("SELECT (COUNT(*) AS ?c) { ?s :a ?n; :b ?m }")
        assert "1 scan" in plan
        assert "COUNT(" in plan
    with pytest.raises(ConfigError, match=r"sources\.files\.keys: there is no file 'u'"):
        await pairs(folder, "t", keys={"u": (("id",),)})


async def test_parquet(folder):
    moment = pa.array([datetime(2020, 1, 2, 3)] * 2, pa.timestamp("ns"))
    write(folder / "t.parquet", n=[1, 1], N=[2, 3], at=moment, s=[{"k": ["x", "y"]}, None])
    async with reading(folder, triples_map("t", "n", "N", "at", "s.k", subject=None), timezone="UTC") as ask:
        assert await ask("SELECT ?n ?m { ?s :a ?n; :b ?m }") == ["1 2", "1 3"]
        assert await ask.terms("c") == ["2020-01-02T03:00:00Z^dateTime"] * 2
        assert await ask.terms("d") == ["x", "y"]

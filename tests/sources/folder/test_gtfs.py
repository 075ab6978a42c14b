"""GTFS-Madrid's mappings for files, unchanged, all give one graph."""

import csv
import json
from itertools import islice

import pytest

from mediator.config import Config, SourceConfig
from tests.support.data import public, unpacked
from tests.support.engines import opened, rows_of

SHAPE_ROWS = 200


@pytest.fixture
def feed(tmp_path):
    """The real feed with fewer shape points, as CSV and as JSON."""
    for path in unpacked("gtfs-madrid/data/gtfs-real.tar.gz").rglob("*.csv"):
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = list(islice(file, SHAPE_ROWS if path.stem == "SHAPES" else None))
        (tmp_path / path.name).write_bytes("".join(lines).encode())
        rows = [{key: value for key, value in row.items() if value} for row in csv.DictReader(lines)]
        (tmp_path / f"{path.stem}.json").write_text(json.dumps(rows))
    return tmp_path


async def graph(folder, mapping):
    source = SourceConfig(
        "gtfs", "folder", path=folder, mappings=(public(f"gtfs-madrid/mappings/{mapping}"),)
    )
    async with opened(Config(folder / "mediator.toml", sources={"gtfs": source})) as engine:
        quads = await rows_of(await engine.materialize())
    assert len(set(quads)) == len(quads)
    return set(quads)


async def test_all_mappings_give_one_graph(feed):
    expected = await graph(feed, "gtfs-csv.rml.ttl")
    assert sum(object.text.endswith("#StopTime") for _, _, object, _ in expected) == 2364
    for mapping in ("gtfs-csv.yml", "gtfs-json.rml.ttl", "gtfs-json.yml"):
        assert await graph(feed, mapping) == expected

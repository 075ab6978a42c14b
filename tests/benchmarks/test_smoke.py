import json
import os
import subprocess
import sys
from itertools import islice
from pathlib import Path

from benchmarks import shop
from benchmarks.workloads.small import new_shapes
from mediator.sparql.shape import split


def test_a_quick_run_without_ontop(urls, tmp_path):
    command = [sys.executable, "-m", "benchmarks", "lookup", "--quick", f"--output={tmp_path}"]
    environment = os.environ | {"ONTOP_HOME": ""}
    done = subprocess.run(
        command, capture_output=True, text=True, env=environment, cwd=Path(__file__).parents[2]
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "its column is left out" in done.stderr
    queries = json.loads((tmp_path / "performance.json").read_text())["lookup"]["queries"]
    assert set(queries["key look-up"]) == {"mediator", "floor", "bare"}
    assert all(isinstance(time, float) for figures in queries.values() for time in figures.values())


def test_a_table_of_the_shop_is_the_same_in_every_server():
    (alone,) = shop.tables(100, ["purchase"])
    together = {table.name: table.rows for table in shop.tables(100, list(shop.MAPS))}
    assert alone.rows == together["purchase"]
    for key in alone.foreign_keys:
        assert set(alone.rows[key.columns[0]].to_pylist()) <= set(together[key.table]["id"].to_pylist())


def test_new_shapes_are_new_to_the_plan_cache():
    assert len({split(query.sparql)[0] for query in islice(new_shapes(1000), 2000)}) == 2000

"""The page tells what pytest saw: nothing that did not pass is counted or left out."""

import subprocess
import sys

from tools.conformance.outcomes import read_report
from tools.conformance.page import render
from tools.conformance.timings import Timings

SUITE = """
import pytest

known = pytest.param("obda-q2", marks=pytest.mark.xfail(reason="a | b", strict=True))
mended = pytest.param("obda-q3", marks=pytest.mark.xfail(reason="old", strict=True))

@pytest.mark.parametrize("name", ["obda-q1", known, mended, "obda-q4"])
def test_query(name):
    assert name in ("obda-q1", "obda-q3")
"""


def test_every_outcome_reaches_the_page(tmp_path):
    (tmp_path / "test_npd.py").write_text(SUITE)
    (tmp_path / "test_gtfs.py").write_text("import pytest\npytest.skip('no data', allow_module_level=True)")
    subprocess.run(
        [sys.executable, "-m", "pytest", "--junitxml=report.xml"], cwd=tmp_path, capture_output=True
    )
    timings = {"R2RML": Timings(1.5, {"q1": 0.002, "q2": 0.004, "q3": 0.09})}
    page = render(read_report(tmp_path / "report.xml"), timings, {"equal to pyoxigraph": 1200}, [])
    for line in (
        "| NPD, `.obda` mapping | PostgreSQL | 1 of 4 |",
        "| GTFS-Madrid, scale 1 | MySQL | not run |",
        "| `obda-q2` | Known exception: a \\| b |",
        "| `obda-q3` | **Failed**: [XPASS(strict)] old |",
        "| `obda-q4` | **Failed**: AssertionError",
        "| `test_gtfs` | Not run",
        "| R2RML | 1.50 s | 4 ms | 90 ms (q3) |",
        "| Equal to pyoxigraph | 1,200 |\n| Different | 0 |",
    ):
        assert line in page

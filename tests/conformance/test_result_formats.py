"""W3C's tests of the JSON, TSV and CSV result formats, through the engine and the writers."""

import pyoxigraph as ox
import pytest

from mediator import Mediator
from mediator.config import Config, SourceConfig
from tests.support import w3c

FORMATS = {".srj": "json", ".tsv": "tsv", ".csv": "csv"}


@pytest.mark.parametrize("case", w3c.result_format_cases(), ids=str)
def test_result_format(case, tmp_path):
    ox.serialize(case.quads(), data := tmp_path / "data.nq")
    written = tmp_path / f"result{case.result.suffix}"
    with Mediator(Config(tmp_path, sources={"data": SourceConfig("data", "rdf", path=data)})) as mediator:
        mediator.export(case.text, written, FORMATS[written.suffix], base=case.base)
    case.check(w3c.read_result(written))

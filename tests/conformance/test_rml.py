"""RML-Core's test cases, and legacy RML's for CSV and JSON, materialised from a folder."""

import csv
import re

import pyoxigraph as ox
import pytest

from mediator.config import Config, SourceConfig
from mediator.errors import MediatorError
from tests.support.answers import Table, difference, term
from tests.support.data import unpacked
from tests.support.engines import opened, rows_of

CORE = unpacked("rml/rml-core.tar.gz") / "rml-core"
LEGACY = unpacked("rml/rml-legacy.tar.gz") / "rml-legacy"
QUAD = ("s", "p", "o", "g")

_INVALID_IRI = "it expects an invalid IRI to be dropped; R2RML and RML-Core (0019b) make that a data error"
_LITERAL_GRAPH = "it expects no error for a literal as a graph; R2RML and RML-Core (0007h) expect one"
EXCEPTIONS = {
    "core/RMLTC0027b-JSON": "it expects IRIs with spaces in them, which RDF 1.1 and N-Quads forbid",
    "legacy/RMLTC0002c-JSON": "it expects an error for an absent key; in RFC 9535 that selects nothing",
    "legacy/RMLTC0002g-JSON": "it expects no error for an invalid JSONPath; RML-Core (0002g) expects one",
    **{f"legacy/RMLTC0007h-{kind}": _LITERAL_GRAPH for kind in ("CSV", "JSON")},
    **{f"legacy/RMLTC00{case}-{kind}": _INVALID_IRI for case in ("19b", "20b") for kind in ("CSV", "JSON")},
}


def cases(suite, folder, name, error, base):
    with (folder / "metadata.csv").open(encoding="utf-8") as file:
        errors = {row[name] for row in csv.DictReader(file) if row[error].lower() == "true"}
    for case in sorted(x for x in folder.iterdir() if re.search("-(CSV|JSON)$", x.name)):
        key = f"{suite}/{case.name}"
        marks = [pytest.mark.xfail(reason=EXCEPTIONS[key], strict=True)] if key in EXCEPTIONS else []
        is_error = case.name in errors or not (case / "output.nq").exists()
        yield pytest.param(case, base, is_error, id=key, marks=marks)


CASES = [
    *cases("core", CORE, "ID", "error", "http://example.com/"),
    *cases("legacy", LEGACY, "RML id", "error expected?", None),
]


async def materialised(case, base):
    source = SourceConfig("files", "folder", path=case, mappings=(case / "mapping.ttl",))
    async with opened(Config(case / "mediator.toml", base=base, sources={"files": source})) as engine:
        return Table(QUAD, await rows_of(await engine.materialize()))


def expected(case):
    quads = set(ox.parse(path=case / "output.nq", format=ox.RdfFormat.N_QUADS, lenient=True))
    graphs = (None if isinstance(x.graph_name, ox.DefaultGraph) else x.graph_name for x in quads)
    return Table(QUAD, [tuple(map(term, (*x.triple, graph))) for x, graph in zip(quads, graphs, strict=True)])


def test_no_case_is_missed():
    assert len(CASES) == 76 + 39 + 41
    assert set(EXCEPTIONS) <= {case.id for case in CASES}


@pytest.mark.parametrize(("case", "base", "is_error"), CASES)
async def test_case(case, base, is_error):
    if is_error:
        with pytest.raises(MediatorError):
            await materialised(case, base)
    else:
        assert difference(await materialised(case, base), expected(case), normalise=lambda x: x) is None

"""The explore and business intelligence templates of the Berlin SPARQL Benchmark, at 100 products."""

import re
from itertools import islice
from pathlib import Path

import pytest
import pytest_asyncio

from mediator.config import Config, SourceConfig
from mediator.terms.vocabulary import FLOAT
from tests.support.answers import from_oxigraph
from tests.support.data import public
from tests.support.engines import ask, opened
from tests.support.expected import Expected, rounded
from tests.support.materialiser import from_tables, materialise, quads, store
from tests.support.servers import scratch_database, scratch_labels
from tools.datasets import bsbm
from tools.datasets.loading import load

MAPPING = public("bsbm/mappings/chaloupka.r2rml.ttl")
pytestmark = pytest.mark.asyncio(loop_scope="module")

TEMPLATES = {
    f"{use_case}{number}": template
    for use_case in ("explore", "bi")
    for number, template in bsbm.templates(use_case).items()
}
# At 100 products these two never find anything, so they also run with the obstacle taken away.
EASED = {"explore4": ("OFFSET 5", ""), "explore10": ("countries#US", "countries#GB")}
DRAWS = 200


class Averages(Expected):
    """Floats summed in another order differ in their last digits, which reorders rows that should tie."""

    def __init__(self, graph, text, normalise):
        super().__init__(graph, text, normalise)
        self._unsliced = from_oxigraph(graph.query(re.sub(r"(?i)limit \d+\s*$", "", text)))

    def check(self, actual):
        def parts(table):
            rows = [dict(zip(table.variables, row, strict=True)) for row in table.rows]
            return {
                frozenset((name, value) for name, value in row.items() if not value or value.kind != FLOAT): {
                    name: float(value.text) for name, value in row.items() if value and value.kind == FLOAT
                }
                for row in rows
            }

        found, expected, unsliced = parts(actual), parts(self.answer), parts(self._unsliced)
        assert len(found) == len(actual.rows) == len(self.answer.rows)
        for (key, floats), (expected_key, in_its_place) in zip(found.items(), expected.items(), strict=True):
            assert floats == pytest.approx(unsliced[key], rel=1e-5)
            if self._order:
                assert key == expected_key or (floats and floats == pytest.approx(in_its_place, rel=1e-5))


def _config(kind, url, mapping):
    return Config(Path("bsbm.toml"), sources={"shop": SourceConfig("shop", kind, url, mappings=(mapping,))})


@pytest.fixture(scope="module")
def tables():
    return bsbm.public_tables()


@pytest.fixture(scope="module", params=["postgresql", "mysql", "mongodb", "neo4j"])
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def drawn(tables, kind):
    """A template's first query, and the next two that find something, each with its answer."""
    graph = store(quads(materialise(_config("postgresql", "", MAPPING), from_tables(tables, kind))))

    def drawn(name):
        template, parameters = TEMPLATES[name], bsbm.Parameters(tables)
        judge = Averages if re.search(r"(?i)avg\(xsd:float.*\) as ", template.text) else Expected
        first, *others = dict.fromkeys(template.sparql(parameters.draw(template)) for _ in range(DRAWS))
        others = (text.replace(*EASED.get(name, ("", ""))) for text in others)
        judged = ((text, judge(graph, text, rounded)) for text in others)
        fruitful = list(islice((x for x in judged if getattr(x[1].answer, "rows", x[1].answer)), 2))
        assert fruitful or (kind, name) == ("mongodb", "bi3")  # whose dates are plain text there
        return [(first, judge(graph, first, rounded)), *fruitful]

    return drawn


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def engine(kind, urls, tables, tmp_path_factory):
    url = urls[kind]
    with (scratch_labels if kind == "neo4j" else scratch_database)(url) as scratch:
        url, prefix = (url, scratch) if kind == "neo4j" else (scratch, "")
        load(url, tables, prefix)
        # Only SQL takes a column's name in any case.
        lowered = bsbm.mapping(tmp_path_factory.mktemp("bsbm") / "mapping.ttl", prefix)
        async with opened(_config(kind, url, MAPPING if kind.endswith("sql") else lowered)) as engine:
            yield engine


@pytest.mark.parametrize("name", TEMPLATES)
async def test_template(engine, drawn, name):
    for text, expected in drawn(name):
        expected.check(await ask(engine, text, timeout=120))

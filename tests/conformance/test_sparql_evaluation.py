"""W3C's query evaluation tests through the whole engine, from RDF files and from a table behind a mapping."""

import pyoxigraph as ox
import pytest

from mediator.config import Config, SourceConfig
from tests.support import w3c
from tests.support.answers import term
from tests.support.engines import ask, opened
from tests.support.servers import run, scratch_database

CASES = w3c.evaluation_cases()

_TERM_TYPES = {"<>": "rr:IRI", "_:": "rr:BlankNode"}
_OBJECTS = {
    **{f"o_kind = '{kind}'": f"rr:termType {term_type}" for kind, term_type in _TERM_TYPES.items()},
    "language IS NOT NULL": 'rml:languageMap [ rml:reference "language" ]',
    "datatype IS NOT NULL": 'rml:datatypeMap [ rml:reference "datatype" ]',
}
_DEFAULT_GRAPH = "http://www.w3.org/ns/r2rml#defaultGraph"
MAPPING = "PREFIX rr: <http://www.w3.org/ns/r2rml#> PREFIX rml: <http://semweb.mmlab.be/ns/rml#>\n" + "".join(
    f"""[] rr:logicalTable [ rr:sqlQuery "SELECT * FROM quads WHERE s_kind = '{kind}' AND {condition}" ];
           rr:subjectMap [ rr:column "s"; rr:termType {term_type}; rr:graphMap [ rr:column "g" ] ];
           rr:predicateObjectMap [ rr:predicateMap [ rr:column "p" ];
                                   rr:objectMap [ rr:column "o"; {object} ] ].
    """
    for kind, term_type in _TERM_TYPES.items()
    for condition, object in _OBJECTS.items()
)


@pytest.mark.parametrize("case", CASES, ids=str)
async def test_from_a_file(case, tmp_path):
    ox.serialize(case.quads(), file := tmp_path / "data.nq")
    async with opened(Config(tmp_path, sources={"data": SourceConfig("data", "rdf", path=file)})) as engine:
        case.check(await ask(engine, case.text, base=case.base))


@pytest.fixture(scope="module")
def table(urls, tmp_path_factory):
    (mapping := tmp_path_factory.mktemp("w3c") / "quads.ttl").write_text(MAPPING)
    with scratch_database(urls["postgresql"]) as url:
        columns = ", ".join(
            f"{name} text" for name in ("s_kind", "s", "p", "o_kind", "o", "language", "datatype", "g")
        )
        run(url, f"CREATE TABLE quads ({columns})")
        yield Config(mapping, sources={"db": SourceConfig("db", "postgresql", url, mappings=(mapping,))})


@pytest.mark.parametrize("case", CASES, ids=str)
async def test_from_a_table(case, table):
    rows = []
    for quad in case.quads():
        s, p, o = map(term, quad.triple)
        graph = getattr(quad.graph_name, "value", _DEFAULT_GRAPH)
        rows.append(
            (s.kind, s.text, p.text, o.kind, o.text, o.language, None if o.language else o.datatype, graph)
        )
    arrays = ", ".join(f"${number}::text[]" for number in range(1, 9))
    insert = (f"INSERT INTO quads SELECT * FROM unnest({arrays})", list(zip(*rows, strict=True)) or [()] * 8)
    run(table.sources["db"].url, "DELETE FROM quads", insert)
    async with opened(table) as engine:
        case.check(await ask(engine, case.text, base=case.base))

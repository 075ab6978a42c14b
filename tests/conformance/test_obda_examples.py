"""Ontop's example projects, with their mapping files as they are and their own lists of queries.

Those written for H2 run on PostgreSQL. A federating server (Teiid, Dremio) is stood in for by views.
"""

import json
import re
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pyoxigraph as ox
import pytest

from mediator.config import Config, SourceConfig
from mediator.terms.term import iri
from mediator.terms.vocabulary import OWL, RDF, RDF_TYPE, RDFS, XSD
from tests.support.answers import Table, difference, term
from tests.support.data import public
from tests.support.engines import ask, opened, rows_of
from tests.support.expected import Expected
from tests.support.materialiser import materialise, quads, store
from tests.support.servers import scratch_database
from tools.datasets.dumps import restore

EXAMPLES = public("obda-examples")
PROTEGE_PREFIXES = "".join(
    f"PREFIX {name}: <{address}>\n"
    for name, address in (("rdf", RDF), ("rdfs", RDFS), ("owl", OWL), ("xsd", XSD))
)


def _text(name):
    return (EXAMPLES / name).read_text(encoding="utf-8")


def _from_h2(*names):
    """H2 has TINYINT, and allows a comma after the last column, and a foreign key to what is no key."""
    script = ";\n".join(map(_text, names)).replace("TINYINT", "SMALLINT")
    if "PRIMARY KEY" not in script:
        script = re.sub(r"ALTER TABLE [^;]*FOREIGN KEY[^;]*;", "", script)
    return "postgresql", re.sub(r",(\s*\);)", r"\1", script)


def _teiid():
    """Both universities in one database, in the schemas that Teiid gives them."""
    first = _text("university/dataset-postgresql.sql").replace('"course-registration"', "course_registration")
    second = _text("university-two-databases/uni2-postgresql.sql").replace("public.", "uni2.")
    return "postgresql", f"{first}\nCREATE SCHEMA uni2;\n{second}"


def _dremio():
    """The views that the mapping reads. The project does not include their definitions."""
    courses = json.dumps(json.loads(_text("university-sql-and-json/uni2.json")))
    views = f"""
        SET search_path = public;
        CREATE TABLE uni2 AS SELECT jsonb_array_elements($json${courses}$json$) AS document;
        CREATE VIEW "uni1-student" AS SELECT * FROM uni1.student;
        CREATE VIEW "uni1-course" AS SELECT * FROM uni1.course;
        CREATE VIEW "uni1-registration" AS SELECT * FROM uni1."course-registration";
        CREATE VIEW "uni2-course" AS SELECT x.*
            FROM uni2, jsonb_to_record(document) AS x(cid int, course text);
        CREATE VIEW "uni2-registration" AS SELECT (document->'cid')::int AS cid, x.*
            FROM uni2, jsonb_to_recordset(document->'enrollers') AS x(pid int);
        CREATE VIEW "uni2-person" AS SELECT DISTINCT x.*
            FROM uni2, jsonb_to_recordset(document->'enrollers' || jsonb_build_array(document->'lecturer'))
            AS x(pid int, fname text, lname text);
    """
    return "postgresql", _text("university/dataset-postgresql.sql") + views


class Project(NamedTuple):
    stem: str
    """Of the list of queries and the ontology."""
    sources: tuple[tuple[tuple[str, str], str], ...]
    """For each, the kind of server with the script that fills it, and the mapping file."""
    ontology: str = ".ttl"

    def queries(self):
        parts = re.split(r'\[QueryItem="(.*)"\]', _text(f"{self.stem}.q"))
        return {name: PROTEGE_PREFIXES + text for name, text in zip(parts[1::2], parts[2::2], strict=True)}


def _university(stem, dataset, mapping=".obda"):
    stem = f"university/{stem}"
    return Project(stem, ((_from_h2(f"university/{dataset}.sql"), stem + mapping),))


_TWO, _JSON = "university-two-databases/", "university-sql-and-json/"
PROJECTS = {
    "university": _university("university-complete", "dataset-no-ssn"),
    "university_r2rml": _university("university-complete", "dataset-no-ssn", "-mapping.ttl"),
    "named_graphs": _university("university-complete_named", "dataset-no-ssn"),
    "named_graphs_r2rml": _university("university-complete_named", "dataset-no-ssn", ".r2rml"),
    "no_primary_keys": _university("variants/university-no-pk", "variants/dataset-no-pk"),
    "no_foreign_keys": _university("variants/university-no-fk", "variants/dataset-no-fk"),
    "canonical_iris": _university("variants/university-canonical", "variants/dataset-ssn"),
    "manual_ssn": _university("variants/university-manual-ssn", "variants/dataset-ssn"),
    "manual_ssn_complete": _university("variants/university-manual-ssn-complete", "variants/dataset-ssn"),
    "two_databases": Project(
        _TWO + "university",
        (
            (("mysql", _text(_TWO + "uni1-mysql.sql")), _TWO + "uni1.obda"),
            (("postgresql", _text(_TWO + "uni2-postgresql.sql")), _TWO + "uni2.obda"),
        ),
    ),
    "two_databases_joint": Project(_TWO + "university", ((_teiid(), _TWO + "university.obda"),)),
    "sql_and_json": Project(_JSON + "university", ((_dremio(), _JSON + "university.obda"),)),
    "patients": Project(
        "patients/PatientOnto",
        ((_from_h2("patients/create.sql", "patients/insert.sql"), "patients/PatientOnto.obda"),),
        ".owl",
    ),
}


@pytest.fixture(scope="module")
def configured(urls):
    """A project's configuration and its materialised quads."""
    with ExitStack() as stack:

        @cache
        def filled(kind, script):
            restore(url := stack.enter_context(scratch_database(urls[kind])), script)
            return url

        @cache
        def configured(name):
            project = PROJECTS[name]
            sources = {
                kind: SourceConfig(kind, kind, filled(kind, script), mappings=(EXAMPLES / mapping,))
                for (kind, script), mapping in project.sources
            }
            config = Config(Path(name), (EXAMPLES / (project.stem + project.ontology),), sources=sources)
            return config, list(quads(materialise(config)))

        yield configured


@pytest.mark.parametrize(
    ("project", "query"), [(name, query) for name, project in PROJECTS.items() for query in project.queries()]
)
async def test_query(configured, project, query):
    config, graph = configured(project)
    text = PROJECTS[project].queries()[query]
    async with opened(config) as engine:
        Expected(store(graph), text).check(await ask(engine, text))


@pytest.mark.parametrize("project", PROJECTS)
async def test_whole_graph(configured, project):
    config, graph = configured(project)
    async with opened(config) as engine:
        found = await rows_of(await engine.materialize())
    assert difference(Table(tuple("spog"), found), Table(tuple("spog"), graph)) is None


async def test_graph_equals_the_published_one(configured):
    """Ontop's export has no inferences, declares every name, and has an older namespace for individuals."""
    published = {
        tuple(map(term, quad.triple))
        for quad in ox.parse(path=EXAMPLES / "university/university-triples.ttl")
    }
    published = {(s, p, o) for s, p, o in published if not (p == iri(RDF_TYPE) and o.text.startswith(OWL))}
    config, _ = configured("university")
    async with opened(Config(config.path, sources=config.sources)) as engine:
        found = await ask(engine, "CONSTRUCT WHERE { ?s ?p ?o }")
    found = {tuple(x._replace(text=x.text.replace("/voc#uni", "/uni")) for x in triple) for triple in found}
    assert difference(found, published) is None

"""Client libraries and federation engines, against the clinic on its four servers."""

import csv
import json
import subprocess
from collections import Counter
from datetime import date

import pandas
import polars
import pyoxigraph as ox
import pytest
import rdflib
import SPARQLWrapper as wrapper
from rdflib.plugins.stores.sparqlstore import SPARQLStore

from mediator import Mediator
from tools.services.clients import comunica, jena
from tools.services.programs import node_environment

NS = "https://example.org/clinic#"
PREFIXES = f"PREFIX : <{NS}> PREFIX patient: <https://example.org/clinic/patient/> "
SEEN = "?visit :visitOf ?patient ; :attendedBy ?doctor . ?doctor :name ?name . ?patient :age ?age ."
"""PostgreSQL, MySQL and Neo4j."""
NOTES = "".join(f'<https://example.org/clinic/patient/{number}> <urn:note> "seen" .' for number in (7, 42))


@pytest.fixture(scope="module")
def seen(clinic):
    """For patients 7 and 42: the age, and the doctor of each visit."""
    ages = {patient.id: patient.age for patient in clinic.records.patients}
    names = {doctor.id: doctor.name for doctor in clinic.records.doctors}
    visits = [visit for visit in clinic.records.visits if visit.patient_id in (7, 42)]
    assert visits
    return Counter((str(ages[visit.patient_id]), names[visit.doctor_id]) for visit in visits)


def federated(endpoint):
    return (
        f"{PREFIXES} SELECT ?age ?name {{ ?patient <urn:note> ?note SERVICE <{endpoint.url}> {{ {SEEN} }} }}"
    )


@pytest.mark.filterwarnings("ignore::DeprecationWarning:SPARQLWrapper")
def test_sparqlwrapper(endpoint, seen):
    client = wrapper.SPARQLWrapper(endpoint.url, returnFormat=wrapper.JSON)
    client.setQuery(f"{PREFIXES} SELECT ?age ?name {{ VALUES ?patient {{ patient:7 patient:42 }} {SEEN} }}")
    rows = client.queryAndConvert()["results"]["bindings"]
    assert Counter((row["age"]["value"], row["name"]["value"]) for row in rows) == seen


@pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")
def test_rdflib_walks_the_graph(endpoint, seen):
    graph, clinic = rdflib.Graph(SPARQLStore(endpoint.url)), rdflib.Namespace(NS)
    found = Counter(
        (
            str(graph.value(patient, clinic.age)),
            str(graph.value(graph.value(visit, clinic.attendedBy), clinic["name"])),
        )
        for patient in (rdflib.URIRef(f"https://example.org/clinic/patient/{number}") for number in (7, 42))
        for visit in graph.subjects(clinic.visitOf, patient)
    )
    assert found == seen


def test_pyoxigraph_service(endpoint, seen):
    store = ox.Store()
    store.load(NOTES, ox.RdfFormat.TURTLE)
    assert Counter((age.value, name.value) for age, name in store.query(federated(endpoint))) == seen


def test_jena_service(endpoint, seen, tmp_path):
    (tmp_path / "notes.ttl").write_text(NOTES)
    command = [*jena(), "--data", tmp_path / "notes.ttl", "--results", "csv", federated(endpoint)]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, timeout=120).stdout
    assert Counter((row["age"], row["name"]) for row in csv.DictReader(output.splitlines())) == seen


COMUNICA = r"""
const [url, notes, query] = process.argv.slice(1);
const engine = new (require("@comunica/query-sparql").QueryEngine)();
const file = {type: "serialized", value: notes, mediaType: "text/turtle", baseIRI: "urn:notes"};
const rows = async (text, sources) => (await (await engine.queryBindings(text, {sources})).toArray())
    .map((row) => [row.get("age").value, row.get("name").value]);
(async () => console.log(JSON.stringify([
    await rows(query.replace(/\S+ <urn:note> \S+/, "VALUES ?patient { patient:7 patient:42 }"), [url]),
    await rows(query, [url, file]),
])))();
"""


def test_comunica_alone_and_in_a_federation(endpoint, seen):
    """It is given only the URL, and learns from the service description that this is an endpoint."""
    query = f"{PREFIXES} SELECT ?age ?name {{ ?patient <urn:note> ?note . {SEEN} }}"
    command = ["node", "-e", COMUNICA, endpoint.url, NOTES, query]
    done = subprocess.run(
        command, cwd=comunica(), env=node_environment(), stdout=subprocess.PIPE, check=True, timeout=180
    )
    assert [Counter(map(tuple, rows)) for rows in json.loads(done.stdout)] == [seen, seen]


def test_pandas_and_polars_get_native_types(clinic):
    query = """SELECT ?patient ?age ?angina ?depression ?day ?none {
        ?patient :age ?age ; :exerciseAngina ?angina ; :stDepression ?depression .
        ?visit :visitOf ?patient ; :visitDate ?day BIND(IF(?age > 60, ?age, 1 / 0) AS ?none) }"""
    with Mediator(clinic.config) as mediator:
        result = mediator.query(PREFIXES + query)
    frame = result.polars()
    assert frame.dtypes == [
        polars.String,
        polars.Int64,
        polars.Boolean,
        polars.Float64,
        polars.Date,
        polars.Int64,
    ]
    assert frame.to_dicts() == list(result) == polars.DataFrame(result).to_dicts()
    table = result.pandas()
    assert [str(each).removesuffix("[pyarrow]") for each in table.dtypes] == [
        "string",
        "int64",
        "bool",
        "double",
        "date32[day]",
        "int64",
    ]
    assert isinstance(table, pandas.DataFrame) and isinstance(table["day"][0], date)
    assert table["none"].isna().sum() == (table["age"] <= 60).sum() > 0

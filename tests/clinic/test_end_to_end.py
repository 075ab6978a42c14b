"""The clinic through the whole product, on the four servers and from the demo's files."""

import pyoxigraph as ox
import pytest
from SPARQLWrapper import JSON, SPARQLWrapper

from mediator import Mediator
from mediator.clinic import example_queries, write_demo
from mediator.config import load_config
from tests.support.answers import difference, from_oxigraph
from tests.support.clinic import loaded_clinic
from tests.support.engines import ask, opened
from tests.support.people import served


@pytest.fixture(scope="module")
def clinic(urls, tmp_path_factory):
    with loaded_clinic(urls, tmp_path_factory.mktemp("clinic")) as clinic:
        yield clinic


@pytest.fixture(scope="module")
def configs(clinic, tmp_path_factory):
    return {"servers": clinic.config, "demo": write_demo(tmp_path_factory.mktemp("demo"))}


@pytest.fixture(scope="module")
def graphs(configs):
    graphs = {}
    for name, config in configs.items():
        with Mediator(config) as mediator:
            mediator.materialize(file := config.with_name("graph.nq"))
        graphs[name] = list(ox.parse(path=file))
    return graphs


def test_sparqlwrapper_gets_a_join_of_all_four_servers(clinic):
    records = clinic.records
    patient = next(patient for patient in records.patients if patient.id == 42)
    doctors = {doctor.id: doctor.name for doctor in records.doctors}
    expected = [
        (patient.name, result.severity, visit.day.isoformat(), doctors[visit.doctor_id])
        for result in records.results
        for visit in records.visits
        if result.patient_id == visit.patient_id == patient.id
    ]
    with served(clinic.config) as client:
        sparql = SPARQLWrapper(client.url, returnFormat=JSON)
        sparql.setQuery(example_queries()["patient-summary"])
        rows = sparql.queryAndConvert()["results"]["bindings"]
    shown = [
        tuple(row[name]["value"] for name in ("name", "severity", "visitDate", "doctorName")) for row in rows
    ]
    assert expected
    assert sorted(shown) == sorted(expected)


def test_the_demo_is_the_same_graph_with_each_triple_once(graphs):
    assert len(graphs["servers"]) == len(graphs["demo"]) == len(set(graphs["demo"])) > 50_000
    assert set(graphs["servers"]) == set(graphs["demo"])


@pytest.mark.parametrize("where", ["servers", "demo"])
async def test_the_examples_equal_the_oracle(configs, graphs, where):
    store = ox.Store()
    store.extend(graphs[where])
    async with opened(load_config(configs[where])) as engine:
        for name, query in example_queries().items():
            expected = from_oxigraph(store.query(query))
            assert expected.rows, name
            assert difference(await ask(engine, query), expected) is None, name


@pytest.mark.parametrize("where", ["servers", "demo"])
def test_check_finds_nothing_wrong(configs, where):
    with Mediator(configs[where]) as mediator:
        assert [finding for finding in mediator.check() if finding.level != "note"] == []

"""Real clients, as their users call them."""

import pytest
import rdflib
import SPARQLWrapper as wrapper
from rdflib.plugins.stores.sparqlstore import SPARQLStore

from tests.support.people import AWKWARD, EX, GRAPH, ITEMS, NAMES, PREFIX

pytestmark = pytest.mark.filterwarnings(
    "ignore::DeprecationWarning:rdflib", "ignore::DeprecationWarning:SPARQLWrapper"
)
NAME = rdflib.URIRef(EX + "name")


def ask(client, query, format, method=wrapper.GET, request=wrapper.URLENCODED):
    endpoint = wrapper.SPARQLWrapper(client.url, returnFormat=format)
    endpoint.setQuery(query)
    endpoint.setMethod(method)
    endpoint.setRequestMethod(request)
    result = endpoint.query()
    with result.response:
        return result.convert()


@pytest.mark.parametrize(
    "way", [(wrapper.GET,), (wrapper.POST, wrapper.URLENCODED), (wrapper.POST, wrapper.POSTDIRECTLY)]
)
def test_sparqlwrapper_selects(client, way):
    rows = ask(client, NAMES, wrapper.JSON, *way)["results"]["bindings"]
    assert [row["name"]["value"] for row in rows] == ["Ada", AWKWARD, "Zoë"]
    assert [row["age"]["value"] for row in rows if "age" in row] == ["36", "7"]


def test_sparqlwrapper_formats(client):
    assert len(ask(client, NAMES, wrapper.XML).getElementsByTagName("result")) == 3
    assert ask(client, NAMES, wrapper.TSV).startswith(b"?who\t?name\t?age\n")
    assert ask(client, PREFIX + "ASK { ?who :age 36 }", wrapper.CSV) == b"_askResult\r\ntrue\r\n"
    graphs = [ask(client, GRAPH, format) for format in (wrapper.RDFXML, wrapper.JSONLD)]
    graphs += [
        rdflib.Graph().parse(data=ask(client, GRAPH, format)) for format in (wrapper.TURTLE, wrapper.N3)
    ]
    for graph in graphs:
        assert {str(name) for name in graph.objects(None, NAME)} == {"Ada", AWKWARD, "Zoë"}


@pytest.mark.parametrize("method", ["GET", "POST", "POST_FORM"])
def test_rdflib_store(client, method):
    store = SPARQLStore(client.url, method=method)
    graph, ada = rdflib.Graph(store), rdflib.URIRef(EX + "person/1")
    assert len(graph) == ITEMS + 5
    assert graph.value(ada, NAME) == rdflib.Literal("Ada")
    assert graph.value(None, NAME, rdflib.Literal(AWKWARD)) == rdflib.URIRef(EX + "person/2")
    rows = graph.query(PREFIX + "SELECT ?age WHERE { ?who :age ?age }", initBindings={"who": ada})
    assert [row.age.toPython() for row in rows] == [36]
    assert list(rdflib.Graph(store, rdflib.URIRef(EX + "none")).objects(ada, NAME)) == []

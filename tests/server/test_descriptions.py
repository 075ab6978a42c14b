"""What the server says of the graph, and how it sends it."""

import gzip
import json

import pyoxigraph as ox
import pytest

from mediator import Mediator
from mediator.cli import main
from tests.support.odd import MARKUP, NOTES, PREFIX, write_odd
from tests.support.people import EX, LABELS, NAMES, served, target

VOID = (
    "PREFIX void: <http://rdfs.org/ns/void#> PREFIX sd: <http://www.w3.org/ns/sparql-service-description#> "
)


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    return write_odd(tmp_path_factory.mktemp("odd"))


@pytest.mark.parametrize("accept", ["text/turtle", "application/rdf+xml", "application/ld+json"])
def test_the_service_description_leads_to_void(config, accept):
    store = ox.Store()
    with served(config) as client:
        for path in ("/sparql", "/.well-known/void"):
            store.load(
                client.send("GET", path, None, {"Accept": accept}).text, ox.RdfFormat.from_media_type(accept)
            )
    query = f"""SELECT ?title ?property {{
        [] sd:endpoint ?url ; sd:defaultDataset ?set .
        ?set void:sparqlEndpoint ?url ; <http://purl.org/dc/terms/title> ?title ;
            void:classPartition [ void:class <{EX}Note> ;
                                  void:propertyPartition/void:property ?property ] }}"""
    found = {(title.value, name.value) for title, name in store.query(VOID + query)}
    assert found == {(MARKUP, EX + name) for name in ("text", "link", "secret")}


def test_a_spreadsheet_gets_text_and_the_protocol_the_value(config):
    with served(config) as client:
        assert ",=1+1," in client.query(NOTES, {"Accept": "text/csv"}).text
        assert ",'=1+1," in client.query(NOTES, {"Accept": "text/x-spreadsheet"}).text


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("?x a :Note, :Writing ; :text|:content ?y ; rdfs:label ?z FILTER(?y != :other)", []),
        ("?x !:absent ?y . :absent ?p :absent", []),
        ("?x a :Notes", [("class", "Notes", ["Note"])]),
        ("?x a :Unmapped", [("class", "Unmapped", [])]),
        ("?x ^(:link/:Text)+ ?y", [("property", "Text", ["text"])]),
        ("FILTER NOT EXISTS { ?x :lnk ?y ; :lnk ?z }", [("property", "lnk", ["link"])]),
        ("?x <http://example.com/text> ?y", [("property", "http://example.com/text", ["text"])]),
    ],
)
def test_notices_name_what_no_mapping_produces(config, pattern, expected):
    with Mediator(config) as mediator:
        found = mediator.notices(
            f"{PREFIX} PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> ASK {{ {pattern} }}"
        )
    assert [
        (x.kind, x.iri.removeprefix(EX), [y.removeprefix(EX) for y in x.nearest]) for x in found
    ] == expected


def test_no_notice_where_the_data_names_its_classes(tmp_path):
    config = write_odd(tmp_path)
    with (tmp_path / "map.ttl").open("a") as mappings:
        mappings.write(f"""[] rr:logicalTable [ rr:tableName "note" ] ; rr:subject :x ;
            rr:predicateObjectMap [ rr:predicate <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> ;
                                    rr:objectMap [ rr:template "{EX}{{secret}}" ] ] .""")
    with Mediator(config) as mediator:
        assert [x.kind for x in mediator.notices(PREFIX + "ASK { ?x a :hush ; :hush ?y }")] == ["property"]


@pytest.mark.parametrize("command", ["query", "explain"])
def test_the_command_line_still_answers_and_gives_the_notice(config, capfd, command):
    assert main([command, str(config), PREFIX + "SELECT * { ?x :txt ?y }"]) == 0
    output, errors = capfd.readouterr()
    assert output and errors == "note: no mapping produces the property :txt; did you mean :text?\n"


def test_the_plan_as_json(client):
    reply = client.send(
        "GET", target(NAMES, "/explain", analyze="true"), None, {"Accept": "application/json"}
    )
    source, result = json.loads(reply.text)["steps"]
    assert (source["source"], source["tables"], source["statements"][0]["rows"]) == ("people", ["person"], 3)
    assert (result["kind"], result["rows"]) == ("result", 3)


@pytest.mark.parametrize(
    ("query", "encodings", "compressed"),
    [
        (LABELS, "br, GZIP;q=0.5", True),
        (LABELS + " LIMIT 100", "*", True),
        (LABELS + " LIMIT 100", "*, gzip;q=0.0", False),
        (LABELS + " LIMIT 100", "br", False),
        (LABELS + " LIMIT 1", "gzip", False),
    ],
)
def test_replies_are_compressed_on_request(client, query, encodings, compressed):
    with client.open("GET", target(query), None, {"Accept-Encoding": encodings}) as response:
        body = response.read()
    assert response.headers["Content-Encoding"] == ("gzip" if compressed else None)
    assert "Accept-Encoding" in response.headers["Vary"]
    assert (gzip.decompress(body) if compressed else body).decode() == client.query(query).text


def test_the_pages_files_have_a_strict_policy_and_are_revalidated(client):
    headers = client.send("GET", "/").headers
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert headers.get_all("Cache-Control") == ["no-cache"]
    assert client.send("GET", "/", None, {"If-None-Match": headers["ETag"]}).status == 304
    assert client.send("GET", "/page/../__init__.py").status == 404

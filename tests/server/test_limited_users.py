"""Two databases that differ only in what is hidden give a limited user the same reply on every route."""

import json
import re
from contextlib import ExitStack
from urllib.parse import urlencode

import pytest

from tests.support.asking import EX, triples_map, write_graph
from tests.support.people import served

SCRIPT = """CREATE TABLE person (id INTEGER PRIMARY KEY, name TEXT, role TEXT, diagnosis TEXT, friend INT);
INSERT INTO person VALUES (1, 'Amina', 'nurse', {}, 3), (2, 'Baraka', 'nurse', NULL, 1), {};"""
SECRETS = [
    ("'malaria'", "(3, 'Chausiku', 'prisoner', 'gout', 2)"),
    ("NULL", "(3, 'Daudi', 'prisoner', NULL, 1), (4, 'Amina', 'prisoner', 'malaria', 2)"),
]
MAPS = [
    triples_map("person", "p/{id}", "Person", name="name", diagnosis="diagnosis", knows="p/{friend}"),
    triples_map("SELECT id FROM person WHERE role = 'prisoner'", "p/{id}", "Prisoner"),
]
ONTOLOGY = ":diagnosis rdfs:domain :Patient ; rdfs:subPropertyOf :note . :knownBy owl:inverseOf :knows ."
SETTINGS = f"""[users.all]\ntoken = "all"
[users.limited]\ntoken = "limited"\nhidden_classes = "{EX}Prisoner"\nhidden_properties = "{EX}diagnosis"
"""
QUERIES = [
    "SELECT * { ?s ?p ?o } ORDER BY ?s ?p ?o",
    "SELECT ?c (COUNT(*) AS ?n) { ?s a ?c } GROUP BY ?c ORDER BY ?c",
    "SELECT ?o { <http://example.org/p/1> (:knows|:knownBy)* ?o } ORDER BY ?o",
    "SELECT ?o { ?s !:name ?o } ORDER BY ?o",
    "SELECT ?s { ?s :name ?n FILTER NOT EXISTS { ?s :note ?x } } ORDER BY ?s",
    "ASK { <http://example.org/p/1> a :Patient }",
    "CONSTRUCT WHERE { <http://example.org/p/3> :name ?o }",
]
QUESTIONS = [
    "How many persons are there?",
    "Is there a person named Chausiku?",
    "Which persons have gout?",
]


@pytest.fixture(scope="module")
def clients(tmp_path_factory):
    with ExitStack() as stack:
        scripts = (SCRIPT.format(*secrets) for secrets in SECRETS)
        configs = (write_graph(tmp_path_factory.mktemp("x"), x, MAPS, ONTOLOGY, SETTINGS) for x in scripts)
        yield [stack.enter_context(served(config)) for config in configs]


def replies(clients, user, path, body=None):
    headers = {
        "Authorization": f"Bearer {user}",
        "Host": "localhost",
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
    }
    found = [client.send("POST" if body else "GET", path, body, headers) for client in clients]
    return [(reply.status, re.sub(r"[\d.]+ ms", "", reply.text)) for reply in found]


def tool(name, **arguments):
    call = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": name, "arguments": arguments},
    }
    return "/mcp", json.dumps(call)


def sparql(route, query, **more):
    return (f"{route}?{urlencode({'query': f'PREFIX : <{EX}> {query}', **more})}",)


@pytest.mark.parametrize(
    "asked",
    [
        *(sparql("/sparql", query) for query in QUERIES),
        *((f"/ask?{urlencode({'question': question})}",) for question in QUESTIONS),
        sparql("/explain", QUERIES[0], analyze="true"),
        tool("query", query=QUERIES[0]),
        tool("ask", question=QUESTIONS[0]),
    ],
    ids=lambda asked: asked[0][:5],
)
def test_what_differs_for_others_is_the_same_for_a_limited_user(clients, asked):
    first, second = replies(clients, "all", *asked)  # first, so that any shared cache holds the hidden data
    assert first != second
    first, second = replies(clients, "limited", *asked)
    assert first == second
    assert first[0] == (403 if "analyze" in asked[0] else 200)


@pytest.mark.parametrize(
    "asked",
    [
        ("/schema",),
        ("/.well-known/void",),
        sparql("/notices", "ASK { ?s :diagnosi ?o }"),
        tool("search_schema"),
    ],
    ids=lambda asked: asked[0][:5],
)
def test_no_description_names_what_is_hidden(clients, asked):
    assert "diagnosis" in replies(clients, "all", *asked)[0][1]
    first, second = replies(clients, "limited", *asked)
    assert first == second
    assert first[0] == 200
    assert not re.search("diagnosis|Prisoner|Patient", first[1])

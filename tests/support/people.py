"""A small SQLite source behind an R2RML mapping, and a server over it."""

import http.client
import sqlite3
from contextlib import AsyncExitStack, closing, contextmanager
from typing import NamedTuple
from urllib.parse import urlencode

from mediator.config import load_config
from mediator.loops import LoopThread
from mediator.server.processes import listen
from mediator.server.worker import serving

EX = "http://example.org/"
PREFIX = f"PREFIX : <{EX}> "
AWKWARD = 'O\'Neil \\ "q",\t😀\r\n<&>'
PEOPLE = [(1, "Ada", 36), (2, AWKWARD, None), (3, "Zoë", 7)]
ITEMS = 50_000

NAMES = PREFIX + "SELECT ?who ?name ?age { ?who :name ?name OPTIONAL { ?who :age ?age } } ORDER BY ?who"
GRAPH = PREFIX + "CONSTRUCT WHERE { ?who :name ?name }"
LABELS = PREFIX + "SELECT ?label { ?item :label ?label } ORDER BY ?label"
"""Several batches. The last row has a character that XML can't carry."""
ENDLESS = PREFIX + "SELECT * { ?a :label ?x . ?b :label ?y }"
SLOW = PREFIX + "SELECT (COUNT(*) AS ?n) { ?a :label ?x . ?b :label ?y FILTER(CONTAINS(?x, ?y)) }"

MAPPING = f"""
@prefix rr: <http://www.w3.org/ns/r2rml#> . @prefix : <{EX}> .
:People rr:logicalTable [ rr:tableName "person" ] ;
    rr:subjectMap [ rr:template "{EX}person/{{id}}" ] ;
    rr:predicateObjectMap [ rr:predicate :name ; rr:objectMap [ rr:column "name" ] ] ,
                          [ rr:predicate :age ; rr:objectMap [ rr:column "age" ] ] .
:Items rr:logicalTable [ rr:tableName "item" ] ;
    rr:subjectMap [ rr:template "{EX}item/{{id}}" ] ;
    rr:predicateObjectMap [ rr:predicate :label ; rr:objectMap [ rr:column "label" ] ] .
"""


def write_people(folder, settings=""):
    """Returns the configuration's path."""
    with closing(sqlite3.connect(folder / "people.db")) as database, database:
        database.execute("CREATE TABLE person (id INTEGER PRIMARY KEY, name TEXT NOT NULL, age INTEGER)")
        database.execute("CREATE TABLE item (id INTEGER PRIMARY KEY, label TEXT NOT NULL)")
        database.executemany("INSERT INTO person VALUES (?, ?, ?)", PEOPLE)
        labels = [*(f"item {number}" for number in range(1, ITEMS)), "z\x01"]
        database.executemany("INSERT INTO item VALUES (?, ?)", enumerate(labels))
    (folder / "people.ttl").write_text(MAPPING)
    path = folder / "mediator.toml"
    path.write_text(f'[sources.people]\nurl = "people.db"\nmappings = ["people.ttl"]\n{settings}', "utf-8")
    return path


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str


class Client(NamedTuple):
    port: int

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/sparql"

    @contextmanager
    def open(self, method, target, body=None, headers=None):
        """The response, with its body still to be read."""
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
            connection.request(method, target, body, headers or {})
            with connection.getresponse() as response:
                yield response

    def send(self, method, target, body=None, headers=None):
        with self.open(method, target, body, headers) as response:
            return Reply(response.status, response.headers, response.read().decode())

    def query(self, text, headers=None, **parameters):
        return self.send("GET", target(text, **parameters), None, headers)


def target(text, path="/sparql", **parameters):
    return f"{path}?{urlencode({'query': text, **parameters}, doseq=True)}"


@contextmanager
def served(path):
    """A client of a real server, which runs in a thread."""
    config = load_config(path)
    [listener] = listen(config, "127.0.0.1", 0)
    thread, stack = LoopThread(), AsyncExitStack()
    with listener:
        try:
            thread.submit(stack.enter_async_context(serving(config, listener))).result()
            yield Client(listener.getsockname()[1])
        finally:
            thread.finish(stack.aclose)

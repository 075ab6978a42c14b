import gzip
import http.client
import json
import socket
from urllib.parse import urlencode

import pyoxigraph as ox
import pytest

from tests.support.people import AWKWARD, ENDLESS, EX, GRAPH, ITEMS, LABELS, NAMES, PREFIX, SLOW, target

FORM = {"Content-Type": "application/x-www-form-urlencoded"}
DIRECT = {"Content-Type": "application/sparql-query"}
XML = {"Accept": "application/sparql-results+xml"}
SD = "http://www.w3.org/ns/sparql-service-description#"


def values(reply, variable):
    return [row[variable]["value"] for row in json.loads(reply.text)["results"]["bindings"]]


def test_the_three_ways_to_ask(client):
    replies = [
        client.query(NAMES),
        client.send("POST", "/sparql", urlencode({"query": NAMES}), FORM),
        client.send("POST", "/sparql", NAMES, DIRECT),
        client.send("POST", "/sparql", NAMES.encode("utf-8-sig"), DIRECT),
        client.send("POST", "/sparql", gzip.compress(NAMES.encode()), DIRECT | {"Content-Encoding": "gzip"}),
    ]
    for reply in replies:
        assert (reply.status, reply.headers["Content-Type"]) == (200, "application/sparql-results+json")
        assert reply.headers["Content-Length"] == str(len(reply.text.encode()))
        assert values(reply, "name") == ["Ada", AWKWARD, "Zoë"]


def test_text_beyond_ascii_in_a_url(client):
    assert values(client.query(PREFIX + 'SELECT ?who { ?who :name "Zoë" }'), "who") == [EX + "person/3"]


def test_a_graph_is_turtle_by_default(client):
    reply = client.query(GRAPH)
    assert reply.headers["Content-Type"] == "text/turtle; charset=utf-8"
    assert {quad.object.value for quad in ox.parse(reply.text, ox.RdfFormat.TURTLE)} == {
        "Ada",
        AWKWARD,
        "Zoë",
    }


def test_a_dataset_in_the_request_replaces_the_default_graph(client):
    assert values(client.query(NAMES, **{"default-graph-uri": EX + "none"}), "name") == []
    assert len(values(client.query(NAMES, **{"default-graph-uri": ""}), "name")) == 3


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        (("GET", target("SELECT *\n{ ?s ?p }")), 400, "line 2, column"),
        (("GET", target("CLEAR ALL")), 400, "update"),
        (("POST", "/sparql", "update=CLEAR+ALL", FORM), 400, "read-only"),
        (("POST", "/sparql", "CLEAR ALL", {"Content-Type": "application/sparql-update"}), 400, "read-only"),
        (("POST", "/sparql", "", FORM), 400, "one 'query' parameter"),
        (("POST", target("ASK {}"), "ASK {}", DIRECT), 400, "this one has 2"),
        (("GET", "/sparql?query=ASK%7B%7D%23%FF"), 400, "UTF-8"),
        (("POST", "/sparql", "query=ASK%7B%7D%23%FF", FORM), 400, "UTF-8"),
        (("POST", "/sparql", b"ASK {} #\xff", DIRECT), 400, "UTF-8"),
        (("POST", "/sparql", "ASK {}", DIRECT | {"Content-Encoding": "gzip"}), 400, "wrongly encoded"),
        (("GET", target("ASK {}", timeout="soon")), 400, "seconds"),
        (("GET", "/sparq"), 404, "did you mean '/sparql'"),
        (("PUT", target("ASK {}")), 405, "GET"),
        (("GET", target(NAMES), None, {"Accept": "text/turtle"}), 406, "text/csv"),
        (("GET", target("#" * 50_000)), 414, "POST"),
        (("POST", "/sparql", "ASK {}", {"Content-Type": "text/plain"}), 415, "application/sparql-query"),
        (("GET", target(PREFIX + f"SELECT * {{ <{EX}item/{ITEMS - 1}> ?p ?o }}"), None, XML), 500, "U+0001"),
        (("GET", target(SLOW, timeout=0.1)), 504, "time limit"),
    ],
    ids=lambda value: value if isinstance(value, int) else "",
)
def test_statuses(client, request_, status, cause):
    reply = client.send(*request_)
    assert (reply.status, reply.headers["Content-Type"]) == (status, "text/plain; charset=utf-8"), reply.text
    assert cause in reply.text


def test_an_unlisted_service_is_refused(client):
    reply = client.query(f"ASK {{ SERVICE <{client.url}> {{ ?s ?p ?o }} }}")
    assert reply.status == 403
    assert "services" in reply.text


def test_a_request_cannot_ask_for_more_time(serve):
    assert serve("[server]\ntimeout = 0.1").query(SLOW, timeout=3600).status == 504


def test_size_limit(serve):
    client = serve("[server]\nmax_request_bytes = 1000")
    query = b"ASK {}".ljust(1000)
    assert client.send("POST", "/sparql", query, DIRECT).status == 200
    packed = gzip.compress(query + b" ")
    for body, headers in [
        (query + b" ", {}),
        (iter([query, b" "]), {}),
        (packed, {"Content-Encoding": "gzip"}),
    ]:
        reply = client.send("POST", "/sparql", body, DIRECT | headers)
        assert reply.status == 413
        assert "max_request_bytes" in reply.text


def test_a_client_that_waits_for_leave_to_send_gets_it(client):
    head = "POST /sparql HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/sparql-query\r\n"
    with socket.create_connection(("127.0.0.1", client.port), 30) as connection:
        connection.sendall(f"{head}Expect: 100-continue\r\nContent-Length: 6\r\n\r\n".encode())
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(b"ASK {}")
        assert connection.recv(100).startswith(b"HTTP/1.1 200")


def test_a_failed_source_is_named_and_recovers(serve, tmp_path):
    client = serve()
    assert client.query(NAMES).status == 200
    away = (tmp_path / "people.db").rename(tmp_path / "away")
    reply, health = client.query(NAMES), json.loads(client.send("GET", "/health").text)
    away.rename(tmp_path / "people.db")
    assert (health["status"], health["sources"]["people"]["state"]) == ("degraded", "down")
    assert reply.status == 502
    assert "source 'people'" in reply.text
    assert client.query(NAMES).status == 200


def test_a_large_result_streams(client):
    reply = client.query(LABELS)
    assert reply.headers["Transfer-Encoding"] == "chunked"
    assert len(values(reply, "label")) == ITEMS
    assert client.send("HEAD", target(LABELS))[::2] == (200, "")


def test_a_late_failure_aborts_the_transfer(client):
    with pytest.raises((http.client.IncompleteRead, ConnectionResetError)):
        client.query(LABELS, XML)


def test_a_late_failure_is_no_orderly_end_in_http_1_0(client):
    with socket.create_connection(("127.0.0.1", client.port), 30) as connection:
        connection.sendall(f"GET {target(LABELS)} HTTP/1.0\r\nAccept: application/xml\r\n\r\n".encode())
        with pytest.raises(ConnectionResetError):
            while connection.recv(1 << 20):
                pass


def test_the_queue_is_bounded(serve):
    client = serve("[server]\nmax_running = 1\nmax_waiting = 0")
    with client.open("GET", target(ENDLESS)):
        reply = client.query("ASK {}")
        assert (reply.status, reply.headers["Retry-After"]) == (503, "1")
        assert client.send("GET", "/health").status == 200


def test_a_turn_ends_when_the_client_hangs_up_or_stalls(serve):
    client = serve("[server]\nmax_running = 1\ntimeout = inf")
    with client.open("GET", target(ENDLESS)):
        assert client.query("ASK {}", timeout=0.05).status == 504
    assert client.query("ASK {}").status == 200
    with client.open("GET", target(ENDLESS, timeout=2)) as stalled:
        assert stalled.status == 200
        assert client.query("ASK {}").status == 200


def test_logs_hold_nothing_from_queries(client, caplog):
    client.query(SLOW.replace("?y))", '?y) && ?x != "Secret")'), timeout=0.05)
    client.query('ASK { "Secret" }')
    client.query("Secret" * 30_000)
    with socket.create_connection(("127.0.0.1", client.port), 30) as connection:
        connection.sendall(b"GET /sparql?query=ASK { 'Secret' } HTTP/1.1\r\n\r\n")
        assert b" 400 " in connection.recv(100)
    assert "504: DeadlineError" in caplog.text
    assert "Secret" not in caplog.text


@pytest.mark.parametrize("accept", ["text/turtle", "application/rdf+xml", "application/sparql-results+json"])
def test_the_service_description(client, accept):
    reply = client.send("GET", "/sparql", None, {"Accept": accept})
    quads = ox.parse(reply.text, ox.RdfFormat.from_media_type(reply.headers["Content-Type"]))
    facts = {(quad.predicate.value, quad.object.value) for quad in quads}
    assert {(SD + "endpoint", client.url), (SD + "supportedLanguage", SD + "SPARQL11Query")} < facts


def test_the_other_routes(client):
    assert json.loads(client.send("GET", "/health").text) == {
        "status": "ok",
        "sources": {"people": {"state": "up"}},
    }
    assert client.send("GET", "/").headers.get_content_type() == "text/html"
    plan, analysed = (client.query(NAMES, path="/explain", analyze=flag) for flag in ("false", "true"))
    assert "SELECT" in plan.text
    assert "3 rows" in analysed.text


def test_a_short_reply_has_the_same_headers_however_it_is_sent(client):
    quick, usual = (client.query(NAMES, headers) for headers in ({}, {"Connection": "close"}))
    assert quick.text == usual.text
    differing = {name for name, value in usual.headers.items() if quick.headers[name] != value}
    assert differing - {"Date"} == {"Connection", "X-Request-Id"}
    assert set(quick.headers) == set(usual.headers) - {"Connection"}

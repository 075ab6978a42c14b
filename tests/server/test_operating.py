"""Turns, the audit log, metrics, cancelling, reloading and TLS."""

import json
import sqlite3
import ssl
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import IncompleteRead

import pytest
import trustme
from prometheus_client.parser import text_string_to_metric_families

from mediator.errors import ConfigError
from mediator.execute import workspace
from tests.support.people import ENDLESS, EX, MAPPING, NAMES, SLOW, target
from tools.services.system import free_port

USERS = '[users.ann]\ntoken = "a"\noperator = true\n[users.bo]\ntoken = "b"\n'
ANN, BO = ({"Authorization": f"Bearer {token}"} for token in "ab")


def until(find):
    deadline = time.monotonic() + 20
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def running(client):
    return json.loads(client.send("GET", "/queries", headers=ANN).text)


def metric(client, name, **labels):
    families = text_string_to_metric_families(client.send("GET", "/metrics", headers=ANN).text)
    samples = (sample for family in families for sample in family.samples)
    return sum(
        x.value for x in samples if x.name == f"mediator_{name}" and labels.items() <= x.labels.items()
    )


def test_the_audit_log_says_who_ran_what(serve, tmp_path):
    client = serve(f'[server]\naudit = "audit.jsonl"\n{USERS}')
    reply = client.query(NAMES, BO | {"X-Request-Id": "from-nginx"})
    assert client.query(NAMES, {"Authorization": "Bearer wrong"}).status == 401
    assert client.send("GET", "/health").status == 200
    began, ended, refused = map(json.loads, (tmp_path / "audit.jsonl").read_text().splitlines())
    assert (began["event"], began["user"], began["query"]) == ("query", "bo", NAMES)
    assert began["request"] == ended["request"] == reply.headers["X-Request-Id"]
    assert (ended["sources"], ended["rows"], ended["outcome"]) == ({"people": 3}, 3, "200")
    assert ended["upstream_request"] == "from-nginx"
    assert (refused["user"], refused["outcome"]) == (None, "401")
    assert (tmp_path / "audit.jsonl").stat().st_mode & 0o077 == 0


def test_the_audit_log_has_each_reload(serve, tmp_path):
    client = serve(f'[server]\naudit = "audit.jsonl"\n{USERS}')
    assert client.send("POST", "/reload", headers=ANN).status == 204
    (tmp_path / "mediator.toml").write_text("wrong")
    assert client.send("POST", "/reload", headers=ANN).status == 409
    lines = map(json.loads, (tmp_path / "audit.jsonl").read_text().splitlines())
    assert [x["outcome"] for x in lines if x["event"] == "reload"] == ["done", "refused"]


def test_no_query_runs_unless_it_is_audited(serve):
    reply = serve('[server]\naudit = "/dev/full"\n').query(NAMES)
    assert (reply.status, reply.text) == (503, "the audit log can't be written, so no query is run\n")


def test_metrics_count_requests_and_rows(serve):
    client = serve(USERS)
    for text in (NAMES, NAMES, "SELECT"):
        client.query(text, BO)
    client.send("GET", "/a-patient's-name")
    assert metric(client, "requests_total", route="/sparql", outcome="200") == 2
    assert metric(client, "request_seconds_bucket", route="/sparql", le="+Inf") == 3
    assert metric(client, "requests_total", route="other", outcome="404") == 1
    assert metric(client, "source_rows_total", source="people") == 6
    assert metric(client, "source_up", source="people") == 1


@pytest.mark.parametrize("route", ["GET /metrics", "GET /queries", "POST /cancel", "POST /reload"])
def test_only_an_operator_may_operate(serve, route):
    client = serve(USERS)
    assert [client.send(*route.split(), headers=x).status for x in ({}, BO)] == [401, 403]


def test_a_public_server_has_no_operator(serve):
    client = serve("[server]\npublic = true\n")
    assert [client.send("GET", route).status for route in ("/metrics", "/queries")] == [200, 403]


def test_an_operator_lists_and_cancels_queries(serve):
    client = serve(USERS)
    with ThreadPoolExecutor() as threads, client.open("GET", target(ENDLESS), headers=BO) as stream:
        slow = threads.submit(client.query, SLOW, BO)
        until(lambda: len(running(client)) == 2)
        listed = running(client)
        assert [(x["user"], x["query"]) for x in listed] == [("bo", ENDLESS), ("bo", SLOW)]
        for each in listed:
            assert client.send("POST", f"/cancel?request={each['request']}", headers=ANN).status == 204
        assert (slow.result().status, slow.result().text) == (409, "an operator cancelled the query\n")
        with pytest.raises((ConnectionError, IncompleteRead)):
            stream.read()
    until(lambda: not running(client))
    assert client.send("POST", f"/cancel?request={listed[0]['request']}", headers=ANN).status == 404
    assert metric(client, "requests_total", outcome="cancelled") == 2
    assert metric(client, "running_queries") == 0


def test_one_user_gets_only_a_share_of_the_turns(serve):
    client = serve(f"[server]\nmax_running = 2\nmax_waiting = 2\n{USERS}")
    with ThreadPoolExecutor() as threads:
        with client.open("GET", target(ENDLESS), headers=BO):
            waiting = threads.submit(client.query, NAMES, BO)
            until(lambda: metric(client, "waiting_queries") == 1)
            refused = client.query(NAMES, BO)
            assert (refused.status, refused.headers["Retry-After"]) == (503, "1")
            assert "user_share" in refused.text
            assert client.query(NAMES, ANN).status == 200
        assert waiting.result().status == 200


def test_a_reload_drops_no_query(serve, tmp_path):
    client = serve(USERS)
    query = f"SELECT * {{ ?a <{EX}label> ?x . ?b <{EX}name> ?y }}"
    with client.open("GET", target(query), headers=BO | {"Accept": "text/tab-separated-values"}) as stream:
        (tmp_path / "people.ttl").write_text(MAPPING.replace(":name", ":called"))
        config = tmp_path / "mediator.toml"
        config.write_text(config.read_text().replace('"b"', '"c"'))
        assert client.send("POST", "/reload", headers=ANN).status == 204
        assert client.query(NAMES, BO).status == 401
        assert "Ada" in client.query(NAMES.replace(":name", ":called"), ANN).text
        assert stream.read().count(b"\n") == 150_001


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("mediator.toml", "[sources", "not valid TOML"),
        ("people.ttl", MAPPING.replace('"age"', '"agee"'), "did you mean 'age'"),
        (
            "mediator.toml",
            '[sources.x]\nurl = "postgresql://127.0.0.1:{port}/x"\nmappings = "people.ttl"',
            "source 'x'",
        ),
    ],
    ids=["configuration", "mapping", "address"],
)
def test_a_bad_file_keeps_the_old_ones(serve, tmp_path, file, text, cause):
    client = serve(USERS)
    (tmp_path / file).write_text(text.replace("{port}", str(free_port())))
    reply = client.send("POST", "/reload", headers=ANN)
    assert reply.status == 409
    assert cause in reply.text
    assert "Ada" in client.query(NAMES, BO).text
    assert metric(client, "reloads_total", outcome="refused") == 1


def alter(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


@pytest.mark.parametrize("text", ["not Turtle", MAPPING.replace(":name", ":called")], ids=["bad", "good"])
def test_a_changed_catalogue_is_read_under_the_mappings_in_force(serve, tmp_path, text):
    client = serve()
    assert "Ada" in client.query(NAMES).text
    (tmp_path / "people.ttl").write_text(text)
    alter(tmp_path / "people.db", "ALTER TABLE person ADD note; UPDATE person SET age = 'old' WHERE id = 1")
    assert "old" in client.query(NAMES).text


def test_a_source_that_no_longer_fits_its_mappings_fails_only_its_queries(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(workspace, "_MISFIT_SECONDS", 0)
    (tmp_path / "open.ttl").write_text(f"<{EX}a> <{EX}b> 1 .")
    client = serve(f'[sources.open]\nurl = "open.ttl"\n{USERS}sources = ["open"]\n')
    assert "Ada" in client.query(NAMES, ANN).text
    alter(tmp_path / "people.db", "ALTER TABLE person RENAME age TO ages")
    assert "ages" in client.query(NAMES, ANN).text
    assert json.loads(client.query("ASK { ?s ?p ?o }", BO).text)["boolean"]
    alter(tmp_path / "people.db", "ALTER TABLE person RENAME ages TO age")
    until(lambda: "Ada" in client.query(NAMES, ANN).text)


def test_the_audit_log_has_what_a_limited_user_had_explained(serve, tmp_path):
    client = serve(f'[server]\naudit = "audit.jsonl"\n{USERS}hidden_properties = "{EX}age"\n')
    assert client.send("GET", target(NAMES, "/explain"), headers=BO).status == 200
    lines = map(json.loads, (tmp_path / "audit.jsonl").read_text().splitlines())
    assert [(x["event"], x["user"]) for x in lines] == [("query", "bo"), ("end", "bo")]


def test_tls_and_a_renewed_certificate(serve, tmp_path):
    def issue():
        authority, context = trustme.CA(), ssl.create_default_context()
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
            tmp_path / "server.pem"
        )
        authority.configure_trust(context)
        return context

    first = issue()
    url = serve('[server]\ntls_certificate = "server.pem"\n').url.replace("http:", "https:")
    with urllib.request.urlopen(url, context=first) as description:
        assert f"<{url}>" in description.read().decode()
    second = issue()
    urllib.request.urlopen(url.replace("sparql", "reload"), b"", context=first).close()
    urllib.request.urlopen(url, context=second).close()


def test_a_file_that_is_no_certificate_is_named(serve):
    with pytest.raises(ConfigError, match=r"tls_certificate.*PEM"):
        serve('[server]\ntls_certificate = "people.ttl"\n')


def test_a_secret_comes_from_a_file(serve, tmp_path, monkeypatch):
    (tmp_path / "secret").write_bytes(b"\xef\xbb\xbfb\r\n")
    monkeypatch.setenv("TOKEN_FILE", str(tmp_path / "secret"))
    assert serve('[users.bo]\ntoken = "${TOKEN}"\n').query(NAMES, BO).status == 200

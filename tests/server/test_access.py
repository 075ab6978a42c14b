import base64

import pytest

from mediator.config import load_config
from mediator.errors import ConfigError, MediatorError
from mediator.server.processes import listen
from tests.support.people import LABELS, write_people

ALLOWED = "Access-Control-Allow-Origin"
EDITOR = "https://editor.example"


def basic(login):
    return {"Authorization": "Basic " + base64.b64encode(login.encode()).decode()}


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8080", "127.0.0.1:1", "[::1]:8080"])
def test_local_names_are_served(client, host):
    assert client.query("ASK {}", {"Host": host, "Origin": f"http://{host}"}).status == 200


@pytest.mark.parametrize(
    ("headers", "setting"),
    [
        ({"Host": "other.example"}, "public = true"),
        ({"Host": "localhost.other.example"}, "[users]"),
        ({"Host": "127.0.0.1.other.example"}, "[users]"),
        ({"Origin": EDITOR}, "cors_origins"),
        ({"Origin": "http://127.0.0.1:1"}, "cors_origins"),
        ({"Origin": "null"}, "cors_origins"),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, "cors_origins"),
    ],
)
def test_other_sites_are_refused_by_default(client, headers, setting):
    reply = client.query("ASK {}", headers)
    assert (reply.status, reply.headers[ALLOWED]) == (403, None)
    assert setting in reply.text


def test_users(serve):
    client = serve('[users.ann]\ntoken = "sé:cret"\n[users.bob]\ntoken = "other"')
    for headers in [basic("ann:sé:cret"), {"Authorization": "bearer other", "Host": "db.example"}]:
        assert client.query("ASK {}", headers).status == 200
    wrong = ["Bearer othe", "Bearer", "Basic !é", "other"]
    for headers in [{}, basic("ann:other"), basic("bob:"), *({"Authorization": text} for text in wrong)]:
        for path in ("/sparql", "/explain"):
            reply = client.query("ASK {}", headers, path=path)
            assert reply.status == 401
            assert reply.headers["WWW-Authenticate"].startswith("Basic")
    assert client.send("GET", "/health").status == 200


def test_a_listed_origin_can_read_results_and_errors(serve):
    client = serve(f'[server]\ncors_origins = ["{EDITOR}"]\n[users.ann]\ntoken = "t"')
    origin = {"Origin": EDITOR}
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    preflight = client.send("OPTIONS", "/sparql", None, origin | asking)
    assert preflight.headers["Access-Control-Allow-Headers"] == "authorization"
    replies = [preflight, client.query("ASK {}", origin)]
    replies += [client.query(text, origin | basic("ann:t")) for text in ("ASK {}", LABELS, "ASK {")]
    assert [reply.status for reply in replies] == [204, 401, 200, 200, 400]
    assert {reply.headers[ALLOWED] for reply in replies} == {EDITOR}
    assert client.query("ASK {}", {"Origin": "https://other.example"} | basic("ann:t")).status == 403


def test_public(serve):
    reply = serve("[server]\npublic = true").query("ASK {}", {"Origin": EDITOR, "Host": "db.example"})
    assert (reply.status, reply.headers[ALLOWED]) == (200, "*")
    assert "Access-Control-Allow-Credentials" not in reply.headers


def test_listening(client, tmp_path):
    config = load_config(write_people(tmp_path))
    for host in ("0.0.0.0", ""):
        with pytest.raises(ConfigError, match=r"\[users.NAME\].*public = true"):
            listen(config, host, 0)
    with pytest.raises(MediatorError, match=f"port {client.port}: Address already in use"):
        listen(config, "localhost", client.port, 2)

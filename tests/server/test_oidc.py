"""Tokens of a provider that runs on loopback."""

import json
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from mediator.server import oidc
from tests.support.people import EX, NAMES


class Issuer:
    def __init__(self, folder, url):
        self.url, self._folder = url, folder
        (folder / ".well-known").mkdir()
        (folder / ".well-known/openid-configuration").write_text(
            json.dumps({"issuer": url, "jwks_uri": f"{url}/keys"})
        )
        self.rotate("first")

    def rotate(self, name):
        self.name, self.key = name, ec.generate_private_key(ec.SECP256R1())
        public = jwt.algorithms.ECAlgorithm.to_jwk(self.key.public_key(), as_dict=True)
        (self._folder / "keys").write_text(json.dumps({"keys": [public | {"kid": name}]}))

    def header(self, key=None, algorithm="ES256", **claims):
        usual = {
            "iss": self.url,
            "aud": "mediator",
            "sub": "ada",
            "exp": time.time() + 60,
            "groups": ["staff"],
        }
        claims = {name: value for name, value in (usual | claims).items() if value is not None}
        key = None if algorithm == "none" else key or self.key
        return {"Authorization": "Bearer " + jwt.encode(claims, key, algorithm, {"kid": self.name})}


@pytest.fixture
def issuer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("issuer")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield Issuer(folder, f"http://127.0.0.1:{server.server_port}")
        server.shutdown()


@pytest.fixture
def client(serve, issuer):
    return serve(f"""[server]\naudit = "audit.jsonl"
        [oidc]\nissuer = "{issuer.url}"\naudience = "mediator"
        [users.staff]\nclaims = {{ groups = "staff" }}\noperator = true
        [users.students]\nclaims = {{ "realm.roles" = "student" }}\nhidden_properties = "{EX}name"
    """)


def test_claims_choose_the_user(client, issuer, tmp_path):
    assert "Ada" in client.query(NAMES, issuer.header()).text
    assert '"user":"staff:ada"' in (tmp_path / "audit.jsonl").read_text()
    limited = client.query(NAMES, issuer.header(groups=None, realm={"roles": ["student"]}))
    assert json.loads(limited.text)["results"]["bindings"] == []
    assert client.query(NAMES, issuer.header(groups="staffroom")).status == 403


def test_a_token_that_is_wrong_in_any_way_is_refused(client, issuer):
    wrong = [
        {"exp": time.time() - 60},
        {"exp": None},
        {"nbf": time.time() + 600},
        {"aud": "another"},
        {"iss": "https://other.example.org"},
        {"key": ec.generate_private_key(ec.SECP256R1())},
        {"key": "a shared secret of thirty-two bytes", "algorithm": "HS256"},
        {"algorithm": "none"},
    ]
    headers = [*(issuer.header(**change) for change in wrong), {"Authorization": "Bearer é.é.é"}, {}]
    assert {client.query(NAMES, each).status for each in headers} == {401}


def test_a_new_key_is_fetched_and_a_withdrawn_one_forgotten(client, issuer, monkeypatch):
    monkeypatch.setattr(oidc, "_RETRY_SECONDS", 0)
    assert client.query(NAMES, old := issuer.header()).status == 200
    issuer.rotate("second")
    assert [client.query(NAMES, x).status for x in (issuer.header(), old)] == [200, 401]


def test_a_provider_that_gives_no_keys_lets_nobody_in(client, issuer):
    (issuer._folder / "keys").unlink()
    assert client.query(NAMES, issuer.header()).status == 503


def test_the_last_keys_outlast_a_reload(client, issuer):
    assert client.query(NAMES, issuer.header()).status == 200
    (issuer._folder / "keys").unlink()
    assert client.send("POST", "/reload", headers=issuer.header()).status == 204
    assert client.query(NAMES, issuer.header()).status == 200

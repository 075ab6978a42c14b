"""deploy/nginx.conf, with its addresses and paths replaced, in front of two replicas."""

import os
import ssl
import subprocess
from contextlib import ExitStack, closing
from http.client import HTTPSConnection, IncompleteRead
from pathlib import Path

import pytest
import trustme

from tests.server.test_operating import BO, USERS, until
from tests.support.people import LABELS, NAMES, served, target, write_people
from tools.services.programs import from_conda
from tools.services.system import free_port, is_free

RECIPE = Path(__file__).parents[2] / "deploy" / "nginx.conf"


def test_the_recipe(tmp_path):
    authority, context, port = trustme.CA(), ssl.create_default_context(), free_port()
    authority.configure_trust(context)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "both.pem")
    config = write_people(tmp_path, f'[server]\naudit = "audit.jsonl"\n{USERS}')

    def send(path, body=None, **headers):
        with closing(HTTPSConnection("127.0.0.1", port, context=context)) as connection:
            headers |= BO | {"Content-Type": "application/sparql-query"}
            connection.request("POST" if body else "GET", path, body, headers)
            with connection.getresponse() as response:
                return response.status, response.read().decode()

    with ExitStack() as stack, ExitStack() as first:
        ports = first.enter_context(served(config)).port, stack.enter_context(served(config)).port
        recipe = RECIPE.read_text()
        for old, new in {
            ":8081": f":{ports[0]}",
            ":8082": f":{ports[1]}",
            "listen 443": f"listen 127.0.0.1:{port}",
            "/etc/mediator/certificate.pem": "both.pem",
            "/etc/mediator/key.pem": "both.pem",
            "/var/log/nginx/": "",
        }.items():
            recipe = recipe.replace(old, new)
        scratch = "".join(f"{x}_temp_path .;" for x in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        head = "user root root; " * (os.geteuid() == 0) + "daemon off; master_process off; pid pid; events {}"
        (tmp_path / "nginx.conf").write_text(f"{head} http {{ {scratch} {recipe} }}")
        program = from_conda("nginx", "nginx 1.*") / "sbin" / "nginx"
        nginx = stack.enter_context(
            subprocess.Popen([program, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"])
        )
        stack.callback(nginx.kill)
        until(lambda: not is_free(port))

        assert f"<https://127.0.0.1:{port}/sparql>" in send("/sparql")[1]
        assert "Ada" in send(target(NAMES + " " * 60_000), Origin=f"https://127.0.0.1:{port}")[1]
        with pytest.raises((IncompleteRead, ConnectionError)):  # a failure in mid-stream stays one
            send(target(LABELS), Accept="application/sparql-results+xml")
        first.close()
        assert {send("/sparql", NAMES)[0] for _ in range(4)} == {200}
    assert "upstream_request" in (tmp_path / "audit.jsonl").read_text()
    assert not any("SELECT" in log.read_text() for log in tmp_path.glob("mediator*.log"))

"""These start servers of their own. PostgreSQL stands for all four: it is the quickest, and the fussiest."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.support.servers import run
from tools.services import ServiceError, private


@pytest.fixture(scope="module")
def own_services(tmp_path_factory):
    closed = tmp_path_factory.mktemp("closed")
    with private(closed / "a long name with spaces" / ("x" * 120), "postgresql") as services:
        home = (services["postgresql"].folder / "home").resolve()
        assert closed.stat().st_mode & 0o077 == 0
        yield services
    assert not home.exists()
    assert not services.urls_file.exists()


@pytest.fixture
def services(own_services):
    own_services.start(["postgresql"])
    return own_services


def run_with_servers(services, program):
    command = [sys.executable, "-m", "tools.services", "--folder", services.folder, "--only", "postgresql"]
    root = Path(__file__).parents[2]
    return subprocess.run([*command, "run", sys.executable, "-c", program], cwd=root, capture_output=True)


def test_urls_are_published_to_their_owner_alone(services):
    assert json.loads(services.urls_file.read_text()) == {"postgresql": services["postgresql"].url}
    assert services.urls_file.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("crash", [False, True])
def test_a_server_returns_on_its_port_with_its_data(services, crash):
    server = services["postgresql"]
    url = server.url
    run(url, "DROP TABLE IF EXISTS t", "CREATE TABLE t AS SELECT 7", "CHECKPOINT")
    server.stop(crash=crash)
    with pytest.raises(ConnectionRefusedError):
        run(url, "SELECT 1")
    server.start()
    assert run(url, "SELECT * FROM t") == [(7,)]


def test_concurrent_starts_start_one_server(services):
    server = services["postgresql"]
    server.stop()
    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(lambda _: server.start(), range(3))) == [False, False, True]


def test_a_server_whose_port_was_taken_moves(services):
    old = urlsplit(services["postgresql"].url)
    services.stop()
    with socket.create_server((old.hostname, old.port)):
        services.start(["postgresql"])
    assert run(json.loads(services.urls_file.read_text())["postgresql"], "SELECT 1") == [(1,)]


def test_a_failed_start_shows_the_log(services):
    services.stop()
    settings = services["postgresql"].folder / "home" / "data" / "postgresql.auto.conf"
    settings.write_text("no_such_setting = 1\n")
    with pytest.raises(ServiceError, match="no_such_setting"):
        services.start(["postgresql"])
    os.truncate(settings, 0)


@pytest.mark.parametrize("was_running", [False, True])
def test_run_keeps_the_exit_code_and_stops_only_what_it_started(services, was_running):
    if not was_running:
        services.stop()
    done = run_with_servers(services, f"open({str(services.urls_file)!r}); print('last words'); exit(3)")
    assert (done.returncode, done.stdout, done.stderr) == (3, b"last words\n", b"")
    assert services["postgresql"].running == was_running

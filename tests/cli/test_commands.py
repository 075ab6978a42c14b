import gzip
import json
import os
import pty
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import pyoxigraph as ox
import pytest

from mediator.cli import COMMANDS, main
from tests.support.people import (
    AWKWARD,
    ENDLESS,
    GRAPH,
    ITEMS,
    LABELS,
    NAMES,
    PREFIX,
    SLOW,
    Client,
    target,
    write_people,
)

MEDIATOR = [sys.executable, "-m", "mediator"]


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    return write_people(tmp_path_factory.mktemp("people"))


@pytest.fixture
def mediator(capfd):
    """Runs a command in this process. Gives its status, output and errors."""
    handler = signal.getsignal(signal.SIGTERM)
    yield lambda *words: (main([str(word) for word in words]), *capfd.readouterr())
    signal.signal(signal.SIGTERM, handler)


@contextmanager
def running(*words, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    with subprocess.Popen([*MEDIATOR, *map(str, words)], text=True, **streams) as process:
        try:
            yield process
        finally:
            process.kill()


def client_of(process):
    line = process.stdout.readline()
    assert line.startswith("Serving "), process.stderr.read()
    return Client(urlsplit(line.split()[1]).port)


def test_a_query_as_text_file_or_input(mediator, config, tmp_path):
    status, output, errors = mediator("query", config, NAMES)
    assert (status, errors) == (0, "")
    assert [row["name"]["value"] for row in json.loads(output)["results"]["bindings"]] == [
        "Ada",
        AWKWARD,
        "Zoë",
    ]
    (tmp_path / "q.rq").write_text(NAMES.replace(" {", "\r\n{"), "utf-8-sig")
    assert mediator("query", config, tmp_path / "q.rq") == (0, output, "")
    with running("query", config, "-", stdin=subprocess.PIPE) as process:
        assert process.communicate(NAMES) == (output, "")


def test_a_table_on_a_terminal(config):
    ours, theirs = pty.openpty()
    with os.fdopen(ours, "rb", 0) as terminal, running("query", config, NAMES, stdout=theirs) as process:
        os.close(theirs)
        assert process.wait() == 0
        lines = terminal.read(4096).decode().splitlines()
    assert lines[0].split() == ["who", "name", "age"]
    assert lines[-1] == "(3 rows)"


def test_the_suffix_names_the_format(mediator, config, tmp_path):
    assert mediator("query", config, NAMES, "-o", tmp_path / "out.csv") == (0, "", "")
    assert (tmp_path / "out.csv").read_bytes().startswith(b"who,name,age\r\n")
    assert mediator("query", config, GRAPH, "-o", tmp_path / "out.rdf")[0] == 0
    assert len(list(ox.parse(path=tmp_path / "out.rdf"))) == 3
    assert mediator("query", config, NAMES, "-o", tmp_path / "out.CSV.gz")[0] == 0
    assert gzip.decompress((tmp_path / "out.CSV.gz").read_bytes()) == (tmp_path / "out.csv").read_bytes()
    status, _, errors = mediator("query", config, NAMES, "-o", tmp_path / "out.xlsx")
    assert (status, (tmp_path / "out.xlsx").exists()) == (1, False)
    assert "'xlsx' is not a format" in errors


def test_a_file_is_replaced_whole_or_not_at_all(mediator, config, tmp_path):
    file = tmp_path / "out.xml"
    file.write_text("before")
    file.chmod(0o600)
    status, _, errors = mediator("query", config, LABELS, "-o", file)
    assert (status, file.read_text(), list(tmp_path.iterdir())) == (1, "before", [file])
    assert "U+0001" in errors
    assert mediator("query", config, NAMES, "-o", file)[0] == 0
    assert (file.read_text()[:5], file.stat().st_mode & 0o777) == ("<?xml", 0o600)


def test_a_stopped_command_leaves_no_file(config, tmp_path):
    with running("query", config, SLOW, "-o", tmp_path / "out.csv") as process:
        while process.poll() is None and not any(tmp_path.iterdir()):
            time.sleep(0.01)
        process.terminate()
        assert (process.communicate(timeout=30), process.returncode) == (("", ""), 130)
    assert not any(tmp_path.iterdir())


def test_errors_name_cause_and_place(mediator, config, tmp_path):
    (tmp_path / "bad.rq").write_text("ASK\n{")
    for words, cause in [
        (("query", tmp_path / "none.toml", "ASK {}"), "none.toml: No such file"),
        (("query", config, "none.rq"), "none.rq: no such file"),
        (("explain", config, tmp_path / "bad.rq"), "bad.rq, line 2"),
        (("query", config, NAMES, "--format", "turtle"), "not a format for SELECT"),
        (("query", config, SLOW, "--timeout", "0.1"), "time limit"),
        (("query", config, NAMES, "-o", tmp_path / "no" / "out"), "can't write"),
        (("materialize", config, "-o", config.parent / "people.ttl"), "the mediator reads"),
        (("serve", config, "--host", "0.0.0.0"), "public = true"),
    ]:
        status, output, errors = mediator(*words)
        assert (status, output) == (1, "")
        assert cause in errors


def test_a_closed_pipe_is_no_error_to_report(config):
    with running("query", config, ENDLESS, "--format", "tsv") as process:
        assert process.stdout.readline() == "?a\t?x\t?b\t?y\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 141)


def test_materialize_and_explain(mediator, config):
    assert len(set(ox.parse(mediator("materialize", config)[1], ox.RdfFormat.N_QUADS))) == ITEMS + 5
    assert "SELECT" in mediator("explain", config, NAMES)[1]
    assert "3 rows" in mediator("explain", config, NAMES, "--analyze")[1]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ('[users.ann]\ntoken = "t"\nhidden_properties = "urn:nmae"', "users.ann: <urn:nmae> is not among"),
        ('[server]\ntls_certificate = "people.ttl"', "expected a certificate"),
    ],
)
def test_check_finds_what_would_stop_a_server(mediator, tmp_path, settings, cause):
    status, _, errors = mediator("check", write_people(tmp_path, settings))
    assert status == 1
    assert cause in errors


def test_a_wrong_mapping(mediator, config, tmp_path):
    status, output, _ = mediator("check", config)
    assert status == 0
    assert "0 errors" in output
    wrong = write_people(tmp_path)
    mapping = tmp_path / "people.ttl"
    mapping.write_text(mapping.read_text().replace('column "name"', 'column "nmae"'))
    status, _, errors = mediator("check", wrong)
    assert status == 1
    assert "did you mean 'name'" in errors
    with running("serve", wrong, "--port", 0, "--workers", 2) as process:
        output, errors = process.communicate(timeout=60)
    assert (process.returncode, output, errors.count("did you mean 'name'")) == (1, "", 1)


@pytest.mark.parametrize("workers", [1, 2])
def test_serve_until_told_to_stop(config, workers):
    with running("serve", config, "--port", 0, "--workers", workers) as process:
        client = client_of(process)
        assert {client.query(NAMES).status for _ in range(8)} == {200}
        process.terminate()
        assert (process.communicate(timeout=30), process.returncode) == (("", ""), 0)


def kill_a_worker(process):
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            ours = f"\nPPid:\t{process.pid}\n" in status.read_text()
            if ours and b"spawn_main" in status.with_name("cmdline").read_bytes():
                os.kill(int(status.parent.name), signal.SIGKILL)
                break
    assert "starting another" in process.stderr.readline()


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")
def test_a_worker_that_is_starting_does_not_miss_a_reload(tmp_path):
    config = write_people(tmp_path)
    with running("serve", config, "--port", 0, "--workers", 2) as process:
        client = client_of(process)
        config.write_text(config.read_text() + '[users.ann]\ntoken = "a"\n')
        kill_a_worker(process)
        process.send_signal(signal.SIGHUP)
        deadline = time.monotonic() + 20
        while {client.query(NAMES).status for _ in range(16)} != {401}:
            assert time.monotonic() < deadline


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")
def test_workers_are_replaced_and_end_with_their_supervisor(config):
    with running("serve", config, "--port", 0, "--workers", 2) as process:
        client = client_of(process)
        kill_a_worker(process)
        assert {client.query(NAMES).status for _ in range(8)} == {200}
        process.kill()
        assert process.communicate(timeout=30) == ("", "")  # the pipes close when the last worker has ended


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_server_keeps_no_huge_pages(config):
    with running("serve", config, "--port", 0) as process:
        assert client_of(process).query(NAMES).status == 200
        assert "THP_enabled:\t0" in Path(f"/proc/{process.pid}/status").read_text()


@pytest.mark.parametrize("workers", [1, 2])
def test_a_signal_reloads_every_worker_and_another_drains_them(tmp_path, workers):
    config = write_people(tmp_path)
    with running("serve", config, "--port", 0, "--workers", workers) as process:
        client = client_of(process)
        assert f'mediator_running_queries{{worker="{workers - 1}"}}' in client.send("GET", "/metrics").text
        config.write_text(config.read_text() + '[users.ann]\ntoken = "a"\n')
        process.send_signal(signal.SIGHUP)
        assert [json.loads(process.stderr.readline())["message"] for _ in range(workers)] == [
            "reloaded"
        ] * workers
        assert {client.query(NAMES).status for _ in range(8)} == {401}
        headers = {"Authorization": "Bearer a", "Accept": "text/csv"}
        with client.open(
            "GET", target(PREFIX + "SELECT * { ?a :label ?x . ?b :age ?y }"), None, headers
        ) as stream:
            process.terminate()
            time.sleep(1)
            assert stream.read().count(b"\n") == 2 * ITEMS + 1
        assert process.wait(30) == 0


def test_demo():
    with running("demo", "--port", 0) as process:
        reply = client_of(process).query("ASK { ?thing a ?class }")
        process.terminate()
        assert process.wait(30) == 0
    assert json.loads(reply.text)["boolean"] is True


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_documented(mediator, capfd, command):
    with pytest.raises(SystemExit):
        mediator(command, "--help")
    options = {
        word.strip("[],") for word in capfd.readouterr().out.split() if word.lstrip("[").startswith("--")
    }
    folder = Path(__file__).parents[2] / "docs"
    docs = (folder / "commands.md").read_text("utf-8")
    (row,) = (line for line in docs.splitlines() if line.startswith(f"| `mediator {command}"))
    docs += "".join((folder / page).read_text("utf-8") for page in re.findall(r"\]\(([\w-]+\.md)", row))
    assert [word for word in [f"mediator {command}", *options] if word not in docs] == []

"""The shipped model, on the demo, through HTTP, the command and Python."""

import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest

from mediator import Mediator
from mediator.cli import main
from mediator.clinic import write_demo
from mediator.clinic.generator import generate
from mediator.errors import ConfigError, LimitError
from nl_frontend import interpreter
from tests.support.asking import EX, triples_map, write_graph
from tests.support.clinic import loaded_clinic
from tests.support.people import served

QUESTION = "How many patients are older than 60?"
OLDER = sum(patient.age > 60 for patient in generate().patients)
JSON = {"Content-Type": "application/json"}
TOWNS = "CREATE TABLE town (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO town VALUES (1, 'Arusha');"
MANY_TOWNS = """WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
INSERT INTO town SELECT i, 'Town ' || i FROM n;"""


def towns(folder, settings="", more=""):
    return write_graph(
        folder, TOWNS + more, [triples_map("town", "t/{id}", "Town", name="name")], "", settings
    )


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    return write_demo(tmp_path_factory.mktemp("clinic"))


@pytest.fixture(scope="module")
def client(config):
    with served(config) as client:
        yield client


@pytest.fixture(scope="module")
def mediator(config):
    with Mediator(config) as mediator:
        yield mediator


def get(client, headers=None, **parameters):
    return client.send("GET", f"/ask?{urlencode(parameters)}", None, headers)


def count_in(reply):
    ((cell,),) = (row.values() for row in reply["results"]["results"]["bindings"])
    return int(cell["value"])


def test_every_way_of_asking_gives_one_reply(client, mediator):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    replies = [
        get(client, question=QUESTION),
        client.send("POST", "/ask", json.dumps({"question": QUESTION, "language": None, "run": True}), JSON),
        client.send("POST", "/ask", urlencode({"question": QUESTION}), form),
    ]
    assert {(reply.status, reply.headers["Content-Type"]) for reply in replies} == {(200, "application/json")}
    first, *others = (
        *(json.loads(reply.text) for reply in replies),
        json.loads(mediator.ask(QUESTION).json()),
    )
    assert others == [first] * 3
    assert (first["question"], first["language"], first["type"], count_in(first)) == (
        QUESTION,
        "en",
        "count",
        OLDER,
    )
    assert first["reading"] == "Count patients where the age is more than 60."
    assert 0.5 < first["confidence"] <= 1
    assert all(other["query"] != first["query"] for other in first["alternatives"])


def test_the_query_alone(client):
    reply = json.loads(get(client, question=QUESTION, run="false").text)
    assert reply["results"] is None
    assert client.query(reply["query"], {"Accept": "text/csv"}).text.split()[1] == str(OLDER)
    challenge = json.loads(get(client, dataset="https://example.org/clinic", question=QUESTION).text)
    assert challenge == reply | {"dataset": "https://example.org/clinic"}


def test_yes_or_no(mediator):
    replies = [mediator.ask(f"Is there a patient older than {age}?") for age in (60, 160)]
    assert [(reply.type, bool(reply.results)) for reply in replies] == [("boolean", True), ("boolean", False)]


@pytest.mark.parametrize(
    ("question", "word"),
    [("How many patients own a parrot?", "parrot"), ("Which volcanoes erupted?", "volcanoes")],
)
def test_declining_names_the_words(client, question, word):
    response = get(client, question=question)
    reply = json.loads(response.text)
    assert (response.status, reply["query"], reply["results"]) == (200, None, None)
    assert word in reply["reason"]
    assert any(word in words for words in reply["words"])


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("{}", 400, "one 'question' parameter"),
        ('{"question": " "}', 400, "empty"),
        ('{"question": ["a"]}', 400, "one JSON object"),
        ('{"question": ', 400, "line 1"),
        (json.dumps({"question": "a " * 600}), 400, "1,000 characters"),
        ('{"question": "list doctors", "language": "tlh"}', 400, "'tlh' is not one of"),
        ('{"question": "list doctors", "run": "maybe"}', 400, "true or false"),
    ],
)
def test_bad_requests(client, body, status, cause):
    response = client.send("POST", "/ask", body, JSON)
    assert response.status == status
    assert cause in response.text


@pytest.mark.parametrize(
    "question",
    ["?", "1", '"', "😀 \x00", "the of and", "patients " * 110, "9" * 900, "named '\" } DROP ALL #'"],
)
def test_odd_questions_get_a_reply(client, question):
    assert get(client, question=question).status == 200


def test_access_rules_and_time_limits_apply(tmp_path):
    with served(towns(tmp_path, '[users.ann]\ntoken = "secret"')) as client:
        known = {"Authorization": "Bearer secret"}
        assert get(client, question="list the towns").status == 401
        assert get(client, known | {"Origin": "https://example.org"}, question="list the towns").status == 403
        assert get(client, known, question="list the towns", timeout="0.001").status == 504
        assert "Arusha" in get(client, known, question="list the towns").text


def test_questions_can_be_turned_off(tmp_path):
    config = towns(tmp_path, "[ask]\nenabled = false")
    with served(config) as client, Mediator(config) as mediator:
        assert get(client, question="list the towns").status == 404
        with pytest.raises(ConfigError, match="enabled = false"):
            mediator.ask("list the towns")


def test_large_results_stream_whole(tmp_path):
    with served(towns(tmp_path, more=MANY_TOWNS)) as client:
        reply = json.loads(get(client, question="list the names of all towns").text)
    assert len(reply["results"]["results"]["bindings"]) == 20_000


def test_the_index_is_built_once_at_first_use_and_again_when_old(tmp_path, monkeypatch):
    builds, prepare = [], interpreter.prepare
    monkeypatch.setattr(interpreter, "prepare", lambda graph: builds.append(1) or prepare(graph))
    with Mediator(towns(tmp_path)) as mediator, ThreadPoolExecutor(4) as threads:
        assert not builds
        assert all(reply.query for reply in threads.map(mediator.ask, ["list the towns"] * 4))
        assert len(builds) == 1
    (tmp_path / "old").mkdir()
    with Mediator(towns(tmp_path / "old", "[ask]\nrefresh = 0.001")) as mediator:
        assert all(mediator.ask("list the towns").query for _ in range(2))
        assert len(builds) == 3


async def test_async_twin(mediator):
    assert [*(await mediator.aask(QUESTION)).results] == [{"count": OLDER}]
    with pytest.raises(LimitError):
        await mediator.aask("a" * 1001)


def test_the_command(tmp_path, capfd):
    config, handler = str(towns(tmp_path)), signal.getsignal(signal.SIGTERM)

    def ask(*words):
        return main(["ask", config, *words]), *capfd.readouterr()

    try:
        status, shown, _ = ask("list the towns")
        assert status == 0
        assert all(part in shown for part in ("List ", "SELECT", "Arusha"))
        assert (
            json.loads(ask("list the towns", "--json")[1])["query"]
            == ask("list the towns", "--query-only")[1]
        )
        status, shown, error = ask("which volcanoes erupted")
        assert (status, shown) == (3, "")
        assert "volcanoes" in error
    finally:
        signal.signal(signal.SIGTERM, handler)


def test_serving_loads_no_model_until_asked_and_never_torch(tmp_path):
    program = f"""
import sys
from mediator import Mediator
import nl_frontend.route
assert not {{"onnxruntime", "rapidfuzz", "wordfreq"}} & sys.modules.keys()
with Mediator({str(towns(tmp_path))!r}) as mediator:
    assert mediator.ask("list the towns").query
assert not {{"torch", "spacy", "sklearn", "huggingface_hub"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_four_kinds_of_server_answer_as_the_demo_does(urls, tmp_path, mediator):
    questions = [
        "How many women over 60 have chest pain?",
        "How many results are severe?",
        "What is the average duration of emergency visits?",
        "Which medications are prescribed to patients older than 70?",
    ]
    with loaded_clinic(urls, tmp_path) as clinic, Mediator(clinic.config) as servers:
        for question in questions:
            ours, theirs = (sorted(each.ask(question).results.terms()) for each in (servers, mediator))
            assert ours == theirs
            assert ours


def test_a_limited_user_learns_nothing_of_what_is_hidden(tmp_path):
    users = f'[users.ann]\ntoken = "a"\n[users.bob]\ntoken = "b"\nhidden_properties = ["{EX}name"]'
    with served(towns(tmp_path, users)) as client:
        ann, bob = (
            get(client, {"Authorization": f"Bearer {x}"}, question="is arusa a town?").text for x in "ab"
        )
    assert "Arusha" in ann
    assert "Arusha" not in bob

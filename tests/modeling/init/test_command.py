import signal
from urllib.parse import urlsplit

import pytest

from mediator.cli import main
from tests.support.servers import run, scratch_database, unique_name


@pytest.fixture
def mediator(capfd, project, monkeypatch):
    monkeypatch.chdir(project.home)
    handler = signal.getsignal(signal.SIGTERM)
    yield lambda *words: (main([str(word) for word in words]), *capfd.readouterr())
    signal.signal(signal.SIGTERM, handler)


def test_from_a_file_to_a_query(mediator, project):
    project.sqlite("My Shop", "CREATE TABLE items (id INTEGER PRIMARY KEY); INSERT INTO items VALUES (7)")
    status, output, errors = mediator("init", "My Shop.sqlite", "-o", "out", "--base", "https://shop.example")
    assert (status, errors) == (0, "")
    assert output.startswith("my_shop: 1 class, 1 property\n")
    query = "SELECT ?x { ?x a <https://shop.example/my_shop#Item> }"
    assert mediator("query", "out/mediator.toml", query, "-f", "csv")[1].split() == [
        "x",
        "https://shop.example/my_shop/item/7",
    ]


@pytest.fixture
def reader(urls):
    """The URL of a database, for a user with an awkward password."""
    user = unique_name()
    try:
        with scratch_database(urls["postgresql"]) as url:
            run(
                url,
                f"CREATE USER {user} PASSWORD 'p@ss/w#rd'",
                "CREATE TABLE seen (id int PRIMARY KEY, hidden int)",
            )
            run(url, "CREATE TABLE unseen (id int)", f"GRANT SELECT (id) ON seen TO {user}")
            yield f"postgresql://{user}:p@ss/w#rd@{url.rpartition('@')[2]}"
    finally:
        run(urls["postgresql"], f"DROP USER IF EXISTS {user}")


def test_a_password_is_neither_shown_nor_written(mediator, project, reader, monkeypatch):
    for _ in range(2):
        status, output, errors = mediator("init", f"lab={reader}", "-o", "out")
        assert (status, errors) == (0, "")
    assert "lab: 1 class, 1 property" in output
    assert "export LAB_PASSWORD=" in output
    assert "w#rd" not in output + "".join(x.read_text() for x in project.folder.rglob("*") if x.is_file())
    assert "LAB_PASSWORD is not set" in mediator("init", "-o", "out")[2]
    monkeypatch.setenv("LAB_PASSWORD", "p@ss/w#rd")
    assert mediator("init", "-o", "out")[0] == mediator("check", "out/mediator.toml")[0] == 0


def test_a_variable_that_holds_the_password_is_used(mediator, project, reader, monkeypatch):
    monkeypatch.setenv("MY_DB_PASSWORD", "p@ss/w#rd")
    assert "export" not in mediator("init", reader, "-o", "out")[1]
    assert ":${MY_DB_PASSWORD}@" in (project.folder / "mediator.toml").read_text()


def test_a_failed_login_writes_nothing(mediator, project, urls):
    host = urlsplit(urls["postgresql"]).netloc.rpartition("@")[2]
    status, _, errors = mediator("init", f"postgresql://nobody:hunter22@{host}/scratch", "-o", "out")
    assert (status, "hunter22" in errors, project.folder.exists()) == (1, False, False)
    assert errors.startswith("error: source 'scratch': ")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "name at least one source"),
        (["missing.sqlite"], "missing.sqlite does not exist"),
        (["postgre://user:hunter22@host/db"], "did you mean 'postgres"),
        (["password=hunter22 host=db"], "is neither a file nor a URL"),
        (["db.sqlite", "./db.sqlite"], "'db' is given twice"),
        (["owl=db.sqlite"], "choose another"),
        (["db.sqlite", "--include", "nothing"], "no table that the patterns leave"),
        (["db.sqlite", "--base", "not an IRI"], "absolute IRI"),
    ],
)
def test_mistakes_are_named(mediator, project, words, message):
    project.sqlite("db", "CREATE TABLE t (id)")
    status, output, errors = mediator("init", *words, "-o", "out")
    assert (status, output, project.folder.exists()) == (1, "", False)
    assert message in errors
    assert "hunter22" not in errors

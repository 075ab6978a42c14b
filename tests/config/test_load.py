import re
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote, urlsplit

import duckdb
import pytest

from mediator.config import KeyTransform, ServerConfig, load, load_config
from mediator.errors import ConfigError

DOCS = (Path(__file__).parents[2] / "docs" / "configuration.md").read_text(encoding="utf-8")
SOURCE = '[sources.a]\nurl = "mysql://h/d"\nmappings = ["m.ttl"]\n'
TRINO = '[trino]\nurl = "trino+https://me:s3cret@h"\n'


@pytest.fixture
def read(tmp_path):
    (tmp_path / "m.ttl").touch()

    def read(text, encoding="utf-8"):
        (tmp_path / "mediator.toml").write_bytes(text.encode(encoding))
        return load_config(tmp_path / "mediator.toml")

    return read


@pytest.fixture
def source(read):
    return lambda url: read(SOURCE.replace("mysql://h/d", url)).sources["a"]


def test_the_documented_example(read, tmp_path, monkeypatch):
    monkeypatch.setenv("HOSPITAL_PASSWORD", "p@ss/w#rd")
    monkeypatch.setenv("ANALYST_TOKEN", "t0ken-of-mine")
    for name in ("clinic.ttl", "hospital.r2rml.ttl", "results.yml"):
        (tmp_path / name).touch()
    example = re.search(r"```toml\n(.*?)```", DOCS, re.DOTALL)[1]
    config = read(example)
    hospital = config.sources["hospital"]
    assert config.ontology == (tmp_path / "clinic.ttl",)
    assert (hospital.kind, hospital.url) == (
        "mysql",
        "mysql://reader:p%40ss%2Fw%23rd@db.example.org/hospital",
    )
    assert hospital.keys == {"visit_view": (("patient_id", "day"),)}
    assert hospital.transforms == {"patients": {"mrn": KeyTransform("MRN-", "", 7)}}
    assert config.server == ServerConfig(cors_origins=("https://yasgui.example.org",))
    assert config.users["analyst"].token == "t0ken-of-mine"
    assert not re.search("p@ss|p%40ss|t0ken", repr(config))
    assert read(example.replace("\n", "\r\n"), "utf-8-sig") == config


def test_every_setting_is_documented():
    tables = [readers for name, readers in vars(load).items() if name.endswith("_SETTINGS")]
    documented = set(re.findall(r"^\| `(\w+)` \|", DOCS, re.MULTILINE))
    assert documented == {name for readers in tables for name in readers}


@pytest.mark.parametrize("password", ["p@ss/w#rd", "a:b?c=d&e", "100%41", "é ${X} \\'", "123/x"])
def test_any_password_in_a_variable(source, monkeypatch, password):
    monkeypatch.setenv("PASSWORD", password)
    monkeypatch.setenv("PORT", "5433")
    found = source("postgres://me:${PASSWORD}@db:${PORT}/d?sslmode=require")
    url = urlsplit(found.url)
    assert (unquote(url.password), url.hostname, url.port, url.query) == (
        password,
        "db",
        5433,
        "sslmode=require",
    )
    assert found.redact(f"no {password}, {password!r}, {url.password}").count("***") == 3


@pytest.mark.parametrize(
    ("written", "kind", "url"),
    [
        ("mariadb://u:p@ss/w#rd@h/d", "mysql", "mariadb://u:p%40ss%2Fw%23rd@h/d"),
        ("MySQL://u:p%40ss@h/d", "mysql", "mysql://u:p%40ss@h/d"),
        ("postgresql:///d?host=/tmp&user=a@b", "postgresql", None),
        ("mongodb://u:p@a:1,[::1]:2/d?replicaSet=r", "mongodb", None),
        ("mongodb+srv://h/d", "mongodb", None),
        ("bolt+ssc://h", "neo4j", None),
    ],
)
def test_urls(source, monkeypatch, written, kind, url):
    monkeypatch.setenv("URL", written)
    for found in (source(written), source("${URL}")):
        assert (found.kind, found.url, found.path) == (kind, url or written, None)


def test_endpoints_keep_their_parameters_secret(read):
    found = read('[sources.a]\nurl = "https://h/@me/sparql?apikey=s3cret"\nmax_rows = 10').sources["a"]
    assert (found.kind, found.max_rows) == ("sparql", 10)
    assert found.redact(found.url) == "https://h/@me/sparql?apikey=***"


def test_a_short_password_does_not_garble_messages(source):
    assert source("mysql://u:a@h/d").redact("bad password 'a'") == "bad password '***'"


def test_files_are_known_by_their_content(source, read, tmp_path):
    with closing(sqlite3.connect(tmp_path / "one.db")) as database:
        database.execute("CREATE TABLE t (a)")
    duckdb.connect(tmp_path / "two.db").close()
    assert [source(path).kind for path in ("one.db", "two.db", ".")] == ["sqlite", "duckdb", "folder"]
    rdf = read('[sources.a]\nurl = "m.ttl"\ngraph = "urn:g"').sources["a"]
    assert (rdf.kind, rdf.path, rdf.url, rdf.graph) == ("rdf", tmp_path / "m.ttl", "", "urn:g")


def test_origins_are_kept_as_browsers_send_them(read):
    config = read(SOURCE + '[server]\ncors_origins = ["HTTPS://A.org:443/", "http://b:81"]')
    assert config.server.cors_origins == ("https://a.org", "http://b:81")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "nothing to query"),
        ("[source.a]", "line 1: source: unknown setting; did you mean 'sources'"),
        (SOURCE + "conections = 1", "line 4: sources.a.conections: .* did you mean 'connections'"),
        (SOURCE + 'connections = "8"', "line 4: .* expected a whole number, found text"),
        (SOURCE + "connections = true", "line 4: .* expected a whole number"),
        (SOURCE + "connections = 0", "line 4: .* at least 1"),
        (SOURCE + 'keys.t = [\n["a"],\n]\n\ntransforms.t.c = { widht = 1 }', "line 8: .* 'width'"),
        (SOURCE + 'keys.t = ["a", "b"]', "line 4: sources.a.keys.t: expected a list of keys"),
        (SOURCE + 'timezone = "Europe/Pariss"', "line 4: .* did you mean 'Europe/Paris'"),
        (SOURCE + 'graph = "urn:g"', "line 4: .* RDF files only"),
        (SOURCE + "max_rows = 1", "line 4: .* endpoints only"),
        (SOURCE + SOURCE, "line 4, column .*: not valid TOML"),
        (SOURCE + 'a = "', "end of document: not valid TOML"),
        (SOURCE.replace("m.ttl", "n.ttl"), "line 3: .*n.ttl does not exist; did you mean 'm.ttl'"),
        (SOURCE.replace("h/d", "u:${UNSET_NAME}@h"), "line 2: .* UNSET_NAME is not set"),
        (SOURCE.replace("h/d", "u:${A:-s3cret}@h"), r"line 2: .* \$\{NAME\}"),
        (SOURCE.replace("h/d", "u:s3cret@h:port/d"), "line 2: .* a number as the port"),
        (SOURCE.replace("mysql://", "u:s3cret@"), "line 2: .* neither a file nor a URL"),
        (SOURCE.replace("mysql://", "postgress://u:s3cret@"), "did you mean 'postgres'"),
        (SOURCE.replace("mysql://", "trino://me:s3cret@"), "Trino takes a password only over TLS"),
        (SOURCE.replace("mysql://h/d", "mediator.toml"), "not a SQLite or DuckDB database"),
        (SOURCE.replace("mysql://h/d", "m.ttl"), "line 3: .* does not apply to RDF"),
        (SOURCE + "[trino]", "line 4: trino: has no url"),
        (SOURCE + '[trino]\nurl = "http://h"', "line 5: .* expected trino://"),
        (SOURCE + TRINO, "line 4: trino: reads no source"),
        (SOURCE + TRINO + 'catalogues.b = "c"', "line 6: .* there is no source 'b'"),
        (SOURCE.replace("mysql", "bolt") + TRINO + 'catalogues.a = "c"', "line 6: .* only PostgreSQL"),
        (SOURCE + "row_limit = 9\n" + TRINO + 'catalogues.a = "c"', "line 7: .* has a row_limit"),
        ("\n[sources.a]", "line 2: sources.a: has no url"),
        ('[sources.a]\nurl = "mysql://h"', "line 1: .* has no mappings"),
        ('base = "here"', "line 1: base: expected an absolute IRI"),
        ("[server]\ntimeout = 0", "line 2: .* more than 0"),
        ('[server]\nmemory = "lots"', "line 2: .* a size"),
        ('[server]\ncors_origins = ["*"]', "line 2: .* public = true"),
        ('[server]\nservices = ["ftp://h"]', "line 2: .* http"),
        ('[users.u]\ntoken = ""', "line 1: users.u: has no token"),
        (SOURCE + '[server]\npublic = true\n[users.u]\ntoken = "s3cret"', "line 5: .* anyone"),
    ],
)
def test_errors_name_place_and_cause(read, text, message):
    with pytest.raises(ConfigError, match=r"mediator\.toml.*" + message) as caught:
        read(text)
    assert "s3cret" not in str(caught.value)


def test_unreadable_files(read, tmp_path):
    with pytest.raises(ConfigError, match="No such file"):
        load_config(tmp_path / "none.toml")
    with pytest.raises(ConfigError, match="save it as UTF-8"):
        read(SOURCE, "utf-16")

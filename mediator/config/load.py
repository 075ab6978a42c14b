"""Read and check a configuration file."""

import os
import re
import zoneinfo
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mediator.config import urls
from mediator.config.document import Setting, read_document
from mediator.config.model import (
    DEFAULT_GRAPH,
    AskConfig,
    Config,
    Grant,
    KeyTransform,
    OidcConfig,
    ServerConfig,
    SourceConfig,
    TrinoConfig,
    UserConfig,
)
from mediator.errors import suggest

Readers = dict[str, Callable[[Setting], Any]]

RANKERS = ("default", "manhattan-lstm", "tree-lstm")
_SCHEMES = {
    **dict.fromkeys(("postgresql", "postgres"), "postgresql"),
    **dict.fromkeys(("mysql", "mariadb"), "mysql"),
    **dict.fromkeys(("mongodb", "mongodb+srv"), "mongodb"),
    **dict.fromkeys(("neo4j", "neo4j+s", "neo4j+ssc", "bolt", "bolt+s", "bolt+ssc"), "neo4j"),
    **dict.fromkeys(("trino", "trino+https"), "trino"),
    **dict.fromkeys(("http", "https"), "sparql"),
}
_READ_BY_TRINO = ("postgresql", "mysql", "mongodb")
_RDF_SUFFIXES = (".ttl", ".nt", ".nq", ".trig", ".n3", ".rdf", ".owl", ".xml", ".jsonld")
_ABSOLUTE_IRI = re.compile(r'[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>"{}|^`\\]*')
_ORIGIN = re.compile(r"([a-z][a-z0-9+.-]*)://([a-z0-9._-]+|\[[0-9a-f:]+\])(:[0-9]+)?/?")
_SIZE = re.compile(r"(?=[0-9.]*[1-9])[0-9]+(\.[0-9]+)? ?[KMGT]i?B", re.IGNORECASE)


def load_config(path: str | os.PathLike[str]) -> Config:
    """Raises ConfigError with the file, the line and the cause."""
    root = read_document(Path(path))
    config = Config(Path(path).absolute(), **_read(root, TOP_SETTINGS))
    if not (config.sources or config.ontology or config.server.services):
        root.fail("there is nothing to query; add a table [sources.NAME] with a url")
    if config.server.public and config.users:
        root.table()["server"].table()["public"].fail("opens the server to anyone; remove it or [users]")
    _check_users(config, root)
    _check_catalogues(config, root)
    return config


def _read(setting: Setting, readers: Readers) -> dict[str, Any]:
    return {name: readers[name](entry) for name, entry in setting.table(readers).items()}


def _each(read: Callable[[Setting], Any]) -> Callable[[Setting], tuple[Any, ...]]:
    return lambda setting: tuple(read(item) for item in setting.items())


def _by_name(read: Callable[[Setting], Any]) -> Callable[[Setting], dict[str, Any]]:
    return lambda setting: {name: read(entry) for name, entry in setting.table().items()}


def _existing(setting: Setting, written: str) -> Path:
    if not written:
        setting.fail("is empty")
    path = setting.file.absolute().parent / os.path.expanduser(written)  # noqa: PTH111 (never raises)
    if not os.path.exists(path):  # noqa: PTH110 (never raises)
        if re.search(r"[@=]", written):  # a connection string, which may hold a password
            setting.fail("is neither a file nor a URL such as postgresql://user:password@host/database")
        beside = [neighbour.name for neighbour in path.parent.glob("*")]
        setting.fail(f"{path} does not exist{suggest(path.name, beside)}")
    return path


def _file(setting: Setting) -> Path:
    path = _existing(setting, setting.text())
    if path.is_dir():
        setting.fail(f"{path} is a folder; list its files")
    return path


def _iri(setting: Setting) -> str:
    if not _ABSOLUTE_IRI.fullmatch(setting.text()):
        setting.fail("expected an absolute IRI, such as https://example.org/")
    return setting.text()


# Sources


def _source(setting: Setting) -> SourceConfig:
    values = _read(setting, SOURCE_SETTINGS)
    if "url" not in values:
        setting.fail("has no url")
    source = SourceConfig(setting.name, **values.pop("url"), **values)
    holds_rdf = source.kind in ("rdf", "sparql")
    for name, entry in setting.table().items():
        if name == "graph" and source.kind != "rdf":
            entry.fail("is for RDF files only; a mapping names its graphs itself")
        if name == "max_rows" and source.kind != "sparql":
            entry.fail("is for SPARQL endpoints only")
        if name in ("mappings", "keys", "transforms", "timezone") and holds_rdf and entry.value:
            entry.fail("does not apply to RDF files and SPARQL endpoints")
    if not holds_rdf and not source.mappings:
        setting.fail('has no mappings; add mappings = ["FILE"]')
    return source


def _place(setting: Setting) -> dict[str, Any]:
    """The kind of a source, and its URL or path."""
    text = urls.expand(setting.template(), setting.variable).strip()
    url = urls.split(text)
    if url is None:
        path = _existing(setting, text)
        return {"kind": _kind_of_file(setting, path), "path": path}
    if url.scheme in ("file", "sqlite", "duckdb"):
        setting.fail(f"write the path alone, without {url.scheme}://")
    if url.scheme not in _SCHEMES:
        hint = suggest(url.scheme, _SCHEMES) or f"; expected {', '.join(_SCHEMES)} or a path"
        setting.fail(f"unknown scheme '{url.scheme}'{hint}")
    if not url.has_valid_hosts:
        setting.fail(f"expected {url.scheme}://user:password@host:port/..., with a number as the port")
    if url.scheme == "trino" and url.credentials.partition(":")[2]:
        setting.fail("Trino takes a password only over TLS; write trino+https://")
    return {"kind": _SCHEMES[url.scheme], "url": url.complete()}


def _kind_of_file(setting: Setting, path: Path) -> str:
    if path.is_dir():
        return "folder"
    try:
        with path.open("rb") as file:
            head = file.read(16)
    except OSError as error:
        setting.fail(f"{path}: {error.strerror}")
    if head == b"SQLite format 3\0":
        return "sqlite"
    if head[8:12] == b"DUCK":
        return "duckdb"
    if path.suffix.lower() not in _RDF_SUFFIXES:
        setting.fail(
            f"{path} is not a SQLite or DuckDB database, nor an RDF file ({', '.join(_RDF_SUFFIXES)}); "
            "for CSV, JSON and Parquet files, give their folder"
        )
    return "rdf"


def _key(setting: Setting) -> tuple[str, ...]:
    if not isinstance(setting.value, list) or not setting.value:
        setting.fail(
            'expected a list of keys, each a list of columns: [["a", "b"]], or [["a"], ["b"]] for two'
        )
    return tuple(column.text() for column in setting.items())


def _timezone(setting: Setting) -> str:
    name = setting.text()
    if name and name not in (known := zoneinfo.available_timezones()):
        setting.fail(f"'{name}' is not an IANA time zone{suggest(name, known)}")
    return name


# Trino as the engine


def _trino(setting: Setting) -> TrinoConfig:
    if "url" not in (values := _read(setting, TRINO_SETTINGS)):
        setting.fail("has no url")
    return TrinoConfig(**values)


def _trino_url(setting: Setting) -> str:
    url = urls.split(urls.expand(setting.template(), setting.variable).strip())
    if url is None or _SCHEMES.get(url.scheme) != "trino":
        setting.fail("expected trino://user@host:port or trino+https://user:password@host:port")
    return str(_place(setting)["url"])


def _check_catalogues(config: Config, root: Setting) -> None:
    if not config.trino:
        return
    setting = root.table()["trino"]
    if not (config.trino.catalogues or any(x.kind == "trino" for x in config.sources.values())):
        setting.fail('reads no source; add catalogues = { SOURCE = "CATALOGUE" }')
    for name in config.trino.catalogues:
        entry = setting.table()["catalogues"].table()[name]
        if not (source := config.sources.get(name)):
            entry.fail(f"there is no source '{name}'{suggest(name, config.sources)}")
        if source.kind not in _READ_BY_TRINO:
            entry.fail("only PostgreSQL, MySQL and MongoDB are read through a catalogue; leave this one out")
        if source.row_limit:
            entry.fail("the source has a row_limit, to which Trino can't be held; remove one of the two")


# The server


def _seconds(setting: Setting) -> float:
    if not setting.of_type(float) > 0:
        setting.fail("must be more than 0 seconds; inf means no limit")
    return setting.of_type(float)


def _origin(setting: Setting) -> str:
    """The origin as a browser sends it."""
    match = _ORIGIN.fullmatch(setting.text().lower())
    if not match:
        setting.fail("expected an origin with no path, such as https://example.org; public = true allows all")
    scheme, host, port = match.groups("")
    return f"{scheme}://{host}{'' if (scheme, port) in (('http', ':80'), ('https', ':443')) else port}"


def _service(setting: Setting) -> str:
    url = urls.split(urls.expand(setting.template(), setting.variable))
    if url is None or url.scheme not in ("http", "https") or not url.has_valid_hosts:
        setting.fail("expected the http:// or https:// URL of a SPARQL endpoint")
    return url.complete()


def _memory(setting: Setting) -> str:
    if not _SIZE.fullmatch(setting.text()):
        setting.fail('expected a size such as "512MB" or "2GB"')
    return setting.text()


def _share(setting: Setting) -> float:
    if not 0 < setting.of_type(float) <= 1:
        setting.fail("must be more than 0 and at most 1")
    return setting.of_type(float)


def _server(setting: Setting) -> ServerConfig:
    server = ServerConfig(**_read(setting, SERVER_SETTINGS))
    if server.tls_key and not server.tls_certificate:
        setting.table()["tls_key"].fail("needs tls_certificate")
    return server


def _user(setting: Setting) -> UserConfig:
    if ":" in setting.name:
        setting.fail("Basic authentication allows no colon in a user's name")
    values = _read(setting, USER_SETTINGS)
    if not (values.get("token") or values.get("claims")):
        setting.fail("has no token, or an empty one, and no claims")
    grant = Grant(**{name: values.pop(name) for name in GRANT_SETTINGS if name in values})
    return UserConfig(setting.name, grant=grant, **values)


def _check_users(config: Config, root: Setting) -> None:
    if config.oidc and not any(user.claims for user in config.users.values()):
        root.table()["oidc"].fail('lets nobody in; give a user claims, such as claims = { groups = "staff" }')
    owners: dict[str, str] = {}
    for user in config.users.values():
        settings = root.table()["users"].table()[user.name].table()
        for name in sorted((user.grant.sources or frozenset()) - config.sources.keys()):
            settings["sources"].fail(f"there is no source '{name}'{suggest(name, config.sources)}")
        if user.claims and not config.oidc:
            settings["claims"].fail("needs a table [oidc] with the provider")
        if user.token and owners.setdefault(user.token, user.name) != user.name:
            settings["token"].fail(f"is also the token of {owners[user.token]}")


def _oidc(setting: Setting) -> OidcConfig:
    values = _read(setting, OIDC_SETTINGS)
    for name in ("issuer", "audience"):
        if not values.get(name):
            setting.fail(f"has no {name}")
    return OidcConfig(**values)


def _protected_url(setting: Setting) -> str:
    if not urls.is_protected(setting.text()):
        setting.fail("expected an https:// URL")
    return setting.text()


def _set_of(read: Callable[[Setting], str]) -> Callable[[Setting], frozenset[str]]:
    return lambda setting: frozenset(map(read, setting.items()))


def _graph(setting: Setting) -> str:
    return DEFAULT_GRAPH if setting.text() == DEFAULT_GRAPH else _iri(setting)


# Questions


def _ranker(setting: Setting) -> str:
    if setting.text() not in RANKERS:
        setting.fail(f"expected one of {', '.join(RANKERS)}")
    return setting.text()


TRANSFORM_SETTINGS: Readers = {
    "prefix": Setting.text,
    "suffix": Setting.text,
    "width": lambda setting: setting.count(0),
}
SOURCE_SETTINGS: Readers = {
    "url": _place,
    "mappings": _each(_file),
    "keys": _by_name(_each(_key)),
    "connections": Setting.count,
    "timezone": _timezone,
    "transforms": _by_name(_by_name(lambda setting: KeyTransform(**_read(setting, TRANSFORM_SETTINGS)))),
    "graph": _iri,
    "max_rows": Setting.count,
    "row_limit": Setting.count,
}
TRINO_SETTINGS: Readers = {
    "url": _trino_url,
    "catalogues": _by_name(lambda setting: setting.text().lower()),
    "min_rows": lambda setting: setting.count(0),
    "max_statement": Setting.count,
    "connections": Setting.count,
}
SERVER_SETTINGS: Readers = {
    "timeout": _seconds,
    "public": lambda setting: setting.of_type(bool),
    "cors_origins": _each(_origin),
    "services": _each(_service),
    "memory": _memory,
    "max_request_bytes": Setting.count,
    "max_running": Setting.count,
    "max_waiting": lambda setting: setting.count(0),
    "user_share": _share,
    "drain": _seconds,
    "audit": lambda setting: setting.file.absolute().parent / setting.text(),
    "log_requests": lambda setting: setting.of_type(bool),
    "tls_certificate": _file,
    "tls_key": _file,
}
OIDC_SETTINGS: Readers = {
    "issuer": _protected_url,
    "audience": Setting.text,
    "jwks": _protected_url,
    "name_claim": Setting.text,
}
GRANT_SETTINGS: Readers = {
    "sources": _set_of(Setting.text),
    "graphs": _set_of(_graph),
    **dict.fromkeys(("classes", "properties", "hidden_classes", "hidden_properties"), _set_of(_iri)),
}
USER_SETTINGS: Readers = {
    "token": lambda setting: setting.text().strip(),
    "claims": _by_name(Setting.text),
    "operator": lambda setting: setting.of_type(bool),
    **GRANT_SETTINGS,
}
ASK_SETTINGS: Readers = {
    "enabled": lambda setting: setting.of_type(bool),
    "ranker": _ranker,
    "exclude": _each(Setting.text),
    "unindexed": _each(Setting.text),
    "refresh": _seconds,
    "teaching": _file,
    "dictionaries": _by_name(_each(_file)),
}
TOP_SETTINGS: Readers = {
    "ontology": _each(_file),
    "base": _iri,
    "sources": _by_name(_source),
    "trino": _trino,
    "server": _server,
    "users": _by_name(_user),
    "oidc": _oidc,
    "ask": lambda setting: AskConfig(**_read(setting, ASK_SETTINGS)),
}

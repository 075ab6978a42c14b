"""The sources that `init` is given: their names, and their URLs in a form that is safe to write down."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn
from urllib.parse import unquote, unquote_plus

from mediator.config import SourceConfig, urls
from mediator.config.document import Setting
from mediator.config.load import SOURCE_SETTINGS
from mediator.errors import ConfigError
from mediator.modeling.bootstrap.turtle import STANDARD
from mediator.sources.inventory import Relation

_NAMED = re.compile(r"([A-Za-z][A-Za-z0-9_-]*)=(.+)", re.DOTALL)
_RESERVED = ("ontology", "rdf", "sssom", "semapv", "dcterms", *STANDARD)
_FOR_SECRETS = re.compile("PASS|SECRET|TOKEN|KEY")


class _Argument(Setting):
    """A URL from the command line. Messages can't quote it, since it may hold a password."""

    def fail(self, cause: str) -> NoReturn:
        raise ConfigError(f"{self.keys[0]}: {cause}")


@dataclass
class Place:
    config: SourceConfig
    written: str
    """The `url` of the configuration."""
    secrets: dict[str, str] = field(default_factory=dict, repr=False)
    """By the variables that stand for them there, and that the environment lacks."""
    keys: Mapping[str, Sequence[Sequence[str]]] = field(default_factory=dict)
    """Those that the user has added to the configuration, by table."""

    def keys_of(self, relation: Relation) -> Sequence[Sequence[str]]:
        names = (relation.logical.name, relation.name, relation.title) if relation.kind != "array" else ()
        return next((self.keys[name] for name in names if name and name in self.keys), ())


def configured(name: str, url: Setting) -> SourceConfig:
    return SourceConfig(name, **SOURCE_SETTINGS["url"](url))


def read_argument(argument: str | os.PathLike[str], number: int) -> tuple[str | None, str, SourceConfig]:
    """The name before `=` if there is one, the rest, and where that leads."""
    text = os.fspath(argument)
    named = None if os.path.exists(text) else _NAMED.fullmatch(text)  # noqa: PTH110 (never raises)
    if named and re.search(r"\s\w+=|;", named[2]) and not urls.split(named[2]):
        named = None  # host=... password=...
    name, text = named.groups() if named else (None, text)
    if name in _RESERVED:
        raise ConfigError(f"source {number}: the name '{name}' is that of a vocabulary; choose another")
    return name, text, configured("", _Argument(Path("-").absolute(), "", (f"source {number}",), text))


def default_name(config: SourceConfig, taken: Collection[str]) -> str:
    """That of the file or the database, or else the kind of source."""
    if config.path:
        words = config.path.resolve().name.lstrip(".").partition(".")[0]
    else:
        url = urls.split(config.url)
        assert url
        path = unquote(url.location.partition("?")[0].partition("/")[2]).split("/")
        words = next((x for x in reversed(path) if x not in ("", "sparql", "query")), "")
    name = re.sub(r"[^a-z0-9]+", "_", words.lower()).strip("_")
    kind = "endpoint" if config.kind == "sparql" else config.kind
    name = name if name[:1].isalpha() else f"{kind}_{name}".rstrip("_")
    choices = (name, f"{name}_{kind}", *(f"{name}_{number}" for number in range(2, len(taken) + 3)))
    used = {x.lower() for x in (*taken, *_RESERVED)}
    return next(choice for choice in choices if choice not in used)


def address(url: str, folder: Path) -> object:
    """What two URLs of one source have in common."""
    if parts := urls.split(url):
        return parts.location.partition("?")[0].rstrip("/"), parts.scheme[:4]
    return (folder / url).resolve()


def written_path(path: Path, folder: Path) -> str:
    """Relative if it is beside the folder or below, so that the two can be moved together."""
    path, folder = path.resolve(), folder.resolve()
    return os.path.relpath(path, folder) if path.is_relative_to(folder.parent) else str(path)


def place_of(config: SourceConfig, text: str, folder: Path) -> Place:
    """`text` is the URL as it was given, and `folder` is where it will be written."""
    if config.path:
        return Place(config, written_path(config.path, folder))
    if not (url := urls.split(text)):
        return Place(config, text)  # a variable that holds the whole URL
    place = Place(config, text)

    def hidden(secret: str, written: str, what: str) -> str:
        if urls.VARIABLE.fullmatch(written):
            return written
        secret = urls.VARIABLE.sub(lambda variable: os.environ[variable[1]], secret)
        own = re.sub("[^A-Z0-9]+", "_", f"{config.name}_{what}".upper())
        holders = (
            x for x in (own, *sorted(os.environ)) if os.environ.get(x) == secret and _FOR_SECRETS.search(x)
        )
        if not (name := next(holders, None)):
            place.secrets[name := own] = secret
        return f"${{{name}}}"

    def parameter(found: re.Match[str]) -> str:
        start = found[0].removesuffix(found[1])
        return start + hidden(unquote_plus(found[1]), found[1], start[1:-1])

    user, _, password = url.credentials.partition(":")
    login = f"{user}:{hidden(unquote(password), password, 'password')}" if password else url.credentials
    place.written = (
        f"{url.scheme}://{login}{'@' * bool(login)}{urls.SECRET_PARAMETER.sub(parameter, url.location)}"
    )
    return place

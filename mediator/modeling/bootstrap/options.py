"""What a run is asked to do: its arguments, over those that the folder remembers."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TypedDict

from mediator.config.document import Setting, read_document
from mediator.config.load import SOURCE_SETTINGS
from mediator.errors import ConfigError
from mediator.modeling.align import Correspondence, read_sssom
from mediator.modeling.bootstrap import places
from mediator.modeling.bootstrap.places import Place
from mediator.modeling.bootstrap.project import ALIGNMENT, CONFIG, Project, State

MOST_SAMPLED = 1_000_000
_BASE = re.compile(r'[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>"{}|^`\\#?]+')
_SQL = ("postgresql", "mysql", "sqlite", "duckdb", "trino")


class Options(TypedDict, total=False):
    """docs/init.md describes each. One that is missing or None is as in the last run."""

    base: str | None
    include: Iterable[str] | None
    exclude: Iterable[str] | None
    sample: int | None
    direct: bool | None
    ontology: Iterable[str | os.PathLike[str]] | None


@dataclass
class Request:
    project: Project
    state: State
    places: list[Place]
    earlier_base: str

    def alignment(self) -> list[Correspondence]:
        """The file's rows, under the present base."""
        old = tuple(f"{self.earlier_base}{source}#" for source in self.state.sources)

        def moved(iri: str) -> str:
            return self.state.base + iri.removeprefix(self.earlier_base) if iri.startswith(old) else iri

        rows = read_sssom(path) if (path := self.project.folder / ALIGNMENT).exists() else []
        return [replace(row, subject=moved(row.subject), object=moved(row.object)) for row in rows]

    def is_wanted(self, source: str, *names: str) -> bool:
        """A pattern may start with a source's name and a colon."""

        def own(patterns: Iterable[str]) -> list[str]:
            parts = (pattern.partition(":") for pattern in patterns)
            sourced = (
                (x, rest) if x in self.state.sources else (source, x + colon + rest)
                for x, colon, rest in parts
            )
            return [pattern.casefold() for owner, pattern in sourced if owner == source]

        def fits(patterns: list[str]) -> bool:
            return any(
                name == x or fnmatchcase(name, x) for x in patterns for name in map(str.casefold, names)
            )

        # The folder that is written may lie within one that is read.
        return fits(own(self.state.include) or ["*"]) and not fits(
            [*own(self.state.exclude), f"*{ALIGNMENT}"]
        )


def _listed(items: Iterable[str | os.PathLike[str]]) -> list[str]:
    return [os.fspath(x) for x in ([items] if isinstance(items, str | os.PathLike) else items)]


def _apply(options: Options, state: State, folder: Path) -> None:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"init has no option '{min(unknown)}'")
    if (base := options.get("base")) is not None:
        if not _BASE.fullmatch(base):
            raise ConfigError("the base must be an absolute IRI with no # or ?, such as https://example.org/")
        state.base = base if base.endswith(("/", ":")) else base + "/"
    if (sample := options.get("sample")) is not None:
        if not 1 <= sample <= MOST_SAMPLED:
            raise ConfigError(f"the sample must be from 1 to {MOST_SAMPLED:,} rows")
        state.sample = sample
    if (include := options.get("include")) is not None:
        state.include = _listed(include)
    if (exclude := options.get("exclude")) is not None:
        state.exclude = _listed(exclude)
    if (direct := options.get("direct")) is not None:
        state.direct = direct
    if (files := options.get("ontology")) is not None:
        state.ontology = [places.written_path(Path(file), folder) for file in _listed(files)]


def _as_edited(folder: Path, state: State) -> dict[str, Setting]:
    """Each source as the configuration now has it. An ontology that it no longer lists is dropped."""
    if not (file := folder / CONFIG).exists():
        return {name: Setting(file, "", ("sources", name), {"url": x}) for name, x in state.sources.items()}
    settings = read_document(file).table()
    listed = [item.value for item in settings["ontology"].items()] if "ontology" in settings else []
    state.ontology = [path for path in state.ontology if path in listed]
    return settings["sources"].table() if "sources" in settings else {}


def read_request(arguments: Sequence[str | os.PathLike[str]], folder: Path, options: Options) -> Request:
    project = Project(folder)
    state = project.state()
    edited, earlier_base = _as_edited(folder, state), state.base
    _apply(options, state, folder)
    urls = {
        name: own["url"]
        for name, x in edited.items()
        if "url" in (own := x.table()) and name in state.sources
    }
    known = {places.address(url.template(), folder): name for name, url in urls.items()}
    given: dict[str, Place] = {}
    for number, argument in enumerate(arguments, 1):
        name, text, config = places.read_argument(argument, number)
        address = places.address(str(config.path or text), Path())
        name = name or known.get(address) or places.default_name(config, [*edited, *given])
        if name in given or known.setdefault(address, name) != name:
            raise ConfigError(f"source {number}: '{known.get(address, name)}' is given twice")
        given[name] = places.place_of(replace(config, name=name), text, folder)
    kept = {x: given.get(x) or Place(places.configured(x, url), state.sources[x]) for x, url in urls.items()}
    request = Request(project, state, list((kept | given).values()), earlier_base)
    if not request.places:
        raise ConfigError(f"name at least one source, since {folder} has none from an earlier run")
    for place in request.places:
        if (source := edited.get(place.config.name)) and (keys := source.table().get("keys")):
            generated = project.generated_keys(place.config.name)
            place.keys = {
                x: own for x, own in SOURCE_SETTINGS["keys"](keys).items() if own != generated.get(x)
            }
        if state.direct and (place.config.kind not in _SQL or len(request.places) > 1 or state.ontology):
            raise ConfigError("the Direct Mapping is for one SQL database, with no ontology of your own")
    state.sources = {place.config.name: place.written for place in request.places}
    return request

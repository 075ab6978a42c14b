"""The folder that `init` writes, and what it keeps there for the next run."""

import json
import tomllib
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from pathlib import Path

import pyoxigraph as ox

from mediator.errors import ConfigError
from mediator.mapping.files import read_text
from mediator.modeling.bootstrap.edits import merge_edits
from mediator.results.files import replacing

CONFIG, ONTOLOGY, ALIGNMENT = "mediator.toml", "ontology.ttl", "alignment.sssom.tsv"
_ORIGINALS, _STATE = ".generated", "init.json"
_VERSION = 1


@dataclass
class State:
    """The options of the last run, and the names that it gave."""

    base: str = "https://example.org/"
    include: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    sample: int = 1000
    direct: bool = False
    ontology: list[str] = field(default_factory=list)
    sources: dict[str, str] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    fields: dict[str, list[tuple[str, str, bool]]] = field(default_factory=dict)
    """Where there is no schema, each relation's attributes, which a later sample may miss."""


def _is_well_formed(name: str, text: str) -> bool:
    try:
        if name == CONFIG:
            tomllib.loads(text)
        else:
            list(ox.parse(text, ox.RdfFormat.TURTLE, base_iri="file:///"))
    except (SyntaxError, tomllib.TOMLDecodeError):
        return False
    return True


class Project:
    def __init__(self, folder: Path) -> None:
        if folder.exists() and not folder.is_dir():
            raise ConfigError(f"{folder} is a file; name a folder to write to")
        self.folder = folder
        self._originals = folder / _ORIGINALS
        self._check_is_ours(CONFIG)

    def _check_is_ours(self, name: str) -> None:
        if (self.folder / name).exists() and not (self._originals / name).exists():
            raise ConfigError(
                f"{self.folder / name} was not written by init; move it, or name another folder"
            )

    def state(self) -> State:
        if not (path := self._originals / _STATE).exists():
            return State()
        try:
            stored = json.loads(read_text(path))
            if stored.pop("version") > _VERSION:
                raise ConfigError(f"{path} is from a later release of the mediator")
            return State(**stored)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise ConfigError(
                f"{path} is damaged; restore it, or delete it and give the sources again"
            ) from None

    def generated_keys(self, source: str) -> dict[str, tuple[tuple[str, ...], ...]]:
        own = tomllib.loads(read_text(self._originals / CONFIG))["sources"].get(source, {})
        return {table: tuple(map(tuple, keys)) for table, keys in own.get("keys", {}).items()}

    def _with_edits(self, name: str, generated: str) -> tuple[str, list[str]]:
        self._check_is_ours(name)
        if not (path := self.folder / name).exists():
            return generated, []
        edited, original = read_text(path), self._originals / name
        text, clashes = merge_edits(read_text(original), edited, generated)
        if text not in (edited, generated) and not _is_well_formed(name, text):
            return edited, [
                f"{path} is left as it was, since your edits don't mix with what {original} now has"
            ]
        others = f" and in {len(clashes) - 1} more places" * (len(clashes) > 1)
        return text, [
            f"{path}: your edit stands, where {original} has changed at `{x}`{others}" for x in clashes[:1]
        ]

    def write(self, generated: Mapping[str, str], alignment: str, state: State) -> list[str]:
        """No file is replaced until all are ready. Returns warnings."""
        stored = json.dumps({"version": _VERSION, **asdict(state)}, indent=1, ensure_ascii=False) + "\n"
        texts, warnings = {}, []
        for name, text in generated.items():
            texts[self.folder / name], clashes = self._with_edits(name, text)
            warnings += clashes
        texts[self.folder / ALIGNMENT] = alignment
        texts |= {self._originals / name: text for name, text in (*generated.items(), (_STATE, stored))}
        self._originals.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            for path, text in reversed(texts.items()):  # so that the originals are replaced last
                if not (path.exists() and read_text(path) == text):
                    stack.enter_context(replacing(path)).write(text.encode())
        return warnings

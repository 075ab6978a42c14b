"""WordNet's nouns, read in place from its database files."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mediator.errors import ConfigError

USUAL_FOLDER = Path("/usr/share/wordnet")  # of Debian's wordnet-base
KINDS, WHOLES, GROUPS = ("@", "@i"), ("#p",), ("#m",)  # the symbols of pointers


class Sense(NamedTuple):
    names: list[str]
    pointers: list[tuple[str, int]]
    gloss: str


class WordNet:
    def __init__(self, folder: Path) -> None:
        self._folder = folder / "dict" if (folder / "dict").is_dir() else folder
        if not all((self._folder / name).is_file() for name in ("index.noun", "data.noun")):
            raise ConfigError(
                f"{folder} is not WordNet's folder, which has the files index.noun and data.noun"
            )
        lines = (self._folder / "index.noun").read_text("latin-1").splitlines()
        self._index = {line.partition(" ")[0]: line for line in lines}
        self._data = (
            (self._folder / "data.noun").read_bytes().replace(b"\r\n", b"\n")
        )  # offsets count LF alone

    def senses(self, name: str) -> list[int]:
        """The commonest first."""
        lemma = name.lower().replace(" ", "_")
        fields = (
            (self._index.get(lemma) or self._index.get(lemma.replace("_", "-"), "")).split() if lemma else []
        )
        return [int(offset) for offset in fields[-int(fields[2]) :]] if fields else []

    def sense(self, offset: int) -> Sense:
        head, _, gloss = (
            self._data[offset : self._data.find(b"\n", offset)].decode("latin-1").partition(" | ")
        )
        fields = head.split()
        if not fields or fields[0] != f"{offset:08}":
            raise ConfigError(f"{self._folder}: data.noun has no entry at {offset}, where index.noun points")
        end = 4 + 2 * int(fields[3], 16)
        pointers = [fields[place : place + 3] for place in range(end + 1, len(fields), 4)]
        return Sense(
            [name.replace("_", " ") for name in fields[4:end:2]],
            [(symbol, int(target)) for symbol, target, category in pointers if category == "n"],
            gloss.partition('; "')[0].strip(),
        )

    def linked(self, offset: int, symbols: tuple[str, ...]) -> list[int]:
        return [target for symbol, target in self.sense(offset).pointers if symbol in symbols]

    def ancestors(self, offset: int, most_steps: int) -> Iterator[int]:
        """The more general senses, nearest first."""
        level = [offset]
        for _ in range(most_steps):
            level = list(dict.fromkeys(above for each in level for above in self.linked(each, KINDS)))
            yield from level

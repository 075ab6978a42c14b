"""Catalogues made ready for searching."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

import numpy as np
import orjson

from mediator.modeling.corpus.vectors import unit
from mediator.modeling.recommend.cache import derived
from mediator.modeling.recommend.model import Term, Vocabulary
from mediator.text.encoder import DIMENSIONS, Vectors, encode
from mediator.text.english import stem
from mediator.text.names import pieces

_NAMES_AT_ONCE = 2000


class Index:
    """Terms are numbered through all vocabularies, and those of one name share a vector."""

    def __init__(self, files: Sequence[Path], show: Callable[[str], None]) -> None:
        self._show = show
        self._parts = {file: self._read(file) for file in files}
        self.vocabularies = [vocabulary for part in self._parts.values() for vocabulary in part]
        self.terms = [term for vocabulary in self.vocabularies for term in vocabulary.terms]
        self.owners = np.repeat(
            range(len(self.vocabularies)), [len(each.terms) for each in self.vocabularies]
        )
        self.are_classes = np.array([term.is_class for term in self.terms])
        self.datasets = np.array([term.datasets for term in self.terms])
        rows: list[int] = []
        for part in self._parts.values():
            row_of = {name: row for row, name in enumerate(_names(part), max(rows, default=-1) + 1)}
            rows += [row_of[term.name] for vocabulary in part for term in vocabulary.terms]
        self.name_rows = np.array(rows, int)

    @cached_property
    def descriptions(self) -> list[str]:
        """Each vocabulary's, as stems with a space on both sides."""
        return [f" {' '.join(map(stem, pieces(_said_of(each))))} " for each in self.vocabularies]

    @cached_property
    def vectors(self) -> tuple[Vectors, Vectors]:
        """Those of the vocabularies, and those of the names."""
        parts = [(len(part), self._encoded(file, part)) for file, part in self._parts.items()]
        return (
            np.concatenate([vectors[:count] for count, vectors in parts], dtype=np.float32),
            np.concatenate([vectors[count:] for count, vectors in parts], dtype=np.float32),
        )

    def _read(self, file: Path) -> list[Vocabulary]:
        def write(output: BinaryIO) -> None:
            from mediator.modeling.recommend.catalogue import read_catalogue

            self._show(f"reading {file.name}")
            output.write(orjson.dumps(read_catalogue(file), default=tuple))

        stored = map(Vocabulary._make, orjson.loads(derived(file, ".json", write).read_bytes()))
        return [each._replace(terms=list(map(Term._make, each.terms))) for each in stored]

    def _encoded(self, file: Path, part: list[Vocabulary]) -> Vectors:
        path = derived(
            file, ".npy", lambda output: np.save(output, self._encode(file, part).astype(np.float16))
        )
        vectors: Vectors = np.load(path, mmap_mode="r")
        return vectors

    def _encode(self, file: Path, part: list[Vocabulary]) -> Vectors:
        rows = {name: row for row, name in enumerate(_names(part))}
        names, of_names = list(rows), np.empty((len(rows), DIMENSIONS), np.float32)
        for start in range(0, len(names), _NAMES_AT_ONCE):
            self._show(f"indexing {file.name}: {start:,} of {len(names):,} names")
            of_names[start : start + _NAMES_AT_ONCE] = encode(names[start : start + _NAMES_AT_ONCE])
        said = encode(list(map(_said_of, part)))
        defined = unit(
            np.array([of_names[[rows[term.name] for term in each.terms]].sum(axis=0) for each in part])
        )
        return np.concatenate([unit(said + defined / 2), of_names])


def _said_of(vocabulary: Vocabulary) -> str:
    return f"{vocabulary.title}. {vocabulary.description} {', '.join(vocabulary.tags)}"


def _names(part: list[Vocabulary]) -> list[str]:
    return list(dict.fromkeys(term.name for vocabulary in part for term in vocabulary.terms))

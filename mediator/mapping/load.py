"""Mapping files of any format to rules."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from mediator.errors import MappingError
from mediator.mapping.files import extension
from mediator.mapping.model import Rule
from mediator.mapping.obda.reader import read_obda
from mediator.mapping.rdf import FORMATS
from mediator.mapping.rml.graph import TURTLE_EXTENSIONS
from mediator.mapping.rml.reader import read_rml
from mediator.mapping.term_maps import checked_iri
from mediator.mapping.triples_maps import TriplesMap, expand
from mediator.mapping.yarrrml.reader import read_yarrrml

Reader: TypeAlias = Callable[[str, Sequence[Path], str | None], list[TriplesMap]]
"""Takes a source's name, all its files in one language, and the base IRI."""

_READERS: dict[str, Reader] = {
    **dict.fromkeys((*TURTLE_EXTENSIONS, *FORMATS), read_rml),
    **dict.fromkeys((".yml", ".yaml", ".yarrrml"), read_yarrrml),
    ".obda": read_obda,
}


def read_mappings(files: Mapping[str, Sequence[Path]], base: str | None = None) -> list[Rule]:
    """The rules of each source's mapping files. `base` is put before relative IRIs made from data."""
    if base is not None:
        checked_iri(base, lambda cause: MappingError(f"the base IRI {cause}"))
    maps: list[TriplesMap] = []
    for source, paths in files.items():
        by_reader: dict[Reader, list[Path]] = defaultdict(list)
        for path in dict.fromkeys(paths):
            if extension(path) not in _READERS:
                raise MappingError(f"{path}: a mapping file's name ends in one of {', '.join(_READERS)}")
            by_reader[_READERS[extension(path)]].append(path)
        for reader, group in by_reader.items():
            maps += reader(source, group, base)
    return expand(maps)

"""The sections and mapping entries of an .obda file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from mediator.errors import suggest
from mediator.mapping.files import Place, read_text
from mediator.mapping.model import LogicalTable
from mediator.mapping.obda.columns import with_plain_columns
from mediator.mapping.obda.target import parse_target
from mediator.mapping.triples_maps import Statement, TriplesMap
from mediator.terms.vocabulary import OWL, RDF, RDFS, XSD

_Lines: TypeAlias = Iterator[tuple[Place, str]]

_PREFIXES = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD, "obda": "https://w3id.org/obda/vocabulary#"}
_SECTIONS = ("[PrefixDeclaration]", "[SourceDeclaration]", "[MappingDeclaration]")
_LABELS = ("mappingId", "target", "source")
_PREFIX = re.compile(r"\s*([^\s:]*):\s+<?([^\s<>]+)>?\s*")
_SECTION = re.compile(r"\s*(\[\w+\])")


@dataclass
class _Entry:
    """Each label's place and lines."""

    fields: dict[str, tuple[Place, list[str]]] = field(default_factory=dict)

    @property
    def is_complete(self) -> bool:
        return len(self.fields) == len(_LABELS)


def read_obda(source: str, paths: Sequence[Path], base: str | None) -> list[TriplesMap]:
    return [each for path in paths for each in _read_file(source, path, base)]


def _read_file(source: str, path: Path, base: str | None) -> list[TriplesMap]:
    lines = (
        (Place(path, number), line)
        for number, line in enumerate(read_text(path).split("\n"), 1)
        if not line.lstrip().startswith(";")
    )
    prefixes, section = dict(_PREFIXES), ""
    entries: list[_Entry] | None = None
    for place, line in lines:
        if header := _SECTION.match(line):
            section = header[1]
            if section not in _SECTIONS:
                raise place.error(f"{section} is not a section{suggest(section, _SECTIONS)}")
            if section == "[MappingDeclaration]":
                entries = (entries or []) + _entries(lines, place)
        elif not line.strip() or section == "[SourceDeclaration]":
            continue
        elif section != "[PrefixDeclaration]":
            raise place.error(f"expected one of the sections {', '.join(_SECTIONS)}")
        elif prefix := _PREFIX.fullmatch(line):
            prefixes[prefix[1]] = prefix[2]
        else:
            raise place.error("expected a prefix and its IRI, such as 'ex: http://example.org/'")
    if entries is None:
        raise Place(path, 1).error("the file has no [MappingDeclaration]")
    return [each for entry in entries for each in _triples_maps(entry, source, prefixes, base)]


def _entries(lines: _Lines, start: Place) -> list[_Entry]:
    entries: list[_Entry] = []
    label, after_blank = "", True
    for place, line in lines:
        if not (text := line.strip()):
            after_blank = True
            continue
        if text == "]]":
            return entries
        word = text.split(maxsplit=1)[0]
        # Later lines of the SQL need no indent, and may start with a column called `source`.
        in_sql = not after_blank and label == "source" and entries[-1].is_complete and word != "mappingId"
        is_indented = line[0].isspace() and not (after_blank and word in _LABELS)
        if label and (in_sql or is_indented):
            entries[-1].fields[label][1].append(text)
        elif word in _LABELS:
            label = word
            if not entries or label in entries[-1].fields:
                entries.append(_Entry())
            entries[-1].fields[label] = (place, [text.removeprefix(word).strip()])
        else:
            raise place.error(f"expected mappingId, target or source, not '{word}'{suggest(word, _LABELS)}")
        after_blank = False
    raise start.error("the closing ]] of this [MappingDeclaration] is missing")


def _triples_maps(entry: _Entry, source: str, prefixes: dict[str, str], base: str | None) -> list[TriplesMap]:
    texts = {label: "\n".join(lines).strip() for label, (_, lines) in entry.fields.items()}
    part = f"mapping '{texts['mappingId']}'" if texts.get("mappingId") else ""
    for label in _LABELS:
        if not texts.get(label):
            first = next(iter(entry.fields.values()))[0]
            raise first._replace(part=part).error(f"the {label} is missing")
    place = entry.fields["target"][0]._replace(part=part)
    target, query = with_plain_columns(texts["target"], texts["source"])
    table = LogicalTable(source, query=query)
    return [
        TriplesMap(
            source, place.path, (), [table], [subject], (), [Statement([predicate], value, graphs, place)]
        )
        for subject, predicate, value, graphs in parse_target(target, prefixes, base, place)
    ]

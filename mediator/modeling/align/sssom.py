"""SSSOM/TSV, with a column `status` in which people accept and reject links, often in a spreadsheet."""

import csv
import hashlib
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any, get_args

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from mediator.errors import MappingError, suggest
from mediator.mapping.files import Place, read_text
from mediator.mapping.rml.vocabulary import local_name
from mediator.modeling.align.model import EXACT_MATCH, Correspondence, Status
from mediator.sources.folder.layouts import BrokenRecordError, Record, records
from mediator.terms.vocabulary import OWL, RDF, RDFS, SKOS, XSD

_BUILT_IN = {
    "owl": OWL,
    "rdf": RDF,
    "rdfs": RDFS,
    "semapv": "https://w3id.org/semapv/vocab/",
    "skos": SKOS,
    "sssom": "https://w3id.org/sssom/",
    "xsd": XSD,
}
_COLUMNS = (
    *("subject_id", "subject_label", "predicate_id", "predicate_modifier", "object_id", "object_label"),
    *("status", "confidence", "comment", "mapping_justification"),
)
_BY_PROGRAM, _BY_PERSON = "semapv:CompositeMatching", "semapv:ManualMappingCuration"
_STATUSES: dict[str, Status] = {
    **{status: status for status in get_args(Status)},
    **dict.fromkeys(("accept", "yes", "y"), "accepted"),
    **dict.fromkeys(("reject", "no", "n"), "rejected"),
}
_OWN_SET = "urn:sparql-mediator:alignment:"
_HEADER = re.compile(r"""(?im)^(?!"?#)(?=.*\bsubject_id\b)(?=.*\bobject_id\b).*?([\t,;|])""")
_FORMULA = r"'*\s*[=+@-]"


def read_sssom(path: Path) -> list[Correspondence]:
    metadata, header, rows = _read(path)
    prefixes = _BUILT_IN | metadata["curie_map"]
    names = [cell.strip() for cell in header.cells]
    names = [name.lower() if name.lower() in _COLUMNS else name for name in names]
    for name in ("object_id", *filter(None, names)):
        if names.count(name) != 1:
            raise Place(path, header.line).error(f"there must be one column '{name}'")

    links: dict[tuple[str, str, str], Correspondence] = {}
    for row in rows:
        place = Place(path, row.line)
        if row.width > header.width:
            raise place.error("the row has more cells than there are named columns")
        cells = [re.sub(f"^'(?={_FORMULA})", "", cell.strip()) for cell in row.cells]
        link = _link(dict.fromkeys(names, "") | dict(zip(names, cells, strict=False)), prefixes, place)
        twin = links.setdefault(key := (link.subject, link.predicate, link.object), link)
        if link.is_decided:
            if twin.is_decided and twin.status != link.status:
                raise place.error(f"the link is {link.status} here and {twin.status} in an earlier row")
            links[key] = link
    return list(links.values())


def _read(path: Path) -> tuple[dict[str, Any], Record, list[Record]]:
    text = read_text(path)
    if not (header := _HEADER.search(text)):
        raise MappingError(f"{path}: not an SSSOM table: no row names the columns subject_id and object_id")
    delimiter = header[1]
    try:
        filled = [row for row in records(io.StringIO(text), delimiter) if row.width]
    except BrokenRecordError as error:
        raise Place(path, error.line).error(error.cause) from None
    # A spreadsheet pads the comments with empty cells, and may quote them.
    first = text.count("\n", 0, header.start()) + 1
    comments, table = [], []
    for row in filled:
        if row.cells[0].startswith("#") and (row.line < first or row.width == 1):
            comments.append(delimiter.join(row.cells[: row.width]))
        elif row.line >= first:
            table.append(row)
    return _metadata(path, comments), table[0], table[1:]


def _metadata(path: Path, comments: list[str]) -> dict[str, Any]:
    try:
        metadata = YAML(typ="base", pure=True).load("\n".join(line[1:] for line in comments)) or {}
        prefixes = {prefix: iri.strip() for prefix, iri in (metadata.get("curie_map") or {}).items()}
    except (YAMLError, AttributeError, RecursionError):
        raise MappingError(f"{path}: the lines that start with # are not SSSOM's metadata in YAML") from None
    return {**metadata, "curie_map": prefixes}


def _link(row: dict[str, str], prefixes: dict[str, str], place: Place) -> Correspondence:
    def expand(column: str) -> str:
        prefix, colon, rest = row[column].partition(":")
        if prefix in prefixes and colon:
            return prefixes[prefix] + rest
        if rest.startswith("//") or prefix == "urn":
            return row[column]
        if not colon:
            raise place.error(f"{column} is '{prefix}', not a name such as prefix:Patient")
        raise place.error(f"the prefix '{prefix}' is not in the file's curie_map{suggest(prefix, prefixes)}")

    other = {name: cell for name, cell in row.items() if cell and name not in _COLUMNS}
    if (justification := row.get("mapping_justification", "")) not in ("", _BY_PROGRAM, _BY_PERSON):
        other["mapping_justification"] = justification
    return Correspondence(
        expand("subject_id"),
        expand("object_id"),
        _confidence(row.get("confidence", ""), place),
        row.get("comment", ""),
        _status(row, place),
        row.get("subject_label", ""),
        row.get("object_label", ""),
        expand("predicate_id") if row.get("predicate_id") else EXACT_MATCH,
        other,
    )


def _status(row: dict[str, str], place: Place) -> Status:
    word = row.get("status", "").lower()
    if word and word not in _STATUSES:
        raise place.error(f"the status '{row['status']}' is none of {', '.join(get_args(Status))}")
    status = _STATUSES.get(word)
    if row.get("predicate_modifier", "").lower() == "not" and status != "accepted":
        return "rejected"
    if status:
        return status
    if row.get("mapping_justification", "") in ("", _BY_PERSON):
        return "accepted"  # a row that someone added
    return "proposed" if "status" in row else "matched"


def _confidence(cell: str, place: Place) -> float | None:
    if not cell:
        return None
    if number := re.fullmatch(r"(\d*[.,]?\d+(?:[eE][+-]?\d+)?)\s*(%?)", cell):
        confidence = float(number[1].replace(",", ".")) / (100 if number[2] else 1)
        if confidence <= 1:
            return confidence
    raise place.error(f"the confidence '{cell}' is not a number from 0 to 1")


def sssom_text(
    links: Sequence[Correspondence], earlier: Path | None = None, known: Mapping[str, str] | None = None
) -> str:
    """The file's text. It keeps the prefixes and other metadata of an `earlier` file, if that exists.

    The `known` prefixes are declared whether or not a row uses them.
    """
    metadata = _read(earlier)[0] if earlier and earlier.is_file() else {"curie_map": {}}
    prefixes = _Prefixes({**metadata["curie_map"], **(known or {})})
    rows = [_row(link, prefixes) for link in links]
    columns = list(dict.fromkeys([*_COLUMNS, *(name for row in rows for name in row)]))

    metadata["curie_map"] = dict(sorted(prefixes.declared.items()))
    digest = hashlib.sha256(" ".join(sorted(prefixes.declared.values())).encode()).hexdigest()
    metadata.setdefault("mapping_set_id", _OWN_SET + digest[:16])
    metadata.setdefault("license", "https://w3id.org/sssom/license/unspecified")
    metadata.setdefault("extension_definitions", [{"slot_name": "status"}])

    text = io.StringIO()
    text.writelines(f"#{line}\n" for line in _yaml(metadata).splitlines())
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(
        [f"'{cell}" if re.match(_FORMULA, cell) else cell for cell in cells]
        for cells in (columns, *([row.get(name, "") for name in columns] for row in rows))
    )
    return text.getvalue()


def _yaml(metadata: dict[str, Any]) -> str:
    yaml, text = YAML(pure=True), io.StringIO()
    yaml.width = 10_000
    yaml.dump(metadata, text)
    return text.getvalue()


def _row(link: Correspondence, prefixes: "_Prefixes") -> dict[str, str]:
    return {
        "subject_id": prefixes.shorten(link.subject),
        "subject_label": " ".join(link.subject_label.split()),
        "predicate_id": prefixes.shorten(link.predicate),
        "predicate_modifier": "Not" if link.status == "rejected" else "",  # for tools that ignore the status
        "object_id": prefixes.shorten(link.object),
        "object_label": " ".join(link.object_label.split()),
        "status": link.status,
        "confidence": "" if link.confidence is None else f"{round(link.confidence, 3):g}",
        "comment": " ".join(link.reason.split()),
        "mapping_justification": _BY_PERSON if link.is_decided else _BY_PROGRAM,
        **link.other,
    }


class _Prefixes:
    def __init__(self, declared: dict[str, str]) -> None:
        self.declared = dict(declared)
        self._by_namespace = {namespace: prefix for prefix, namespace in (declared | _BUILT_IN).items()}

    def shorten(self, iri: str) -> str:
        name = local_name(iri).rpartition(":")[2]
        namespace = iri.removesuffix(name)
        if namespace not in self._by_namespace:
            prefix = next(
                x for x in _prefixes_for(namespace) if x not in self.declared and x not in _BUILT_IN
            )
            self.declared[prefix], self._by_namespace[namespace] = namespace, prefix
        return f"{self._by_namespace[namespace]}:{name}"


def _prefixes_for(namespace: str) -> Iterator[str]:
    """Its last word, then its last two, then those with a number."""
    path = re.sub(r"^\w+:|\.(owl|ttl|rdf|com|org|net)\b", "", namespace)
    words = re.findall(r"[a-z][a-z0-9_]*", path.lower()) or ["ns"]
    yield words[-1]
    yield "_".join(words[-2:])
    yield from (f"{words[-1]}{number}" for number in count(2))

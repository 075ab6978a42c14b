"""Alignments of ontology files, and the files that hold them."""

import gzip
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from mediator.errors import MediatorError, suggest
from mediator.mapping.files import extension
from mediator.modeling.align.cells import cells_text, read_cells
from mediator.modeling.align.matcher import match
from mediator.modeling.align.model import Correspondence, Report, keep_decisions, quietly
from mediator.modeling.align.ontology import read_entities
from mediator.modeling.align.sssom import read_sssom, sssom_text
from mediator.results.files import replacing

File: TypeAlias = str | PathLike[str]

METHODS = ("default", "ontoconnect")


def align(
    left: File, right: File, output: File | None = None, method: str = "default", report: Report = quietly
) -> list[Correspondence]:
    """Aligns two ontologies. Decisions that a person made in an existing SSSOM `output` are kept."""
    if method not in METHODS:
        raise MediatorError(f"no method '{method}'{suggest(method, METHODS)}")
    earlier = _earlier(Path(output)) if output else []
    report("reading the ontologies")
    ours, theirs = read_entities(Path(left)), read_entities(Path(right))
    if method == "ontoconnect":
        from mediator.modeling.align.ontoconnect import connect

        links = keep_decisions(connect(ours, theirs, report), earlier)
    else:
        links = match(ours, theirs, earlier, report)
    if output:
        write_alignment(links, output)
    return links


def read_alignment(file: File) -> list[Correspondence]:
    return read_sssom(Path(file)) if _is_sssom(Path(file)) else read_cells(Path(file))


def write_alignment(links: Sequence[Correspondence], file: File) -> None:
    """The file appears whole or not at all, and replaces nothing but an alignment."""
    path = Path(file)
    _earlier(path)
    text = sssom_text(links, path if _is_written(path) else None) if _is_sssom(path) else cells_text(links)
    with replacing(path) as stream:
        stream.write(gzip.compress(text.encode(), mtime=0) if path.suffix.lower() == ".gz" else text.encode())


def _earlier(path: Path) -> list[Correspondence]:
    """Refuses a name or a file that is not an alignment's."""
    _is_sssom(path)
    return read_alignment(path) if _is_written(path) else []


def _is_sssom(path: Path) -> bool:
    if extension(path) not in (".tsv", ".rdf"):
        raise MediatorError(
            f"{path}: an alignment's name ends in .tsv for SSSOM, or .rdf for the Alignment format"
        )
    return extension(path) == ".tsv"


def _is_written(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0

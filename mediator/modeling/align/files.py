"""Alignments of ontology files, and the files that hold them."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from mediator.errors import MediatorError, suggest
from mediator.modeling.align.cells import cells_text, read_cells
from mediator.modeling.align.evidence import Report
from mediator.modeling.align.matcher import match
from mediator.modeling.align.model import Correspondence, keep_decisions
from mediator.modeling.align.ontology import read_entities
from mediator.modeling.align.sssom import read_sssom, sssom_text
from mediator.results.files import replacing

File: TypeAlias = str | PathLike[str]

METHODS = ("default", "ontoconnect")


def align(
    left: File, right: File, output: File | None = None, method: str = "default", report: Report = id
) -> list[Correspondence]:
    """Aligns two ontologies. Decisions that a person made in an existing SSSOM `output` are kept."""
    if method not in METHODS:
        raise MediatorError(f"no method '{method}'{suggest(method, METHODS)}")
    earlier = (
        read_sssom(Path(output)) if output and _is_sssom(Path(output)) and _is_written(Path(output)) else []
    )
    report("reading the ontologies")
    ours, theirs = read_entities(Path(left)), read_entities(Path(right))
    if method == "ontoconnect":
        from mediator.modeling.align.ontoconnect import connect

        links = keep_decisions(connect(ours, theirs, report), earlier)
    else:
        links = match(ours, theirs, earlier, report)
    if output:
        write_alignment(links, output, [left, right])
    return links


def read_alignment(file: File) -> list[Correspondence]:
    return read_sssom(Path(file)) if _is_sssom(Path(file)) else read_cells(Path(file))


def write_alignment(links: Sequence[Correspondence], file: File, inputs: Iterable[File] = ()) -> None:
    """The file appears whole or not at all, and never in place of one of the `inputs`."""
    path = Path(file)
    text = sssom_text(links, path if _is_written(path) else None) if _is_sssom(path) else cells_text(links)
    with replacing(path, map(Path, inputs)) as stream:
        stream.write(text.encode())


def _is_sssom(path: Path) -> bool:
    if path.suffix.lower() not in (".tsv", ".rdf"):
        raise MediatorError(
            f"{path}: an alignment's name ends in .tsv for SSSOM, or .rdf for the Alignment format"
        )
    return path.suffix.lower() == ".tsv"


def _is_written(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0

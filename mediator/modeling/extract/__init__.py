"""A knowledge graph from documents."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from mediator.errors import ConfigError, DataError, MappingError
from mediator.mapping.term_maps import checked_iri
from mediator.modeling.corpus.document import Document
from mediator.modeling.corpus.files import Report, read_documents
from mediator.modeling.extract.analysis import Entry, analyse
from mediator.modeling.extract.documents import Shelf
from mediator.modeling.extract.graph import format_of, open_graph
from mediator.modeling.extract.relations import relate
from mediator.modeling.extract.scheme import link_top_subjects, name_domain
from mediator.modeling.extract.sorting import ByCategoryOrTopic, ByTaxonomy, sorter_for
from mediator.modeling.extract.taxonomy import read_taxonomy
from mediator.modeling.extract.vocabulary import DOCUMENT, SUBJECT, TERM, TITLE
from mediator.modeling.extract.wordnet import USUAL_FOLDER, WordNet
from mediator.results.files import packing

__all__ = ["Document", "Extraction", "extract"]

PathName: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True, slots=True)
class Extraction:
    read: int
    """The documents that were added or revised."""
    unchanged: int
    documents: int
    """This and the next three count the whole graph."""
    subjects: int
    terms: int
    triples: int
    problems: list[str]
    """Each document that could not be read, with the cause."""
    wordnet: Path | None


def extract(
    documents: PathName | Iterable[PathName | Document],
    output: PathName,
    *,
    taxonomy: PathName | None = None,
    examples: PathName | Iterable[PathName | Document] | None = None,
    topics: int | None = None,
    terms: int = 10,
    domain: str | None = None,
    base: str | None = None,
    wordnet: PathName | None = None,
    report: Report = lambda problem: None,
    progress: Callable[[str], None] = lambda doing: None,
) -> Extraction:
    """Writes the graph to `output`, or updates the one that is there. docs/extract.md has the options."""
    path, problems = Path(output), []

    def note(problem: str) -> None:
        problems.append(problem)
        report(problem)

    format_of(path)
    if terms < 1 or (topics is not None and topics < 1):
        raise ConfigError("the numbers of terms and topics are at least 1")
    if base is not None:
        checked_iri(base, lambda cause: MappingError(f"the base IRI {cause}"))
        base += "" if base.endswith(("/", "#", ":")) else "/"
    folder = Path(wordnet) if wordnet else USUAL_FOLDER if (USUAL_FOLDER / "data.noun").exists() else None
    lexicon = WordNet(folder) if folder else None
    with packing(path, [Path(taxonomy)] if taxonomy else []) as file:
        stamp, graph = _stamp(path), open_graph(path, base)
        given = read_taxonomy(Path(taxonomy), graph.base + "subject/") if taxonomy else None
        name_domain(graph, domain or graph.value(graph.domain, TITLE) or (given.title if given else ""))
        labelled = None if examples is None else _documents(examples, note)
        sorter = sorter_for(graph, given, labelled, topics, note, progress)
        shelf = Shelf(graph, path.resolve().parent, again=bool(given or labelled))
        for analysis in analyse(_entries(_documents(documents, note), shelf, sorter, note), terms):
            shelf.add(analysis)
            sorter.add(analysis.entries, analysis.vectors)
            progress(f"{shelf.added:,} documents read")
        if not shelf.added + shelf.unchanged:
            raise DataError(
                "; ".join(["there is no document to read, so nothing was written", *problems[:1]])
            )
        progress("assigning subjects")
        sorter.finish()
        link_top_subjects(graph)
        relate(graph, shelf.new_terms, lexicon, progress)
        progress(f"writing {path.name}")
        triples = graph.write(file, path)
        if _stamp(path) != stamp:
            raise ConfigError(f"{path} was changed meanwhile, and is left as it is; run the command again")
    sizes = [len(graph.of_type(cls)) for cls in (DOCUMENT, SUBJECT, TERM)]
    return Extraction(shelf.added, shelf.unchanged, sizes[0], sizes[1], sizes[2], triples, problems, folder)


def _stamp(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.is_file() else None


def _documents(given: PathName | Iterable[PathName | Document], report: Report) -> Iterator[Document]:
    paths = []
    for each in [given] if isinstance(given, str | os.PathLike) else given:
        if isinstance(each, Document):
            yield each
        else:
            paths.append(Path(each))
    yield from read_documents(paths, report)


def _entries(
    documents: Iterable[Document], shelf: Shelf, sorter: ByTaxonomy | ByCategoryOrTopic, report: Report
) -> Iterator[Entry]:
    for document in documents:
        try:
            if document.is_category:
                sorter.add_category(document)
            elif entry := shelf.admit(document):
                yield entry
        except DataError as error:
            report(str(error))

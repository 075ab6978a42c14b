"""Gives documents their subjects, from a taxonomy, from their categories, or else from topics."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np

from mediator.errors import ConfigError
from mediator.modeling.corpus.document import Document
from mediator.modeling.corpus.files import Report
from mediator.modeling.extract.analysis import Entry
from mediator.modeling.extract.examples import Examples, read_examples
from mediator.modeling.extract.graph import Graph, digest
from mediator.modeling.extract.likeness import Features, features, joined
from mediator.modeling.extract.relations import summary
from mediator.modeling.extract.scheme import add_categories, add_subject, assign, place_category, subjects_of
from mediator.modeling.extract.subjects import Sorter
from mediator.modeling.extract.taxonomy import Subject, Taxonomy
from mediator.modeling.extract.topics import sort_by_topic
from mediator.modeling.extract.vocabulary import ABOUT, DOCUMENT, TITLE
from mediator.text.encoder import Vectors, encode

_WINDOW = 1500
"""Documents are sorted together in groups of this many, to twice as many."""
_MOST_RECALLED = 2000


class ByTaxonomy:
    def __init__(self, graph: Graph, taxonomy: Taxonomy, examples: Examples | None) -> None:
        self._graph, self._taxonomy, self._examples = graph, taxonomy, examples
        self._iris: list[str] = []
        self._parts: list[Features] = []

    @cached_property
    def _sorter(self) -> Sorter:
        return Sorter(self._taxonomy, self._examples)

    def add_category(self, page: Document) -> None:
        pass

    def add(self, entries: Sequence[Entry], vectors: Vectors) -> None:
        given, rows = self._examples.given if self._examples else {}, []
        for row, (iri, document) in enumerate(entries):
            if subjects := given.get(digest(document.whole)):
                assign(self._graph, iri, subjects, "given")
            elif document.whole.strip():
                rows.append(row)
        if rows:
            self._iris += (entries[row].iri for row in rows)
            self._parts.append(features([entries[row].document.whole for row in rows], vectors[rows]))
        if len(self._iris) >= 2 * _WINDOW:
            self._sort(_WINDOW)

    def finish(self) -> None:
        if self._iris:
            self._sort(len(self._iris))

    def _sort(self, count: int) -> None:
        waiting = joined(self._parts)
        for iri, choice in zip(
            self._iris[:count], self._sorter.choose(waiting.at(slice(count))), strict=True
        ):
            if choice:
                assign(self._graph, iri, [choice.subject], choice.method, choice.score)
        self._iris, self._parts = self._iris[count:], [waiting.at(slice(count, None))]


class ByCategoryOrTopic:
    def __init__(self, graph: Graph, topics: int | None) -> None:
        self._graph, self._topics = graph, topics
        self._waiting: dict[str, Vectors] = {}

    def add_category(self, page: Document) -> None:
        place_category(self._graph, page.title, page.categories)

    def add(self, entries: Sequence[Entry], vectors: Vectors) -> None:
        for (iri, document), vector in zip(entries, vectors, strict=True):
            if document.categories:
                assign(self._graph, iri, add_categories(self._graph, document.categories), "category")
            elif document.whole.strip():
                self._waiting[iri] = vector.copy()

    def finish(self) -> None:
        if self._waiting:
            sort_by_topic(
                self._graph, list(self._waiting), np.array(list(self._waiting.values())), self._topics
            )


def sorter_for(
    graph: Graph,
    taxonomy: Taxonomy | None,
    labelled: Iterable[Document] | None,
    topics: int | None,
    report: Report,
    progress: Callable[[str], None],
) -> ByTaxonomy | ByCategoryOrTopic:
    """With neither a taxonomy nor examples, an update goes on from what the graph has."""
    for iri, subject in taxonomy.subjects.items() if taxonomy else ():
        add_subject(graph, iri, subject, "taxonomy")
    subjects = taxonomy.subjects if taxonomy else subjects_of(graph, "taxonomy", "examples")
    if not subjects and labelled is None:
        return ByCategoryOrTopic(graph, topics)
    if topics:
        raise ConfigError(
            "a number of topics can't be set where subjects come from a taxonomy or from examples"
        )
    known = Taxonomy(graph.value(graph.domain, TITLE), subjects)
    if labelled is None:
        return ByTaxonomy(graph, known, None if taxonomy else _recalled(graph, known))

    def from_label(name: str, place: str) -> str:
        iri = graph.mint("subject", name.casefold().replace(" ", "_"))
        add_subject(graph, iri, subjects.setdefault(iri, Subject(name)), "examples")
        return iri

    examples = read_examples(
        labelled, known.named if subjects_of(graph, "taxonomy") else from_label, report, progress
    )
    if not examples:
        raise ConfigError("none of the examples could be used, so nothing was written")
    return ByTaxonomy(graph, known, examples)


def _recalled(graph: Graph, taxonomy: Taxonomy) -> Examples | None:
    """The graph's own documents as examples, each standing as its title and terms."""
    subjects = {
        document: known
        for document in sorted(graph.of_type(DOCUMENT))
        if (known := [iri for iri in graph.values(document, ABOUT) if iri in taxonomy.subjects])
    }
    sample = list(subjects)[:: len(subjects) // _MOST_RECALLED + 1]
    texts = [summary(graph, document) for document in sample]
    return (
        Examples(features(texts, encode(texts)), [subjects[each] for each in sample], {}) if sample else None
    )

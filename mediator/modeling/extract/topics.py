"""Subjects for documents that have no taxonomy or category: clusters, named by their terms."""

import math
import warnings
from collections import Counter, defaultdict
from itertools import count

import numpy as np

from mediator.modeling.corpus.vectors import unit
from mediator.modeling.extract.graph import Graph
from mediator.modeling.extract.relations import summary
from mediator.modeling.extract.scheme import add_subject, assign, subjects_of
from mediator.modeling.extract.taxonomy import Subject
from mediator.modeling.extract.vocabulary import ABOUT, DOCUMENT, LABEL, MENTIONS
from mediator.text.encoder import Vectors, encode

_MOST_TOPICS = 30
_MOST_FITTED = 20_000
_JOINS = 0.3  # the cosine with an existing topic from which a document is put under it
_SAMPLE = 50
_NAMING_TERMS, _CONSIDERED_TERMS = 3, 200


def sort_by_topic(graph: Graph, documents: list[str], vectors: Vectors, wanted: int | None) -> None:
    """Documents join the graph's topics. Those near none of them form `wanted` new ones."""
    left = np.arange(len(documents))
    topics, centres = _existing(graph)
    if topics:
        cosines = vectors @ centres.T
        for row in np.flatnonzero(cosines.max(axis=1) >= _JOINS):
            assign(graph, documents[row], [topics[cosines[row].argmax()]], "topic", float(cosines[row].max()))
        left = np.flatnonzero(cosines.max(axis=1) < _JOINS)
    if not len(left):
        return
    wanted = wanted or min(math.ceil(math.sqrt(len(left) / 2)), _MOST_TOPICS)
    clusters = _clusters(vectors[left], min(wanted, len(left)))
    iris = (iri for number in count(1) if (iri := graph.mint("topic", str(number))) not in graph)
    for cluster, _ in Counter(clusters).most_common():
        rows = left[np.equal(clusters, cluster)]
        iri, centre = next(iris), unit(vectors[rows].sum(axis=0))
        add_subject(graph, iri, Subject(_name(graph, [documents[row] for row in rows], centre)), "topic")
        for row in rows:
            assign(graph, documents[row], [iri], "topic", max(float(vectors[row] @ centre), 0))


def _existing(graph: Graph) -> tuple[list[str], Vectors]:
    topics, members = subjects_of(graph, "topic"), defaultdict(list)
    for document in sorted(graph.of_type(DOCUMENT)):
        for topic in graph.values(document, ABOUT):
            members[topic].append(document)
    sums = [
        encode([topic.label, *(summary(graph, each) for each in members[iri][:_SAMPLE])]).sum(axis=0)
        for iri, topic in topics.items()
    ]
    return list(topics), unit(np.array(sums))


def _clusters(vectors: Vectors, wanted: int) -> list[int]:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # copies give fewer clusters
        model = KMeans(wanted, n_init=3, random_state=0).fit(vectors[:: len(vectors) // _MOST_FITTED + 1])
    return list(model.predict(vectors))


def _name(graph: Graph, documents: list[str], centre: Vectors) -> str:
    """Terms that are common in the topic and near its centre, and share no word."""
    counts = Counter(graph.value(term, LABEL) for each in documents for term in graph.values(each, MENTIONS))
    common = counts.most_common(_CONSIDERED_TERMS)
    cosines = encode([label for label, _ in common]) @ centre
    names: list[str] = []
    for place in np.argsort(-cosines * np.sqrt([times for _, times in common]), kind="stable"):
        if set(common[place][0].split()).isdisjoint(" ".join(names).split()):
            names.append(common[place][0])
    return ", ".join(names[:_NAMING_TERMS]) or "other"

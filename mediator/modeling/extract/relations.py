"""Puts the relations among terms, and between terms and subjects, into the graph."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from urllib.parse import unquote

from mediator.modeling.extract.graph import Graph
from mediator.modeling.extract.hierarchy import hierarchy
from mediator.modeling.extract.similarity import MOST_COMPARED, likely_broader, related
from mediator.modeling.extract.vocabulary import (
    ABOUT,
    BELONGS_TO,
    BROADER,
    DOCUMENT,
    INVERSES,
    LABEL,
    MENTIONS,
    RELATED,
    TERM,
    TITLE,
)
from mediator.modeling.extract.wordnet import WordNet
from mediator.terms.vocabulary import RDF_TYPE, SKOS
from mediator.text.encoder import Vectors, encode

_CONTEXTS = 2
_FEWEST_TO_GUESS = 100  # among fewer terms, the likeliest to be broader is seldom right
_OWN = {RDF_TYPE, LABEL, BELONGS_TO, SKOS + "inScheme", *INVERSES, *INVERSES.values()}


def term_iri(graph: Graph, key: str) -> str:
    return graph.mint("term", key.replace(" ", "-"))


def _key(term: str) -> str:
    return unquote(term.rpartition("/")[2]).replace("-", " ")


def summary(graph: Graph, document: str) -> str:
    """What the graph knows of a document's text."""
    terms = ", ".join(graph.value(term, LABEL) for term in sorted(graph.values(document, MENTIONS)))
    return f"{graph.value(document, TITLE)}\n{terms}"


def may_link(graph: Graph, term: str, relation: str, other: str) -> bool:
    """No link is made twice, closes a cycle, or calls a broader term related, which SKOS forbids."""
    if relation == RELATED:
        return not (
            other in graph.values(term, RELATED)
            or _reaches(graph, term, BROADER, other)
            or _reaches(graph, other, BROADER, term)
        )
    return other not in graph.values(term, relation) and not _reaches(graph, other, relation, term)


def _reaches(graph: Graph, start: str, relation: str, end: str) -> bool:
    seen, level = {start}, {start}
    while level and end not in seen:
        level = {above for each in level for above in graph.values(each, relation)} - seen
        seen |= level
    return end in seen


def relate(
    graph: Graph, new: Mapping[str, Vectors | None], wordnet: WordNet | None, progress: Callable[[str], None]
) -> None:
    """`new` are the terms that this run added. Links between two older terms stay as they are."""
    mentions, under = defaultdict[str, list[str]](list), defaultdict[str, Counter[str]](Counter)
    for document in sorted(graph.of_type(DOCUMENT)):
        subjects = graph.values(document, ABOUT)
        for term in graph.values(document, MENTIONS):
            mentions[term].append(document)
            for subject in subjects:
                under[subject][term] += 1
    for term in graph.of_type(TERM):
        graph.unsay(term, BELONGS_TO)
        if term not in mentions:
            _forget(graph, term)
    for subject, terms in under.items():
        for term in terms:
            graph.link(term, BELONGS_TO, subject)
    progress("finding broader terms")
    _link_by_words(graph, new, mentions, wordnet)
    progress("finding similar terms")
    groups = (sorted(terms, key=lambda term: (-terms[term], term)) for _, terms in sorted(under.items()))
    _link_by_vectors(graph, new, sorted(dict.fromkeys(map(tuple, groups)), key=len, reverse=True))
    for term in mentions:  # a new broader link may run beside an older related one
        for other in graph.values(term, RELATED):
            if _reaches(graph, term, BROADER, other):
                graph.retract((term, RELATED, other))
                graph.retract((other, RELATED, term))


def _link_by_words(
    graph: Graph, new: Iterable[str], mentions: dict[str, list[str]], wordnet: WordNet | None
) -> None:
    iris = {_key(term): term for term in sorted(mentions)}
    labels = {key: graph.value(term, LABEL) or key for key, term in iris.items()}

    def context(key: str) -> str:
        return "\n".join([key, *(summary(graph, document) for document in mentions[iris[key]][:_CONTEXTS])])

    for term, relation, other, method in hierarchy(labels, set(map(_key, new)), context, wordnet):
        if may_link(graph, iris[term], relation, iris[other]):
            graph.claim((iris[term], relation, iris[other]), method)


def _link_by_vectors(graph: Graph, new: Mapping[str, Vectors | None], groups: list[tuple[str, ...]]) -> None:
    """Each group has the terms of one subject, commonest first."""
    iris = {_key(term): term for group in groups for term in group}
    vectors = {_key(term): vector for term, vector in new.items() if vector is not None}
    narrower = {key: list(map(_key, graph.values(term, INVERSES[BROADER]))) for key, term in iris.items()}
    for relation in (BROADER, RELATED):
        for group in (each for each in groups if relation == RELATED or len(each) >= _FEWEST_TO_GUESS):
            fresh = [
                term
                for term in group
                if term in new and not (relation == BROADER and graph.value(term, BROADER))
            ]
            if not fresh:
                continue
            keys, common = list(map(_key, fresh)), list(map(_key, group[:MOST_COMPARED]))
            missing = [key for key in dict.fromkeys(keys + common) if key not in vectors]
            vectors.update(zip(missing, encode(missing), strict=True))
            found = (
                likely_broader(keys, common, vectors, narrower)
                if relation == BROADER
                else related(keys, common, vectors)
            )
            for term, other, score in found:
                if may_link(graph, iris[term], relation, iris[other]):
                    graph.claim((iris[term], relation, iris[other]), "similarity", score)


def _forget(graph: Graph, term: str) -> None:
    """A term that no document mentions any more goes, unless somebody has added to it."""
    if all(predicate in _OWN for predicate, _ in graph.statements(term)):
        for relation, inverse in INVERSES.items():
            for other in graph.values(term, relation):
                graph.retract((term, relation, other))
            for other in graph.values(term, inverse):
                graph.retract((other, relation, term))
        graph.drop(term)

"""The domain and its subjects in the graph."""

from collections.abc import Iterable

from mediator.modeling.extract.graph import Graph
from mediator.modeling.extract.taxonomy import Subject
from mediator.modeling.extract.vocabulary import (
    ABOUT,
    BROADER,
    DOMAIN,
    LABEL,
    METHOD,
    OTHER_LABEL,
    SUBJECT,
    TITLE,
    TOP_OF,
)
from mediator.terms.vocabulary import RDF_TYPE, SKOS

_NOTATION, _DEFINITION = SKOS + "notation", SKOS + "definition"


def name_domain(graph: Graph, title: str) -> None:
    graph.link(graph.domain, RDF_TYPE, DOMAIN, SKOS + "ConceptScheme")
    graph.unsay(graph.domain, TITLE)
    graph.say(graph.domain, TITLE, title)


def add_subject(graph: Graph, iri: str, subject: Subject, method: str) -> None:
    """A subject that the graph has keeps its label."""
    if not graph.value(iri, METHOD):
        graph.link(iri, RDF_TYPE, SUBJECT, SKOS + "Concept")
        graph.link(iri, SKOS + "inScheme", graph.domain)
        graph.say(iri, METHOD, method)
        graph.say(iri, LABEL, subject.label)
        graph.say(iri, OTHER_LABEL, *subject.other_labels)
        graph.say(iri, _NOTATION, subject.notation)
        graph.say(iri, _DEFINITION, subject.definition)
    graph.link(iri, BROADER, *subject.broader)


def subjects_of(graph: Graph, *methods: str) -> dict[str, Subject]:
    """The graph's subjects that came by one of these methods."""
    iris = dict.fromkeys(sorted(iri for iri in graph.of_type(SUBJECT) if graph.value(iri, METHOD) in methods))
    return {
        iri: Subject(
            graph.value(iri, LABEL),
            sorted({above for above in graph.values(iri, BROADER) if above in iris}),
            graph.value(iri, _NOTATION),
            graph.values(iri, OTHER_LABEL),
            graph.value(iri, _DEFINITION),
        )
        for iri in iris
    }


def add_categories(graph: Graph, names: Iterable[str]) -> list[str]:
    iris = {graph.mint("subject", name.replace(" ", "_")): name for name in names}
    for iri, name in iris.items():
        add_subject(graph, iri, Subject(name), "category")
    return list(iris)


def place_category(graph: Graph, name: str, broader: Iterable[str]) -> None:
    [iri] = add_categories(graph, [name])
    graph.link(iri, BROADER, *(above for above in add_categories(graph, broader) if above != iri))


def assign(
    graph: Graph, document: str, subjects: Iterable[str], method: str, score: float | None = None
) -> None:
    """A link that the graph has, as somebody added it, is left as theirs."""
    for subject in subjects:
        if subject not in graph.values(document, ABOUT):
            graph.claim((document, ABOUT, subject), method, score)


def link_top_subjects(graph: Graph) -> None:
    graph.unsay(graph.domain, SKOS + "hasTopConcept")
    for iri in graph.of_type(SUBJECT):
        graph.unsay(iri, TOP_OF)
        if not graph.value(iri, BROADER):
            graph.link(iri, TOP_OF, graph.domain)

"""Writes a source's local ontology."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from mediator.modeling.bootstrap.turtle import Document, block, string
from mediator.modeling.bootstrap.vocabulary import Concept, Vocabulary
from mediator.sources.inventory import Relation

TYPES = {"class": "owl:Class", "attribute": "owl:DatatypeProperty", "relation": "owl:ObjectProperty"}
_MAY_HAVE = "https://schema.org/domainIncludes"


def description(concept: Concept, document: Document) -> Iterator[str]:
    texts = {"rdfs:label": concept.label, "rdfs:comment": concept.comment, "skos:notation": concept.stored}
    yield from (f"{predicate} {string(text)}" for predicate, text in texts.items() if text)
    if concept.domain:
        yield f"rdfs:domain {document.name(concept.domain)} ; rdfs:range {document.name(concept.range)}"


def ontology_text(
    source: str, relations: Sequence[Relation], vocabulary: Vocabulary, prefixes: Mapping[str, str]
) -> str:
    document = Document(prefixes, ("owl", "rdfs", "skos", "xsd"))

    def blocks() -> Iterator[str]:
        yield f"<{vocabulary.namespace(source).rstrip('#')}> a owl:Ontology .\n"
        owners = defaultdict(list)
        for relation in relations:
            for concept in vocabulary.concepts(relation):
                owners[concept].append(relation)
        for concept, own in owners.items():
            lines = list(description(concept, document))
            if concept.kind == "class" and own[0].broader:
                lines.append(f"rdfs:subClassOf {document.name(vocabulary.classes[own[0].broader].iri)}")
            elif concept.kind != "class" and not concept.domain:
                lines += (f"{document.name(_MAY_HAVE)} {document.name(x.name)}" for x in own)
            yield block(f"{document.name(concept.iri)} a {TYPES[concept.kind]} ;", lines)

    about = f"The classes and properties of the source '{source}'. skos:notation is the name that it stores."
    return document.text(about, blocks())

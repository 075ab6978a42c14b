"""Whether examples fit the graph: the whole one for `check`, and the part that a user may see."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from mediator.errors import suggest
from mediator.execute.check import Finding
from mediator.execute.outline import Outline
from mediator.sparql.algebra import Query, Service, Triple
from mediator.terms.term import Term, iri
from mediator.terms.vocabulary import OWL, RDF, RDF_TYPE, RDFS, STRING
from nl_frontend.index import Index
from nl_frontend.teaching.algebra import within
from nl_frontend.teaching.file import Example, read_lessons
from nl_frontend.words import words_of


def check_examples(path: Path, outline: Outline) -> Iterator[Finding]:
    known = {*outline.classes, *outline.wording}
    for each in outline.properties:
        known |= {each.iri, *(role.property for role in each.implies)}
    first: dict[tuple[str, ...], Example] = {}
    for example in read_lessons(path).examples:
        earlier = first.setdefault(words_of(example.question.text), example)
        if earlier.query != example.query:
            cause = f"line {earlier.question.place.line} has the same question with another query"
            yield Finding("warning", str(example.question.error(cause)))
        for name in dict.fromkeys(_names(example.query)):
            if name not in known and not name.startswith((RDF, RDFS, OWL)):
                cause = f"no class or property is <{name}>{suggest(name, sorted(known))}"
                yield Finding("error", str(example.source.error(cause)))


def visible(examples: Sequence[Example], index: Index) -> list[Example]:
    """Those whose names and texts are all in the index, since replies show them."""
    known = {RDF_TYPE, *index.wording}
    known |= {term.text for values in index.stored.values() for terms in values.values() for term in terms}
    return [
        example
        for example in examples
        if all(
            x.text in known for x in within(example.query, Term) if x.is_iri or x.language or x.kind == STRING
        )
    ]


def _names(query: Query) -> Iterator[str]:
    elsewhere = {triple for service in within(query, Service) for triple in within(service, Triple)}
    for triple in within(query, Triple):
        if triple not in elsewhere:
            yield from (term.text for term in within(triple.predicate, Term))
            if triple.predicate == iri(RDF_TYPE) and isinstance(triple.object, Term):
                yield triple.object.text

"""The endpoint described in RDF: the SPARQL 1.1 service description, and VoID."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

import pyarrow as pa
from aiohttp import web

from mediator.config import Config
from mediator.results.formats import GRAPH_FORMATS, SOLUTION_FORMATS, writer_for
from mediator.server import protocol
from mediator.server.delivery import whole
from mediator.server.negotiation import negotiate
from mediator.server.schema import Schema, namespace_of
from mediator.terms.columns import TermBatch, TermColumn
from mediator.terms.term import BLANK, Term, iri, literal
from mediator.terms.vocabulary import DCTERMS, RDF_TYPE

VOID_PATH = "/.well-known/void"
SD = "http://www.w3.org/ns/sparql-service-description#"
FORMATS = "http://www.w3.org/ns/formats/"
VOID = "http://rdfs.org/ns/void#"
VOID_EXT = "http://ldf.fi/void-ext#"
FOAF = "http://xmlns.com/foaf/0.1/"

Fact: TypeAlias = tuple[Term | str, str, Term | str]
"""A plain text is an IRI."""


def describe_service(request: web.BaseRequest, config: Config) -> web.Response:
    url = protocol.endpoint_url(request)
    facts = [
        (RDF_TYPE, SD + "Service"),
        (SD + "endpoint", url),
        (SD + "supportedLanguage", SD + "SPARQL11Query"),
        *((SD + "resultFormat", FORMATS + each.iri) for each in SOLUTION_FORMATS + GRAPH_FORMATS if each.iri),
        (SD + "defaultDataset", _void_url(url) + "#dataset"),
    ]
    if config.server.services:
        facts.append((SD + "feature", SD + "BasicFederatedQuery"))
    return _document(request, ((url, *fact) for fact in facts), sd=SD, formats=FORMATS)


def describe_dataset(request: web.BaseRequest, schema: Schema) -> web.Response:
    """It has no counts: the data is live, and federation engines would take an estimate for a fact."""
    prefixes = {"void": VOID, "void-ext": VOID_EXT, "sd": SD, "dcterms": DCTERMS, "foaf": FOAF}
    return _document(request, _dataset(protocol.endpoint_url(request), schema), **schema.prefixes | prefixes)


def _void_url(endpoint: str) -> str:
    return endpoint.removesuffix("/sparql") + VOID_PATH


def _dataset(endpoint: str, schema: Schema) -> Iterator[Fact]:
    document = _void_url(endpoint)
    dataset = document + "#dataset"
    yield document, RDF_TYPE, VOID + "DatasetDescription"
    yield document, FOAF + "primaryTopic", dataset
    yield from ((dataset, RDF_TYPE, kind) for kind in (VOID + "Dataset", SD + "Dataset"))
    yield dataset, VOID + "sparqlEndpoint", endpoint
    for name, text in (("title", schema.title), ("description", schema.description)):
        if text:
            yield dataset, DCTERMS + name, literal(text)
    classes = [each for each in schema.classes if each.name]
    namespaces = {namespace_of(name) for name in (*(x.iri for x in classes), *schema.properties)}
    for namespace in sorted(namespaces - {""}):
        yield dataset, VOID + "vocabulary", namespace.removesuffix("#")

    made = 0

    def partition(whole: Term | str, kind: str, by: str, name: str) -> tuple[Term, list[Fact]]:
        nonlocal made
        part = Term(BLANK, str(made := made + 1))
        return part, [(whole, kind + "Partition", part), (part, by, name)]

    for name in schema.properties:
        yield from partition(dataset, VOID + "property", VOID + "property", name)[1]
    named = {each.iri for each in classes}
    for each in classes:
        members, facts = partition(dataset, VOID + "class", VOID + "class", each.iri)
        yield from facts
        if each.namespace:
            yield members, VOID + "uriSpace", literal(each.namespace)
        for own in each.properties:
            values, facts = partition(members, VOID + "property", VOID + "property", own.iri)
            yield from facts
            if own.object in named:
                yield from partition(values, VOID + "class", VOID + "class", own.object)[1]
            for datatype in own.datatypes:
                yield from partition(values, VOID_EXT + "datatype", VOID_EXT + "datatype", datatype)[1]


def _document(request: web.BaseRequest, facts: Iterable[Fact], /, **prefixes: str) -> web.Response:
    # Clients probe with whatever Accept header their queries have, so none is refused.
    format, content_type = negotiate(protocol.accept(request) + ",*/*;q=0.001", "DESCRIBE")
    triples = [[iri(node) if isinstance(node, str) else node for node in fact] for fact in facts]
    columns = [
        TermColumn(pa.array([x.kind for x in terms]), pa.array([x.text for x in terms]))
        for terms in zip(*triples, strict=True)
    ]
    writer = writer_for(format, "DESCRIBE", ("s", "p", "o"), tuple(prefixes.items()))
    rows = writer.rows(TermBatch(columns, len(triples)), 0)
    return whole(b"".join([writer.head, rows, writer.tail(len(triples))]), content_type)

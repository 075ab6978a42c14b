"""The SPARQL 1.1 service description."""

import pyarrow as pa

from mediator.config import Config
from mediator.results.formats import GRAPH_FORMATS, SOLUTION_FORMATS, Format, writer_for
from mediator.terms.columns import TermBatch, TermColumn
from mediator.terms.term import IRI
from mediator.terms.vocabulary import RDF_TYPE

SD = "http://www.w3.org/ns/sparql-service-description#"
FORMATS = "http://www.w3.org/ns/formats/"


def describe_service(config: Config, url: str, format: Format) -> bytes:
    facts = [
        (RDF_TYPE, SD + "Service"),
        (SD + "endpoint", url),
        (SD + "supportedLanguage", SD + "SPARQL11Query"),
        *((SD + "resultFormat", FORMATS + each.iri) for each in SOLUTION_FORMATS + GRAPH_FORMATS if each.iri),
    ]
    if config.server.services:
        facts.append((SD + "feature", SD + "BasicFederatedQuery"))
    columns = ([url] * len(facts), *zip(*facts, strict=True))
    batch = TermBatch([TermColumn(IRI, pa.array(iris, pa.string())) for iris in columns], len(facts))
    writer = writer_for(format, "DESCRIBE", ("s", "p", "o"), (("sd", SD), ("formats", FORMATS)))
    return b"".join([writer.head, writer.rows(batch, 0), writer.tail(batch.rows)])

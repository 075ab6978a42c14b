"""Facts from samples of the data, where it names its own classes and properties, as RDF does."""

from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Sequence

from mediator.execute.check.sampling import SAMPLE, Sampler
from mediator.execute.outline.facts import Membership, Statement
from mediator.mapping.model import Rule
from mediator.terms.term import IRI
from mediator.terms.vocabulary import OWL, RDF, RDF_TYPE, RDFS

MOST_CLASSES = 300
_MOST_TRIPLES = 1_000_000

_CLASSES = f"""SELECT ?class (COUNT(*) AS ?n)
{{ {{ SELECT ?class {{ [] a ?class }} LIMIT {_MOST_TRIPLES} }} FILTER isIRI(?class) }}
GROUP BY ?class ORDER BY DESC(?n) ?class LIMIT {MOST_CLASSES}"""
_PROPERTIES = """SELECT ?p ?kind ?class ?x (COUNT(*) AS ?n) {{
  {{ SELECT ?x {{ ?x a <{cls}> }} LIMIT {sample} }}
  ?x ?p ?value FILTER (?p != <{type}>)
  OPTIONAL {{ ?value a ?class }}
  BIND (IF(!isLiteral(?value), "{iri}",
        IF(LANG(?value) = "", STR(DATATYPE(?value)), CONCAT("@", LANG(?value)))) AS ?kind)
}} GROUP BY ?p ?kind ?class ?x"""


async def sampled_facts(
    rules: Sequence[Rule], everything: Sequence[Rule], sampler: Sampler
) -> AsyncIterator[Membership | Statement]:
    """Of the classes that `rules`, of one source, give. Here each class is a family of its own."""
    table = rules[0].table
    for cls, size in await sampler.texts(rules, _CLASSES):
        if not cls or not size or cls.startswith((RDF, RDFS, OWL)):
            continue
        yield Membership(cls, cls, table, float(size))
        query = _PROPERTIES.format(cls=cls, sample=SAMPLE, type=RDF_TYPE, iri=IRI)
        counts: dict[tuple[str, str, str | None], Counter[str | None]] = defaultdict(Counter)
        for name, kind, target, _, count in await sampler.texts(everything, query):
            counts[name or "", kind or "", target][count] += 1
        for (name, kind, target), seen in counts.items():
            family = (target or IRI) if kind == IRI else None
            yield Statement(cls, name, family, kind, table, float(size), many=set(seen) != {"1"})

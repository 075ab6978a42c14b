"""Facts from samples of the data, where it names its own classes and properties, as RDF does."""

import re
from collections.abc import AsyncIterator, Sequence

from mediator.execute.check.sampling import Sampler
from mediator.execute.outline.facts import Membership, Statement
from mediator.execute.outline.model import Template
from mediator.mapping.model import Rule
from mediator.mapping.ontology import Role
from mediator.terms.term import IRI
from mediator.terms.vocabulary import OWL, RDF, RDF_TYPE, RDFS

MOST_CLASSES = 300
_SAMPLED_MEMBERS = 1000
_MOST_TRIPLES = 1_000_000

_CLASSES = f"""SELECT ?class (COUNT(*) AS ?n) (SAMPLE(?x) AS ?example)
{{ {{ SELECT ?x ?class {{ ?x a ?class }} LIMIT {_MOST_TRIPLES} }} FILTER isIRI(?class) }}
GROUP BY ?class ORDER BY DESC(?n) ?class LIMIT {MOST_CLASSES}"""
_PROPERTIES = """SELECT ?p ?kind ?class (COUNT(*) > COUNT(DISTINCT ?x) AS ?many) {{
  {{ SELECT ?x {{ ?x a <{cls}> }} LIMIT {sample} }}
  ?x ?p ?value FILTER (?p != <{type}>)
  OPTIONAL {{ ?value a ?class }}
  BIND (IF(!isLiteral(?value), "{iri}",
        IF(LANG(?value) = "", STR(DATATYPE(?value)), CONCAT("@", LANG(?value)))) AS ?kind)
}} GROUP BY ?p ?kind ?class ORDER BY ?p ?kind ?class"""


def untyped_templates(facts: Sequence[Membership | Statement]) -> set[Template]:
    """Those that mappings link to or describe, but give no class."""
    used = {family for x in facts if isinstance(x, Statement) for family in (x.family, x.target)}
    used -= {x.family for x in facts if isinstance(x, Membership)}
    return {family for family in used if isinstance(family, Template)}


async def sampled_facts(
    rules: Sequence[Rule], everything: Sequence[Rule], templates: set[Template], sampler: Sampler
) -> AsyncIterator[Membership | Statement]:
    """Of the classes that `rules`, of one source, give. Here each class is a family of its own."""
    table, ontology = rules[0].table, sampler.graph.ontology
    for cls, size, example in await sampler.texts(rules, _CLASSES):
        if not cls or not size or cls.startswith((RDF, RDFS, OWL)):
            continue
        yield Membership(cls, cls, table, float(size))
        for template in templates:
            if re.fullmatch("".join(re.escape(piece) or "[^/]+" for piece in template.pieces), example or ""):
                yield Membership(template, cls, table, 0)
        query = _PROPERTIES.format(cls=cls, sample=_SAMPLED_MEMBERS, type=RDF_TYPE, iri=IRI)
        rows = await sampler.texts(everything, query)
        for name, kind, target, many in rows:
            assert name and kind
            # The values have all their superclasses too, and the declared range says which is meant.
            declared = ontology.superclasses(Role(name, True)) & {row[2] for row in rows if row[0] == name}
            if declared and target != max(sorted(declared), key=lambda x: len(ontology.superclasses(x))):
                continue
            family = (target or IRI) if kind == IRI else None
            yield Statement(cls, name, family, kind, table, float(size), many=many == "true")

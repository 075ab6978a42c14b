"""What can be told from the mappings, the ontology and the catalogues alone."""

from collections import Counter
from collections.abc import Iterator, Sequence

from mediator.errors import suggest
from mediator.execute.check.finding import Finding
from mediator.mapping.model import Rule
from mediator.plan.recipes import ANY
from mediator.plan.unfold.graph import VirtualGraph
from mediator.plan.unfold.mapped import instantiate
from mediator.terms import vocabulary as v
from mediator.terms.term import BLANK, IRI, Term


def _fits(kind: str, declared: str) -> bool:
    narrower = kind in v.INTEGER_RANGES and (declared == v.DECIMAL or declared in v.INTEGER_RANGES)
    return kind == declared or narrower or not declared.startswith(v.XSD)


def _namespace(name: str) -> str:
    return name[: max(name.rfind("#"), name.rfind("/")) + 1]


def check_vocabulary(rules: Sequence[Rule], graph: VirtualGraph) -> Iterator[Finding]:
    ontology = graph.ontology
    described = {subject.text for subject, _, _ in ontology.triples}
    # Terms of vocabularies that the ontology only borrows from are not its to declare.
    namespaces = set(map(_namespace, described))
    reported: set[str] = set()
    for rule in rules:
        if not isinstance(rule.predicate, Term):
            continue
        name, what, known = rule.predicate.text, "property", ontology.properties
        if name == v.RDF_TYPE and isinstance(rule.object, Term):
            name, what, known = rule.object.text, "class", ontology.classes
        if _namespace(name) in namespaces and not (name in known or name in described or name in reported):
            reported.add(name)
            yield Finding(
                "warning", f"{rule.origin}: the ontology has no {what} <{name}>{suggest(name, known)}"
            )
        if what == "class" or (made := instantiate(rule, graph.schema).object).kind == ANY:
            continue
        if name in (ontology.data_properties if made.kind in (IRI, BLANK) else ontology.object_properties):
            given = "resources" if made.kind in (IRI, BLANK) else "literals"
            yield Finding(
                "warning", f"{rule.origin}: <{name}> is given {given}, which the ontology rules out"
            )
        elif made.kind.startswith(v.XSD) and not _fits(made.kind, declared := ontology.ranges.get(name, "")):
            yield Finding(
                "warning", f"{rule.origin}: <{name}> is given <{made.kind}>, but its range is <{declared}>"
            )


def check_keys(rules: Sequence[Rule], graph: VirtualGraph) -> Iterator[Finding]:
    tables = (graph.schema.tables[rule.table] for rule in rules if rule.table.name)
    for table, count in Counter(tables).items():
        if count > 2 and not any(part.keys for part in (table.opened.tables if table.opened else (table,))):
            yield Finding(
                "note",
                f"source '{table.source}': {table.name} has no unique key, so a query reads it once for each "
                f"property; if it has one, name it in sources.{table.source}.keys",
            )

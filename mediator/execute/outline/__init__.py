"""The graph's classes and properties, told from the mappings, the catalogues and the ontology."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from mediator.config.model import EVERYTHING
from mediator.errors import LimitError, SourceError
from mediator.execute.check.sampling import Sampler
from mediator.execute.engine import Engine
from mediator.execute.loading import ONTOLOGY
from mediator.execute.outline.facts import Membership, Statement, facts_of, is_fixed
from mediator.execute.outline.model import UNNAMED, ClassOutline, Outline, PropertyOutline, Wording
from mediator.execute.outline.owners import Owners
from mediator.execute.outline.properties import inherited, stated
from mediator.execute.outline.sampling import sampled_facts, untyped_templates
from mediator.mapping.model import Rule
from mediator.mapping.ontology import Ontology
from mediator.terms.term import Term
from mediator.terms.vocabulary import RDFS, SKOS

__all__ = ["ClassOutline", "Outline", "PropertyOutline", "Wording", "outline"]

_OBO = "http://www.geneontology.org/formats/oboInOwl#"
_WORDING = (
    (SKOS + "prefLabel", RDFS + "label"),
    (SKOS + "altLabel", SKOS + "hiddenLabel", _OBO + "hasExactSynonym"),
    (RDFS + "comment", SKOS + "definition"),
)


async def outline(engine: Engine, patience: float | None = None) -> Outline:
    """Reads data only where no mapping names the classes and properties.

    With `patience`, a source that fails or takes more seconds is left with what was read of it.
    """
    graph = (await engine.current()).graph
    rules = [rule for rule in graph.rules if rule.table.source != ONTOLOGY]
    open_rules: dict[str, list[Rule]] = defaultdict(list)
    fixed: list[Rule] = []
    for rule in rules:
        mapped = engine.sources[rule.table.source].config.mappings
        (fixed if mapped and is_fixed(rule) else open_rules[rule.table.source]).append(rule)
    sampler = Sampler(engine, graph)
    facts = await asyncio.to_thread(lambda: [fact for rule in fixed for fact in facts_of(rule, graph)])
    templates = untyped_templates(facts)
    unread = []
    for source, own in open_rules.items():
        try:
            async with asyncio.timeout(patience):
                async for fact in sampled_facts(own, rules, templates, sampler):
                    facts.append(fact)
        except (TimeoutError, SourceError, LimitError):
            if patience is None:
                raise
            unread.append(source)
    found = await asyncio.to_thread(_assemble, graph.ontology, facts)
    found = replace(found, partial=engine.grant != EVERYTHING, unread=tuple(unread))
    if engine.grant.has_whole_sources:
        return found
    shown = {*found.classes, *(each.iri for each in found.properties)}
    wording = {name: said for name, said in found.wording.items() if name in shown}
    return replace(found, wording=wording, ranges={x: found.ranges[x] for x in shown & found.ranges.keys()})


def _assemble(ontology: Ontology, facts: Sequence[Membership | Statement]) -> Outline:
    statements = [fact for fact in facts if isinstance(fact, Statement)]
    owners = Owners([fact for fact in facts if isinstance(fact, Membership)], statements, ontology)
    classes = {each.iri: each for each in owners.classes()}
    properties = list(stated(statements, owners, ontology))
    properties += list(inherited(properties, classes, ontology))
    uses = Counter(each.iri for each in properties)
    for each in sorted(properties, key=lambda x: (x.many, uses[x.iri], x.optional), reverse=True):
        if each.subject.startswith(UNNAMED):
            classes[each.subject] = replace(classes[each.subject], witness=each.iri)
    return Outline(classes, tuple(properties), _wording(ontology), ontology.ranges)


def _wording(ontology: Ontology) -> dict[str, Wording]:
    said: dict[str, dict[str, list[Term]]] = defaultdict(lambda: defaultdict(list))
    for subject, predicate, value in ontology.triples:
        if subject.is_iri and value.is_literal:
            said[subject.text][predicate.text].append(value)
    return {
        name: Wording(*(tuple(text for p in predicates for text in texts[p]) for predicates in _WORDING))
        for name, texts in said.items()
    }

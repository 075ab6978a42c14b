"""The classes and properties that a query names and no mapping produces. Such a query is legal, but empty."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from weakref import WeakKeyDictionary

from mediator.execute.engine import Engine
from mediator.mapping.ontology import Concept, Role
from mediator.mapping.rml.vocabulary import local_name
from mediator.plan.unfold.entailment import THING
from mediator.plan.unfold.graph import VirtualGraph
from mediator.results.turtle import prefixed_name
from mediator.sparql import algebra
from mediator.sparql.parser import parse
from mediator.sparql.tree import Part, children
from mediator.terms.term import Term, iri
from mediator.terms.vocabulary import RDF_TYPE

_MOST_NOTICES = 20


@dataclass(frozen=True, slots=True)
class Notice:
    kind: str
    """`class` or `property`."""
    iri: str
    nearest: tuple[str, ...]
    """IRIs of the same kind that are produced, the likeliest first."""
    message: str


async def notices(engine: Engine, text: str, base: str | None = None) -> list[Notice]:
    """Reads no data. Where the data names its own classes or properties, any name may be right."""
    return await asyncio.to_thread(_notices, engine.preparer.graph, text, base or engine.config.base)


def _notices(graph: VirtualGraph, text: str, base: str | None) -> list[Notice]:
    query = parse(text, base)
    produced = _produced(graph)
    unknown = [
        (kind, name)
        for kind, name in dict.fromkeys(_named(query.select))
        if kind in produced and name not in produced[kind]
    ]

    def written(name: str) -> str:
        return prefixed_name(name, query.prefixes) or f"<{name}>"

    found = []
    for kind, name in unknown[:_MOST_NOTICES]:
        nearest = _nearest(name, produced[kind])
        message = f"no mapping produces the {kind} {written(name)}"
        message += f"; did you mean {' or '.join(map(written, nearest))}?" if nearest else ""
        found.append(Notice(kind, name, nearest, message))
    return found


def _named(root: Part) -> Iterator[tuple[str, str]]:
    pending: list[tuple[Part, bool]] = [(root, False)]
    while pending:
        node, in_path = pending.pop()
        if isinstance(node, algebra.Triple):
            if node.predicate == iri(RDF_TYPE) and isinstance(node.object, Term) and node.object.is_iri:
                yield "class", node.object.text
            pending.append((node.predicate, True))
        elif isinstance(node, Term):
            if in_path and node.text != RDF_TYPE:
                yield "property", node.text
        elif not isinstance(node, algebra.Service | algebra.Negated):
            pending += ((child, in_path) for child in reversed(children(node)))


_PRODUCED: WeakKeyDictionary[VirtualGraph, dict[str, frozenset[str]]] = WeakKeyDictionary()


def _produced(graph: VirtualGraph) -> dict[str, frozenset[str]]:
    """By kind, the names that the rules state or the ontology infers. A kind that is open is left out."""
    if graph not in _PRODUCED:
        ontology = graph.ontology
        predicates = {rule.predicate for rule in graph.rules}
        stated = {x.text for x in predicates if isinstance(x, Term)} | ontology.reflexive
        types = {rule.object for rule in graph.rules if rule.predicate == iri(RDF_TYPE)}
        concepts: list[Concept] = [THING, *(x.text for x in types if isinstance(x, Term))]
        concepts += (Role(name, inverse) for name in stated for inverse in (False, True))
        produced = {}
        if all(isinstance(x, Term) for x in predicates):
            produced["property"] = frozenset(x.property for name in stated for x in ontology.superroles(name))
            if all(isinstance(x, Term) for x in types):
                produced["class"] = frozenset().union(*map(ontology.superclasses, concepts))
        _PRODUCED[graph] = produced
    return _PRODUCED[graph]


def _nearest(name: str, known: frozenset[str]) -> tuple[str, ...]:
    """By local name, since a shared namespace would make all names look alike."""
    by_local: dict[str, list[str]] = {}
    for each in sorted(known):
        local = local_name(each).casefold()
        for spelling in {local, local.rpartition(".")[2]}:  # `init` writes Class.property
            by_local.setdefault(spelling, []).append(each)
    close = get_close_matches(local_name(name).casefold()[:100], by_local, n=3, cutoff=0.7)
    return tuple(dict.fromkeys(each for local in close for each in by_local[local]))[:3]

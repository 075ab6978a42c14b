"""How often one source's identifiers are found in another, so that a join which matches nothing is seen."""

from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import replace
from itertools import permutations

from mediator.errors import DataError, DeadlineError, SourceError
from mediator.execute.check.finding import Finding
from mediator.execute.check.sampling import SAMPLE, Sampler
from mediator.mapping.model import Reference, Rule, Template, TermMap, TermSource
from mediator.plan import skeletons
from mediator.plan.layout import Form, cluster, form_of
from mediator.plan.unfold.aliases import canonicalise
from mediator.plan.unfold.graph import VirtualGraph
from mediator.plan.unfold.mapped import instantiate
from mediator.terms.term import Term, iri

_FROM, _TO = iri("urn:x-mediator:from"), iri("urn:x-mediator:to")
_MATCHES = f"""SELECT ?x (EXISTS {{ ?x <{_TO.text}> [] }} AS ?found)
{{ {{ SELECT ?x {{ ?x <{_FROM.text}> [] }} LIMIT {SAMPLE} }} }}"""
_EXAMPLE = f"SELECT ?x {{ ?x <{_TO.text}> [] }} LIMIT 1"


def _listing(rule: Rule, term: TermSource) -> Rule:
    return replace(rule, subject=term, predicate=_FROM, object=_FROM, graph=None, parent=None)


def _key(values: Sequence[TermSource]) -> TermMap:
    """One term for the values of a join condition."""
    parts: list[str | Reference] = []
    for value in values:
        made = value.text if isinstance(value, Term) else value.value
        parts += ", ", *(made.parts if isinstance(made, Template) else [made])
    return TermMap(Template(tuple(parts[1:])), "blank")


def _shared_identifiers(
    rules: Sequence[Rule], graph: VirtualGraph
) -> Iterator[tuple[str, list[Rule], list[Rule]]]:
    terms = ((rule, term) for rule in rules for term in (rule.subject, None if rule.parent else rule.object))
    listings = dict.fromkeys(
        _listing(x, term) for x, term in terms if isinstance(term, TermMap) and term.term_type != "literal"
    )
    by_form: dict[Form, list[Rule]] = {}
    for listing in listings:
        for quads in canonicalise(instantiate(listing, graph.schema), graph):
            # IRIs that are whole values of a column could meet any other, so they tell of no intended join.
            if skeletons.prefix(quads.subject.skeleton):
                by_form.setdefault(form_of(quads.subject), []).append(listing)
    for forms in cluster(by_form):
        by_source: dict[str, list[Rule]] = {}
        for listing in (listing for form in forms for listing in by_form[form]):
            by_source.setdefault(listing.table.source, []).append(listing)
        name = "".join(piece if isinstance(piece, str) else "{}" for piece in forms[0].skeleton)
        yield from ((f"<{name}>", ours, theirs) for ours, theirs in permutations(by_source.values(), 2))


def _join_conditions(rules: Sequence[Rule]) -> Iterator[tuple[str, list[Rule], list[Rule]]]:
    for rule in rules:
        if (parent := rule.parent) and parent.on and parent.table.source != rule.table.source:
            ours, theirs = map(_key, zip(*parent.on, strict=True))
            other = replace(rule, table=parent.table, conditions=parent.conditions)
            yield rule.origin, [_listing(rule, ours)], [_listing(other, theirs)]


async def check_joins(rules: Sequence[Rule], sampler: Sampler) -> AsyncIterator[Finding]:
    for name, ours, theirs in (*_shared_identifiers(rules, sampler.graph), *_join_conditions(rules)):
        both = [*ours, *(replace(rule, predicate=_TO) for rule in theirs), *sampler.graph.aliases]
        here, there = ours[0].table.source, theirs[0].table.source
        try:
            if not (rows := await sampler.texts(both, _MATCHES)):
                continue
            found = sum(flag == "true" for _, flag in rows)
            rate = found / len(rows)
            message = f"{name}: {found} of {len(rows)} sampled in '{here}' are in '{there}' ({rate:.0%})"
            if not found and (examples := await sampler.texts(both, _EXAMPLE)):
                message += f"; the one has {rows[0][0]!r}, and the other {examples[0][0]!r}"
            yield Finding("note" if found else "warning", message)
        except (SourceError, DeadlineError, DataError) as error:
            yield Finding("warning", f"{name}: the join of '{here}' with '{there}' was not sampled: {error}")

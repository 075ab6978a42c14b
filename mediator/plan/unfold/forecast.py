"""Counts the branches that unfolding would make, at a hundredth of the cost, to refuse too many at once.

What one pattern tells of a variable narrows the next, as in unfolding. Where that can't be foreseen, the
count errs low, and unfolding's own count has the last word.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

from mediator.plan.parameters import Const, Param
from mediator.plan.unfold.basic import EVERY_GRAPH, names_in, needed
from mediator.plan.unfold.context import Context
from mediator.plan.unfold.exists import tests_within
from mediator.plan.unfold.graph import DEFAULT_GRAPH_IRI
from mediator.plan.unfold.paths import spelt_out, steps_of
from mediator.plan.unfold.ways import Starts, start_of_term
from mediator.sparql import algebra as a
from mediator.terms.term import IRI, Term

Known: TypeAlias = dict[a.Variable, Starts]

_DEFAULT = start_of_term(*DEFAULT_GRAPH_IRI)


def forecast(pattern: a.Pattern, context: Context, known: Known) -> Known:
    """Adds the pattern's branches to `context.work`. Gives what is known of its solutions."""
    match pattern:
        case a.Basic(triples):
            return _triples([step for x in triples for step in steps_of(x, context)], context, known)
        case a.Join(parts):
            for part in sorted(parts, key=lambda part: not isinstance(part, a.Values)):
                known = forecast(part, context, known)
        case a.Union(parts) if parts:
            arms = [forecast(part, context, known) for part in parts]
            shared = set(arms[0]).intersection(*arms)
            return {v: frozenset().union(*{arm[v] for arm in arms}) for v in shared}
        case a.LeftJoin(left, right, condition):
            known = forecast(left, context, known)
            _tests(condition, context, forecast(right, context, known))
        case a.Minus(left, right):
            forecast(right, context, known := forecast(left, context, known))
        case a.Filter(inner, condition):
            _tests(condition, context, known := forecast(inner, context, known))
        case a.Extend(inner, variable, expression):
            _tests(expression, context, known := forecast(inner, context, known))
            return known | {variable: _starts(expression, context, known) or frozenset()}
        case a.Values(variables, (row,)):
            cells = zip(variables, row, strict=True)
            return known | {v: starts for v, cell in cells if (starts := _starts(cell, context, known))}
        case a.Graph(name, inner):
            return forecast(inner, replace(context, graph=name), known)
        case a.Group(inner, keys):
            return known | _only(keys, forecast(inner, context, {}))
        case a.Select(inner, variables):
            return known | _only(variables, forecast(inner, context, _only(variables, known)))
    return known


def _only(variables: Sequence[a.Variable], known: Known) -> Known:
    return {v: known[v] for v in variables if v in known}


def _tests(expression: a.Expression | None, context: Context, known: Known) -> None:
    for test in tests_within(expression) if expression else ():
        forecast(test.pattern, context, known)


def _starts(node: object, context: Context, known: Known) -> Starts | None:
    """No plan depends on a forecast, so it reads a constant and leaves no guard."""
    if isinstance(node, Term | a.Slot):
        recipe = context.constants.recipe(node)
        assert isinstance(recipe.value, Const | Param)
        return frozenset([start_of_term(recipe.kind, context.constants.arguments.value(recipe.value))])
    return known.get(node) if isinstance(node, a.Variable) else None


def _graphs(context: Context, known: Known) -> Starts | None:
    graph, dataset = context.graph, context.dataset
    if dataset and not isinstance(graph, Term):
        return frozenset(start_of_term(IRI, x) for x in (dataset.named if graph else dataset.default))
    return _starts(graph or DEFAULT_GRAPH_IRI, context, known)


def _triples(triples: Sequence[a.Triple], context: Context, known: Known) -> Known:
    known = dict(known)
    plain = [x for x in triples if isinstance(x.predicate, a.Variable | Term)]
    for triple in needed(plain, context):
        nodes = triple.subject, triple.predicate, triple.object
        found = _ways(triple, context, known)
        context.work.count(len(found))
        known |= {v: frozenset(x[n] for x in found) for n, v in enumerate(nodes) if isinstance(v, a.Variable)}
    for triple in triples:
        if isinstance(triple.predicate, a.Repeat):
            _repeat(triple, triple.predicate, context, known)
        elif not isinstance(triple.predicate, a.Variable | Term):
            known = forecast(spelt_out(triple, context), context, known)
    return known


def _ways(triple: a.Triple, context: Context, known: Known) -> list[tuple[str, ...]]:
    name, cls, _ = names_in(triple, context)
    wanted = [_starts(x, context, known) for x in (triple.subject, triple.predicate, triple.object)]
    found = context.virtual.ways(name, cls).meeting([*wanted, _graphs(context, known)])
    return found if context.graph in (None, EVERY_GRAPH) else [x for x in found if x[3] != _DEFAULT]


def _repeat(triple: a.Triple, path: a.Repeat, context: Context, known: Known) -> None:
    """Its edges are read whatever is known. With no step and no anchor, it is every node at either end."""
    fresh = context.fresh
    steps = [a.Triple(fresh(), path.path, fresh())]
    ends = triple.subject, triple.object
    if path.modifier != "+" and all(isinstance(x, a.Variable) and x not in known for x in ends):
        steps += (a.Triple(fresh(), fresh(), fresh()) for _ in ends)
    forecast(a.Basic(tuple(steps)), context, {})

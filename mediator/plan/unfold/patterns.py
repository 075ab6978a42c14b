"""The algebra becomes branches."""

from dataclasses import replace

from mediator.plan.branches import EMPTY_SOLUTION, Branch, compatible
from mediator.plan.recipes import Binding
from mediator.plan.unfold.context import Context
from mediator.plan.unfold.exists import apply_filter, evaluate
from mediator.plan.unfold.joins import Factor, join_all, summary
from mediator.plan.unfold.leaves import active_graphs, unfold_service, unfold_values
from mediator.plan.unfold.modifiers import computed_once, unfold_group, unfold_select
from mediator.plan.unfold.optional import unfold_minus, unfold_optional
from mediator.plan.unfold.paths import unfold_triples
from mediator.sparql import algebra as a


def unfold(pattern: a.Pattern, context: Context) -> Factor:
    match pattern:
        case a.Join(parts):
            return _join(parts, context)
        case a.Union(parts):
            return [branch for part in parts for branch in unfold(part, context)]
        case a.LeftJoin():
            return unfold_optional(pattern, context)
        case a.Minus():
            return unfold_minus(pattern, context)
        case a.Filter(inner, condition):
            return apply_filter(unfold(inner, context), condition, context)
        case a.Extend(inner, variable, expression):
            evaluated = (evaluate(branch, [expression], context) for branch in unfold(inner, context))
            return [x for branch, (value,) in evaluated for x in _assign(branch, variable, value)]
        case a.Group():
            return unfold_group(pattern, context)
    branches = _leaf(pattern, context)
    matches_triples = isinstance(pattern, a.Select) or (isinstance(pattern, a.Basic) and pattern.triples)
    if context.graph is not None and not matches_triples:
        branches = join_all([branches, active_graphs(context)])
    return join_all([[context.seed()], branches]) if context.seed else branches


def _leaf(pattern: a.Basic | a.Values | a.Service | a.Select | a.Graph, context: Context) -> Factor:
    match pattern:
        case a.Basic(triples):
            return unfold_triples(triples, context) if triples else [EMPTY_SOLUTION]
        case a.Values():
            return unfold_values(pattern, context)
        case a.Service():
            return unfold_service(pattern, context)
        case a.Select():
            return list(map(computed_once, unfold_select(pattern, context)))
        case a.Graph(a.Variable() as variable, inner):
            # The pattern may use the variable itself, so the graph's name is kept apart until the end.
            name = context.fresh()
            known = (
                {**context.known, name: context.known[variable]}
                if variable in context.known
                else context.known
            )
            branches = unfold(inner, replace(context, graph=name, known=known))
            named = ((b.project(v for v in b.bindings if v != name), b[name]) for b in branches)
            return [x for branch, value in named for x in _assign(branch, variable, value)]
        case a.Graph(name, inner):
            return unfold(inner, replace(context, graph=name))


def _assign(branch: Branch, variable: a.Variable, value: Binding) -> Factor:
    """Where the variable is already bound, as it can be in GRAPH or EXISTS, the two must agree."""
    agree, bindings = compatible(branch.bindings, {variable: value} if value.recipes else {})
    return Branch(branch.node, bindings).where(agree)


def _join(parts: tuple[a.Pattern, ...], context: Context) -> Factor:
    known = dict(context.known)
    factors = []
    for part in sorted(parts, key=lambda part: not isinstance(part, a.Values)):
        factors.append(unfold(part, context.knowing(dict(known))))
        known.update(summary(factors[-1]))
    return join_all(factors)

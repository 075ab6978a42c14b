"""Grouping, and the modifiers of a SELECT."""

from dataclasses import replace

from mediator.plan import nodes
from mediator.plan import scalars as s
from mediator.plan.branches import Branch, collapse, grouping
from mediator.plan.expressions.aggregates import Aggregator
from mediator.plan.expressions.ordering import sort_keys
from mediator.plan.nodes import SortKey
from mediator.plan.parameters import Const, Fixed
from mediator.plan.recipes import Binding, Recipe
from mediator.plan.rewrite.push_slices import end_of
from mediator.plan.rewrite.remove_duplicates import remove_duplicates
from mediator.plan.scalars import TRUE, Column, Op, Scalar
from mediator.plan.unfold.context import Context
from mediator.plan.unfold.exists import evaluate
from mediator.plan.unfold.joins import Factor, join_all
from mediator.sparql import algebra as a
from mediator.sparql.scope import mentioned
from mediator.terms.types import BOOL, INT


def unfold_group(group: a.Group, context: Context) -> Factor:
    branches = context.knowing({}).unfold(group.pattern)
    keys = [*group.keys, *context.graph_variables]
    result = (
        [_group(collapse(branches, canonical=True), keys, group, context)] if branches or not keys else []
    )
    if keys and not group.keys:
        empty = context.knowing({}).unfold(a.Filter(a.Basic(()), a.Call("!", (a.Exists(group.pattern),))))
        result += join_all([empty, [_group(collapse([]), [], group, context)]])
    return result


def _group(branch: Branch, variables: list[a.Variable], group: a.Group, context: Context) -> Branch:
    arguments = [call.argument for _, call in group.aggregates if call.argument is not None]
    branch, values = evaluate(branch, arguments, context)
    keys, bindings = grouping(branch, variables)
    aggregator = Aggregator(may_be_empty=not variables)
    results = {}
    for variable, call in group.aggregates:
        if call.argument is not None:
            results[variable] = aggregator.aggregate(call, values.pop(0))
        else:
            visible = [binding for v, binding in branch.bindings.items() if not v.hidden]
            results[variable] = aggregator.count(visible, TRUE, call.distinct)
    rows = aggregator.rows() if not keys else None
    node: nodes.Node = nodes.Group(branch.node, keys, {column: x for x, column in aggregator.columns.items()})
    if rows and variables:  # constant keys make one group, but none of no rows
        node = nodes.select([node], [s.not_(s.same(rows, Const(0, INT)))])
    return Branch(node, bindings).bind(results)


def computed_once(branch: Branch) -> Branch:
    """Gives columns to what a subquery makes of its aggregates, which a join would compute for each match."""
    if not any(isinstance(part, nodes.Group) and part.aggregates for part in nodes.flatten(branch.node)[0]):
        return branch
    computed: dict[Scalar, Column] = {}

    def stored(recipe: Recipe) -> Recipe:
        if not isinstance(recipe.value, Op) or not recipe.value.type.is_number:
            return recipe
        return replace(recipe, value=computed.setdefault(recipe.value, Column(recipe.value.type)))

    bindings = {v: Binding(tuple(map(stored, x.recipes)), x.certain) for v, x in branch.bindings.items()}
    return (
        Branch(nodes.Extend(branch.node, {y: x for x, y in computed.items()}), bindings)
        if computed
        else branch
    )


def _order(branch: Branch, select: a.Select, context: Context) -> tuple[Branch, tuple[SortKey, ...]]:
    branch, values = evaluate(branch, [key.expression for key in select.order], context)
    pairs = zip(select.order, values, strict=True)
    return branch, tuple(key for given, value in pairs for key in sort_keys(value, given.descending))


def _distinct_in_order(branch: Branch, order: tuple[SortKey, ...]) -> tuple[Branch, tuple[SortKey, ...]]:
    """Each solution at its first place, for an order that depends on more than the solution."""
    keys, bindings = grouping(branch, branch.bindings)
    if not keys or not order:
        return remove_duplicates([branch])[0], ()
    numbered = nodes.Number(branch.node, order, Column(INT))
    first = {(place := Column(INT)): nodes.Aggregate("MIN", numbered.position, INT)}
    return Branch(nodes.Group(numbered, keys, first), bindings), (SortKey(place, False, False),)


def window(select: a.Select, context: Context) -> tuple[Fixed | None, Fixed | None]:
    """The offset and the limit."""
    count = context.constants.count
    return count(select.offset) if select.offset else None, None if select.limit is None else count(
        select.limit
    )


def unfold_select(select: a.Select, context: Context, *, outermost: bool = False) -> Factor:
    offset, limit = window(select, context)
    variables = list(dict.fromkeys([*select.variables, *context.graph_variables]))
    sliced = offset or limit
    known = {} if sliced else {v: binding for v, binding in context.known.items() if v in variables}
    context = replace(context, known=known, seed=None)
    branches = context.unfold(select.pattern)
    ordered = select.order and (sliced or outermost)
    on_projection = all(mentioned(key.expression) <= set(variables) for key in select.order)
    if not ordered or on_projection:
        branches = [branch.project(variables) for branch in branches]
        branches = remove_duplicates(branches) if select.distinct else branches
    if not branches or not (ordered or sliced):
        return branches
    branch, order = _order(collapse(branches), select, context) if ordered else (collapse(branches), ())
    branch = branch.project(variables)
    if select.distinct and ordered and not on_projection:
        branch, order = _distinct_in_order(branch, order)
    if not (graph := context.graph_variables):
        return [
            Branch(
                nodes.Slice(branch.node, order, offset, limit) if order or sliced else branch.node,
                branch.bindings,
            )
        ]
    numbered = nodes.Number(branch.node, order, Column(INT), tuple(grouping(branch, graph)[0].values()))
    bounds = [Op("<", (offset, numbered.position), BOOL)] if offset else []
    bounds += [Op("<=", (numbered.position, end_of(offset, limit)), BOOL)] if limit else []
    return [Branch(nodes.select([numbered], bounds), branch.bindings)]

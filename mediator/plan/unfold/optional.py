"""OPTIONAL and MINUS."""

from mediator.plan import scalars as s
from mediator.plan.branches import Branch, collapse, compatible, split_on_bound
from mediator.plan.expressions.compiler import Compiler
from mediator.plan.nodes import Exists, Extend, LeftJoin, Node
from mediator.plan.recipes import Binding
from mediator.plan.rewrite.merge_optional import merge_optional
from mediator.plan.scalars import FALSE, TRUE, Column, Scalar
from mediator.plan.unfold.context import Context
from mediator.plan.unfold.exists import apply_filter, correlate, few, tests_within
from mediator.plan.unfold.joins import Factor, fitting, join_all, summary
from mediator.sparql import algebra
from mediator.sparql.scope import certain, in_scope, mentioned
from mediator.terms.types import BOOL


def _sides(left: Factor, right: algebra.Pattern, context: Context) -> list[tuple[Branch, Factor]]:
    """Each left branch, and the right branches that it can meet."""
    others = context.knowing(summary(left)).unfold(right) if left else []
    parts = (part for branch in few(left) for part in split_on_bound(branch, others))
    return [(part, fitting(others, summary([part]))) for part in parts]


def unfold_optional(pattern: algebra.LeftJoin, context: Context) -> Factor:
    left, right, condition = context.unfold(pattern.left), pattern.right, pattern.condition
    if condition is not None and tests_within(condition) and left:
        outer = mentioned(condition) & {v for branch in left for v in branch.bindings}
        right, condition = algebra.Filter(right, condition), None
        if not outer <= certain(right):
            return _correlated(collapse(left), right, context)
    return [
        _left_join(a, collapse(b, canonical=True), condition, context) if b else a
        for a, b in _sides(left, right, context)
    ]


def _correlated(left: Branch, right: algebra.Filter, context: Context) -> Factor:
    """For a condition with an EXISTS that needs both sides."""
    keyed, seed = correlate(left, [*mentioned(right), *in_scope(right)], context)
    matches = apply_filter(
        join_all([[seed()], context.knowing({}).unfold(right.pattern)]), right.condition, context
    )
    return [_left_join(keyed, collapse(matches, canonical=True), None, context) if matches else left]


def _left_join(left: Branch, right: Branch, condition: algebra.Expression | None, context: Context) -> Branch:
    agree, merged = compatible(left.bindings, right.bindings)
    if condition is not None and agree != FALSE:
        agree = s.and_(agree, Compiler(merged, context.constants).condition(condition))
    on = list(s.conjuncts(agree))
    if FALSE in on:
        return left
    right = right.project(v for v in right.bindings if not left[v].certain)
    joined = merge_optional(left.node, right, on) or _join_apart(left.node, right, on)
    return Branch(joined.node, left.bindings).bind(
        {v: left[v].otherwise(b) for v, b in joined.bindings.items()}
    )


def _join_apart(left: Node, right: Branch, on: list[Scalar]) -> Branch:
    """Each of the right's recipes needs a column that is NULL where there was no match."""
    node = right.node

    def witness(scalars: set[Scalar]) -> Column | None:
        return next(iter(s.in_order(right.node.columns & scalars)), None)

    if (matched := witness(s.present(on))) is None:
        node = Extend(node, {(matched := Column(BOOL)): TRUE})
    bindings = {}
    for variable, binding in right.bindings.items():
        bindings[variable] = Binding.of(
            recipe
            if witness(s.present(s.conjuncts(recipe.when)))
            else recipe.guarded(s.bound(witness(s.required(recipe.value)) or matched))
            for recipe in binding.recipes
        )
    return Branch(LeftJoin(left, node, tuple(on)), bindings)


def unfold_minus(pattern: algebra.Minus, context: Context) -> Factor:
    own = in_scope(pattern.right)  # not the active graph, nor all that an EXISTS hands to both sides
    result = []
    for left, others in _sides(context.unfold(pattern.left), pattern.right, context):
        node = left.node
        for right in few(others):
            shared = (v for v in left.bindings if v in right.bindings and v in own)
            overlap = s.or_(*(s.and_(left[v].present, right[v].present) for v in shared))
            if FALSE not in (
                on := s.conjuncts(s.and_(overlap, compatible(left.bindings, right.bindings)[0]))
            ):
                node = Exists(node, right.node, on, "anti")
        result.append(Branch(node, left.bindings))
    return result

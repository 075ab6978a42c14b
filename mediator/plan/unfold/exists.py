"""Expressions over branches, and the joins that EXISTS in them needs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from mediator.plan import nodes
from mediator.plan import scalars as s
from mediator.plan.branches import Branch, collapse, compatible, deduplicate, split_on_bound
from mediator.plan.expressions.aggregates import identity
from mediator.plan.expressions.compiler import Compiler
from mediator.plan.recipes import ANY, Binding, Recipe, single
from mediator.plan.scalars import FALSE, Column, Scalar
from mediator.plan.unfold.context import Context
from mediator.plan.unfold.joins import Factor, fitting, summary
from mediator.sparql import algebra as a
from mediator.sparql.scope import certain, mentioned
from mediator.terms.types import BOOL, TERM
from mediator.terms.vocabulary import STRING

_SOMETHING = single(Recipe(ANY, Column(TERM)))
_MOST_APART = 8
"""Branches that each get a copy of a join's other side."""


def few(branches: Factor) -> Factor:
    return branches if len(branches) <= _MOST_APART else [collapse(branches, canonical=True)]


def tests_within(expression: a.Expression) -> list[a.Exists]:
    if isinstance(expression, a.Call):
        return [test for argument in expression.arguments for test in tests_within(argument)]
    return [expression] if isinstance(expression, a.Exists) else []


def _is_self_contained(pattern: a.Pattern, outer: set[a.Variable]) -> bool:
    """Whether putting values in for the outer variables is the same as joining with them afterwards."""

    def binds_first(first: a.Pattern, *later: a.Pattern | a.Expression | None) -> bool:
        used = set().union(*(mentioned(x) for x in later if x is not None))
        return _is_self_contained(first, outer) and used & outer <= certain(first)

    match pattern:
        case a.Join(parts) | a.Union(parts):
            return all(_is_self_contained(part, outer) for part in parts)
        case a.Filter(inner, expression):
            return binds_first(inner, expression)
        case a.Extend(inner, _, expression):
            return binds_first(inner, expression)
        case a.LeftJoin(left, right, condition):
            return binds_first(left, right, condition)
        case a.Minus(left, right):
            return binds_first(left) and not mentioned(right) & outer
        case a.Graph(_, inner):
            return _is_self_contained(inner, outer)
    return True


def correlate(
    outer: Branch, variables: Iterable[a.Variable], context: Context
) -> tuple[Branch, Callable[[], Branch]]:
    """The branch with a key for its values of the variables, and a maker of copies of the distinct ones."""
    wanted = {*variables, context.graph}
    shared = [v for v in outer.bindings if v in wanted]
    keys = {}
    for variable in shared:
        if not outer[variable].certain:
            value = identity([outer[variable]])
            keys[context.fresh()] = single(Recipe(ANY if value.type == TERM else STRING, value))
    keyed = outer.bind(keys)
    return keyed, lambda: deduplicate(keyed.project([*shared, *keys]))


def _matches(outer: Branch, test: a.Exists, context: Context) -> tuple[nodes.Node, tuple[Scalar, ...]] | None:
    """The rows that the pattern has for some outer row, and the condition that picks an outer row's own."""
    pattern, condition = test.pattern, None
    if isinstance(pattern, a.Filter) and not tests_within(pattern.condition):
        condition, pattern = pattern.condition, pattern.pattern
    inner = replace(context, known=summary([outer]), seed=None)
    if not _is_self_contained(pattern, set(outer.bindings)):
        pattern, condition = test.pattern, None
        outer, seed = correlate(outer, mentioned(pattern), context)
        inner = replace(inner, seed=seed)
    right = collapse(fitting(inner.unfold(pattern), inner.known), canonical=True)
    agree, merged = compatible(outer.bindings, right.bindings)
    if condition is not None and agree != FALSE:
        agree = s.and_(agree, Compiler(merged, context.constants).condition(condition))
    on = s.conjuncts(agree)
    return None if FALSE in on or nodes.is_empty(right.node) else (right.node, on)


def compiler_for(branch: Branch, expressions: Iterable[a.Expression], context: Context) -> Compiler:
    node = branch.node
    marks: dict[a.Exists, Scalar] = {}
    for test in dict.fromkeys(test for expression in expressions for test in tests_within(expression)):
        marks[test] = FALSE
        if found := _matches(branch, test, context):
            marks[test] = mark = Column(BOOL)
            node = nodes.Exists(node, *found, mark)
    return Compiler(branch.bindings, context.constants, node, marks)


def evaluate(
    branch: Branch, expressions: Sequence[a.Expression], context: Context
) -> tuple[Branch, list[Binding]]:
    """The branch with the columns that the expressions need, and their values."""
    compiler = compiler_for(branch, expressions, context)
    values = [compiler.value(expression) for expression in expressions]
    return Branch(compiler.node or branch.node, branch.bindings), values


def _conjuncts(expression: a.Expression) -> Iterator[a.Expression]:
    if isinstance(expression, a.Call) and expression.function == "&&":
        for argument in expression.arguments:
            yield from _conjuncts(argument)
    else:
        yield expression


def _filter(branch: Branch, condition: a.Expression, context: Context) -> Factor:
    match condition:
        case a.Exists() as test:
            found = _matches(branch, test, context)
            return [Branch(nodes.Exists(branch.node, *found, "semi"), branch.bindings)] if found else []
        case a.Call("!", (a.Exists() as test,)):
            found = _matches(branch, test, context)
            return [Branch(nodes.Exists(branch.node, *found, "anti"), branch.bindings) if found else branch]
    compiler = compiler_for(branch, [condition], context)
    holds = compiler.condition(condition)
    return Branch(compiler.node or branch.node, branch.bindings).where(holds)


def apply_filter(branches: Factor, condition: a.Expression, context: Context) -> Factor:
    for part in sorted(_conjuncts(condition), key=lambda x: bool(tests_within(x))):
        if tests := tests_within(part):
            inner = [Branch(nodes.UNIT, dict.fromkeys(certain(tests[0].pattern), _SOMETHING))]
            branches = [x for branch in few(branches) for x in split_on_bound(branch, inner)]
        branches = [x for branch in branches for x in _filter(branch, part, context)]
    return branches

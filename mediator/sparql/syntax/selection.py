"""Grouping, aggregates, SELECT expressions and solution modifiers (sections 18.2.4 and 18.2.5)."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from mediator.sparql.algebra import (
    Aggregate,
    Call,
    Expression,
    Extend,
    Filter,
    Group,
    OrderKey,
    Pattern,
    Select,
    Slot,
    Values,
    Variable,
)
from mediator.sparql.scope import in_scope
from mediator.sparql.syntax.constants import shorten
from mediator.sparql.syntax.context import Assignment, Context
from mediator.sparql.syntax.patterns import already_in_scope, combine, join
from mediator.sparql.tree import check_depth


class Modifiers(NamedTuple):
    keys: Sequence[Assignment]
    having: Sequence[Expression]
    order: Sequence[OrderKey]
    limit: int | Slot | None
    offset: int | Slot
    values: Values | None


class Projection(NamedTuple):
    items: Sequence[Assignment] | None
    """None for `*`."""
    distinct: bool = False
    at: int = 0


def translate(context: Context, pattern: Pattern, projection: Projection, modifiers: Modifiers) -> Select:
    assignments = [item for item in projection.items or () if not item.bare]
    grouped = bool(modifiers.keys or context.aggregations[-1].found)
    if grouped:
        if projection.items is None:
            raise context.error(
                "* can't be used with GROUP BY or aggregates; name the variables", projection.at
            )
        pattern, modifiers = _group(context, pattern, modifiers, [item.variable for item in assignments])
    context.aggregations.pop()
    if modifiers.having:
        pattern = Filter(pattern, combine("&&", modifiers.having))
    if modifiers.values:
        pattern = join([pattern, modifiers.values])
    if projection.items is None:
        variables = tuple(variable for variable in in_scope(pattern) if not variable.hidden)
    else:
        variables = tuple(dict.fromkeys(item.variable for item in projection.items))
        if grouped or assignments:
            pattern = _extend(context, pattern, projection.items, grouped)
    order = tuple(modifiers.order)
    return Select(pattern, variables, projection.distinct, order, modifiers.offset, modifiers.limit)


def _group(
    context: Context, pattern: Pattern, modifiers: Modifiers, assigned: list[Variable]
) -> tuple[Group, Modifiers]:
    available = set(in_scope(pattern))
    for key in modifiers.keys:
        if key.expression != key.variable:
            if key.variable in available:
                raise already_in_scope(context, key, "GROUP BY")
            available.add(key.variable)
            pattern = Extend(pattern, key.variable, key.expression)
    keys = tuple(dict.fromkeys(key.variable for key in modifiers.keys))
    ungrouped = available.difference(keys)
    having = [_sampled(context, condition, ungrouped) for condition in modifiers.having]
    # VALUES and the SELECT expressions come after HAVING and before ORDER BY.
    ungrouped.difference_update(assigned, modifiers.values.variables if modifiers.values else ())
    order = [
        OrderKey(_sampled(context, key.expression, ungrouped), key.descending) for key in modifiers.order
    ]
    aggregates = tuple(context.aggregations[-1].found)
    return Group(pattern, keys, aggregates), modifiers._replace(having=having, order=order)


def _sampled(context: Context, expression: Expression, ungrouped: Collection[Variable]) -> Expression:
    """In HAVING and ORDER BY, a variable that is not a key stands for its SAMPLE."""
    check_depth(expression)
    return _replace(expression, lambda v: context.aggregate(Aggregate("SAMPLE", v)) if v in ungrouped else v)


def _replace(expression: Expression, replacement: Callable[[Variable], Variable]) -> Expression:
    if isinstance(expression, Variable):
        return replacement(expression)
    if not isinstance(expression, Call):
        return expression
    arguments = []
    for argument in expression.arguments:  # A comprehension would double the frames.
        arguments.append(_replace(argument, replacement))
    return Call(expression.function, tuple(arguments))


def _extend(context: Context, pattern: Pattern, items: Sequence[Assignment], grouped: bool) -> Pattern:
    available = set(in_scope(pattern))
    for item in items:
        if grouped:
            for variable in _operands(item.expression):
                if variable not in available:
                    name = shorten(variable.name)
                    cause = f"?{name} must be in GROUP BY, or inside an aggregate such as SAMPLE(?{name})"
                    raise context.error(cause, item.at)
        if not item.bare:
            if item.variable in available:
                raise already_in_scope(context, item, "SELECT")
            pattern = Extend(pattern, item.variable, item.expression)
        available.add(item.variable)
    return pattern


def _operands(expression: Expression) -> Iterator[Variable]:
    """The variables outside EXISTS."""
    pending = [expression]
    while pending:
        node = pending.pop()
        if isinstance(node, Variable):
            yield node
        elif isinstance(node, Call):
            pending += reversed(node.arguments)

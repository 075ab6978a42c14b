"""Actions for graph patterns (section 18.2.2)."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple, TypeAlias

from mediator.sparql.algebra import (
    Basic,
    Call,
    Constant,
    Expression,
    Extend,
    Filter,
    Graph,
    Join,
    LeftJoin,
    Minus,
    Pattern,
    Select,
    Service,
    Triple,
    Union,
    Values,
    Variable,
)
from mediator.sparql.scope import in_scope
from mediator.sparql.syntax.constants import shorten
from mediator.sparql.syntax.context import Assignment, Context
from mediator.sparql.syntax.triples import Block
from mediator.terms.term import Term

EMPTY = Basic(())


class Body(NamedTuple):
    """A group with its own filters apart, as OPTIONAL takes those and not the filters of groups inside."""

    pattern: Pattern
    condition: Expression | None = None

    def filtered(self) -> Pattern:
        return self.pattern if self.condition is None else Filter(self.pattern, self.condition)


class _Optional(NamedTuple):
    body: Body


class _Minus(NamedTuple):
    pattern: Pattern


class _Constraint(NamedTuple):
    condition: Expression


Element: TypeAlias = Block | _Optional | _Minus | _Constraint | Assignment | Pattern


def combine(operator: str, operands: Sequence[Expression]) -> Expression:
    """One flat `&&` or `||`."""
    flat: list[Expression] = []
    for operand in operands:
        flat += operand.arguments if isinstance(operand, Call) and operand.function == operator else [operand]
    return flat[0] if len(flat) == 1 else Call(operator, tuple(flat))


def join(patterns: Sequence[Pattern]) -> Pattern:
    """One flat join, with neighbouring basic patterns merged and empty ones left out."""
    if len(patterns) == 1:
        return patterns[0]
    flat = (part for one in patterns for part in (one.parts if isinstance(one, Join) else [one]))
    parts: list[Pattern] = []
    for is_basic, run in groupby(flat, lambda part: isinstance(part, Basic)):
        if not is_basic:
            parts += run
        elif merged := tuple(triple for part in run if isinstance(part, Basic) for triple in part.triples):
            parts.append(Basic(merged))
    return Join(tuple(parts)) if len(parts) > 1 else parts[0] if parts else EMPTY


def next_element(context: Context, elements: list[Element], element: Element) -> list[Element]:
    if not isinstance(element, Block):
        context.count_patterns(1)
    elements.append(element)
    return elements


def group(context: Context, elements: list[Element]) -> Body:
    context.refuse_aggregates("an aggregate is allowed only in SELECT, HAVING and ORDER BY")
    conditions = [element.condition for element in elements if isinstance(element, _Constraint)]
    steps = [element for element in elements if not isinstance(element, _Constraint)]
    parts: list[Pattern] = []
    basic_starts: list[int] = []
    triples: list[Triple] = []
    for step in steps:
        if isinstance(step, Block):
            if not triples:
                basic_starts.append(step.at)
            triples += step.triples
            continue
        if triples:
            parts.append(Basic(tuple(triples)))
            triples = []
        if isinstance(step, _Optional):
            parts = [LeftJoin(join(parts), *step.body)]
        elif isinstance(step, _Minus):
            parts = [Minus(join(parts), step.pattern)]
        elif isinstance(step, Assignment):
            parts = [Extend(join(parts), step.variable, step.expression)]
        else:
            parts.append(step)
    if triples:
        parts.append(Basic(tuple(triples)))
    _check_labels(context, basic_starts)
    _check_binds(context, steps)
    return Body(join(parts), combine("&&", conditions) if conditions else None)


def _check_labels(context: Context, basic_starts: list[int]) -> None:
    """The groups inside have taken their labels, so those left since this group's start are its own."""
    first = bisect_right(context.label_uses, context.at, key=lambda use: use[1])
    for label, at in context.label_uses[first:]:
        owner = basic_starts[bisect_right(basic_starts, at) - 1]
        other = context.label_owners.setdefault(label, owner)
        if other != owner:
            cause = f"the blank node {shorten(label)} is used in two basic graph patterns; use a variable"
            raise context.error(cause, at)
    del context.label_uses[first:]


def _check_binds(context: Context, steps: Sequence[Element]) -> None:
    used: set[Variable] = set()
    seen = 0
    for place, step in enumerate(steps):
        if isinstance(step, Assignment):
            for earlier in steps[seen:place]:
                used.update(_introduced(earlier))
            seen = place
            if step.variable in used:
                raise already_in_scope(context, step, "BIND")


def _introduced(step: Element) -> Iterable[Variable]:
    if isinstance(step, Block):
        return in_scope(Basic(tuple(step.triples)))
    if isinstance(step, _Optional):
        return in_scope(step.body.pattern)
    if isinstance(step, Assignment):
        return [step.variable]
    return () if isinstance(step, _Minus | _Constraint) else in_scope(step)


def already_in_scope(context: Context, assignment: Assignment, clause: str) -> Exception:
    name = shorten(assignment.variable.name)
    return context.error(f"{clause} can't assign ?{name}, which is already in use here", assignment.at)


def select_group(_: Context, select: Select) -> Body:
    return Body(select)


def union(_: Context, branches: list[Body]) -> Pattern:
    parts: list[Pattern] = []
    for branch in map(Body.filtered, branches):
        parts += branch.parts if isinstance(branch, Union) else [branch]
    return parts[0] if len(parts) == 1 else Union(tuple(parts))


def optional(_: Context, body: Body) -> _Optional:
    return _Optional(body)


def minus(_: Context, body: Body) -> _Minus:
    return _Minus(body.filtered())


def graph(_: Context, name: Variable | Term, body: Body) -> Graph:
    return Graph(name, body.filtered())


def service(_: Context, endpoint: Variable | Term, body: Body) -> Service:
    return Service(endpoint, body.filtered(), silent=False)


def silent_service(_: Context, endpoint: Variable | Term, body: Body) -> Service:
    return Service(endpoint, body.filtered(), silent=True)


def constraint(_: Context, condition: Expression) -> _Constraint:
    return _Constraint(condition)


def assign(context: Context, expression: Expression, variable: Variable) -> Assignment:
    return Assignment(expression, variable, context.at)


def one_column(_: Context, variable: Variable, cells: list[Constant | None]) -> Values:
    return Values((variable,), tuple(zip(cells)))


def row(context: Context, cells: list[Constant | None]) -> tuple[tuple[Constant | None, ...], int]:
    return tuple(cells), context.at


def table(
    context: Context, variables: list[Variable], rows: list[tuple[tuple[Constant | None, ...], int]]
) -> Values:
    if len(set(variables)) < len(variables):
        raise context.error("VALUES names a variable twice")
    for cells, at in rows:
        if len(cells) != len(variables):
            cause = f"each row of this VALUES needs {len(variables)} value(s), and this one has {len(cells)}"
            raise context.error(cause, at)
    return Values(tuple(variables), tuple(cells for cells, _ in rows))

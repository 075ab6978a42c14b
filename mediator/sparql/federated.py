"""Finding and replacing the SERVICE calls of a query."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, TypeVar

from mediator.sparql import algebra as a
from mediator.sparql.scope import certain, mentioned
from mediator.sparql.tree import Part, children
from mediator.terms.term import Term

T = TypeVar("T")


def service_calls(root: Part) -> list[a.Service]:
    """All of them, nested ones too."""
    found, pending = [], [root]
    while pending:
        if isinstance(node := pending.pop(), a.Service):
            found.append(node)
        pending += children(node)
    return found


def replace_calls(root: T, function: Callable[[a.Service], a.Pattern]) -> T:
    """Each SERVICE that is not inside another becomes what the function makes of it."""

    def visit(part: Any) -> Any:
        if isinstance(part, a.Service):
            return function(part)
        if type(part) is tuple:
            return tuple(map(visit, part))
        if isinstance(part, a.Values | a.Basic) or not is_dataclass(part) or isinstance(part, type):
            return part
        return replace(part, **{field.name: visit(getattr(part, field.name)) for field in fields(part)})

    result: T = visit(root)
    return result


@dataclass(frozen=True)
class _Surroundings:
    """What a solution must also match for a pattern's solutions to matter."""

    patterns: tuple[a.Pattern, ...] = ()
    conditions: tuple[a.Expression, ...] = ()
    graph: a.Variable | Term | None = None

    def beside(self, *patterns: a.Pattern) -> "_Surroundings":
        placed = (a.Graph(self.graph, x) if self.graph else x for x in patterns if not _is_open(x))
        return replace(self, patterns=(*self.patterns, *placed))

    def values_of(self, variable: a.Variable) -> a.Select:
        pattern: a.Pattern = a.Join(self.patterns) if self.patterns else a.Basic(())
        known = certain(pattern) | {variable}
        for condition in self.conditions:
            pattern = a.Filter(pattern, condition) if mentioned(condition) <= known else pattern
        return a.Select(pattern, (variable,), distinct=True)


def _is_open(part: Part) -> bool:
    return any(isinstance(call.endpoint, a.Variable) for call in service_calls(part))


def _conjuncts(condition: a.Expression) -> Iterator[a.Expression]:
    if isinstance(condition, a.Call) and condition.function == "&&":
        for argument in condition.arguments:
            yield from _conjuncts(argument)
    else:
        yield condition


def _open_calls(part: Part, around: _Surroundings) -> Iterator[tuple[a.Service, a.Select]]:
    match part:
        case a.Service(endpoint):
            if isinstance(endpoint, a.Variable):
                yield part, around.values_of(endpoint)
            return
        case a.Join(parts):
            for inner in filter(_is_open, parts):
                yield from _open_calls(inner, around.beside(*parts))
            return
        case a.Graph(name):
            around = replace(around, graph=name)
        case a.Select() | a.Group():
            around = _Surroundings(graph=around.graph)
    if isinstance(part, a.LeftJoin | a.Minus | a.Filter | a.Extend | a.Select | a.Group):
        first = part.left if isinstance(part, a.LeftJoin | a.Minus) else part.pattern
        if isinstance(part, a.Filter) and around.graph is None:
            scope = certain(first).union(*(mentioned(call.endpoint) for call in service_calls(first)))
            own = (x for x in _conjuncts(part.condition) if mentioned(x) <= scope and not _is_open(x))
            around = replace(around, conditions=(*around.conditions, *own))
        yield from _open_calls(first, around)
        around = around.beside(first)
        rest = children(part)[1:]
    else:
        rest = children(part)
    for child in rest:
        yield from _open_calls(child, around)


def next_open_call(select: a.Select) -> tuple[a.Service, a.Select] | None:
    """A SERVICE whose endpoint is a variable, and a query for the values that the rest gives it."""
    return next(_open_calls(select, _Surroundings()), None)

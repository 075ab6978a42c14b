"""Walking and rebuilding a query's algebra, and seeing a group as the list of what must hold in it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import is_dataclass, replace
from typing import Any, TypeAlias, TypeVar

from mediator.sparql import algebra
from mediator.sparql.algebra import Basic, Call, Expression, Filter, Join, Pattern, Select, Triple, Variable
from mediator.terms.term import Term

T = TypeVar("T")

Clause: TypeAlias = Triple | Pattern | Expression
"""A triple, a pattern joined with the others, or a filter."""


def _inside(node: Any) -> Iterable[Any]:
    if type(node) is tuple:
        return node
    return [getattr(node, name) for name in node.__slots__] if is_dataclass(node) else ()  # type: ignore[union-attr]


def within(node: object, kind: type[T]) -> Iterator[T]:
    """Outermost first."""
    pending = [node]
    while pending:
        node = pending.pop()
        if isinstance(node, kind):
            yield node
        pending += reversed(list(_inside(node)))


def rebuilt(node: T, change: Callable[[Any], Any]) -> T:
    """`change` gives a node's replacement, or None to look inside it."""
    if (replacement := change(node)) is not None:
        return replacement  # type: ignore[no-any-return]
    parts = [rebuilt(part, change) for part in _inside(node)]
    return node if not parts else tuple(parts) if type(node) is tuple else type(node)(*parts)  # type: ignore[return-value]


def renamed(node: T, name: Callable[[Variable], Variable]) -> T:
    return rebuilt(node, lambda part: name(part) if isinstance(part, Variable) else None)


def variables(node: object) -> set[Variable]:
    return set(within(node, Variable))


def clauses(pattern: Pattern) -> list[Clause]:
    """A filter of an inner group stays in it, since it does not see the outer one's variables."""
    match pattern:
        case Filter(inner, Call("&&", conditions)):
            return [*clauses(inner), *conditions]
        case Filter(inner, condition):
            return [*clauses(inner), condition]
        case Join(parts):
            return [x for part in parts for x in ([part] if isinstance(part, Filter) else clauses(part))]
        case Basic(triples):
            return list(triples)
    return [pattern]


def group(parts: Iterable[Clause]) -> Pattern:
    parts = list(parts)
    triples = tuple(part for part in parts if isinstance(part, Triple))
    patterns = [*[Basic(triples)] * bool(triples), *(part for part in parts if isinstance(part, Pattern))]
    filters = tuple(part for part in parts if not isinstance(part, Triple | Pattern))
    joined = patterns[0] if len(patterns) == 1 else Join(tuple(patterns))
    return Filter(joined, filters[0] if len(filters) == 1 else Call("&&", filters)) if filters else joined


def predicates(node: object) -> dict[Variable, str]:
    """The property whose value each variable is."""
    triples = reversed(list(within(node, Triple)))
    return {x.object: name for x in triples if isinstance(x.object, Variable) and (name := last_step(x))}


def last_step(triple: Triple) -> str:
    """The property that leads to the object, if it is just one."""
    path = triple.predicate
    last = path.steps[-1] if isinstance(path, algebra.Sequence) else path
    return last.text if isinstance(last, Term) else ""


def with_where(node: Any, change: Callable[[list[Clause]], list[Clause]]) -> Any:
    """Changes the clauses that every row must fulfil, under grouping, BIND, OPTIONAL and MINUS."""
    match node:
        case Select() | algebra.Extend() | algebra.Group():
            return replace(node, pattern=with_where(node.pattern, change))
        case Filter(algebra.Extend() | algebra.Group() | algebra.LeftJoin() | algebra.Minus()):
            return replace(node, pattern=with_where(node.pattern, change))
        case algebra.LeftJoin() | algebra.Minus():
            return replace(node, left=with_where(node.left, change))
    return group(change(clauses(node)))

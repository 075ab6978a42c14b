"""What the clauses of one `Select` are made of, and how its joins repeat its members."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast

from nl_frontend.form import (
    Aggregate,
    AnyOf,
    Arithmetic,
    Comparison,
    Condition,
    Edge,
    Expression,
    Field,
    Node,
    Period,
    Select,
    Share,
    is_aggregated,
)
from nl_frontend.links import Value
from nl_frontend.schema import Attribute, Class, Relation

Whole = TypeVar("Whole")
Part = TypeVar("Part")


def rewritten(whole: Whole, kind: type[Part], change: Callable[[Part], object]) -> Whole:
    """With each part of one kind changed, innermost first."""
    new: Any = whole
    if isinstance(new, tuple):
        new = tuple(rewritten(each, kind, change) for each in new)
    elif is_dataclass(type(new)) and not isinstance(new, Class | Attribute | Relation | Value | Node):
        new = replace(new, **{x.name: rewritten(getattr(new, x.name), kind, change) for x in fields(new)})
    return cast(Whole, change(new) if isinstance(new, kind) else new)


def leaves(expression: Expression) -> Iterator[Node | Field | Period | Aggregate | Share]:
    if isinstance(expression, Arithmetic):
        yield from (*leaves(expression.left), *leaves(expression.right))
    else:
        yield expression


def fields_in(expression: Expression) -> Iterator[Field]:
    """Those outside aggregates."""
    for leaf in leaves(expression):
        if isinstance(leaf, Field | Period):
            yield leaf.of if isinstance(leaf, Period) else leaf


def nodes_in(expression: Expression) -> set[Node]:
    return {expression} if isinstance(expression, Node) else {field.node for field in fields_in(expression)}


def tested(conditions: Sequence[Condition]) -> list[Expression]:
    """What conditions are about, leaving out the queries in them."""
    found: list[Expression] = []
    for condition in conditions:
        if isinstance(condition, AnyOf):
            found += (expression for option in condition.options for expression in tested(option))
            continue
        found.append(condition.left)
        if isinstance(condition, Comparison) and not isinstance(condition.right, Value | Select):
            found.append(condition.right)
    return found


def equalities(select: Select) -> list[tuple[Condition, Field, Value]]:
    return [
        (each, each.left, each.right)
        for each in select.where
        if isinstance(each, Comparison) and each.operator == "="
        if isinstance(each.left, Field) and isinstance(each.right, Value)
    ]


def shown(select: Select) -> list[Expression]:
    """What must have a value for each row of the result."""
    return [*select.outputs, *select.groups, *(order.by for order in select.order), *tested(select.having)]


def aggregates(select: Select) -> list[Aggregate | Share]:
    found = (leaf for expression in shown(select) for leaf in leaves(expression))
    return list(dict.fromkeys(leaf for leaf in found if isinstance(leaf, Aggregate | Share)))


def is_plain(select: Select) -> bool:
    cut = select.limit is not None or select.within
    return not (any(map(is_aggregated, select.outputs)) or select.groups or select.having or cut)


def rejoins(inner: Select, member: Node | Field, outer: Select) -> bool:
    """Whether an inner query lists that member, by joins that the outer one has too."""
    return inner.outputs == (member,) and is_plain(inner) and set(inner.edges) <= set(outer.edges)


def extended(select: Select, path: Sequence[Relation]) -> Select:
    """With the classes along a path that starts at one of its own."""
    nodes, edges = dict.fromkeys(select.nodes), list(select.edges)
    for relation in path:
        ends = Node(relation.subject), Node(relation.object)
        if not all(end in nodes for end in ends):
            nodes |= dict.fromkeys(ends)
            edges.append(Edge(ends[0], relation, ends[1]))
    return replace(select, nodes=tuple(nodes), edges=tuple(edges))


def span(select: Select, nodes: Collection[Node]) -> frozenset[Node]:
    """The nodes, with those on the paths between them."""
    kept = set(select.nodes)
    while True:
        pairs = ((edge.subject, edge.object) for edge in select.edges)
        degrees = Counter(end for pair in pairs if kept.issuperset(pair) for end in pair)
        if not (loose := {node for node in kept if degrees[node] < 2 and node not in nodes}):
            return frozenset(kept)
        kept -= loose


def side(select: Select, node: Node, cut: Edge) -> Select | None:
    """The node's members and their groups, with what lies across an edge left out. None if that is needed."""
    nodes, edges = [node], [edge for edge in select.edges if edge != cut]
    for each in nodes:
        pairs = [(x.subject, x.object) for x in edges if each in (x.subject, x.object)]
        nodes += (end for pair in pairs for end in pair if end not in nodes)

    def is_own(*expressions: Expression) -> set[bool]:
        return {each in nodes for expression in expressions for each in nodes_in(expression)}

    if False in is_own(*select.groups) or any(len(is_own(*tested([x]))) > 1 for x in select.where):
        return None
    return Select(
        tuple(dict.fromkeys((node, *select.groups))),
        tuple(nodes),
        tuple(edge for edge in edges if edge.subject in nodes),
        tuple(each for each in select.where if True in is_own(*tested([each]))),
    )


def repeating(select: Select, nodes: Collection[Node]) -> list[Node]:
    """The other nodes that may have several members for one choice of these."""
    reached, found = list(span(select, nodes)), []
    for node in reached:
        for edge in select.edges:
            forward = edge.subject == node
            other = edge.object if forward else edge.subject
            if node in (edge.subject, edge.object) and other not in reached:
                reached.append(other)
                found += [other] * (edge.relation.many or not forward)
    return found

"""The parts of the algebra's nodes, for code that visits them all."""

from collections.abc import Sequence as Items
from typing import TypeAlias

from mediator.sparql import algebra
from mediator.sparql.algebra import Expression, Path, Pattern, Triple
from mediator.sparql.limits import MAX_DEPTH, too_deep

Part: TypeAlias = Pattern | Expression | Path | Triple


def children(node: Part) -> Items[Part]:
    """Everything directly inside, except the cells of VALUES."""
    match node:
        case algebra.Variable() | tuple() | algebra.Slot():
            return ()
        case Triple():
            return node.subject, node.predicate, node.object
        case algebra.Call():
            return node.arguments
        case algebra.Basic():
            return node.triples
        case algebra.Join() | algebra.Union():
            return node.parts
        case algebra.LeftJoin():
            return (
                (node.left, node.right) if node.condition is None else (node.left, node.right, node.condition)
            )
        case algebra.Minus():
            return node.left, node.right
        case algebra.Filter():
            return node.pattern, node.condition
        case algebra.Extend():
            return node.pattern, node.expression, node.variable
        case algebra.Values():
            return node.variables
        case algebra.Graph():
            return node.name, node.pattern
        case algebra.Service():
            return node.endpoint, node.pattern
        case algebra.Group():
            arguments = [one.argument for _, one in node.aggregates if one.argument is not None]
            return node.pattern, *node.keys, *arguments, *(variable for variable, _ in node.aggregates)
        case algebra.Select():
            return node.pattern, *(key.expression for key in node.order), *node.variables
        case algebra.Exists():
            return (node.pattern,)
        case algebra.Inverse() | algebra.Repeat():
            return (node.path,)
        case algebra.Sequence():
            return node.steps
        case algebra.Alternative():
            return node.choices
        case algebra.Negated():
            return node.predicates


def check_depth(node: Part) -> None:
    level = [node]
    for _ in range(MAX_DEPTH):
        level = [child for parent in level for child in children(parent)]
        if not level:
            return
    raise too_deep()

"""Drops the columns that nothing reads, and the work that only they or unwanted duplicates needed."""

from collections.abc import Set
from dataclasses import replace
from enum import IntEnum

from mediator.plan import scalars as s
from mediator.plan.branches import ONE
from mediator.plan.nodes import (
    Arm,
    Closure,
    Exists,
    Extend,
    Filter,
    Group,
    Join,
    LeftJoin,
    Node,
    Scan,
    Slice,
    Union,
)
from mediator.plan.scalars import Column, Op
from mediator.plan.uniqueness import spread


class Duplicates(IntEnum):
    COUNT = 0
    COSTLY = 1
    """They change no result, but a join above would multiply them."""
    FREE = 2


def prune_columns(node: Node, needed: Set[Column], duplicates: Duplicates = Duplicates.COUNT) -> Node:
    below = Duplicates.COUNT
    match node:
        case Scan():
            counted = not duplicates
            return Scan(
                node.table,
                tuple(x for x in node.reads if x in needed or (counted and x.field and x.field.many)),
            )
        case Extend():
            computed = {column: value for column, value in node.computed.items() if column in needed}
            if not computed:
                return prune_columns(node.input, needed, duplicates)
            node = Extend(node.input, computed)
            below = (
                below if any(isinstance(x, Op) and x.name in s.VOLATILE for x in node.scalars) else duplicates
            )
        case Group():
            aggregates = {
                column: x for column, x in node.aggregates.items() if column in needed or not node.keys
            }
            keys = {
                column: x
                for column, x in node.keys.items()
                if column in needed or aggregates or not duplicates
            }
            if node.keys and not aggregates and (duplicates == Duplicates.FREE or not keys):
                projection = Union(tuple(keys), (Arm(node.input, tuple(keys.values())),))
                return prune_columns(
                    projection if duplicates == Duplicates.FREE else Slice(projection, limit=ONE),
                    needed,
                    duplicates,
                )
            node = Group(node.input, keys, aggregates)
            if all(x.distinct or x.function in ("MIN", "MAX", "SAMPLE") for x in aggregates.values()):
                below = Duplicates.FREE
        case Union():
            places = [
                i for i, column in enumerate(node.header) if column in needed or isinstance(node, Closure)
            ]
            below = Duplicates.COSTLY if isinstance(node, Closure) else duplicates
            arms = [(arm.input, tuple(arm.values[i] for i in places)) for arm in node.arms]
            pruned = tuple(
                Arm(prune_columns(child, s.columns_of(values), below), values) for child, values in arms
            )
            return replace(node, header=tuple(node.header[i] for i in places), arms=pruned)
        case LeftJoin() if needed.isdisjoint(node.right.columns) and (
            duplicates or not spread([node.right], node.conditions, set(node.left.columns))
        ):
            return prune_columns(node.left, needed, duplicates)
        case Exists():
            if isinstance(node.mode, Column) and node.mode not in needed:
                return prune_columns(node.left, needed, duplicates)
            tested = s.columns_of(node.conditions)
            left = prune_columns(node.left, needed | tested, duplicates)
            return node.with_inputs(left, prune_columns(node.right, tested, Duplicates.FREE))
        case Join() | LeftJoin():
            below = min(duplicates, Duplicates.COSTLY)
        case Filter():
            below = duplicates
        case Slice() if node.limit == ONE and not node.offset:
            below = Duplicates.FREE
    wanted = s.columns_of(node.scalars) | (needed if node.passed else frozenset())
    return node.map(lambda child: prune_columns(child, wanted, below))

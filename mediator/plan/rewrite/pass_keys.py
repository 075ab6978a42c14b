"""Lets a selective side of a join restrict the tables inside a union or a grouping on the other side.

A database passes no join key into such a subquery, and so reads its tables whole. Each of them gets a
semi-join with the selective side, which the database can answer by the table's index.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from mediator.plan import scalars as s
from mediator.plan.estimates import Estimator
from mediator.plan.nodes import (
    Binary,
    Closure,
    Exists,
    Filter,
    Group,
    Join,
    Node,
    Scan,
    Union,
    flatten,
    select,
)
from mediator.plan.scalars import Column, Op, Scalar
from mediator.plan.uniqueness import Equalities
from mediator.terms.types import BOOL

_LOOK_UP = 10
"""The rows that a scan reads in the time of one look-up by index."""
_PLANNING = 500
"""The same for one more subquery."""
_RESCAN = 4
"""A scan that is repeated for its keys must be well below the one that it spares."""
_MOST_SCANS = 8


class _Keys(NamedTuple):
    rows: Node
    column: Column
    cost: float
    """Of computing them and looking each up, in rows scanned."""


def pass_keys(node: Node, supports: Callable[[Node], bool]) -> Node:
    """For a plan that one source runs. It gives the same rows."""
    node = node.map(lambda child: pass_keys(child, supports))
    if not isinstance(node, Join | Binary):
        return node
    equalities = Equalities(node.conditions)

    def restricted(part: Node, others: Sequence[Node]) -> Node:
        for column in s.in_order(part.columns & s.columns_of(node.conditions)):
            if not _is_enclosed(part, column):
                continue
            twins = [x for x in equalities.members(column) if isinstance(x, Column) and x.type == column.type]
            offers = [
                keys for twin in twins for keys in _keys(others, node.conditions if is_inner else (), twin)
            ]
            if offers:
                return _restricted(part, column, min(offers, key=lambda x: x.cost), supports)
        return part

    if is_inner := isinstance(node, Join):
        return node.map(lambda part: restricted(part, [x for x in node.inputs if x is not part]))
    left, right = node.inputs
    return node.with_inputs(left, restricted(right, [left]))


def _holder(node: Node, column: Column) -> Node:
    """The operand of the joins in which the column starts."""
    while isinstance(node, Filter | Join | Binary) and column not in node.made:
        node = next(x for x in node.passed if column in x.columns)
    return node


def _is_enclosed(node: Node, column: Column) -> bool:
    return isinstance(_holder(node, column), Group | Union)


def _keys(operands: Sequence[Node], conditions: Sequence[Scalar], column: Column) -> Iterator[_Keys]:
    """Rows that have at least each value that the column takes in the join of the operands."""
    parts, links = _required(Join(tuple(operands), tuple(conditions)))
    kept = [part for part in parts if column in part.columns]
    while kept:
        columns = frozenset().union(*(part.columns for part in kept))
        rows = select(kept, (c for c in links if c.columns <= columns))
        if not _is_repeatable(rows):
            return
        yield _Keys(
            rows, column, _PLANNING + _RESCAN * _scanned(rows) + _LOOK_UP * Estimator(rows).rows(rows)
        )
        near = s.columns_of(c for c in links if s.args_of(c, "same") and c.columns & columns) - columns
        if not (more := [part for part in parts if isinstance(part, Scan) and part.columns & near]):
            return
        kept += more


def _required(node: Node) -> tuple[list[Node], list[Scalar]]:
    """Like `flatten`, passing over what is optional or only tested."""
    parts, conditions = flatten(node)
    if not any(isinstance(part, Binary) for part in parts):
        return parts, conditions
    return _required(Join(tuple(x.left if isinstance(x, Binary) else x for x in parts), tuple(conditions)))


def _is_repeatable(rows: Node) -> bool:
    """Whether it is short to write again, and gives the same rows each time."""
    nodes = list(rows.walk())
    return sum(isinstance(x, Scan) for x in nodes) <= _MOST_SCANS and all(
        (type(x) in (Scan, Filter, Join, Union) or (isinstance(x, Group) and not x.aggregates))
        and not any(map(_is_volatile, x.scalars))
        for x in nodes
    )


def _is_volatile(scalar: Scalar) -> bool:
    return isinstance(scalar, Op) and (scalar.name in s.VOLATILE or any(map(_is_volatile, scalar.args)))


def _scanned(rows: Node) -> float:
    """The rows of the tables that no index leads into, starting from constants."""
    nodes = list(rows.walk())
    conditions = (c for x in nodes if isinstance(x, Filter | Join) for c in x.conditions)
    pairs = [pair for c in conditions if (pair := s.args_of(c, "same") or s.args_of(c, "one_of"))]
    pending = sorted((x for x in nodes if isinstance(x, Scan)), key=lambda x: x.table.rows)
    reached: set[Column] = set()
    total = 0.0
    while pending:
        known = {a for pair in pairs for a, b in (pair, pair[::-1]) if b.columns <= reached}
        found = next((x for x in pending if any(_is_indexed(c) for c in x.columns & known)), None)
        total += 0 if found else pending[0].table.rows
        pending.remove(scan := found or pending[0])
        reached |= scan.columns
    return total


def _is_indexed(column: Column) -> bool:
    return column.field is not None and column.field.indexed and not column.field.many


def _restricted(node: Node, value: Scalar, keys: _Keys, supports: Callable[[Node], bool]) -> Node:
    """The node, perhaps without rows whose value is none of the keys."""
    if not isinstance(value, Column):
        return node
    holder = _holder(node, value)
    if isinstance(holder, Scan):
        pays = (
            holder.table.takes_keys
            and _is_indexed(value)
            and keys.cost < _scanned(node)
            and not node.columns & keys.rows.columns
        )
        tested = Exists(node, keys.rows, (Op("same", (value, keys.column), BOOL),), "semi")
        return tested if pays and supports(keys.rows) and supports(tested) else node
    match node:
        case Group() if value in node.keys:
            return node.with_inputs(_restricted(node.input, node.keys[value], keys, supports))
        case Union() if not isinstance(node, Closure):
            place = node.header.index(value)
            return node.with_inputs(
                *(_restricted(x.input, x.values[place], keys, supports) for x in node.arms)
            )
        case Filter() | Join():
            return node.map(lambda x: _restricted(x, value, keys, supports) if value in x.columns else x)
        case Binary() if value in node.left.columns:
            return node.with_inputs(_restricted(node.left, value, keys, supports), node.right)
    return node

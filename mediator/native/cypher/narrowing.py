"""Drops the arms of unions that an index's types rule out.

To the planner a key may be any text, so `Product{nr}` may meet `ProductFeature{nr}`. It can't while the
first `nr` is a number, and a statement can check that.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from mediator.native.cypher import stored as t
from mediator.native.cypher.statement import Statement
from mediator.native.cypher.tables import GraphField
from mediator.plan import nodes as n
from mediator.plan import scalars as s
from mediator.plan import skeletons
from mediator.plan.scalars import Column, Op, Scalar
from mediator.plan.uniqueness import Equalities, is_unique
from mediator.terms.types import TEXT

Peers = Mapping[Scalar, Sequence[Scalar]]
"""Only the rows matter in which each scalar is the same as its peers, which are read somewhere."""


def narrowed(node: n.Node, statement: Statement, peers: Peers) -> n.Node:
    match node:
        case n.Filter() | n.Join():
            parts, conditions = n.flatten(node)
            joined = _with_equalities(peers, conditions)
            found = [narrowed(part, statement, joined) for part in parts]
            pairs = filter(None, (s.args_of(condition, "same") for condition in conditions))
            if any(_never_meets(a, [b], statement) for a, b in pairs):
                return n.Filter(n.select(found, conditions), (s.FALSE,))
            return node if found == parts else n.select(found, conditions)
        case n.Binary():
            right = narrowed(node.right, statement, _with_equalities({}, node.conditions))
            left = narrowed(node.left, statement, peers)
            return node if (left, right) == node.inputs else node.with_inputs(left, right)
        case n.Group():
            moved = {key: peers[column] for column, key in node.keys.items() if column in peers}
            below = narrowed(node.input, statement, moved)
            return node if below is node.input else _regrouped(node, below)
        case n.Union() if not isinstance(node, n.Closure):
            return _union(node, statement, peers)
    return node.map(lambda child: narrowed(child, statement, {}))


def _with_equalities(peers: Peers, conditions: Sequence[Scalar]) -> Peers:
    equalities = Equalities(conditions)
    found = dict(peers)
    for scalar in (x for condition in conditions for x in s.args_of(condition, "same")):
        members = equalities.members(scalar)
        found[scalar] = [*members, *(peer for member in members for peer in peers.get(member, ()))]
    return found


def _union(node: n.Union, statement: Statement, peers: Peers) -> n.Node:
    arms = []
    for arm in node.arms:
        moved = {
            x: peers[column] for column, x in zip(node.header, arm.values, strict=True) if column in peers
        }
        if any(_never_meets(value, others, statement) for value, others in moved.items()):
            continue
        if not n.is_empty(below := narrowed(arm.input, statement, moved)):
            arms.append(n.Arm(below, arm.values))
    if len(arms) < 2 <= len(node.arms):
        arm = (arms or node.arms)[0]
        return n.Extend(
            arm.input if arms else n.Filter(arm.input, (s.FALSE,)),
            dict(zip(node.header, arm.values, strict=True)),
        )
    return node if tuple(arms) == node.arms else replace(node, arms=tuple(arms))


def _never_meets(value: Scalar, others: Iterable[Scalar], statement: Statement) -> bool:
    for other in others if value.type == TEXT else ():
        for number, text in ((value, other), (other, value)):
            field = number.field if isinstance(number, Column) else None
            index = field.index if isinstance(field, GraphField) else None
            if not (index and index.types == t.NUMBERS and isinstance(text, Op)):
                continue
            if (start := skeletons.prefix(skeletons.split(text)[0])) and not t.may_start_number(start):
                statement.rely_on(index)
                return True
    return False


def _regrouped(node: n.Group, below: n.Node) -> n.Node:
    """What was a union may now have a key, and then needs no DISTINCT."""
    if not isinstance(below, n.Extend) or node.aggregates:
        return node.with_inputs(below)
    keys = {column: s.substitute(key, below.computed) for column, key in node.keys.items()}
    given = {part for key in keys.values() for part in (key, *skeletons.split(key)[1])}
    always = s.present(n.flatten(below.input)[1])
    if keys and is_unique(below.input, given & always):
        return n.Extend(below.input, keys)
    return n.Group(below.input, keys, {})

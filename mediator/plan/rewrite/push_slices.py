"""Where a LIMIT is applied locally, each input that can be cut first is."""

from dataclasses import replace

from mediator.plan import scalars as s
from mediator.plan.nodes import Arm, Closure, Extend, LeftJoin, Node, Slice, Union
from mediator.plan.parameters import Fixed, derive
from mediator.terms.types import INT


def end_of(offset: Fixed | None, limit: Fixed) -> Fixed:
    return derive(int.__add__, INT, offset, limit) if offset else limit


def push_slice(node: Slice) -> Node | None:
    """An equal plan that cuts earlier, by one step."""
    child = node.input
    sorted_by = s.columns_of(node.scalars)
    if isinstance(child, Extend) and sorted_by <= child.input.columns:
        return child.with_inputs(node.with_inputs(child.input))
    if node.limit is None:
        return None
    end = end_of(node.offset, node.limit)
    if isinstance(child, LeftJoin) and sorted_by <= child.left.columns and not isinstance(child.left, Slice):
        return node.with_inputs(child.with_inputs(Slice(child.left, node.order, None, end), child.right))
    if (
        isinstance(child, Union)
        and not isinstance(child, Closure)
        and not isinstance(child.arms[0].input, Slice)
    ):
        arms = []
        for arm in child.arms:
            values = dict(zip(child.header, arm.values, strict=True))
            order = (replace(key, value=s.substitute(key.value, values)) for key in node.order)
            arms.append(
                Arm(Slice(arm.input, tuple(key for key in order if key.value.columns), None, end), arm.values)
            )
        return node.with_inputs(Union(child.header, tuple(arms)))
    return None

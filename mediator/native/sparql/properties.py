"""What holds for the columns of a plan over an endpoint."""

from mediator.native.sparql.tables import ServiceTable
from mediator.plan import nodes as n
from mediator.plan import scalars as s
from mediator.plan.parameters import Const, Fixed, Param
from mediator.plan.scalars import Column, Op, Scalar
from mediator.plan.uniqueness import never_null
from mediator.terms.types import TERM


def always_bound(node: n.Node, *, matched: bool = False) -> frozenset[Column]:
    """Columns that are never NULL.

    With `matched`, only those that a triple pattern binds, so that a value can be put in for the variable.
    """

    def has_value(scalar: Scalar, below: frozenset[Column]) -> bool:
        return scalar in below or (not matched and s.is_fixed(scalar) and not s.is_null(scalar))

    if isinstance(node, n.Scan):
        opaque = matched and isinstance(node.table, ServiceTable)
        return frozenset(() if opaque else filter(never_null, node.reads))
    inputs = [always_bound(child, matched=matched) for child in node.inputs]
    match node:
        case n.Filter() | n.Join():
            tested = () if matched else s.present(c for c in node.conditions if not s.args_of(c, "hint"))
            return frozenset(x for x in tested if isinstance(x, Column)).union(*inputs)
        case n.Union():
            arms = list(zip(node.arms, inputs, strict=True))
            places = enumerate(node.header)
            return frozenset(x for i, x in places if all(has_value(arm.values[i], own) for arm, own in arms))
        case n.Group():
            return frozenset(x for x, value in node.keys.items() if has_value(value, inputs[0]))
        case n.Slice() if matched:
            return frozenset()
    return inputs[0] if inputs else frozenset()


def listed(condition: Scalar) -> tuple[Column, Fixed] | None:
    """The column and the array, if the condition or hint says that the one's term is in the other."""
    match s.args_of((s.args_of(condition, "hint") or (condition,))[0], "one_of"):
        case Column() as column, Const() | Param() as array if column.type == TERM:
            return column, array
    return None


def _uses(scalar: Scalar, array: Param) -> bool:
    return scalar is array or (isinstance(scalar, Op) and any(_uses(arg, array) for arg in scalar.args))


def parted_by(node: n.Node, array: Param) -> frozenset[Column]:
    """Columns that the array restricts in every row, and in such a way that it can be sent in parts."""
    users = [x for x in node.inputs if any(_uses(c, array) for inner in x.walk() for c in inner.scalars)]
    if own := [scalar for scalar in node.scalars if _uses(scalar, array)]:
        found = listed(own[0]) if isinstance(node, n.Filter | n.Join) and len(own) + len(users) == 1 else None
        return frozenset(found[:1] if found else ())
    if isinstance(node, n.Union):
        arms = [(arm.values, parted_by(arm.input, array)) for arm in node.arms]
        places = enumerate(node.header)
        return frozenset(x for i, x in places if all(values[i] in parted for values, parted in arms))
    if (
        len(users) != 1
        or isinstance(node, n.Slice)
        or (isinstance(node, n.Binary) and users[0] is node.right)
    ):
        return frozenset()
    parted = parted_by(users[0], array)
    if isinstance(node, n.Group):
        return frozenset(x for x, value in node.keys.items() if value in parted)
    return parted

"""Moves conditions towards the scans, and carries constants across equalities on the way."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from mediator.plan import scalars as s
from mediator.plan.equality import equal, key_hints
from mediator.plan.nodes import (
    Arm,
    Binary,
    Closure,
    Exists,
    Extend,
    Filter,
    Group,
    Join,
    LeftJoin,
    Node,
    Scan,
    Union,
    flatten,
    is_empty,
    select,
)
from mediator.plan.parameters import Const, Param
from mediator.plan.scalars import FALSE, Column, Scalar
from mediator.plan.uniqueness import Equalities


def push_filters(node: Node, conditions: Sequence[Scalar] = ()) -> Node:
    match node:
        case Filter() | Join():
            parts, own = flatten(node)
            return _into_parts(parts, [*own, *conditions])
        case LeftJoin() if not s.present(_binding(conditions)).isdisjoint(node.right.columns):
            return push_filters(Join(node.inputs, node.conditions), conditions)
        case Binary():
            below, above = _sort(conditions, node.left.columns)
            return _stay(_into_sides(node, push_filters(node.left, below)), above)
        case Extend():
            below, above = _sort(conditions, node.input.columns)
            return _stay(node.with_inputs(push_filters(node.input, below)), above)
        case Group() if node.keys:
            below, above = _sort(conditions, frozenset(node.keys))
            return _stay(node.with_inputs(push_filters(node.input, _moved(below, node.keys))), above)
        case Union() if not isinstance(node, Closure):
            arms = [Arm(push_filters(x.input, _in_arm(conditions, node, x)), x.values) for x in node.arms]
            return Union(node.header, tuple(arm for arm in arms if not is_empty(arm.input)) or (arms[0],))
        case Scan():
            tested = s.present(c for c in _binding(conditions) if not s.args_of(c, "bound"))
            return select([node], (c for c in conditions if not tested.intersection(s.args_of(c, "bound"))))
    return _stay(node.map(push_filters), conditions)


def push_hints(node: Node, hints: Sequence[Scalar]) -> Node:
    """Adds hints to the scans that they concern, and changes nothing else of what a source accepted."""
    if not (hints := _sort(hints, node.columns)[0]):
        return node
    match node:
        case Scan():
            return select([node], hints)
        case Filter(Scan() as scan, conditions):
            return select([scan], (*conditions, *hints))
        case Filter() | Join() | Extend():
            return node.map(lambda child: push_hints(child, hints))
        case Binary():
            return node.with_inputs(push_hints(node.left, hints), node.right)
        case Group():
            return node.with_inputs(
                push_hints(node.input, _moved(_sort(hints, frozenset(node.keys))[0], node.keys))
            )
        case Union() if not isinstance(node, Closure):
            return node.with_inputs(*(push_hints(arm.input, _in_arm(hints, node, arm)) for arm in node.arms))
    return node


def _in_arm(conditions: Sequence[Scalar], union: Union, arm: Arm) -> list[Scalar]:
    return _moved(conditions, dict(zip(union.header, arm.values, strict=True)))


def _binding(conditions: Iterable[Scalar]) -> list[Scalar]:
    return [condition for condition in conditions if not s.args_of(condition, "hint")]


def _stay(node: Node, conditions: Iterable[Scalar]) -> Node:
    return select([node], _binding(conditions))


def _sort(conditions: Iterable[Scalar], columns: frozenset[Column]) -> tuple[list[Scalar], list[Scalar]]:
    """Those that need no other columns, and the rest."""
    within: list[Scalar] = []
    rest: list[Scalar] = []
    for condition in conditions:
        (within if condition.columns <= columns else rest).append(condition)
    return within, rest


def _moved(conditions: Iterable[Scalar], values: Mapping[Column, Scalar]) -> list[Scalar]:
    """The conditions over what their columns are made from, undoing what can be undone."""
    result: list[Scalar] = []
    for condition in (c for whole in conditions for c in s.conjuncts(s.substitute(whole, values))):
        match (
            s.args_of((s.args_of(condition, "hint") or (FALSE,))[0], "one_of"),
            s.args_of(condition, "same"),
        ):
            case (value, Const() | Param() as keys), _:
                result += key_hints(value, keys)
            case _, (value, Const() | Param() as fixed):
                result += s.conjuncts(equal(value, fixed))
            case _:
                result.append(condition)
    return result


def _with_constants(conditions: list[Scalar], given: Sequence[Scalar] = ()) -> list[Scalar]:
    """The conditions, and an equality for each value that they and the given ones tie to a constant."""
    equalities = Equalities((*conditions, *given))
    fixed = dict.fromkeys(x for c in (*conditions, *given) for x in s.args_of(c, "same") if s.is_fixed(x))
    implied = (equal(x, value) for value in fixed for x in equalities.members(value) if not s.is_fixed(x))
    return list(dict.fromkeys([*conditions, *(c for condition in implied for c in s.conjuncts(condition))]))


def _into_parts(parts: list[Node], conditions: list[Scalar]) -> Node:
    if FALSE in (conditions := _with_constants(conditions)):
        return select(parts, [FALSE])
    pushed = []
    for part in parts:
        own, conditions = _sort(conditions, part.columns)
        pushed.append(push_filters(part, own))
    return select(pushed, [FALSE] if any(map(is_empty, pushed)) else _binding(conditions))


def _facts(node: Node) -> list[Scalar]:
    """Equalities that hold in every row."""
    if isinstance(node, Filter | Join):
        return [*node.conditions, *(fact for child in node.inputs for fact in _facts(child))]
    return _facts(node.inputs[0]) if isinstance(node, Binary | Extend) else []


def _into_sides(node: Binary, left: Node) -> Node:
    facts = _facts(left)
    conditions = _with_constants(list(node.conditions), facts)
    own, _ = _sort(conditions, node.right.columns)
    rest = [c for c in node.conditions if c not in own]
    right = push_filters(node.right, own)
    if isinstance(node, Exists) and node.mode == "semi":
        kept, _ = _sort(_with_constants(rest, _facts(right)), left.columns)
        if new := [c for c in kept if c not in facts]:
            left = push_filters(left, new)
    return replace(node, left=left, right=right, conditions=tuple(_binding(rest)))

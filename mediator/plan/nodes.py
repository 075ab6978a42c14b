"""Relational operators over raw columns, with SQL's bag semantics."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from mediator.plan.catalogue import Table
from mediator.plan.parameters import Fixed
from mediator.plan.scalars import FALSE, Column, Scalar, conjuncts
from mediator.terms.types import Type


class Node:
    @property
    def inputs(self) -> tuple[Node, ...]:
        return ()

    @property
    def scalars(self) -> tuple[Scalar, ...]:
        """What the node itself evaluates."""
        return ()

    @property
    def made(self) -> tuple[Column, ...]:
        """The columns that start at this node."""
        return ()

    @property
    def passed(self) -> tuple[Node, ...]:
        """The inputs whose columns the node hands on."""
        return self.inputs

    def with_inputs(self, *inputs: Node) -> Node:
        return self

    @cached_property
    def columns(self) -> frozenset[Column]:
        return frozenset(self.made).union(*(child.columns for child in self.passed))

    def map(self, function: Callable[[Node], Node]) -> Node:
        inputs = tuple(map(function, self.inputs))
        return self if inputs == self.inputs else self.with_inputs(*inputs)

    def walk(self) -> Iterator[Node]:
        stack: list[Node] = [self]
        while stack:
            yield (current := stack.pop())
            stack.extend(reversed(current.inputs))


@dataclass(frozen=True, eq=False)
class Scan(Node):
    table: Table
    reads: tuple[Column, ...]
    """Each has a `field`. Columns of many-valued fields vary independently, even two of one field."""

    @property
    def made(self) -> tuple[Column, ...]:
        return self.reads


@dataclass(frozen=True, eq=False)
class Rows(Node):
    header: tuple[Column, ...]
    rows: tuple[tuple[Fixed, ...], ...]

    @property
    def made(self) -> tuple[Column, ...]:
        return self.header


UNIT = Rows((), ((),))


@dataclass(frozen=True, eq=False)
class Unary(Node):
    input: Node

    @property
    def inputs(self) -> tuple[Node, ...]:
        return (self.input,)

    def with_inputs(self, *inputs: Node) -> Node:
        return replace(self, input=inputs[0])


@dataclass(frozen=True, eq=False)
class Filter(Unary):
    conditions: tuple[Scalar, ...]

    @property
    def scalars(self) -> tuple[Scalar, ...]:
        return self.conditions


@dataclass(frozen=True, eq=False)
class Extend(Unary):
    """Adds columns, each computed from the input's."""

    computed: dict[Column, Scalar]

    @property
    def scalars(self) -> tuple[Scalar, ...]:
        return tuple(self.computed.values())

    @property
    def made(self) -> tuple[Column, ...]:
        return tuple(self.computed)


@dataclass(frozen=True, slots=True)
class Aggregate:
    """As in SQL: NULLs are skipped, and only COUNT has a value when nothing is left.

    Over TERMs, it is what the reference evaluator computes, and NULL where that is an error.
    """

    function: str
    """COUNT, SUM, AVG (over TERM only), MIN, MAX, SAMPLE or GROUP_CONCAT."""
    argument: Scalar | None
    type: Type
    distinct: bool = False
    separator: str = " "


@dataclass(frozen=True, eq=False)
class Group(Unary):
    """A row for each distinct combination of keys, NULLs included. With no keys, exactly one row."""

    keys: dict[Column, Scalar]
    aggregates: dict[Column, Aggregate]

    @property
    def scalars(self) -> tuple[Scalar, ...]:
        return (*self.keys.values(), *(a.argument for a in self.aggregates.values() if a.argument))

    @property
    def made(self) -> tuple[Column, ...]:
        return (*self.keys, *self.aggregates)

    @property
    def passed(self) -> tuple[Node, ...]:
        return ()


@dataclass(frozen=True, slots=True)
class SortKey:
    """NULL is least, texts go by code point, and NaN is the greatest DOUBLE."""

    value: Scalar
    descending: bool
    nullable: bool


@dataclass(frozen=True, eq=False)
class Slice(Unary):
    """Sorts and cuts. The order lasts through any `Extend` above."""

    order: tuple[SortKey, ...] = ()
    offset: Fixed | None = None
    limit: Fixed | None = None

    @property
    def scalars(self) -> tuple[Scalar, ...]:
        return tuple(key.value for key in self.order)


@dataclass(frozen=True, eq=False)
class Number(Unary):
    """Adds each row's position, from 1, in an order of the rows that agree with it on `within`."""

    order: tuple[SortKey, ...]
    position: Column
    within: tuple[Scalar, ...] = ()

    @property
    def scalars(self) -> tuple[Scalar, ...]:
        return (*self.within, *(key.value for key in self.order))

    @property
    def made(self) -> tuple[Column, ...]:
        return (self.position,)


@dataclass(frozen=True, eq=False)
class Join(Node):
    parts: tuple[Node, ...]
    conditions: tuple[Scalar, ...]

    @property
    def inputs(self) -> tuple[Node, ...]:
        return self.parts

    @property
    def scalars(self) -> tuple[Scalar, ...]:
        return self.conditions

    def with_inputs(self, *inputs: Node) -> Node:
        return Join(inputs, self.conditions)


@dataclass(frozen=True, eq=False)
class Binary(Node):
    left: Node
    right: Node
    conditions: tuple[Scalar, ...]

    @property
    def inputs(self) -> tuple[Node, ...]:
        return (self.left, self.right)

    @property
    def scalars(self) -> tuple[Scalar, ...]:
        return self.conditions

    def with_inputs(self, *inputs: Node) -> Node:
        return replace(self, left=inputs[0], right=inputs[1])


@dataclass(frozen=True, eq=False)
class LeftJoin(Binary):
    pass


@dataclass(frozen=True, eq=False)
class Exists(Binary):
    """The left rows that have a match ("semi"), that have none ("anti"), or all, with a column that tells."""

    mode: Literal["semi", "anti"] | Column

    @property
    def made(self) -> tuple[Column, ...]:
        return (self.mode,) if isinstance(self.mode, Column) else ()

    @property
    def passed(self) -> tuple[Node, ...]:
        return (self.left,)


@dataclass(frozen=True, slots=True)
class Arm:
    input: Node
    values: tuple[Scalar, ...]


@dataclass(frozen=True, eq=False)
class Union(Node):
    header: tuple[Column, ...]
    arms: tuple[Arm, ...]

    @property
    def inputs(self) -> tuple[Node, ...]:
        return tuple(arm.input for arm in self.arms)

    @property
    def scalars(self) -> tuple[Scalar, ...]:
        return tuple(value for arm in self.arms for value in arm.values)

    @property
    def made(self) -> tuple[Column, ...]:
        return self.header

    @property
    def passed(self) -> tuple[Node, ...]:
        return ()

    def with_inputs(self, *inputs: Node) -> Node:
        return replace(
            self, arms=tuple(Arm(new, arm.values) for new, arm in zip(inputs, self.arms, strict=True))
        )


@dataclass(frozen=True, eq=False)
class Closure(Union):
    """The distinct (origin, end) pairs that the first arm's lead to over any number of the second's.

    The first half of the header spells one term, and the second half the other. No value is NULL.
    """


@dataclass(frozen=True, eq=False)
class Fragment(Node):
    """A subplan that one source computes."""

    source: str
    plan: Node
    header: tuple[Column, ...]

    @property
    def made(self) -> tuple[Column, ...]:
        return self.header


def flatten(root: Node) -> tuple[list[Node], list[Scalar]]:
    """The operands and conditions of a tree of filters and inner joins."""
    if not isinstance(root, Filter | Join):
        return ([] if root is UNIT else [root]), []
    parts: list[Node] = []
    conditions: list[Scalar] = []
    for inner_parts, inner_conditions in map(flatten, root.inputs):
        parts += inner_parts
        conditions += inner_conditions
    return parts, [*conditions, *root.conditions]


def select(parts: Iterable[Node], conditions: Iterable[Scalar]) -> Node:
    """The rows of the parts' product that meet the conditions."""
    operands = tuple(parts) or (UNIT,)
    kept = tuple(dict.fromkeys(c for condition in conditions for c in conjuncts(condition)))
    if FALSE in kept:
        kept = (FALSE,)
    if len(operands) > 1:
        return Join(operands, kept)
    return Filter(operands[0], kept) if kept else operands[0]


def conjoin(roots: Iterable[Node], conditions: Iterable[Scalar] = ()) -> Node:
    """Like `select`, with nested filters and joins flattened into one."""
    parts, inner = flatten(Join(tuple(roots), ()))
    return select(parts, [*inner, *conditions])


def is_empty(root: Node) -> bool:
    """Whether the plan plainly has no row."""
    match root:
        case Filter() | Join():
            return FALSE in root.conditions
        case Group() if not root.keys:
            return False
        case Exists(mode="semi") if is_empty(root.right):
            return True
        case Unary() | Binary() | Closure():
            return is_empty(root.inputs[0])
    return isinstance(root, Union) and all(map(is_empty, root.inputs))

"""A walk is a series of steps. Each step offers options, marked with what the walk so far says of them."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from nl_frontend.candidates.scene import KEYWORDS, UNREACHABLE, Option, Scene
from nl_frontend.form import Edge, Node

Slot: TypeAlias = Literal[
    "kind", "output", "argument", "operand", "member", "condition", "operator", "value", "last word",
    "connective", "sort", "sort key", "limit", "group", "hop", "distinct", "combine",
]  # fmt: skip

ALLOWED, IN_QUERY, ADJACENT, USED, USED_OUTSIDE, HAS_VALUE, EXACT = MARKS = tuple(1 << n for n in range(7))
Marks: TypeAlias = NDArray[np.uint8]


class Step(NamedTuple):
    slot: Slot
    depth: int
    """How many queries enclose this one."""
    marks: Callable[[], Marks]
    """Worked out on demand, because a beam replays most steps without looking."""


Result = TypeVar("Result")
Walking: TypeAlias = Generator[Step, Any, Result]


class DeadEnd(Exception):
    """The choices so far make no well-typed query."""


@dataclass
class Draft:
    """The graph of one `Select`, as it grows."""

    scene: Scene
    outer: "Draft | None" = None
    depth: int = 0
    nodes: list[Node] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    used: list[Option] = field(default_factory=list)
    spent: set[int] = field(default_factory=set)
    """The tokens that have given a value, in any query of the walk."""

    def inner(self) -> "Draft":
        return Draft(self.scene, self, self.depth + 1, spent=self.spent)

    def add(self, node: Node) -> Node:
        if node not in self.nodes:
            self.nodes.append(node)
        return node

    def choose(
        self,
        slot: Slot,
        options: Callable[[], Iterable[Option]],
        remark: Callable[[Marks], None] | None = None,
    ) -> Walking[Any]:
        def marks() -> Marks:
            found = self._marks(self.scene.numbered(options()))
            if remark:
                remark(found)
            return found * (found & ALLOWED)

        chosen = yield Step(slot, self.depth, marks)
        self.used.append(chosen)
        return chosen

    def keyword(self, slot: Slot, *keywords: str) -> Walking[Any]:
        return self.choose(slot, lambda: keywords)

    def _marks(self, allowed: list[int]) -> Marks:
        scene = self.scene
        marks = np.zeros(len(scene.options), np.uint8)
        marks[allowed] = ALLOWED
        if self.nodes:
            to_query = scene.distances[[scene.places[node.cls] for node in self.nodes]].min(axis=0)
            away = np.where(scene.owners < 0, -1, to_query[scene.owners])
            marks[away == 0] |= IN_QUERY
            marks[away == 1] |= ADJACENT
            marks[away == UNREACHABLE] = 0
        marks[scene.numbered([*self.used, *self.spent])] |= USED
        if self.outer:
            marks[scene.numbered(self.outer.used)] |= USED_OUTSIDE
        for value in scene.values:
            if value.start not in self.spent:
                mark = HAS_VALUE | (EXACT if value.match == "exact" else 0)
                marks[: len(KEYWORDS)] |= mark  # so that a walk knows that it would end too soon
                if value.attribute:
                    marks[scene.numbers[value.attribute]] |= mark
        return marks

"""A fragment ready to run: its native query, alone and with each choice of bind joins."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from mediator.native.query import NativeQuery
from mediator.plan import scalars as s
from mediator.plan.equality import key_hints
from mediator.plan.nodes import Extend, Fragment, Node
from mediator.plan.parameters import Arguments, Param, Trace
from mediator.plan.rewrite.push_filters import push_hints
from mediator.plan.scalars import TRUE, Column, Scalar
from mediator.sources.source import Source
from mediator.terms.types import BOOL


def at_least_one(node: Node, header: Sequence[Column]) -> tuple[Node, tuple[Column, ...]]:
    """Rows are counted by their columns, so a plan of which none is read gets one."""
    if header:
        return node, tuple(header)
    return Extend(node, {(marker := Column(BOOL)): TRUE}), (marker,)


def schema_of(header: Sequence[Column]) -> pa.Schema:
    return pa.schema([(f"c{place}", x.type.arrow) for place, x in enumerate(header)] or [("c0", pa.bool_())])


class Leaf:
    def __init__(self, fragment: Fragment, source: Source[Any]) -> None:
        self.fragment = fragment
        self.source = source
        self._keys: dict[Scalar, Param] = {}
        self._queries: dict[tuple[Scalar, ...], NativeQuery] = {}

    def keys(self, value: Scalar) -> Param:
        """The parameter that holds the values to which a bind join restricts this one."""
        if value not in self._keys:
            trace = Trace(Arguments())
            trace.close()
            self._keys[value] = trace.param(None, (), value.type)
        return self._keys[value]

    def restricted(self, values: Sequence[Scalar]) -> Node:
        return push_hints(self.fragment.plan, [hint for x in values for hint in key_hints(x, self.keys(x))])

    def can_restrict(self, value: Scalar) -> bool:
        def hints(plan: Node) -> int:
            return sum(bool(s.args_of(scalar, "hint")) for node in plan.walk() for scalar in node.scalars)

        return hints(self.restricted([value])) > hints(self.fragment.plan)

    def query(self, restricted: tuple[Scalar, ...] = ()) -> NativeQuery:
        if restricted not in self._queries:
            plan = at_least_one(self.restricted(restricted), self.fragment.header)
            self._queries[restricted] = self.source.translator.translate(*plan)
        return self._queries[restricted]

"""Gives each source the largest subplans that it computes exactly. The rest is for the local engine."""

from collections.abc import Callable, Set
from functools import cache, partial
from itertools import combinations

from mediator.plan import scalars as s
from mediator.plan.nodes import UNIT, Filter, Fragment, Group, Join, Node, Rows, Scan, Slice, Union, select
from mediator.plan.rewrite.pass_keys import pass_keys
from mediator.plan.rewrite.push_filters import push_hints
from mediator.plan.rewrite.push_slices import push_slice
from mediator.plan.rewrite.split_aggregates import split_aggregates
from mediator.plan.scalars import Column, Scalar

Capabilities = Callable[[str, Node], bool]
"""Whether a source computes a node whose inputs it computes."""


def split(root: Node, needed: Set[Column], capabilities: Capabilities) -> Node:
    @cache  # a fragment that stands in two places stays one
    def finished(node: Node) -> Node:
        if not isinstance(node, Fragment):
            return node.map(finished)
        if not any(isinstance(x, Scan) and x.table.takes_keys for x in node.plan.walk()):
            return node
        return _fragment(node.source, pass_keys(node.plan, partial(capabilities, node.source)))

    return _with_headers(finished(_Splitter(capabilities).place(root)), needed)


def _with_headers(node: Node, needed: Set[Column]) -> Node:
    """Each fragment, at each place where it stands, gives only what is read there."""
    if isinstance(node, Fragment):
        return Fragment(node.source, node.plan, s.in_order(node.plan.columns & needed))
    if isinstance(node, Union):
        return node.with_inputs(*(_with_headers(arm.input, s.columns_of(arm.values)) for arm in node.arms))
    wanted = s.columns_of(node.scalars) | (needed if node.passed else frozenset())
    return node.map(lambda child: _with_headers(child, wanted))


def _fragment(source: str, plan: Node) -> Fragment:
    return Fragment(source, plan, tuple(plan.columns))


class _Splitter:
    def __init__(self, capabilities: Capabilities) -> None:
        self._supports = capabilities
        self._placed: dict[Node, Node] = {}

    def place(self, node: Node) -> Node:
        if node not in self._placed:
            self._placed[node] = self._place(node)
        return self._placed[node]

    def _place(self, node: Node) -> Node:
        if isinstance(node, Scan):
            return _fragment(node.table.source, node)
        if isinstance(node, Filter | Join):
            operands = [self.place(child) for child in node.inputs]
            return self._join(operands, list(node.conditions))
        placed = node.map(self.place)
        if whole := self._together(placed):
            return whole
        if isinstance(node, Slice) and (pushed := push_slice(node)):
            return self.place(pushed)
        if isinstance(placed, Group) and not isinstance(placed.input, Fragment):
            return split_aggregates(placed, self._together) or placed
        return placed

    def _together(self, node: Node) -> Fragment | None:
        """The node as one fragment, if its inputs are all in one source or need none."""
        sources = {child.source for child in node.inputs if isinstance(child, Fragment)}
        if len(sources) != 1:
            return None
        (source,) = sources
        for child in node.inputs:
            if not isinstance(child, Fragment) and not all(
                (part is UNIT or not isinstance(part, Fragment | Rows)) and self._supports(source, part)
                for part in reversed(list(child.walk()))
            ):
                return None
        plan = node.map(lambda child: child.plan if isinstance(child, Fragment) else child)
        return _fragment(source, plan) if self._supports(source, plan) else None

    def _merge(
        self, parts: list[Node], conditions: list[Scalar], *, linked: bool
    ) -> tuple[Node, list[Scalar]] | None:
        """The parts joined in their source on the conditions that it supports, and the other conditions."""
        columns = frozenset().union(*(part.columns for part in parts))
        own = [condition for condition in conditions if condition.columns <= columns]
        if not (whole := self._together(select(parts, own)) if own or len(parts) > 1 else None):
            if len(parts) > 2:
                return None
            own = [condition for condition in own if self._together(select(parts, [condition]))]
            whole = self._together(select(parts, own)) if own else None
        if not whole or (
            linked
            and not any(
                s.args_of(c, "same") or s.args_of(c, "=") or len(own) == len(conditions)
                for c in own
                if c.columns
            )
        ):
            return None
        return whole, [condition for condition in conditions if condition not in own]

    def _join(self, parts: list[Node], conditions: list[Scalar]) -> Node:
        if len(parts) != 2 and (merged := self._merge(parts, conditions, linked=False)):
            parts, conditions = [merged[0]], merged[1]
        while len(parts) > 1:
            for pair in combinations(parts, 2):
                last = (len(parts) == 2 and not conditions) or s.FALSE in conditions
                if merged := self._merge(list(pair), conditions, linked=not last):
                    parts, conditions = [merged[0], *(part for part in parts if part not in pair)], merged[1]
                    break
            else:
                break
        conditions = [condition for condition in conditions if not s.args_of(condition, "hint")]
        return select([self._hinted(part, conditions) for part in parts], conditions)

    def _hinted(self, part: Node, conditions: list[Scalar]) -> Node:
        """A source may still be able to drop some of the rows that a local condition will."""
        hints = [s.hint(c) for c in conditions if c.columns and c.columns <= part.columns]
        if not hints or not isinstance(part, Fragment):
            return part
        self._supports(part.source, Filter(part.plan, tuple(hints)))  # the translator's turn to observe
        return _fragment(part.source, push_hints(part.plan, hints))

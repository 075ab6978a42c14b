"""Statements for Trino, which refuses those past a length."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache

from mediator.native.sql.translator import SqlQuery, SqlTranslator
from mediator.plan import nodes as n
from mediator.plan import scalars as s
from mediator.plan.parameters import Arguments
from mediator.plan.scalars import Column


@dataclass(frozen=True, eq=False)
class TrinoQuery(SqlQuery):
    shorter: Callable[[], SqlQuery]
    """The query without its hints, and so without a bind join's keys."""
    is_a_scan: bool


def with_literals(query: SqlQuery, arguments: Arguments) -> str:
    return query.filled([arguments.value(parameter) for parameter in query.parameters])


def _unhinted(node: n.Node) -> n.Node:
    node = node.map(_unhinted)
    if isinstance(node, n.Filter | n.Join | n.Binary):
        return replace(node, conditions=tuple(x for x in node.conditions if not s.args_of(x, "hint")))
    return node


def _hands_on_order(node: n.Node) -> bool:
    return isinstance(node, n.Extend | n.Filter) or (isinstance(node, n.Slice) and not node.order)


def _is_sorted(node: n.Node) -> bool:
    if isinstance(node, n.Fragment):
        return _is_sorted(node.plan)
    return _is_sorted(node.inputs[0]) if _hands_on_order(node) else isinstance(node, n.Slice)


class TrinoTranslator(SqlTranslator):
    def supports(self, node: n.Node) -> bool:
        """Trino keeps no subquery's order. Only an `Extend` right above a sort is part of the same SELECT."""
        is_same_select = isinstance(node, n.Extend) and isinstance(node.input, n.Slice)
        loses_order = _hands_on_order(node) and _is_sorted(node) and not is_same_select
        return not loses_order and super().supports(node)

    def translate(
        self, node: n.Node, columns: tuple[Column, ...], leaves: Mapping[n.Node, str] | None = None
    ) -> TrinoQuery:
        translate = super().translate
        return TrinoQuery(
            **vars(translate(node, columns, leaves)),
            shorter=cache(lambda: translate(_unhinted(node), columns, leaves)),
            is_a_scan=all(isinstance(x, n.Scan | n.Filter) for x in node.walk()),
        )

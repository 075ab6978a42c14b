"""Keeps from MySQL the plans that are past its limits."""

from collections.abc import Mapping
from dataclasses import dataclass

from mediator.native.query import UnsupportedError
from mediator.native.sql.mysql_numbers import common
from mediator.native.sql.translator import SqlQuery, SqlTranslator
from mediator.plan import nodes as n
from mediator.plan.parameters import Arguments
from mediator.plan.scalars import Column, Op
from mediator.sources.sql.limits import joined_tables
from mediator.terms.types import BINARY, NUMERIC, TERM, TEXT

_MOST_TABLES = 60
_MOST_LEVELS = 40
_DEEPEST_SCALAR = 60


@dataclass(frozen=True, eq=False)
class MySqlQuery(SqlQuery):
    sorts_text: bool
    aggregates_or_sorts: bool

    def with_literals(self, arguments: Arguments) -> str:
        return self.filled([str(arguments.value(parameter)) for parameter in self.parameters])


def _levels(node: n.Node) -> int:
    below = max(map(_levels, node.inputs), default=0)
    return below + (not isinstance(node, n.Scan | n.Filter | n.Join | n.LeftJoin))


def _depth(scalar: object) -> int:
    return 1 + max(map(_depth, scalar.args), default=0) if isinstance(scalar, Op) else 0


def _columns_fit(union: n.Union) -> bool:
    try:
        for place, column in enumerate(union.header):
            if column.type == NUMERIC:
                common(arm.values[place] for arm in union.arms).checked()
    except UnsupportedError:
        return False
    return True


class MySqlTranslator(SqlTranslator):
    def supports(self, node: n.Node) -> bool:
        return (
            super().supports(node)
            and joined_tables(node) <= _MOST_TABLES
            and _levels(node) <= _MOST_LEVELS
            and all(_depth(scalar) <= _DEEPEST_SCALAR for scalar in node.scalars)
            and (not isinstance(node, n.Union) or _columns_fit(node))
        )

    def translate(
        self, node: n.Node, columns: tuple[Column, ...], leaves: Mapping[n.Node, str] | None = None
    ) -> MySqlQuery:
        sorting = [x for x in node.walk() if isinstance(x, n.Group | n.Slice | n.Number)]
        sorts_text = any(value.type in (TEXT, TERM, BINARY) for x in sorting for value in x.scalars)
        query = super().translate(node, columns, leaves)
        return MySqlQuery(**vars(query), sorts_text=sorts_text, aggregates_or_sorts=bool(sorting))

"""Keeps from SQLite the plans that are past its limits, and the joins for which it would try every pair."""

import sqlite3
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from math import prod

from mediator.native.sql.sqlite_values import Storage
from mediator.native.sql.translator import SqlQuery, SqlTranslator
from mediator.plan import nodes as n
from mediator.plan import scalars as s
from mediator.plan.estimates import Estimator
from mediator.plan.scalars import Column, Op, Scalar
from mediator.sources.sql.limits import joined_tables
from mediator.sources.sqlite.catalogue import SqliteTable
from mediator.sources.sqlite.survey import Survey

_MOST_TABLES = 60
_MOST_PAIRS = 1_000_000
_SURELY_SHALLOW = 12
_ROOM_FOR_HINTS = 25
"""Levels of the parser's stack, which has 100 before SQLite 3.46."""


@dataclass(frozen=True, eq=False)
class SqliteQuery(SqlQuery):
    survey: Survey
    """What its plan took the columns to hold."""


def _depth(node: n.Node) -> int:
    """A generous measure of how deeply the SQL nests."""
    own = max((x.size for x in node.scalars if isinstance(x, Op)), default=0) + len(node.scalars) // 100
    below = max(map(_depth, node.inputs), default=0)
    return max(own, below) + (0 if isinstance(node, n.Scan | n.Filter) else 2)


def _is_searchable(value: Scalar) -> bool:
    """Whether an index, which SQLite builds on the fly for a plain column, finds the rows with a value."""
    inner = (s.args_of(value, "text") or (value,))[0]
    if not isinstance(inner, Column):
        return False
    if not inner.field:
        return inner is value
    storage = Storage.parse(inner.field.native)
    if storage.reading == "mixed":
        return storage.searchable and inner.field.indexed
    return storage.searchable and not inner.field.computed and (inner is value or inner.type.name == "int")


def _tries_every_pair(node: n.Join | n.Binary) -> bool:
    """SQLite has no hash join, and the local engine has."""
    equalities = [pair for x in node.conditions if (pair := s.args_of(x, "same") or s.args_of(x, "="))]
    for part in node.inputs[1:]:
        links = [
            (a, b)
            for pair in equalities
            for a, b in (pair, pair[::-1])
            if a.columns and a.columns <= part.columns and b.columns - part.columns
        ]
        if links and not any(
            _is_searchable(a) or (isinstance(node, n.Join) and _is_searchable(b)) for a, b in links
        ):
            return prod(sorted(map(Estimator(node).rows, node.inputs))[-2:]) > _MOST_PAIRS
    return False


class SqliteTranslator(SqlTranslator):
    def supports(self, node: n.Node) -> bool:
        if not super().supports(node) or joined_tables(node) > _MOST_TABLES:
            return False
        if isinstance(node, n.Join | n.Binary) and _tries_every_pair(node):
            return False
        return _depth(node) <= _SURELY_SHALLOW or self._parses(node)

    def _parses(self, node: n.Node) -> bool:
        """The parser has finished by the time that it misses the first table."""
        text = super().translate(node, s.in_order(node.columns)).text
        with closing(sqlite3.connect(":memory:")) as empty:
            try:
                empty.execute(f"SELECT {'(' * _ROOM_FOR_HINTS}{text}{')' * _ROOM_FOR_HINTS} FROM missing")
            except sqlite3.Error as error:
                return str(error).startswith("no such table")
        return True

    def translate(
        self, node: n.Node, columns: tuple[Column, ...], leaves: Mapping[n.Node, str] | None = None
    ) -> SqliteQuery:
        query = super().translate(node, columns, leaves)
        table = next(x.table for x in node.walk() if isinstance(x, n.Scan))
        assert isinstance(table, SqliteTable)
        return SqliteQuery(**vars(query), survey=table.survey)

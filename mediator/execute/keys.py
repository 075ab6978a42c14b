"""The distinct values that a fragment's rows give to a bind join."""

from collections.abc import Callable
from contextlib import aclosing
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from mediator.execute.columnar import evaluator, spread
from mediator.execute.schedule import MOST_KEYS
from mediator.native.sql.duckdb import DuckDb
from mediator.native.sql.translator import SqlTranslator
from mediator.plan.links import Place
from mediator.plan.nodes import Fragment, Group, Rows, Slice, select
from mediator.plan.parameters import Arguments, Const
from mediator.plan.scalars import Column
from mediator.terms.types import INT, NUMERIC

if TYPE_CHECKING:
    from mediator.sources.duckdb.database import Database

_MOST_BYTES = 4 << 20
_MOST_ROWS = 40 * MOST_KEYS


class KeyReader:
    def __init__(self, place: Place) -> None:
        leaf, value, tests = place
        assert isinstance(leaf, Fragment | Rows)
        self._type = value.type
        self._query = self._value = None
        if tests:
            distinct = Group(select([leaf], tests), {(key := Column(value.type)): value}, {})
            enough = Slice(distinct, limit=Const(MOST_KEYS + 2, INT))
            self._query = SqlTranslator(DuckDb()).translate(enough, (key,), {leaf: "input"})
        else:
            self._value = evaluator(value, {column: index for index, column in enumerate(leaf.header)})

    async def read(
        self, rows: pa.Table, arguments: Arguments, local: Callable[[], "Database"]
    ) -> list[Any] | None:
        """None if they are too many to send."""
        if rows.num_rows > _MOST_ROWS:
            return None
        if self._value:
            arrays = [
                spread(self._value(batch.columns, arguments), batch.num_rows) for batch in rows.to_batches()
            ]
        else:
            assert self._query
            async with aclosing(local().run(self._query, arguments, {"input": rows})) as batches:
                arrays = [batch.column(0) async for batch in batches]
        found = pa.chunked_array(arrays, self._type.arrow).unique().drop_null()
        if len(found) > MOST_KEYS or found.nbytes > _MOST_BYTES:
            return None
        try:
            keys: list[Any] = found.to_pylist()
        except (OverflowError, ValueError):  # a year that Python's dates lack
            return None
        return list(map(Decimal, keys)) if self._type == NUMERIC else keys

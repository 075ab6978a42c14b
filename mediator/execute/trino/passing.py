"""Rows that the mediator reads itself, as part of a statement: a JSON array for each column."""

from collections.abc import Sequence
from contextlib import aclosing

import orjson
import pyarrow as pa

from mediator.execute.run import Batches
from mediator.execute.trino.route import MisfitError
from mediator.native.sql.trino_values import AS_NUMBER, FROM_NUMBER, arrived, quoted
from mediator.sources.trino.decoding import counted_in
from mediator.terms.lexical import format_array
from mediator.terms.types import BOOL, Type


class Room:
    """The characters that a statement has left."""

    def __init__(self, characters: int) -> None:
        self._most = self._left = characters

    def take(self, characters: int) -> None:
        self._left -= characters
        if self._left < 0:
            raise MisfitError(f"the statement would be longer than max_statement, {self._most:,} characters")


def _elements(array: pa.Array, type: Type) -> str:
    if type.name in AS_NUMBER:
        array = array.view(counted_in(type))
    else:
        array = array.cast(pa.int64()) if type.name in FROM_NUMBER else format_array(array, type)
    return quoted(orjson.dumps(array.to_pylist()).decode())[2:-2]


def _unnested(types: Sequence[Type], columns: Sequence[str]) -> str:
    """`columns` are the insides of the arrays."""
    arrays = (
        f"CAST(json_parse('[{column}]') AS array({'bigint' if type.name in FROM_NUMBER else 'varchar'}))"
        for type, column in zip(types, columns, strict=True)
    )
    items = (f"{arrived(f'v{place}', type)} AS c{place}" for place, type in enumerate(types))
    names = ", ".join(f"v{place}" for place in range(len(types)))
    return f"SELECT {', '.join(items)} FROM UNNEST({', '.join(arrays)}) AS passed({names})"


async def passed(batches: Batches, types: Sequence[Type], room: Room) -> str:
    """A SELECT of the rows. Reading stops as soon as they are too many."""
    types = types or [BOOL]  # rows are counted by their columns
    columns: list[list[str]] = [[] for _ in types]
    async with aclosing(batches):
        async for batch in batches:
            if batch.num_rows:
                for column, array, type in zip(columns, batch.columns, types, strict=True):
                    column.append(_elements(array, type))
                    room.take(len(column[-1]))
    return _unnested(types, [",".join(column) for column in columns])

"""Whole answers from an endpoint that may cap its replies without saying so."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import replace

from mediator.errors import SourceError
from mediator.sources.sparql.client import Client, Remarks
from mediator.sources.sparql.labels import has_blank_nodes
from mediator.sparql.algebra import Call, OrderKey, Query, Select, Variable
from mediator.sparql.parser import parse
from mediator.sparql.writer import write_query
from mediator.terms.columns import TermBatch, TermColumn
from mediator.terms.term import BLANK, literal

Batches = AsyncGenerator[TermBatch, None]

_HELD_ROWS = 100_000
"""A reply is held back this far, or to a known cap, since a capped one must be asked for again."""


def is_round(rows: int) -> bool:
    """Whether someone might have chosen the number as a limit."""
    return rows >= 100 and (rows.bit_count() == 1 or (rows % 50 == 0 and len(str(rows).rstrip("0")) <= 2))


def _spelling(variable: Variable) -> OrderKey:
    """ORDER BY lets 1 and 1.0 tie, and has no order for unlike literals. Their spellings have one."""
    text, space = Call("STR", (variable,)), literal(" ")
    datatype = Call("COALESCE", (Call("STR", (Call("DATATYPE", (variable,)),)), space))
    whole = Call("CONCAT", (text, space, Call("LANG", (variable,)), space, datatype))
    nameless = Call("IF", (Call("BOUND", (variable,)), space, literal("")))
    return OrderKey(Call("COALESCE", (whole, text, nameless)), False)


def _row(batch: TermBatch, place: int) -> list[tuple[str, str] | None]:
    """With no labels, to compare between replies."""
    row: list[tuple[str, str] | None] = []
    for kinds, texts, _ in batch.columns:
        kind, text = kinds if isinstance(kinds, str) else kinds[place].as_py(), texts[place].as_py()
        row.append(None if text is None else (kind, "" if kind == BLANK else text))
    return row


def _without_first(batch: TermBatch) -> TermBatch:
    columns = [TermColumn(x if isinstance(x, str) else x[1:], text[1:]) for x, text, _ in batch.columns]
    return TermBatch(columns, batch.rows - 1)


class Endpoint:
    def __init__(self, client: Client, max_rows: int | None) -> None:
        self.client = client
        self.max_rows = max_rows
        self._found = 0
        """The greatest cap that a reply has shown."""

    def blank_nodes_apart(self) -> SourceError:
        return self.client.failure(
            "the answer has blank nodes in more than one reply, as the endpoint caps its results, "
            "and it can't be told which are the same; ask for fewer rows, or for none with blank nodes"
        )

    async def _whole(
        self,
        batches: Batches,
        remarks: Remarks,
        is_short: Callable[[int], Awaitable[bool]],
        again: Callable[[int], Batches] | None,
    ) -> Batches:
        """The batches or, if their number of rows proves to be a cap, those of another way to ask."""
        held: list[TermBatch] | None = []
        rows = 0
        async with aclosing(batches):
            async for batch in batches:
                rows += batch.rows
                if held is not None and rows <= max(_HELD_ROWS, *self._caps(remarks)) + 1:
                    held.append(batch)
                    continue
                for earlier in (*(held or ()), batch):
                    yield earlier
                held = None
        if not await is_short(rows):
            for batch in held or ():
                yield batch
            return
        self._found = max(self._found, rows)
        if held is None or again is None:
            advice = f"set max_rows = {rows} for it" if again else "ask for less"
            raise self.client.failure(f"it caps its results, and gave only the first {rows:,}; {advice}")
        held.clear()
        async with aclosing(again(rows)) as batches:
            async for batch in batches:
                yield batch

    def _caps(self, remarks: Remarks) -> list[int]:
        return [self.max_rows or 0, self._found, remarks.max_rows or 0]

    def _may_be_capped(self, rows: int, remarks: Remarks) -> bool:
        return is_round(rows) or any(0 < cap <= rows for cap in self._caps(remarks))

    def select(self, text: str, names: Sequence[str], *, one_reply: bool = False) -> Batches:
        """Every solution. With `one_reply`, blank nodes on more than one page are an error."""
        remarks = Remarks()

        async def is_short(rows: int) -> bool:
            if not self._may_be_capped(rows, remarks):
                return False
            query = await asyncio.to_thread(parse, text)
            if (select := query.select).limit == rows:
                return False
            assert isinstance(select.offset, int)
            beyond = replace(query, select=replace(select, order=(), offset=select.offset + rows, limit=1))
            return bool([x async for x in self.client.select(write_query(beyond), (), Remarks())])

        async def again(rows: int) -> Batches:
            query = await asyncio.to_thread(parse, text)
            with_blank_nodes = 0
            async with aclosing(self._pages(query, names, rows, nested=bool(remarks.max_rows))) as pages:
                async for page in pages:
                    with_blank_nodes += one_reply and any(map(has_blank_nodes, page))
                    if with_blank_nodes > 1:
                        raise self.blank_nodes_apart()
                    for batch in page:
                        yield batch

        return self._whole(self.client.select(text, names, remarks), remarks, is_short, again)

    async def _pages(
        self, query: Query, names: Sequence[str], size: int, nested: bool
    ) -> AsyncGenerator[list[TermBatch], None]:
        """Each page starts with the last one's last row, which shows that the order has held.

        Virtuoso refuses to sort for a LIMIT and OFFSET past its cap, but keeps a subquery's order.
        """
        select = query.select
        offset, limit = select.offset, select.limit
        assert isinstance(offset, int) and isinstance(limit, int | None)
        select = replace(
            select, order=(*select.order, *map(_spelling, select.variables)), offset=0, limit=None
        )
        select = Select(select, select.variables) if nested else select
        done, last = 0, None
        while size > 1:
            overlap = min(done, 1)
            count = size if limit is None else min(size, limit - done + overlap)
            window = replace(select, offset=offset + done - overlap, limit=count)
            text = write_query(replace(query, select=window))
            page = [batch async for batch in self.client.select(text, names, Remarks())]
            rows = sum(batch.rows for batch in page)
            if not page or rows > count or (overlap and _row(page[0], 0) != last):
                break
            last, done = _row(page[-1], -1), done + rows - overlap
            if (ended := rows < count or done == limit) and done <= size:
                break
            page[0] = _without_first(page[0]) if overlap else page[0]
            yield [batch for batch in page if batch.rows]
            if ended:
                return
        raise self.client.failure(
            f"it caps its results at {size:,} rows, and the pages of the whole answer do not fit together"
        )

    def graph(self, text: str, again: Callable[[], Batches] | None) -> Batches:
        """Every triple. If the reply is capped, those of `again`."""
        remarks = Remarks()

        async def is_short(rows: int) -> bool:
            # Virtuoso gives one triple more than its cap, and no header.
            if not (self._may_be_capped(rows, remarks) or is_round(rows - 1)):
                return False
            # A graph has no OFFSET. So see whether the endpoint gives one more triple, from no data at all.
            digits = " ".join(f"VALUES ?d{i} {{ 0 1 2 3 4 5 6 7 8 9 }}" for i in range(len(str(rows + 1))))
            larger = f"CONSTRUCT {{ [] <urn:x:digit> ?d0 }} WHERE {{ {digits} }} LIMIT {rows + 1}"
            return sum([batch.rows async for batch in self.client.graph(larger, Remarks())]) <= rows

        return self._whole(
            self.client.graph(text, remarks), remarks, is_short, None if again is None else lambda _: again()
        )

"""Triples from solutions, for CONSTRUCT."""

from collections.abc import AsyncGenerator, Iterable, Sequence
from contextlib import aclosing
from random import getrandbits

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mediator.execute.assembly import take
from mediator.sparql.algebra import Triple, Variable
from mediator.terms.columns import TermBatch, TermColumn
from mediator.terms.term import BLANK, IRI, Term

_MOST_REMEMBERED = 200_000
"""Triples that are kept so as not to write them twice. A repeat changes no graph, so memory need not grow."""
_ALLOWED = ((IRI, BLANK), (IRI,), None)
_SMALL_BATCH = 4096


def _scalar(text: str) -> pa.Scalar:
    """Given a bare text, Arrow takes ten times as long to guess its type."""
    return pa.scalar(text, pa.string())


def _kinds(column: TermColumn, rows: int) -> pa.Array:
    return pa.repeat(_scalar(column.kind), rows) if isinstance(column.kind, str) else column.kind


def _stack(batches: Sequence[TermBatch]) -> TermBatch:
    columns = []
    for parts in zip(*(batch.columns for batch in batches), strict=True):
        kind = parts[0].kind
        if not all(isinstance(part.kind, str) and part.kind == kind for part in parts):
            kind = pa.concat_arrays([_kinds(part, len(part.text)) for part in parts])
        columns.append(
            TermColumn(kind, pa.concat_arrays([part.text for part in parts]), all(x.plain for x in parts))
        )
    return TermBatch(columns, sum(batch.rows for batch in batches))


def _keep(batch: TermBatch, mask: pa.Array) -> TermBatch:
    return batch if mask.true_count == batch.rows else take(batch, lambda x: x.filter(mask), mask.true_count)


def _well_formed(triples: TermBatch) -> TermBatch:
    for place, allowed in enumerate(_ALLOWED):
        column = triples.columns[place]
        if column.text.null_count:
            triples = _keep(triples, column.text.is_valid())
        if allowed and not (isinstance(column.kind, str) and column.kind in allowed):
            triples = _keep(
                triples,
                pc.is_in(_kinds(triples.columns[place], triples.rows), pa.array(allowed, pa.string())),
            )
    return triples


class Constructor:
    def __init__(self, template: Iterable[Triple], variables: Sequence[str]) -> None:
        self._template = [(triple.subject, triple.predicate, triple.object) for triple in template]
        self._variables = variables
        self._label = f"{getrandbits(32):08x}"
        self._solutions = 0
        self._seen: set[str] = set()

    def _column(self, node: object, batch: TermBatch) -> TermColumn:
        if isinstance(node, Variable):
            return batch.columns[self._variables.index(node.name)]
        assert isinstance(node, Term)
        if not node.is_blank:
            return TermColumn(node.kind, pa.repeat(_scalar(node.text), batch.rows))
        numbers = pa.array(np.arange(self._solutions, self._solutions + batch.rows)).cast(pa.string())
        return TermColumn(
            BLANK, pc.binary_join_element_wise(_scalar(self._label + node.text), numbers, _scalar("n"))
        )

    def _unseen(self, triples: TermBatch) -> TermBatch:
        if len(self._seen) > _MOST_REMEMBERED:
            return triples
        (s, p, o), seen = triples.columns, self._seen
        parts = (
            _scalar(x) if isinstance(x, str) else x for x in (s.kind, s.text, p.text, o.kind, o.text, "\x00")
        )
        lines = pc.binary_join_element_wise(*parts).to_pylist()
        return _keep(triples, pa.array([not (line in seen or seen.add(line)) for line in lines], pa.bool_()))  # type: ignore[func-returns-value]

    async def triples(self, solutions: AsyncGenerator[TermBatch, None]) -> AsyncGenerator[TermBatch, None]:
        async with aclosing(solutions):
            async for batch in solutions:
                made = [
                    TermBatch([self._column(node, batch) for node in nodes], batch.rows)
                    for nodes in self._template
                ]
                self._solutions += batch.rows
                for triples in [_stack(made)] if made and batch.rows * len(made) <= _SMALL_BATCH else made:
                    if (kept := self._unseen(_well_formed(triples))).rows:
                        yield kept

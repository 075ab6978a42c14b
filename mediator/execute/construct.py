"""Triples from solutions, for CONSTRUCT."""

from collections.abc import AsyncGenerator, Iterable, Iterator, Sequence
from contextlib import aclosing
from itertools import repeat
from random import getrandbits

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mediator.execute.assembly import take
from mediator.sparql.algebra import Triple, Variable
from mediator.terms.columns import MOST_LISTED, TermBatch, TermColumn, Texts, in_arrow, kinds_of, one_kind
from mediator.terms.term import BLANK, IRI, Term

_MOST_REMEMBERED = 200_000
"""Triples that are kept so as not to write them twice. A repeat changes no graph, so memory need not grow."""
_SUBJECTS = (IRI, BLANK)
_ALLOWED = (_SUBJECTS, (IRI,), None)
_MOST_ONE_BY_ONE = 1024


def _scalar(text: str) -> pa.Scalar:
    """Given a bare text, Arrow takes ten times as long to guess its type."""
    return pa.scalar(text, pa.string())


def _kinds(column: TermColumn, rows: int) -> pa.Array:
    return pa.repeat(_scalar(column.kind), rows) if isinstance(column.kind, str) else column.kind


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

    def _terms(self, node: object, batch: TermBatch) -> Iterable[tuple[str, str | None]]:
        if isinstance(node, Term) and not node.is_blank:
            return repeat((node.kind, node.text), batch.rows)
        column = self._column(node, batch)
        return zip(kinds_of(column), column.text.to_pylist(), strict=True)

    def _one_by_one(self, batch: TermBatch) -> list[TermBatch]:
        """Arrow's fixed costs for each pattern of the template would outweigh a few solutions."""
        made, seen = [], self._seen if len(self._seen) <= _MOST_REMEMBERED else set()
        for nodes in self._template:
            terms = [self._terms(node, batch) for node in nodes]
            for (s_kind, s), (p_kind, p), (o_kind, o) in zip(*terms, strict=True):
                if None in (s, p, o) or s_kind not in _SUBJECTS or p_kind != IRI:
                    continue
                if (line := f"{s_kind}\0{s}\0{p}\0{o_kind}\0{o}") not in seen:
                    seen.add(line)
                    made.append((s_kind, s, p_kind, p, o_kind, o))
        if not made:
            return []
        parts = list(map(Texts, zip(*made, strict=True)))
        columns = [
            TermColumn(one_kind(kinds), texts) for kinds, texts in zip(parts[::2], parts[1::2], strict=True)
        ]
        triples = TermBatch(columns, len(made))
        is_listed = len(made) <= MOST_LISTED and any(isinstance(x.text, Texts) for x in batch.columns)
        return [triples if is_listed else in_arrow(triples)]

    def _together(self, batch: TermBatch) -> Iterator[TermBatch]:
        for nodes in self._template:
            triples = TermBatch([self._column(node, batch) for node in nodes], batch.rows)
            if (kept := self._unseen(_well_formed(triples))).rows:
                yield kept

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
                few = batch.rows * len(self._template) <= _MOST_ONE_BY_ONE
                for triples in self._one_by_one(batch) if few else self._together(in_arrow(batch)):
                    yield triples
                self._solutions += batch.rows

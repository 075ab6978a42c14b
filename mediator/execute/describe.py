"""DESCRIBE gives each resource's own triples, and those of the blank nodes that they lead to."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from contextlib import aclosing

import pyarrow.compute as pc

from mediator.sparql.algebra import (
    Basic,
    Call,
    Constant,
    Extend,
    Filter,
    Join,
    Pattern,
    Query,
    Select,
    Triple,
    Union,
    Values,
    Variable,
)
from mediator.terms.columns import TermBatch, Texts
from mediator.terms.term import BLANK, Term

TRIPLE = Triple(Variable(".s"), Variable(".p"), Variable(".o"))
_SUBJECT, _COLUMNS = Variable(".s"), (Variable(".s"), Variable(".p"), Variable(".o"))


def _about(resources: Pattern) -> Select:
    return Select(Join((resources, Basic((TRIPLE,)))), _COLUMNS)


def _listed(resources: Iterable[Constant]) -> Values:
    return Values((_SUBJECT,), tuple((resource,) for resource in resources))


def descriptions(query: Query) -> Select:
    if len(query.described) == 1 and not query.select.variables:
        return _about(_listed(query.described))
    found = (Extend(query.select, _SUBJECT, variable) for variable in query.select.variables)
    return _about(
        Select(
            Filter(Union((_listed(query.described), *found)), Call("BOUND", (_SUBJECT,))),
            (_SUBJECT,),
            distinct=True,
        )
    )


def _blank_nodes(batch: TermBatch, place: int) -> list[str]:
    kind, texts, _ = batch.columns[place]
    if isinstance(kind, str):
        return list(texts.to_pylist()) if kind == BLANK else []
    if isinstance(kind, Texts):
        return [text for own, text in zip(kind, texts, strict=True) if own == BLANK]
    return list(texts.filter(pc.equal(kind, BLANK)).to_pylist())


async def with_blank_nodes(
    triples: AsyncGenerator[TermBatch, None],
    ask: Callable[[Select], Awaitable[AsyncGenerator[TermBatch, None]]],
) -> AsyncGenerator[TermBatch, None]:
    described: set[str] = set()
    while True:
        reached: set[str] = set()
        async with aclosing(triples):
            async for batch in triples:
                described.update(_blank_nodes(batch, 0))
                reached.update(_blank_nodes(batch, 2))
                yield batch
        if not (reached := reached - described):
            return
        described |= reached
        triples = await ask(_about(_listed(Term(BLANK, label) for label in sorted(reached))))

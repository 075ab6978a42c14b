"""Puts pieces of examples together into a query."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import chain, count
from typing import Any, TypeAlias

from mediator.sparql.algebra import Exists, Group, Query, Select, Slot, Values, Variable
from mediator.terms.term import Term
from nl_frontend.teaching.algebra import Clause, group, rebuilt, renamed, with_where, within
from nl_frontend.teaching.pieces import ANCHOR, Piece, Use

Spellings: TypeAlias = Callable[[Piece, int, int], Sequence[Term]]
"""The terms for one of the question's values, in a piece's hole."""


def assembled(use: Use, spellings: Spellings, taken: set[str], *, taught: bool) -> Query:
    """Unless the owner `taught` this very combination, a condition only tests, and so repeats no row."""

    def filled(part: Use, names: dict[Variable, Variable]) -> Any:
        for variable, name in part.piece.names:
            if variable not in names:
                taken.add(
                    name := next(x for x in chain([name], (f"{name}{n}" for n in count(2))) if x not in taken)
                )
                names[variable] = Variable(name)

        def fill(node: Any) -> Any:
            match node:
                case Variable():
                    return names[node]
                case Values((variable,), ((Slot(hole),),)):
                    if isinstance(filler := part.fillers[hole], int):
                        return Values(
                            (fill(variable),), tuple((x,) for x in spellings(part.piece, hole, filler))
                        )
                    inner = assembled(filler, spellings, taken, taught=taught).select
                    same = {inner.variables[0]: fill(variable)}
                    return renamed(replace(inner, distinct=True), lambda x: same.get(x, x))
                case Select(limit=Slot() as limit):
                    return replace(
                        rebuilt(replace(node, limit=None), fill), limit=max(0, int(Decimal(fill(limit).text)))
                    )
                case Slot(hole):
                    filler = part.fillers[hole]
                    assert isinstance(filler, int)
                    return spellings(part.piece, hole, filler)[0]
            return None

        return rebuilt(part.piece.body, fill)

    names: dict[Variable, Variable] = {}
    query: Query = filled(use, names)
    added: list[Clause] = []
    for condition in use.conditions:
        part = filled(condition, {ANCHOR: names[dict(use.piece.sites)[condition.piece.anchor]]})
        added += (
            part
            if taught or (query.select.distinct and not any(within(query, Group)))
            else [Exists(group(part))]
        )
    return replace(query, select=with_where(query.select, lambda where: where + added)) if added else query

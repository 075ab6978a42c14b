"""Reads the distinct values of attributes, within caps."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from mediator.errors import MediatorError, SourceError
from mediator.execute.outline import Outline, PropertyOutline
from mediator.extensions import Graph
from mediator.sparql.writer import write_term
from mediator.terms.term import Term, literal
from nl_frontend.index.kinds import kind_of
from nl_frontend.schema import FEW_VALUES, Attribute

MOST_VALUES = 50_000
"""Of one attribute."""
MOST_IN_ALL = 300_000
_ALWAYS_HELD = 200
"""An attribute with no more values than this is held even past `MOST_IN_ALL`."""
_SAMPLED_ROWS = 10_000
_SECONDS = 10


class Column(NamedTuple):
    terms: Sequence[Term] = ()
    complete: bool = False
    """If not, the terms are a sample, which only tells what kind of values there are."""
    outage: SourceError | None = None


async def read_columns(
    graph: Graph, outline: Outline, properties: Sequence[PropertyOutline], unindexed: set[str]
) -> dict[PropertyOutline, Column]:
    """One query at a time, to leave the sources' other connections to users."""
    uses = Counter(each.iri for each in outline.properties)
    columns = {}
    room = MOST_IN_ALL
    for each in sorted(properties, key=lambda each: each.size):
        kinds = {kind_of(kind) for kind in each.kinds} or {"text"}
        if each.iri in unindexed or kinds <= {"date", "time"} or (kinds == {"number"} and each.unique):
            columns[each] = Column()
            continue
        cap = max(_ALWAYS_HELD, min(MOST_VALUES, room)) if "text" in kinds else FEW_VALUES
        pattern = f"?x <{each.iri}> ?value ."
        if uses[each.iri] > 1:
            cls = outline.classes[each.subject]
            named = f"FILTER STRSTARTS(STR(?x), {write_term(literal(cls.prefix))})"
            pattern += f" ?x <{cls.witness}> [] . {named}" if cls.witness else f" ?x a <{cls.iri}> ."
        if each.unique and each.size > 2 * cap:
            columns[each] = await _sample(graph, pattern, _ALWAYS_HELD)
            continue
        columns[each] = column = await _read(graph, pattern, cap)
        room -= len(column.terms)
    return columns


async def with_cardinality(graph: Graph, each: PropertyOutline) -> PropertyOutline:
    """Any field of a document may be an array, so a sample tells which are."""
    if not each.many:
        return each
    rows = f"SELECT ?x {{ ?x <{each.iri}> [] }} LIMIT {_SAMPLED_ROWS}"
    query = f"SELECT (COUNT(*) - COUNT(DISTINCT ?x) AS ?repeats) (COUNT(*) AS ?n) {{ {rows} }}"
    try:
        (counts,) = await graph.aquery(query, timeout=_SECONDS)
    except MediatorError:
        return each
    return replace(each, many=bool(counts["repeats"] or not counts["n"]))


async def members_per_name(graph: Graph, name: Attribute, names: int) -> float:
    """`names` is how many different values it has. Unknown counts as two."""
    if name.unique:
        return 1
    typed = "" if name.owner.witness else f"?x a <{name.owner.iri}> ."
    rows = f"SELECT ?x {{ {typed} ?x <{name.iri}> [] }} LIMIT {names * 3}"
    try:
        (counted,) = await graph.aquery(f"SELECT (COUNT(*) AS ?n) {{ {rows} }}", timeout=_SECONDS)
    except MediatorError:
        return 2
    return float(counted["n"] / names)


async def _read(graph: Graph, pattern: str, cap: int) -> Column:
    try:
        terms = await _terms(graph, f"SELECT DISTINCT ?value {{ {pattern} }} LIMIT {cap + 1}")
    except SourceError as error:
        return Column(outage=error)
    except MediatorError:  # too slow, past a row limit, or with a value that makes no term
        return await _sample(graph, pattern, _SAMPLED_ROWS)
    return Column(terms, True) if len(terms) <= cap else Column(terms[:_ALWAYS_HELD])


async def _sample(graph: Graph, pattern: str, rows: int) -> Column:
    query = f"SELECT DISTINCT ?value {{ SELECT ?value {{ {pattern} }} LIMIT {rows} }} LIMIT {_ALWAYS_HELD}"
    try:
        return Column(await _terms(graph, query))
    except MediatorError as error:
        return Column(outage=error if isinstance(error, SourceError) else None)


async def _terms(graph: Graph, query: str) -> list[Term]:
    result = await graph.aquery(query, timeout=_SECONDS)
    return await asyncio.to_thread(lambda: [term for (term,) in result.terms() if term and not term.is_blank])

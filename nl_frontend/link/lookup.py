"""Looks for a question's words in the attributes that are too large to hold, by the sources' indexes."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from mediator.extensions import Graph
from mediator.sparql.writer import write_term
from mediator.terms.term import Term
from mediator.terms.vocabulary import STRING
from nl_frontend.index import Index
from nl_frontend.link import SURE, covered
from nl_frontend.links import Linked, Value
from nl_frontend.schema import Attribute
from nl_frontend.words import folded, spellings

_MOST_ATTRIBUTES = 12
_MOST_PHRASES = 24
_LONGEST = 5
"""In tokens."""

Places = Mapping[str, list[tuple[int, int]]]


async def with_lookups(linked: Linked, index: Index, graph: Graph) -> Linked:
    if not index.searchable:
        return linked
    places: dict[str, list[tuple[int, int]]] = defaultdict(list)
    texts: list[str] = []
    for text, start, end in list(_phrases(linked))[:_MOST_PHRASES]:
        places[folded(text)].append((start, end))
        texts += spellings(text)
    if not texts:
        return linked
    named = {link.item for link in linked.links}
    likeliest = sorted(index.searchable, key=lambda x: (x not in named, x.owner not in named, not x.naming))
    found = await asyncio.gather(*(_look_up(x, texts, graph) for x in likeliest[:_MOST_ATTRIBUTES]))
    values = [
        Value(
            start, end, "text", terms[0].text, attribute, terms, quoted=linked.tokens[start].kind == "quoted"
        )
        for attribute, stored in zip(likeliest, found, strict=False)
        for text, terms in stored.items()
        for start, end in places.get(text, ())
    ]
    taken = covered(values)
    kept = [x for x in linked.values if x.score >= SURE or not taken.issuperset(range(x.start, x.end))]
    return replace(linked, values=tuple(sorted([*kept, *values], key=lambda x: (x.start, -x.end, -x.score))))


def _phrases(linked: Linked) -> Iterator[tuple[str, int, int]]:
    """Those with a word that the schema does not account for, shortest first."""
    tokens, named = linked.tokens, covered(linked.links)
    for size in range(1, _LONGEST + 1):
        for start in range(len(tokens) - size + 1):
            span = tokens[start : start + size]
            if size == 1 and span[0].kind == "quoted":
                yield span[0].text, start, start + 1
            elif {span[0].kind, span[-1].kind} <= {"word", "number"} and not named.issuperset(
                place for place in range(start, start + size) if tokens[place].kind in ("word", "number")
            ):
                yield linked.plain.question[span[0].start : span[-1].end], start, start + size


async def _look_up(attribute: Attribute, texts: list[str], graph: Graph) -> dict[str, tuple[Term, ...]]:
    terms = " ".join(write_term(Term(attribute.datatype or STRING, text)) for text in dict.fromkeys(texts))
    result = await graph.aquery(
        f"SELECT DISTINCT ?value {{ VALUES ?value {{ {terms} }} [] <{attribute.iri}> ?value }}"
    )
    stored: dict[str, tuple[Term, ...]] = defaultdict(tuple)
    for (term,) in result.terms():
        assert term
        stored[folded(term.text)] += (term,)
    return stored

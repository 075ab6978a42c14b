"""The first rows of an answer, few enough for an agent's context."""

from contextlib import aclosing
from typing import Any

from mediator.execute.answer import Answer
from mediator.results.result import Result
from mediator.results.turtle import Prefixes, prefixed_name
from mediator.results.values import python_value
from mediator.terms.columns import TermBatch, TermColumn
from mediator.terms.term import Term
from mediator.terms.vocabulary import XSD

MOST_CHARACTERS = 50_000
_LONGEST_VALUE = 2_000
_SAFE_INTEGER = 2**53


async def first_rows(answer: Answer, limit: int) -> dict[str, Any]:
    """Stops the query once it is known that there are more."""
    terms: list[tuple[Term | None, ...]] = []
    async with aclosing(answer.batches) as batches:
        async for batch in batches:
            terms += Result(answer.form, answer.variables, (), [_head(batch, limit + 1)]).terms()
            if len(terms) > limit:
                break
    if answer.form == "ASK":
        return {"boolean": bool(terms), "capped": False}
    rows: list[list[object]] = []
    size = 0
    for row in terms[:limit]:
        values = [_value(term, answer.prefixes) for term in row]
        if (size := size + len(str(values))) > MOST_CHARACTERS:
            break
        rows.append(values)
    cuts = []
    if len(rows) < len(terms):
        cuts.append(
            f"Only the first {len(rows):,} rows are shown, and there are more. "
            "Use COUNT for their number, or ORDER BY with LIMIT and OFFSET to page."
        )
    if any(term and len(term.text) > _LONGEST_VALUE for row in terms[: len(rows)] for term in row):
        cuts.append(
            f"Values are cut after {_LONGEST_VALUE:,} characters, marked by …; use SUBSTR for the rest."
        )
    note = {"note": " ".join(cuts)} if cuts else {}
    return {"capped": bool(cuts), **note, "columns": answer.variables, "rows": rows}


def _head(batch: TermBatch, rows: int) -> TermBatch:
    columns = [
        TermColumn(x.kind if isinstance(x.kind, str) else x.kind[:rows], x.text[:rows]) for x in batch.columns
    ]
    return TermBatch(columns, min(rows, batch.rows))


def _value(term: Term | None, prefixes: Prefixes) -> object:
    """A JSON value where that is exact, plain text for a string, and otherwise as a query would write it."""
    if term is None:
        return None
    text = term.text if len(term.text) <= _LONGEST_VALUE else term.text[:_LONGEST_VALUE] + "…"
    if term.is_iri:
        return prefixed_name(text, prefixes) or f"<{text}>"
    value = python_value(Term(term.kind, text))
    if isinstance(value, int | float) and abs(value) < _SAFE_INTEGER:
        return value
    if term.is_blank or term.kind == XSD + "string":
        return value
    if term.language:
        return f'"{text}"{term.kind}'
    return f'"{text}"^^{prefixed_name(term.kind, (("xsd", XSD),)) or f"<{term.kind}>"}'

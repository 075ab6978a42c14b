"""What the engine gives for a query."""

from collections.abc import AsyncGenerator
from typing import NamedTuple

from mediator.sparql.algebra import Form
from mediator.terms.columns import TermBatch


class Answer(NamedTuple):
    form: Form
    variables: tuple[str, ...]
    """For a graph, s, p and o."""
    batches: AsyncGenerator[TermBatch, None]
    """Sources are first asked when this is read. It must be closed. ASK is true if it has any row."""
    prefixes: tuple[tuple[str, str], ...] = ()

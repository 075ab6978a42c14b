"""Values that each have a type of their own, as in documents, graphs and SQLite."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from mediator.terms.lexical import format_array, natural_term, parse_canonical
from mediator.terms.term import Term
from mediator.terms.types import (
    BINARY,
    BOOL,
    DATE,
    DOUBLE,
    INSTANT,
    INT,
    NUMERIC,
    TERM,
    TEXT,
    TIME,
    TIMESTAMP,
    Type,
)

_TYPES = (TEXT, INT, NUMERIC, DOUBLE, BOOL, DATE, TIME, TIMESTAMP, INSTANT, BINARY)
_UNIFORM = {str: TEXT, int: INT, float: DOUBLE, bool: BOOL, date: DATE}
_FEW_ROWS = 32


def values_with_text(text: str) -> list[Any]:
    """Every Python value, of any class, whose natural lexical form is this text."""
    types = _TYPES if text[:1] in "-0123456789tfINABCDE" else (TEXT,)
    return [value for type in types if (value := parse_canonical(text, type)) is not None]


def dynamic_array(
    values: Sequence[Any], type: Type, natural: Callable[[Any], Term | None] = natural_term
) -> pa.Array:
    """A TEXT array of the values' lexical forms, or a TERM array of their natural terms.

    `natural` is asked for values of other classes than str, int, float, bool and date, and for few values.
    """
    if len(values) > _FEW_ROWS:
        classes = {value.__class__ for value in values} - {None.__class__}
        if len(classes) == 1 and (own := _UNIFORM.get(classes.pop())):
            try:
                texts = format_array(pa.array(values, own.arrow), own)
            except OverflowError:
                pass
            else:
                return pc.binary_join_element_wise(own.datatype, texts, " ") if type == TERM else texts
    terms = [None if value is None else natural(value) for value in values]
    return pa.array([term and (term.pack() if type == TERM else term.text) for term in terms], pa.string())

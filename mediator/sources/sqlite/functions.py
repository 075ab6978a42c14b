"""The Python functions that `native.sql.sqlite` calls. They take and give values as SQLite holds them."""

import sqlite3
from collections.abc import Callable
from datetime import date, datetime
from decimal import MAX_PREC, Context, Decimal
from functools import lru_cache
from typing import Any

import numpy as np

from mediator.errors import MediatorError
from mediator.native.sql.sqlite_values import Held, from_json, hold, meaning, release, stored_as
from mediator.plan import conversions, regexes
from mediator.sources.sqlite.catalogue import EXACT_NUMBERS
from mediator.sources.sqlite.columns import classify
from mediator.sparql import functions
from mediator.terms import vocabulary as xsd
from mediator.terms.encoding import encode
from mediator.terms.lexical import natural_term
from mediator.terms.term import Term, literal, unpack
from mediator.terms.types import NUMERIC, Type

_EXACT = Context(MAX_PREC)
_REMEMBERED = 1024
_OF_VALUES: dict[str, Callable[..., Any]] = {
    **{x.__name__: x for x in (conversions.tag, conversions.resolve, conversions.unwrap)},
    **{x.__name__: x for x in (conversions.in_zone, conversions.shortest_decimal, conversions.single)},
    "shortest_single": lambda number: float(str(np.float32(number))),
    "encode": encode,
    "cast": float,
}
_OF_TERMS: dict[str, Callable[..., Any]] = {"sort_key": functions.sort_key, "text": lambda term: term.text}


def _term(held: Held, type: Type) -> Term:
    return unpack(str(held)) if type.name == "term" else natural_term(release(held, type))


def _apply(name: str, terms: list[Term], type: Type) -> Any:
    if name in _OF_TERMS:
        return _OF_TERMS[name](*terms)
    if name == "matches":
        name, terms = "REGEX", [terms[0], literal(terms[1].text.replace(regexes.END, "$"))]
    if (term := functions.apply(name, terms)) is None:
        return None
    return (
        term.pack()
        if type.name == "term"
        else term.text
        if type.name == "text"
        else functions.to_python(term)
    )


@lru_cache(maxsize=_REMEMBERED)
def _parse(signature: str) -> tuple[str, Type, list[Type]]:
    name, result, *arguments = signature.split()
    return name, Type(result), [Type(argument) for argument in arguments]


def _evaluate(signature: str, *arguments: Any) -> Held | None:
    """An op, given its name and the names of its own type and its arguments'."""
    if None in arguments:
        return None
    name, type, types = _parse(signature)
    if name in _OF_VALUES:
        value = _OF_VALUES[name](*map(release, arguments, types))
    else:
        value = _apply(name, list(map(_term, arguments, types)), type)
    return None if value is None else hold(value, type)


def _read_stored(stored: Held | None, declared: str, type: str) -> Held | None:
    if stored is None:
        return None
    value = meaning(stored, declared)
    if type in ("term", "text"):
        return natural_term(value).pack() if type == "term" else natural_term(value).text
    return hold(value, Type(type))


def _read_as(stored: Held | None, declared: str, datatype: str) -> str | None:
    """The lexical form for a mapping's datatype, as a column of this value's type alone would give it."""
    value = None if stored is None else meaning(stored, declared)
    if isinstance(value, float) and datatype in EXACT_NUMBERS:
        value = conversions.shortest_decimal(value)
    elif isinstance(value, datetime):
        value = conversions.day_of(value) if datatype == xsd.DATE and not value.tzinfo else value
    elif isinstance(value, date) and datatype == xsd.DATE_TIME:
        value = conversions.midnight(value)
    return None if value is None else natural_term(value).text


def _stored_as(text: str | None, place: int) -> Held | None:
    """The last is repeated, since a NULL among them would make IN unknown where it should be false."""
    if text is None:
        return None
    values = stored_as(text)
    return values[min(place, len(values) - 1)]


def _add_units(total: Held | None, units: int | None, scale: int) -> Held | None:
    if units is None:
        return total
    return hold(_EXACT.add(release(total or 0, NUMERIC), _EXACT.scaleb(units, -scale)), NUMERIC)


class _ExactSum:
    _total: Decimal | None = None

    def step(self, number: Held | None) -> None:
        if number is not None:
            self._total = _EXACT.add(self._total or 0, release(number, NUMERIC))

    def finalize(self) -> Held | None:
        return None if self._total is None else hold(self._total, NUMERIC)


class _JoinDistinct:
    def __init__(self) -> None:
        self._texts: dict[str, None] = {}

    def step(self, text: str | None, separator: str) -> None:
        self._separator = separator
        if text is not None:
            self._texts[text] = None

    def finalize(self) -> str | None:
        return self._separator.join(self._texts) if self._texts else None


class Functions:
    """Those of one connection."""

    error: MediatorError | None = None
    """Why the evaluator gave up, which the driver does not pass on."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._evaluate = lru_cache(maxsize=_REMEMBERED, typed=True)(self._noting_errors)
        scalars: dict[str, Callable[..., Any]] = {
            "evaluate": self._evaluate,
            "read_stored": _read_stored,
            "read_as": _read_as,
            "stored_as": _stored_as,
            "from_json": from_json,
            "add_units": _add_units,
            "classify": classify,
        }
        for name, function in scalars.items():
            connection.create_function(name, -1, function, deterministic=True)
        aggregates: dict[str, Any] = {"exact_sum": _ExactSum, "join_distinct": _JoinDistinct}
        for name, aggregate in aggregates.items():
            connection.create_aggregate(name, -1, aggregate)

    def _noting_errors(self, signature: str, *arguments: Any) -> Held | None:
        try:
            return _evaluate(signature, *arguments)
        except MediatorError as error:
            self.error = error
            raise

    def forget(self) -> None:
        self.error = None
        self._evaluate.cache_clear()

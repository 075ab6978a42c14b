"""From literals to their values, and back."""

from collections.abc import Callable
from datetime import MAXYEAR, MINYEAR, date, datetime, time, timedelta, timezone
from decimal import Decimal
from functools import lru_cache, partial
from typing import TypeAlias

from mediator.sparql.functions import numbers
from mediator.sparql.functions.durations import DURATIONS, SECOND, Duration, duration_text, parse_duration
from mediator.sparql.functions.moments import FORMS, Moment, moment_text, parse_moment
from mediator.sparql.functions.numbers import RANKS, Number
from mediator.terms import vocabulary as xsd
from mediator.terms.term import Term

Value: TypeAlias = bool | Number | str | Moment | Duration

TRUE, FALSE = Term(xsd.BOOLEAN, "true"), Term(xsd.BOOLEAN, "false")
_LONGEST_CACHED = 64


def _parse_stamp(text: str) -> Moment | None:
    moment = parse_moment(text, xsd.DATE_TIME)
    return moment if moment and moment.zone is not None else None


NUMERIC_PARSERS: dict[str, Callable[[str], Number | None]] = {
    **{datatype: partial(numbers.parse_integer, datatype=datatype) for datatype in xsd.INTEGER_RANGES},
    xsd.DECIMAL: numbers.parse_decimal,
    xsd.FLOAT: numbers.parse_single,
    xsd.DOUBLE: numbers.parse_double,
}
PARSERS: dict[str, Callable[[str], Value | None]] = {
    **NUMERIC_PARSERS,
    **{datatype: partial(parse_moment, datatype=datatype) for datatype in FORMS},
    **{datatype: partial(parse_duration, datatype=datatype) for datatype in DURATIONS},
    xsd.XSD + "dateTimeStamp": _parse_stamp,
    xsd.BOOLEAN: {"true": True, "1": True, "false": False, "0": False}.get,
}


def value_of(term: Term) -> Value | None:
    """None for all but the well-formed literals of known datatypes, so for language-tagged strings too."""
    kind, text = term
    if kind == xsd.STRING:
        return text
    if kind not in PARSERS:
        return None
    return _cached(kind, text) if len(text) <= _LONGEST_CACHED else PARSERS[kind](text)


@lru_cache(maxsize=8192)
def _cached(datatype: str, text: str) -> Value | None:
    return PARSERS[datatype](text)


def number_of(term: Term) -> Number | None:
    value = value_of(term)
    return value if type(value) in RANKS else None  # type: ignore[return-value]


def truth(value: bool | None) -> Term | None:
    return None if value is None else TRUE if value else FALSE


def term_of(value: Value | None) -> Term | None:
    """The canonical literal."""
    if isinstance(value, bool):
        return truth(value)
    if isinstance(value, str):
        return Term(xsd.STRING, value)
    if isinstance(value, Moment):
        return Term(value.datatype, moment_text(value))
    if isinstance(value, Duration):
        return Term(value.datatype, duration_text(value))
    return numbers.number_term(value)


def to_python(term: Term) -> bool | int | Decimal | float | date | datetime | time | str:
    """The value, or the text where Python has no type for it. Seconds keep six places, and dates no zone."""
    value = value_of(term)
    if isinstance(value, Moment) and MINYEAR <= value.year <= MAXYEAR:
        zone = None if value.zone is None else timezone(timedelta(seconds=value.zone // SECOND))
        midnight = datetime(value.year, value.month, value.day, tzinfo=zone)
        whole = midnight + timedelta(microseconds=value.clock * 10**6 // SECOND)
        forms: dict[str, date | time] = {
            xsd.DATE_TIME: whole,
            xsd.DATE: whole.date(),
            xsd.TIME: whole.timetz(),
        }
        return forms.get(value.datatype, term.text)
    if isinstance(value, float):
        return float(term.text)
    return value if isinstance(value, int | Decimal) else term.text

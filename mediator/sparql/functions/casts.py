"""The XSD constructor functions (section 17.5, and XPath's casts to the other types that have values)."""

import math
from collections.abc import Callable
from decimal import Decimal
from functools import partial

from mediator.sparql.functions import numbers
from mediator.sparql.functions.comparison import effective_boolean
from mediator.sparql.functions.durations import DAY_TIME, DURATIONS, YEAR_MONTH, Duration
from mediator.sparql.functions.moments import FIELDS, FORMS, Moment, converted
from mediator.sparql.functions.numbers import Number
from mediator.sparql.functions.values import NUMERIC_PARSERS, PARSERS, Value, term_of, truth, value_of
from mediator.terms import vocabulary as xsd
from mediator.terms.term import Term

_XML_SPACES = " \t\r\n"


def _to_string(term: Term) -> Term | None:
    if term.is_blank:
        return None
    value = value_of(term)
    # XPath writes a float of everyday size as a decimal.
    if isinstance(value, float) and (decimal := numbers.to_decimal(value)) is not None:
        if not value:
            return Term(xsd.STRING, "-0" if math.copysign(1, value) < 0 else "0")
        if -6 <= decimal.adjusted() < 6:
            value = decimal
    return Term(xsd.STRING, (term_of(value) or term).text)


def _cast(datatype: str, term: Term) -> Term | None:
    value = value_of(term)
    if isinstance(value, str):
        value = PARSERS[datatype](value.strip(_XML_SPACES))
    elif isinstance(value, Moment):
        value = _cast_moment(datatype, value)
    elif isinstance(value, Duration):
        value = _cast_duration(datatype, value)
    elif value is not None and datatype == xsd.BOOLEAN:
        return truth(effective_boolean(term))
    elif value is not None:
        value = _cast_number(datatype, int(value) if isinstance(value, bool) else value)
    canonical = term_of(value)
    return canonical and Term(datatype, canonical.text)


def _cast_number(datatype: str, number: Number) -> Value | None:
    if datatype in xsd.INTEGER_RANGES:
        if not isinstance(number, int | Decimal) and not math.isfinite(number):
            return None
        return int(number) if numbers.in_range(int(number), datatype) else None
    convert = _TO_FRACTIONAL.get(datatype)
    return convert(number) if convert else None


_TO_FRACTIONAL: dict[str, Callable[[Number], Number | None]] = {
    xsd.DECIMAL: numbers.to_decimal,
    xsd.FLOAT: numbers.to_single,
    xsd.DOUBLE: numbers.to_double,
}


def _cast_moment(datatype: str, moment: Moment) -> Moment | None:
    if datatype not in FORMS:
        return None
    possible = FIELDS[datatype] <= FIELDS[moment.datatype] or (moment.datatype, datatype) == (
        xsd.DATE,
        xsd.DATE_TIME,
    )
    return converted(moment, datatype) if possible else None


def _cast_duration(datatype: str, duration: Duration) -> Duration | None:
    if datatype not in DURATIONS:
        return None
    months = 0 if datatype == DAY_TIME else duration.months
    return Duration(datatype, months, 0 if datatype == YEAR_MONTH else duration.ticks)


CASTS: dict[str, Callable[[Term], Term | None]] = {
    xsd.STRING: _to_string,
    **{
        datatype: partial(_cast, datatype) for datatype in (xsd.BOOLEAN, *NUMERIC_PARSERS, *FORMS, *DURATIONS)
    },
}

"""The functions on dates and times (section 17.4.5)."""

from collections.abc import Callable
from datetime import UTC, datetime
from decimal import Decimal

from mediator.sparql.functions.durations import DAY_TIME, HOUR, MINUTE, Duration, seconds_text
from mediator.sparql.functions.moments import FIELDS, Moment, zone_text
from mediator.sparql.functions.values import Value, term_of, value_of
from mediator.terms.lexical import natural_term
from mediator.terms.term import Term


def _reader(field: str | None, read: Callable[[Moment], Value | None]) -> Callable[[Term], Term | None]:
    def function(term: Term) -> Term | None:
        moment = value_of(term)
        if isinstance(moment, Moment) and (field is None or field in FIELDS[moment.datatype]):
            return term_of(read(moment))
        return None

    return function


FUNCTIONS: dict[str, Callable[..., Term | None]] = {
    "NOW": lambda: natural_term(datetime.now(UTC)),
    "YEAR": _reader("year", lambda moment: moment.year),
    "MONTH": _reader("month", lambda moment: moment.month),
    "DAY": _reader("day", lambda moment: moment.day),
    "HOURS": _reader("clock", lambda moment: moment.clock // HOUR),
    "MINUTES": _reader("clock", lambda moment: moment.clock % HOUR // MINUTE),
    "SECONDS": _reader("clock", lambda moment: Decimal(seconds_text(moment.clock % MINUTE))),
    "TIMEZONE": _reader(None, lambda m: None if m.zone is None else Duration(DAY_TIME, 0, m.zone)),
    "TZ": _reader(None, lambda moment: zone_text(moment.zone)),
}

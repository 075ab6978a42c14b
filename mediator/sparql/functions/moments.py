"""Dates, times and parts of dates, in the seven-property model of XSD 1.1. Any year is allowed."""

import re
from calendar import isleap
from datetime import date
from typing import NamedTuple

from mediator.sparql.functions.durations import (
    DAY,
    DAY_TIME,
    HOUR,
    MINUTE,
    YEAR_MONTH,
    Duration,
    parse_seconds,
    seconds_text,
)
from mediator.terms.vocabulary import DATE, DATE_TIME, TIME, XSD

FORMS = {
    DATE_TIME: "{year}-{month}-{day}T{clock}",
    DATE: "{year}-{month}-{day}",
    TIME: "{clock}",
    XSD + "gYearMonth": "{year}-{month}",
    XSD + "gYear": "{year}",
    XSD + "gMonthDay": "--{month}-{day}",
    XSD + "gMonth": "--{month}",
    XSD + "gDay": "---{day}",
}
FIELDS = {datatype: frozenset(re.findall(r"\{(\w+)", form)) for datatype, form in FORMS.items()}

_FIELD_PATTERNS = {
    "year": r"(?P<year>-?(?:[1-9][0-9]{3,17}|0[0-9]{3}))",
    "month": r"(?P<month>0[1-9]|1[0-2])",
    "day": r"(?P<day>0[1-9]|[12][0-9]|3[01])",
    "clock": r"(?P<clock>(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]+)?|24:00:00(?:\.0+)?)",
}
_ZONE = r"(?P<zone>Z|[+-](?:(?:0[0-9]|1[0-3]):[0-5][0-9]|14:00))?"
_PATTERNS = {datatype: re.compile(form.format(**_FIELD_PATTERNS) + _ZONE) for datatype, form in FORMS.items()}
_MONTH_DAYS = (0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_CYCLE_YEARS, _CYCLE_DAYS = 400, 146_097
_WIDEST_ZONE = 14 * HOUR
# Durations are ordered only where they end in the same order from each of these months (XSD 1.1, 3.3.6.2).
_DURATION_STARTS = ((1696, 9), (1697, 2), (1903, 3), (1903, 7))


class Moment(NamedTuple):
    """The fields that its datatype lacks are those of 1972-12-31T00:00:00."""

    datatype: str
    year: int
    month: int
    day: int
    clock: int
    """Ticks since midnight."""
    zone: int | None
    """Ticks ahead of UTC."""
    instant: int
    """Ticks on the time line, with UTC for a missing zone."""


def _days_in(year: int, month: int) -> int:
    return _MONTH_DAYS[month] + (month == 2 and isleap(year))


def _day_number(year: int, month: int, day: int) -> int:
    cycles, rest = divmod(year - 1, _CYCLE_YEARS)
    return cycles * _CYCLE_DAYS + date(rest + 1, month, day).toordinal() - 1


def _moment(datatype: str, year: int, month: int, day: int, clock: int, zone: int | None) -> Moment:
    instant = _day_number(year, month, day) * DAY + clock - (zone or 0)
    return Moment(datatype, year, month, day, clock, zone, instant)


def _date_time(local: int, zone: int | None) -> Moment:
    days, clock = divmod(local, DAY)
    cycles, rest = divmod(days, _CYCLE_DAYS)
    near = date.fromordinal(rest + 1)
    return _moment(DATE_TIME, near.year + cycles * _CYCLE_YEARS, near.month, near.day, clock, zone)


def parse_moment(text: str, datatype: str) -> Moment | None:
    match = _PATTERNS[datatype].fullmatch(text)
    if not match:
        return None
    fields = match.groupdict()
    year, month = int(fields.get("year", 1972)), int(fields.get("month", 12))
    last = _days_in(year, month)
    day = int(fields.get("day", last))
    if day > last:
        return None
    clock, zone = 0, None
    if written := fields.get("clock"):
        clock = _hours_and_minutes(written) + parse_seconds(written[6:])
    if written := fields["zone"]:
        zone = 0 if written == "Z" else _hours_and_minutes(written[1:]) * (-1 if written[0] == "-" else 1)
    if clock == DAY:
        return converted(_date_time((_day_number(year, month, day) + 1) * DAY, zone), datatype)
    return _moment(datatype, year, month, day, clock, zone)


def _hours_and_minutes(text: str) -> int:
    return int(text[:2]) * HOUR + int(text[3:5]) * MINUTE


def moment_text(moment: Moment) -> str:
    return FORMS[moment.datatype].format(
        year=f"{moment.year:0{4 + (moment.year < 0)}}",
        month=f"{moment.month:02}",
        day=f"{moment.day:02}",
        clock=f"{_clock_text(moment.clock)}:{seconds_text(moment.clock % MINUTE, 2)}",
    ) + zone_text(moment.zone)


def zone_text(zone: int | None) -> str:
    if not zone:
        return "" if zone is None else "Z"
    return ("-" if zone < 0 else "+") + _clock_text(abs(zone))


def _clock_text(ticks: int) -> str:
    return f"{ticks // HOUR:02}:{ticks % HOUR // MINUTE:02}"


def converted(moment: Moment, datatype: str) -> Moment:
    """With only the fields of another datatype."""
    fields = FIELDS[datatype]
    year = moment.year if "year" in fields else 1972
    month = moment.month if "month" in fields else 12
    day = moment.day if "day" in fields else _days_in(year, month)
    return _moment(datatype, year, month, day, moment.clock if "clock" in fields else 0, moment.zone)


def compare_moments(left: Moment, right: Moment) -> int | None:
    """Negative, zero or positive. None if it would depend on a missing zone."""
    gap = left.instant - right.instant
    return gap if (left.zone is None) == (right.zone is None) or abs(gap) > _WIDEST_ZONE else None


def _months_later(year: int, month: int, day: int, months: int) -> int:
    year, month = divmod(12 * year + month - 1 + months, 12)
    return _day_number(year, month + 1, min(day, _days_in(year, month + 1)))


def duration_ends(duration: Duration) -> list[int]:
    return [_months_later(*start, 1, duration.months) * DAY + duration.ticks for start in _DURATION_STARTS]


def compare_durations(left: Duration, right: Duration) -> int | None:
    if left.months == right.months:
        return left.ticks - right.ticks
    signs = {(a > b) - (a < b) for a, b in zip(duration_ends(left), duration_ends(right), strict=True)}
    return signs.pop() if len(signs) == 1 else None


def shifted(moment: Moment, by: Duration) -> Moment | None:
    if moment.datatype not in (DATE_TIME, DATE, TIME) or (moment.datatype, by.datatype) == (TIME, YEAR_MONTH):
        return None
    days = _months_later(moment.year, moment.month, moment.day, by.months)
    return converted(_date_time(days * DAY + moment.clock + by.ticks, moment.zone), moment.datatype)


def between(later: Moment, earlier: Moment) -> Duration | None:
    if later.datatype != earlier.datatype or later.datatype not in (DATE_TIME, DATE, TIME):
        return None
    if (later.zone is None) != (earlier.zone is None):
        return None
    return Duration(DAY_TIME, 0, later.instant - earlier.instant)

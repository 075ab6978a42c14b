"""xsd:duration and its two subtypes. Time is counted in ticks, 10**18 to the second."""

import re
from typing import NamedTuple

from mediator.terms.vocabulary import DURATION, XSD

DAY_TIME = XSD + "dayTimeDuration"
YEAR_MONTH = XSD + "yearMonthDuration"
DURATIONS = (DURATION, DAY_TIME, YEAR_MONTH)

_PLACES = 18
SECOND: int = 10**_PLACES
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_COUNT = "([0-9]{1,30})"
_DURATION = re.compile(
    rf"(-?)P(?=.)(?:{_COUNT}Y)?(?:{_COUNT}M)?(?:{_COUNT}D)?"
    rf"(?:T(?=.)(?:{_COUNT}H)?(?:{_COUNT}M)?(?:([0-9]{{1,30}}(?:\.[0-9]+)?)S)?)?"
)


class Duration(NamedTuple):
    datatype: str
    months: int
    ticks: int


def parse_seconds(text: str) -> int:
    whole, _, fraction = text.partition(".")
    return int(whole + fraction[:_PLACES].ljust(_PLACES, "0"))


def seconds_text(ticks: int, width: int = 1) -> str:
    whole, fraction = divmod(ticks, SECOND)
    return f"{whole:0{width}}.{fraction:0{_PLACES}}".rstrip("0") if fraction else f"{whole:0{width}}"


def parse_duration(text: str, datatype: str) -> Duration | None:
    match = _DURATION.fullmatch(text)
    if not match:
        return None
    if any(match.group(2, 3) if datatype == DAY_TIME else match.group(4, 5, 6, 7)) and datatype != DURATION:
        return None
    minus, *counts, seconds = match.groups("0")
    years, months, days, hours, minutes = map(int, counts)
    sign = -1 if minus else 1
    ticks = days * DAY + hours * HOUR + minutes * MINUTE + parse_seconds(seconds)
    return Duration(datatype, sign * (12 * years + months), sign * ticks)


def duration_text(duration: Duration) -> str:
    years, months = divmod(abs(duration.months), 12)
    days, ticks = divmod(abs(duration.ticks), DAY)
    hours, ticks = divmod(ticks, HOUR)
    minutes, ticks = divmod(ticks, MINUTE)
    calendar = _units((years, "Y"), (months, "M"), (days, "D"))
    clock = _units((hours, "H"), (minutes, "M")) + (seconds_text(ticks) + "S" if ticks else "")
    if not calendar and not clock:
        return "P0M" if duration.datatype == YEAR_MONTH else "PT0S"
    sign = "-" if duration.months < 0 or duration.ticks < 0 else ""
    return f"{sign}P{calendar}T{clock}" if clock else f"{sign}P{calendar}"


def _units(*counts: tuple[int, str]) -> str:
    return "".join(f"{count}{unit}" for count, unit in counts if count)


def negated(duration: Duration) -> Duration:
    return Duration(duration.datatype, -duration.months, -duration.ticks)


def total(left: Duration, right: Duration) -> Duration | None:
    """None if the months and the days would point opposite ways."""
    months, ticks = left.months + right.months, left.ticks + right.ticks
    datatype = left.datatype if left.datatype == right.datatype else DURATION
    return Duration(datatype, months, ticks) if months * ticks >= 0 else None

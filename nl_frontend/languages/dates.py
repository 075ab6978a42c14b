"""Dates in words. Other languages have become English by now, so the calendar is written once."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property, partial

import regex

from nl_frontend.languages.patterns import Groups, Pattern
from nl_frontend.languages.tokens import Period, Token, extent, sentence
from nl_frontend.languages.vocabulary import Vocabulary

_DAY = timedelta(days=1)
_MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12}
_DAYS_IN = {"day": 1, "week": 7}


@dataclass(frozen=True)
class Calendar:
    months: Sequence[Sequence[str]]
    """The names of each month."""
    days: Mapping[str, int]
    """Words such as "yesterday", with their distance from today."""
    ordinals: Mapping[str, int]
    """Those that count the quarters of a year."""
    steps: Mapping[str, int]
    """Words such as "last", with their direction."""

    def read(self, tokens: Sequence[Token], today: date, vocabulary: Vocabulary) -> Sequence[Token]:
        def dated(period: Callable[[date, Groups], Period], groups: Groups) -> Sequence[Token]:
            text = sentence(groups[0])
            is_date = any(token.kind == "number" or token.text.lower() == "this" for token in groups[0])
            if not is_date and vocabulary.label(text):
                return groups[0]  # a column named "last year"
            try:
                return [
                    Token(text, "date", *extent(groups[0]), period(today, groups), tags=frozenset({"DATE"}))
                ]
            except (ValueError, OverflowError):  # 31 February stays words, and so is declined
                return groups[0]

        tokens = self._range.substitute(tokens, lambda g: [*g[1], *g[3], *g[2], *g[3]])
        tokens = self._since.substitute(tokens, partial(_since, today))
        for pattern, period in self._forms:
            tokens = pattern.substitute(tokens, partial(dated, period))
        return tokens

    @cached_property
    def _range(self) -> Pattern:
        """In `January to March 2025`, the year is both months'."""
        return Pattern("(@month) (=and/=or/=to/=through/=until/=- @month) (@year)", self._shorthands)

    @cached_property
    def _since(self) -> Pattern:
        return Pattern("([=more/=less/=fewer =than] | =over/=under) (NUMBER (@units) =ago)", self._shorthands)

    @cached_property
    def _shorthands(self) -> dict[str, str]:
        units = [*_DAYS_IN, "month", "quarter", "year"]
        choices = {
            "month": [name for names in self.months for name in names],
            "day": [f"{n}{ending}" for n in range(1, 32) for ending in ("", "st", "nd", "rd", "th")],
            "decade": [f"{year}s" for year in range(1800, 2100, 10)],
            "part": ["q1", "q2", "q3", "q4", "h1", "h2"],
            "ordinal": list(self.ordinals),
            "relative": list(self.days),
            "step": list(self.steps),
            "unit": units,
            "units": [*units, *(f"{unit}s" for unit in units)],
        }
        shorthands = {name: "/".join(f"={word}" for word in words) for name, words in choices.items()}
        return shorthands | {"year": "YEAR | @step =year"}

    @cached_property
    def _forms(self) -> list[tuple[Pattern, Callable[[date, Groups], Period]]]:
        forms: dict[str, Callable[[date, Groups], Period]] = {
            "(@day) [=of|STOP]? (@month) [COMMA|=of]? (@year)": lambda t, g: self._day(t, g[3], g[2], g[1]),
            "(@month) (@day) COMMA? (@year)": lambda t, g: self._day(t, g[3], g[1], g[2]),
            "(@month) [COMMA|=of]? (@year)": lambda t, g: around(self._day(t, g[2], g[1]).first, "month"),
            "(@part | =the? @ordinal =quarter/=half) =of? (@year)": lambda t, g: self._part(t, g[2], g[1]),
            "(YEAR) (@part)": lambda today, g: self._part(today, g[1], g[2]),
            "(=last/=this/=next) (@month)": self._nearest,
            "(@decade)": lambda _, g: Period(date(_whole(g[1]), 1, 1), date(_whole(g[1]) + 9, 12, 31)),
            "(@relative)": lambda today, g: around(today + self.days[_word(g[1])] * _DAY, "day"),
            "(NUMBER) (@units) =ago": lambda today, g: _away(today, -_whole(g[1]), g[2]),
            "(@step) (NUMBER) (@units)": self._stretch,
            "=the (=last/=past/=next) () (@unit) {! =of}": self._stretch,
            "(@step) (@unit) {! =of}": lambda today, g: _away(today, self.steps[_word(g[1])], g[2]),
        }
        return [(Pattern(source, self._shorthands), period) for source, period in forms.items()]

    def _year(self, today: date, year: Sequence[Token]) -> int:
        return today.year + self.steps[_word(year)] if year[1:] else _whole(year)

    def _month(self, month: Sequence[Token]) -> int:
        return next(number for number, names in enumerate(self.months, 1) if _word(month) in names)

    def _day(
        self, today: date, year: Sequence[Token], month: Sequence[Token], day: Sequence[Token] = ()
    ) -> Period:
        return around(date(self._year(today, year), self._month(month), _whole(day) if day else 1), "day")

    def _part(self, today: date, year: Sequence[Token], part: Sequence[Token]) -> Period:
        """`Q3`, or `the second half`."""
        name = _word(part[-1:])
        number = self.ordinals[_word(part[-2:])] if part[1:] else int(name[1])
        unit = "half" if name[0] == "h" else "quarter"
        return around(date(self._year(today, year), number * _MONTHS_IN[unit], 1), unit)

    def _nearest(self, today: date, groups: Groups) -> Period:
        """`Last March` is the latest that is over."""
        step, month = self.steps[_word(groups[1])], self._month(groups[2])
        return around(date(today.year + step * ((month - today.month) * step <= 0), month, 1), "month")

    def _stretch(self, today: date, groups: Groups) -> Period:
        steps = (self.steps[_word(groups[1])] or -1) * (_whole(groups[2]) if groups[2] else 1)
        return Period(*sorted((today, _moved(today, steps, _word(groups[3]).removesuffix("s")))))


def _word(tokens: Sequence[Token]) -> str:
    return tokens[0].text.lower()


def _whole(tokens: Sequence[Token]) -> int:
    return int(regex.sub(r"\p{L}+$", "", tokens[0].text))


def _moved(day: date, steps: int, unit: str) -> date:
    if unit in _DAYS_IN:
        return day + steps * _DAYS_IN[unit] * _DAY
    year, month = divmod(day.year * 12 + day.month - 1 + steps * _MONTHS_IN[unit], 12)
    following = date(year + (month == 11), (month + 1) % 12 + 1, 1)
    return date(year, month + 1, min(day.day, (following - _DAY).day))


def _since(today: date, groups: Groups) -> list[Token] | None:
    """`More than a week ago` is before a day, and not after it."""
    word = "before" if _word(groups[1]) in ("more", "over") else "after"
    try:
        day = _moved(today, -_whole(groups[2]), _word(groups[3]).removesuffix("s"))
    except (ValueError, OverflowError):
        return None
    return [
        Token(word, "word", *extent(groups[1])),
        Token(day.isoformat(), "date", *extent(groups[2]), Period(day, day), tags=frozenset({"DATE"})),
    ]


def around(day: date, unit: str) -> Period:
    """The calendar's day, week from Monday, month, quarter or year that holds the day."""
    if unit in _DAYS_IN:
        first = day - day.weekday() % _DAYS_IN[unit] * _DAY
    else:
        first = date(day.year, day.month - (day.month - 1) % _MONTHS_IN[unit], 1)
    return Period(first, _moved(first, 1, unit) - _DAY)


def _away(today: date, steps: int, unit: Sequence[Token]) -> Period:
    name = _word(unit).removesuffix("s")
    return around(_moved(today, steps, name), name)

"""Constants that the question spells out: numbers, dates, times, quoted text and names."""

import calendar
import re
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from itertools import groupby

from mediator.text.english import stem
from mediator.text.lexicon import everyday
from nl_frontend.languages import Period, Token
from nl_frontend.link.senses import COMMON
from nl_frontend.links import Value
from nl_frontend.words import word_lists

_TIME = re.compile(r"([01]?[0-9]|2[0-3])(?::([0-5][0-9])(?::([0-5][0-9]))?)? ?([ap])?(?(4)\.?m\b|)", re.I)


def literals(tokens: Sequence[Token], question: str) -> Iterator[Value]:
    until = 0
    for place, token in enumerate(tokens):
        if token.start < until:
            continue
        time = _TIME.match(question, token.start)
        if time and (time[2] or time[4]) and time.end() >= token.end:
            until = time.end()
            yield Value(place, sum(x.start < until for x in tokens), "time", _clock(time))
        elif isinstance(token.value, Period):
            time = _TIME.match(question, token.end + 1)
            if time and time[2] and token.value.first == token.value.last:
                until = time.end()
                yield Value(
                    place, sum(x.start < until for x in tokens), "date", f"{token.value.first} {_clock(time)}"
                )
            else:
                yield Value(place, place + 1, "date", period_text(token.value))
        elif token.kind != "quoted" and place and (month := _month(token)):
            yield Value(place, place + 1, "date", f"--{month:02}", score=0.7)
        elif isinstance(token.value, Decimal):
            yield Value(place, place + 1, "number", f"{token.value:f}")
        elif token.kind == "quoted":
            yield Value(place, place + 1, "text", token.text, quoted=True)


def _month(token: Token) -> int:
    """Its number, for a month with no year. `may` is one only with a capital."""
    months = word_lists()["months"]
    is_month = token.text.lower() in months and (token.kind == "word" or token.typed.istitle())
    return months.index(token.text.lower()) + 1 if is_month else 0


def _clock(time: re.Match[str]) -> str:
    hour = int(time[1]) % 12 + 12 * (time[4].lower() == "p") if time[4] else int(time[1])
    return f"{hour:02}:{time[2] or '00'}:{time[3] or '00'}"


def period_text(period: Period) -> str:
    """A day, a month or a year as ISO 8601 writes it, and any other period as `first/last`."""
    first, last = period.first, period.last
    if first == last:
        return first.isoformat()
    if first.day == 1 and last == first.replace(day=calendar.monthrange(first.year, first.month)[1]):
        return first.isoformat()[:7]
    if (first.month, first.day) == (1, 1) and last == first.replace(month=12, day=31):
        return first.isoformat()[:4]
    return f"{first}/{last}"


def names(tokens: Sequence[Token], known: Collection[int]) -> Iterator[Value]:
    """Runs of capitalised or rare words that are not all `known`: values that the index may not hold."""
    cues = {stem(word) for word in word_lists()["spelling"]}

    def is_name(place: int) -> bool:
        token = tokens[place]
        if token.kind not in ("word", "function"):
            return False
        if place and stem(tokens[place - 1].text) in cues and (token.kind == "word" or len(token.text) == 1):
            return True
        capital = place > 0 and tokens[place - 1].text not in ".?!" and not token.typed.islower()
        return token.kind == "word" and (
            capital or (place not in known and everyday(token.text.lower()) < COMMON)
        )

    for found, run in groupby(range(len(tokens)), is_name):
        places = list(run)
        if found and not all(place in known for place in places):
            text = " ".join(tokens[place].typed for place in places)
            yield Value(places[0], places[-1] + 1, "text", text, score=0.5)

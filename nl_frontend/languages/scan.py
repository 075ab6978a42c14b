"""Cuts text into words, figures, dates in figures, quoted text and marks."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from unicodedata import normalize

import regex

from nl_frontend.languages.tokens import Kind, Period, Token

_MARK_TAGS = {",": "COMMA", ";": "COMMA", ".": "STOP", "?": "STOP", "!": "STOP"}
_SIGN_TAGS = {"+": ["PLUS"], "/": ["SLASH"], "(": ["OPEN"], ")": ["CLOSE"]}
_APOSTROPHES = str.maketrans("\u2019\u2018`\u00b4", "''''")


def spelling(text: str) -> str:
    """The form under which a word is looked up."""
    return normalize("NFC", text).lower().translate(_APOSTROPHES)


def word_token(typed: str, start: int) -> Token:
    tags = {"WORD", spelling(typed)} | ({"CAPITAL"} if typed[0].isupper() else set())
    return Token(typed, "word", start, start + len(typed), typed, tags=frozenset(tags))


@dataclass(frozen=True)
class Script:
    """How a language is written."""

    decimal_mark: str = "."
    group_mark: str = ","
    day_first: bool = False
    """Otherwise 01/02/2024 may be either day, and is not taken as a date."""
    capital_nouns: bool = False
    contractions: Mapping[str, str] = field(default_factory=dict)
    """Endings that are words of their own."""

    @cached_property
    def _token(self) -> regex.Pattern[str]:
        group, point = regex.escape(self.group_mark), regex.escape(self.decimal_mark)
        return regex.compile(
            rf"""
              (?<!\w) (?: ["\u201c\u201d\u201e\u00ab\u00bb]+ (?P<quoted>[^"\u201c\u201d\u00ab\u00bb]+)
                          ["\u201c\u201d\u00ab\u00bb]+
                        | ['`\u2018\u201a]+ (?P<quoted>[^\s'].*?) ['\u2018\u2019]+ ) (?!\w)
            | (?P<date> \d{{4}}[-/]\d\d?[-/]\d\d? | \d\d?[-/.]\d\d?[-/.]\d{{4}} ) (?!\w)
            | (?P<number> (?: (?<![\w)])- )?
                (?> \d{{1,3}} (?: {group}\d{{3}} )+ (?!\d) (?: {point}\d+ )? | \d+ (?: [.{point}]\d+ )? ) )
              (?P<thousands>k)? (?! \w | [-:/.]\d )
            | (?P<word> \w+ (?: (?: [-'\u2019.@&] | (?<=\d)[:/](?=\d) ) \w+ )* (?: [+]{{2}} | \# )? )
            | \S
            """,
            regex.VERBOSE,
        )

    def scan(self, text: str) -> Iterator[Token]:
        for match in self._token.finditer(text):
            if match["quoted"]:
                yield _token(match, "quoted", match["quoted"].strip(), None, "QUOTED")
            elif match["date"] and (day := self._day(match["date"])):
                yield _token(match, "date", day.isoformat(), Period(day, day), "DATE")
            elif match["number"]:
                yield self._number(match)
            elif match["word"] or match["date"]:
                yield from self._words(match[0], match.start())
            else:
                tags = _MARK_TAGS.get(match[0], "SIGN"), *_SIGN_TAGS.get(match[0], ())
                yield _token(match, "mark", match[0], None, "MARK", *tags)

    def _number(self, match: regex.Match[str]) -> Token:
        digits = regex.sub(rf"{regex.escape(self.group_mark)}(?=\d{{3}}(?!\d))", "", match["number"])
        digits = digits.replace(self.decimal_mark, ".")
        value = Decimal(digits) * 1000 if match["thousands"] else Decimal(digits)
        tags = ["NUMBER", "FIGURES", *["YEAR"] * bool(regex.fullmatch(r"[12]\d{3}", match[0]))]
        return _token(match, "number", f"{value:f}" if match["thousands"] else digits, value, *tags)

    def _day(self, text: str) -> date | None:
        first, second, third = map(int, regex.split(r"\D", text))
        orders = [(first, second, third), (third, second, first), (third, first, second)]
        days = set()
        for year, month, day in orders[: 2 if self.day_first else 3]:
            with suppress(ValueError):
                days.add(date(year, month, day))
        return days.pop() if len(days) == 1 else None

    def _words(self, typed: str, start: int) -> Iterator[Token]:
        for ending, meaning in self.contractions.items():
            if spelling(typed).endswith(ending):
                cut = len(typed) - len(ending)
                if cut:
                    yield word_token(typed[:cut], start)
                for word in meaning.split():
                    tags = frozenset({"WORD", word})
                    yield Token(word, "word", start + cut, start + len(typed), typed[cut:], tags=tags)
                return
        yield word_token(typed, start)


def _token(
    match: regex.Match[str], kind: Kind, text: str, value: Decimal | Period | None, *tags: str
) -> Token:
    return Token(text, kind, match.start(), match.end(), match[0], value, tags=frozenset(tags))

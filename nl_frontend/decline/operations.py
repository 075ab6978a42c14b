"""Words that ask for an operation, such as a percentage, and whether a query graph has it."""

import tomllib
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from nl_frontend.form import Aggregate, Arithmetic, Order, Period, Share
from nl_frontend.languages import Token
from nl_frontend.languages.patterns import Pattern
from nl_frontend.words import FOLDER


def operations(tokens: Sequence[Token], parts: Sequence[object]) -> Iterator[tuple[int, bool]]:
    """The place of each word whose operation the graph has, or lacks though the word demands it."""
    done = {name for part in parts for name in _names(part)}
    for names, place, demands in _asked(tuple(tokens)):
        if demands or names & done:
            yield place, bool(names & done)


def asks_for(name: str, tokens: Sequence[Token], surely: bool = False) -> bool:
    return any(name in names and (demands or not surely) for names, _, demands in _asked(tuple(tokens)))


@lru_cache(maxsize=2)  # each of a question's candidates asks
def _asked(tokens: tuple[Token, ...]) -> list[tuple[frozenset[str], int, bool]]:
    place = {id(token): at for at, token in enumerate(tokens)}
    return [
        (names, place[id(word)], demands)
        for names, pattern, demands in _phrases()
        for _, words in pattern.matches(tokens)
        for word in words
    ]


def _names(part: object) -> tuple[str, ...]:
    match part:
        case Share():
            return ("share",)
        case Arithmetic(sign):
            return (sign,)
        case Period(unit):
            return (unit,)
        case Aggregate(function):
            return (function,)
    return ("order",) if isinstance(part, Order) else ()


@cache
def _phrases() -> list[tuple[frozenset[str], Pattern, bool]]:
    tables = tomllib.loads((FOLDER / "operations.toml").read_text("utf-8"))
    return [
        (frozenset(names.split()), Pattern(source), table == "demands")
        for table in ("demands", "explains")
        for names, source in tables[table].items()
    ]

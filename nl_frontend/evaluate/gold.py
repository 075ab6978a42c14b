"""A right answer, and whether a reply gives it. `docs/ask-evaluate.md` states the rule."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby
from typing import TypeAlias
from urllib.parse import unquote

from mediator.results.result import Result
from mediator.results.values import python_value
from mediator.terms.term import Term

Cell: TypeAlias = str | Decimal | None
Row: TypeAlias = tuple[Cell, ...]
Column: TypeAlias = list[Cell]

_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,40})(\.[0-9]+)?([eE][+-]?[0-9]{1,3})?")
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d)(?:\.0+)?(Z|[+-]\d\d:\d\d)?")
_LABEL = re.compile(r"Label\d*$")


@dataclass(frozen=True)
class Gold:
    columns: tuple[str, ...]
    """`x` and `xLabel` are one thing's identifier and name. A reply may show either or both."""
    tiers: tuple[tuple[Row, ...], ...]
    """The rows in order. Those of one tier are tied, so an answer with no order has one tier."""
    limit: int | None = None
    """Set where a limit cuts through the last tier."""
    places: int | None = None
    """The decimal places to which the numbers were rounded."""

    @classmethod
    def of(
        cls,
        columns: Sequence[str],
        rows: Iterable[Sequence[object]],
        limit: int | None = None,
        distinct: bool = False,
    ) -> "Gold":
        """From sorted rows that go on past the limit. The cells after `columns` are their sort keys."""
        width = len(columns)
        keyed = [(row[:width], row[width:]) for row in (tuple(map(cell, row)) for row in rows)]
        if distinct:
            first_key = dict(reversed(keyed))
            keyed = [(row, first_key[row]) for row in dict(keyed)]
        tiers, count = [], 0
        for _, tied in groupby(keyed, key=lambda pair: pair[1]):
            if limit is not None and count >= limit:
                break
            tiers.append(tuple(row for row, _ in tied))
            count += len(tiers[-1])
        return cls(tuple(columns), tuple(tiers), limit if limit is not None and count > limit else None)

    def given_by(self, result: Result) -> bool:
        if result.form != "SELECT" or not (result and self.tiers):
            return result.form == "SELECT" and not result and not self.tiers
        if self.limit not in (None, len(result)):
            return False
        wanted = [set(column) for column in zip(*(row for tier in self.tiers for row in tier), strict=True)]
        options = [list(self._roles(column, wanted)) for column in zip(*result.terms(), strict=True)]
        return any(map(self._agrees, _assignments(options, {})))

    def _roles(self, terms: Sequence[Term | None], wanted: list[set[Cell]]) -> Iterator["_Role"]:
        """The gold columns that a reply's column may be. One of things may also be their keys, or extra."""
        readings = [[_rounded(cell(term), self.places) for term in terms]]
        things = any(terms) and not any(term and term.is_literal for term in terms)
        if things:
            readings.append([term and cell(unquote(re.split("[/#=]", term.text)[-1])) for term in terms])
        for cells in readings:
            found = set(cells)
            yield from ((place, cells) for place, values in enumerate(wanted) if found <= values)
        if things:
            yield None

    def _agrees(self, shown: dict[int, Column]) -> bool:
        things = [self._thing(name) for name in self.columns]
        if {things[place] for place in shown} != set(things):
            return False
        rank: dict[Row, int] = {}
        for number, tier in enumerate(self.tiers):
            for row in tier:
                rank.setdefault(tuple(row[place] for place in shown), number)
        rows = dict.fromkeys(zip(*shown.values(), strict=True))
        if not rows.keys() <= rank.keys():
            return False
        whole_tiers = len(self.tiers) - (self.limit is not None)
        ranks = [rank[row] for row in rows]
        return ranks == sorted(ranks) and all(row in rows for row in rank if rank[row] < whole_tiers)

    def _thing(self, column: str) -> str:
        return owner if (owner := _LABEL.sub("", column)) in self.columns else column


_Role: TypeAlias = tuple[int, Column] | None


def _assignments(options: Sequence[list[_Role]], taken: dict[int, Column]) -> Iterator[dict[int, Column]]:
    """Each way to give every column a role, with no gold column used twice."""
    if not options:
        yield taken
        return
    for role in options[0]:
        if role is None:
            yield from _assignments(options[1:], taken)
        elif role[0] not in taken:
            yield from _assignments(options[1:], taken | {role[0]: role[1]})


def cell(value: object) -> Cell:
    """A term or a Python value, in the form in which equal values are equal."""
    if isinstance(value, Term):
        value = value.text if value.is_iri else python_value(value)
    if value is None:
        return None
    text = str(int(value) if isinstance(value, bool) else value)
    if _NUMBER.fullmatch(text):
        number = Decimal(text)
        if number != number.to_integral_value():
            number = Decimal(f"{number:.12g}")  # a sum of floats may just miss a whole number
        return number if number == number.to_integral_value() else Decimal(f"{number:.7g}")
    if moment := _MOMENT.fullmatch(text):
        day, clock, zone = moment.groups("")
        return f"{day} {clock}{zone.replace('Z', '+00:00')}".removesuffix(" 00:00:00")
    return text


def _rounded(value: Cell, places: int | None) -> Cell:
    return Decimal(f"{value:.{places}f}") if isinstance(value, Decimal) and places is not None else value

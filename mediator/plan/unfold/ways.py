"""The ways in which the rules make some kind of quad, each known only by how its terms begin."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from mediator.plan import skeletons
from mediator.plan.recipes import ANY, ANY_LITERAL, Recipe
from mediator.terms.term import BLANK, IRI

Starts: TypeAlias = frozenset[str]
"""A term has one of these starts. Two terms can be the same only if one's start begins the other's."""

_END = "\0"
_MARKS = {ANY: "", ANY_LITERAL: '"', IRI: "<", BLANK: "_"}


def start_of_term(kind: str, text: str, end: str = _END) -> str:
    return _MARKS.get(kind, f'"{kind} ') + text + end


def _start_of(recipe: Recipe) -> str:
    is_whole = all(isinstance(piece, str) for piece in recipe.skeleton)
    return start_of_term(recipe.kind, skeletons.prefix(recipe.skeleton), _END * is_whole)


class _Place:
    """The ways, by the start of one of their terms."""

    def __init__(self, starts: Iterable[str]) -> None:
        self._numbers: dict[str, set[int]] = {}
        for number, start in enumerate(starts):
            self._numbers.setdefault(start, set()).add(number)
        self._sorted = sorted(self._numbers)
        self._lengths = set(map(len, self._sorted))

    def meeting(self, starts: Starts) -> set[int]:
        found = {start[:length] for start in starts for length in self._lengths} & self._numbers.keys()
        for start in starts:
            first, end = (bisect_left(self._sorted, start + x) for x in ("", "\U0010ffff"))
            found.update(self._sorted[first:end])
        return set[int]().union(*(self._numbers[start] for start in found))


class Ways:
    def __init__(self, quads: Iterable[Sequence[Recipe]]) -> None:
        self._all = [tuple(map(_start_of, terms)) for terms in quads]
        self._places = [_Place(starts) for starts in zip(*self._all, strict=True)]

    def meeting(self, wanted: Sequence[Starts | None]) -> list[tuple[str, ...]]:
        """Those that may have such a term at each place. None stands for any."""
        found = [
            x.meeting(starts) for x, starts in zip(self._places, wanted, strict=False) if starts is not None
        ]
        return [self._all[number] for number in set.intersection(*found)] if found else self._all

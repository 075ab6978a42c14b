"""Texts made of constants and raw values, such as IRI templates, and how two of them can be equal.

A skeleton is a text's constant parts and a hole for each value. `split` merges holes that could be told
apart in more than one way (`{a}-{b}`), so a text and its holes' values always determine each other.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import takewhile
from typing import Any, NamedTuple, TypeAlias

from mediator.plan import scalars as s
from mediator.plan.parameters import Const
from mediator.plan.scalars import Scalar
from mediator.terms.encoding import UNRESERVED, decode, encode
from mediator.terms.lexical import format_value, parse_canonical
from mediator.terms.types import NUMERIC, TEXT, Type, decimal


class Hole(NamedTuple):
    type: Type
    safe: bool
    """Whether the value is percent-encoded, and so holds no separator."""


Skeleton: TypeAlias = tuple[str | Hole, ...]
ANY_TEXT: Skeleton = (Hole(TEXT, False),)

_SEPARATOR = re.compile(f"([^{UNRESERVED}%])")
_DIGITS = "0123456789"
_cached = lru_cache(maxsize=1 << 16)


def _joined(pieces: Iterable[str | Hole]) -> Skeleton:
    result: list[str | Hole] = []
    for piece in pieces:
        if result and isinstance(piece, str) and isinstance(result[-1], str):
            result[-1] += piece
        elif piece != "":
            result.append(piece)
    return tuple(result)


def holes(skeleton: Skeleton) -> list[Hole]:
    return [piece for piece in skeleton if isinstance(piece, Hole)]


def prefix(skeleton: Skeleton) -> str:
    return skeleton[0] if skeleton and isinstance(skeleton[0], str) else ""


def _pieces(value: Scalar, values: list[Scalar]) -> list[str | Hole]:
    if isinstance(value, Const) and value.value is not None:
        return [format_value(value.value, value.type)]
    if parts := s.args_of(value, "concat"):
        return [piece for part in parts for piece in _pieces(part, values)]
    if inner := s.args_of(value, "encode"):
        found: list[Scalar] = []
        pieces = _pieces(inner[0], found)
        if any(hole.safe and not s.is_iri_safe(hole.type) for hole in holes(tuple(pieces))):
            pieces, found = list(ANY_TEXT), [inner[0]]
        values += found
        return [encode(piece) if isinstance(piece, str) else Hole(piece.type, True) for piece in pieces]
    raw = (s.args_of(value, "text") or (value,))[0]
    if raw.type.name == "term":
        raw = value
    values.append(raw)
    return [Hole(raw.type, s.is_iri_safe(raw.type))]


def split(value: Scalar) -> tuple[Skeleton, tuple[Scalar, ...]]:
    """The skeleton of a value's lexical form, and what fills its holes."""
    values: list[Scalar] = []
    skeleton = _joined(_pieces(value, values))
    if len(values) < 2:
        return skeleton, tuple(values)
    merged, sources = _unambiguous(skeleton)
    return merged, refill(merged, sources, values)


def build(skeleton: Skeleton, values: Iterable[Scalar]) -> Scalar:
    """The inverse of `split`."""
    remaining = iter(values)
    if len(skeleton) == 1 and isinstance(hole := skeleton[0], Hole) and hole.safe == s.is_iri_safe(hole.type):
        return next(remaining)
    return s.concat(
        *(
            Const(piece, TEXT)
            if isinstance(piece, str)
            else (s.encode if piece.safe else s.text)(s.text(next(remaining)))
            for piece in skeleton
        )
    )


def refill(target: Skeleton, sources: Sequence[Skeleton], values: Iterable[Scalar]) -> tuple[Scalar, ...]:
    """Fills each of the target's holes with the text that one of `sources` makes of the next values."""
    remaining = iter(values)
    filled: list[Scalar] = []
    for hole, source in zip(holes(target), sources, strict=True):
        taken = [next(remaining) for _ in holes(source)]
        if source == (hole,) or hole.type.is_exact_number:
            filled.append(s.cast(taken[0], hole.type))
        else:
            filled.append(s.text(build(_decoded(source) if hole.safe else source, taken)))
    return tuple(filled)


def _decoded(skeleton: Skeleton) -> Skeleton:
    return tuple(decode(x) or "" if isinstance(x, str) else Hole(x.type, False) for x in skeleton)


def _covering(skeletons: Iterable[Skeleton]) -> Hole:
    """A hole that can hold the text of any of these."""
    pieces = (piece for skeleton in skeletons for piece in skeleton)
    return Hole(TEXT, all(x.safe if isinstance(x, Hole) else decode(x) is not None for x in pieces))


@_cached
def _unambiguous(skeleton: Skeleton) -> tuple[Skeleton, tuple[Skeleton, ...]]:
    places = [i for i, piece in enumerate(skeleton) if isinstance(piece, Hole)]
    found = holes(skeleton)
    gaps = [prefix(skeleton[i + 1 :]) for i in places]

    def runs(first: int, last: int) -> Iterator[tuple[int, int]]:
        for cut in range(first, last):
            gap, before, after = gaps[cut], found[first : cut + 1], found[cut + 1 : last + 1]
            if (
                (_SEPARATOR.search(gap) and any(all(h.safe for h in side) for side in (before, after)))
                or (len(before) == 1 and _ends_itself(before[0], gap[:1], _DIGITS))
                or (len(after) == 1 and _ends_itself(after[0], gap[-1:], _DIGITS + "-"))
            ):
                yield from runs(first, cut)
                yield from runs(cut + 1, last)
                return
        yield first, last

    merged: list[str | Hole] = [prefix(skeleton)]
    sources = []
    for first, last in runs(0, len(found) - 1):
        sources.append(skeleton[places[first] : places[last] + 1])
        merged += found[first] if first == last else _covering(sources[-1:]), gaps[last]
    return _joined(merged), tuple(sources)


def _ends_itself(hole: Hole, neighbour: str, continuing: str) -> bool:
    return hole.type.name == "date" or (hole.type.name == "int" and neighbour not in continuing)


def _hole_pattern(hole: Hole) -> str:
    if hole.type.name == "int":
        return "(-?[0-9]+)"
    if hole.type.name == "date":
        return "(.{10})"
    return r"([^/#:?=&;,!$'()*+@\[\] ]*)" if hole.safe else "(.*)"


def _pattern(skeleton: Skeleton) -> re.Pattern[str]:
    # The class of all unreserved characters takes a millisecond to compile, so few patterns use it.
    exact = any(isinstance(x, str) and re.search(r'[^ -~]|["<>\\^`{|}]', x) for x in skeleton)
    parts = (
        re.escape(x)
        if isinstance(x, str)
        else f"([{UNRESERVED}%]*)"
        if exact and x == (TEXT, True)
        else _hole_pattern(x)
        for x in skeleton
    )
    return re.compile("".join(parts), re.DOTALL)


@_cached
def inverter(skeleton: Skeleton) -> Callable[[str], tuple[Any, ...] | None]:
    """From a text to the values that make it, if any do."""
    start, found = prefix(skeleton), holes(skeleton)
    pattern = cache(lambda: _pattern(skeleton))

    def invert(text: str) -> tuple[Any, ...] | None:
        if not text.startswith(start) or not (match := pattern().fullmatch(text)):
            return None
        values = []
        for (type, safe), spelt in zip(found, match.groups(), strict=True):
            plain = decode(spelt) if safe and type.name != "int" else spelt
            if plain is None or (value := parse_canonical(plain, type)) is None:
                return None
            values.append(value)
        return tuple(values)

    return invert


def _segments(skeleton: Skeleton) -> list[Skeleton]:
    """The stretches between separators, at even places, and the separators."""
    segments: list[list[str | Hole]] = [[]]
    for piece in skeleton:
        first, *rest = _SEPARATOR.split(piece) if isinstance(piece, str) else [piece]
        segments[-1].append(first)
        segments += [[part] for part in rest]
    return [_joined(segment) for segment in segments]


def _common_start(texts: list[str]) -> str:
    pairs = zip(min(texts), max(texts), strict=False)
    return "".join(a for a, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _trim(skeletons: Sequence[Skeleton]) -> tuple[str, list[Skeleton], str]:
    """The constant start and end that all share, and what each has in between."""
    start = _common_start([prefix(x) for x in skeletons])
    rests = [_joined((prefix(x)[len(start) :], *x[1:])) if start else x for x in skeletons]
    end = _common_start([prefix(x[-1:])[::-1] for x in rests])[::-1]
    return start, [_joined((*x[:-1], prefix(x[-1:])[: -len(end)])) if end else x for x in rests], end


def _aligned(skeletons: Sequence[Skeleton]) -> list[tuple[Skeleton, ...]] | None:
    """Stretches that must be equal for the whole texts to be. None if the separators differ."""
    if not all(hole.safe for skeleton in skeletons for hole in holes(skeleton)):
        return [tuple(skeletons)]
    segments = [_segments(skeleton) for skeleton in skeletons]
    if any(other[1::2] != segments[0][1::2] for other in segments):
        return None
    return list(zip(*segments, strict=True))


def _clash(a: str | Hole, b: str | Hole, edge: int) -> bool:
    """Whether two pieces can't have the same first (0) or last (-1) character."""
    if isinstance(a, str):
        return a[edge] != b[edge] if isinstance(b, str) else _clash(b, a, edge)
    return isinstance(b, str) and a.type.name in ("int", "date") and b[edge] not in _DIGITS + "-"


@_cached
def overlap(a: Skeleton, b: Skeleton) -> bool:
    """False only if no text has both skeletons."""
    if a == b:
        return True
    if not holes(a) or not holes(b):
        constant, other = (b, a) if holes(a) else (a, b)
        return bool(holes(other)) and inverter(other)(prefix(constant)) is not None
    if _clash(a[0], b[0], 0) or (stretches := _aligned((a, b))) is None:
        return False
    for stretch in stretches:
        x, y = _trim(stretch)[1]
        if x and y:
            if _clash(x[0], y[0], 0) or _clash(x[-1], y[-1], -1):
                return False
        elif any(isinstance(piece, str) or piece.type.is_number for piece in x or y):
            return False
    return True


def widest(types: Iterable[Type]) -> Type:
    """The narrowest type that holds all these exact numbers."""
    distinct = set(types)
    if len(distinct) == 1 or NUMERIC in distinct:
        return distinct.pop() if len(distinct) == 1 else NUMERIC
    scale = max(type.scale for type in distinct)
    return decimal(max(type.digits - type.scale for type in distinct) + scale, scale)


@_cached
def unify(skeletons: tuple[Skeleton, ...]) -> tuple[Skeleton, tuple[tuple[Skeleton, ...], ...]]:
    """One skeleton for the texts of all these, and for each, the sources that `refill` needs."""
    target: list[str | Hole] = []
    sources: list[list[Skeleton]] = [[] for _ in skeletons]
    for stretch in _aligned(skeletons) or [skeletons]:
        if len(set(stretch)) == 1:
            target += stretch[0]
            for own in sources:
                own += [(hole,) for hole in holes(stretch[0])]
            continue
        start, middles, end = _trim(stretch)
        numbers = [x[0].type for x in middles if len(x) == 1 and isinstance(x[0], Hole)]
        if len(numbers) == len(middles) and all(type.is_exact_number for type in numbers):
            target += start, Hole(widest(numbers), True), end
        else:
            target += start, _covering(middles), end
        for own, middle in zip(sources, middles, strict=True):
            own.append(middle)
    return _joined(target), tuple(map(tuple, sources))

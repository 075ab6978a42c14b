"""What an overlap of values is worth. Any two counters overlap, so theirs shows nothing."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from mediator.config import KeyTransform
from mediator.modeling.bootstrap.reading import Reader, Row
from mediator.modeling.bootstrap.words import Name, is_own_identifier, name_of
from mediator.plan.conversions import unwrap, wrap
from mediator.sources.inventory import Attribute, Relation
from mediator.terms import vocabulary as xsd

PLAIN = KeyTransform()
PROBES = 200
ENOUGH_VALUES = 5
"""To rule out chance."""
_NUMBERED = re.compile(r"(\D*)([0-9]{1,18})(\D*)")
_LAST_NUMBER = re.compile(r"(.*?)([0-9]{1,18})(\D*)", re.DOTALL)
_GENERATED = re.compile(r"[0-9a-fA-F-]{24,}")
_NEAR, _SMALL = 20, 10_000


class Column:
    """An attribute, as a possible identifier."""

    def __init__(self, relation: Relation, attribute: Attribute) -> None:
        self.relation, self.attribute = relation, attribute

    @cached_property
    def name(self) -> Name:
        return name_of(self.relation, self.attribute)

    @cached_property
    def is_own(self) -> bool:
        return is_own_identifier(self.relation, self.attribute)

    @cached_property
    def values(self) -> list[str]:
        """The distinct ones of the sample."""
        return list(dict.fromkeys(filter(None, self.attribute.values)))

    @property
    def is_key(self) -> bool:
        return self.relation.key == (self.attribute,)

    @cached_property
    def is_unique(self) -> bool:
        """By a constraint, or in a sample that is large enough to tell."""
        if self.is_key or (self.attribute,) in self.relation.unique:
            return True
        return not self.attribute.many and 2 < len(self.values) == len(self.attribute.values)

    @cached_property
    def spelling(self) -> KeyTransform | None:
        """If all values are numbers in one spelling, such as MRN-0012345."""
        if not (self.values and (first := _NUMBERED.fullmatch(self.values[0]))):
            return None
        prefix, digits, suffix = first.groups()
        for width in (0, len(digits), max(0, min(map(len, self.values)) - len(prefix + suffix))):
            if all(unwrap(value, prefix, suffix, width) is not None for value in self.values):
                return KeyTransform(prefix, suffix, width)
        return None

    def spellings(self, most: int | None = None) -> list[str]:
        """Its first values, and the bare numbers that they spell."""
        values = self.values[:most]
        if self.spelling is None or self.spelling == PLAIN:
            return values
        return [*values, *_respelt(values, self.spelling, PLAIN)]

    @cached_property
    def is_distinctive(self) -> bool:
        """Whether another system is unlikely to have made the same values."""
        if self.attribute.datatype not in (xsd.STRING, xsd.INTEGER, xsd.DECIMAL, "") or not self.values:
            return False
        if all(map(_GENERATED.fullmatch, self.values)):
            return True
        numbered = sorted((x[1], x[3], int(x[2])) for x in map(_LAST_NUMBER.fullmatch, self.values) if x)
        if self.spelling and numbered[-1][2] < max(_SMALL, _NEAR * self.relation.rows):
            return False
        gaps = [b[2] - a[2] for a, b in pairwise(numbered) if a[:2] == b[:2]]
        step = math.gcd(*gaps) * (len(gaps) > 1) or 1
        spread = max(1.0, self.relation.rows / len(self.attribute.values)) if self.is_unique else 1
        return sum(gap <= _NEAR * step * spread for gap in gaps) < 0.3 * len(self.values)

    def __str__(self) -> str:
        return f"{self.relation.source}: {self.relation.name}.{self.attribute.name}"


class Overlap(NamedTuple):
    """Some of one column's values, and the rows that another has for them."""

    tried: int
    rows: dict[str, Row]
    """By the value as the first column spells it."""
    is_respelt: bool

    @property
    def share(self) -> float:
        return len(self.rows) / max(1, self.tried)


def _scattered(values: Sequence[str]) -> Sequence[str]:
    return values[:: -(-len(values) // PROBES)] if values else ()


def _respelt(values: Iterable[str], old: KeyTransform, new: KeyTransform) -> dict[str, str]:
    """The values, by their new spellings."""
    numbers = ((unwrap(value, old.prefix, old.suffix, old.width), value) for value in values)
    spelt = ((wrap(x, new.prefix, new.suffix, new.width), value) for x, value in numbers if x is not None)
    return {text: value for text, value in spelt if text}


async def overlap(reader: Reader, ours: Column, theirs: Column, others: Sequence[Attribute] = ()) -> Overlap:
    values: Collection[str] = _scattered(ours.values)
    wanted, is_respelt = {value: value for value in values}, False
    if ours.spelling and theirs.spelling and not (set(values) & set(theirs.values)):
        is_respelt = ours.spelling != theirs.spelling
        wanted = _respelt(values, ours.spelling, theirs.spelling)
    rows = await reader.look_up(theirs.relation, theirs.attribute, wanted, others)
    return Overlap(len(values), {wanted[row[0]]: row[1:] for row in rows if row[0] in wanted}, is_respelt)

"""The keys that a column may refer to, and how far its name says that it does."""

from collections import defaultdict
from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from mediator.modeling.bootstrap.keys import can_identify
from mediator.modeling.bootstrap.words import Words, ends_with, title_of
from mediator.modeling.merge.identifiers import Column
from mediator.sources.inventory import Attribute
from mediator.text.english import stem

MOST_TARGETS = 5
_VALUES_LOOKED_UP = 20
_ABOVE = {tuple(map(stem, x.split())) for x in ("parent", "manager", "supervisor", "boss", "reports to")}


class Naming(IntEnum):
    NONE = 0
    HINT = 1
    """`rooms` for the table `room`, which it is more likely to count."""
    KEY = 2
    """The name of a key that is not named after its table."""
    PART = 3
    """`billing_address_id` for `address`, or `patient_id` for `lab_patient`."""
    WHOLE = 4


class Candidate(NamedTuple):
    naming: Naming
    target: Column


def _naming(column: Column, target: Column) -> Naming:
    ours, theirs, title = column.name, target.name, title_of(target.relation)
    is_namesake = bool(theirs.core) and (ours.words == theirs.words or ours.letters == theirs.letters)
    if target.is_key or target.is_own:
        if (is_namesake and target.is_own) or (ours.is_marked and ours.core == title):
            return Naming.WHOLE
        if ours.words == title:
            return Naming.HINT if ours.is_plural and not column.attribute.many else Naming.WHOLE
        nouns = (title, theirs.core) if target.is_own else (title,)
        if ends_with(title, ours.core) or any(ends_with(ours.core, noun) for noun in nouns):
            return Naming.PART if ours.is_marked or is_namesake else Naming.HINT
        if column.relation is target.relation and ours.core in _ABOVE:
            return Naming.PART
    is_main = target.is_key or not target.relation.key
    if is_namesake or (is_main and ends_with(ours.words, theirs.words) and theirs.core):
        is_plain = not column.is_key and (ours.is_marked or not column.is_unique)
        return Naming.KEY if is_main and is_plain else Naming.HINT
    return Naming.PART if ends_with(ours.words, (*title[-1:], *theirs.words)) else Naming.NONE


def _is_target(column: Column) -> bool:
    """A key or, where no constraint says what is unique, what looks like one."""
    relation, attribute = column.relation, column.attribute
    if column.is_key or not can_identify(attribute):
        return column.is_key
    is_keyless = not relation.key or relation.key[0].hidden or relation.kind == "collection"
    is_first = attribute is relation.shown[0] and relation.kind != "array"
    looks_it = is_keyless and (column.is_own or is_first) and column.is_unique
    return (attribute,) in relation.unique or (looks_it and relation.kind != "class")


def _is_open(column: Column, target: Column) -> bool:
    if column.is_key and column.is_own:  # `lab_patient` may extend `patient`. Across sources, they merge
        is_local, title = column.relation.source == target.relation.source, title_of(target.relation)
        return is_local and target.is_key and column.name.core == title != title_of(column.relation)
    return target is not column


def _ends(words: Words) -> list[Words]:
    return [words[start:] for start in range(len(words))]


class Targets:
    def __init__(self, columns: Mapping[Attribute, Column]) -> None:
        self._columns = columns
        self._by_name: dict[Words, list[Column]] = defaultdict(list)
        self._by_end: dict[Words, list[Column]] = defaultdict(list)
        self._by_value: dict[str, list[Column]] = defaultdict(list)
        for target in filter(_is_target, columns.values()):
            name, title = target.name, title_of(target.relation)
            for words in {(name.letters,), title, name.core, name.words, (*title[-1:], *name.words)}:
                self._by_name[words] += [target] * (words != name.words or bool(name.core))  # not each `id`
            for words in _ends(title):
                self._by_end[words].append(target)
            for value in target.spellings() if target.is_distinctive else ():
                self._by_value[value].append(target)

    def of(self, column: Column) -> list[Candidate]:
        """In all sources, the likeliest first."""
        name, key = column.name, column.relation.key
        names = ((name.letters,), *_ends(name.core), *_ends(name.words)) if name.core else ()
        values = column.spellings(_VALUES_LOOKED_UP)
        found = (
            *(x for words in names for x in self._by_name.get(words, ())),
            *self._by_end.get(name.core, ()),
            *(self._columns[x] for x in key if name.core in _ABOVE and len(key) == 1 and x in self._columns),
            *(x for value in values for x in self._by_value.get(value, ())[:MOST_TARGETS]),
        )
        candidates = (Candidate(_naming(column, x), x) for x in dict.fromkeys(found) if _is_open(column, x))
        return sorted(candidates, key=lambda x: (-x.naming, not x.target.is_key))

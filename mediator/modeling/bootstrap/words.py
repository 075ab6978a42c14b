"""What the words of a column's name say about its values."""

from functools import lru_cache
from typing import NamedTuple, TypeAlias

from mediator.sources.inventory import Attribute, Relation
from mediator.text.english import singular, stem
from mediator.text.names import label, pieces

Words: TypeAlias = tuple[str, ...]

_MARK_WORDS = "id identifier key code number no num nr uuid guid ref reference pk fk"
_MARKS = frozenset(map(stem, _MARK_WORDS.split()))
_FOR_TABLES = ("tbl", "table", "tb", "vw")


def without_marks(words: list[str]) -> list[str]:
    """`customer` from `customer id` or `fk customer`."""
    start, end = 0, len(words)
    end -= len(words) > 2 and words[-1].isdigit() and stem(words[-2]) in _MARKS
    while end > start and stem(words[end - 1]) in _MARKS:
        end -= 1
    while end > start and stem(words[start]) in _MARKS and words[start + 1 : start + 2] != ["of"]:
        start += 1
    return words[start:end]


def without_table_mark(words: list[str]) -> list[str]:
    return words[1:] if len(words) > 1 and words[0] in _FOR_TABLES else words


class Name(NamedTuple):
    words: Words
    """Stems."""
    core: Words
    """Those that remain without `id` and its like."""
    letters: str
    """The name as it is stored, without case and separators."""
    is_plural: bool

    @property
    def is_marked(self) -> bool:
        """Whether it says that the values are identifiers."""
        return self.core != self.words


@lru_cache(maxsize=50_000)
def _name(text: str, owner: str) -> Name:
    words = without_table_mark(label(text, [owner] if owner else []).split())
    stems = tuple(map(stem, words)), tuple(map(stem, without_marks(words)))
    return Name(*stems, "".join(pieces(text)), any(singular(word) != word for word in words[-1:]))


def name_of(relation: Relation, attribute: Attribute) -> Name:
    return _name(attribute.name, relation.title or relation.name)


def title_of(relation: Relation) -> Words:
    return _name(relation.title or relation.name, "").words


def ends_with(words: Words, end: Words) -> bool:
    return bool(end) and words[-len(end) :] == end


def is_own_identifier(relation: Relation, attribute: Attribute) -> bool:
    """Whether it is called `id`, or `patient_id` in `patients` or `lab_patient`."""
    name = name_of(relation, attribute)
    return name.is_marked and (not name.core or ends_with(title_of(relation), name.core))

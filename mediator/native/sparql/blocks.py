"""Groups of graph patterns while they are being written, and the variables in them."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import count

from mediator.plan.scalars import Column

_MARK = "\ud800"
"""No text that is sent holds a lone surrogate."""
_UNNAMED = re.compile(rf"\?{_MARK}[0-9]+")


@dataclass
class Block:
    """A group to which more can still be added."""

    elements: list[str] = field(default_factory=list)
    filters: list[str] = field(default_factory=list)
    values: dict[Column, str] = field(default_factory=dict)
    """Each column's variable or constant."""

    @property
    def group(self) -> str:
        return " ".join(["{", *self.elements, *(f"FILTER({x})" for x in self.filters), "}"])

    def enclose(self, group: str) -> None:
        self.elements, self.filters = [group], []


def is_variable(value: str) -> bool:
    return value[0] == "?"


class Variables:
    """Columns are joined by sharing a variable, so variables get their names only when the text is whole."""

    def __init__(self, taken: Collection[str]) -> None:
        """`taken` has the names that the text has of its own."""
        self._free = (f"?v{number}" for number in count() if f"v{number}" not in taken)
        self._numbers = count()
        self._merged: dict[str, str] = {}
        self._names: dict[str, str] = {}

    def fresh(self) -> str:
        return f"?{_MARK}{next(self._numbers)}"

    def find(self, value: str) -> str:
        while value in self._merged:
            value = self._merged[value]
        return value

    def merge(self, kept: str, dropped: str) -> None:
        if (kept := self.find(kept)) != (dropped := self.find(dropped)):
            self._merged[dropped] = kept

    def among(self, values: Iterable[str]) -> list[str]:
        """The different variables."""
        return list(dict.fromkeys(filter(is_variable, map(self.find, values))))

    def name(self, text: str) -> str:
        """The text with a name for each variable."""
        return _UNNAMED.sub(lambda match: self._name(self.find(match[0])), text)

    def _name(self, variable: str) -> str:
        if variable not in self._names:
            self._names[variable] = next(self._free)
        return self._names[variable]

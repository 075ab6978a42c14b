"""The paths that lead to values in documents, whether MongoDB or a JSON file holds them."""

import re
from collections.abc import Iterator
from typing import Any

from mediator.sources.inventory import Attribute

MOST_MEMBERS = 1000
"""An object with more keys than this, over all documents, has data as its keys."""
_DEEPEST = 20
_PLAIN = re.compile(r"(?!\d+\Z)\w(?:[\w -]*\w)?")


def is_plain(name: str) -> bool:
    return bool(_PLAIN.fullmatch(name))


def _step(name: str) -> str | None:
    if is_plain(name):
        return f".{name}"
    if name and '"' not in name:
        return f'."{name}"'
    return f"['{name}']" if name and not re.search(r"['\\]", name) else None


class Shape:
    """What has been seen at one place of the documents. The elements of an array count as being there."""

    def __init__(self) -> None:
        self.has_values = False
        self.is_array = False
        self.is_sequence = False
        """Whether an array's values repeat or are measurements, so that their order and number matter."""
        self.members: dict[str, Shape] = {}
        self.inner: Shape | None = None
        """That of arrays directly in an array."""
        self.is_cut = False
        """Whether some members were left out."""

    def add(self, found: Any, depth: int = 0) -> None:
        self.is_array |= (is_array := isinstance(found, list))
        if is_array and len(found) > 1 and not self.is_sequence:
            values = [x for x in found if isinstance(x, str | int | float)]
            self.is_sequence = len(set(values)) < len(values) or any(isinstance(x, float) for x in values)
        for value in found if is_array else (found,):
            if not isinstance(value, list | dict):
                self.has_values |= value is not None
            elif depth >= _DEEPEST:
                self.is_cut = True
            elif isinstance(value, list):
                self.inner = self.inner or Shape()
                self.inner.add(value, depth + 1)
            else:
                for name, member in value.items():
                    if shape := self.members.get(name) or self._new(name):
                        shape.add(member, depth + 1)

    def _new(self, name: str) -> "Shape | None":
        if len(self.members) >= MOST_MEMBERS or not _step(name):
            self.is_cut = True
            return None
        return self.members.setdefault(name, Shape())

    @property
    def holds_documents(self) -> bool:
        return self.is_array and bool(self.members)

    def of_elements(self, position: str, value: str) -> list[Attribute]:
        """What an array's elements have besides their members, given the references for that."""
        names = (
            ("position", "value")
            if self.members.keys().isdisjoint(("position", "value"))
            else ("array position", "array value")
        )
        return [Attribute(names[0], position), *[Attribute(names[1], value)] * self.is_sequence]

    def places(self, at: Attribute | None = None, *, enter: bool) -> Iterator[tuple[Attribute, "Shape"]]:
        """Each place within this one. Only with `enter` are those in an array's documents among them."""
        name, reference, many = (at.name, at.reference, at.many) if at else ("", "", False)
        for key, shape in self.members.items():
            path = f"{name}.{key}" if name else key, f"{reference}{_step(key)}".removeprefix(".")
            yield (place := Attribute(*path, many=many or shape.is_array)), shape
            if enter or not shape.holds_documents:
                yield from shape.places(place, enter=enter)
        if self.inner and at:
            stars = "[*]" if reference.endswith("[*]") else "[*][*]"
            yield (place := Attribute(name + stars, reference + stars, many=True)), self.inner
            yield from self.inner.places(place, enter=True)

    @property
    def is_leaf(self) -> bool:
        """Whether values stand here, or nothing but nulls and empty arrays so far."""
        return self.has_values or not (self.members or self.inner)

    def omissions(self, owner: str) -> Iterator[str]:
        places = ((f"{owner}.{place.name}", shape) for place, shape in self.places(enter=True))
        cause = f"keys past the first {MOST_MEMBERS:,}, past {_DEEPEST} levels, or that no path can name"
        return (f"in {name}, {cause}" for name, shape in ((owner, self), *places) if shape.is_cut)

"""What some documents hold at each path."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from mediator.native.mongodb.tables import Document, Sample
from mediator.sources.mongodb.columns import as_document
from mediator.sources.mongodb.terms import KIND_OF

_MOST_PATHS = 5000
_MOST_ELEMENTS = 50
_STRINGS, _LONGEST_STRING = 40, 100


@dataclass
class _Tally:
    kinds: set[str] = field(default_factory=set)
    arrays: int = 0
    rows: int = 0
    last_row: int = -1
    values: Counter[Any] = field(default_factory=Counter)

    def distinct(self, share: float) -> float | None:
        """Haas and Stokes's estimator, given the share of all rows that were seen."""
        if not (seen := self.values.total()):
            return None
        once = sum(count == 1 for count in self.values.values())
        return seen * len(self.values) / (seen - once + once * share)

    @property
    def strings(self) -> tuple[str, ...]:
        return tuple(islice((x[:_LONGEST_STRING] for x in self.values if isinstance(x, str)), _STRINGS))


def summarise(documents: list[Document], rows: float) -> dict[str, Sample]:
    """`rows` is the number of which the documents are a sample."""
    tallies: dict[str, _Tally] = {}

    def visit(document: Document, prefix: str, arrays: int, row: int) -> None:
        for name, found in document.items():
            if not (tally := tallies.get(path := prefix + name)):
                if len(tallies) >= _MOST_PATHS:
                    continue
                tally = tallies[path] = _Tally()
            is_array = found.__class__ is list
            tally.arrays = max(tally.arrays, arrays + is_array)
            for value in found[:_MOST_ELEMENTS] if is_array else (found,):
                if kind := KIND_OF.get(value.__class__):
                    tally.kinds.add(kind)
                    tally.values[value.bid if kind == "decimal" else value] += 1
                    tally.rows += tally.last_row != row
                    tally.last_row = row
                elif inner := as_document(value):
                    visit(inner, path + ".", arrays + is_array, row)

    for row, document in enumerate(documents):
        visit(document, "", 0, row)
    share = len(documents) / max(rows, len(documents), 1)
    return {
        path: Sample(frozenset(x.kinds), x.arrays, x.rows / len(documents), x.distinct(share), x.strings)
        for path, x in tallies.items()
    }

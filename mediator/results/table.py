"""A table for people to read on a terminal."""

import unicodedata

from mediator.results import escapes
from mediator.results.controls import neutralise
from mediator.results.layout import Writer
from mediator.results.turtle import Prefixes, prefixed_name
from mediator.results.values import terms
from mediator.terms.columns import TermBatch
from mediator.terms.term import Term

_WIDEST = 80  # a longer cell is written whole, but doesn't widen its column


class TableWriter(Writer):
    """The first batch sets the columns' widths. It writes one document, so it can't be shared."""

    def __init__(self, variables: tuple[str, ...], prefixes: Prefixes) -> None:
        self._variables, self._prefixes = variables, prefixes
        self._widths = [_width(name) for name in variables]

    def rows(self, batch: TermBatch, written: int) -> bytes:
        columns = [[self._cell(term) for term in terms(column)] for column in batch.columns]
        if not written:
            self._widths = [
                min(_WIDEST, max(width, *map(_width, cells)))
                for width, cells in zip(self._widths, columns, strict=True)
            ]
        lines = "".join(map(self._line, zip(*columns, strict=True)))
        return (lines if written else self._header() + lines).encode()

    def tail(self, written: int) -> bytes:
        count = "(1 row)\n" if written == 1 else f"({written:,} rows)\n"
        return (count if written else self._header() + count).encode()

    def _header(self) -> str:
        rule = tuple("-" * width for width in self._widths)
        return self._line(self._variables) + self._line(rule) if rule else ""

    def _line(self, cells: tuple[str, ...]) -> str:
        padded = (
            cell + " " * (width - _width(cell)) for cell, width in zip(cells, self._widths, strict=True)
        )
        return "  ".join(padded).rstrip(" ") + "\n"

    def _cell(self, term: Term | None) -> str:
        if term is None:
            return ""
        if term.is_blank:
            return "_:b" + escapes.LABEL.text(term.text)
        if term.is_iri:
            return neutralise(prefixed_name(term.text, self._prefixes) or f"<{term.text}>")
        return neutralise(term.text + term.kind if term.language else term.text)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    shown = (character for character in text if unicodedata.category(character) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in shown)

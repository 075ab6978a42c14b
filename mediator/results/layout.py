"""Rows as text. A format says how it frames each kind of term; a batch is then one concatenation."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from mediator.results.escapes import Escape
from mediator.terms.columns import MOST_LISTED, TermBatch, TermColumn, kinds_of
from mediator.terms.strings import joined_bytes

Chunk: TypeAlias = bytes | memoryview
Piece: TypeAlias = str | list[str] | pa.Array
"""A stretch of each row: the same text in all, or one text a row, where null stands for none."""

_STRING = pa.string()
_NULL_AS_EMPTY = pc.JoinOptions("replace", "")


class Writer:
    """One format for one list of variables. A document is the head, each batch's rows, and the tail."""

    head = b""

    def rows(self, batch: TermBatch, written: int) -> Chunk:
        """The batch's rows, when `written` rows came before it."""
        return b""

    def tail(self, written: int) -> bytes:
        return b""


class Frame(NamedTuple):
    before: str
    escape: Escape
    after: str = ""


class Cell:
    """Writes one column, given the frame for each kind of term and the text for an unbound variable."""

    def __init__(self, frame: Callable[[str], Frame], unbound: str = "") -> None:
        self._frame = lru_cache(256)(frame)
        self._unbound = unbound

    def pieces(self, column: TermColumn) -> tuple[Piece, ...]:
        kind, text, plain = column
        few = len(text) <= MOST_LISTED
        if type(kind) is not str or text.null_count:
            return (self._few_mixed(column) if few else self.array(column),)
        before, escape, after = self._frame(kind)
        if plain and escape.spares_plain:
            return before, text, after
        return before, escape.texts(text.to_pylist()) if few else escape.array(text), after

    def array(self, column: TermColumn) -> pa.Array:
        """Each row's whole cell."""
        kind, text, plain = column
        if text.null_count == len(text):
            return pa.repeat(scalar(self._unbound), len(text))
        if isinstance(kind, str):
            before, escape, after = self._frame(kind)
            escaped = text if plain and escape.spares_plain else escape.array(text)
            cells = pc.binary_join_element_wise(scalar(before), escaped, scalar(after), scalar(""))
        else:
            cells = self._many_mixed(kind, text, plain)
        return cells.fill_null(scalar(self._unbound)) if self._unbound else cells

    def _few_mixed(self, column: TermColumn) -> list[str]:
        texts = column.text.to_pylist()
        kinds = kinds_of(column)
        rows_by_kind: dict[str, list[int]] = {}
        for row, text in enumerate(texts):
            if text is not None:
                rows_by_kind.setdefault(kinds[row], []).append(row)
        cells = [self._unbound] * len(texts)
        for kind, rows in rows_by_kind.items():
            before, escape, after = self._frame(kind)
            for row, text in zip(rows, escape.texts([texts[row] for row in rows]), strict=True):
                cells[row] = f"{before}{text}{after}"
        return cells

    def _many_mixed(self, kinds: pa.Array, text: pa.Array, plain: bool) -> pa.Array:
        if text.null_count:  # an unbound row's kind means nothing
            kinds = pc.if_else(text.is_valid(), kinds, pa.scalar(None, _STRING))
        coded = kinds.dictionary_encode()
        befores, escapes, afters = zip(*map(self._frame, coded.dictionary.to_pylist()), strict=True)
        for escape in dict.fromkeys(escapes):
            if plain and escape.spares_plain:
                continue
            uses = pa.array([used is escape for used in escapes], pa.bool_())
            rows = uses.take(coded.indices).fill_null(False)
            originals = text.filter(rows)
            if (escaped := escape.array(originals)) is not originals:
                text = pc.replace_with_mask(text, rows, escaped)
        before, after = (pa.array(ends, _STRING).take(coded.indices) for ends in (befores, afters))
        return pc.binary_join_element_wise(before, text, after, scalar(""))


@lru_cache(4096)
def scalar(text: str) -> pa.Scalar:
    return pa.scalar(text, _STRING)


def map_distinct(text: pa.Array, convert: Callable[[str], str]) -> pa.Array:
    """For a column of few distinct values, such as predicates."""
    coded = text.dictionary_encode()
    return pa.array(map(convert, coded.dictionary.to_pylist()), _STRING).take(coded.indices)


def join(pieces: list[Piece], rows: int) -> Chunk:
    """All rows end to end, each made of these pieces."""
    merged: list[Piece] = []
    constant = ""
    for piece in pieces:
        if type(piece) is str:
            constant += piece
        else:
            merged += constant, piece
            constant = ""
    if not merged:
        return constant.encode() * rows
    merged.append(constant)
    if rows > MOST_LISTED:
        parts = [scalar(piece) if type(piece) is str else piece for piece in merged if len(piece)]
        return joined_bytes(pc.binary_join_element_wise(*parts, scalar(""), options=_NULL_AS_EMPTY))
    width = len(merged)
    texts = merged * rows
    for place in range(1, width, 2):
        varying = merged[place]
        if not isinstance(varying, list):
            array: pa.Array = varying
            varying = (array.fill_null(scalar("")) if array.null_count else array).to_pylist()
        texts[place::width] = varying
    return "".join(texts).encode()  # type: ignore[arg-type]

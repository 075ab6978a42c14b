"""The SPARQL results formats for SELECT and ASK: JSON, XML, CSV and TSV."""

import re
from functools import partial

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from mediator.results import escapes
from mediator.results.layout import Cell, Chunk, Frame, Piece, Writer, join, scalar
from mediator.results.turtle import term_frame
from mediator.terms.columns import TermBatch
from mediator.terms.strings import holds_only
from mediator.terms.term import BLANK, IRI
from mediator.terms.vocabulary import STRING

XML_HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n<sparql xmlns="http://www.w3.org/2005/sparql-results#">\n'


class BooleanWriter(Writer):
    """The answer to ASK, in place of the `%s` of a document."""

    def __init__(self, document: str) -> None:
        self._document = document.encode()

    def tail(self, written: int) -> bytes:
        return self._document % (b"true" if written else b"false")


class JsonWriter(Writer):
    def __init__(self, variables: tuple[str, ...]) -> None:
        self.head = b'{"head":{"vars":%s},"results":{"bindings":[' % orjson.dumps(variables)
        self._cells = [Cell(partial(_json_frame, f',"{name}"')) for name in variables]
        self._cells_from_start = [Cell(partial(_json_frame, f'"{name}"')) for name in variables[:1]]
        self._cells_from_start += self._cells[1:]

    def rows(self, batch: TermBatch, written: int) -> Chunk:
        columns = batch.columns
        ragged = columns and columns[0].text.null_count
        pieces: list[Piece] = [",\n{"]
        for cell, column in zip(self._cells if ragged else self._cells_from_start, columns, strict=True):
            pieces += cell.pieces(column)
        pieces.append("}")
        chunk = join(pieces, batch.rows)
        if ragged:  # no string holds a bare newline, so this finds just the commas that lead a row
            chunk = bytes(chunk).replace(b"\n{,", b"\n{")
        return chunk if written else chunk[1:]

    def tail(self, written: int) -> bytes:
        return b"\n]}}\n"


def _json_frame(key: str, kind: str) -> Frame:
    if kind == IRI:
        return Frame(key + ':{"type":"uri","value":"', escapes.STRING, '"}')
    if kind == BLANK:
        return Frame(key + ':{"type":"bnode","value":"b', escapes.LABEL, '"}')
    name, value = ("xml:lang", kind[1:]) if kind[0] == "@" else ("datatype", kind)
    detail = "" if kind == STRING else f',"{name}":"{escapes.STRING.text(value)}"'
    return Frame(key + ':{"type":"literal","value":"', escapes.STRING, f'"{detail}}}')


class XmlWriter(Writer):
    def __init__(self, variables: tuple[str, ...]) -> None:
        names = "".join(f'<variable name="{name}"/>' for name in variables)
        self.head = f"{XML_HEAD}<head>{names}</head>\n<results>\n".encode()
        self._cells = [Cell(partial(_xml_frame, f'<binding name="{name}">')) for name in variables]

    def rows(self, batch: TermBatch, written: int) -> Chunk:
        pieces: list[Piece] = ["<result>"]
        for cell, column in zip(self._cells, batch.columns, strict=True):
            pieces += cell.pieces(column)
        pieces.append("</result>\n")
        return join(pieces, batch.rows)

    def tail(self, written: int) -> bytes:
        return b"</results>\n</sparql>\n"


def _xml_frame(binding: str, kind: str) -> Frame:
    if kind == IRI:
        return Frame(binding + "<uri>", escapes.XML, "</uri></binding>")
    if kind == BLANK:
        return Frame(binding + "<bnode>b", escapes.LABEL, "</bnode></binding>")
    return Frame(
        f"{binding}<literal{literal_attribute(kind, 'datatype')}>", escapes.XML, "</literal></binding>"
    )


def literal_attribute(kind: str, datatype_name: str) -> str:
    name, value = ("xml:lang", kind[1:]) if kind[0] == "@" else (datatype_name, kind)
    return "" if kind == STRING else f' {name}="{escapes.XML.text(value)}"'


class _DelimitedWriter(Writer):
    def __init__(self, header: list[str], cell: Cell, separator: str, newline: str) -> None:
        self.head = (separator.join(header) + newline).encode()
        self._cell, self._separator, self._newline = cell, separator, newline

    def rows(self, batch: TermBatch, written: int) -> Chunk:
        pieces: list[Piece] = []
        for column in batch.columns:
            pieces += self._separator, *self._cell.pieces(column)
        return join([*pieces[1:], self._newline], batch.rows)


class TsvWriter(_DelimitedWriter):
    def __init__(self, variables: tuple[str, ...]) -> None:
        super().__init__([f"?{name}" for name in variables], Cell(term_frame), "\t", "\n")


class CsvWriter(_DelimitedWriter):
    """For a `spreadsheet`, a BOM says that it is UTF-8, and text that would run as a formula gets a `'`."""

    def __init__(self, variables: tuple[str, ...], spreadsheet: bool = False) -> None:
        # Many readers skip a blank line, so a row's only field is quoted when it is empty.
        alone = len(variables) == 1
        field = _CsvField(quotes_empty=alone, guards_formulas=spreadsheet)
        cell = Cell(
            lambda kind: Frame("_:b", escapes.LABEL) if kind == BLANK else Frame("", field),
            '""' if alone else "",
        )
        super().__init__(list(variables), cell, ",", "\r\n")
        if spreadsheet:
            self.head = "\ufeff".encode() + self.head


class _CsvField:
    _UNQUOTED = bytes(set(range(256)) - set(b'",\r\n'))
    _FORMULA = re.compile(r"^[ \t\r\n]*[=+@-]")
    _NUMBER = re.compile(r"^[+-][0-9]*\.?[0-9]+([eE][+-]?[0-9]+)?$")

    def __init__(self, quotes_empty: bool, guards_formulas: bool) -> None:
        self.spares_plain = not (quotes_empty or guards_formulas)
        self._quotes_empty, self._guards_formulas = quotes_empty, guards_formulas
        self._needs_quotes = re.compile('[",\r\n]|^$' if quotes_empty else '[",\r\n]')

    def texts(self, texts: list[str]) -> list[str]:
        if self._guards_formulas:
            return self.array(pa.array(texts, pa.string())).to_pylist()  # type: ignore[no-any-return]
        needs_quotes = self._needs_quotes.search
        return ['"' + text.replace('"', '""') + '"' if needs_quotes(text) else text for text in texts]

    def array(self, array: pa.Array) -> pa.Array:
        nothing, quote = scalar(""), scalar('"')
        if self._guards_formulas:
            runs = pc.and_not(
                *(pc.match_substring_regex(array, p.pattern) for p in (self._FORMULA, self._NUMBER))
            )
            array = pc.if_else(runs, pc.binary_join_element_wise(scalar("'"), array, nothing), array)
        if holds_only(array, self._UNQUOTED) and not (
            self._quotes_empty and pc.equal(array, nothing).true_count
        ):
            return array
        quoted = pc.binary_join_element_wise(quote, pc.replace_substring(array, '"', '""'), quote, nothing)
        return pc.if_else(pc.match_substring_regex(array, self._needs_quotes.pattern), quoted, array)

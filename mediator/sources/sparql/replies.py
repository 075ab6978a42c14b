"""Reads SPARQL results in JSON, XML and TSV as they arrive. What is malformed or cut short is a `ValueError`.

Each reader gives rows as the JSON format has them. Real endpoints send IRIs and blank node labels that
stricter parsers refuse.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeAlias
from xml.parsers import expat

import orjson
import pyarrow as pa
import pyoxigraph as ox

from mediator.terms import vocabulary as xsd
from mediator.terms.columns import TermBatch, TermColumn
from mediator.terms.term import BLANK, IRI

Cell: TypeAlias = dict[str, str]
Row: TypeAlias = dict[str, Cell]

_MOST_BYTES = 256 << 20
"""Of one row."""
_LANGUAGE = re.compile(r"[A-Za-z]+(?:-[A-Za-z0-9]+)*")
_DATATYPE = re.compile(r'[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>"{}|^`\\]*')


class Reader:
    boolean: bool | None = None
    """The answer, if the reply turns out to be ASK's."""

    def __init__(self) -> None:
        self._pending = bytearray()

    def feed(self, data: bytes) -> list[Row]:
        self._pending += data
        if len(self._pending) > _MOST_BYTES:
            raise ValueError(f"a row is larger than {_MOST_BYTES >> 20} MB")
        return self._whole_rows()

    def _whole_rows(self) -> list[Row]:
        raise NotImplementedError

    def finish(self) -> list[Row]:
        raise NotImplementedError


class JsonReader(Reader):
    """Parses the rows a stretch at a time, and at the end the document that is left without them."""

    _START = re.compile(rb'"bindings"\s*:\s*\[')
    _BETWEEN = re.compile(rb"\}\s*(,)\s*\{")
    _STRETCH = 1 << 18

    def __init__(self) -> None:
        super().__init__()
        self._head = b""
        self._enough = self._STRETCH

    def _whole_rows(self) -> list[Row]:
        if len(self._pending) < self._enough:
            return []
        if not self._head and (start := self._START.search(self._pending)):
            self._head = bytes(self._pending[: start.end()])
            del self._pending[: len(self._head)]
        self._enough = len(self._pending) * 5 // 4
        # What looks like the gap between two rows may be inside a string. Then the stretch does not parse.
        for back in (1 << 12, len(self._pending) // 2, len(self._pending)) if self._head else ():
            if gap := self._BETWEEN.search(self._pending, max(0, len(self._pending) - back)):
                comma = gap.start(1)
                try:
                    rows: list[Row] = orjson.loads(b"[" + self._pending[:comma] + b"]")
                except orjson.JSONDecodeError:
                    continue
                del self._pending[: comma + 1]
                self._enough = self._STRETCH
                return rows
        return []

    def finish(self) -> list[Row]:
        match orjson.loads((self._head + self._pending).removeprefix(b"\xef\xbb\xbf")):
            case {"results": {"bindings": list() as rows}}:
                return rows
            case {"boolean": bool() as answer}:
                self.boolean = answer
                return []
        raise ValueError("it has neither results nor a boolean")


class XmlReader(Reader):
    _NAMESPACE = "http://www.w3.org/2005/sparql-results# "
    _LANG = "http://www.w3.org/XML/1998/namespace lang"

    def __init__(self) -> None:
        super().__init__()
        self._rows: list[Row] = []
        self._row: Row = {}
        self._name = ""
        self._cell: Cell = {}
        self._text: list[str] = []
        self._answered = False
        self._parser = parser = expat.ParserCreate(namespace_separator=" ")
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text.append
        parser.StartDoctypeDeclHandler = self._refuse_doctype

    def _refuse_doctype(self, *_: object) -> None:
        raise ValueError("it has a DOCTYPE")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._text.clear()
        match tag := tag.removeprefix(self._NAMESPACE):
            case "binding":
                self._name = attributes.get("name", "")
            case "uri" | "bnode" | "literal":
                self._cell = {**attributes, "type": tag, "xml:lang": attributes.get(self._LANG, "")}
            case "triple":
                raise ValueError(_NO_TRIPLE_TERMS)

    def _end(self, tag: str) -> None:
        match tag.removeprefix(self._NAMESPACE):
            case "uri" | "bnode" | "literal":
                self._cell["value"] = "".join(self._text)
                self._row[self._name] = self._cell
            case "result":
                self._rows.append(self._row)
                self._row = {}
            case "results":
                self._answered = True
            case "boolean":
                self.boolean = {"true": True, "false": False}.get("".join(self._text).strip())

    def _whole_rows(self, last: bool = False) -> list[Row]:
        try:
            self._parser.Parse(self._pending, last)
        except expat.ExpatError as error:
            raise ValueError(error) from None
        self._pending.clear()
        rows, self._rows = self._rows, []
        return rows

    def finish(self) -> list[Row]:
        rows = self._whole_rows(last=True)
        if not self._answered and self.boolean is None:
            raise ValueError("it has neither results nor a boolean")
        return rows


class TsvReader(Reader):
    def __init__(self) -> None:
        super().__init__()
        self._names: list[str] | None = None

    def _whole_rows(self) -> list[Row]:
        end = self._pending.rfind(b"\n") + 1
        lines = [line.removesuffix("\r") for line in self._pending[:end].decode().split("\n")[:-1]]
        del self._pending[:end]
        if self._names is None and lines:
            header = lines.pop(0).removeprefix("\ufeff").split("\t")
            if not all(name.startswith("?") for name in header if name):
                raise ValueError("its first line is not a list of ?variables")
            self._names = [name[1:] for name in header]
        return [self._row(self._names or [], line.split("\t")) for line in lines]

    def _row(self, names: list[str], cells: list[str]) -> Row:
        if len(cells) != len(names):
            raise ValueError(f"a line has {len(cells)} cells, not {len(names)}")
        return {name: _tsv_cell(cell) for name, cell in zip(names, cells, strict=True) if cell}

    def finish(self) -> list[Row]:
        if self._pending or self._names is None:
            raise ValueError("its last line has no end")
        return []


_NO_TRIPLE_TERMS = "triple terms (RDF-star, RDF 1.2) are not supported"
_PLAIN_CELL = re.compile(r'<([^<>\\]*)>|_:(\S+)|"([^"\\]*)"(?:@([\w-]+)|\^\^<([^<>\\]*)>)?|([+-]?[0-9]+)')


def _tsv_cell(text: str) -> Cell:
    if plain := _PLAIN_CELL.fullmatch(text):
        iri, label, value, language, datatype, integer = plain.groups("")
        if text[0] in "<_":
            return {"type": "bnode" if label else "uri", "value": iri or label}
        datatype = xsd.INTEGER if integer else datatype
        return {"type": "literal", "value": value or integer, "xml:lang": language, "datatype": datatype}
    try:
        (quad,) = ox.parse(f"<a:> <a:> {text} .", ox.RdfFormat.TURTLE, lenient=True)
    except SyntaxError:
        raise ValueError("a cell is not an RDF term") from None
    return cell_of(quad.object)


def cell_of(node: object) -> Cell:
    """For one of pyoxigraph's terms."""
    if isinstance(node, ox.Literal):
        language, datatype = node.language or "", node.datatype.value
        return {"type": "literal", "value": node.value, "xml:lang": language, "datatype": datatype}
    if not isinstance(node, ox.NamedNode | ox.BlankNode):
        raise ValueError(_NO_TRIPLE_TERMS)
    return {"type": "uri" if isinstance(node, ox.NamedNode) else "bnode", "value": node.value}


READERS = {
    **dict.fromkeys(("application/sparql-results+json", "application/json"), JsonReader),
    **dict.fromkeys(("application/sparql-results+xml", "application/xml", "text/xml"), XmlReader),
    "text/tab-separated-values": TsvReader,
}


@lru_cache(1024)
def _kind(type: str, language: str | None, datatype: str | None) -> str:
    if type in ("uri", "bnode"):
        return IRI if type == "uri" else BLANK
    if type not in ("literal", "typed-literal"):
        raise ValueError(_NO_TRIPLE_TERMS if type == "triple" else "a term is of no known type")
    if not (_LANGUAGE.fullmatch(language) if language else _DATATYPE.fullmatch(datatype or xsd.STRING)):
        raise ValueError("a literal has no valid language tag or datatype")
    return "@" + language.lower() if language else datatype or xsd.STRING


def _column(cells: list[Any], reply: str) -> TermColumn:
    kinds = [None if x is None else _kind(x["type"], x.get("xml:lang"), x.get("datatype")) for x in cells]
    texts: list[Any] = [None if x is None else x["value"] for x in cells]
    if BLANK in (distinct := set(kinds) - {None}):
        texts = [reply + text if kind == BLANK else text for kind, text in zip(kinds, texts, strict=True)]
    kind = pa.array(kinds, pa.string()) if len(distinct) > 1 else next(iter(distinct), xsd.STRING)
    return TermColumn(kind, pa.array(texts, pa.string()))


def term_batch(rows: list[Row], names: Sequence[str], reply: str) -> TermBatch:
    """Each blank node's label starts with `reply`, since it means nothing outside that one."""
    try:
        return TermBatch([_column([row.get(name) for row in rows], reply) for name in names], len(rows))
    except (AttributeError, KeyError, TypeError):
        raise ValueError("a row is not made of RDF terms") from None

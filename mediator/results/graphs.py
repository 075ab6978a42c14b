"""RDF/XML and JSON-LD, with one statement to a node, so that they stream."""

import re
from functools import lru_cache

import pyarrow.compute as pc

from mediator.errors import DataError
from mediator.results import escapes
from mediator.results.layout import Cell, Chunk, Frame, Piece, Writer, join, map_distinct, scalar
from mediator.results.solutions import literal_attribute
from mediator.results.turtle import triples
from mediator.terms.columns import TermBatch, in_arrow
from mediator.terms.term import BLANK, IRI
from mediator.terms.vocabulary import RDF, STRING

_NAME_START = (
    "A-Z_a-z\xc0-\xd6\xd8-\xf6\xf8-\u02ff\u0370-\u037d\u037f-\u1fff\u200c\u200d\u2070-\u218f"
    "\u2c00-\u2fef\u3001-\ud7ff\uf900-\ufdcf\ufdf0-\ufffd\U00010000-\U000effff"
)
_REVERSED_NAME = f"[{_NAME_START}0-9.\xb7\u0300-\u036f\u203f\u2040-]*[{_NAME_START}]"
_SYNTAX_NAMES = (
    "RDF ID about bagID parseType resource nodeID datatype li aboutEach aboutEachPrefix Description"
)
_NOT_PROPERTIES = {RDF + name for name in _SYNTAX_NAMES.split()}


def _xml_node(attribute: str, kind: str) -> Frame:
    if kind == IRI:
        return Frame(f' rdf:{attribute}="', escapes.XML, '">')
    if kind == BLANK:
        return Frame(' rdf:nodeID="b', escapes.LABEL, '">')
    return Frame(literal_attribute(kind, "rdf:datatype") + ">", escapes.XML)


@lru_cache(4096)
def _property_tags(predicate: str) -> tuple[str, str]:
    """The start tag, still open for attributes, and the end tag."""
    match = re.match(_REVERSED_NAME, predicate[::-1])
    namespace, name = (predicate[: -match.end()], predicate[-match.end() :]) if match else ("", "")
    if namespace in ("", "http://www.w3.org/2000/xmlns/") or predicate in _NOT_PROPERTIES:
        raise DataError(f"RDF/XML has no element name for the predicate <{predicate}>; use Turtle")
    return f'<p:{name} xmlns:p="{escapes.XML.text(namespace)}"', f"</p:{name}>"


class RdfXmlWriter(Writer):
    head = f'<?xml version="1.0" encoding="UTF-8"?>\n<rdf:RDF xmlns:rdf="{RDF}">\n'.encode()
    _subject = Cell(lambda kind: _xml_node("about", kind))
    _object = Cell(lambda kind: _xml_node("resource", kind))

    def rows(self, batch: TermBatch, written: int) -> Chunk:
        subject, predicate, object = triples(in_arrow(batch), "RDF/XML")
        pieces = [
            "<rdf:Description",
            *self._subject.pieces(subject),
            map_distinct(predicate.text, lambda iri: _property_tags(iri)[0]),
            *self._object.pieces(object),
            map_distinct(predicate.text, lambda iri: _property_tags(iri)[1]),
            "</rdf:Description>\n",
        ]
        return join(pieces, batch.rows)

    def tail(self, written: int) -> bytes:
        return b"</rdf:RDF>\n"


def _json_node(kind: str, after: str = "") -> Frame:
    """The start of a node or value object."""
    if kind == IRI:  # a JSON-LD processor drops a statement with an ill-formed IRI, and says nothing
        return Frame('{"@id":"', escapes.IRI_REFERENCE, '"' + after)
    if kind == BLANK:
        return Frame('{"@id":"_:b', escapes.LABEL, '"' + after)
    name, value = ("@language", kind[1:]) if kind[0] == "@" else ("@type", kind)
    detail = "" if kind == STRING else f',"{name}":"{escapes.STRING.text(value)}"'
    return Frame('{"@value":"', escapes.STRING, f'"{detail}{after}')


class JsonLdWriter(Writer):
    """The expanded form."""

    head = b"["
    _node = Cell(_json_node)
    _predicate = Cell(lambda kind: Frame(',"', escapes.IRI_REFERENCE, '":['))
    _graph = Cell(lambda kind: _json_node(kind, ',"@graph":['))

    def rows(self, batch: TermBatch, written: int) -> Chunk:
        subject, predicate, object, *graphs = batch.columns
        pieces: list[Piece] = [*self._node.pieces(subject), *self._predicate.pieces(predicate)]
        pieces += *self._node.pieces(object), "}]}"
        for graph in graphs:
            end = pc.if_else(graph.text.is_valid(), scalar("]}"), scalar(""))
            pieces = [*self._graph.pieces(graph), *pieces, end]
        chunk = join([",\n", *pieces], batch.rows)
        return chunk if written else chunk[1:]

    def tail(self, written: int) -> bytes:
        return b"\n]\n"

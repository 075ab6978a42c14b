"""N-Triples, N-Quads and Turtle."""

import re
from typing import TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from mediator.errors import DataError
from mediator.results import escapes
from mediator.results.layout import Cell, Chunk, Frame, Piece, Writer, join, scalar
from mediator.terms.columns import TermBatch, TermColumn, in_arrow
from mediator.terms.term import BLANK, IRI
from mediator.terms.vocabulary import RDF_TYPE, STRING

Prefixes: TypeAlias = tuple[tuple[str, str], ...]

_LOCAL_NAME = re.compile(r"[A-Za-z0-9_](?:[A-Za-z0-9_.-]*[A-Za-z0-9_-])?")
_MOST_NAMES = 512  # a column with more distinct IRIs is left unabbreviated, which keeps Python out of it


def term_frame(kind: str) -> Frame:
    """A term in N-Triples."""
    if kind == IRI:
        return Frame("<", escapes.IRI_REFERENCE, ">")
    if kind == BLANK:
        return Frame("_:b", escapes.LABEL)
    if kind == STRING:
        return Frame('"', escapes.STRING, '"')
    suffix = kind if kind[0] == "@" else f"^^<{escapes.IRI_REFERENCE.text(kind)}>"
    return Frame('"', escapes.STRING, '"' + suffix)


def prefixed_name(iri: str, prefixes: Prefixes) -> str | None:
    for prefix, namespace in prefixes:
        if iri.startswith(namespace) and _LOCAL_NAME.fullmatch(iri, len(namespace)):
            return f"{prefix}:{iri[len(namespace) :]}"
    return None


def triples(batch: TermBatch, format_name: str) -> list[TermColumn]:
    """The subjects, predicates and objects, for a format that has no place for a graph's name."""
    if any(graph.text.null_count < batch.rows for graph in batch.columns[3:]):
        raise DataError(f"the data has named graphs, which {format_name} can't carry; use N-Quads or JSON-LD")
    return batch.columns[:3]


def _spaced_frame(kind: str) -> Frame:
    before, escape, after = term_frame(kind)
    return Frame(before, escape, after + " ")


class LineWriter(Writer):
    """N-Quads, or N-Triples."""

    _cell = Cell(_spaced_frame)

    def __init__(self, quads: bool) -> None:
        self._quads = quads

    def rows(self, batch: TermBatch, written: int) -> Chunk:
        pieces: list[Piece] = []
        for column in batch.columns if self._quads else triples(batch, "N-Triples"):
            pieces += self._cell.pieces(column)
        pieces.append(".\n")
        return join(pieces, batch.rows)


class TurtleWriter(Writer):
    """With the query's prefixes. Neighbouring triples of one subject share it."""

    def __init__(self, prefixes: Prefixes) -> None:
        prefixes = tuple(dict(prefixes).items())
        lines = [f"@prefix {name}: <{escapes.IRI_REFERENCE.text(iri)}> .\n" for name, iri in prefixes]
        self.head = "".join([*lines, "\n"] if lines else []).encode()
        self._names = _Names(prefixes)
        self._node = Cell(self._frame)
        verbs = _Names(prefixes, RDF_TYPE)
        self._verb = Cell(lambda kind: Frame(" ", verbs, " "))

    def _frame(self, kind: str) -> Frame:
        if kind == IRI:
            return Frame("", self._names)
        if kind in (BLANK, STRING) or kind[0] == "@":
            return term_frame(kind)
        return Frame('"', escapes.STRING, '"^^' + self._names.texts([kind])[0])

    def rows(self, batch: TermBatch, written: int) -> Chunk:
        subject, predicate, object = triples(in_arrow(batch), "Turtle")
        subjects = self._node.array(subject)
        repeats, no = pc.equal(subjects[1:], subjects[:-1]), pa.array([False], pa.bool_())
        pieces = [
            pc.if_else(pa.concat_arrays([no, repeats]), scalar("   "), subjects),
            *self._verb.pieces(predicate),
            *self._node.pieces(object),
            pc.if_else(pa.concat_arrays([repeats, no]), scalar(" ;\n"), scalar(" .\n")),
        ]
        return join(pieces, batch.rows)


class _Names:
    """IRIs as prefixed names, or else in angle brackets."""

    spares_plain = False

    def __init__(self, prefixes: Prefixes, written_as_a: str | None = None) -> None:
        self._prefixes, self._written_as_a = prefixes, written_as_a

    def texts(self, texts: list[str]) -> list[str]:
        return [
            "a" if iri == self._written_as_a else prefixed_name(iri, self._prefixes) or f"<{iri}>"
            for iri in escapes.IRI_REFERENCE.texts(texts)
        ]

    def array(self, array: pa.Array) -> pa.Array:
        if self._prefixes or self._written_as_a:
            coded = array.dictionary_encode()
            if len(coded.dictionary) <= _MOST_NAMES:
                return pa.array(self.texts(coded.dictionary.to_pylist()), pa.string()).take(coded.indices)
        checked = escapes.IRI_REFERENCE.array(array)
        return pc.binary_join_element_wise(scalar("<"), checked, scalar(">"), scalar(""))

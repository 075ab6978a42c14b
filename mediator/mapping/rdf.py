"""RDF files as terms."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, TypeAlias, cast

import orjson
import pyoxigraph as ox

from mediator.errors import MappingError
from mediator.mapping.files import NOT_UTF8, Place, extension, open_text, read_text
from mediator.mapping.owl.xml import OWL_XML_ROOT, read_owl_xml
from mediator.mapping.xml_check import check_xml
from mediator.terms.term import BLANK, IRI, Term, tagged

Quad: TypeAlias = tuple[Term, Term, Term, Term | None]

FORMATS = {
    ".ttl": ox.RdfFormat.TURTLE,
    ".turtle": ox.RdfFormat.TURTLE,
    ".nt": ox.RdfFormat.N_TRIPLES,
    ".nq": ox.RdfFormat.N_QUADS,
    ".trig": ox.RdfFormat.TRIG,
    ".n3": ox.RdfFormat.N3,
    ".jsonld": ox.RdfFormat.JSON_LD,
    ".rdf": ox.RdfFormat.RDF_XML,
    ".rdfs": ox.RdfFormat.RDF_XML,
    ".xml": ox.RdfFormat.RDF_XML,
    ".owl": ox.RdfFormat.RDF_XML,
    ".owx": ox.RdfFormat.RDF_XML,
}

_NO_RDF_STAR = "triple terms (RDF-star, RDF 1.2) are not supported"
_MAX_OPEN_TRIPLE_TERMS = 1000
_XML_START = re.compile(r"\s*<(?:[?!]|[\w:.-]+\s)")
_XML_ENCODING = re.compile(r"""\A(<\?xml[^>]*?)\sencoding\s*=\s*["'][^"']*["']""")
_OTHER_OWL_SYNTAX = re.compile(r"^\s*(?:Prefix|Ontology)(?:\s*\(|:\s)", re.MULTILINE)
_PARSER_PLACE = re.compile(r"^Parser error (?:at|between) line [^:]*: ")


def is_rdf_file(path: Path) -> bool:
    return extension(path) in FORMATS


def read_rdf(path: Path, base: str | None = None) -> Iterator[Quad]:
    """The file's quads, with None for the default graph. `base` defaults to the file's URL."""
    return iter(RdfFile(path, base))


class RdfFile:
    """Iterates over a file's quads, and knows how far the parser has read."""

    def __init__(self, path: Path, base: str | None = None, text: IO[str] | None = None) -> None:
        """`text` is Turtle to read in place of the file."""
        self.path = path
        self.line = 0
        self._url = path.resolve().as_uri()
        self.base = base or self._url
        """Once the file is read, the base that it declares, if any."""
        self._prefixes: dict[str, str] = {}
        self._text = text
        self._at_line_start = True
        self._open_triple_terms = 0
        self._blank_scope = hashlib.sha256(self._url.encode()).hexdigest()[:12]
        self._blanks: dict[str, Term] = {}

    def __iter__(self) -> Iterator[Quad]:
        if self._text is not None:
            yield from self._parse(self._text, ox.RdfFormat.TURTLE)
            return
        syntax = self._syntax()
        if syntax == ox.RdfFormat.RDF_XML:
            root, encoding = check_xml(self.path)
            if root == OWL_XML_ROOT:
                yield from ((*triple, None) for triple in read_owl_xml(self.path, self.base, self._blank))
                return
            # XML asks for line ends to be normalised, which the parser leaves to us.
            opened = open_text(self.path, encoding)
        else:
            opened = open_text(self.path, newline="")
        with opened as text:
            yield from self._parse(text, syntax)

    def read_prefixes(self) -> dict[str, str]:
        for _ in self:
            pass
        return self._prefixes

    def _syntax(self) -> ox.RdfFormat:
        suffix = extension(self.path)
        if suffix not in FORMATS:
            raise MappingError(f"{self.path}: an RDF file's name ends in one of {', '.join(FORMATS)}")
        if suffix == ".jsonld":
            try:
                orjson.loads(read_text(self.path))  # it bounds the nesting, which the parser does not
            except orjson.JSONDecodeError as error:
                raise Place(self.path, error.lineno).error(f"not JSON: {error.msg}") from None
        if suffix == ".owl":  # editors save every syntax under this name
            with open_text(self.path) as text:
                start = text.read(4096)
            if not start:
                raise MappingError(f"{self.path}: the file is empty")
            if not _XML_START.match(start) and "\0" not in start:
                if _OTHER_OWL_SYNTAX.search(start):
                    raise MappingError(
                        f"{self.path}: OWL's functional and Manchester syntaxes are not supported; "
                        "save the ontology as Turtle, RDF/XML or OWL/XML"
                    )
                return ox.RdfFormat.TURTLE
        return FORMATS[suffix]

    def read(self, size: int) -> bytes:
        """Feeds the parser no more than a line at a time, since it gives no places for quads."""
        assert self._text is not None
        chunk = self._text.readline(max(size // 4, 1))
        if self._at_line_start and chunk:
            self.line += 1
            if self.line == 1:
                chunk = _XML_ENCODING.sub(r"\1", chunk)
        self._at_line_start = chunk.endswith("\n")
        if "<<(" in chunk:  # deeply nested ones overflow the parser's stack
            self._open_triple_terms += chunk.count("<<(")
            if self._open_triple_terms > _MAX_OPEN_TRIPLE_TERMS:
                raise self._error(_NO_RDF_STAR)
        try:
            return chunk.encode()
        except UnicodeEncodeError:
            raise self._error(NOT_UTF8) from None

    def _parse(self, text: IO[str], syntax: ox.RdfFormat) -> Iterator[Quad]:
        self._text = text
        term = self._term
        try:
            parser = ox.parse(cast(IO[bytes], self), syntax, base_iri=self.base)
            for quad in parser:
                self._open_triple_terms = 0
                graph = quad.graph_name
                yield (
                    term(quad.subject),
                    Term(IRI, quad.predicate.value),
                    term(quad.object),
                    None if isinstance(graph, ox.DefaultGraph) else term(graph),
                )
            self.base, self._prefixes = parser.base_iri or self.base, parser.prefixes
        except SyntaxError as error:
            cause = _PARSER_PLACE.sub("", error.msg)
            if "LoadDocumentCallback" in cause:
                cause = "remote JSON-LD contexts are never fetched; put the context in the file"
            raise Place(self.path, error.lineno or self.line).error(cause) from None
        except (ValueError, MemoryError) as error:  # a bad base, or a token over 16 MB
            raise self._error(str(error)) from None

    def _term(self, node: object) -> Term:
        if isinstance(node, ox.NamedNode):
            return Term(IRI, node.value)
        if isinstance(node, ox.BlankNode):
            return self._blank(node.value)
        if not isinstance(node, ox.Literal):
            raise self._error(_NO_RDF_STAR)
        if not (language := node.language):
            return Term(node.datatype.value, node.value)
        if node.direction:
            raise self._error("literals with a base direction (RDF 1.2) are not supported")
        return tagged(node.value, language)

    def _blank(self, label: str) -> Term:
        """Numbered in order of appearance, because the parser's own labels are random."""
        if label not in self._blanks:
            self._blanks[label] = Term(BLANK, f"f{self._blank_scope}n{len(self._blanks)}")
        return self._blanks[label]

    def _error(self, cause: str) -> MappingError:
        return Place(self.path, max(self.line, 1)).error(cause)

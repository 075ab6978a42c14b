"""The formats by name, media type and file suffix, and whole documents in them."""

from collections.abc import AsyncIterable, Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from mediator.errors import QueryError, suggest
from mediator.results.graphs import JsonLdWriter, RdfXmlWriter
from mediator.results.layout import Chunk, Writer
from mediator.results.solutions import XML_HEAD, BooleanWriter, CsvWriter, JsonWriter, TsvWriter, XmlWriter
from mediator.results.table import TableWriter
from mediator.results.turtle import LineWriter, Prefixes, TurtleWriter
from mediator.terms.columns import TermBatch

GRAPH_FORMS = ("CONSTRUCT", "DESCRIBE")
_NOT_WRITTEN = (".xlsx", ".xls", ".ods", ".parquet", ".trig", ".zip", ".bz2", ".xz", ".zst")
"""Suffixes that are refused, since the default format under such a name would mislead."""


@dataclass(frozen=True, slots=True, eq=False)
class Format:
    name: str
    media_types: tuple[str, ...]
    """The registered one, then the others that clients ask for."""
    suffixes: tuple[str, ...]
    iri: str = ""
    """Its local name among W3C's format IRIs."""
    select: Callable[[tuple[str, ...]], Writer] | None = None
    ask: str = ""
    graph: Callable[[Prefixes], Writer] | None = None


SOLUTION_FORMATS = (
    Format(
        "json",
        ("application/sparql-results+json", "application/json"),
        (".srj", ".json"),
        "SPARQL_Results_JSON",
        JsonWriter,
        '{"head":{},"boolean":%s}\n',
    ),
    Format(
        "xml",
        ("application/sparql-results+xml", "application/xml", "text/xml"),
        (".srx", ".xml"),
        "SPARQL_Results_XML",
        XmlWriter,
        XML_HEAD + "<head/>\n<boolean>%s</boolean>\n</sparql>\n",
    ),
    Format("csv", ("text/csv",), (".csv",), "SPARQL_Results_CSV", CsvWriter, "_askResult\r\n%s\r\n"),
    Format(
        "tsv", ("text/tab-separated-values",), (".tsv",), "SPARQL_Results_TSV", TsvWriter, "?_askResult\n%s\n"
    ),
    Format(
        "spreadsheet",
        ("text/x-spreadsheet",),
        (),
        "",
        partial(CsvWriter, spreadsheet=True),
        "_askResult\r\n%s\r\n",
    ),
)
GRAPH_FORMATS = (
    Format(
        "turtle",
        ("text/turtle", "application/turtle", "application/x-turtle", "text/n3"),
        (".ttl",),
        "Turtle",
        graph=TurtleWriter,
    ),
    Format(
        "ntriples",
        ("application/n-triples", "text/plain"),
        (".nt",),
        "N-Triples",
        graph=lambda prefixes: LineWriter(quads=False),
    ),
    Format(
        "nquads", ("application/n-quads",), (".nq",), "N-Quads", graph=lambda prefixes: LineWriter(quads=True)
    ),
    Format(
        "jsonld",
        ("application/ld+json", "application/json"),
        (".jsonld", ".json"),
        "JSON-LD",
        graph=lambda prefixes: JsonLdWriter(),
    ),
    Format(
        "rdfxml",
        ("application/rdf+xml", "application/xml", "text/xml"),
        (".rdf", ".xml", ".owl"),
        "RDF_XML",
        graph=lambda prefixes: RdfXmlWriter(),
    ),
)
NQUADS = GRAPH_FORMATS[2]
TABLE = Format("table", (), (), ask="%s\n")


def formats_for(form: str) -> tuple[Format, ...]:
    """The formats for a query form, the default first."""
    return GRAPH_FORMATS if form in GRAPH_FORMS else SOLUTION_FORMATS


def format_named(name: str, form: str) -> Format:
    """The format with this name or file suffix, so `json` is JSON-LD for a graph."""
    formats = (*formats_for(form), TABLE)
    folded = name.lower().replace("-", "").replace("/", "")
    for format in formats:
        if folded == format.name or f".{folded}" in format.suffixes:
            return format
    names = [format.name for format in formats]
    results = "a graph" if form in GRAPH_FORMS else form
    raise QueryError(f"'{name}' is not a format for {results} ({', '.join(names)}){suggest(name, names)}")


def choose_format(
    form: str, name: str | None, file: Path | None = None, default: Format | None = None
) -> Format:
    """The format that is named, or else the one that the file's suffix stands for, or else the default."""
    if name:
        return format_named(name, form)
    suffix = Path(file.name.lower().removesuffix(".gz")).suffix if file else ""
    if suffix in _NOT_WRITTEN or any(suffix in x.suffixes for x in SOLUTION_FORMATS + GRAPH_FORMATS):
        return format_named(suffix[1:], form)
    return default or formats_for(form)[0]


def writer_for(format: Format, form: str, variables: tuple[str, ...], prefixes: Prefixes = ()) -> Writer:
    if format is TABLE and form != "ASK":
        return TableWriter(variables, prefixes)
    return _shared_writer(format, form, variables, prefixes if format.graph else ())


@lru_cache(1024)
def _shared_writer(format: Format, form: str, variables: tuple[str, ...], prefixes: Prefixes) -> Writer:
    if format.graph:
        return format.graph(prefixes)
    return format.select(variables) if format.select and form != "ASK" else BooleanWriter(format.ask)


async def write(writer: Writer, batches: AsyncIterable[TermBatch], output: Callable[[Chunk], object]) -> None:
    """A whole document. Nothing is written before the first batch has come, and no tail after a failure."""
    written = 0
    async for batch in batches:
        chunk = writer.rows(batch, written)
        output(chunk if written else writer.head + chunk)
        written += batch.rows
    output(writer.tail(written) if written else writer.head + writer.tail(0))

"""Each format is read back by other people's parsers, at sizes for both the Python and the Arrow path."""

import csv
import io
import itertools
import json

import pyarrow as pa
import pyoxigraph as ox
import pytest
import rdflib

from mediator.errors import DataError, QueryError, SourceError
from mediator.results.escapes import LABEL
from mediator.results.formats import format_named, write, writer_for
from mediator.terms import vocabulary as xsd
from mediator.terms.columns import TermBatch, TermColumn, Texts
from mediator.terms.term import BLANK, IRI, Term, iri, literal, tagged

EX = "http://example.org/"
AWKWARD = "a\\b \"q\" 'x'\t,\r\n\r{,\n{, 😀 <&> ]]> é\\n%s"
NODES = [
    iri(EX + "a"),
    iri(EX + "é?a=1&b='2',3"),
    *(Term(BLANK, text) for text in ("a b", "a_b", "a_20b", "", "é")),
]
LITERALS = [
    literal(AWKWARD),
    literal(""),
    literal(" x "),
    tagged(AWKWARD, "en-GB"),
    literal("7", xsd.INTEGER),
    literal("x", EX + "type?a&b"),
]
SOLUTIONS = {
    "json": ox.QueryResultsFormat.JSON,
    "xml": ox.QueryResultsFormat.XML,
    "tsv": ox.QueryResultsFormat.TSV,
}
GRAPHS = {
    "turtle": (ox.RdfFormat.TURTLE, "turtle"),
    "ntriples": (ox.RdfFormat.N_TRIPLES, "nt"),
    "nquads": (ox.RdfFormat.N_QUADS, "nt"),
    "rdfxml": (ox.RdfFormat.RDF_XML, "xml"),
    "jsonld": (ox.RdfFormat.JSON_LD, "json-ld"),
}
sizes = pytest.mark.parametrize("copies", [1, 70])


def column(terms, plain=False):
    kinds = {term.kind for term in terms if term}
    text = pa.array(['"\x01', *(term and term.text for term in terms)], pa.string())[1:]
    kind = kinds.pop() if len(kinds) == 1 else pa.array([term and term.kind for term in terms], pa.string())
    return TermColumn(kind, text, plain)


def document(name, rows, variables=("s", "p", "o"), form="SELECT", prefixes=(), plain=False, batches=1):
    writer = writer_for(format_named(name, form), form, tuple(variables), prefixes)
    batch = TermBatch([column(terms, plain) for terms in zip(*rows, strict=True)], len(rows))
    chunks = [writer.rows(batch, number * len(rows)) for number in range(batches if rows else 0)]
    return b"".join([writer.head, *chunks, writer.tail(len(rows) * batches)])


def labelled(rows):
    return [
        tuple(Term(BLANK, "b" + LABEL.text(t.text)) if t and t.is_blank else t for t in row) for row in rows
    ]


def from_oxigraph(term):
    if isinstance(term, ox.Literal):
        return (
            tagged(term.value, term.language) if term.language else literal(term.value, term.datatype.value)
        )
    if isinstance(term, ox.NamedNode | ox.BlankNode):
        return Term(IRI if isinstance(term, ox.NamedNode) else BLANK, term.value)
    return None


def from_rdflib(term):
    if isinstance(term, rdflib.Literal):
        return (
            tagged(str(term), term.language)
            if term.language
            else literal(str(term), str(term.datatype or xsd.STRING))
        )
    return None if term is None else Term(IRI if isinstance(term, rdflib.URIRef) else BLANK, str(term))


TABLES = {
    "mixed": list(itertools.product([None, *NODES[:3]], [None], [None, *NODES, *LITERALS]))[::2],
    "one kind a column": [(NODES[1], NODES[2], LITERALS[0]), (NODES[0], NODES[6], LITERALS[1])],
    "one kind, or unbound": [(None, NODES[2], None), (LITERALS[3], None, None), (None, None, None)],
    "empty": [],
}


@sizes
@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("name", SOLUTIONS)
def test_solutions_read_back(name, table, copies):
    rows = TABLES[table] * copies
    data = document(name, rows, batches=2)
    parsed = ox.parse_query_results(data, SOLUTIONS[name])
    assert [variable.value for variable in parsed.variables] == ["s", "p", "o"]
    assert [tuple(map(from_oxigraph, row)) for row in parsed] == labelled(rows) * 2
    if name != "tsv":
        bindings = rdflib.query.Result.parse(io.BytesIO(data), name).bindings
        found = [tuple(from_rdflib(row.get(rdflib.Variable(v))) for v in "spo") for row in bindings]
        assert found == labelled(rows) * 2


@sizes
@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("width", [1, 3])
def test_csv_reads_back(table, width, copies):
    rows = [row[-width:] for row in TABLES[table]] * copies
    text = document("csv", rows, "abc"[:width]).decode()
    expected = [[("_:" * t.is_blank + t.text) if t else "" for t in row] for row in labelled(rows)]
    assert list(csv.reader(io.StringIO(text, newline=""), strict=True)) == [list("abc"[:width]), *expected]


@sizes
def test_a_spreadsheet_gets_no_formulas(copies):
    texts = ["=1+1", " @SUM(A1,A2)", "-1+2", "-2.5E-1", "a=b"]
    data = document("spreadsheet", [(literal(text),) for text in texts] * copies, "x", plain=True)
    assert (
        data.decode() == "\ufeffx\r\n" + "'=1+1\r\n\"' @SUM(A1,A2)\"\r\n'-1+2\r\n-2.5E-1\r\na=b\r\n" * copies
    )


@sizes
@pytest.mark.parametrize("name", [*SOLUTIONS, "csv"])
def test_plain_changes_nothing(name, copies):
    rows = [(NODES[0], NODES[2], literal("a b")), (NODES[0], literal("1"), None)] * copies
    assert document(name, rows, plain=True) == document(name, rows)


@sizes
def test_rows_without_columns(copies):
    assert json.loads(document("json", [()] * copies, ()))["results"]["bindings"] == [{}] * copies
    assert len(list(ox.parse_query_results(document("xml", [()] * copies, ()), SOLUTIONS["xml"]))) == copies
    assert document("csv", [()] * copies, ()) == b"\r\n" * (copies + 1)


@pytest.mark.parametrize("answer", [True, False])
def test_ask(answer):
    def ask(name):
        return document(name, [()] * answer, (), "ASK")

    assert [bool(ox.parse_query_results(ask(name), SOLUTIONS[name])) for name in ("json", "xml")] == [
        answer
    ] * 2
    assert {ask(name).split()[-1] for name in ("csv", "tsv", "table")} == {str(answer).lower().encode()}


@pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")
@pytest.mark.parametrize("count", [0, 1, 30, 200])
@pytest.mark.parametrize("name", GRAPHS)
def test_graphs_read_back(name, count):
    predicates = [iri(EX + "p"), iri(xsd.RDF_TYPE), iri(EX + "a&b/1é-2.x")]
    rows = list(itertools.product(NODES, predicates, LITERALS + NODES))[:count]
    data = document(name, rows, form="CONSTRUCT", prefixes=(("", EX), ("xsd", xsd.XSD)), batches=2)
    assert [tuple(map(from_oxigraph, quad.triple)) for quad in ox.parse(data, GRAPHS[name][0])] == labelled(
        rows
    ) * 2
    graph = rdflib.Graph().parse(data=data, format=GRAPHS[name][1])
    assert len(graph) == count
    assert {t for t in map(from_rdflib, graph.objects()) if not t.is_blank} == {
        o for *_, o in rows if not o.is_blank
    }


@pytest.mark.parametrize("name", [*GRAPHS, *SOLUTIONS, "csv", "spreadsheet"])
def test_lists_are_written_as_arrays_are(name):
    rows = list(itertools.product(NODES[:3], NODES[:1], LITERALS + NODES))
    form = "CONSTRUCT" if name in GRAPHS else "SELECT"
    columns = [
        TermColumn(
            x.kind if isinstance(x.kind, str) else Texts(x.kind.to_pylist()), Texts(x.text.to_pylist())
        )
        for x in map(column, zip(*rows, strict=True))
    ]
    writer = writer_for(format_named(name, form), form, ("s", "p", "o"))
    written = writer.head + writer.rows(TermBatch(columns, len(rows)), 0) + writer.tail(len(rows))
    assert written == document(name, rows, form=form)


def test_turtle_is_abbreviated():
    rows = [(NODES[0], iri(xsd.RDF_TYPE), iri(EX + "C")), (NODES[0], iri(EX + "p"), iri(EX + "x/y"))]
    text = document("ttl", rows, form="DESCRIBE", prefixes=(("ex", EX),)).decode()
    assert text == f"@prefix ex: <{EX}> .\n\nex:a a ex:C ;\n    ex:p <{EX}x/y> .\n"
    many = [(iri(f"{EX}{number}"),) * 3 for number in range(600)]
    data = document("ttl", many, form="DESCRIBE", prefixes=(("ex", EX),))
    assert [tuple(map(from_oxigraph, quad.triple)) for quad in ox.parse(data, ox.RdfFormat.TURTLE)] == many


@sizes
@pytest.mark.parametrize("name", GRAPHS)
def test_named_graphs_are_kept_or_refused(name, copies):
    rows = [(NODES[0], NODES[0], LITERALS[0], graph) for graph in (None, NODES[1], NODES[2])] * copies
    default = document(name, rows[::3], "spog", "CONSTRUCT")
    assert [tuple(map(from_oxigraph, quad)) for quad in ox.parse(default, GRAPHS[name][0])] == rows[::3]
    if name in ("nquads", "jsonld"):
        quads = ox.parse(document(name, rows, "spog", "CONSTRUCT"), GRAPHS[name][0])
        assert [tuple(map(from_oxigraph, quad)) for quad in quads] == labelled(rows)
    else:
        with pytest.raises(DataError, match="named graphs"):
            document(name, rows, "spog", "CONSTRUCT")


@sizes
@pytest.mark.parametrize("text", ["a\x00", "\x1b[0m", "\uffff"])
def test_characters_that_only_xml_lacks(text, copies):
    rows = [(NODES[0], NODES[0], literal(text))] * copies
    for name in ("json", "tsv"):
        assert [row["o"].value for row in ox.parse_query_results(document(name, rows), SOLUTIONS[name])] == [
            text
        ] * copies
    for form in ("SELECT", "CONSTRUCT"):
        with pytest.raises(DataError, match=r"U\+...., which XML"):
            document("xml", rows, form=form)


@sizes
@pytest.mark.parametrize("name", ["turtle", "ntriples", "jsonld"])
def test_an_ill_formed_iri_is_refused(name, copies):
    with pytest.raises(DataError, match=r"U\+0020"):
        document(name, [(iri(EX + "a b"), NODES[0], NODES[0])] * copies, form="CONSTRUCT", plain=True)


@pytest.mark.parametrize("predicate", [EX + "123", EX, xsd.RDF + "li"])
def test_a_predicate_without_an_xml_name_is_refused(predicate):
    with pytest.raises(DataError, match="no element name"):
        document("rdfxml", [(NODES[0], iri(predicate), NODES[0])], form="CONSTRUCT")


def test_the_table_is_aligned_and_harmless():
    rows = [(NODES[0], literal("\x1b[2J\n\u202e")), (literal("葉篤正"), None), (NODES[2], tagged("a", "en"))]
    assert document("table", rows, "xy", prefixes=(("ex", EX),)).decode().splitlines() == [
        "x         y",
        "--------  ---------------",
        "ex:a      \\x1b[2J\\n\\u202e",
        "葉篤正",
        "_:ba_20b  a@en",
        "(3 rows)",
    ]
    assert document("table", [], "x") == b"x\n-\n(0 rows)\n"


def test_format_names():
    assert [format_named(name, "CONSTRUCT").name for name in ("N-Triples", "json", "RDF/XML")] == [
        "ntriples",
        "jsonld",
        "rdfxml",
    ]
    with pytest.raises(QueryError, match="did you mean 'json'"):
        format_named("jsno", "SELECT")


async def test_a_failure_leaves_the_document_open():
    async def batches():
        yield TermBatch([], 1)
        raise SourceError("a", "gone")

    output = io.BytesIO()
    with pytest.raises(SourceError):
        await write(writer_for(format_named("json", "SELECT"), "SELECT", ()), batches(), output.write)
    assert output.getvalue().endswith(b"[\n{}")

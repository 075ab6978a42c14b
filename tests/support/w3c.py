"""The W3C SPARQL test suites: their manifests and expected results.

    @pytest.mark.parametrize("case", w3c.evaluation_cases(), ids=str)
    def test_evaluation(case):
        case.check(w3c.Table(variables, rows))    # or a bool, or a set of triples

Terms are the mediator's own, with their lexical forms as written.
"""

import csv
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlparse
from urllib.request import url2pathname

import pyoxigraph as ox

from mediator.sparql.algebra import Variable
from mediator.sparql.parser import parse
from mediator.terms.term import BLANK, Term, iri, literal
from mediator.terms.vocabulary import RDF, RDF_TYPE, RDFS
from tests.support.answers import Table, as_csv, difference, from_oxigraph, term
from tests.support.data import unpacked

MF = "http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#"
QT = "http://www.w3.org/2001/sw/DataAccess/tests/test-query#"
RS = "http://www.w3.org/2001/sw/DataAccess/tests/result-set#"
UT = "http://www.w3.org/2009/sparql/tests/test-update#"
SD = "http://www.w3.org/ns/sparql-service-description#"
HT = "http://www.w3.org/2011/http#"
CNT = "http://www.w3.org/2011/content#"

_NOT_PLAIN_EVALUATION = ("csv-tsv-res", "json-res", "service", "entailment")


class Exchange(NamedTuple):
    """One request of a protocol test, and what its response must be."""

    method: str
    target: str
    """The path, which starts with /sparql/, and the query string."""
    headers: dict[str, str]
    body: bytes | None
    statuses: set[int]
    """The first digits of the statuses allowed."""
    format: str | None
    """One of boolean, tabular and RDF."""
    boolean: bool | None


@dataclass(frozen=True)
class Case:
    name: str
    """Such as sparql11/aggregates/agg01."""
    type: str
    """The manifest's class, such as QueryEvaluationTest."""
    query: Path | None = None
    data: tuple[Path, ...] = ()
    """The files of the default graph."""
    graphs: dict[str, Path] = field(default_factory=dict)
    """The named graphs, among them those that the query's FROM and FROM NAMED ask for."""
    services: dict[str, tuple[Path, ...]] = field(default_factory=dict)
    """The data of each endpoint that the query calls."""
    result: Path | None = None
    lax: bool = False
    regimes: tuple[str, ...] = ()
    exchanges: tuple[Exchange, ...] = ()

    def __str__(self):
        return self.name

    @property
    def folder(self):
        return self.name.split("/")[1]

    @property
    def text(self):
        return self.query.read_bytes().decode()

    @property
    def base(self):
        return self.query.as_uri()

    def quads(self):
        """The data, as pyoxigraph's quads."""
        files = [(ox.DefaultGraph(), path) for path in self.data]
        files += [(ox.NamedNode(name), path) for name, path in self.graphs.items()]
        return [ox.Quad(*quad.triple, graph) for graph, path in files for quad in read_rdf(path)]

    def expected(self):
        return read_result(self.result)

    def difference(self, actual):
        """How an answer differs from the expected one, or None."""
        select = parse(self.text, self.base).select
        keys = [key.expression for key in select.order]
        # Rows that tie may come in any order, which can be judged only where the keys are shown.
        shown = keys if all(key in select.variables for key in keys) else select.variables
        order = [key.name for key in shown if isinstance(key, Variable)]
        if self.result.suffix == ".csv":
            actual = as_csv(actual)
        return difference(actual, self.expected(), order=order, lax=self.lax)

    def check(self, actual):
        found = self.difference(actual)
        assert found is None, f"{self.name}: {found}"


def syntax_cases(positive):
    return _of_type(("Positive" if positive else "Negative") + "SyntaxTest")


def update_syntax_cases():
    return _of_type("PositiveUpdateSyntaxTest", "NegativeUpdateSyntaxTest")


def evaluation_cases():
    return [case for case in _of_type("QueryEvaluationTest") if case.folder not in _NOT_PLAIN_EVALUATION]


def result_format_cases():
    """The suffix of `result` names the format to ask for."""
    return _in_folder("csv-tsv-res", "json-res")


def federation_cases():
    return _in_folder("service")


def entailment_cases():
    return _in_folder("entailment")


def protocol_cases():
    return _of_type("ProtocolTest")


def _of_type(*types):
    return [case for case in cases() if case.type.removesuffix("11") in types]


def _in_folder(*folders):
    return [case for case in cases() if case.folder in folders]


@cache
def cases():
    """Every entry of every manifest."""
    found = []
    for suite in ("sparql10", "sparql11"):
        for path in sorted((unpacked(f"w3c-sparql/{suite}.tar.gz") / suite).glob("*/manifest.ttl")):
            manifest = _Graph(read_graph(path))
            entries = manifest.members(manifest.one(manifest.instance(MF + "Manifest"), MF + "entries"))
            found += [_case(manifest, entry, f"{suite}/{path.parent.name}") for entry in entries]
    return found


def _case(manifest, entry, folder):
    name = f"{folder}/{entry.text.rpartition('#')[2]}"
    kind = manifest.one(entry, RDF_TYPE).text.removeprefix(MF)
    action = manifest.one(entry, MF + "action")
    if action is None:
        return Case(name, kind)
    if action.is_iri:
        return Case(name, kind, _path(action))
    if kind == "ProtocolTest":
        graphs = {
            manifest.one(graph, RDFS + "label").text: _path(manifest.one(graph, UT + "graph"))
            for graph in manifest.all(entry, UT + "graphData")
        }
        requests = manifest.members(manifest.one(action, HT + "requests"))
        return Case(name, kind, graphs=graphs, exchanges=tuple(_exchange(manifest, r) for r in requests))

    def files(node):
        return tuple(sorted(map(_path, manifest.all(node, QT + "data"))))

    query = _path(manifest.one(action, QT + "query"))
    graphs = manifest.all(action, QT + "graphData")
    if dataset := parse(query.read_text(encoding="utf-8"), query.as_uri()).dataset:
        graphs = [*graphs, *map(iri, dataset.default + dataset.named)]
    regimes = manifest.one(action, SD + "entailmentRegime")
    return Case(
        name,
        kind,
        query,
        files(action),
        {graph.text: _path(graph) for graph in sorted(graphs)},
        {manifest.one(s, QT + "endpoint").text: files(s) for s in manifest.all(action, QT + "serviceData")},
        _path(manifest.one(entry, MF + "result")),
        manifest.one(entry, MF + "resultCardinality") == iri(MF + "LaxCardinality"),
        tuple(regime.text for regime in manifest.members(regimes) or [regimes] if regime),
    )


def _exchange(manifest, request):
    def text(node, predicate):
        value = manifest.one(node, predicate)
        return value and value.text

    body, response = manifest.one(request, HT + "body"), manifest.one(request, HT + "resp")
    headers = manifest.members(manifest.one(request, HT + "headers"))
    boolean = text(response, MF + "expectedBoolean")
    return Exchange(
        text(request, HT + "methodName"),
        text(request, HT + "absolutePath"),
        {text(header, HT + "fieldName"): text(header, HT + "fieldValue") for header in headers},
        body and text(body, CNT + "chars").encode(text(body, CNT + "characterEncoding")),
        {int(status.text[-3]) for status in manifest.all(response, MF + "expectedStatus")},
        text(response, MF + "expectedFormat"),
        boolean and boolean == "true",
    )


def _path(file):
    return Path(url2pathname(urlparse(file.text).path))


def read_rdf(path):
    return ox.parse(path=path, base_iri=path.as_uri(), rename_blank_nodes=True)


def read_graph(path):
    return {tuple(map(term, quad.triple)) for quad in read_rdf(path)}


def read_result(path):
    """A `Table`, a bool, or a set of triples."""
    if path.suffix == ".csv":
        with path.open(encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file)
        return Table(tuple(header), [tuple(map(_csv_cell, row)) for row in rows])
    if path.suffix in (".srx", ".srj", ".tsv"):
        return from_oxigraph(ox.parse_query_results(path=path))
    triples = read_graph(path)
    graph = _Graph(triples)
    result_set = graph.instance(RS + "ResultSet")
    return _result_set(graph, result_set) if result_set else triples


def _csv_cell(text):
    return Term(BLANK, text[2:]) if text.startswith("_:") else literal(text)


def _result_set(graph, result_set):
    if boolean := graph.one(result_set, RS + "boolean"):
        return boolean.text == "true"
    variables = tuple(sorted(name.text for name in graph.all(result_set, RS + "resultVariable")))
    solutions = graph.all(result_set, RS + "solution")
    rows = []
    for solution in sorted(solutions, key=lambda s: [int(i.text) for i in graph.all(s, RS + "index")]):
        bindings = graph.all(solution, RS + "binding")
        values = {graph.one(b, RS + "variable").text: graph.one(b, RS + "value") for b in bindings}
        rows.append(tuple(map(values.get, variables)))
    return Table(variables, rows)


class _Graph:
    def __init__(self, triples):
        self._objects = defaultdict(list)
        for subject, predicate, value in triples:
            self._objects[subject, predicate.text].append(value)

    def all(self, subject, predicate):
        return self._objects.get((subject, predicate), [])

    def one(self, subject, predicate):
        return min(self.all(subject, predicate), default=None)

    def instance(self, of):
        return next(
            (s for (s, p), types in self._objects.items() if p == RDF_TYPE and iri(of) in types), None
        )

    def members(self, cell):
        found = []
        while member := self.one(cell, RDF + "first"):
            found.append(member)
            cell = self.one(cell, RDF + "rest")
        return found

"""Answers in one form, whoever gave them, and their comparison.

Cells are compared by value, without datatype or language, because CSV, Trino and the drivers have none.
"""

import csv
import io
import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import pyoxigraph as ox

from benchmarks.queries import CSV, TRIPLES, XML, Native

WHOLE_ROWS = 20_000
"""Of a longer answer, all the IRIs are compared, and the literals of one row in `SAMPLE`."""
SAMPLE = 64
TOLERANCE = 1e-5
"""Between numbers that are not both whole: some queries compute in single precision."""

Row = tuple[str | float, ...]

_NUMBER = re.compile(r"[-+]?(0|[1-9]\d*)?(\.\d*|(?<=\d))([eE][-+]?\d{1,2})?")
_ZERO_FRACTION = re.compile(r"(?<=T\d\d:\d\d:\d\d)\.0+\b")
_BINDINGS = re.compile(r'"bindings"\s*:\s*\[\s*')
_SEPARATOR = re.compile(r"[\s,]*")


@dataclass(frozen=True)
class Answer:
    variables: tuple[str, ...]
    count: int
    checksum: int
    rows: list[Row]


def from_document(body: bytes, media_type: str) -> Answer:
    if media_type == TRIPLES:
        quads = ox.parse(body, ox.RdfFormat.N_TRIPLES, lenient=True)
        return _summary("spo", {tuple(map(_text, quad.triple)) for quad in quads})
    if media_type == CSV:
        lines = csv.reader(io.TextIOWrapper(io.BytesIO(body), "utf-8", newline=""))
        return _summary(next(lines), lines)
    if media_type == XML:
        solutions = ox.parse_query_results(body, ox.QueryResultsFormat.XML)
        assert isinstance(solutions, ox.QuerySolutions)
        names = [variable.value for variable in solutions.variables]
        return _summary(names, (list(map(_text, solution)) for solution in solutions))
    return _from_json(body.decode())


def from_records(records: Iterable[Any], native: Native) -> Answer | None:
    """From a driver's tuples or documents."""
    if not (columns := native.columns):
        return None

    def cells(record: Any) -> list[str]:
        values = map(record.get, columns) if isinstance(record, dict) else record
        return [
            "" if value is None else template.format(value.isoformat() if type(value) is datetime else value)
            for template, value in zip(columns.values(), values, strict=True)
        ]

    return _summary(list(columns), map(cells, records))


def _text(term: Any) -> str:
    return "" if term is None else "_:" if isinstance(term, ox.BlankNode) else term.value


def _from_json(text: str) -> Answer:
    """Decodes a row at a time: a million rows at once take gigabytes."""
    if not (start := _BINDINGS.search(text)):
        return _summary(["boolean"], [[json.dumps(json.loads(text)["boolean"])]])
    names = json.loads(text[: start.end()] + "]}}")["head"]["vars"]

    def bindings(at: int) -> Iterator[Mapping[str, Mapping[str, str]]]:
        decode = json.JSONDecoder().raw_decode
        while text[at : at + 1] != "]":
            binding, at = decode(text, at)
            at = _SEPARATOR.match(text, at).end()  # type: ignore[union-attr]
            yield binding

    def cell(term: Mapping[str, str] | None) -> str:
        return "" if not term else "_:" if term["type"] == "bnode" else term["value"]

    return _summary(names, ([cell(row.get(name)) for name in names] for row in bindings(start.end())))


def _summary(variables: Sequence[str], rows: Iterable[Sequence[str]]) -> Answer:
    order = sorted(range(len(variables)), key=variables.__getitem__)
    whole, sample = [], []
    count = checksum = 0
    for count, row in enumerate(rows, 1):
        iris = hash(tuple([cell for n in order if (cell := row[n])[:4] == "http"]))
        checksum += iris
        if count <= WHOLE_ROWS:
            whole.append(row)
        if iris % SAMPLE == 0 or iris == hash(()):
            sample.append(row)
    kept = [tuple(_value(row[n]) for n in order) for row in (whole if count <= WHOLE_ROWS else sample)]
    return Answer(tuple(sorted(variables)), count, checksum, kept)


def _value(text: str) -> str | float:
    if text in ("true", "false"):
        return float(text == "true")
    if _NUMBER.fullmatch(text) and text.strip("+-.eE"):
        return float(text)
    return _ZERO_FRACTION.sub("", text)


def difference(ours: Answer, theirs: Answer, sparql: str) -> str | None:
    """How two answers differ as bags of rows. Where a slice cuts through ties, any of them is right."""
    if ours.variables != theirs.variables:
        return f"the variables are {ours.variables} here and {theirs.variables} there"
    if ours.count != theirs.count:
        return f"{ours.count:,} rows here and {theirs.count:,} there"
    left, right = ours.rows, theirs.rows
    modifiers = sparql.rpartition("}")[2]
    if not re.search(r"\b(LIMIT|OFFSET)\b", modifiers, re.IGNORECASE):
        return _unmatched(left, right) or (None if ours.checksum == theirs.checksum else "some IRIs differ")
    ordering = re.search(r"ORDER\s+BY(.*)", modifiers, re.IGNORECASE | re.DOTALL)
    named = re.findall(r"\?(\w+)", ordering[1] if ordering else "")
    keys = [n for n, name in enumerate(ours.variables) if name in named]

    def without_ties(rows: list[Row]) -> list[Row]:
        ranks = [tuple(row[n] for n in keys) for row in rows]
        cuts = ranks[-1:] + (ranks[:1] if "OFFSET" in modifiers.upper() else [])
        return [rank if rank in cuts else row for rank, row in zip(ranks, rows, strict=True)]

    return _unmatched(left, right) and _unmatched(without_ties(left), without_ties(right))


def _unmatched(ours: list[Row], theirs: list[Row]) -> str | None:
    def rest(rows: list[Row], others: list[Row]) -> list[Row]:
        def texts_first(row: Row) -> tuple[list[str], list[float]]:
            texts = [cell if isinstance(cell, str) else "\0" for cell in row]
            return texts, [cell for cell in row if isinstance(cell, float)]

        return sorted((Counter(rows) - Counter(others)).elements(), key=texts_first)

    if len(ours) != len(theirs):
        return "some IRIs differ"
    for left, right in zip(rest(ours, theirs), rest(theirs, ours), strict=True):
        if len(left) != len(right) or not all(map(_close, left, right)):
            return f"{left} here and {right} there"
    return None


def _close(left: str | float, right: str | float) -> bool:
    if isinstance(left, str) or isinstance(right, str) or (left.is_integer() and right.is_integer()):
        return left == right
    return math.isclose(left, right, rel_tol=TOLERANCE)

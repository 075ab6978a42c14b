"""Reads a file of questions with their right answers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

from mediator import Mediator
from mediator.config.document import Setting, read_document
from mediator.errors import QueryError, QuerySyntaxError
from mediator.sparql import algebra
from mediator.sparql.parser import parse
from mediator.sparql.tree import Part, children
from mediator.sparql.writer import write_query
from mediator.terms.term import Term
from nl_frontend.classify import TYPES
from nl_frontend.evaluate.gold import Gold

VERSION = 1
_TRUTHS = ("query", "answer", "unanswerable")
_EXPECTED_TYPE = "expected list, count or boolean"
_MOST_TIES = 10_000
_VOCABULARY_OF_RDF = ("http://www.w3.org/1999/02/22-rdf-syntax-ns#", "http://www.w3.org/2000/01/rdf-schema#")


@dataclass(frozen=True)
class Case:
    question: str
    golds: tuple[Gold | bool, ...]
    """Any of them is right. With none, the question should be declined."""
    type: str
    concepts: int | None = None
    """How many classes and properties it is about."""
    language: str | None = None
    query: str | None = None
    """What gave the first gold."""


def unanswerable(question: str) -> Case:
    return Case(question, (), "unanswerable")


def read_cases(file: Path, mediator: Mediator) -> list[Case]:
    """Runs the file's queries, so that a fault in any of them is found before a question is asked."""
    document = read_document(file)
    entries = document.table()
    if (version := entries.pop("version", None)) and version.of_type(int) != VERSION:
        version.fail(f"this release reads version {VERSION}")
    prefixes = entries.pop("prefixes").of_type(str) + "\n" if "prefixes" in entries else ""
    if not entries:
        document.fail('there is no question; start each with a line like ["How many patients are there?"]')
    return [_case(entry, prefixes, mediator) for entry in entries.values()]


def _case(entry: Setting, prefixes: str, mediator: Mediator) -> Case:
    fields = entry.table((*_TRUTHS, "type", "concepts", "language"))
    if len(fields.keys() & _TRUTHS) != 1:
        entry.fail("give exactly one of query, answer and unanswerable")
    if "query" in fields:
        queries = fields["query"].items() or entry.fail("the list of queries is empty")
        first, *others = (_from_query(entry.name, query, prefixes, mediator) for query in queries)
        case = replace(first, golds=tuple(each.golds[0] for each in (first, *others)))
    elif "answer" in fields:
        case = _from_answer(entry.name, fields["answer"])
    elif fields["unanswerable"].of_type(bool):
        case = unanswerable(entry.name)
    else:
        entry.fail("give its query or its answer")
    if kind := fields.get("type"):
        case = replace(case, type=kind.value) if kind.value in TYPES else kind.fail(_EXPECTED_TYPE)
    if concepts := fields.get("concepts"):
        case = replace(case, concepts=concepts.count())
    return replace(case, language=fields["language"].of_type(str)) if "language" in fields else case


def _from_query(question: str, setting: Setting, prefixes: str, mediator: Mediator) -> Case:
    text = prefixes + setting.of_type(str)
    try:
        query = parse(text, mediator.config.base)
        if query.form not in ("SELECT", "ASK"):
            setting.fail("expected a SELECT or ASK query")
        gold = bool(mediator.query(text)) if query.form == "ASK" else _rows(query, mediator)
    except QuerySyntaxError as error:
        line = error.line - prefixes.count("\n")
        place = f"its line {line}" if line > 0 else f"line {error.line} of the prefixes"
        setting.fail(f"{place},{str(error).partition(',')[2]}")
    except QueryError as error:
        setting.fail(str(error))
    kind = "boolean" if query.form == "ASK" else "count" if _is_count(query.select) else "list"
    return Case(question, (gold,), kind, len(set(_concepts(query.select))), query=text)


def _rows(query: algebra.Query, mediator: Mediator) -> Gold:
    """Also asks for the sort keys and for rows past the limit, which show the ties."""
    select, pattern = query.select, query.select.pattern
    keys = [algebra.Variable(f"sort__key{number}") for number in range(len(select.order))]
    for variable, key in zip(keys, select.order, strict=True):
        pattern = algebra.Extend(pattern, variable, key.expression)
    limit = select.limit if isinstance(select.limit, int) and not select.offset else None
    widened = replace(select, pattern=pattern, variables=(*select.variables, *keys))
    if limit is not None:
        widened = replace(widened, limit=limit + _MOST_TIES)
    rows = mediator.query(write_query(replace(query, select=widened))).terms()
    return Gold.of([variable.name for variable in select.variables], rows, limit, select.distinct)


def _is_count(select: algebra.Select) -> bool:
    match select.variables, select.pattern:
        case (_,), algebra.Extend(algebra.Group(keys=(), aggregates=((_, aggregate),))):
            return aggregate.function == "COUNT"
    return False


def _concepts(part: Part) -> Iterator[Term]:
    """The classes and properties that a query names. A label or `rdf:type` is no concept of its own."""
    if isinstance(part, algebra.Triple):
        is_typing = isinstance(part.predicate, Term) and part.predicate.text == _VOCABULARY_OF_RDF[0] + "type"
        named = list(_terms(part.object if is_typing else part.predicate))
        yield from (term for term in named if not term.text.startswith(_VOCABULARY_OF_RDF))
    else:
        for child in children(part):
            yield from _concepts(child)


def _terms(part: Part) -> Iterator[Term]:
    if isinstance(part, Term):
        yield part
    for child in children(part):
        yield from _terms(child)


def _from_answer(question: str, setting: Setting) -> Case:
    answer = setting.value
    if isinstance(answer, bool):
        return Case(question, (answer,), "boolean")
    listed = answer if isinstance(answer, list) else [answer]
    rows = [row if isinstance(row, list) else [row] for row in listed]
    cells = [value for row in rows for value in row]
    if len(set(map(len, rows))) > 1 or not all(rows) or any(isinstance(each, list | dict) for each in cells):
        setting.fail("expected a value, a list of values, or a list of rows that are equally long")
    gold = Gold.of([str(place) for place in range(len(rows[0]) if rows else 0)], rows)
    exponents = [Decimal(repr(each)).as_tuple().exponent for each in cells if isinstance(each, float)]
    places = max((-exponent for exponent in exponents if isinstance(exponent, int)), default=None)
    kind = "count" if isinstance(answer, int) else "list"
    return Case(question, (replace(gold, places=None if places is None else max(places, 0)),), kind)

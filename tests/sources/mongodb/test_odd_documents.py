"""Seeded queries over documents like the sampled ones, and again once odd ones have been written.

For a long run: MEDIATOR_SEEDS=50 pytest tests/sources/mongodb/test_odd_documents.py
"""

import math
import os
from datetime import datetime
from decimal import Decimal
from random import Random
from urllib.parse import quote
from uuid import UUID

import pyoxigraph as ox
import pytest
from bson import Binary, Decimal128, Int64, ObjectId, Regex

from mediator.sparql.functions import sort_key
from mediator.sparql.parser import parse
from mediator.terms.term import Term
from tests.differential.worlds import EX, XSD
from tests.sources.mongodb.support import mapped, triples_map
from tests.sparql import naive
from tests.support.answers import by_value, difference
from tests.support.engines import ask
from tests.support.given import PROLOGUE

HEX = "00000000000000000000000a"
DOUBLES = {
    0.1: "1.0E-1",
    2.5: "2.5E0",
    7.0: "7.0E0",
    -1.5: "-1.5E0",
    19.99: "1.999E1",
    0.0: "0.0E0",
    2.0**53: "9.007199254740992E15",
    math.inf: "INF",
}
DATES = [datetime(2020, 2, 29, 23, 30), datetime(2021, 1, 1, 0, 0, 1, 500000), datetime(1969, 12, 31, 12)]
USUAL = {
    "n": [0, 1, 2, 7, -4, Int64(10)],
    "x": [0.1, 2.5, 7.0, -1.5, 19.99, 0.0],
    "either": [1, 7, 7.0, 2.5, 0.1],
    "price": [Decimal128(x) for x in ("0.10", "7", "19.99", "-1.5", "7.00")],
    "word": ["a", "A", "ab", "b", "7", "$a", "a.b"],
    "numeral": ["7", "07", "-4", "10"],
    "day": ["2020-02-29", "2021-01-01", "1999-12-31"],
    "stamp": ["2020-02-29T23:30:00Z", "2021-01-01T00:00:01.5Z"],
    "at": DATES,
    "flag": [True, False],
    "oid": [ObjectId(HEX), ObjectId("f" * 24)],
    "tags": [[], ["a"], ["a", "b", "a"], ["b", "7"]],
    "scores": [[1, 10], [7], [2, 2]],
    "ref": [1, 2, 3, 9],
    "code": ["1", "2", "07"],
}
ODD = [
    *(value for values in USUAL.values() for value in values),
    *DOUBLES,
    *(2**53 + 1, 2**63 - 1, math.nan, Decimal128("NaN"), Decimal128("0.10000000000000001")),
    *("", "é", "7.0E0", "+7", "2.5", "true", HEX, "2020-02-30", "12020-01-01", "2020-02-29+14:00", "a\n"),
    *(b"\x10", Binary.from_uuid(UUID(int=7)), Regex("a"), {"rate": 7}, None),
    *([7, 7.0, "7"], [None, 2], [[7]], [{"rate": 1}, {"rate": [2, 7]}], ["a", 1], [1, 2, 9]),
]
REFERENCES = [*USUAL, "inner.rate"]
DATATYPES = {
    "double": "n x either price numeral",
    "decimal": "x either price",
    "integer": "numeral scores",
    "int": "n",
    "string": "n either oid",
    "date": "day at",
    "dateTime": "stamp at",
    "boolean": "flag",
}
LABELLED = [f"{name}^^{datatype}" for datatype, names in DATATYPES.items() for name in names.split()]
PROPERTIES = {x.replace("^^", "_").replace(".", "_"): x for x in (*REFERENCES, *LABELLED)}
CONSTANTS = {
    "number": ["7", "7.0", "7e0", "0.1", "1e-1", "19.99", "2.5", "0", "-4", f"{2**53 + 1}", f"{2**53}e0"],
    "string": [f"'{x}'" for x in ("a", "ab", "7", "$a", "", ".", "7.0E0", HEX, "true")],
    "date": [f"'{x}'^^xsd:date" for x in ("2020-02-29", "2021-01-01", "2020-02-29Z", "1969-12-31")],
    "dateTime": [
        f"'{x}'^^xsd:dateTime"
        for x in (
            "2020-02-29T23:30:00Z",
            "2020-03-01T09:00:00",
            "2021-01-01T00:00:01.5001Z",
            "2020-06-01T00:00:00",
        )
    ],
    "boolean": ["true", "false"],
}


def _family(name):
    stored, _, label = PROPERTIES[name].partition("^^")
    families = {"at": "dateTime", "flag": "boolean"} | dict.fromkeys(
        ["word", "numeral", "day", "stamp", "oid", "tags", "code"], "string"
    )
    return label if label in CONSTANTS else "number" if label else families.get(stored, "number")


def _literal(value, label):
    match value:
        case Decimal128() if value.to_decimal().is_nan():
            datatype, text = "double", "NaN"
        case Decimal128():
            datatype, text = "decimal", f"{value.to_decimal().normalize():f}"
        case float() if label in ("decimal", "integer", "int") and math.isfinite(value):
            datatype, text = "decimal", f"{Decimal(repr(value)).normalize():f}"
        case float():
            datatype, text = "double", DOUBLES.get(value, "NaN")
        case bool():
            datatype, text = "boolean", str(value).lower()
        case int() | str() | ObjectId():
            datatype, text = "integer" if isinstance(value, int) else "string", str(value)
        case datetime():
            datatype, text = "dateTime", value.isoformat().replace(".500000", ".5") + "Z"
            text = text[:10] if label == "date" else text
        case Binary():
            datatype, text = "string", str(value.as_uuid())
        case bytes():
            datatype, text = "hexBinary", value.hex().upper()
        case _:
            return None
    text = {"1": "true", "0": "false"}.get(text, text) if label == "boolean" else text
    return ox.Literal(text, datatype=ox.NamedNode(XSD + (label or datatype)))


def _literals(document, reference):
    path, _, label = reference.partition("^^")
    values = [document]
    for name in path.split("."):
        found = [x[name] for x in values if isinstance(x, dict) and name in x]
        values = [element for x in found for element in (x if isinstance(x, list) else [x])]
    return [literal for value in values if (literal := _literal(value, label)) is not None]


def _nodes(document, reference):
    return [
        ox.NamedNode(f"{EX}t/{quote(x.value, safe='é')}".replace("%C3%A9", "é"))
        for x in _literals(document, reference)
    ]


def _quads(documents):
    return {
        ox.Quad(subject, ox.NamedNode(EX + name), term)
        for document in documents
        for name, terms in (
            *((name, _literals(document, reference)) for name, reference in PROPERTIES.items()),
            *((f"to_{name}", _nodes(document, name)) for name in ("ref", "code", "scores")),
        )
        for subject in _nodes(document, "id")
        for term in terms
    }


def _document(random, number, oddness):
    def value(name):
        return random.choice(ODD if random.random() < oddness else USUAL[name])

    document = {name: value(name) for name in USUAL if random.random() < 0.85}
    return {
        "id": number,
        "inner": random.choice(ODD) if random.random() < oddness else {"rate": value("n")},
    } | document


def _query(random, names, constants):
    choice = random.choice
    p, q = choice(names), choice(sorted(PROPERTIES))
    family = _family(p) if random.random() < 0.9 else choice(sorted(CONSTANTS))
    alike = choice([name for name in PROPERTIES if _family(name) == family])

    def constant(of=family):
        return constants.choice(CONSTANTS[of])

    def compared():
        return choice(["=", "!=", "<", "<=", ">", ">="])

    values = {
        "number": [
            "?v + 1",
            "?v * ?w",
            "?v / 2",
            "?v - 0.5",
            "ABS(?v)",
            "xsd:double(?v)",
            "?w / ?v",
            "xsd:double(STR(?v))",
            "xsd:decimal(STR(?v))",
        ],
        "string": ["STRLEN(?v)", "LCASE(?v)", "SUBSTR(?v, 2)", "CONCAT(STR(?v), '-')", "xsd:integer(?v)"],
        "boolean": ["!?v"],
    }.get(family, ["YEAR(?v)", "MONTH(?v)"])
    value = choice(["?v"] * len(values) + values + ["STR(?v)", "COALESCE(?w, ?v)"])
    tests = [f"?v {compared()} {constant()}"] * 4 + [
        f"?v > {constant()} && ?v <= {constant()}",
        f"!(?v < {constant()})",
        f"?v {compared()} ?w",
        f"?v = {constant()} || ?w > {constant()}",
        f"?v {choice(['', 'NOT'])} IN ({', '.join(constant() for _ in range(5))})",
        f"sameTerm(?v, {choice([constant(), '?w'])})",
        f"{value} {compared()} {constant('number')}",
        f"STR(?v) {compared()} {constant('string')}",
        f"{choice(['CONTAINS', 'STRSTARTS', 'STRENDS'])}({choice(['?v', 'STR(?v)'])}, {constant('string')})",
        f"REGEX(?v, '{choice(['^a', 'a$', '^.$', 'a.*b?', '^A'])}', '{choice(['', 'i'])}')",
        "?v",
        "!BOUND(?w)",
    ]
    test, link = choice(tests), choice(["to_ref", "to_code", "to_scores"])
    summary = f"{choice(['SUM', 'AVG', 'MIN', 'MAX', 'COUNT'])}({value})"
    summary = choice([summary, summary, summary, "COUNT(DISTINCT ?v)", "COUNT(*)"])
    where = choice(
        [f"?s :{p} ?v ."] * 3
        + [f"?s :{p} ?v FILTER({test})"] * 3
        + [
            f"?s :{p} ?v, {constant()} .",
            f"?s :{link} ?o . ?o :{p} ?v .",
            f"?s :{p} ?v . ?o :{alike} ?v .",
            f"?s :{q} ?z OPTIONAL {{ ?s :{link} ?o . ?o :{p} ?v FILTER({test}) }}",
            f"?s :{p} ?v; :{link} ?o FILTER {choice(['', 'NOT'])} EXISTS {{ ?o :{alike} ?v }}",
            f"{{ ?s :{p} ?v }} UNION {{ ?s :{alike} ?v }}",
        ]
    )
    if "?w" in where + value:
        where = choice([f"?s :{alike} ?w . {where}", f"{where} OPTIONAL {{ ?s :{alike} ?w }}"])
    direction, limit = choice(["ASC", "DESC"]), constants.randint(1, 4)
    return choice(
        [f"SELECT * {{ {where} }}"] * 3
        + [
            f"SELECT DISTINCT ?v {{ {where} }}",
            f"SELECT ({summary} AS ?r) {{ {where} }}",
            f"SELECT ?k ({summary} AS ?r) {{ ?s :{q} ?k . {where} }} GROUP BY ?k",
            f"SELECT ?v (COUNT(*) AS ?r) {{ {where} }} GROUP BY ?v HAVING (COUNT(*) > 1)",
            f"SELECT ?v {{ {where} }} ORDER BY {direction}(?v) LIMIT {limit}",
            f"SELECT ?s {{ {where} }} ORDER BY {direction}({value}) ?s LIMIT {limit} OFFSET 1",
            f"SELECT (COUNT(*) AS ?r) {{ SELECT * {{ {where} }} LIMIT {limit} }}",
            f"ASK {{ {where} }}",
        ]
    )


def _rounded(term):
    """Doubles are summed in any order."""
    is_double = term and term.kind == XSD + "double" and by_value(term) != term
    return Term(term.kind, f"{float(term.text) + 0.0:.9e}") if is_double else term


def _ranked(term):
    """Which of several equal values is the least is not defined."""
    return term and Term("", sort_key(term).hex())


async def _compare(engine, text, quads):
    picks = any(word in text for word in ("MIN(", "MAX(", "ORDER BY"))
    normalise = (
        _ranked if picks else _rounded if any(x in text for x in ("SUM(", "AVG(")) else lambda term: term
    )
    expected = naive.answer(parse(PROLOGUE + text), quads)
    order = expected.variables if "ORDER BY" in text else ()
    found = difference(await ask(engine, PROLOGUE + text), expected, order, normalise=normalise)
    return found and f"{text}\n{found}\n{await engine.explain(PROLOGUE + text, analyze=True)}"


@pytest.mark.parametrize("seed", range(int(os.environ.get("MEDIATOR_SEEDS", 2))))
async def test_answers_are_exact_whatever_is_written_later(tmp_path, url, db, seed):
    random = Random(seed)
    documents = [_document(random, number, 0) for number in range(8)]
    db.t.insert_many(documents)
    db.t.create_index("id", unique=True)
    for name in random.sample(REFERENCES, 8):
        db.t.create_index(name)
    links = {f"to_{name}": f"t/{{{name}}}" for name in ("ref", "code", "scores")}
    shapes = [random.random() for _ in range(60)]
    async with mapped(tmp_path, url, triples_map("t", "t/{id}", **PROPERTIES, **links)) as ask_it:
        for turn, oddness in enumerate((0, 0.1, 0.6)):
            if oddness:
                documents += (
                    later := [_document(random, 10 * turn + number, oddness) for number in range(3)]
                )
                db.t.insert_many(later)
            quads = _quads(documents)
            for shape in shapes:
                ask_it.engine.sources["documents"]._fetcher._commands.clear()
                text = _query(Random(shape), sorted(PROPERTIES), random)
                assert not (found := await _compare(ask_it.engine, text, quads)), found

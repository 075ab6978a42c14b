"""The manifest reader and the comparison, on which the conformance tests rest."""

import pytest

from mediator.terms.term import BLANK, Term, iri, literal
from mediator.terms.vocabulary import DECIMAL, DOUBLE, INTEGER
from tests.support import w3c
from tests.support.answers import Table, difference


def table(*rows):
    def cell(text):
        return Term(BLANK, text) if text.islower() else literal(text)

    return Table(tuple("xyz"[: len(rows[0])]), [tuple(map(cell, row)) for row in rows])


def test_every_entry_is_found():
    assert len(w3c.syntax_cases(positive=True)) == 149 + 63 + 3
    assert len(w3c.syntax_cases(positive=False)) == 50 + 40
    assert len(w3c.update_syntax_cases()) == 42 + 13
    assert len(w3c.evaluation_cases()) == 283 + 225
    assert len(w3c.result_format_cases()) == 10
    assert len(w3c.entailment_cases()) == 70
    assert [bool(case.services) for case in w3c.federation_cases()].count(True) == 6
    assert sum(len(case.exchanges) for case in w3c.protocol_cases()) == 39
    assert len({case.name for case in w3c.cases()}) == len(w3c.cases())


def test_every_expected_result_is_read_and_equals_itself():
    for case in w3c.evaluation_cases() + w3c.result_format_cases() + w3c.federation_cases():
        case.check(case.expected())


def test_lexical_forms_are_kept():
    by_name = {case.name: case for case in w3c.cases()}
    assert literal("1.0e6", DOUBLE) in by_name["sparql11/csv-tsv-res/tsv03"].expected().rows[5]
    assert (literal("01", INTEGER),) in by_name["sparql10/distinct/no-distinct-1"].expected().rows
    assert "01" in {quad.object.value for quad in by_name["sparql10/distinct/no-distinct-1"].quads()}


def test_a_protocol_exchange():
    [exchange] = w3c.protocol_cases()[0].exchanges
    assert (exchange.method, exchange.body) == ("POST", b"query=ASK%20%7B%7D")
    assert exchange.headers == {"content-type": "application/x-www-form-urlencoded"}
    assert (exchange.statuses, exchange.format, exchange.boolean) == ({2, 3}, "boolean", True)


@pytest.mark.parametrize(
    ("actual", "expected", "options", "same"),
    [
        (table("A", "B"), table("B", "A"), {}, True),
        (table("A", "B"), table("B", "A"), {"order": ["x"]}, False),
        (table("AB", "AC"), table("AC", "AB"), {"order": ["x"]}, True),
        (table("A", "A", "B"), table("A", "B", "B"), {}, False),
        (table("A", "B"), table("A", "B", "B"), {"lax": True}, True),
        (table("A", "A", "B"), table("A", "B"), {"lax": True}, False),
        (table("A"), table("A", "B"), {"lax": True}, False),
        (table("ab", "ba"), table("cd", "dc"), {}, True),
        (table("ab", "ba"), table("cd", "cd"), {}, False),
        (table("aa"), table("cd"), {}, False),
        (table("a", "a", "b"), table("d", "c", "c"), {}, True),
        (table("ab", "bc", "ca", "de", "ef", "fd"), table("ab", "bc", "cd", "de", "ef", "fa"), {}, False),
        (table("ab", "ba", "cd", "de", "ec"), table("ab", "bc", "ca", "de", "ed"), {}, True),
        (table("A"), table("AB"), {}, False),
        (True, False, {}, False),
        ({(Term(BLANK, "a"), iri("p:"), literal("1.0", DECIMAL))}, table("aAB"), {}, False),
    ],
)
def test_comparison(actual, expected, options, same):
    assert (difference(actual, expected, **options) is None) == same


def test_numbers_compare_by_value_within_a_datatype():
    def graph(text, datatype):
        return {(iri("s:"), iri("p:"), literal(text, datatype))}

    assert difference(graph("10.0", DECIMAL), graph("+10", DECIMAL)) is None
    assert difference(graph("10", DECIMAL), graph("1", DECIMAL))
    assert difference(graph("1", DECIMAL), graph("1", INTEGER))

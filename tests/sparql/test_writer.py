from random import Random

import pyoxigraph as ox
import pytest
import rdflib

from mediator.errors import DataError, MediatorError
from mediator.sparql.algebra import Call, Variable
from mediator.sparql.limits import MAX_DEPTH
from mediator.sparql.parser import parse
from mediator.sparql.scope import certain
from mediator.sparql.writer import (
    variable_names,
    write_expression,
    write_pattern,
    write_query,
    write_select,
    write_term,
)
from mediator.terms.term import BLANK, Term, iri, literal, tagged
from mediator.terms.vocabulary import BOOLEAN, DECIMAL, DOUBLE, INTEGER
from tests.sparql.mutations import mutants
from tests.sparql.naive import answer
from tests.support import w3c
from tests.support.answers import Table, difference, from_oxigraph


def without_spare(found, query):
    if isinstance(found, Table) and not query.select.variables:
        assert not any(map(any, found.rows))
        return Table((), [()] * len(found.rows))
    return found


@pytest.mark.parametrize("case", w3c.evaluation_cases(), ids=str)
def test_rewritten_queries_mean_the_same(case):
    query = parse(case.text, case.base)
    text, quads = write_query(query), case.quads()
    case.check(without_spare(answer(parse(text, case.base), quads), query))
    store = ox.Store()
    store.extend(quads)
    rewritten = without_spare(from_oxigraph(store.query(text)), query)
    if case.difference(rewritten):  # Then pyoxigraph must get the original wrong in the same way.
        assert difference(rewritten, from_oxigraph(store.query(case.text, base_iri=case.base))) is None, text


def test_whatever_parses_is_written_and_parses_again():
    written = 0
    for text in [*(case.text for case in w3c.syntax_cases(positive=True)), *mutants(Random(4), 3000)]:
        try:
            query = parse(text, "http://e/")
        except MediatorError:
            continue
        again = parse(write_query(query))
        assert (again.form, again.dataset, again.described) == (query.form, query.dataset, query.described)
        assert not query.select.variables or again.select.variables == query.select.variables
        written += 1
    assert written > 400


@pytest.mark.parametrize(
    "term",
    [
        *map(literal, ["", 'a"\\\t\r\n\x00\U0001f46a', "\\u0022 } #", "\\\\U00000022"]),
        *(
            literal(text, kind)
            for text in ("01", "-.5", "1.", "1e3", "true", "1 }")
            for kind in (INTEGER, DECIMAL, DOUBLE, BOOLEAN)
        ),
        tagged("a", "en-gb"),
        iri("e:é#'"),
    ],
)
def test_terms_are_read_back(term):
    assert parse(f"ASK {{ ?s ?p {write_term(term)} }}").select.pattern.triples[0].object == term


def test_a_backslash_survives_an_engine_that_decodes_escapes_first():
    text = "\\u0022 \\U00000022"
    query = f"SELECT ({write_term(literal(text))} AS ?x) {{}}"
    assert [str(row[0]) for row in rdflib.Graph().query(query)] == [text]
    assert [row[0].value for row in ox.Store().query(query)] == [text]


@pytest.mark.parametrize(
    "term", [iri("e:> . ?s ?p ?o"), Term(BLANK, "b"), Term("@en}", "a"), literal("a", "e:>")]
)
def test_a_term_never_becomes_syntax(term):
    with pytest.raises(DataError):
        write_term(term)


def test_hidden_variables_get_unused_names():
    select = parse("SELECT ?_0 { [] <e:p> ?_0 { SELECT ?x { ?x <e:p> ?_1 } } }").select
    hidden = select.pattern.parts[0].triples[0].subject
    assert variable_names(select)[hidden] == "_2"
    assert write_select(select).startswith("SELECT ?_0 WHERE { ?_2 <e:p> ?_0 .")


def test_blank_nodes_do_not_make_rows_distinct():
    store = ox.Store()
    store.load("<e:a> <e:p> 1, 2 .", ox.RdfFormat.TURTLE)
    text = write_query(parse("SELECT (COUNT(DISTINCT *) AS ?n) { ?s <e:p> [] }"))
    assert [row[0].value for row in store.query(text)] == ["1"]


def test_calls_that_only_the_planner_makes():
    x = Variable("x")
    assert write_expression(Call("&&", (Call("EBV", (x,)),))) == "(IF(?x, true, false) && true)"
    assert write_expression(Call("||", ())) == "(false)"
    assert write_expression(Call("IRI", (x, literal("e:")))) == "IRI(?x)"


@pytest.mark.usefixtures("deep_recursion")
def test_the_deepest_pattern_is_written():
    depth = MAX_DEPTH - 10
    pattern = parse("ASK { ?a ?b ?c " + "OPTIONAL {" * depth + "}" * depth + "}").select.pattern
    assert parse("ASK " + write_pattern(pattern)).select.pattern == pattern
    assert len(certain(pattern)) == 3

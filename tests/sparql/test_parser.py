import pytest

from mediator.errors import LimitError, QuerySyntaxError
from mediator.sparql.algebra import (
    Aggregate,
    Alternative,
    Basic,
    Call,
    Dataset,
    Exists,
    Extend,
    Filter,
    Inverse,
    Join,
    LeftJoin,
    Minus,
    Negated,
    Repeat,
    Sequence,
    Triple,
    Union,
    Values,
    Variable,
)
from mediator.sparql.iris import resolve
from mediator.sparql.limits import MAX_CHARACTERS, MAX_DEPTH
from mediator.sparql.parser import parse
from mediator.sparql.scope import certain, in_scope, mentioned
from mediator.sparql.syntax import tables
from mediator.terms.term import iri, literal, tagged
from mediator.terms.vocabulary import BOOLEAN, DECIMAL, DOUBLE, INTEGER, RDF

A, B, C = Variable("a"), Variable("b"), Variable("c")
P, Q = iri("e:p"), iri("e:q")
AB, BC = Triple(A, P, B), Triple(B, Q, C)
ONE, TWO = literal("1", INTEGER), literal("2", INTEGER)


def query(text):
    return parse("PREFIX : <e:> " + text)


def pattern(text):
    return query(f"ASK {{ {text} }}").select.pattern


def call(function, *arguments):
    return Call(function, arguments)


def basic(*triples):
    return Basic(triples)


def names(variables):
    return "".join(variable.name for variable in variables)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", basic()),
        ("{} {{}}", basic()),
        ("?a :p ?b { ?b :q ?c }", basic(AB, BC)),
        ("FILTER(?a) ?a :p ?b FILTER(?b && ?c) ?b :q ?c", Filter(basic(AB, BC), call("&&", A, B, C))),
        ("?a :p ?b { ?b :q ?c FILTER(?a) }", Join((basic(AB), Filter(basic(BC), A)))),
        ("?a :p ?b OPTIONAL { ?b :q ?c FILTER(?a) }", LeftJoin(basic(AB), basic(BC), A)),
        ("?a :p ?b OPTIONAL {{ ?b :q ?c FILTER(?a) }}", LeftJoin(basic(AB), Filter(basic(BC), A), None)),
        ("OPTIONAL { ?a :p ?b } ?b :q ?c", Join((LeftJoin(basic(), basic(AB), None), basic(BC)))),
        ("?a :p ?b MINUS { ?b :q ?c }", Minus(basic(AB), basic(BC))),
        ("?a :p ?b BIND(1 AS ?c) ?b :q ?c", Join((Extend(basic(AB), C, ONE), basic(BC)))),
        ("{ {?a :p ?b} UNION {} } UNION {?b :q ?c}", Union((basic(AB), basic(), basic(BC)))),
        ("VALUES (?a ?b) { (1 UNDEF) }", Values((A, B), ((ONE, None),))),
        ("VALUES ?a { 1 UNDEF }", Values((A,), ((ONE,), (None,)))),
        ("?a ^:p/:q*|:p ?b", basic(Triple(A, Alternative((Sequence((Inverse(P), Repeat(Q, "*"))), P)), B))),
        ("?a !(:p|^:q) ?b", basic(Triple(A, Alternative((Negated((P,)), Inverse(Negated((Q,))))), B))),
        ("?a !^:q ?b", basic(Triple(A, Inverse(Negated((Q,))), B))),
        ("?a (:p)?b", basic(AB)),
    ],
)
def test_patterns(text, expected):
    assert pattern(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("?a -1 * ?b +2", call("+", call("-", A, call("*", ONE, B)), TWO)),
        ("?a - -1", call("-", A, literal("-1", INTEGER))),
        ("-?a / +?b", call("/", call("NEGATE", A), call("PLUS", B))),
        ("?a || (?b || ?c) || ?a && ?b", call("||", A, B, C, call("&&", A, B))),
        ("?a NOT IN (1, 2)", call("!", call("IN", A, ONE, TWO))),
        ("?a<?b", call("<", A, B)),
        ("isUri(uri($a))", call("ISIRI", call("IRI", A))),
        (":unknown(1)", call("e:unknown", ONE)),
        ("NOT EXISTS { ?a :p ?b }", call("!", Exists(basic(AB)))),
        ("+01.50", literal("+01.50", DECIMAL)),
        ("1.e0", literal("1.e0", DOUBLE)),
        ("TRUE", literal("true", BOOLEAN)),
        ("'a\t\\n'@EN-gb", tagged("a\t\n", "en-gb")),
        ("'a' @EN", tagged("a", "en")),
        ("'a' ^^ :p", literal("a", "e:p")),
        ("'a'^^:p\\'", literal("a", "e:p'")),
        ('"""a""b\n"""', literal('a""b\n')),
        (r'"\u0022\\u0041\U0001F46A\uD83D\uDC6A"', literal('"\\u0041\U0001f46a\U0001f46a')),
        (r":a\.b%20.c", iri("e:a.b%20.c")),
        (r"<e:\u00e9>", iri("e:é")),
        (r"?\u0061", A),
    ],
)
def test_expressions(text, expected):
    assert pattern(f"FILTER({text})").condition == expected


def test_blank_nodes_and_collections_are_hidden_variables():
    outer, inner, first, rest = pattern("?a :p [ :q (?b) ]").triples
    assert outer.object == inner.subject and inner.object == first.subject == rest.subject
    assert outer.object.hidden and inner.object.hidden and outer.object != inner.object
    assert (first.predicate, first.object, rest.object) == (iri(RDF + "first"), B, iri(RDF + "nil"))


def test_star_lists_variables_as_they_appear():
    text = "SELECT * { ?z :p [ ?y ?x ] GRAPH ?g { ?a :p _:n } MINUS { ?m :p 1 } FILTER(?f) } VALUES ?v { 1 }"
    assert names(query(text).select.variables) == "zyxgav"


def test_grouping():
    select = query(
        "SELECT ?a (COUNT(*) AS ?c) { ?a :p ?b } GROUP BY ?a STR(?b) HAVING (COUNT(*) > ?b) ORDER BY ?c ?b ?a"
    ).select
    having = select.pattern.pattern
    group = having.pattern
    (count, counted), (sample, sampled) = group.aggregates
    assert (counted, sampled) == (Aggregate("COUNT", None), Aggregate("SAMPLE", B))
    assert group.keys[0] == A and group.pattern == Extend(basic(AB), group.keys[1], call("STR", B))
    assert select.pattern == Extend(Filter(group, call(">", count, sample)), C, count)
    assert [key.expression for key in select.order] == [C, sample, A]


def test_a_subquery_keeps_its_own_aggregates():
    select = query("SELECT (SUM(?c) AS ?a) { SELECT (COUNT(*) AS ?c) {} }").select
    assert [aggregate.function for _, aggregate in select.pattern.pattern.aggregates] == ["SUM"]


def test_trailing_values_come_before_select_expressions():
    assert query("SELECT (?a AS ?b) {} VALUES ?a { 1 }").select.pattern == Extend(
        Values((A,), ((ONE,),)), B, A
    )


def test_construct():
    long = query("CONSTRUCT { _:n :p ?c . _:n :q [] } { _:n :p ?b }")
    assert long.template[0].subject == long.template[1].subject != long.template[1].object
    assert long.template[0].subject.is_blank and long.select.pattern.triples[0].subject.hidden
    assert long.select.variables == (C,)
    short = query("CONSTRUCT WHERE { [] :p ?b }")
    assert short.template[0].subject.is_blank and short.select.pattern.triples[0].subject.hidden


def test_describe():
    assert query("DESCRIBE * { ?a :p [ :q ?b ] }").select.variables == (A, B)
    described = query("DESCRIBE :p ?a FROM :p FROM NAMED :q OFFSET 2 LIMIT 1")
    assert (described.described, described.dataset) == ((P,), Dataset(("e:p",), ("e:q",)))
    assert (described.select.variables, described.select.limit, described.select.offset) == ((A,), 1, 2)


def test_the_prologue_is_read_in_order():
    found = parse(
        "\ufeffPREFIX a: <x#> BASE <b/> PREFIX b: <y#> PREFIX b: <z#> DESCRIBE a: b: <../c>", "s://h/"
    )
    assert [term.text for term in found.described] == ["s://h/x#", "s://h/b/z#", "s://h/c"]


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("g:h/../i", "g:h/../i"),
        ("g/", "http://a/b/c/g/"),
        ("/./g", "http://a/g"),
        ("//g", "http://g"),
        ("?y", "http://a/b/c/d;p?y"),
        ("#", "http://a/b/c/d;p?q#"),
        ("", "http://a/b/c/d;p?q"),
        ("..", "http://a/b/"),
        ("../../../g", "http://a/g"),
        ("g?y/../x", "http://a/b/c/g?y/../x"),
    ],
)
def test_relative_iris(reference, expected):
    assert resolve(reference, "http://a/b/c/d;p?q#f") == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "expected ASK, BASE, CONSTRUCT, DESCRIBE, PREFIX or SELECT, found the end"),
        ("@selct * {}", "did you mean 'SELECT'"),
        ("@insert data {}", "INSERT starts a SPARQL update"),
        ("ASK { ?a ?b ?c @FILTR(?a) }", "did you mean 'FILTER'"),
        ("ASK {\r\n ?a ?b\r @}", "expected a variable or an RDF term, found '}'"),
        ("ASK { ?a ?b ?c@", "found the end of the query"),
        ("PREFIX foaf: <e:>\nASK { ?a @fof:name ?b }", "'fof:' is not declared; did you mean 'foaf:'"),
        ("ASK { ?a ?b @<c> }", "relative"),
        ("ASK { ?a ?b @'c'^^<> }", "relative"),
        ("ASK { ?a ?b @<e:a b> }", "holds a space"),
        (r"ASK { ?a ?b @'c'^^<e:\u0020> }", "an IRI can't hold ' '"),
        ('ASK { ?a ?b @"c }', "never closed"),
        (r'ASK { ?a ?b @"\d" }', "can't escape 'd'"),
        ('ASK { ?a ?b @"\ud800" }', "surrogate"),
        ("ASK { @?a\xa0?b ?c }", "NO-BREAK SPACE"),
        ("ASK { ?a ?b @\u201cc\u201d }", "LEFT DOUBLE QUOTATION MARK"),
        ("SELECT @COUNT(*) {}", r"write \(COUNT"),
        ("ASK { FILTER(@STRLEN(1, 2)) }", "STRLEN takes 1 argument, not 2"),
        ("ASK { ?a ?b ?c @BIND(1 AS ?a) }", r"BIND can't assign \?a"),
        ("ASK { BIND(1 AS ?a) @BIND(1 AS ?a) }", r"BIND can't assign \?a"),
        ("SELECT ?a @(1 AS ?a) {}", r"SELECT can't assign \?a"),
        ("ASK { ?a ?b ?c } GROUP BY @(1 AS ?a)", r"GROUP BY can't assign \?a"),
        ("SELECT @?b { ?a ?b ?c } GROUP BY ?a", r"\?b must be in GROUP BY"),
        ("@SELECT * {} HAVING (COUNT(*) > 1)", "can't be used with GROUP BY"),
        ("ASK { FILTER(@COUNT(*) > 1) }", "only in SELECT, HAVING and ORDER BY"),
        ("SELECT (EXISTS { BIND(@SUM(1) AS ?b) } AS ?a) {}", "only in SELECT, HAVING and ORDER BY"),
        ("SELECT (SUM(@MAX(1)) AS ?a) {}", "inside another"),
        ("ASK {} GROUP BY @SUM(1)", "can't be a key"),
        ("SELECT (@SUM(*) AS ?a) {}", "only COUNT"),
        ("ASK { @_:n ?b ?c OPTIONAL { _:n ?b ?c } }", "two basic graph patterns"),
        ("ASK { VALUES (?a ?b) { (1 2) @(1) } }", "needs 2"),
        ("ASK { @VALUES (?a ?a) {} }", "twice"),
        ("CONSTRUCT { ?a @a* ?b } {}", "property path"),
    ],
)
def test_errors_name_cause_and_place(text, cause):
    """An @ marks the place."""
    lines = text[: text.index("@") + 1].splitlines() if text else ["@"]
    with pytest.raises(QuerySyntaxError, match=cause) as caught:
        parse(text.replace("@", ""))
    assert (caught.value.line, caught.value.column) == (len(lines), len(lines[-1]))


def test_a_filter_does_not_end_a_basic_pattern():
    first, second = pattern("_:n :p ?a FILTER EXISTS { _:m :p ?a } _:n :q ?b").pattern.triples
    assert first.subject == second.subject


NESTED = {
    "groups": lambda n: "OPTIONAL {" * n + "}" * n,
    "exists": lambda n: "FILTER NOT EXISTS {" * (n // 3) + "}" * (n // 3),
    "services": lambda n: "SERVICE SILENT :p {" * n + "}" * n,
    "calls": lambda n: "FILTER(" + "IF(1, 2, " * n + "1" + ")" * n + ")",
    "operators": lambda n: "FILTER(1" + " + 1" * n + ")",
    "optionals": lambda n: "OPTIONAL {}" * n,
    "binds": lambda n: "".join(f"BIND(1 AS ?v{i})" for i in range(n)),
    "paths": lambda n: "?a " + "^(" * n + ":p" + ")" * n + " ?b",
    "having": lambda n: "SELECT ?a {} GROUP BY ?a HAVING(?b" + " + 1" * n + ")",
    "selected": lambda n: "SELECT " + "".join(f"(1 AS ?v{i})" for i in range(n)) + "{}",
}


@pytest.mark.parametrize("nested", NESTED.values(), ids=NESTED)
def test_depth_is_limited(nested):
    assert pattern(nested(MAX_DEPTH - 10))
    for depth in (MAX_DEPTH + 10, 100_000):
        with pytest.raises(LimitError):
            pattern(nested(depth))


def test_size_is_limited(monkeypatch):
    with pytest.raises(LimitError, match="characters"):
        pattern(" " * MAX_CHARACTERS)
    with pytest.raises(LimitError, match="patterns"):
        pattern("?a ?b ?c" + ",?c" * 20_000)
    with pytest.raises(LimitError, match="digits"):
        query("ASK {} LIMIT " + "9" * 5000)
    monkeypatch.setattr("mediator.sparql.syntax.lexer.MAX_TOKENS", 100)
    with pytest.raises(LimitError, match="terms"):
        pattern("VALUES ?a {" + " 1" * 100 + "}")


def test_long_lists():
    iris = [f"<e:{i}>" for i in range(40_000)]
    assert len(pattern(f"VALUES ?a {{ {' '.join(iris)} }}").rows) == 40_000
    assert len(pattern(f"FILTER(?a IN ({','.join(iris)}))").condition.arguments) == 40_001
    assert len(pattern(f"FILTER({'||'.join(iris[:5000])})").condition.arguments) == 5000
    assert len(pattern("?a :p ?b ." * 5000).triples) == 5000
    assert len(pattern("{}" + " UNION { ?a :p ?b }" * 5000).parts) == 5001


@pytest.mark.parametrize(
    ("text", "scoped", "bound", "all_named"),
    [
        ("?b :p ?a OPTIONAL { ?a :p ?c FILTER(?d) }", "bac", "ab", "abcd"),
        ("{ ?a :p ?b } UNION { ?a :p ?c } MINUS { ?d :p ?a }", "abc", "a", "abcd"),
        ("?a :p 1 FILTER EXISTS { ?b :p ?c }", "a", "a", "abc"),
        ("?a :p 1 BIND(?a AS ?b) BIND(1 AS ?c) BIND(?a + 1 AS ?d) BIND(?f AS ?e)", "abcde", "abc", "abcdef"),
        ("VALUES (?a ?b) { (1 2) (1 UNDEF) }", "ab", "a", "ab"),
        ("GRAPH ?g { ?a :p 1 } SERVICE SILENT :p { ?b :p 1 }", "gab", "ag", "abg"),
        ("SELECT ?a (COUNT(?b) AS ?c) (MAX(?b) AS ?d) { ?a :p ?b } GROUP BY ?a", "acd", "ac", "acd"),
    ],
)
def test_scope(text, scoped, bound, all_named):
    found = pattern(text)
    assert names(in_scope(found)) == scoped
    assert certain(found) == set(map(Variable, bound))
    assert mentioned(found) == set(map(Variable, all_named))


def test_tables_are_cached_and_a_damaged_or_unwritable_cache_is_harmless(tmp_path):
    computed = tables.load(tmp_path)
    [file] = tmp_path.iterdir()
    assert tables.load(tmp_path).moves == computed.moves
    file.write_text("[[")
    assert len(tables.load(tmp_path).moves) == len(computed.moves)
    assert len(tables.load(file / "not-a-folder").moves) == len(computed.moves)

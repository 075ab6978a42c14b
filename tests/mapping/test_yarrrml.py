import pytest

from mediator.mapping.model import Condition, LogicalTable, Parent
from mediator.terms.term import Term, iri, literal, tagged
from mediator.terms.vocabulary import DATE, DOUBLE
from tests.mapping.support import SAMPLES, column, ex, minted, refusal, rules_of, write

PAIR_LINE = 11


@pytest.fixture
def yarrrml(tmp_path):
    def make(pair, parent_condition="[]"):
        text = f"""prefixes: {{ex: "http://ex.org/"}}
mappings:
  other:
    sources: [b.csv~csv]
    s: ex:other/$(id)
    condition: {parent_condition}
  main:
    sources: [[a.csv~csv]]
    s: ex:$(id)
    po:
      - {pair}
"""
        return write(tmp_path, "m.yml", text)

    return make


def call(function, *arguments):
    return Condition(function, tuple(literal(each) if isinstance(each, str) else each for each in arguments))


def text_of(name):
    return call("STR", column(name))


def test_it_says_what_r2rml_says():
    rules = rules_of(SAMPLES / "clinic.yml")
    assert rules == rules_of(SAMPLES / "clinic.r2rml.ttl")
    assert rules[3].origin.endswith("clinic.yml, line 14, mapping 'Patient'")


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        ("[ex:p, 007]", [literal("007")]),
        ("[ex:p, no]", [literal("no")]),
        ("[ex:p, '{x} \\$(y) 5$']", [literal("{x} $(y) 5$")]),
        ("[ex:p, $(weight (kg))]", [column("weight (kg)")]),
        ("[ex:p, $(c)~iri]", [column("c", "iri")]),
        ("[ex:p, [ex:a~iri, $(c)~blanknode]]", [ex("a"), column("c", "blank")]),
        ("[ex:p, 'rare\\:x~iri']", [iri("rare:x")]),
        ("[a, ex:$(c)]", [minted("{c}")]),
        (
            "{p: ex:p, o: [[x, en~lang], [$(c), xsd:date]]}",
            [tagged("x", "en"), column("c", datatype=iri(DATE))],
        ),
        ("{p: ex:p, o: {v: $(c), language: $(l)}}", [column("c", language=column("l"))]),
        ("{predicates: ex:p, objects: {value: b, type: blank}}", [Term("_:", "b")]),
        ("{<<: {p: ex:p, o: merged}, o: own}", [literal("own")]),
        ("{p: ex:p, o: {mapping: main}}", [minted("{id}")]),
    ],
)
def test_objects(yarrrml, pair, expected):
    assert [rule.object for rule in rules_of(yarrrml(pair))] == expected


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("equal(str1 = $(a), str2 = 1)", call("=", text_of("a"), "1")),
        ("idlab-fn:notEqual($(a), '')", call("!=", text_of("a"), "")),
        ("idlab-fn:isNull(str = $(a))", call("!", call("BOUND", column("a")))),
        ("grel:string_contains(string_sub = x, valueParameter = $(a))", call("CONTAINS", text_of("a"), "x")),
        (
            "grel:string_startsWith(grel:toUpperCase($(a)), X)",
            call("STRSTARTS", call("UCASE", text_of("a")), "X"),
        ),
        ("grel:boolean_not(equal($(a), $(b)))", call("!", call("=", text_of("a"), text_of("b")))),
        ("idlab-fn:listContainsElement(list = x, list = y, str = $(a))", call("IN", text_of("a"), "x", "y")),
        (
            "idlab-fn:inRange(p_test = $(a), p_to = 5)",
            call("<", call(DOUBLE, text_of("a")), call(DOUBLE, "5")),
        ),
        (
            "idlab-fn:stringContainsOtherString(str = $(a), otherStr = x, delimiter = ',')",
            call("CONTAINS", call("CONCAT", ",", text_of("a"), ","), ",x,"),
        ),
    ],
)
def test_conditions(yarrrml, function, expected):
    (rule,) = rules_of(yarrrml(f'{{p: ex:p, o: x, condition: {{function: "{function}"}}}}'))
    assert rule.conditions == (expected,)


def test_a_mappings_condition_holds_on_both_sides_of_its_joins():
    forward, backward = rules_of(SAMPLES / "conditions.yml")
    is_open = call("CONTAINS", call("LCASE", text_of("state")), "open")
    conditions = (call("||", call("!", call("BOUND", column("state"))), is_open),)
    table = LogicalTable("db", "visits.json", iterator="$.visits[*]")
    assert (forward.subject, forward.conditions) == (minted("north/{id}"), conditions)
    assert forward.parent == Parent(table, ((column("previous"), column("id")),), conditions)
    assert backward.parent == Parent(table, ((column("id"), column("previous")),), conditions)


def test_a_joins_conditions_go_to_their_sides(yarrrml):
    conditions = """[
        {function: equal, parameters: [[str1, $(key), o], [str2, $(link), s]]},
        {function: notEqual, parameters: [[valueParameter, $(c)], [valueParameter2, child]]},
        {function: notEqual, parameters: [[valueParameter, $(p), o], [valueParameter2, parent]]}]"""
    path = yarrrml(
        f"{{p: ex:p, i: ex:q, o: {{mapping: other, condition: {conditions}}}}}", "equal($(own), 1)"
    )
    forward, backward = rules_of(path)
    of_child = (call("!=", text_of("c"), "child"),)
    of_parent = (call("=", text_of("own"), "1"), call("!=", text_of("p"), "parent"))
    assert forward.conditions == backward.parent.conditions == of_child
    assert forward.parent == Parent(
        LogicalTable("db", "b.csv"), ((column("link"), column("key")),), of_parent
    )
    assert (backward.table.name, backward.conditions) == ("b.csv", of_parent)
    assert (backward.subject, backward.predicate, backward.object) == (
        forward.object,
        ex("q"),
        forward.subject,
    )


def test_inverse_on_the_same_row(yarrrml):
    _, backward = rules_of(yarrrml("{p: ex:p, inversepredicates: ex:q, o: ex:o/$(c)~iri}"))
    assert (backward.subject, backward.predicate, backward.object) == (
        minted("o/{c}"),
        ex("q"),
        minted("{id}"),
    )


def test_rows_of_two_sources_are_different_blank_nodes(tmp_path):
    text = "mappings: {m: {sources: [[a.csv~csv], [b.csv~csv]], po: [[a, foaf:Person]]}}"
    first, second = rules_of(write(tmp_path, "m.yml", text))
    assert first.subject != second.subject


def test_whole_mappings_of_one_name_in_two_files_stay_apart(tmp_path):
    text = "mappings: {m: {sources: [N.csv~csv], s: 'urn:N:$(id)', po: [[a, 'urn:N']]}}"
    rules = rules_of(*(write(tmp_path, f"{name}.yml", text.replace("N", name)) for name in "ab"))
    assert [(rule.table.name, rule.object.text) for rule in rules] == [("a.csv", "urn:a"), ("b.csv", "urn:b")]


@pytest.mark.parametrize(
    ("pair", "cause"),
    [
        ("{p: ex:p, o: x, conditon: y}", "did you mean 'condition'?"),
        ("{p: ex:p, predicates: ex:q, o: x}", "repeats the key"),
        ("{p: ex:p, p: ex:q, o: x}", "appears twice"),
        ("{p: ex:p}", "the objects are missing"),
        ("[ex:p]", "expected [predicate, object]"),
        ("[foaff:name, x]", "the prefix 'foaff:' is not declared; did you mean 'foaf'?"),
        ("[ex:p, $(c]", "lacks its closing )"),
        ("[ex:p, $(c)~iri, xsd:date]", "only a literal"),
        ("[ex:p, $(c), english~lang]", "not a valid language tag"),
        ("[ex:p, !x y]", "YAML tag"),
        ("{p: ex:p, o: {value: x, type: irl}}", "did you mean 'iri'?"),
        ("{p: ex:p, i: ex:q, o: x}", "inverse predicate needs an IRI"),
        ("{p: ex:p, o: {function: ex:f}}", "functions are not supported"),
        ("{p: ex:p, o: {value: x, targets: t}}", "targets are not supported"),
        ("{p: ex:p, o: {quoted: other}}", "RML-star"),
        ("{p: ex:p, o: {mapping: othr}}", "did you mean 'other'?"),
        ("{p: ex:p, o: x, condition: {function: equals}}", "did you mean 'equal'?"),
        ("{p: ex:p, o: x, condition: 'equal($(a))'}", "takes 2 parameters"),
        ("{p: ex:p, o: x, condition: 'string_contains(a = 1, b = 2)'}", "valueParameter, string_sub"),
        ("{p: ex:p, o: {mapping: other, c: 'equal($(a), toLowerCase($(b)))'}}", "between two mappings"),
    ],
)
def test_refusals_name_line_and_cause(yarrrml, pair, cause):
    message = refusal(yarrrml(pair))
    assert f"m.yml, line {PAIR_LINE}" in message
    assert cause in message


def test_a_database_address_never_reaches_a_rule_or_message(tmp_path):
    text = "mappings: {m: {sources: {access: 'mysql://u:secret@h/d'}, s: $(id)}}"
    assert "secret" not in refusal(write(tmp_path, "m.yml", text))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 20)),
            "aliases expand",
        ),
        ("a: &a [*a]", "nested more than"),
        ("a: " + "[" * 60 + "]" * 60, "nested more than"),
        ("a: 1\n---\nb: 2", "line 2: not YAML"),
        ("a: \x01", "not YAML"),
        ("prefixes:\n  ex:\xa0urn", "no-break space"),
    ],
    ids=["aliases", "cycle", "depth", "documents", "control", "space"],
)
def test_bad_yaml(tmp_path, text, cause):
    assert cause in refusal(write(tmp_path, "m.yml", text))

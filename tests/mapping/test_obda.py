import pytest

from mediator.mapping.model import Template, TermMap
from mediator.terms.term import BLANK, Term, iri, literal, tagged
from mediator.terms.vocabulary import BOOLEAN, DECIMAL, DOUBLE, INTEGER, STRING
from tests.mapping.support import SAMPLES, column, ex, minted, parts, refusal, rules_of, write

HEAD = "[PrefixDeclaration]\n: http://ex.org/\n\n[MappingDeclaration] @collection [[\n"


@pytest.fixture
def obda(tmp_path):
    return lambda target: write(
        tmp_path, "m.obda", f"{HEAD}mappingId m\ntarget {target}\nsource SELECT 1\n]]"
    )


def test_it_says_what_r2rml_says():
    def quads(name):
        return {(rule.subject, rule.predicate, rule.object, rule.graph) for rule in rules_of(SAMPLES / name)}

    (extra,) = quads("clinic.obda") - quads("clinic.r2rml.ttl")
    assert extra == (minted("patient/{id}"), ex("sees"), minted("doctor/{doctor}"), ex("people"))
    last = rules_of(SAMPLES / "clinic.obda")[-1]
    assert last.table.query == "SELECT id\nFROM doctor"
    assert last.origin.endswith("clinic.obda, line 12, mapping 'doctor'")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{c}", column("c")),
        ('{"a b"}', column('"a b"')),
        ("{t.c}^^rdfs:Literal", column("c")),
        ("{c}^^<http://ex.org/d>", column("c", datatype=ex("d"))),
        ("{c}@en", column("c", language=literal("en"))),
        ("{c}@{l}", column("c", language=column("l"))),
        ("<{c}>", column("c", "iri")),
        (":a.b/{c}-{d};{e}#f", minted("a.b/{c}-{d};{e}#f")),
        (r":a\,b", ex("a,b")),
        ("_:b{c}", TermMap(Template(parts("b{c}")), "blank")),
        ("_:b", Term(BLANK, "b")),
        ('"{c}"', TermMap(Template(parts("{c}")), "literal", iri(STRING))),
        (r'"a\t\"\u00e9\\{ . ;\\d"@en', tagged('a\t"é{ . ;\\d', "en")),
        ("-5", literal("-5", INTEGER)),
        ("5.0", literal("5.0", DECIMAL)),
        ("5e3", literal("5e3", DOUBLE)),
        ("TRUE", literal("true", BOOLEAN)),
    ],
)
@pytest.mark.parametrize("end", [" .", ".", " ; .", ""])
def test_objects(obda, text, end, expected):
    assert [rule.object for rule in rules_of(obda(f":s :p {text}{end}"))] == [expected]


def test_lists_graphs_and_columns_in_every_position(obda):
    rules = rules_of(
        obda("{s} {p} :a, :b . GRAPH :g/{g} {:s :p :c} GRAPH <http://ex.org/h> { :s :p :d . :s :p :e . }")
    )
    assert (rules[0].subject, rules[0].predicate) == (column("s", "iri"), column("p", "iri"))
    assert [(rule.object, rule.graph) for rule in rules] == [
        (ex("a"), None),
        (ex("b"), None),
        (ex("c"), minted("g/{g}")),
        (ex("d"), ex("h")),
        (ex("e"), ex("h")),
    ]


def test_old_style_and_loose_layout(tmp_path):
    text = (
        "; a comment\n[PrefixDeclaration]\n: http://ex.org/\n[SourceDeclaration]\npassword secret\n\n"
        "[MappingDeclaration] @collection [[\n"
        "mappingId a b\ntarget :s :p :o .\nsource SELECT\nsource\n; a comment\nFROM t\n\n    WHERE x\n"
        "mappingId c\nsource SELECT 2\ntarget :s :p :o .\n]]\n"
    )
    queries = [rule.table.query for rule in rules_of(write(tmp_path, "m.obda", text))]
    assert queries == ["SELECT\nsource\nFROM t\nWHERE x", "SELECT 2"]


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (":s :p\n  rdsf:x .", "line 7, mapping 'm': the prefix 'rdsf:' is not declared; did you mean 'rdf"),
        (":s :p :o :q :r .", "expected '.', ';' or ',' in the target, not ':q'"),
        (":s :p .", "expected an object"),
        ('"x" :p :o .', "expected a subject"),
        ("GRAPH :g { :s :p :o .", "not its end"),
        (":s :p [ :q :o ] .", "give the blank node a template"),
        ("<< :s :p :o >> :q 1 .", "RDF-star"),
        (":s :p {c}@english .", "not a valid language tag"),
        ("", "line 5, mapping 'm': the target is missing"),
    ],
)
def test_bad_targets(obda, target, message):
    assert message in refusal(obda(target))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            HEAD + "mappingID m\n]]",
            "line 5: expected mappingId, target or source, not 'mappingID'; did you mean",
        ),
        (HEAD + "mappingId m\n", "line 4: the closing ]]"),
        ("[PrefixDeclarations]", "did you mean '[PrefixDeclaration]'?"),
        ("[PrefixDeclaration]\nex http://ex.org/", "line 2: expected a prefix"),
        ("", "no [MappingDeclaration]"),
    ],
)
def test_bad_files(tmp_path, text, message):
    assert message in refusal(write(tmp_path, "m.obda", text))

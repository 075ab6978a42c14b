import pytest

from mediator.mapping.model import LogicalTable, Parent, Reference, Rule, Template, TermMap
from mediator.mapping.term_maps import ROW
from mediator.terms.term import iri, literal, tagged
from mediator.terms.vocabulary import DATE, INTEGER, RDF_TYPE, STRING
from tests.mapping.support import EX, SAMPLES, column, ex, minted, parts, refusal, rules_of, write

PREFIXES = """@prefix rr: <http://www.w3.org/ns/r2rml#> . @prefix rml: <http://w3id.org/rml/> .
@prefix old: <http://semweb.mmlab.be/ns/rml#> . @prefix xrr: <http://i3s.unice.fr/xr2rml#> .
@prefix csvw: <http://www.w3.org/ns/csvw#> . @prefix : <http://ex.org/> .
"""
TABLE_LINE, SUBJECT_LINE, OBJECT_LINE = 5, 6, 8


@pytest.fixture
def mapping(tmp_path):
    def make(
        table='rr:logicalTable [ rr:tableName "t" ]',
        subject='rr:template "http://ex.org/{id}"',
        value='rr:column "c"',
        after="",
    ):
        text = f"""<#M>
            {table} ;
            rr:subjectMap [ {subject} ] ;
            rr:predicateObjectMap [ rr:predicate :p ;
                rr:objectMap [ {value} ]
            ] .
            {after}"""
        return write(tmp_path, "m.ttl", PREFIXES + text)

    return make


def test_r2rml_gives_a_rule_for_each_class_and_predicate():
    patients, doctors = LogicalTable("db", "patient"), LogicalTable("db", query="SELECT id\nFROM doctor")
    patient, doctor, graph = minted("patient/{id}"), minted("doctor/{id}"), ex("people")
    name = TermMap(Template(parts("{first} {last}")), "literal", language=literal("fr-ca"))
    rules = rules_of(SAMPLES / "clinic.r2rml.ttl")
    assert rules == [
        Rule(patients, patient, iri(RDF_TYPE), ex("Patient"), graph),
        Rule(patients, patient, ex("name"), name, graph),
        Rule(patients, patient, ex("label"), name, graph),
        Rule(patients, patient, ex("born"), column("born", datatype=iri(DATE)), graph),
        Rule(
            patients, patient, ex("sees"), doctor, graph, Parent(doctors, ((column("doctor"), column("id")),))
        ),
        Rule(doctors, doctor, ex("ward"), literal("Île")),
    ]
    assert [rule.origin.split("clinic.r2rml.ttl, ")[1] for rule in rules] == [
        *(f"line {line}, triples map <#Patient>" for line in (7, 10, 10, 13, 17)),
        "line 26, triples map <#Doctor>",
    ]


def test_rml_core():
    typed, worded, joined, test = rules_of(SAMPLES / "results.rml.ttl", base="http://outranked.example/")
    assert typed.table == LogicalTable("db", "results.json", iterator="$.results[*]")
    assert typed.subject.term_type == "blank" and typed.subject.value.parts[1:] == (ROW,)
    unit = TermMap(Template(parts("unit/{$.unit}"), encoded=True), "iri", base=EX + "result/")
    assert typed.object == column("$.value", datatype=unit)
    assert worded.object == column("$.note", language=column("$.language"))
    child = TermMap(Template(parts("T-{$.test}")), "literal", iri(STRING))
    assert joined.parent == Parent(test.table, ((child, column("$.code")),))
    assert test.subject == TermMap(Template(parts(EX + "{$.code}"), encoded=False), "iri")


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ('rr:column "\\"A b\\""', column('"A b"')),
        ('rr:column "#"', column('"#"')),
        ('rr:column "c" ; rr:termType rr:BlankNode', column("c", "blank")),
        ('rr:template "http://ex.org/{c}"', minted("{c}")),
        ('rr:template "http://ex.org/x"', ex("x")),
        ("rr:constant 01", literal("01", INTEGER)),
        ('rr:constant "x" ; rr:language "EN"', tagged("x", "en")),
        ('rr:constant "http://ex.org/x" ; rr:termType rr:IRI', ex("x")),
        (
            r'rr:template "\\{{a\\}b}\\\\" ; rr:termType rr:Literal',
            TermMap(Template(("{", Reference("a}b"), "\\")), "literal", iri(STRING)),
        ),
    ],
)
def test_object_maps(mapping, value, expected):
    assert rules_of(mapping(value=value))[0].object == expected


def test_graphs_of_subject_and_pair_add_up(tmp_path):
    text = """<#M> rr:logicalTable [ rr:tableName "t" ] ;
        rr:subjectMap [ rr:column "s" ; rr:class :C ; rr:graph :g ] ;
        rr:predicateObjectMap [ rr:predicate :p ; rr:object :o ; rr:graph rr:defaultGraph, :g ] ."""
    rules = rules_of(write(tmp_path, "m.ttl", PREFIXES + text))
    assert [(rule.object, rule.graph) for rule in rules] == [
        (ex("C"), ex("g")),
        (ex("o"), ex("g")),
        (ex("o"), None),
    ]


def test_a_parent_with_no_join_is_on_the_same_row(mapping):
    other = (
        '<#N> rr:logicalTable [ rr:tableName "t" ] ; rr:subjectMap [ rr:template "http://ex.org/n/{n}" ] .'
    )
    (rule,) = rules_of(mapping(value="rr:parentTriplesMap <#N>", after=other))
    assert (rule.object, rule.parent) == (minted("n/{n}"), None)
    assert "a join condition is needed" in refusal(
        mapping(value="rr:parentTriplesMap <#N>", after=other.replace('"t"', '"u"'))
    )


def test_the_configured_base_outranks_the_documents(mapping):
    path = mapping(subject='rr:column "s"', after="@base <http://own.example/> .")
    assert rules_of(path)[0].subject.base == "http://own.example/"
    assert rules_of(path, base=EX)[0].subject.base == EX
    assert rules_of(mapping(subject='rr:column "s"'))[0].subject.base is None


def test_fresh_blank_nodes_of_two_triples_maps_differ(mapping):
    blank = "rml:termType rml:BlankNode"
    other = f'<#N> rr:logicalTable [ rr:tableName "t" ] ; rr:subjectMap [ {blank} ; rr:class :C ] .'
    first, second = rules_of(mapping(subject=blank, value=blank, after=other))
    assert len({first.subject, first.object, second.subject}) == 3


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('old:source "/data/a.csv"', {"name": "/data/a.csv"}),
        ('old:source [ csvw:url "a.csv" ; csvw:dialect [ csvw:delimiter ";" ] ]', {"name": "a.csv"}),
        ('old:source [ :password "x" ] ; old:query "SELECT 1"', {"query": "SELECT 1"}),
        ('rml:referenceFormulation rml:SQL2008Table ; rml:iterator "t"', {"name": "t"}),
        ('rml:referenceFormulation rml:SQL2008Query ; rml:iterator "SELECT 1"', {"query": "SELECT 1"}),
        ('xrr:query "db.c.find()"', {"name": "c"}),
        ("xrr:query \"db.getCollection('a b').find({ });\"", {"name": "a b"}),
        ("xrr:query \"db.c.find({ 'id': {$exists: 1} })\"", {"name": "c"}),
        (
            'xrr:query "db.c.find({x: {$exists: 1}})"',
            {"query": 'db.c.aggregate([{"$match": {x: {$exists: 1}}}])'},
        ),
        ("xrr:query \"db.c.find({a: '),'})\"", {"query": "db.c.aggregate([{\"$match\": {a: '),'}}])"}),
        ('xrr:query "db.c.find({}, {a: 1})"', {"query": 'db.c.aggregate([{"$project": {a: 1}}])'}),
        ('xrr:query "db.c.aggregate([])"', {"query": "db.c.aggregate([])"}),
    ],
)
def test_logical_sources(mapping, source, expected):
    assert rules_of(mapping(table=f"old:logicalSource [ {source} ]"))[0].table == LogicalTable(
        "db", **expected
    )


@pytest.mark.parametrize(
    ("change", "line", "cause"),
    [
        ({"value": 'rr:colum "c"'}, OBJECT_LINE, "did you mean 'rr:column'?"),
        ({"value": 'rr:reference "c"'}, OBJECT_LINE, "#reference> is not defined; did you mean"),
        ({"value": 'a rr:ObjectMapp ; rr:column "c"'}, OBJECT_LINE, "did you mean 'rr:ObjectMap'?"),
        ({"value": 'rr:column "c" ; rr:termType rr:Iri'}, OBJECT_LINE, "did you mean 'rr:IRI'?"),
        ({"value": 'rr:column "c" ; rr:class :C'}, OBJECT_LINE, "rr:class does not belong on an object map"),
        ({"value": 'rr:column "c" ; rr:template "x"'}, OBJECT_LINE, "not both"),
        ({"value": 'rr:column "c", "d"'}, OBJECT_LINE, "more than one value"),
        ({"value": "rr:column :c"}, OBJECT_LINE, "takes a string"),
        ({"value": 'rr:column "c" ; rr:datatype "int"'}, OBJECT_LINE, "takes an IRI"),
        ({"value": 'rr:column "c" ; rr:language "en" ; rr:datatype :d'}, OBJECT_LINE, "not both"),
        ({"value": 'rr:column "c" ; rr:termType rr:IRI ; rr:language "en"'}, OBJECT_LINE, "is for literals"),
        ({"value": 'rr:template "{a} {b}"'}, OBJECT_LINE, "an IRI can't hold ' '"),
        ({"value": 'rr:template "x/{a"'}, OBJECT_LINE, "lacks a closing }"),
        ({"value": 'rr:template "x/{}"'}, OBJECT_LINE, "a reference is empty"),
        ({"value": "rr:termType rr:Literal"}, OBJECT_LINE, "needs a constant"),
        ({"value": ""}, OBJECT_LINE, "rr:objectMap is empty"),
        (
            {"value": "rr:parentTriplesMap <#Mm>"},
            OBJECT_LINE,
            "not a triples map in any listed file; did you mean",
        ),
        (
            {"value": 'rr:parentTriplesMap <#M> ; rr:joinCondition [ rr:child "a" ]'},
            OBJECT_LINE,
            "needs rr:parent",
        ),
        ({"value": "rml:functionExecution :f"}, OBJECT_LINE, "functions are not supported"),
        ({"value": "rml:quotedTriplesMap <#M>"}, OBJECT_LINE, "(RML-star) are not supported"),
        ({"value": "rml:gather ()"}, OBJECT_LINE, "gather maps are not supported"),
        ({"value": 'xrr:reference "Column(a)/JSONPath($.b)"'}, OBJECT_LINE, "mixed-syntax paths"),
        ({"subject": 'rr:column "s" ; old:logicalTarget :t'}, SUBJECT_LINE, "targets are not supported"),
        ({"subject": 'rr:constant "text"'}, SUBJECT_LINE, "a subject map can't make a literal"),
        (
            {"table": 'rr:logicalTabel [\n\nrr:tableName "t"\n]'},
            TABLE_LINE,
            "did you mean 'rr:logicalTable'?",
        ),
        ({"table": 'rr:logicalTable [ rr:tableName "t" ; rr:sqlQuery "q" ]'}, TABLE_LINE, "not both"),
        ({"table": "rr:logicalTable :elsewhere"}, TABLE_LINE, "is not described"),
        ({"table": "rml:logicalSource [ rml:referenceFormulation rml:XPath ]"}, TABLE_LINE, "XPath"),
        ({"table": 'rml:logicalSource [ rml:source [ rml:null "NA" ] ]'}, TABLE_LINE, "null values"),
        ({"table": 'old:logicalSource [ old:source [ csvw:null "NA" ] ]'}, TABLE_LINE, "csvw:null"),
        (
            {"table": 'xrr:logicalSource [ xrr:query "db.c.find({}).limit(1)" ]'},
            TABLE_LINE,
            "no further call",
        ),
        ({"after": "[] rr:predicate :q ; rr:object :o ."}, 10, "not part of any triples map"),
        ({"after": "nonsense ."}, 10, "nonsense"),
    ],
)
def test_refusals_name_line_and_cause(mapping, change, line, cause):
    message = refusal(mapping(**change))
    assert message.split("m.ttl, line ")[1].startswith((f"{line},", f"{line}:"))
    assert cause in message

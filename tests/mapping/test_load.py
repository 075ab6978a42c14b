import gzip

import pytest

from mediator.errors import MappingError
from mediator.mapping.load import read_mappings
from tests.mapping.support import SAMPLES, minted, refusal, rules_of, write

PREFIXES = "@prefix rr: <http://www.w3.org/ns/r2rml#> . @prefix : <http://ex.org/> .\n"
MAPPINGS = ["clinic.r2rml.ttl", "clinic.yml", "clinic.obda"]


def child(folder, parent):
    text = f""":Visit rr:logicalTable [ rr:tableName "visit" ] ; rr:subjectMap [ rr:column "id" ] ;
        rr:predicateObjectMap [ rr:predicate :by ; rr:objectMap [
            rr:parentTriplesMap {parent} ; rr:joinCondition [ rr:child "doctor" ; rr:parent "id" ] ] ] ."""
    return write(folder, "visits.ttl", PREFIXES + text)


def doctors(folder, name=":Doctor"):
    text = f'{name} rr:logicalTable [ rr:tableName "d" ] ; '
    text += 'rr:subjectMap [ rr:template "http://ex.org/d/{id}" ] .'
    return write(folder, "doctors.ttl", PREFIXES + text)


@pytest.mark.parametrize(
    ("name", "reference"), [(":Doctor", ":Doctor"), ("<#D>", "<doctors.ttl#D>"), ("<#D>", "<#D>")]
)
def test_a_parent_may_be_in_another_source(tmp_path, name, reference):
    (rule,) = read_mappings({"a": [child(tmp_path, reference)], "b": [doctors(tmp_path, name)]})
    assert (rule.table.source, rule.parent.table.source, rule.object) == ("a", "b", minted("d/{id}"))


def test_a_parent_may_be_in_another_language(tmp_path):
    rules = read_mappings({"a": [child(tmp_path, "<#Doctor>")], "b": [SAMPLES / "clinic.yml"]})
    assert (rules[0].parent.table.source, rules[0].object) == ("b", minted("doctor/{id}"))


@pytest.mark.parametrize("name", ["clinic.r2rml.ttl", "clinic.yml"])
def test_the_parent_in_the_own_source_wins(name):
    rules = read_mappings({"a": [SAMPLES / name], "b": [SAMPLES / name]})
    assert [(rule.table.source, rule.parent.table.source) for rule in rules if rule.parent] == [
        ("a", "a"),
        ("b", "b"),
    ]


def test_a_parent_in_two_other_sources_is_ambiguous(tmp_path):
    with pytest.raises(MappingError, match=r"line 4.*ambiguous.*source 'b'.*source 'c'"):
        read_mappings({"a": [child(tmp_path, ":Doctor")], "b": [doctors(tmp_path)], "c": [doctors(tmp_path)]})


def test_files_of_one_source_share_named_tables(tmp_path):
    tables = write(tmp_path, "tables.ttl", PREFIXES + ':t rr:tableName "t" .')
    main = write(
        tmp_path,
        "m.ttl",
        PREFIXES + ':M rr:logicalTable :t ; rr:subjectMap [ rr:column "s" ; rr:class :C ] .',
    )
    assert rules_of(main, tables)[0].table.name == "t"


@pytest.mark.parametrize("name", MAPPINGS)
def test_files_as_windows_saves_them(tmp_path, name):
    path = tmp_path / name.upper()
    path.write_bytes(b"\xef\xbb\xbf" + (SAMPLES / name).read_bytes().replace(b"\n", b"\r\n"))
    assert rules_of(path) == rules_of(SAMPLES / name)


@pytest.mark.parametrize("name", MAPPINGS)
def test_compressed_files(tmp_path, name):
    path = tmp_path / (name + ".gz")
    path.write_bytes(gzip.compress((SAMPLES / name).read_bytes()))
    assert rules_of(path) == rules_of(SAMPLES / name)


@pytest.mark.parametrize("name", MAPPINGS)
def test_another_encoding_is_named_with_its_line(tmp_path, name):
    text = (SAMPLES / name).read_text(encoding="utf-8")
    (path := tmp_path / name).write_bytes(text.encode("latin-1"))
    line = text.count("\n", 0, text.index("Î")) + 1
    assert f"line {line}: the text is not UTF-8" in refusal(path)


def test_files_that_are_no_mappings(tmp_path):
    assert "can't be read: No such file" in refusal(tmp_path / "absent.ttl")
    assert "name ends in one of" in refusal(write(tmp_path, "m.txt", ""))
    assert "holds no triples map" in refusal(SAMPLES / "clinic-ontology.ttl")


def test_too_many_rules_are_refused(tmp_path):
    many = "[" + ", ".join(f"'urn:x:{number}'" for number in range(100)) + "]"
    text = f"mappings: {{m: {{sources: [a~csv], s: {many}, g: {many}, po: [[{many}, x]]}}}}"
    assert "more than 500,000 rules" in refusal(write(tmp_path, "m.yml", text))

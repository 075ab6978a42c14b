"""The public suites: valid mappings read, wrong ones are refused, and translations agree."""

import csv
import re
from dataclasses import replace

import pytest

from mediator.errors import MappingError
from mediator.mapping.model import Reference, Template, TermMap
from mediator.mapping.term_maps import ROW
from mediator.terms.term import iri
from mediator.terms.vocabulary import STRING
from tests.mapping.support import rules_of
from tests.support.data import public, unpacked

NOT_SUPPORTED = re.compile(
    r"line \d+.*(functions|targets|star\)|extensions|formulation xpath) (are|is) not", re.I
)


def outcome(*paths):
    """The rules, without what a translation may change, or else the refusal."""
    try:
        return {normal(rule) for rule in rules_of(*paths, base="http://example.com/base/")}
    except MappingError as error:
        return str(error)


def normal(rule):
    table = replace(rule.table, query=rule.table.query and " ".join(rule.table.query.split()))
    return replace(rule, table=table, subject=normal_term(rule.subject), object=normal_term(rule.object))


def normal_term(term):
    if not isinstance(term, TermMap):
        return term
    if isinstance(term.value, Reference):
        datatype = None if term.datatype == iri(STRING) else term.datatype  # legacy RML reads JSON as text
        return replace(term, value=Reference(term.value.name.strip('"').lower()), datatype=datatype)
    parts = tuple(
        Reference(part.name.strip('"').lower()) if isinstance(part, Reference) else part
        for part in term.value.parts
    )
    return replace(term, value=ROW if ROW in parts else Template(parts, term.value.encoded))


def refused(paths):
    assert len(paths) > 50
    outcomes = {path: outcome(path) for path in paths}
    assert all(re.search(r", line \d+", each) for each in outcomes.values() if isinstance(each, str))
    return {path.parent.name for path, each in outcomes.items() if isinstance(each, str)}


def test_w3c_r2rml():
    paths = list(unpacked("w3c-r2rml/r2rml-test-cases.tar.gz").rglob("r2rml*.ttl"))
    # The suite's other errors are in the database or its data.
    assert refused(paths) == {f"R2RMLTC00{case}" for case in ("04b", "07h", "12c", "12d", "15b")}


def test_w3c_rdb2rdf():
    paths = list(unpacked("w3c-r2rml/rdb2rdf-test-cases.tar.gz").rglob("r2rml*.ttl"))
    wrong = {f"{path.parent.name}{path.stem[-1]}" for path in paths if isinstance(outcome(path), str)}
    assert wrong == {"D003a", "D004b", "D007h", "D012c", "D012d", "D015b"}


def test_rml_core():
    folder = unpacked("rml/rml-core.tar.gz") / "rml-core"
    with (folder / "metadata.csv").open(encoding="utf-8") as file:
        errors = {row["ID"] for row in csv.DictReader(file) if row["error"] == "true"}
    in_the_data = {"RMLTC0002e-JSON", "RMLTC0019b-JSON", "RMLTC0025b-JSON"}
    assert refused(list(folder.glob("*/mapping.ttl"))) == errors - in_the_data


def test_rml_legacy():
    paths = list(unpacked("rml/rml-legacy.tar.gz").rglob("mapping.ttl"))
    # 0007h has a literal as its graph. This suite expects no triples; R2RML's and RML-Core's expect an error.
    cases, kinds = ("04b", "07h", "12c", "12d", "15b"), ("CSV", "JSON", "MySQL", "PostgreSQL")
    assert refused(paths) == {f"RMLTC00{case}-{kind}" for case in cases for kind in kinds} | {
        "RMLTC0002g-JSON"
    }


def compare_pairs(archive):
    """How many YARRRML files agree with their Turtle, and the folders of those that should and don't."""
    root = next(unpacked(archive).iterdir())
    agreeing, differing = 0, set()
    for path in root.rglob("*"):
        if path.suffix not in (".yml", ".yaml", ".yarrrml"):
            continue
        ours = outcome(path)
        if isinstance(ours, str) and NOT_SUPPORTED.search(ours):
            continue
        theirs = [outcome(each) for each in path.parent.glob("*.ttl")]
        if not isinstance(ours, str) and ours in theirs:
            agreeing += 1
        elif isinstance(ours, str) or not all(NOT_SUPPORTED.search(str(each)) for each in theirs):
            differing.add(path.parent.relative_to(root).as_posix())
    return agreeing, differing


def test_yarrrml_test_cases():
    agreeing, differing = compare_pairs("rml/yarrrml-test-cases.tar.gz")
    assert differing == {
        "YARRRMLTC-0011",  # the Turtle makes an IRI of a name with a space
        "YARRRMLTC-0012",  # the same
        "YARRRMLTC-0023",  # halves of mappings, tested below
    }
    assert agreeing == 25


def test_yarrrml_files_merge():
    folder = next(unpacked("rml/yarrrml-test-cases.tar.gz").rglob("YARRRMLTC-0023"))
    merged = outcome(folder / "mapping_input1.yml", folder / "mapping_input2.yml")
    assert isinstance(merged, set)
    assert merged == outcome(folder / "mapping_output.yml")


def test_yarrrml_parser_pairs():
    agreeing, differing = compare_pairs("rml/yarrrml-parser-pairs.tar.gz")
    assert differing == {
        *("invalid", "trivial"),  # meant to be refused
        *("datatype-on-function", "graph", "multiple-input-files"),  # no source in the file
        *("example5/r2rml", "example5/rml"),  # {Ref} in place of $(Ref)
        *("example8/r2rml", "example8/rml"),  # an escape that YAML forbids
        "prefix-expand",  # a prefix that is not declared
        "r2rml-test-cases/R2RMLTC0002d",  # the Turtle's subject map has no value, which R2RML forbids
    }
    assert agreeing == 41


@pytest.mark.parametrize(
    ("first", "second"),
    [
        *(
            (f"gtfs-madrid/mappings/gtfs-{kind}.yml", f"gtfs-{kind}.rml.ttl")
            for kind in ("csv", "json", "rdb")
        ),
        ("gtfs-madrid/mappings/gtfs-rdb-r2rml.yml", "gtfs-rdb.r2rml.ttl"),
        ("obda-examples/university/university-complete_named.obda", "university-complete_named.r2rml"),
    ],
)
def test_translations_agree(first, second):
    rules = outcome(public(first))
    assert isinstance(rules, set) and rules
    assert rules == outcome(public(first).with_name(second))


def test_bsbm_differs_only_in_the_language_that_the_export_drops():
    folder = public("bsbm/mappings")
    (only_native,) = outcome(folder / "ontop.obda") - (exported := outcome(folder / "ontop.r2rml.ttl"))
    assert replace(only_native, object=replace(only_native.object, language=None)) in exported


@pytest.mark.parametrize("stem", ["postgres/npd-v2-ql", "mysql/npd-v2-ql-mysql"])
def test_npd(stem):
    folder = unpacked("obda-examples/npd/npd-spec.tar.gz") / "npd-spec/mappings"
    rules = outcome(folder / f"{stem}.obda")
    assert len(rules) == 1177
    assert rules == outcome(folder / f"{stem}.r2rml")


def test_xr2rml_reads_plain_collections():
    tables = {rule.table for rule in rules_of(public("gtfs-madrid/mappings/gtfs.xr2rml.ttl"))}
    assert len(tables) == 10
    assert all(table.name for table in tables)


@pytest.mark.parametrize("project", ["obda-examples", "bsbm", "gtfs-madrid"])
def test_every_project_reads(project):
    patterns = ("*.obda", "*.r2rml", "*rml.ttl", "*-mapping.ttl", "*.yml")
    paths = [path for pattern in patterns for path in public(project).rglob(pattern)]
    assert paths
    assert all(rules_of(path) for path in paths)

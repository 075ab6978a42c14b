import csv
import io
from dataclasses import replace

import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediator.errors import MappingError, MediatorError
from mediator.modeling.align import Correspondence, read_alignment, write_alignment
from tests.support.data import public

A, B = "http://example.org/a#", "http://example.org/b/"
LINKS = [
    Correspondence(A + "Ward", B + "Station", 0.875, "same name; but, still", "matched", "Ward", "Stätion"),
    Correspondence(A + "Bed", B + "Cot", 0.25, 'a "guess" <&>', "proposed", "=1+1", "'-cot"),
    Correspondence(A + "Bed", B + "Bedroom", None, "", "rejected", other={"checked by": "Ann"}),
    Correspondence("urn:x:Desk", B + "Table", 1.0, "", "accepted", predicate=A + "near"),
]
HEAD = "#curie_map:\n#  a: http://example.org/a#\n"


@pytest.fixture
def path(tmp_path):
    write_alignment(LINKS, tmp_path / "links.sssom.tsv")
    return tmp_path / "links.sssom.tsv"


def cells(path):
    return list(csv.reader(path.read_text().splitlines(), delimiter="\t"))


def test_sssom_keeps_everything(path):
    assert read_alignment(path) == LINKS


def test_other_tools_see_a_rejection_and_spreadsheets_no_formula(path):
    header, *rows = (row for row in cells(path) if not row[0].startswith("#"))
    rows = [dict(zip(header, row, strict=True)) for row in rows]
    assert [row["predicate_modifier"] for row in rows] == ["", "", "Not", ""]
    assert (rows[1]["subject_id"], rows[1]["subject_label"]) == ("a:Bed", "'=1+1")


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs", "Cc"])))
def test_any_label_survives(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "labels.tsv"
    write_alignment([replace(LINKS[0], subject_label=text, reason=text)], path)
    [link] = read_alignment(path)
    assert link.subject_label == link.reason == " ".join(text.split())


@pytest.mark.parametrize("delimiter", "\t;,")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_as_a_spreadsheet_saves_it(path, delimiter, quoting):
    rows = [[cell.replace("0.875", "0,875").replace("0.25", "25%") for cell in row] for row in cells(path)]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows(
        row + [""] * (14 - len(row)) for row in [["Our links"], [], *rows, []]
    )
    path.write_text("\ufeff" + text.getvalue(), newline="")
    assert read_alignment(path) == LINKS


@pytest.mark.parametrize(
    ("columns", "row", "status"),
    [
        ("Status", " Yes", "accepted"),
        ("status", "REJECT", "rejected"),
        ("status", "", "accepted"),
        ("status\tmapping_justification", "\tsemapv:CompositeMatching", "proposed"),
        ("mapping_justification", "semapv:LexicalMatching", "matched"),
        ("status\tpredicate_modifier", "matched\tNot", "rejected"),
        ("status\tpredicate_modifier", "accepted\tNot", "accepted"),
        ("status\tpredicate_modifier", "proposed\tNot", "rejected"),
    ],
)
def test_statuses_as_people_and_other_tools_write_them(path, columns, row, status):
    path.write_text(f"{HEAD}subject_id\tobject_id\t{columns}\na:X\thttp://example.org/Y\t{row}\n")
    assert [link.status for link in read_alignment(path)] == [status]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a:X\ta:Y\tmaybe", "line 4: the status 'maybe' is none of"),
        ("a:X\taa:Y", "line 4: the prefix 'aa' is not in the file's curie_map; did you mean 'a'"),
        ("a:X", "line 4: object_id is '', not a name"),
        ("a:X\ta:Y\tyes\t7", "line 4: the confidence '7' is not a number from 0 to 1"),
        ("a:X\ta:Y\tyes\t1\tnote", "line 4: the row has more cells"),
        ("a:X\ta:Y\tyes\na:X\ta:Y\tno", "line 5: the link is rejected here and accepted in an earlier row"),
        ('a:X\t"a:Y', "line 4: a quote is never closed"),
    ],
)
def test_a_bad_row_is_named(path, rows, message):
    path.write_text(f"{HEAD}subject_id\tobject_id\tstatus\tconfidence\n{rows}\n")
    with pytest.raises(MappingError, match=message):
        read_alignment(path)


def test_columns_may_be_in_any_order(path):
    path.write_text(f"{HEAD}comment\tobject_id\tsubject_id\n#1 choice\ta:Y\ta:X\n")
    assert read_alignment(path) == [Correspondence(A + "X", A + "Y", None, "#1 choice", "accepted")]


def test_metadata_and_prefixes_outlive_a_rewrite(path):
    path.write_text(path.read_text().replace("#  a:", "#  ward:").replace("a:", "ward:"))
    path.write_text("#comment: 'Checked: twice'\n" + path.read_text())
    write_alignment(LINKS, path)
    assert "#comment: 'Checked: twice'\n" in path.read_text()
    assert "\nward:Ward\t" in path.read_text()


def test_some_other_table_is_not_overwritten(path):
    path.write_text("name\tward\nAnn\t7\n")
    with pytest.raises(MappingError, match="not an SSSOM table"):
        write_alignment(LINKS, path)
    assert path.read_text() == "name\tward\nAnn\t7\n"


def test_the_alignment_format_is_rdf_and_has_what_holds(tmp_path):
    write_alignment([*LINKS, replace(LINKS[1], status="matched")], path := tmp_path / "links.rdf")
    found = [(x.subject, x.predicate, x.object, x.confidence, x.reason) for x in read_alignment(path)]
    assert found == [
        (x.subject, x.predicate, x.object, x.confidence, x.reason) for x in (LINKS[0], LINKS[3], LINKS[1])
    ]
    assert sum(quad.predicate.value.endswith("#entity1") for quad in ox.parse(path=path)) == 3


@pytest.mark.parametrize(
    ("name", "size"), [("anatomy/reference.rdf.gz", 1516), ("conference/ra1/cmt-edas.rdf", 13)]
)
def test_published_alignments_are_read(name, size):
    assert len(read_alignment(public(f"alignment/{name}"))) == size


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(MediatorError, match=r"ends in \.tsv for SSSOM"):
        write_alignment(LINKS, tmp_path / "links.xlsx")

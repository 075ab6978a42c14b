import json
from decimal import Decimal

import pytest

from benchmarks import answers, measure, report, rows
from benchmarks.measure import Outcome
from benchmarks.queries import CSV, JSON, Case, Native, Query, columns

SELECT = "SELECT * { ?a ?p ?b }"


def answer(*lines):
    return answers.from_document("\n".join(["a,b", *lines]).encode(), CSV)


def test_json_csv_and_records_give_the_same_answer():
    bindings = [
        {"a": {"type": "uri", "value": "http://x/1"}, "b": {"type": "literal", "value": "1.5E0"}},
        {"a": {"type": "uri", "value": "http://x/2"}},
    ]
    document = json.dumps({"head": {"vars": ["b", "a"]}, "results": {"bindings": bindings}}, indent=1)
    native = Native("", (), columns("b", a="http://x/{}"))
    expected = answer("http://x/1,1.5", "http://x/2,")
    assert answers.from_document(document.encode(), JSON) == expected
    assert answers.from_records([(1, Decimal("1.50")), {"a": 2}], native) == expected
    with pytest.raises(ValueError):
        answers.from_document(document.encode()[:-12], JSON)


@pytest.mark.parametrize(
    ("ours", "theirs", "modifiers", "same"),
    [
        (["x,1", "y,2"], ["y,2.0", "x,1"], "", True),
        (["x,0.33333334"], ["x,0.3333333333"], "", True),
        (["x,1000000"], ["x,1000001"], "", False),
        (["x,007"], ["x,7"], "", False),
        (["x,1", "x,1", "y,2"], ["x,1", "y,2", "y,2"], "", False),
        (["x,1", "y,2"], ["x,1", "z,2"], "ORDER BY ?b LIMIT 2", True),
        (["x,1", "y,2"], ["z,1", "y,2"], "ORDER BY ?b LIMIT 2", False),
        (["x,1", "y,2"], ["x,1", "y,3"], "ORDER BY ?b LIMIT 2", False),
        (["x,1"], ["y,2"], "LIMIT 1", True),
        (["x,1"], [], "LIMIT 1", False),
    ],
)
def test_differences(ours, theirs, modifiers, same):
    assert (answers.difference(answer(*ours), answer(*theirs), f"{SELECT} {modifiers}") is None) == same


def test_one_wrong_iri_shows_in_a_long_answer():
    lines = [f"http://x/{n},{n}" for n in range(answers.WHOLE_ROWS + 1)]
    assert not answers.difference(answer(*lines), answer(*reversed(lines)), SELECT)
    assert answers.difference(answer(*lines), answer("http://x/other,0", *lines[1:]), SELECT)


@pytest.mark.parametrize(("floor", "timed"), [("x,1", {"mediator", "floor"}), ("x,2", set())])
def test_a_disagreement_is_never_a_time(floor, timed):
    given = {"mediator": "x,1", "ontop": "x,2", "floor": floor}
    outcomes = {name: Outcome([1.0], answers=[answer(line)]) for name, line in given.items()}
    measure.mark_disagreements(Case("case", [Query(SELECT)]), outcomes)
    assert {name for name, figure in measure.milliseconds(outcomes).items() if figure == 1000} == timed


@pytest.mark.parametrize(
    ("ours", "theirs", "verdicts"),
    [
        (1.0, 4.0, ["yes", "yes"]),
        (1.3, 1.0, ["yes", "no"]),
        (1.0, "timeout", ["yes", "yes"]),
        ("timeout", "timeout", ["yes", "yes"]),
        ("timeout", 1.0, ["no", "no"]),
        ("differs: rows", "differs: rows", ["open", "open"]),
    ],
)
def test_verdicts_on_a_suite(ours, theirs, verdicts):
    queries = {"q1": {"mediator": 1.0, "ontop": 9.0}, "q2": {"mediator": ours, "ontop": theirs}}
    found = rows.suite("Suite", queries, factor=2, slowest=1.2)
    assert [row.verdict for row in found] == verdicts
    assert ("q2" in found[0].note) == isinstance(theirs if isinstance(ours, float) else ours, str)


def test_a_rerun_replaces_its_own_rows_and_leaves_the_prose(tmp_path):
    def save(workload, figure):
        row = rows.ahead(f"The {workload}", "ms", {"mediator": figure, "ontop": "failed: why"}, "ontop", 2)
        report.save(tmp_path, workload, rows.Report([row]), ["first", "second"])

    page = tmp_path / "performance.md"
    page.write_text("Before\n<!-- benchmark: summary -->\n<!-- end -->\nAfter\n")
    save("second", 2.22)
    save("first", 1.11)
    save("second", 3.33)
    text = page.read_text()
    assert text.startswith("Before\n") and text.endswith("\nAfter\n")
    assert text.index("1.11") < text.index("3.33") and "2.22" not in text and "| failed " in text
    assert "The second" in (tmp_path / "performance.svg").read_text()

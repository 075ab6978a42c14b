import json
import sqlite3
from contextlib import closing

import pytest

from benchmarks.quality.ask import sql
from mediator import Mediator
from mediator.clinic import write_demo
from mediator.errors import ConfigError
from nl_frontend.evaluate import Case, Outcome, Report, evaluate, is_right
from nl_frontend.evaluate.cases import read_cases, unanswerable

PREFIXES = 'prefixes = """\nPREFIX : <https://example.org/clinic#>\n"""\n'


@pytest.fixture(scope="module")
def mediator(tmp_path_factory):
    with Mediator(write_demo(tmp_path_factory.mktemp("clinic"))) as opened:
        yield opened


@pytest.fixture
def read(mediator, tmp_path):
    def cases(text):
        (tmp_path / "questions.toml").write_text(text, "utf-8")
        return read_cases(tmp_path / "questions.toml", mediator)

    return cases


def table(variables, rows, after=""):
    return f"SELECT {variables} {{ VALUES ({variables}) {{ {rows} }} }} {after}"


PEOPLE = table("?x ?xLabel", "(<p:/1> 'Ann') (<p:/2> 'Bo')")
RACE = "SELECT ?x { VALUES (?x ?time) { ('a' 1) ('b' 2) ('c' 2) ('d' 3) } } ORDER BY ?time"


@pytest.mark.parametrize(
    ("gold", "reply", "right"),
    [
        (table("?a ?b", "(1 'x') (2 'y')"), table("?c ?d", "('y' 2.0) ('x' 1e0) ('x' 1)"), True),
        (table("?a ?b", "(1 'x') (2 'y')"), table("?c ?d", "(2 'x') (1 'y')"), False),
        (table("?a", "(1) (2)"), table("?a", "(1)"), False),
        (table("?a", "(1)"), table("?a", "(1) (2)"), False),
        (table("?a", "(1)"), table("?a", "(1) (UNDEF)"), False),
        (table("?a", "('x')"), table("?a", "('X')"), False),
        (table("?a", "('007')"), table("?a", "(7)"), False),
        (table("?a", "(12345678901)"), table("?a", "(12345678902)"), False),
        (table("?a", "(0.333333333333333333)"), table("?a", "(3.3333334e-1)"), True),
        (table("?a ?b", "(1 1)"), table("?a", "(1)"), False),
        (table("?a", "(1)"), table("?a ?b", "(1 'more')"), False),
        (table("?a", "(1)"), table("?a ?b", "(1 <p:/9>)"), True),
        (table("?a", "(1) ('a b')"), table("?a", "(<p:/1>) (<p:/id=a%20b>)"), True),
        (table("?a", "(<p:/1>)"), table("?a", "(<other:/1>)"), False),
        (PEOPLE, table("?a", "('Ann') ('Bo')"), True),
        (PEOPLE, table("?a", "(<p:/1>) (<p:/2>)"), True),
        (PEOPLE, PEOPLE, True),
        (PEOPLE, table("?a", "(<p:/1>) (<p:/3>)"), False),
        (RACE, table("?a", "('a') ('c') ('b') ('d')"), True),
        (RACE, table("?a", "('b') ('a') ('c') ('d')"), False),
        (RACE + " LIMIT 2", table("?a", "('a') ('c')"), True),
        (RACE + " LIMIT 2", table("?a", "('a') ('b') ('c')"), False),
        (RACE + " LIMIT 2", table("?a", "('b') ('c')"), False),
        (RACE + " LIMIT 2", table("?a", "('a') ('d')"), False),
        (RACE + " LIMIT 3", table("?a", "('a') ('b')"), False),
        (RACE + " OFFSET 3 LIMIT 1", table("?a", "('d')"), True),
        (table("?a", ""), table("?a ?b", ""), True),
        (table("?a", ""), "ASK { FILTER(false) }", False),
        ("ASK {}", "ASK {}", True),
        ("ASK {}", "ASK { FILTER(false) }", False),
        ("ASK {}", table("?a", "(true)"), False),
    ],
)
def test_the_rule_of_comparison(mediator, read, gold, reply, right):
    (case,) = read(f'["?"]\nquery = "{gold}"')
    assert is_right(case, mediator.query(reply)) is right


@pytest.mark.parametrize(
    ("answer", "rows", "right"),
    [
        ("3", "(3)", True),
        ("3", "(3.4)", False),
        ("219.72", "(219.72122)", True),
        ("219.72", "(219.73)", False),
        ('["a", "b"]', "('b') ('a')", True),
        ("2024-03-09", "('2024-03-09T00:00:00'^^<http://www.w3.org/2001/XMLSchema#dateTime>)", True),
        ("[]", "", True),
        ("[]", "(1)", False),
    ],
)
def test_an_answer_may_be_written_out(mediator, read, answer, rows, right):
    (case,) = read(f'["?"]\nanswer = {answer}')
    assert is_right(case, mediator.query(table("?a", rows))) is right


@pytest.mark.parametrize(("rows", "right"), [("('b')", True), ("('c')", True), ("('a')", False)])
def test_gold_sql_knows_its_ties(mediator, tmp_path, rows, right):
    with closing(sqlite3.connect(tmp_path / "t.db")) as connection:
        connection.executescript("CREATE TABLE t (x); INSERT INTO t VALUES ('a'),('b'),('b'),('c'),('c')")
    (case,) = sql.cases(
        tmp_path / "t.db", [("?", "SELECT x FROM t GROUP BY x ORDER BY count(*) DESC LIMIT 1")]
    )
    assert is_right(case, mediator.query(table("?a", rows))) is right


def test_types_and_concepts_come_from_the_query(read):
    cases = read(
        f"""{PREFIXES}
        [one]
        query = 'SELECT (COUNT(*) AS ?n) {{ ?p a :Patient ; :age ?age }}'
        [two]
        query = ['ASK {{ ?d :worksAt/:city "Alderport" ; :name ?name }}', 'ASK {{}}']
        [three]
        query = 'SELECT (COUNT(*) AS ?n) {{ ?p :sex ?sex }} GROUP BY ?sex'
        [four]
        answer = 57
        type = "list"
        concepts = 2
        [five]
        unanswerable = true"""
    )
    assert [(case.type, case.concepts, len(case.golds)) for case in cases] == [
        ("count", 2, 1),
        ("boolean", 3, 2),
        ("list", 1, 1),
        ("list", 2, 1),
        ("unanswerable", None, 0),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "there is no question"),
        ("version = 2", "line 1: version: this release reads version 1"),
        ('["Who?"]', "line 1: Who\\?: give exactly one of"),
        ('["Who?"]\nanswer = 1\nunanswerable = true', "give exactly one of"),
        ('["Who?"]\nanwser = 1', "line 2: .*did you mean 'answer'"),
        ('["Who?"]\nanswer = [[1, 2], [3]]', "line 2: .*equally long"),
        ('["Who?"]\nanswer = 1\ntype = "number"', "line 3: .*expected list, count or boolean"),
        ('["Who?"]\nquery = "DESCRIBE <a:b>"', "line 2: .*SELECT or ASK"),
        (PREFIXES + '["Who?"]\nquery = "SELECT * { ?s x:p ?o }"', "line 5: .*its line 1, column 15"),
    ],
)
def test_a_wrong_file_is_refused_with_its_line(read, text, message):
    with pytest.raises(ConfigError, match=message):
        read(text)


def test_the_scores():
    listed, counted = Case("a", (True,), "list", 1), Case("b", (True,), "count", 7)
    verdicts = [(listed, "right")] * 3 + [(listed, "wrong"), (counted, "declined"), (counted, "failed")]
    verdicts += [(unanswerable("c"), "declined"), (unanswerable("d"), "wrong")]
    report = Report([Outcome(*verdict) for verdict in verdicts])
    scores = json.loads(report.json())
    assert scores["overall"] == {
        "questions": 8,
        "declined": 2,
        "precision": 3 / 6,
        "recall": 3 / 6,
        "accuracy": 4 / 8,
        "f1": 0.5,
    }
    assert {kind: each["accuracy"] for kind, each in scores["by_type"].items()} == {
        "list": 0.75,
        "count": 0,
        "unanswerable": 0.5,
    }
    assert list(scores["by_concepts"]) == ["1", "5+"]
    assert "not declined: d" in report.text()


def test_questions_are_asked_and_scored(mediator, tmp_path):
    (tmp_path / "questions.toml").write_text(
        f"""{PREFIXES}
        ["How many hospitals are there?"]
        query = 'SELECT (COUNT(*) AS ?n) {{ ?h a :Hospital }}'
        ["How many doctors are there?"]
        answer = 49
        ["Which volcanoes erupted?"]
        unanswerable = true"""
    )
    report = evaluate(mediator, tmp_path / "questions.toml")
    assert [outcome.verdict for outcome in report.outcomes] == ["right", "wrong", "declined"]

"""The test questions of the benchmarks stay valid. Nothing here asks them."""

import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from benchmarks.quality.ask import databases, sets
from mediator import Mediator
from mediator.clinic import write_demo
from nl_frontend.evaluate.cases import read_cases
from tests.support.data import public


def test_the_clinic_has_rows_for_each_question(tmp_path):
    with Mediator(write_demo(tmp_path)) as mediator:
        cases = read_cases(databases.QUESTIONS / "clinic.toml", mediator)
    assert Counter(case.type for case in cases) == {"list": 30, "count": 10, "boolean": 10}
    assert not any(map(sets.is_empty, cases))


def test_the_staff_s_questions_have_rows():
    cases = [case for suite in sets.staff(answerable=True) for case in suite.cases]
    assert len(cases) == 80
    assert not [case.question for case in cases if sets.is_empty(case)]


@pytest.mark.parametrize("name", ["poultry", "northwind"])
def test_translated_answers_are_in_the_translated_database(name):
    if name == "northwind":
        public("northwind")
    config, cases = sets.pairing(name, "sw", "sw")
    assert len({case.question for case in cases}) == 100
    golds = [case.golds[0] for case in cases if case.type != "boolean"]
    assert all(gold.tiers for gold in golds)
    (source,) = Mediator(config).config.sources.values()
    with closing(sqlite3.connect(source.path)) as connection:
        tables = [
            table for (table,) in connection.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")
        ]
        stored = {
            cell for table in tables for row in connection.execute(f"SELECT * FROM {table}") for cell in row
        }
    assert set(tables) == set(databases.kiswahili(name)["tables"].values())
    assert {
        x for gold in golds for tier in gold.tiers for row in tier for x in row if isinstance(x, str)
    } <= stored

"""Reading gold SQL, varying questions, and a few steps of training through to ONNX."""

import gzip
import sqlite3
from contextlib import closing
from random import Random

import numpy as np
import pytest

from mediator import Mediator
from nl_frontend import form as f
from nl_frontend.candidates import Generator, runtime
from nl_frontend.candidates.features import FILLER, FOREIGN
from nl_frontend.candidates.focus import part_of
from nl_frontend.candidates.scene import Scene
from nl_frontend.candidates.senses import columns_of, items_of
from nl_frontend.construct import construct
from nl_frontend.link import Linker
from nl_frontend.rank.evidence import EVIDENCE
from nl_frontend.training import batches, wordings
from nl_frontend.training.__main__ import train_generator
from nl_frontend.training.corpus import gold
from nl_frontend.training.examples import Example
from nl_frontend.training.fit import Course
from nl_frontend.training.gold import Inexpressible
from nl_frontend.training.ranking import Judged, fit_ranker
from nl_frontend.training.senses import anchors, lexicon, right_senses
from nl_frontend.training.spider import prepared

SCRIPT = """
CREATE TABLE cook (id INTEGER PRIMARY KEY, name TEXT, age INTEGER);
CREATE TABLE dish (id INTEGER PRIMARY KEY, name TEXT, price INTEGER, cook_id INTEGER REFERENCES cook (id));
INSERT INTO cook VALUES (1, 'Ann', 30), (2, 'Bo', 45), (3, 'Cy', 51);
INSERT INTO dish VALUES (1, 'Soup', 4, 1), (2, 'Stew', 9, 1), (3, 'Tart', 6, 2);
"""
JOINED = "FROM cook AS c JOIN dish AS d ON c.id = d.cook_id"


@pytest.fixture(scope="module")
def kitchen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spider")
    (folder / "databases").mkdir()
    (folder / "databases" / "kitchen.sql.gz").write_bytes(gzip.compress(SCRIPT.encode()))
    return prepared(folder, "kitchen", folder)


def example(kitchen, question, sql):
    linked = Linker(kitchen.index).link(question)
    return Example("kitchen", kitchen.index.schema, linked, gold(sql, linked, kitchen.tables))


@pytest.mark.parametrize(
    ("question", "sql"),
    [
        ("cooks over 50 or under 35", "SELECT name FROM cook WHERE age > 50 OR age < 35"),
        ("the cook with most dishes", f"SELECT c.name {JOINED} GROUP BY c.id ORDER BY count(*) DESC LIMIT 1"),
        ("cooks with two dishes or more", f"SELECT c.name {JOINED} GROUP BY c.id HAVING count(*) > 1"),
        ("cooks without a dish", "SELECT name FROM cook WHERE id NOT IN (SELECT cook_id FROM dish)"),
        (
            "cooks who make no soup",
            f"SELECT name FROM cook EXCEPT SELECT c.name {JOINED} WHERE d.name = 'Soup'",
        ),
        (
            "dishes above the average price",
            "SELECT name FROM dish WHERE price > (SELECT avg(price) FROM dish)",
        ),
        ("dishes that start with 'S'", "SELECT name FROM dish WHERE name LIKE 'S%'"),
    ],
)
def test_gold_sql_becomes_a_form_with_the_same_rows(kitchen, question, sql):
    with Mediator(kitchen.config) as mediator, closing(sqlite3.connect(kitchen.sqlite)) as connection:
        rows = mediator.query(construct(example(kitchen, question, sql).form, kitchen.index)).terms()
        assert {row[-1].text for row in rows} == {name for (name,) in connection.execute(sql)}


def test_a_constant_that_the_question_lacks_makes_no_example(kitchen):
    with pytest.raises(Inexpressible):
        example(kitchen, "the dear dishes", "SELECT name FROM dish WHERE price > 8")


def test_a_question_and_its_form_are_varied_together(kitchen):
    question = "How many cooks are older than 40?"
    form = example(kitchen, question, "SELECT count(*) FROM cook WHERE age > 40").form
    text, opposite = wordings.opposite(question, form)
    assert (text, opposite.where[0].operator) == ("How many cooks are younger than 40?", "<")
    text, whether = wordings.whether(question, form, Random(0))
    assert text.endswith(" cooks that are older than 40?")
    assert (f.question_type(whether), whether.query.where) == ("boolean", form.where)


def test_the_ranker_learns_what_the_generator_overlooks():
    def beam(answerable):
        evidence = np.zeros((2, len(EVIDENCE)))
        evidence[:, 0], evidence[0, EVIDENCE.index("numbers left")] = (-0.5, -1), 1
        return Judged(evidence, 5.0 if answerable else -5.0, np.array([False, answerable]))

    weights = fit_ranker([beam(place % 5 > 0) for place in range(100)])
    assert (beam(True).evidence @ weights.ranking).argmax() == 1


def test_a_word_stands_for_its_item_and_is_foreign_without_it(kitchen):
    lesson = example(kitchen, "the cooks with seniority over 40", "SELECT name FROM cook WHERE age > 40")
    needed, age = items_of(lesson.form), lesson.form.where[0].left.attribute
    anchored = anchors(lesson.linked, lexicon(lesson.form, lambda _: (), {"age": ["seniority"]}), needed)

    def senses(schema):
        scene = Scene(schema, lesson.linked)
        return [set(row.nonzero()[0]) for row in right_senses(scene, anchored, needed, range(0))[1:]], scene

    found, scene = senses(lesson.schema)
    assert found[3] == {columns_of(scene)[age]}
    assert found[0] & {FILLER, FOREIGN} == {FILLER}
    assert senses(part_of(lesson.schema, set(lesson.schema.items) - {age}))[0][3] == {FOREIGN}


@pytest.fixture
def short_steps(monkeypatch):
    monkeypatch.setattr(batches, "STEP", 4)
    monkeypatch.setattr(batches, "_SORTED_TOGETHER", 1)


def test_a_trained_network_is_served_from_its_files(kitchen, tmp_path, short_steps):
    lesson = example(kitchen, "how many cooks", "SELECT count(*) FROM cook")
    train_generator(lambda _: lesson, Course(1, 60), tmp_path / "checkpoint", tmp_path)
    beam = Generator(lesson.schema, tmp_path).beam(lesson.linked)
    assert np.isfinite(beam.needed).all()
    assert len(beam.needed) == len(beam.scene.options)


def test_a_run_from_the_shipped_network_keeps_what_it_knew_and_can_be_resumed(
    kitchen, tmp_path, short_steps, monkeypatch
):
    lesson = example(
        kitchen, "cooks with no dish", "SELECT name FROM cook WHERE id NOT IN (SELECT cook_id FROM dish)"
    )
    course, checkpoint = Course(100_000, 1e-6, from_shipped=True), tmp_path / "checkpoint"
    train_generator(lambda _: lesson, course, checkpoint, tmp_path)
    shipped, again = (Generator(lesson.schema, x).beam(lesson.linked) for x in (runtime.FOLDER, tmp_path))
    assert again.walks[0].form == shipped.walks[0].form
    assert again.needed == pytest.approx(shipped.needed, abs=1)

    # The time is up, so the second run needs no example.
    monkeypatch.setattr("nl_frontend.training.__main__.export", lambda *_: None)
    train_generator(lambda _: pytest.fail("began again"), course, checkpoint, tmp_path)

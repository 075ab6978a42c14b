import subprocess
import sys

import pytest

from nl_frontend.classify import Classifier, classify, training
from nl_frontend.classify.training import Example


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("Which ships were built in Glasgow?", "list"),
        ("What is the serial number of the oldest engine?", "list"),
        ("How many ships does each port have?", "list"),
        ("Can you list the ports?", "list"),
        ("How many ships are there?", "count"),
        ("HOW MANY SHIPS ARE THERE", "count"),
        ("hwo mnay ships are there", "count"),
        ("Count the ships from Glasgow.", "count"),
        ("Is the Mauretania a steamer?", "boolean"),
        ("are there any ships older than 90 years", "boolean"),
    ],
)
def test_the_type(question, kind):
    assert classify(question).type == kind


@pytest.mark.parametrize(
    ("question", "operations"),
    [
        ("Show the names of all ships.", set()),
        ("What is the average length of the ships of each type?", {"aggregate", "grouping"}),
        ("What is the name of the oldest ship?", {"order", "limit"}),
        ("Which ships don't have any captain?", {"negation"}),
    ],
)
def test_the_operations(question, operations):
    assert {name for name, chance in classify(question).operations.items() if chance > 0.5} == operations


@pytest.mark.parametrize("question", ["", "?", "船は何隻ありますか", "how " * 250])
def test_any_text_gets_probabilities(question):
    found = classify(question)
    assert sum(found.types.values()) == pytest.approx(1)
    assert all(0 <= chance <= 1 for chance in found.vector())


def test_a_fitted_model_survives_its_file(tmp_path):
    everything = frozenset(classify("").operations)
    examples = [Example("apples", "list", everything), Example("pears", "count", frozenset())]
    training.fit([*examples, Example("plums", "boolean")] * 5).save(tmp_path / "model.npz")
    loaded = Classifier.load(tmp_path / "model.npz")
    assert [loaded.classify(word).type for word in ("apples", "pears", "plums")] == [
        "list",
        "count",
        "boolean",
    ]
    assert loaded.classify("apples").operations["order"] > 0.5 > loaded.classify("pears").operations["order"]


def test_serving_needs_no_training_library():
    code = "import sys, nl_frontend.classify as c; c.classify('a'); print({'sklearn'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

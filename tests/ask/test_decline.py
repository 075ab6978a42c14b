"""The rules that keep a query from dropping a condition, on query graphs made by hand."""

import pytest

from nl_frontend.decline import objection
from nl_frontend.decline.leftovers import Leftovers
from nl_frontend.form import Candidate, Comparison, Field, Node, Select
from nl_frontend.link import Linker
from nl_frontend.links import Value
from tests.support.asking import attribute, index_of, triples_map, write_graph

SCRIPT = """CREATE TABLE boat (id INTEGER PRIMARY KEY, name TEXT, port TEXT, length INTEGER);
CREATE TABLE sailor (id INTEGER PRIMARY KEY, wage INTEGER);
INSERT INTO boat VALUES (1, 'Gull', 'Lamu', 9), (2, 'Tern', 'Tanga', 14);"""
MAPS = [
    triples_map("boat", "boat/{id}", "Boat", name="name", port="port", length="length"),
    triples_map("sailor", "sailor/{id}", "Sailor", wage="wage"),
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return index_of(
        write_graph(tmp_path_factory.mktemp("boats"), SCRIPT, MAPS, ':length rdfs:comment "In metres." .')
    )


def objected(index, question, label=None, word=None):
    """To the names of boats, where the attribute with the label is the word."""
    linked, name = Linker(index).link(question), attribute(index, "name")
    boat, conditions = Node(name.owner), ()
    if label:
        place = [token.text for token in linked.tokens].index(word)
        value = next((x for x in linked.values if x.start == place), Value(place, place + 1, "text", word))
        conditions = (Comparison(Field(boat, attribute(index, label)), "=", value),)
    form = Select((Field(boat, name),), (boat,), where=conditions)
    found = objection(Leftovers(form, linked, index), Candidate(form, 0.9, 1.0))
    return found and (found.reason, linked.plain.typed(linked.tokens[place] for place in found.places))


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("boats over 12", "12"),
        ("boats of March 2020", "March 2020"),
        ('boats with "xy"', '"xy"'),
        ("boats in Lamu", "Lamu"),
        ("boats and their sailors", "sailors"),
    ],
)
def test_a_query_must_use_what_the_question_says(index, question, words):
    assert objected(index, question) == ("unused_words", [words])


def test_a_negation_is_not_dropped(index):
    assert objected(index, "boats in Lamu", "port", "Lamu") is None
    assert objected(index, "boats not in Lamu", "port", "Lamu") == ("unused_words", ["not"])


def test_an_unknown_value_needs_quotes_or_its_attribute(index):
    assert objected(index, "boats in Oslo", "port", "Oslo") == ("unknown_words", ["Oslo"])
    assert objected(index, "boats in 'Oslo'", "port", "Oslo") is None
    assert objected(index, "boats whose port is Oslo", "port", "Oslo") is None


def test_a_unit_must_be_the_attribute_s(index):
    assert objected(index, "boats with a length of 9 meters", "length", "9") is None
    assert objected(index, "boats with a length of 9 feet", "length", "9")[1] == ["feet"]


def test_an_adjective_needs_a_threshold(index):
    assert objected(index, "list the long boats")[1] == ["long"]


@pytest.mark.parametrize(
    ("question", "word"),
    [
        ("percentage of boats", "percentage"),
        ("boats per month", "month"),
        ("average of the boats", "average"),
    ],
)
def test_an_operation_is_not_dropped(index, question, word):
    assert objected(index, question)[1] == [word]


def test_commands_are_not_questions(index):
    assert objected(index, "delete the boats") == ("unknown_words", ["delete"])
    assert objected(index, "list the boats") is None

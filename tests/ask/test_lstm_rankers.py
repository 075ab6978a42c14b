import sys
from itertools import permutations

import numpy as np
import pytest
import torch

from mediator import Mediator
from mediator.errors import ConfigError
from mediator.text.encoder import encode
from nl_frontend import form as f
from nl_frontend.index import Index
from nl_frontend.link import Linker
from nl_frontend.links import Value
from nl_frontend.rank import lstm
from nl_frontend.rank.lstm import training, trees
from nl_frontend.rank.lstm.network import DESIGNS, WIDTH, Forest, read
from nl_frontend.rank.lstm.trees import Tree
from nl_frontend.schema import Attribute, Class, Relation, Schema
from tests.support.asking import triples_map, write_graph

SHIP, PORT = f.Node(Class("ship", ("ship",))), f.Node(Class("port", ("port",)))
FIELDS = {name: f.Field(SHIP, Attribute(SHIP.cls, name, (name,))) for name in ("colour", "length", "price")}
SCHEMA = Schema((SHIP.cls,), tuple(field.attribute for field in FIELDS.values()), ())
FORMS = [f.Select((field,), (SHIP,)) for field in FIELDS.values()]


def link(question):
    return Linker(Index(SCHEMA, {}, {}, (), {})).link(question)


def test_over_a_chain_it_is_the_lstm_of_torch():
    weights = lstm.load("manhattan-lstm").weights
    forest = Forest.of([trees.chain(["how", "long", "is", "it"]), trees.chain(["no"])], encode)

    def reordered(gates):
        entry, output, update, forget = np.split(gates, 4, axis=1)
        return torch.from_numpy(np.hstack([entry, forget, update, output]).T.copy())

    reference = torch.nn.LSTM(WIDTH, WIDTH)
    reference.load_state_dict(
        {
            "weight_ih_l0": reordered(weights["input"]),
            "weight_hh_l0": reordered(np.hstack([weights["children"], weights["forget"]])),
            "bias_ih_l0": reordered(weights["bias"])[:, 0],
            "bias_hh_l0": torch.zeros(4 * WIDTH),
        }
    )
    words = forest.vectors[[level.texts[0] for level in reversed(forest.levels)]] @ weights["words"]
    expected = reference(torch.from_numpy(words))[0][-1].detach().numpy()
    assert read(forest, weights, lstm.NUMPY)[0] == pytest.approx(expected, abs=1e-4)


def test_a_tree_is_read_by_its_shape_and_not_by_the_order_of_siblings():
    same = [Tree("of", children) for children in permutations([Tree("red"), Tree("ship", [Tree("old")])])]
    other = Tree("of", [Tree("red", [Tree("old")]), Tree("ship")])
    roots = read(Forest.of([*same, other], encode), lstm.load("tree-lstm").weights, lstm.NUMPY)
    assert roots[0] == pytest.approx(roots[1], abs=1e-5)
    assert roots[0] != pytest.approx(roots[2], abs=1e-2)


def test_a_question_is_parsed_into_its_dependencies():
    (verb,) = trees.dependency_tree(link("Which old ships sank?")).children
    assert verb == Tree("sank", [Tree("ships", [Tree("Which", []), Tree("old", [])])])


def test_every_part_of_a_query_shows_in_its_tree():
    colour, length, price = FIELDS.values()
    two, count = Value(0, 0, "number", "2"), f.Aggregate("count", SHIP)
    select = f.Select(
        (f.Arithmetic("/", price, length),),
        (SHIP, PORT),
        (f.Edge(SHIP, Relation(SHIP.cls, "home", PORT.cls, ("home",)), PORT),),
        (f.AnyOf(((f.Missing(colour),), (f.Between(length, two, two),))), f.Among(colour, FORMS[0], True)),
        (colour,),
        (f.Comparison(count, ">", two),),
        (f.Order(count, descending=True),),
        limit=3,
    )
    texts = set(trees.query_tree(f.Exists(f.Combination("except", select, FORMS[1])), link("ships")).texts())
    assert {"whether", "except", "/", "home", "port", "or", "missing", "between", "2", "not among"} <= texts
    assert {"each", "more", "count", "descending", "top 3", "unmentioned"} <= texts


@pytest.mark.parametrize("name", lstm.NAMES)
def test_what_torch_learns_numpy_serves(name):
    questions = [link(f"What is the {label} of each ship?") for label in FIELDS]
    choices = [
        training.Choice(each, FORMS, list(row)) for each, row in zip(questions, np.eye(3) == 1, strict=True)
    ]
    ranker = training.fit(DESIGNS[name], choices, epochs=20)
    assert [ranker.probabilities(each, FORMS).argmax() for each in questions] == [0, 1, 2]


@pytest.mark.parametrize("name", lstm.NAMES)
def test_the_shipped_weights_tell_columns_apart(name):
    chances = lstm.load(name).probabilities(link("Show the price of every ship."), FORMS)
    assert chances.argmax() == 2
    assert chances.sum() == pytest.approx(1)


def test_without_spacy_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(ConfigError, match="spacy download en_core_web_sm"):
        trees.parser.__wrapped__()


@pytest.mark.parametrize("name", lstm.NAMES)
def test_the_setting_selects_it(name, tmp_path):
    script = "CREATE TABLE ship (id INT PRIMARY KEY, price INT); INSERT INTO ship VALUES (1, 40), (2, 60)"
    maps = [triples_map("ship", "ship/{id}", "Ship", price="price")]
    replies = []
    for ranker in (name, "default"):
        (folder := tmp_path / ranker).mkdir()
        with Mediator(write_graph(folder, script, maps, settings=f'[ask]\nranker = "{ranker}"')) as mediator:
            replies.append(mediator.ask("What is the average price of the ships?"))
    assert [list(row.values()) for row in replies[0].results] == [[50]]
    assert replies[0].confidence != replies[1].confidence

"""Fits the decline model on databases that the generator never saw, with questions spoilt in several ways."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, TypeAlias

from sklearn.ensemble import GradientBoostingClassifier

from mediator.config import AskConfig
from nl_frontend.candidates.focus import part_of
from nl_frontend.candidates.meaning import meaning
from nl_frontend.classify import classify
from nl_frontend.decline import MODEL, substitutes
from nl_frontend.decline.leftovers import Leftovers, is_harmless
from nl_frontend.decline.signs import Signs, suspects
from nl_frontend.form import Comparison, Form, parts
from nl_frontend.interpreter import Interpreter
from nl_frontend.languages import Languages
from nl_frontend.link import SURE, covered
from nl_frontend.links import Link, Linked, Value
from nl_frontend.schema import Attribute, Class, Item
from nl_frontend.training import additions, wordings
from nl_frontend.training.corpus import gold
from nl_frontend.training.gold import Inexpressible
from nl_frontend.training.spider import Prepared
from nl_frontend.training.synthetic.questions import question as made_up
from nl_frontend.training.synthetic.world import described

Spoilt: TypeAlias = tuple[str, range, Item | None]
"""A question, the characters that ask for what the data lacks, and an item taken from the data."""

_CONDITIONS = Path(__file__).with_name("conditions.toml")
"""Another list than the network's, so that not all of its phrases are known to it."""
_MADE_UP = 40
"""For each database."""
_RATE = 0.06
_THRESHOLD = -0.7
"""In log-odds. Higher declines fewer questions, of both kinds."""


class Sample(NamedTuple):
    source: str
    question: str
    signs: list[list[float]]
    lost: list[bool]
    """For each row of `signs`, whether the word asks for what the data lacks."""


def train(databases: Mapping[str, Prepared], records: Sequence[Any]) -> None:
    """`databases` are the held-out ones, and `records` the questions about all."""
    trained = (each for each in records if each["db"] not in databases)
    substitutes.save(wordings.synonyms((each["question"], each["question_synonyms"]) for each in trained))
    found = [sample for name, database in databases.items() for sample in samples(name, database, records)]
    MODEL.write_text(json.dumps(fit(found), separators=(",", ":")) + "\n", "utf-8")


def fit(found: Sequence[Sample]) -> list[Any]:
    model = GradientBoostingClassifier(
        n_estimators=200,
        learning_rate=_RATE,
        max_depth=4,
        min_samples_leaf=15,
        subsample=0.6,
        max_features=0.3,
        init="zero",
        random_state=0,
    )
    model.fit([row for x in found for row in x.signs], [each for x in found for each in x.lost])
    return [-_THRESHOLD, *(_nested(estimator.tree_, 0) for (estimator,) in model.estimators_)]


def _nested(tree: Any, node: int) -> Any:
    if tree.children_left[node] < 0:
        return round(_RATE * float(tree.value[node, 0, 0]), 3)
    sides = (_nested(tree, children[node]) for children in (tree.children_left, tree.children_right))
    return [int(tree.feature[node]), round(float(tree.threshold[node]), 3), *sides]


def samples(name: str, database: Prepared, records: Sequence[Any]) -> Iterator[Sample]:
    random, languages, index = Random(name), Languages(), database.index

    @cache
    def without(item: Item | None) -> Interpreter:
        schema = part_of(index.schema, set(index.schema.items) - {item})
        stored = {x: values for x, values in index.stored.items() if x in schema.attributes}
        return Interpreter(replace(index, schema=schema, stored=stored), languages, AskConfig())

    def sample(
        question: str, span: range, lacking: Item | None, right: Form | None = None
    ) -> Iterator[Sample]:
        """A wrong reading of an answerable question counts only if it shows which words it lost."""
        interpreter = without(lacking)
        linked = interpreter.link(question, "en")
        known = covered([*linked.links, *(x for x in linked.values if x.attribute)], 0.6)
        words = [(at, x) for at, x in enumerate(linked.tokens) if at not in known and x.start in span]
        lost = {at for at, token in words if not is_harmless(token.text)}
        if span and not lost:
            return
        for candidate, _, _, leftovers in interpreter.options(linked, classify(linked.text))[:1]:
            lost |= _lost(right, leftovers)
            marks = [place in lost for place in suspects(leftovers)]
            if not leftovers.dropped() and (any(marks) or meaning(candidate.form) == meaning(right)):
                yield Sample(name, question, Signs(leftovers, candidate).rows(), marks)

    others = wordings.synonyms((each["question"], each["question_synonyms"]) for each in records)
    for question, synonymous, right in _questions(name, database, records, without(None)):
        linked = without(None).link(question, "en")
        for wording in dict.fromkeys((question, synonymous, wordings.reworded(question, others, random))):
            if right:
                yield from sample(wording, range(0), None, right)
        for choices, share in ((list(_ablated(linked)), 0.4), (list(_extended(linked, random)), 0.8)):
            if choices and random.random() < share:
                yield from sample(*random.choice(choices))
        if random.random() < 0.07 and (other := random.choice(records))["db"] != name:
            yield from sample(other["question"], range(len(other["question"])), None)


def _questions(
    name: str, database: Prepared, records: Sequence[Any], interpreter: Interpreter
) -> Iterator[tuple[str, str, Form | None]]:
    """Spider's and made-up ones, each in two wordings and with its meaning if a graph can say it."""
    for record in (each for each in records if each["db"] == name):
        right = None
        with suppress(Inexpressible):
            right = gold(record["sql"], interpreter.link(record["question"], "en"), database.tables)
        yield record["question"], record["question_synonyms"], right
    random, world = Random(name), described(database.index)
    for text, form in (made_up(world, random) for _ in range(_MADE_UP)):
        yield text, wordings.casual(text, random), form


def _lost(right: Form | None, leftovers: Leftovers) -> set[int]:
    """The words for the conditions of the right graph, if this one has fewer."""
    wanted, had = ([x for x in each if isinstance(x, Comparison)] for each in (parts(right), leftovers.parts))
    missed = set(parts(tuple(wanted))) - leftovers.items if len(had) < len(wanted) else set()
    links = [link for link in leftovers.linked.links if link.item in missed]
    return covered([*links, *(value for value in leftovers.linked.values if value.attribute in missed)], 0.3)


def _ablated(linked: Linked) -> Iterator[Spoilt]:
    """The data lacks something that the question names."""
    named: list[tuple[Item, Link | Value]] = [(x.attribute, x) for x in linked.values if x.attribute]
    named += ((x.item, x) for x in linked.links if isinstance(x.item, Class | Attribute))
    for item, each in named:
        if each.score >= SURE and not (isinstance(item, Attribute) and item.naming and each in linked.links):
            yield linked.plain.question, additions.characters(linked, each), item


def _extended(linked: Linked, random: Random) -> Iterator[Spoilt]:
    """The question has a further condition, another attribute or another value."""
    for place in additions.places(linked):
        yield *additions.filled(linked.plain.question, place, random, _CONDITIONS), None

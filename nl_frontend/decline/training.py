"""Fits the decline model on databases that the generator never saw, with questions spoilt in four ways."""

import json
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from mediator.config import AskConfig
from nl_frontend.candidates.focus import part_of
from nl_frontend.classify import classify
from nl_frontend.decline import WEIGHTS
from nl_frontend.decline.signs import SIGNS, signs, suspects
from nl_frontend.index import Index
from nl_frontend.interpreter import Interpreter
from nl_frontend.languages import Languages
from nl_frontend.link import SURE, covered
from nl_frontend.links import Linked
from nl_frontend.schema import Attribute, Class, Item

_WRONGLY_DECLINED = 0.03
"""The share of answerable questions that the threshold gives up."""


class Sample(NamedTuple):
    source: str
    question: str
    signs: NDArray[np.float64]
    lost: list[bool]
    """For each row of `signs`, whether the word asks for what the data lacks."""
    answerable: bool


def train(indexes: Mapping[str, Index], records: Sequence[Any]) -> None:
    """`indexes` are those of the held-out databases, and `records` the questions about all."""
    found = [sample for name, index in indexes.items() for sample in samples(name, index, records)]
    WEIGHTS.write_text(
        json.dumps(dict(zip(SIGNS, fit(found).round(4).tolist(), strict=True)), indent=2) + "\n"
    )


def fit(found: Sequence[Sample]) -> NDArray[np.float64]:
    rows, lost = np.concatenate([x.signs for x in found]), [each for x in found for each in x.lost]
    weights: NDArray[np.float64] = (
        LogisticRegression(C=3, fit_intercept=False, max_iter=2000).fit(rows, lost).coef_[0]
    )
    worst = [(x.signs @ weights).max(initial=-99) for x in found if x.answerable]
    weights[SIGNS.index("constant")] -= np.quantile(worst, 1 - _WRONGLY_DECLINED)
    return weights


def samples(name: str, index: Index, records: Sequence[Any]) -> Iterator[Sample]:
    random, languages = Random(name), Languages()

    @cache
    def without(item: Item | None) -> Interpreter:
        schema = part_of(index.schema, set(index.schema.items) - {item})
        stored = {x: values for x, values in index.stored.items() if x in schema.attributes}
        return Interpreter(replace(index, schema=schema, stored=stored), languages, AskConfig())

    def sample(question: str, lacking: Item | None = None, span: range | None = None) -> Iterator[Sample]:
        """The characters in `span` ask for what is not there."""
        linked = without(lacking).link(question, "en")
        known = covered([*linked.links, *(x for x in linked.values if x.attribute)])
        lost = {
            at for at, token in enumerate(linked.tokens) if token.start in (span or ()) and at not in known
        }
        for candidate, _, leftovers in without(lacking).options(linked, classify(linked.text))[:1]:
            marks = [place in lost for place in suspects(leftovers)]
            if not leftovers.dropped() and (span is None or any(marks)):
                yield Sample(name, question, signs(leftovers, candidate), marks, span is None)

    for record in (each for each in records if each["db"] == name):
        question = record["question"]
        for wording in dict.fromkeys((question, record["question_synonyms"])):
            yield from sample(wording)
        linked = without(None).link(question, "en")
        for spoilt in _sample_of([*_ablated(linked)], random) + _sample_of(
            [*_extended(linked, random)], random
        ):
            yield from sample(*spoilt)
        if random.random() < 0.15 and (other := random.choice(records))["db"] != name:
            yield from sample(other["question"], None, range(len(other["question"])))


Spoilt = tuple[str, Item | None, range]


def _sample_of(choices: list[Spoilt], random: Random) -> list[Spoilt]:
    return random.sample(choices, min(len(choices), 1))


def _ablated(linked: Linked) -> Iterator[Spoilt]:
    """The data lacks something that the question names."""
    named = [(x.item, x) for x in linked.links if isinstance(x.item, Class | Attribute)]
    for item, each in (*named, *((x.attribute, x) for x in linked.values if x.attribute)):
        if each.score >= SURE and not (isinstance(item, Attribute) and item.naming and each in linked.links):
            span = range(linked.tokens[each.start].start, linked.tokens[each.end - 1].end)
            yield linked.plain.question, item, span


def _extended(linked: Linked, random: Random) -> Iterator[Spoilt]:
    """The question has a further condition, or asks for another attribute."""
    question, tokens = linked.plain.question, linked.tokens
    places = []
    for link in linked.links:
        start, end = tokens[link.start].start, tokens[link.end - 1].end
        if link.score >= SURE and isinstance(link.item, Class):
            places += ("before", start, start), ("after", end, end)
        elif link.score >= SURE and isinstance(link.item, Attribute) and link.start < 6:
            places.append(("asked", start, end))
    for kind, start, end in places:
        added = f" {random.choice(_conditions()[kind])} "
        yield question[:start] + added + question[end:], None, range(start, start + len(added))


@cache
def _conditions() -> dict[str, list[str]]:
    lists = tomllib.loads(Path(__file__).with_name("conditions.toml").read_text("utf-8"))
    return {kind: [phrase.strip() for phrase in text.split(",")] for kind, text in lists.items()}

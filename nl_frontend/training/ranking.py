"""Fits the ranker to the generator's own mistakes, on databases that the generator never saw."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from mediator import Mediator, MediatorError
from nl_frontend.candidates import Generator
from nl_frontend.candidates.meaning import meaning
from nl_frontend.candidates.scene import Scene
from nl_frontend.classify import classify
from nl_frontend.construct import UnfitError, construct
from nl_frontend.form import Form, question_type
from nl_frontend.rank.evidence import EVIDENCE, evidence
from nl_frontend.rank.weights import Numbers, Weights, log_shares, signs
from nl_frontend.training.corpus import HELD_OUT_DOMAIN, Corpus
from nl_frontend.training.examples import Example
from nl_frontend.training.gold import Inexpressible
from nl_frontend.training.oracle import path_to
from nl_frontend.training.spider import Prepared

_SHRINKAGE = 3.0
_JUDGED = 8
"""Walks of each beam. Later ones are hardly ever chosen, and each costs a query."""


class Judged(NamedTuple):
    evidence: Numbers
    answerable: float
    right: NDArray[np.bool_]


def judged_by_rows(examples: Sequence[Example], database: Prepared) -> list[Judged]:
    """A right walk gives the gold form's rows or, where those could match by luck, means the same."""

    @cache
    def answer(form: Form) -> Hashable:
        with suppress(MediatorError, UnfitError):
            if question_type(form) != "boolean":
                rows = mediator.query(construct(form, database.index), timeout=2).terms()
                cells = [frozenset(term.text for term in row if term and term.is_literal) for row in rows]
                if set(cells) - {frozenset(), frozenset("0")}:
                    return tuple(dict.fromkeys(cells)) if getattr(form, "order", ()) else frozenset(cells)
        return meaning(form)

    with Mediator(database.config) as mediator:
        return [judged(example, answer) for example in examples]


def judged(example: Example, answer: Callable[[Form], Hashable] = meaning) -> Judged:
    beam = Generator(example.schema).beam(example.linked)
    beam = beam._replace(walks=beam.walks[:_JUDGED])
    right = [bool(example.form and answer(walk.form) == answer(example.form)) for walk in beam.walks]
    return Judged(evidence(beam, classify(example.linked.text)), beam.answerable, np.array(right, bool))


def held_out_beams(corpus: Corpus, databases: Mapping[str, Prepared]) -> Iterator[Judged]:
    """One wording of each question in turn, and a few made-up and unanswerable ones."""
    for name in (*databases, HELD_OUT_DOMAIN):
        random = Random(name)
        if own := [each for each in corpus.held_out if each.example.source == name]:
            worded = [corpus.wording(each, place % 3, random) for place, each in enumerate(own)]
            yield from judged_by_rows(worded, databases[name])
        for _ in range(16 if own else 150):
            example = corpus.made_up(name, *corpus.setting(name, random), random)
            with suppress(Inexpressible):
                yield judged(walked(example))
        yield from map(judged, filter(None, (corpus.misplaced(name, random) for _ in range(5))))


def walked(example: Example) -> Example:
    """With its form as the grammar builds it. Raises `Inexpressible`."""
    return replace(
        example, form=example.form and path_to(example.form, Scene(example.schema, example.linked)).form
    )


def fit_ranker(beams: Sequence[Judged]) -> Weights:
    """Listwise: the right walks should take all of a beam's softmax. The prior is the generator's order."""
    prior = np.eye(len(EVIDENCE))[0]
    mixed = [beam for beam in beams if beam.right.any() and not beam.right.all()]

    def loss(weights: Numbers) -> tuple[float, Numbers]:
        total, slope = _SHRINKAGE * ((weights - prior) ** 2).sum(), 2 * _SHRINKAGE * (weights - prior)
        for found, _, right in mixed:
            shares = log_shares(found @ weights)
            total -= np.logaddexp.reduce(shares[right])
            slope += np.exp(shares) @ found - np.exp(log_shares(shares[right])) @ found[right]
        return total, slope

    ranking = minimize(loss, prior, jac=True, method="L-BFGS-B").x
    rows, labels, emphasis = [], [], []
    for found, answerable, right in beams:
        if len(right):
            scores = found @ ranking
            rows.append(signs(found, scores, answerable))
            labels.append(right)
            emphasis.append(
                np.where(scores == scores.max(), 1, 0.03)
            )  # the first is the one that is acted on
    calibrated = LogisticRegression(fit_intercept=False, max_iter=1000)
    calibrated.fit(np.concatenate(rows), np.concatenate(labels), np.concatenate(emphasis))
    return Weights(ranking, calibrated.coef_[0])

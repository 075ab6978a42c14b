"""Fits the combiner to reference alignments."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from mediator.modeling.align.arrays import Floats
from mediator.modeling.align.combiner import Belief, Round, Weights
from mediator.modeling.align.evidence import CASES, Evidence

_ROUNDS = 3
_RIDGE = 1.0
_THINNING = 10
"""Of the pairs that are plainly wrong, one in so many stands for the rest."""


class Example(NamedTuple):
    evidence: Evidence
    truth: NDArray[np.bool_]
    share: float = 1.0
    """How much each pair counts."""
    is_complete: bool = True
    """False where people made the reference and may have missed links. Those it has then count double."""

    @property
    def weights(self) -> Floats:
        weights: Floats = self.share * np.where(self.truth, 1.0 if self.is_complete else 2.0, 1.0)
        return np.where(self.evidence.verdicts, 0.0, weights)


def train(examples: Sequence[Example]) -> list[Round]:
    beliefs = [Belief.at_first(example.evidence) for example in examples]
    truth = np.concatenate([example.truth for example in examples])
    cases = np.concatenate([example.evidence.cases for example in examples])
    rounds: list[Round] = []
    for _ in range(_ROUNDS):
        if rounds:
            beliefs = [belief.after(rounds[-1]) for belief in beliefs]
        features = [belief.features for belief in beliefs]
        names = list(features[0])
        rows = np.vstack([np.column_stack([each[name] for name in names]) for each in features])
        scores = np.concatenate([belief.scores for belief in beliefs])
        is_easy = ~truth & (scores < -7 if rounds else rows[:, names.index("words")] < 0.4)
        thinned = np.where(is_easy, _THINNING * (np.arange(len(truth)) % _THINNING == 0), 1)
        weights = thinned * np.concatenate([example.weights for example in examples])
        # Each case starts from the one before, and so knows of evidence that its own tasks lack.
        found: Weights = {}
        rounds.append({})
        for number, case in enumerate(CASES):
            found = rounds[-1][case] = _fit(names, rows, truth, weights * (cases == number), found)
    return rounds


def _fit(
    names: list[str], rows: Floats, truth: NDArray[np.bool_], weights: Floats, prior: Weights
) -> Weights:
    """Drawn towards `prior`. A feature speaks for a match, so its weight is positive, unless named "is …"."""
    if not weights.any():
        return prior
    rows, truth, weights = rows[weights > 0], truth[weights > 0], weights[weights > 0]
    start = np.array([prior.get(name, 0.0) for name in names])
    ridge = np.array([0.01 if name == "is any pair" else _RIDGE for name in names])

    def loss(found: Floats) -> tuple[float, Floats]:
        scores, pull = rows @ found, ridge * (found - start)
        errors = np.logaddexp(0, scores) - truth * scores
        slope = (weights * (expit(scores) - truth)) @ rows
        return weights @ errors + pull @ (found - start) / 2, slope + pull

    bounds = [(None if name.startswith("is ") else 0, None) for name in names]
    found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxcor": 50}).x
    return {name: weight for name, weight in zip(names, found.round(3).tolist(), strict=True) if weight}

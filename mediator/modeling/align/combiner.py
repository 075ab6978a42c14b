"""Weighs the evidence in rounds of logistic regression. Each round sees what the last made of other pairs."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeAlias

import numpy as np
from scipy.special import expit

from mediator.modeling.align.arrays import Features, Floats
from mediator.modeling.align.evidence import CASES, Evidence
from mediator.modeling.align.rivals import crowding, rivalry

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
_CERTAIN = 20.0

Weights: TypeAlias = dict[str, float]
Round: TypeAlias = dict[str, Weights]
"""The weights for each case."""


@cache
def shipped_rounds() -> list[Round]:
    return list(json.loads(WEIGHTS_FILE.read_bytes())["rounds"])


@dataclass(frozen=True)
class Belief:
    """The state of one task before or after a round."""

    evidence: Evidence
    merits: Features
    """The features of a pair that do not depend on its rivals."""
    standing: Features
    scores: Floats
    """The last round's log-odds."""

    @classmethod
    def at_first(cls, evidence: Evidence) -> "Belief":
        return cls(evidence, evidence.features, {}, np.zeros(len(evidence.verdicts)))

    @property
    def features(self) -> Features:
        return self.merits | self.standing

    @property
    def confidences(self) -> Floats:
        confidences: Floats = expit(self.scores)
        return confidences

    def after(self, weights: Round) -> "Belief":
        evidence, verdicts = self.evidence, self.evidence.verdicts
        alone = np.where(verdicts, _CERTAIN * verdicts, self._weighed(self.merits, weights))
        rest = self._weighed(self.standing, weights) if self.standing else -crowding(alone, evidence.pairs)
        scores = np.where(verdicts, alone, alone + rest)
        merits = evidence.features | evidence.structure.by_matches(expit(scores))
        return Belief(evidence, merits, rivalry(alone, evidence.pairs, evidence.edits), scores)

    def _weighed(self, features: Features, weights: Round) -> Floats:
        total = np.zeros(len(self.scores))
        for name, values in features.items():
            total += np.array([weights[case].get(name, 0) for case in CASES])[self.evidence.cases] * values
        return total


def weigh(evidence: Evidence, rounds: list[Round]) -> Belief:
    belief = Belief.at_first(evidence)
    for weights in rounds:
        belief = belief.after(weights)
    return belief

"""The default ranker's two linear models: one orders a beam, the other says how often it is then right."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from nl_frontend.rank.evidence import EVIDENCE

Numbers: TypeAlias = NDArray[np.float64]

_DOUBTS = (
    "log-probability",
    "needed options left",
    "words unaccounted",
    "words left",
    "numbers left",
    "stored values left",
    "names left",
)
SIGNS = (*_DOUBTS, "share", "log share", "answerable", "constant")


@dataclass(frozen=True)
class Weights:
    ranking: Numbers
    """For `EVIDENCE`."""
    calibration: Numbers
    """For `SIGNS`."""

    @classmethod
    def load(cls, file: Path) -> "Weights":
        stored = json.loads(file.read_bytes())
        return cls(
            np.array([stored["ranking"][name] for name in EVIDENCE]),
            np.array([stored["calibration"][name] for name in SIGNS]),
        )

    def save(self, file: Path) -> None:
        stored = {
            "ranking": dict(zip(EVIDENCE, self.ranking.round(4).tolist(), strict=True)),
            "calibration": dict(zip(SIGNS, self.calibration.round(4).tolist(), strict=True)),
        }
        file.write_text(json.dumps(stored, indent=2) + "\n", "utf-8")


def log_shares(scores: Numbers) -> Numbers:
    return scores - np.logaddexp.reduce(scores)  # type: ignore[no-any-return]


def chance(log_odds: Numbers | float) -> Numbers:
    return np.asarray(0.5 + np.tanh(log_odds / 2) / 2)


def signs(evidence: Numbers, scores: Numbers, answerable: float) -> Numbers:
    """A row for each walk, and a column for each of `SIGNS`."""
    shares, ones = log_shares(scores), np.ones(len(scores))
    doubts = evidence[:, [EVIDENCE.index(name) for name in _DOUBTS]]
    return np.column_stack([doubts, np.exp(shares), shares, -np.logaddexp(0, 2 - answerable) * ones, ones])

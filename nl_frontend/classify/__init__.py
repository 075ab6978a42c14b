"""What kind of answer an English question wants, by logistic regression over its words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from nl_frontend.classify.features import features
from nl_frontend.form import Select, is_aggregated

TYPES: tuple[Literal["list", "count", "boolean"], ...] = ("list", "count", "boolean")
OPERATIONS = ("aggregate", "grouping", "order", "limit", "negation")
MODEL = Path(__file__).with_name("classifier.npz")


def operations(found: Sequence[object]) -> frozenset[str]:
    """Those of `OPERATIONS` that a form with these parts uses."""
    selects = [part for part in found if isinstance(part, Select)]
    used = {
        "aggregate": any(map(is_aggregated, found)),
        "grouping": any(select.groups for select in selects),
        "order": any(select.order for select in selects),
        "limit": any(select.limit or select.within for select in selects),
        "negation": any(
            getattr(x, "negated", False) or getattr(x, "operator", "") in ("!=", "except") for x in found
        ),
    }
    return frozenset(name for name in used if used[name])


@dataclass(frozen=True, slots=True)
class Classification:
    type: Literal["list", "count", "boolean"]
    """The likeliest. "How many people live in X" looks like a count, and may be a stored number."""
    types: dict[str, float]
    operations: dict[str, float]
    """The chance that the query needs each of `OPERATIONS`."""

    def vector(self) -> list[float]:
        return [*self.types.values(), *self.operations.values()]


@dataclass(frozen=True, slots=True)
class Classifier:
    rows: dict[str, int]
    weights: NDArray[np.float32]
    """A row for each feature, and a column for each type and operation."""

    @classmethod
    def load(cls, file: Path) -> "Classifier":
        with np.load(file) as stored:
            names = stored["features"].tobytes().decode().split("\n")
            return cls({name: row for row, name in enumerate(names)}, stored["weights"].astype(np.float32))

    def save(self, file: Path) -> None:
        names = np.frombuffer("\n".join(self.rows).encode(), np.uint8)
        np.savez_compressed(file, features=names, weights=self.weights.astype(np.float16))

    def classify(self, question: str) -> Classification:
        scores = self.weights[[self.rows[name] for name in features(question) if name in self.rows]].sum(0)
        of_types, of_operations = np.split(scores, [len(TYPES)])
        odds = np.exp(of_types - of_types.max())
        return Classification(
            TYPES[odds.argmax()],
            dict(zip(TYPES, (odds / odds.sum()).tolist(), strict=True)),
            dict(zip(OPERATIONS, (0.5 + np.tanh(of_operations / 2) / 2).tolist(), strict=True)),
        )


def classify(question: str) -> Classification:
    return _shipped().classify(question)


@cache
def _shipped() -> Classifier:
    return Classifier.load(MODEL)

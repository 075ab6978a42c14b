"""The Manhattan-LSTM and Tree-LSTM rankers, which compare a vector of the question with each query's."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from mediator.text.encoder import Vectors, encode
from nl_frontend.form import Form
from nl_frontend.links import Linked
from nl_frontend.rank.lstm.network import DESIGNS, Design, Forest, Library, Places, Weights

NAMES = tuple(DESIGNS)
FOLDER = Path(__file__).parents[2] / "models"


def _sum_into(rows: Vectors, places: Places, count: int) -> Vectors:
    sums = np.zeros((count, rows.shape[1]), rows.dtype)
    np.add.at(sums, places, rows)
    return sums


NUMPY = Library(np.tanh, np.asarray, _sum_into)


@dataclass(frozen=True)
class LstmRanker:
    design: Design
    weights: Weights

    def probabilities(self, linked: Linked, forms: Sequence[Form]) -> Vectors:
        """For each form, the chance that it is the right one of these."""
        if not forms:
            return np.zeros(0, np.float32)
        queries = [self.design.query(form, linked) for form in forms]
        forest = Forest.of([self.design.question(linked), *queries], encode)
        scores = self.design.scores(forest, np.zeros(len(forms), np.intp), self.weights, NUMPY)
        odds: Vectors = np.exp(scores - scores.max())
        odds /= odds.sum()
        return odds


@cache
def load(name: str, folder: Path = FOLDER) -> LstmRanker:
    with np.load(folder / f"{name}.npz") as stored:
        return LstmRanker(DESIGNS[name], {key: stored[key].astype(np.float32) for key in stored})

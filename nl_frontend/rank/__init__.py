"""Orders the generator's candidates, and gives each the chance that it is what was meant."""

from pathlib import Path

import numpy as np

from nl_frontend.candidates import Beam, Generator
from nl_frontend.candidates.runtime import FOLDER
from nl_frontend.classify import Classification, classify
from nl_frontend.form import Candidate
from nl_frontend.links import Linked
from nl_frontend.rank import lstm
from nl_frontend.rank.evidence import evidence
from nl_frontend.rank.weights import Weights, chance, signs
from nl_frontend.schema import Schema

WEIGHTS = "ranker.json"


class Ranker:
    def __init__(self, schema: Schema, name: str = "default", folder: Path = FOLDER) -> None:
        """`name` is the setting `ask.ranker`."""
        self._generator = Generator(schema, folder)
        self._weights = Weights.load(folder / WEIGHTS)
        self._baseline = None if name == "default" else lstm.load(name)

    def rank(self, linked: Linked, hints: Classification | None = None) -> list[Candidate]:
        """Best first."""
        return self.order(self._generator.beam(linked), hints)

    def order(self, beam: Beam, hints: Classification | None = None) -> list[Candidate]:
        if not beam.walks:
            return []
        linked, forms = beam.scene.linked, [walk.form for walk in beam.walks]
        answerable = float(chance(beam.answerable))
        if self._baseline:
            scores = self._baseline.probabilities(linked, forms).astype(np.float64)
            confidences = scores * answerable
        else:
            found = evidence(beam, hints or classify(linked.text))
            scores = found @ self._weights.ranking
            confidences = chance(signs(found, scores, beam.answerable) @ self._weights.calibration)
        order = np.argsort(-scores, kind="stable")
        falling = np.minimum.accumulate(confidences[order])
        foreign = tuple(beam.senses.foreign.tolist())
        return [
            Candidate(form, confidence, answerable, tuple(beam.senses.accounted(form).tolist()), foreign)
            for form, confidence in zip((forms[place] for place in order), falling.tolist(), strict=True)
        ]

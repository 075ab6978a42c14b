"""Declines a question rather than answer it without something that it says."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nl_frontend.decline.leftovers import Leftovers
from nl_frontend.decline.signs import SIGNS, signs, suspects
from nl_frontend.form import Candidate

WEIGHTS = Path(__file__).parent.parent / "models" / "decline.json"


class Objection(NamedTuple):
    reason: str
    """A key of the language's phrases."""
    places: list[int]
    """The tokens that it is about."""


def objection(leftovers: Leftovers, candidate: Candidate) -> Objection | None:
    if dropped := leftovers.dropped():
        return Objection("unused_words", dropped)
    if unknown := list(leftovers.unknown()):
        return Objection("unknown_words", unknown)
    if not any(leftovers.used):
        words = suspects(leftovers)
        if candidate.confidence < 0.5:
            return Objection("unknown_words" if words else "no_reading", words)
    odds = signs(leftovers, candidate) @ _weights()
    if not len(odds) or odds.max() <= 0:
        return None
    lost = [place for place, each in zip(suspects(leftovers), odds, strict=True) if each > -0.5]
    known = {x for each in leftovers.linked.links if each.score > 0.9 for x in range(each.start, each.end)}
    known |= {x for each in leftovers.linked.values if each.terms for x in range(each.start, each.end)}
    unknown = [place for place in lost if place not in known]
    return Objection("unknown_words", unknown) if unknown else Objection("unused_words", lost)


@cache
def _weights() -> NDArray[np.float64]:
    stored = json.loads(WEIGHTS.read_bytes())
    return np.array([stored[name] for name in SIGNS])

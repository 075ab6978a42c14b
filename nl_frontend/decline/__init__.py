"""Declines a question rather than answer it without something that it says."""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from nl_frontend.decline.leftovers import Leftovers
from nl_frontend.decline.signs import Signs, suspects
from nl_frontend.form import Candidate
from nl_frontend.link import covered

MODEL = Path(__file__).parent.parent / "models" / "decline.json"

_HOPELESS = 0.03
_SURE_WITHOUT_LINKS = 0.7
_SUSPICIOUS = -0.7
"""Once a question is declined, the words with these log-odds are named too."""


class Objection(NamedTuple):
    reason: str
    """A key of the language's phrases."""
    places: list[int]
    """The tokens that it is about."""


def objection(leftovers: Leftovers, candidate: Candidate) -> Objection | None:
    odds = dict(zip(suspects(leftovers), map(_log_odds, Signs(leftovers, candidate).rows()), strict=True))
    certain = [*leftovers.dropped(), *leftovers.unknown()]
    least = _SURE_WITHOUT_LINKS if not any(leftovers.used) else _HOPELESS if odds else 0
    if candidate.confidence < least:
        lost = [*certain, *odds]
    elif certain or any(each > 0 for each in odds.values()):
        lost = [*certain, *(place for place, each in odds.items() if each > _SUSPICIOUS)]
    else:
        return None
    linked = leftovers.linked
    known = covered([*linked.links, *(value for value in linked.values if value.terms)], 0.9)
    unknown = [place for place in lost if linked.tokens[place].kind == "word" and place not in known]
    if unknown:
        return Objection("unknown_words", unknown)
    return Objection("unused_words" if lost else "no_reading", lost)


def _log_odds(signs: list[float]) -> float:
    """That a word is a condition which the query lacks, by boosted trees."""
    total = 0.0
    for tree in _trees():
        while isinstance(tree, list):
            sign, threshold, low, high = tree
            tree = low if signs[sign] <= threshold else high
        total += tree
    return total


@cache
def _trees() -> list[Any]:
    """Each is a number, or a sign's place, a threshold, and the trees for at most and for more than that."""
    return list(json.loads(MODEL.read_bytes()))

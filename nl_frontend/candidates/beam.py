"""Searches the grammar's walks, likeliest first."""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, get_args

import numpy as np
from numpy.typing import NDArray

from nl_frontend.candidates.grammar import walk
from nl_frontend.candidates.meaning import meaning
from nl_frontend.candidates.scene import Scene
from nl_frontend.candidates.steps import DeadEnd, Slot, Step, Walking
from nl_frontend.form import Form

SLOTS = {slot: place for place, slot in enumerate(get_args(Slot))}

_MOST_STEPS = 90
_MARGIN = 11.0
"""A walk this far below the best finished one, in log-probability, is given up."""


class Walk(NamedTuple):
    form: Form
    log_probability: float
    """Of all the walks found that mean the same."""
    steps: tuple[tuple[Slot, int, float], ...]
    """Each slot, with the number of the option chosen and its log-probability."""


class Scorer(Protocol):
    def __call__(
        self, parents: list[int], chosen: list[int], slots: NDArray[np.int64], marks: NDArray[np.uint8]
    ) -> NDArray[np.float32]:
        """Log-probabilities of the next option of walks, each of which goes on from one of the last call."""


@dataclass
class _Partial:
    walking: Walking[Form]
    step: Step
    score: float = 0.0
    steps: tuple[tuple[Slot, int, float], ...] = ()
    parent: int = 0
    continued: bool = field(default=False, init=False)


def search(scene: Scene, scorer: Scorer, width: int) -> list[Walk]:
    found: dict[object, Walk] = {}
    beam = [_Partial(start := walk(scene), next(start))]
    best = -np.inf
    for _ in range(_MOST_STEPS):
        marks = np.stack([each.step.marks() for each in beam])
        scores = scorer(
            [each.parent for each in beam],
            [each.steps[-1][1] if each.steps else 0 for each in beam],
            np.array([(SLOTS[each.step.slot], each.step.depth) for each in beam]),
            marks,
        )
        totals = np.where(marks, scores + np.array([[each.score] for each in beam]), -np.inf)
        parents, beam = beam, []
        floor = max(best, totals.max()) - _MARGIN
        for flat in np.argsort(-totals, axis=None)[: 3 * width].tolist():
            place, option = divmod(flat, totals.shape[1])
            parent, total = parents[place], float(totals[place, option])
            if len(beam) == width or total <= floor:
                break
            steps = (*parent.steps, (parent.step.slot, option, float(scores[place, option])))
            walking = _resumed(scene, parent)
            try:
                beam.append(_Partial(walking, walking.send(scene.options[option]), total, steps, place))
            except StopIteration as finished:
                _keep(found, Walk(finished.value, total, steps))
                best = max(best, total)
            except DeadEnd:
                pass
        if not beam:
            break
    return sorted(found.values(), key=lambda each: -each.log_probability)[:width]


def _resumed(scene: Scene, partial: _Partial) -> Walking[Form]:
    """A generator can't be copied, so all but the first to go on from a walk take its steps again."""
    if not partial.continued:
        partial.continued = True
        return partial.walking
    next(walking := walk(scene))
    for _, option, _ in partial.steps:
        walking.send(scene.options[option])
    return walking


def _keep(found: dict[object, Walk], new: Walk) -> None:
    key = meaning(new.form)
    if old := found.get(key):
        total = float(np.logaddexp(old.log_probability, new.log_probability))
        new = max(old, new, key=lambda each: each.log_probability)._replace(log_probability=total)
    found[key] = new

"""Scores given forms as if the beam had found them, to compare rankers on the same candidates."""

from collections.abc import Sequence
from contextlib import suppress

from nl_frontend.candidates import Beam, Walk, runtime
from nl_frontend.candidates.beam import SLOTS
from nl_frontend.candidates.scene import Scene
from nl_frontend.form import Form
from nl_frontend.training.gold import Inexpressible
from nl_frontend.training.oracle import path_to


def forced_beam(scene: Scene, forms: Sequence[Form]) -> Beam:
    """Forms that no walk builds are left out."""
    walks = []
    reading = runtime.Reading(runtime.model(runtime.FOLDER), scene)
    for form in forms:
        with suppress(Inexpressible):
            _, slots, marks, chosen = path_to(form, scene)
            reading.restart()
            options = chosen.tolist()
            steps = tuple(
                (
                    list(SLOTS)[slot[0]],
                    option,
                    float(reading([0], [last], slot[None], offer[None])[0, option]),
                )
                for slot, offer, last, option in zip(slots, marks, [0, *options], options, strict=False)
            )
            walks.append(Walk(form, sum(score for _, _, score in steps), steps))
    return Beam(walks, scene, reading.needed, reading.answerable, reading.senses)

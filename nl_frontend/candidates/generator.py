"""From a linked question to a beam of walks."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nl_frontend.candidates import runtime
from nl_frontend.candidates.beam import Walk, search
from nl_frontend.candidates.focus import focus
from nl_frontend.candidates.scene import Scene
from nl_frontend.candidates.senses import Senses
from nl_frontend.links import Linked
from nl_frontend.schema import Schema

BEAM_WIDTH = 12
MOST_ITEMS = 88


class Beam(NamedTuple):
    walks: list[Walk]
    scene: Scene
    needed: NDArray[np.float32]
    """For each option of the scene, the log-odds that the right walk takes it."""
    answerable: float
    """The log-odds that the schema holds what is asked."""
    senses: Senses


class Generator:
    def __init__(self, schema: Schema, folder: Path = runtime.FOLDER) -> None:
        self._schema, self._model = schema, runtime.model(folder)

    def beam(self, linked: Linked) -> Beam:
        scene = Scene(focus(self._schema, linked, MOST_ITEMS), linked, self._schema)
        reading = runtime.Reading(self._model, scene)
        walks = search(scene, reading, BEAM_WIDTH)
        return Beam(walks, scene, reading.needed, reading.answerable, reading.senses)

    def generate(self, linked: Linked) -> list[Walk]:
        """Likeliest first."""
        return self.beam(linked).walks

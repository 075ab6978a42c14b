"""What the network takes each token of a question to stand for."""

import numpy as np
from numpy.typing import NDArray

from nl_frontend.candidates.features import FILLER, FOREIGN, OTHER_SENSES, rows_of
from nl_frontend.candidates.scene import Scene
from nl_frontend.form import Form, parts
from nl_frontend.schema import Attribute, Class, Item, Relation


def items_of(form: Form | None) -> set[Item]:
    return {part for part in parts(form) if isinstance(part, Class | Attribute | Relation)}


def columns_of(scene: Scene) -> dict[Item, int]:
    rows = rows_of(scene)
    return {item: len(OTHER_SENSES) + rows[item] for item in scene.schema.items}


class Senses:
    def __init__(self, scene: Scene, log_probabilities: NDArray[np.float32]) -> None:
        self._chances = np.exp(log_probabilities[1 : len(scene.linked.tokens) + 1], dtype=np.float64)
        self._columns = columns_of(scene)
        self.foreign = self._chances[:, FOREIGN]
        """For each token, the chance that it asks for what the schema lacks."""

    def accounted(self, form: Form) -> NDArray[np.float64]:
        """For each token, the chance that it stands for one of the form's items, or needs none."""
        used = sorted(self._columns[item] for item in items_of(form) & self._columns.keys())
        return self._chances[:, [FILLER, *used]].sum(1).clip(max=1)  # type: ignore[no-any-return]

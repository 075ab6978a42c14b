"""Runs the trained network with ONNX Runtime."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from mediator.text.encoder import onnx_session
from nl_frontend.candidates.features import Spelling, features
from nl_frontend.candidates.scene import Scene
from nl_frontend.candidates.senses import Senses

FOLDER = Path(__file__).parent.parent / "models" / "generator"
READER_INPUTS = ("words", "rows", "traits", "ties", "options")
READER_OUTPUTS = ("memory", "keys", "padding", "vectors", "affinity", "needed", "answerable", "senses")
WALKER_INPUTS = (*READER_OUTPUTS[:5], "previous", "slots", "marks", "state")


def spelling(tokenizer_file: Path) -> Spelling:
    tokenizer = Tokenizer.from_file(tokenizer_file)
    tokenizer.padding = None
    compiled = tokenizer.compile()

    @lru_cache(maxsize=50_000)
    def pieces(text: str) -> Sequence[int]:
        return tuple(compiled.encode(text, add_special_tokens=False).ids)

    return pieces


class Model:
    def __init__(self, folder: Path) -> None:
        self.spelling = spelling(folder / "tokenizer.json")
        with np.load(folder / "words.npz") as words:
            self.words, self.scales = words["vectors"], words["scales"]
        self.reader = onnx_session(folder / "reader.onnx")
        self.walker = onnx_session(folder / "walker.onnx")


model = cache(Model)


class Reading:
    """What the network makes of one scene. It scores the steps of a beam."""

    def __init__(self, trained: Model, scene: Scene) -> None:
        read = features(scene, trained.spelling, trained.words)
        words = trained.words[read.pieces] * trained.scales[read.pieces]
        inputs = [each[None] for each in (words, *read[1:])]
        outputs = trained.reader.run(None, dict(zip(READER_INPUTS, inputs, strict=True)))
        self.needed: NDArray[np.float32] = outputs[5][0]
        """For each option, the log-odds that the right walk takes it."""
        self.answerable = float(outputs[6][0])
        """The log-odds that the schema holds what is asked."""
        self.senses = Senses(scene, outputs[7][0])
        self._walker, self._scene = trained.walker, outputs[:5]
        self.restart()

    def restart(self) -> None:
        self._state = np.zeros((4, 1, self._scene[0].shape[-1]), np.float32)

    def __call__(
        self, parents: list[int], chosen: list[int], slots: NDArray[np.int64], marks: NDArray[np.uint8]
    ) -> Any:
        previous = self._scene[3][0, chosen]
        steps = (each[:, None] for each in (previous, slots, marks.astype(np.int32)))
        inputs = (*self._scene, *steps, self._state[:, parents])
        scores, self._state = self._walker.run(None, dict(zip(WALKER_INPUTS, inputs, strict=True)))
        return scores[:, 0]

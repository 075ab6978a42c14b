"""Examples as padded tensors, in batches of like length."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from random import Random
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from nl_frontend.candidates.features import Features
from nl_frontend.candidates.scene import Scene
from nl_frontend.training.examples import Example, varied
from nl_frontend.training.gold.graph import Inexpressible
from nl_frontend.training.oracle import path_to

STEP = 64
"""Examples. They come in two batches, so that a step has both long and short ones, and little padding."""
_SORTED_TOGETHER = 16
"""Steps."""
_NO_PATH = np.zeros((1, 2), np.int64), np.zeros((1, 1), np.uint8), np.array([-1])


class Batch(NamedTuple):
    pieces: Tensor
    rows: Tensor
    traits: Tensor
    ties: Tensor
    options: Tensor
    senses: Tensor
    slots: Tensor
    marks: Tensor
    chosen: Tensor
    """All -1 for a question that the schema can't answer."""


def steps(
    example: Callable[[Random], Example], read: Callable[[Scene], Features], start: int = 0
) -> Iterator[list[Batch]]:
    """Endless, and the same from any start."""
    first, skipped = divmod(start, _SORTED_TOGETHER)
    for seed in count(first):
        random = Random(seed)
        made = filter(None, (_arrays(example(random), read, random) for _ in count()))
        arrays = sorted(islice(made, STEP * _SORTED_TOGETHER), key=lambda each: len(each[0]))
        halves = [arrays[place : place + STEP // 2] for place in range(0, len(arrays), STEP // 2)]
        random.shuffle(halves)
        for place in range(2 * skipped if seed == first else 0, len(halves), 2):
            yield [_batch(half) for half in halves[place : place + 2]]


def _batch(examples: Sequence[tuple[NDArray[Any], ...]]) -> Batch:
    columns = zip(Batch._fields, zip(*examples, strict=True), strict=True)
    return Batch(*(_padded(column, -(name in ("rows", "chosen"))) for name, column in columns))


def _arrays(
    example: Example, read: Callable[[Scene], Features], random: Random
) -> tuple[NDArray[Any], ...] | None:
    scene, form, senses = varied(example, random)
    try:
        path = path_to(form, scene)[1:] if form else _NO_PATH
    except Inexpressible:
        return None
    return *read(scene), senses, *path


def _padded(arrays: Sequence[NDArray[Any]], filler: int) -> Tensor:
    padded = np.full((len(arrays), *np.max([each.shape for each in arrays], axis=0)), filler, arrays[0].dtype)
    for place, array in enumerate(arrays):
        padded[place][tuple(map(slice, array.shape))] = array
    return torch.from_numpy(padded)

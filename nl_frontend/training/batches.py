"""Examples as padded tensors, in batches of like length."""

from collections.abc import Callable, Iterator, Sequence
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

_SORTED_TOGETHER = 12
"""Batches."""


class Batch(NamedTuple):
    pieces: Tensor
    rows: Tensor
    traits: Tensor
    ties: Tensor
    options: Tensor
    slots: Tensor
    marks: Tensor
    chosen: Tensor
    """All -1 for a question that the schema can't answer."""


def batches(
    examples: Sequence[Example], read: Callable[[Scene], Features], size: int, random: Random
) -> Iterator[Batch]:
    for start in range(0, len(examples), size * _SORTED_TOGETHER):
        chunk = examples[start : start + size * _SORTED_TOGETHER]
        arrays = [found for example in chunk if (found := _arrays(example, read, random))]
        arrays.sort(key=lambda each: len(each[0]))
        groups = np.array_split(np.arange(len(arrays)), -(-len(chunk) // size))
        for group in random.sample(groups, len(groups)):
            columns = zip(*(arrays[place] for place in group), strict=True)
            yield Batch(
                *(
                    _padded(x, -(name in ("rows", "chosen")))
                    for name, x in zip(Batch._fields, columns, strict=True)
                )
            )


def _arrays(
    example: Example, read: Callable[[Scene], Features], random: Random
) -> tuple[NDArray[Any], ...] | None:
    scene, form = varied(example, random)
    if form is None:
        return (
            *read(scene),
            np.zeros((1, 2), np.int64),
            np.zeros((1, 1), np.uint8),
            np.array([-1]),
        )
    try:
        return *read(scene), *path_to(form, scene)[1:]
    except Inexpressible:
        return None


def _padded(arrays: Sequence[NDArray[Any]], filler: int) -> Tensor:
    padded = np.full((len(arrays), *np.max([each.shape for each in arrays], axis=0)), filler, arrays[0].dtype)
    for place, array in enumerate(arrays):
        padded[place][tuple(map(slice, array.shape))] = array
    return torch.from_numpy(padded)

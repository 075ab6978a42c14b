"""What the sampled values of two attributes say."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from mediator.modeling.align.arrays import Features, Matrix, Pairs, dots, table
from mediator.modeling.align.model import Entity

MOST_VALUES = 500
_LONGEST = 60
_NUMBER = re.compile(r"[+-]?\d+(\.\d*)?")
_SMALL_NUMBER = re.compile(r"-?\d{1,3}")


def _canonical(value: str) -> str:
    value = value.strip()[:_LONGEST].casefold()
    return value.rstrip("0").rstrip(".") if "." in value and _NUMBER.fullmatch(value) else value


def _trigrams(value: str) -> Iterable[str]:
    padded = f" {value} "
    return (padded[start : start + 3] for start in range(len(value)))


def _shape(value: str) -> Iterable[str]:
    return [re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", value))[:6]]


def _size(value: str) -> Iterable[tuple[bool, int]]:
    """Two neighbouring steps on a scale, so that near sizes overlap."""
    is_number = bool(_NUMBER.fullmatch(value))
    step = round(2 * math.asinh(float(value)) if is_number else 4 * math.log(len(value)))
    return (is_number, step), (is_number, step + 1)


_VIEWS: dict[str, Callable[[str], Iterable[object]]] = {
    "values": lambda value: [value],
    "telling values": lambda value: [] if _SMALL_NUMBER.fullmatch(value) else [value],
    "values' letters": _trigrams,
    "values' shapes": _shape,
    "values' sizes": _size,
}


class Values:
    def __init__(self, entities: Sequence[Entity]) -> None:
        samples = [Counter(map(_canonical, entity.values[:MOST_VALUES])) for entity in entities]
        missing = np.array([sample.pop("", 0) for sample in samples])
        present = np.array([sample.total() for sample in samples])
        self.sampled = missing + present > 0
        self._filled = present > 0
        self._missing = missing / np.maximum(missing + present, 1)
        self._variety = np.array([len(sample) for sample in samples]) / np.maximum(present, 1)
        self._views = {name: table((_roots(x, view) for x in samples), {}) for name, view in _VIEWS.items()}
        self.telling: Matrix = self._views["telling values"]
        """A row for each entity. Small numbers are left out, as unrelated columns share them."""

    def features(self, pairs: Pairs) -> Features:
        left, right = pairs
        sampled, filled = self.sampled[left] & self.sampled[right], self._filled[left] & self._filled[right]
        shared = {name: dots(view, view, pairs) for name, view in self._views.items()}
        return shared | {
            "telling values": np.sqrt(shared["telling values"]),  # two samples of a key share only a few
            "is filled": 1.0 * filled,
            "gaps differ": -abs(self._missing[left] - self._missing[right]) * sampled,
            "varieties differ": -abs(self._variety[left] - self._variety[right]) * filled,
        }


def _roots(sample: Counter[str], view: Callable[[str], Iterable[object]]) -> dict[object, float]:
    """The roots of the shares, whose dot product is the Bhattacharyya coefficient of two samples."""
    counts: Counter[object] = Counter()
    for value, count in sample.items():
        for key in view(value):
            counts[key] += count
    total = counts.total()
    return {key: math.sqrt(count / total) for key, count in counts.items()}

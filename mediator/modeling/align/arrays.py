"""Pairs of entities, and their features, as arrays."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.integer[Any]]
Matrix: TypeAlias = Any
"""An array of NumPy or a sparse one of SciPy."""
Features: TypeAlias = dict[str, Floats]

_PAIRS_PER_BLOCK = 8192


class Pairs(NamedTuple):
    left: Indices
    right: Indices

    def at(self, places: Any) -> "Pairs":
        return Pairs(self.left[places], self.right[places])


def blocks(size: int, step: int = _PAIRS_PER_BLOCK) -> Iterator[slice]:
    return (slice(start, start + step) for start in range(0, size, step))


def distinct(pairs: Pairs) -> tuple[Pairs, Indices]:
    """The different pairs in order, and where each given pair is among them."""
    codes, places = np.unique(pairs.left.astype(np.int64) << 32 | pairs.right, return_inverse=True)
    return Pairs(codes >> 32, codes & 0xFFFFFFFF), places


def dots(left: Matrix, right: Matrix, pairs: Pairs) -> Floats:
    """The dot product of the two rows of each pair."""
    products = np.zeros(len(pairs.left), np.float32)
    for block in blocks(len(products)):
        ours, theirs = left[pairs.left[block]], right[pairs.right[block]]
        products[block] = (
            (ours * theirs).sum(axis=1) if sparse.issparse(left) else np.einsum("ij,ij->i", ours, theirs)
        )
    return products


def table(rows: Iterable[Mapping[Any, float]], columns: dict[Any, int]) -> Matrix:
    """A sparse row for each mapping. A key that `columns` lacks is added to it."""
    starts, places, cells = [0], list[int](), list[float]()
    for row in rows:
        places += (columns.setdefault(key, len(columns)) for key in row)
        cells += row.values()
        starts.append(len(places))
    shape = len(starts) - 1, max(len(columns), 1)
    return sparse.csr_array((np.array(cells, np.float32), np.array(places, np.int64), starts), shape=shape)


def unit(rows: Matrix) -> Matrix:
    lengths = np.sqrt((rows * rows).sum(axis=1))
    return sparse.diags_array(1 / np.maximum(lengths, np.float32(1e-9))) @ rows


def greatest(values: Floats, groups: Indices, size: int) -> Floats:
    """The greatest value of each group, and at least 0."""
    most = np.zeros(size, values.dtype)
    np.maximum.at(most, groups, values)
    return most

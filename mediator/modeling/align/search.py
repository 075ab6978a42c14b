"""Finds each row's nearest among other rows, with no matrix of all pairs, and without trying all if many."""

from collections.abc import Iterator
from math import isqrt

import numpy as np
from scipy import sparse

from mediator.modeling.align.arrays import Floats, Indices, Matrix, Pairs, blocks, unit

_CELLS_PER_BLOCK = 4_000_000
_ALL_PAIRS = 50_000_000
"""Up to so many, all pairs of dense rows are tried."""
_PAIRS_PER_COLUMN = 500_000
"""A word or value that more pairs share is too common to search by."""
_PROBES = 10

_Found = tuple[Indices, Indices, Floats]
"""Rows on the left, rows on the right, and their dot products."""


def nearest(left: Matrix, right: Matrix, count: int) -> Pairs:
    """For each row of `left`, the rows of `right` with the greatest positive dot products."""
    if not (left.shape[0] and right.shape[0]):
        return Pairs(*np.empty((2, 0), np.int64))
    if sparse.issparse(left):
        found = _sharing_columns(left, right, count)
    elif len(left) * len(right) > _ALL_PAIRS:
        found = _in_clusters(left, right, count)
    else:
        found = _among_all(left, right, count)
    return Pairs(*_best(tuple(map(np.concatenate, zip(*found, strict=True))), count)[:2])


def _best(found: tuple[Matrix, ...], count: int) -> _Found:
    rows, columns, scores = found
    order = np.lexsort((-scores, rows))
    ranks = np.arange(len(order)) - np.searchsorted(rows[order], rows[order])
    kept = order[(ranks < count) & (scores[order] > 0)]
    return rows[kept], columns[kept], scores[kept]


def _among_all(left: Floats, right: Floats, count: int) -> Iterator[_Found]:
    for block in blocks(len(left), _CELLS_PER_BLOCK // len(right) + 1):
        scores = left[block] @ right.T
        rows = np.arange(len(scores))
        for _ in range(count):  # for a small count, quicker than argpartition
            best = scores.argmax(axis=1)
            yield rows + block.start, best, scores[rows, best]
            scores[rows, best] = 0


def _in_clusters(left: Floats, right: Floats, count: int) -> Iterator[_Found]:
    """Groups the right rows by k-means. A left row is compared with those of the nearest groups."""
    centres = right[np.random.default_rng(0).choice(len(right), isqrt(len(right)), replace=False)]
    for _ in range(3):
        members = _groups(right, centres, 1)
        centres = unit(members @ right)
    askers = _groups(left, centres, _PROBES)
    for group in range(len(centres)):
        ours, theirs = askers[[group]].indices, members[[group]].indices
        if len(theirs):
            for rows, columns, scores in _among_all(left[ours], right[theirs], count):
                yield ours[rows], theirs[columns], scores


def _groups(rows: Floats, centres: Floats, count: int) -> Matrix:
    """For each centre, the rows that have it among their nearest."""
    own, centre, _ = map(np.concatenate, zip(*_among_all(rows, centres, count), strict=True))
    return sparse.csr_array((np.ones(len(own), np.float32), (centre, own)), shape=(len(centres), len(rows)))


def _sharing_columns(left: Matrix, right: Matrix, count: int) -> Iterator[_Found]:
    ours, theirs = (np.bincount(side.indices, minlength=side.shape[1]) for side in (left, right))
    telling = ours * theirs <= _PAIRS_PER_COLUMN
    left, columns = left[:, telling], right[:, telling].T.tocsr()
    for block in blocks(left.shape[0], 512):
        scores = (left[block] @ columns).tocoo()
        yield _best((scores.row + block.start, scores.col, scores.data), count)

import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from mediator.modeling.align.arrays import unit
from mediator.modeling.align.search import nearest


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_few_rows_get_their_true_nearest(form):
    random = np.random.default_rng(0)
    left, right = (random.random((size, 30)) * (random.random((size, 30)) < 0.1) for size in (700, 40))
    scores = left @ right.T
    best = {(row, column) for row, own in enumerate(scores) for column in np.argsort(-own)[:3] if own[column]}
    assert set(zip(*nearest(form(left), form(right), 3), strict=True)) == best


def test_many_rows_find_their_twins_in_little_memory():
    random = np.random.default_rng(0)
    rows = unit(random.standard_normal((20_000, 16), np.float32))
    twins = unit(rows + 0.02 * random.standard_normal(rows.shape, np.float32))
    tracemalloc.start()
    pairs = nearest(rows, twins, 1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (pairs.left == pairs.right).sum() > 0.99 * len(rows)
    assert peak < 100_000_000  # all pairs would take 1.6 GB

"""Frees the rows of queries that were cut short."""

import asyncio
import gc
from time import thread_time

import pyarrow as pa

from mediator.server.metrics import Metrics

_LEAST_SECONDS = 1.0
_SHARE_OF_TIME = 0.005
_MANY_ROWS = 100_000


async def sweep(metrics: Metrics) -> None:
    """A failure, a hang-up or a LIMIT leaves tracebacks in cycles, whose frames hold batches.

    Python's collector counts objects, not bytes, so it would wait for hundreds of such queries.
    """
    failures, rows, seconds = 0, 0, 0.0
    while True:
        await asyncio.sleep(max(_LEAST_SECONDS, seconds / _SHARE_OF_TIME))
        if metrics.failures() > failures or metrics.rows_read() > rows + _MANY_ROWS:
            failures, rows = metrics.failures(), metrics.rows_read()
            await asyncio.sleep(_LEAST_SECONDS)  # for the work in the sources to be wound up
            start = thread_time()
            gc.collect()
            pa.system_memory_pool().release_unused()  # or each thread keeps the most that it ever used
            seconds = thread_time() - start

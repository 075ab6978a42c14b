import asyncio
import gc
import weakref

import pytest

from mediator.server import sweeping
from mediator.server.metrics import Metrics
from mediator.server.visit import Visit
from tests.support.people import NAMES


class Batch:
    pass


@pytest.fixture
def no_collector():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


async def test_what_a_failed_query_left_in_cycles_is_freed(no_collector, monkeypatch):
    monkeypatch.setattr(sweeping, "_LEAST_SECONDS", 0.001)
    metrics, batch, freed = Metrics(), Batch(), asyncio.Event()
    batch.cycle = batch
    weakref.finalize(batch, freed.set)
    del batch
    task = asyncio.create_task(sweeping.sweep(metrics))
    metrics.count(Visit("/sparql"), "200")
    await asyncio.sleep(0.02)
    assert not freed.is_set()
    metrics.count(Visit("/sparql"), "504")
    await asyncio.wait_for(freed.wait(), 30)
    task.cancel()


def test_a_request_leaves_nothing_for_the_collector(client, no_collector):
    for _ in range(20):
        assert client.query(NAMES).status == 200
    assert sum(type(each) is Visit for each in gc.get_objects()) < 5

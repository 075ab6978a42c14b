import asyncio
import threading

from mediator.sources.duckdb import database

JOIN = "SELECT count(iri_safe(range::text)) FROM range(3) a JOIN range(3) b USING (range)"
RECORDS = "SELECT sum(total_insertions) FROM duckdb_eviction_queues()"


def value(sql):
    return lambda cursor: cursor.sql(sql).fetchall()[0][0]


async def test_the_local_engine_forgets_its_freed_buffers(monkeypatch):
    monkeypatch.setattr(database, "_MOST_USES", 4)
    local, records = database.Database(2), []
    for _ in range(3):
        assert [await local.call(value(JOIN)) for _ in range(3)] == [3] * 3
        records.append(await local.call(value(RECORDS)))
    await local.close()
    assert 0 < records[0] == records[-1]


async def test_it_is_not_replaced_under_a_query(monkeypatch):
    monkeypatch.setattr(database, "_MOST_USES", 1)
    local, began, go_on = database.Database(2), threading.Event(), threading.Event()

    def long(cursor):
        began.set()
        go_on.wait(30)
        return value(JOIN)(cursor)

    running = asyncio.create_task(local.call(long))
    await asyncio.to_thread(began.wait)
    assert await local.call(value(JOIN)) == 3
    go_on.set()
    assert await running == 3
    await local.close()

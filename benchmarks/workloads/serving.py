"""The server as a process: how soon it answers, and how it behaves while a huge answer streams."""

import asyncio
import statistics
import sys
from collections.abc import Sequence
from itertools import cycle
from time import perf_counter

import numpy as np

from benchmarks import measure, rows, shop
from benchmarks.bench import Bench, Budget
from benchmarks.client import Connection, Failure, sparql_request
from benchmarks.measure import Outcome
from benchmarks.queries import Case, Graph, Query
from benchmarks.rows import Figure, Report, Row
from benchmarks.systems.base import Running, exit_failure, spawned
from benchmarks.workloads import small

_INTERVAL = 0.005
"""Seconds between quick queries."""


async def start(bench: Bench) -> Report:
    source, _ = await bench.shop("postgresql", bench.size(1_000_000, 2000))
    case, budget = Case("start", [shop.look_up(1)]), bench.budget(Budget())
    outcomes = {}
    for system in bench.chosen(bench.on_one_source(Graph([source]), budget)):
        if system.name != "floor":
            outcomes[system.name] = outcome = Outcome()
            try:
                for _ in range(bench.size(3, 1)):
                    async with system.start() as running, running.client() as client:
                        reply = await asyncio.wait_for(client.ask(case.queries[0], keep=True), budget.cap)
                        outcome.seconds.append(perf_counter() - running.spawned)
                        outcome.answers = [reply.read()]
            except measure.FAILURES as error:
                outcome.failure = measure.described(error)
    measure.mark_disagreements(case, outcomes)
    return Report([rows.ahead("Start to first answer", "ms", measure.milliseconds(outcomes), "ontop", 3)])


async def stream(bench: Bench) -> Report:
    count = bench.size(10_000_000, 20_000)
    source, _ = await bench.shop("postgresql", count, held=["person"])
    budget = bench.budget(Budget(case=8, cap=300))
    quick = small.changing("key look-up", shop.look_up, count).queries
    found: dict[str, Figure] = {}
    for system in bench.chosen([bench.mediator(Graph([source]))]):
        try:
            async with system.start() as running, asyncio.timeout(budget.cap):
                found["tenth"] = await _peak_while_streaming(
                    running, shop.everyone(limit=count // 10), count // 10
                )
                found["whole"] = await _peak_while_streaming(running, shop.everyone(), count)
                found["idle"] = await _percentile(running, quick, budget.case / 2)
                log = bench.folder / "client.log"
                command = [
                    sys.executable,
                    "-m",
                    "benchmarks.client",
                    str(running.port),
                    shop.everyone().sparql,
                ]
                with spawned(command, log) as reader:
                    while not log.stat().st_size:
                        await asyncio.sleep(0.01)
                    busy = await _percentile(running, quick[::-1], budget.case)
                    if reader.poll() is not None:
                        raise exit_failure(log)
                    found["busy"] = busy
        except measure.FAILURES as error:
            found = dict.fromkeys(("tenth", "whole", "idle", "busy"), measure.described(error)) | found
    if not found:
        return Report([])
    tenth, whole, idle, streaming = ({"mediator": found[name]} for name in ("tenth", "whole", "idle", "busy"))
    title = f"Peak memory while {count:,} rows stream"
    return Report(
        [
            rows.under(title, "MB", whole, 300),
            rows.flat(f"{title}, against a tenth of them", "MB", tenth, whole, 1.2),
            Row("Key look-up, 99th percentile, server otherwise idle", "ms", idle),
            Row(f"Key look-up, 99th percentile while {count:,} rows stream", "ms", streaming),
        ]
    )


async def _peak_while_streaming(running: Running, query: Query, expected: int) -> float:
    """Gigabytes are too many to keep, so the rows are counted as they pass: each has seven opening braces."""
    braces = 0

    def count(piece: memoryview) -> None:
        nonlocal braces
        braces += int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("{")))

    connection = Connection(running.port)
    with measure.peak_memory(running) as peak:
        response = await connection.send(sparql_request(running.port, query), count)
    connection.close()
    if braces // 7 != expected:
        raise Failure(f"{response.status} with {braces // 7:,} rows of {expected:,}")
    return peak()


async def _percentile(running: Running, queries: Sequence[Query], seconds: float) -> float:
    """Queries fall due at a steady rate, and a late one counts its wait, so a stall is not one sample."""
    times, queue = [], cycle(queries)
    async with running.client() as client:
        await client.ask(queries[-1])
        began = free = perf_counter()
        for n in range(round(seconds / _INTERVAL)):
            due = began + n * _INTERVAL
            await asyncio.sleep(due - perf_counter())
            times.append(max(0, free - due) + (await client.ask(next(queue))).seconds)
            free = perf_counter()
    return 1000 * statistics.quantiles(times, n=100, method="inclusive")[-1]

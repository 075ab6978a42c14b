"""How long NPD takes to load, and each of its queries to plan."""

import asyncio
import secrets
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import NamedTuple
from urllib.parse import urlsplit

from mediator.config import Config, SourceConfig
from mediator.execute.engine import Engine
from tools.datasets import npd
from tools.datasets.connections import postgresql, wait

RUNS = 3


class Timings(NamedTuple):
    """In seconds."""

    load: float
    planning: dict[str, float]


def measure(server: str) -> dict[str, Timings]:
    """For each format of the mapping, the medians of several runs, each in a new process."""
    name = f"npd_{secrets.token_hex(6)}"
    url = urlsplit(server)._replace(path=f"/{name}").geturl()
    wait(_execute(server, f"CREATE DATABASE {name}"))
    try:
        npd.load(url)
        return {".obda": _medians(url, npd.obda()), "R2RML": _medians(url, npd.r2rml())}
    finally:
        wait(_execute(server, f"DROP DATABASE {name} WITH (FORCE)"))


async def _execute(url: str, statement: str) -> None:
    async with postgresql(url) as connection:
        await connection.execute(statement)


def _medians(url: str, mapping: Path) -> Timings:
    source = SourceConfig("npd", "postgresql", url, mappings=(mapping,))
    config, queries = Config(Path("npd.toml"), (npd.ontology(),), sources={"npd": source}), npd.queries()
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as process:
        runs = [process.submit(_run, config, queries).result() for _ in range(RUNS)]
    planning = {name: median(run.planning[name] for run in runs) for name in queries}
    return Timings(median(run.load for run in runs), planning)


def _run(config: Config, queries: dict[str, str]) -> Timings:
    async def timed() -> Timings:
        engine, start = Engine(config), time.perf_counter()
        await engine.open()
        timings = Timings(time.perf_counter() - start, {})
        try:
            for name, text in queries.items():
                start = time.perf_counter()
                answer = await engine.run(text)  # which asks no source until the answer is read
                timings.planning[name] = time.perf_counter() - start
                await answer.batches.aclose()
        finally:
            await engine.close()
        return timings

    return asyncio.run(timed())

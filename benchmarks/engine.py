"""One large join and aggregate across two sources, with Trino as the engine and without."""

import argparse
import asyncio
import statistics
from dataclasses import replace
from time import perf_counter, process_time

import uvloop

from benchmarks import shop
from benchmarks.bench import Bench
from benchmarks.queries import Graph
from benchmarks.systems import ours, trino
from mediator import Mediator
from mediator.config import Config, TrinoConfig, load_config
from tools.datasets.catalogues import properties
from tools.services import Services
from tools.services.system import DEFAULT_FOLDER, HOST

QUERY = f"""{shop.PREFIX}SELECT ?city (COUNT(*) AS ?count) (SUM(?quantity) AS ?total) {{
    ?person :city ?city . ?purchase :buyer ?person ; :quantity ?quantity }} GROUP BY ?city ORDER BY ?city"""
_WARM_UP = 3
_MOST_TRIES = 60
_STOOD_IN = "Trino was not used"


async def _time(name: str, config: Config, runs: int) -> str:
    """Prints the medians, and returns the answer."""
    async with Mediator(config) as mediator:
        for _ in range(_MOST_TRIES if config.trino else 0):  # the local engine stands in while Trino starts
            if _STOOD_IN not in await mediator.aexplain(QUERY, analyze=True):
                break
            await asyncio.sleep(1)
        times = []
        for _ in range(_WARM_UP + runs):
            wall, processor = perf_counter(), process_time()
            answer = (await mediator.aquery(QUERY)).serialize("tsv")
            times.append((perf_counter() - wall, process_time() - processor))
        plan = await mediator.aexplain(QUERY, analyze=True)
        if _STOOD_IN in plan or ("read by Trino" in plan) != bool(config.trino):
            raise SystemExit(f"{name} did not compute the join")
    wall, processor = map(statistics.median, zip(*times[_WARM_UP:], strict=True))
    print(f"{name}: {wall:.2f} s, with {processor:.2f} s of the mediator's processor time", flush=True)
    return answer


async def compare(rows: int, runs: int) -> None:
    (folder := DEFAULT_FOLDER / "benchmarks" / "engine").mkdir(parents=True, exist_ok=True)
    people, _ = await Bench(folder).shop("postgresql", rows, mapped=["person"])
    purchases, _ = await Bench(folder).shop("mysql", rows, held=["purchase"])
    graph = Graph([people, purchases])
    config = load_config(ours.configuration(graph, folder))
    print(f"{rows:,} people in PostgreSQL x {rows:,} purchases in MySQL, median of {runs}")
    expected = await _time("The local engine", config, runs)
    async with trino.server(graph, folder, lambda source: properties(source.url)).start() as running:
        engine = TrinoConfig(f"trino://{HOST}:{running.port}", {x.kind: x.kind for x in graph.sources}, 0)
        if await _time("Trino", replace(config, trino=engine), runs) != expected:
            raise SystemExit("the answers differ")


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.engine", description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="in each table; default: 1000000")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    with Services().borrowed(["postgresql", "mysql"]):
        uvloop.run(compare(options.rows, options.runs))

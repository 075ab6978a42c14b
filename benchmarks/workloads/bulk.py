"""A million rows of PostgreSQL as documents, and as a file of triples."""

import asyncio
import statistics
from pathlib import Path

from benchmarks import measure, rows, shop
from benchmarks.bench import Bench, Budget
from benchmarks.queries import CSV, JSON, XML, Case, Graph
from benchmarks.rows import Figure, Report
from benchmarks.systems import ontop, ours


async def _people(bench: Bench) -> tuple[Graph, int]:
    count = bench.size(1_000_000, 2000)
    source, _ = await bench.shop("postgresql", count, mapped=["person"])
    return Graph([source]), count


async def formats(bench: Bench) -> Report:
    graph, count = await _people(bench)
    cases = [
        Case(name, [shop.everyone(accept)], warm_up=[shop.everyone(accept, count // 20)])
        for name, accept in (("JSON", JSON), ("XML", XML), ("CSV", CSV))
    ]
    budget = bench.budget(Budget(warm_up=1.5, jvm_warm_up=12, case=3, cap=90))
    results = await measure.compare(bench, bench.on_one_source(graph, budget), cases, budget)
    found = []
    for name, outcomes in results.items():
        title = f"{count:,} rows as {name}"
        servers = {system: outcome for system, outcome in outcomes.items() if system != "floor"}
        rates = measure.figures(outcomes, lambda outcome: count / statistics.median(outcome.seconds))
        first = measure.figures(servers, lambda outcome: 1000 * statistics.median(outcome.first_bytes))
        found += [
            rows.ahead(title, "rows/s", rates, "ontop", 15),
            rows.under(f"{title}, first byte", "ms", first, 50),
        ]
        if name == "JSON":
            memory = measure.figures(servers, lambda outcome: outcome.peak_megabytes)
            found.append(
                rows.within(f"{title}, against asyncpg's records", "ms", measure.milliseconds(outcomes), 1)
            )
            found.append(rows.under(f"{title}, peak memory", "MB", memory, 300))
    return Report(found, measure.medians(results))


async def materialize(bench: Bench) -> Report:
    graph, count = await _people(bench)
    budget = bench.budget(Budget(cap=150))
    chosen = {system.name for system in bench.chosen(bench.on_one_source(graph, budget))}
    output = bench.folder / "graph.nt"
    rates: dict[str, Figure] = {}
    digests = {}
    for name, command in (("ontop", ontop.materialize), ("mediator", ours.materialize)):
        if name in chosen:
            try:
                async with asyncio.timeout(budget.cap):
                    rates[name] = count / await command(graph, bench.folder, output)
                digests[name] = _digest(output)
            except measure.FAILURES as error:
                rates[name] = measure.described(error)
            output.unlink(missing_ok=True)
    if len(set(digests.values())) > 1:
        rates = {
            name: f"differs: {lines:,} lines, checksum {total}" for name, (lines, total) in digests.items()
        }
    return Report([rows.ahead(f"`materialize`, {count:,} rows as N-Triples", "rows/s", rates, "ontop", 15)])


def _digest(file: Path) -> tuple[int, int]:
    """The same for the same lines in any order."""
    with file.open("rb") as lines:
        hashes = list(map(hash, lines))
    return len(hashes), sum(hashes)

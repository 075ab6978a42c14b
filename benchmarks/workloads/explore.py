"""BSBM's explore use case."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from benchmarks import data, measure, rows
from benchmarks.bench import Bench, Budget
from benchmarks.queries import JSON, TRIPLES, Case, Graph, Native, Query, Source
from benchmarks.rows import Figure, Report
from benchmarks.systems.base import Running, System
from tools.datasets import bsbm
from tools.datasets.bsbm import Parameters, Values

CLIENTS = (1, 8)
SERVERS = {"postgresql": "PostgreSQL", "mysql": "MySQL", "mongodb": "MongoDB", "neo4j": "Neo4j"}


async def prepared(bench: Bench, kind: str, products: int) -> tuple[Graph, Parameters, str]:
    """The graph, parameters for it, and the prefix of its labels."""
    tables = bsbm.tables(products)
    place = await bench.loaded(kind, f"bsbm{products}", data.filling(lambda: tables))
    mapping = bsbm.mapping(bench.folder / "bsbm.ttl", place.label_prefix)
    return Graph([Source(place.url, mapping)]), Parameters(tables), place.label_prefix


def drawn(
    number: int, parameters: Parameters, natives: Callable[[int, Values], Mapping[str, Native]]
) -> Query:
    template = bsbm.templates("explore")[number]
    values = parameters.draw(template)
    is_graph = re.search("CONSTRUCT|DESCRIBE", template.text)
    return Query(template.sparql(values), natives(number, values), TRIPLES if is_graph else JSON)


def _own_sql(number: int, values: Values) -> dict[str, Native]:
    """The benchmark's SQL, with parameters for its constants. Its answers are not those of the SPARQL."""
    text, slot = bsbm.templates("explore-sql")[number].text, re.compile(r"'?@(\w+)@'?")
    names = slot.findall(text)
    unique = list(dict.fromkeys(names))
    numbered = slot.sub(lambda found: f"${unique.index(found[1]) + 1}", text)
    return {
        "postgresql": Native(numbered, [values[name] for name in unique]),
        "mysql": Native(slot.sub("%s", text), [values[name] for name in names]),
    }


async def run(bench: Bench, kind: str) -> Report:
    if bench.wants("mix"):
        bench = replace(bench, only="")  # a mix needs all its queries warm and checked
    products = bench.size(10_000, 100)
    graph, parameters, _ = await prepared(bench, kind, products)
    order = bsbm.mix("explore")
    mixes: list[Sequence[Query]] = [
        [drawn(number, parameters, _own_sql) for number in order] for _ in range(bench.size(2000, 20))
    ]
    cases = [
        Case(f"q{number}", [drawn(number, parameters, _own_sql) for _ in range(bench.size(2000, 20))])
        for number in sorted(set(order))
    ]
    budget = bench.budget(Budget(warm_up=2, jvm_warm_up=35, case=0.4))
    rates: dict[int, dict[str, Figure]] = defaultdict(dict)

    async def run_mixes(system: System, running: Running) -> None:
        timed = bench.budget(replace(budget, case=8 if system.jvm else 4))
        for n, clients in enumerate(CLIENTS if bench.wants("mix") else ()):
            own = mixes[n :: len(CLIENTS)]
            if clients > 1:  # opens the pool's connections, and prepares their statements
                await measure.mixes_an_hour(running, own[::-1], clients, replace(timed, case=timed.case / 4))
            rates[clients][system.name] = rate = await measure.mixes_an_hour(running, own, clients, timed)
            bench.say(f"  {system.name:9} {clients} clients: {rate:,.0f} mixes an hour")

    times = measure.medians(
        await measure.compare(bench, bench.on_one_source(graph, budget), cases, budget, run_mixes)
    )
    failures = {
        name: each for figures in times.values() for name, each in figures.items() if isinstance(each, str)
    }
    found = []
    for clients in CLIENTS if bench.wants("mix") else ():
        title = f"BSBM explore, {products:,} products, {SERVERS[kind]}, {clients} client{'s' * (clients > 1)}"
        figures = rates[clients] | failures
        found += [
            rows.ahead(title, "mixes/h", figures, "ontop", 5),
            rows.within(title, "mixes/h", figures, 2),
        ]
    return Report(found, times)

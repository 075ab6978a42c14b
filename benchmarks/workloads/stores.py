"""MongoDB and Neo4j, which no peer reads, against their own languages."""

from functools import partial

from benchmarks import measure, rows, shop
from benchmarks.bench import Bench, Budget
from benchmarks.queries import Case, Graph, Query
from benchmarks.rows import Figures, Report
from benchmarks.workloads import explore, natives, small, suites
from tools.datasets import gtfs


async def run(bench: Bench, kind: str) -> Report:
    shrink = 5 if kind == "neo4j" else 1  # the test server's heap and page cache are small
    people, products = bench.size(1_000_000 // shrink, 2000), bench.size(10_000 // shrink, 100)
    scale = bench.size(10 // shrink, 1)

    source, labels = await bench.shop(kind, people)
    everyone = partial(shop.everyone, labels=labels)
    own = [
        small.changing("key look-up", partial(shop.look_up, labels=labels), people),
        small.changing(
            "small join", partial(shop.small_join, labels=labels), people // shop.PURCHASES_OF_A_PRODUCT
        ),
        Case(f"{people:,} rows as JSON", [everyone()], warm_up=[everyone(limit=people // 20)]),
    ]

    market, parameters, labels = await explore.prepared(bench, kind, products)
    equivalents = partial(natives.explore, labels=labels)
    explored = [
        Case(
            f"BSBM q{number}, {products:,} products",
            [explore.drawn(number, parameters, equivalents) for _ in range(bench.size(2000, 20))],
        )
        for number in natives.EXPLORE
    ]

    timetable, labels = await suites.gtfs_graph(bench, kind, scale)
    madrid = [
        Case(f"GTFS {name}, scale {scale}", [Query(gtfs.queries()[name], equivalent)])
        for name, equivalent in natives.madrid(labels).items()
    ]

    budget = bench.budget(Budget(warm_up=5 if kind == "neo4j" else 2, case=0.7, cap=60))  # Neo4j is a JVM
    times: dict[str, Figures] = {}
    for graph, cases in ((Graph([source]), own), (market, explored), (timetable, madrid)):
        systems = bench.on_one_source(graph, budget)
        times |= measure.medians(await measure.compare(bench, systems, cases, budget))
    found = [
        rows.within(f"{explore.SERVERS[kind]}: {name}", "ms", each, 2, plus=1) for name, each in times.items()
    ]
    return Report(found)

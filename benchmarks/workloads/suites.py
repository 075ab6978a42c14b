"""Published suites of analytical queries, on PostgreSQL."""

import re
from collections.abc import Sequence

from benchmarks import data, measure, rows
from benchmarks.bench import Bench, Budget
from benchmarks.queries import Case, Graph, Query, Source
from benchmarks.rows import Report
from benchmarks.workloads import explore
from tools.datasets import bsbm, gtfs, npd

_DRAWS = "ab"
# The conformance tests hold the mediator's answers to these against a triple store's.
_BOOLEANS = (
    'The mediator maps a stored 1 to "true"^^xsd:boolean, which the query names; Ontop finds no match.'
)
_GTFS_DEVIATIONS = {"q5": _BOOLEANS, "q18": _BOOLEANS}
_BI_DEVIATIONS = {5: "A subquery groups by an unbound variable, and Ontop joins no row with it."}


async def _suite(bench: Bench, title: str, graph: Graph, cases: Sequence[Case], cap: float) -> Report:
    budget = bench.budget(Budget(warm_up=2, jvm_warm_up=15, case=0.3, cap=cap))
    times = measure.medians(await measure.compare(bench, bench.on_one_source(graph, budget), cases, budget))
    return Report(rows.suite(title, times, factor=2, slowest=1.2), times)


async def gtfs_graph(bench: Bench, kind: str, scale: int) -> tuple[Graph, str]:
    """The graph, and the prefix of its labels."""
    place = await bench.loaded(kind, f"gtfs{scale}", data.filling(lambda: gtfs.tables(scale)))
    mapping = gtfs.mapping(bench.folder / "gtfs.ttl", place.label_prefix)
    return Graph([Source(place.url, mapping)]), place.label_prefix


async def madrid(bench: Bench, scale: int) -> Report:
    scale = bench.size(scale, 1)
    graph, _ = await gtfs_graph(bench, "postgresql", scale)
    cases = [
        Case(name, [Query(text)], deviation=_GTFS_DEVIATIONS.get(name, ""))
        for name, text in gtfs.queries().items()
    ]
    return await _suite(bench, f"GTFS-Madrid, scale {scale}", graph, cases, cap={1: 6, 10: 12}.get(scale, 60))


async def business_intelligence(bench: Bench) -> Report:
    products = bench.size(10_000, 100)
    graph, parameters, _ = await explore.prepared(bench, "postgresql", products)
    cases = []
    for number, template in bsbm.templates("bi").items():
        for draw in _DRAWS:
            text = template.sparql(parameters.draw(template))
            # LIMIT may cut through ties that don't show: in a subquery, or between rounded floats.
            uncut = re.sub(r"(?i)\bLIMIT\s+\d+" + ("" if "xsd:float" in text else r"(?=\s*})"), "", text)
            checked = [Query(uncut)] if uncut != text else []
            deviation = _BI_DEVIATIONS.get(number, "")
            cases.append(Case(f"q{number}{draw}", [Query(text)], checked=checked, deviation=deviation))
    return await _suite(bench, f"BSBM BI, {products:,} products", graph, cases, cap=6)


async def petroleum(bench: Bench) -> Report:
    place = await bench.loaded("postgresql", "npd", lambda place: npd.load(place.url))
    graph = Graph([Source(place.url, npd.obda())], npd.ontology())
    cases = [Case(name, [Query(text)]) for name, text in npd.queries().items()]
    return await _suite(bench, "NPD", graph, cases, cap=8)

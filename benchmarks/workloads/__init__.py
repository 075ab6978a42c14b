"""Each workload loads its data, has the systems timed, and holds the figures against their targets."""

from collections.abc import Callable, Coroutine
from functools import partial

from benchmarks.bench import Bench
from benchmarks.rows import Report
from benchmarks.workloads import bulk, explore, federation, northwind, serving, small, stores, suites

WORKLOADS: dict[str, Callable[[Bench], Coroutine[None, None, Report]]] = {
    "bsbm-postgresql": partial(explore.run, kind="postgresql"),
    "bsbm-mysql": partial(explore.run, kind="mysql"),
    "lookup": small.look_ups,
    "bulk": bulk.formats,
    "materialize": bulk.materialize,
    "gtfs-1": partial(suites.madrid, scale=1),
    "gtfs-10": partial(suites.madrid, scale=10),
    "gtfs-100": partial(suites.madrid, scale=100),
    "bsbm-bi": suites.business_intelligence,
    "npd": suites.petroleum,
    "mongodb": partial(stores.run, kind="mongodb"),
    "neo4j": partial(stores.run, kind="neo4j"),
    "federation": federation.run,
    "start": serving.start,
    "stream": serving.stream,
    "probes": small.probes,
    "northwind": northwind.run,
}
HEAVY = "gtfs-100"
"""Runs only when it is named."""

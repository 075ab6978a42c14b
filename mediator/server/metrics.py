"""Counts for Prometheus. They are plain numbers until they are asked for, which a key look-up can afford."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from time import monotonic
from typing import Any, TypeAlias

from mediator.server.visit import Visit

Sample: TypeAlias = tuple[str, str, dict[str, str], float]
"""A family, the end of the sample's name, labels and a value."""

_BOUNDS = (0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0, 60.0)
FAMILIES = {
    "requests": ("counter", "Requests that have ended, by route and outcome"),
    "request_seconds": ("histogram", "From a request's arrival to its answer's end, by route"),
    "result_rows": ("counter", "Rows in answers"),
    "source_queries": ("counter", "Queries that asked a source"),
    "source_rows": ("counter", "Rows read from a source"),
    "reloads": ("counter", "Reloads, by outcome"),
    "running_queries": ("gauge", "Queries that have a turn"),
    "waiting_queries": ("gauge", "Queries that wait for a turn"),
    "source_up": ("gauge", "Whether a source can be queried"),
}


class Metrics:
    def __init__(self) -> None:
        self.reloads = Counter[str]()
        self._requests: dict[tuple[str, str], int] = defaultdict(int)
        self._buckets: dict[str, list[int]] = defaultdict(lambda: [0] * (len(_BOUNDS) + 1))
        self._seconds: dict[str, float] = defaultdict(float)
        self._source_queries: dict[str, int] = defaultdict(int)
        self._source_rows: dict[str, int] = defaultdict(int)
        self._rows = 0

    def count(self, visit: Visit, outcome: str) -> None:
        self._requests[visit.route, outcome] += 1
        self._seconds[visit.route] += (seconds := monotonic() - visit.start)
        self._buckets[visit.route][bisect_left(_BOUNDS, seconds)] += 1
        for entry in visit.entries:
            self._rows += entry.rows
            for source, rows in entry.reads.items():
                self._source_queries[source] += 1
                self._source_rows[source] += rows

    def failures(self) -> int:
        return sum(count for (_, outcome), count in self._requests.items() if outcome != "200")

    def rows_read(self) -> int:
        return sum(self._source_rows.values())

    def samples(self, running: int, waiting: int, causes: Mapping[str, str | None]) -> Iterator[Sample]:
        for (route, outcome), count in self._requests.items():
            yield "requests", "_total", {"route": route, "outcome": outcome}, count
        for route, counts in self._buckets.items():
            for bound, count in zip([*map(str, _BOUNDS), "+Inf"], accumulate(counts), strict=True):
                yield "request_seconds", "_bucket", {"route": route, "le": bound}, count
            yield "request_seconds", "_count", {"route": route}, sum(counts)
            yield "request_seconds", "_sum", {"route": route}, self._seconds[route]
        for source, cause in causes.items():
            yield "source_queries", "_total", {"source": source}, self._source_queries[source]
            yield "source_rows", "_total", {"source": source}, self._source_rows[source]
            yield "source_up", "", {"source": source}, int(cause is None)
        yield from (("reloads", "_total", {"outcome": x}, self.reloads[x]) for x in ("done", "refused"))
        yield "result_rows", "_total", {}, self._rows
        yield "running_queries", "", {}, running
        yield "waiting_queries", "", {}, waiting


def exposition(by_worker: Mapping[str, Iterable[Sample]]) -> bytes:
    from prometheus_client import Metric, generate_latest

    families = {name: Metric(f"mediator_{name}", text, kind) for name, (kind, text) in FAMILIES.items()}
    for worker, samples in by_worker.items():
        for name, suffix, labels, value in samples:
            families[name].add_sample(f"mediator_{name}{suffix}", labels | {"worker": worker}, value)

    class Collected:
        def collect(self) -> Iterable[Any]:
            return families.values()

    return generate_latest(Collected())

"""One run of the benchmark: its settings, and the data and systems that a workload may ask for."""

import re
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks import data, mappings, shop
from benchmarks.data import Fill, Place
from benchmarks.queries import Graph, Source
from benchmarks.systems import floor, ontop, ours
from benchmarks.systems.base import System

SYSTEMS = ("mediator", "ontop", "trino", "floor")
_FAMILIES = {"command": "mediator", "python": "mediator", "bare": "floor"}


class OnlyLoading(Exception):
    """Ends a workload once its data is loaded."""


@dataclass(frozen=True)
class Budget:
    """Seconds for one system."""

    warm_up: float = 3
    """For all of a workload's cases together."""
    jvm_warm_up: float = 20
    case: float = 2
    cap: float = 20
    """For one query. A slower one has timed out."""


QUICK = Budget(warm_up=0.05, jvm_warm_up=0.05, case=0.05, cap=30)


@dataclass(frozen=True)
class Bench:
    folder: Path
    """For the workload's configurations and logs."""
    systems: Collection[str] = SYSTEMS
    quick: bool = False
    verbose: bool = False
    only: str = ""
    """A regular expression for the names of the cases to run."""
    workers: int = 1
    reload: bool = False
    only_load: bool = False

    def size(self, full: int, quick: int) -> int:
        return quick if self.quick else full

    def budget(self, full: Budget) -> Budget:
        return QUICK if self.quick else full

    def wants(self, case: str) -> bool:
        return re.search(self.only, case) is not None

    def chosen(self, systems: Sequence[System]) -> list[System]:
        if self.only_load:
            raise OnlyLoading
        return [system for system in systems if _FAMILIES.get(system.name, system.name) in self.systems]

    def say(self, text: str) -> None:
        if self.verbose:
            print(text, file=sys.stderr)

    async def loaded(self, kind: str, name: str, fill: Fill) -> Place:
        return await data.loaded(kind, name, fill, self.reload)

    async def shop(
        self, kind: str, rows: int, held: Sequence[str] = tuple(shop.MAPS), mapped: Sequence[str] = ()
    ) -> tuple[Source, str]:
        """A source with some of the shop's tables, and the prefix of their labels."""
        name = f"shop{rows}" if len(held) > 1 else f"{held[0]}{rows}"
        place = await self.loaded(kind, name, data.filling(lambda: shop.tables(rows, held)))
        maps = [shop.MAPS[table] for table in mapped or held]
        file = mappings.write(self.folder / f"{name}-{kind}.ttl", shop.BASE, maps, place.label_prefix)
        return Source(place.url, file), place.label_prefix

    def mediator(self, graph: Graph) -> System:
        return ours.server(graph, self.folder, self.workers)

    def on_one_source(self, graph: Graph, budget: Budget) -> list[System]:
        """The floor, Ontop if the source is an SQL server, and the mediator."""
        (source,) = graph.sources
        peers = [ontop.server(graph, self.folder, budget.cap)] if source.kind in ontop.JDBC_OPTIONS else []
        return [floor.driver(source.url), *peers, self.mediator(graph)]

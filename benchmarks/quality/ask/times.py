"""How long a question takes: `python -m benchmarks.quality.ask.times`."""

import asyncio
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from time import perf_counter

import numpy as np

from benchmarks import data
from benchmarks.quality.ask import sets
from benchmarks.quality.ask.databases import QUESTIONS
from benchmarks.queries import Graph, Source
from benchmarks.systems import ours
from mediator import Mediator, MediatorError
from tools.datasets import npd

Questions = tuple[Path, list[str]]
_TIMEOUT = 2


def _of(*suites: sets.Suite) -> list[Questions]:
    return [(config, [case.question for case in cases]) for config, cases in suites]


def _petroleum(folder: Path) -> list[Questions]:
    place = asyncio.run(data.loaded("postgresql", "npd", lambda place: npd.load(place.url)))
    config = ours.configuration(Graph([Source(place.url, npd.obda())], npd.ontology()), folder)
    return [(config, (QUESTIONS / "npd.txt").read_text("utf-8").splitlines())]


def _row(name: str, suites: Iterable[Questions]) -> str:
    """Each question is asked once, so nothing about it is cached."""
    first, to_query, to_rows = [], [], []
    for config, questions in suites:
        with Mediator(config) as mediator:
            start = perf_counter()
            mediator.ask("How many are there?", run=False)
            first.append(perf_counter() - start)
            for question in questions:
                start = perf_counter()
                query = mediator.ask(question, run=False).query
                to_query.append(perf_counter() - start)
                if query:
                    with suppress(MediatorError):  # the time still counts
                        mediator.query(query, timeout=_TIMEOUT)
                    to_rows.append(perf_counter() - start)
    cells = [f"{1000 * np.percentile(times, at):.0f} ms" for times in (to_query, to_rows) for at in (50, 95)]
    return f"| {name} | {len(to_query)} | {' | '.join(cells)} | {max(first):.1f} s |"


def main() -> None:
    print("| Set | Questions | To the query: median | 95% | To the rows: median | 95% | First question |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        timed: dict[str, Callable[[], list[Questions]]] = {
            "The clinic, on four servers": lambda: _of(sets.clinic()),
            "Spider dev": lambda: _of(*sets.spider("dev")),
            "Northwind in Kiswahili": lambda: _of(sets.pairing("northwind", "sw", "sw")),
            "NPD": lambda: _petroleum(Path(folder)),
        }
        for name, suites in timed.items():
            try:
                print(_row(name, suites()), flush=True)
            except FileNotFoundError as error:
                print(f"Skipping {name}: {error}", file=sys.stderr)


if __name__ == "__main__":
    main()

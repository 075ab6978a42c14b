"""RODI's scenarios through `mediator init --ontology`: `python -m benchmarks.quality.rodi`."""

import argparse
import asyncio
import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import mean
from time import perf_counter

from benchmarks.data import Place, loaded
from benchmarks.queries import Native
from benchmarks.systems.floor import connected
from mediator import Mediator
from mediator.terms.vocabulary import RDFS
from tools.datasets.dumps import restore
from tools.datasets.files import public

# The first was made here, by dropping the foreign keys of cmt_structured, to have such a case to tune on
TUNED_ON = ("cmt_nofks", "cmt_renamed", "cmt_structured", "cmt_denormalized")
HELD_OUT = ("conference_renamed", "conference_structured", "conference_nofks")
_FOREIGN_KEY = re.compile(r"^ALTER TABLE ONLY .*\n.* FOREIGN KEY .*;$", re.MULTILINE)

Rows = Counter[tuple[str, ...]]


def f_measure(found: Rows, wanted: Rows) -> float:
    """RODI's score for one query. A count that is off by one scores 0."""
    total = found.total() + wanted.total()
    return 2 * (found & wanted).total() / total if total else 1.0


def _rows(rows: Iterable[Iterable[object]]) -> Rows:
    return Counter(tuple(map(str, row)) for row in rows)


def _folder(scenario: str) -> Path:
    return public("alignment/rodi") / scenario.replace("cmt_nofks", "cmt_structured")


async def _database(scenario: str) -> str:
    def fill(place: Place) -> None:
        schema = _folder(scenario).name
        script = gzip.decompress((_folder(scenario) / "dump.sql.gz").read_bytes()).decode()
        script = _FOREIGN_KEY.sub("", script) if scenario == "cmt_nofks" else script
        restore(place.url, f"{script}\nALTER DATABASE bench_{scenario} SET search_path = {schema};")

    return (await loaded("postgresql", scenario, fill)).url


async def _scores(scenario: str, output: Path) -> tuple[dict[str, float], float]:
    """Each query's score, and the seconds that `init` took."""
    url, folder, began = await _database(scenario), _folder(scenario), perf_counter()
    os.environ["RODI_URL"] = url
    command = ["init", "rodi=${RODI_URL}", "-o", str(output), "--ontology", str(folder / "ontology.ttl")]
    subprocess.run([sys.executable, "-m", "mediator", *command], check=True, stdout=subprocess.DEVNULL)
    seconds, scores = perf_counter() - began, {}
    async with connected(url) as fetch, Mediator(output / "mediator.toml") as mediator:
        for pair in json.loads((folder / "queries.json").read_text("utf-8")):
            if not pair.get("disabled"):
                answer = await mediator.aquery(f"PREFIX rdfs: <{RDFS}>\n{pair['sparql']}")
                wanted = _rows(await fetch(Native(pair["sql"])))
                scores[pair["name"]] = f_measure(_rows(row.values() for row in answer), wanted)
    return scores, seconds


async def _report(scenarios: Sequence[str], folder: Path, misses: bool) -> None:
    for scenario in scenarios:
        scores, seconds = await _scores(scenario, folder / scenario)
        right = sum(score == 1 for score in scores.values())
        print(
            f"{scenario}: {mean(scores.values()):.2f}; {right} of {len(scores)} queries wholly right; "
            f"init took {seconds:.1f} s"
        )
        for name, score in scores.items():
            if misses and score < 1:
                print(f"  {score:.2f} {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenarios", nargs="+", choices=TUNED_ON + HELD_OUT, default=TUNED_ON + HELD_OUT)
    parser.add_argument("--misses", action="store_true", help="list the queries that score under 1")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave what init wrote here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(_report(options.scenarios, options.keep or Path(scratch), options.misses))


if __name__ == "__main__":
    main()

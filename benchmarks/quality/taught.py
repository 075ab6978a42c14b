"""Accuracy after teaching a set's training part: `python -m benchmarks.quality.taught [SET...]`."""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from statistics import median
from time import perf_counter

from ruamel.yaml import YAML

from benchmarks.quality.ask import sets
from benchmarks.quality.sql_to_sparql import Names, UntranslatableError, sparql
from mediator import Mediator
from mediator.config import Config, load_config
from mediator.modeling.init import init
from nl_frontend.evaluate import Case, Outcome, Scores, is_right, score

SETS = {"geoquery": sets.geoquery, "jobs": sets.jobs, "restaurants": sets.restaurants}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.quality.taught", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SET", help=f"{', '.join(SETS)}. Default: all")
    parser.add_argument("--folds", type=int, metavar="N", help="cross-validate on the training part instead")
    options = parser.parse_args()
    if unknown := set(options.names) - SETS.keys():
        parser.error(f"no set is called {unknown.pop()}")
    print(
        "| Set | Taught | Questions | Accuracy | Precision | With an empty answer | Start, s | Median, ms |"
    )
    print("|---|---|---|---|---|---|---|---|")
    for name in options.names or SETS:
        with tempfile.TemporaryDirectory() as folder:
            _report(name, options.folds, Path(folder))


def _report(name: str, folds: int | None, folder: Path) -> None:
    training = SETS[name]("train")
    config, names = _initialised(training.config, folder)
    with Mediator(config) as mediator:
        queries = dict(_translated(training.cases, names, mediator))
    if folds:
        parts = [range(fold, len(training.cases), folds) for fold in range(folds)]
        runs = [(queries.keys() - part, [training.cases[at] for at in part]) for part in parts]
    else:
        runs = [(set(queries), SETS[name]("test").cases)]
    outcomes: list[Outcome] = []
    for taught, cases in runs:
        examples = [{"question": training.cases[at].question, "query": queries[at]} for at in sorted(taught)]
        YAML().dump({"version": 1, "examples": examples}, file := folder / "teaching.yml")
        with Mediator(replace(config, ask=replace(config.ask, teaching=file))) as mediator:
            start, *times = (_seconds(mediator, case.question) for case in cases[:40])
            outcomes += score(mediator, cases).outcomes
    scores = Scores.of([each for each in outcomes if not sets.is_empty(each.case)])
    empty = [each.as_wanted for each in outcomes if sets.is_empty(each.case)]
    print(
        f"| {name} | {len(taught)} | {scores.questions} | {scores.accuracy:.1%} | {scores.precision:.1%} "
        f"| {sum(empty)} of {len(empty)} | {start:.1f} | {1000 * median(times):.0f} |",
        flush=True,
    )


def _initialised(config: Path, folder: Path) -> tuple[Config, Names]:
    [source] = load_config(config).sources.values()
    made = init([str(source.path)], folder)
    names = {
        table.name.lower(): (
            f"<{made.vocabulary.classes[table].iri}>",
            {x.name.lower(): f"<{made.vocabulary.attributes[x].iri}>" for x in table.attributes},
        )
        for table in made.relations
    }
    return load_config(made.config), names


def _translated(cases: Sequence[Case], names: Names, mediator: Mediator) -> Iterator[tuple[int, str]]:
    """Those whose SPARQL gives the rows of their SQL."""
    for at, case in enumerate(cases):
        with suppress(UntranslatableError):
            if is_right(case, mediator.query(query := sparql(case.query or "", names))):
                yield at, query


def _seconds(mediator: Mediator, question: str) -> float:
    start = perf_counter()
    mediator.ask(question, run=False)
    return perf_counter() - start


if __name__ == "__main__":
    main()

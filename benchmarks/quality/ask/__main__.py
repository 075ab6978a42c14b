"""Accuracy of plain-language questions, by the rows returned: `python -m benchmarks.quality.ask [SET...]`."""

import argparse
import json
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from random import Random

from benchmarks.quality.ask import sets
from benchmarks.quality.ask.sets import Suite
from mediator import Mediator
from mediator.config import load_config
from nl_frontend.evaluate import Outcome, Report, Scores, score
from nl_frontend.training.spider import HELD_OUT


def _pairing(name: str, asked_in: str, stored_in: str) -> list[Suite]:
    return [sets.pairing(name, asked_in, stored_in)]


FOR_TUNING: dict[str, Callable[[], Iterable[Suite]]] = {
    "held-out": lambda: sets.spider("train", only=HELD_OUT),
    "held-out-synonyms": lambda: sets.spider("train", "question_synonyms", HELD_OUT),
    "geoquery-train": lambda: [sets.geoquery("train")],
    "jobs-train": lambda: [sets.with_titles(sets.jobs("train"))],
}
TESTS: dict[str, Callable[[], Iterable[Suite]]] = {
    "spider": lambda: sets.spider("dev"),
    "spider-synonyms": lambda: sets.spider("dev", "question_synonyms"),
    "spider-german": lambda: sets.spider("dev", "question_de"),
    "geoquery": lambda: [sets.geoquery("test")],
    "jobs": lambda: [sets.jobs("test")],
    "jobs-with-titles": lambda: [sets.with_titles(sets.jobs("test"))],
    "restaurants": lambda: [sets.restaurants("test")],
    "acme": lambda: [sets.acme()],
    "clinic": lambda: [sets.clinic()],
    "unanswerable": sets.unanswerable,
    "staff": lambda: sets.staff(answerable=True),
    "staff-unanswerable": lambda: sets.staff(answerable=False),
    **{
        f"{name}-{asked_in}-over-{stored_in}": partial(_pairing, name, asked_in, stored_in)
        for name, stored_in, asked_in in product(("poultry", "northwind"), ("en", "sw"), ("en", "sw"))
    },
}


def main() -> None:
    known = FOR_TUNING | TESTS
    parser = argparse.ArgumentParser(prog="python -m benchmarks.quality.ask", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SET", help=f"{', '.join(known)}. Default: the tests")
    parser.add_argument("--sample", type=int, metavar="N", help="the same N questions of each set")
    parser.add_argument("--ranker", default="default", help="as the setting ask.ranker")
    parser.add_argument("--misses", type=Path, metavar="FILE", help="write what went amiss, as JSON lines")
    parser.add_argument("--detail", action="store_true", help="also score by type and number of concepts")
    options = parser.parse_args()
    if unknown := set(options.names) - known.keys():
        parser.error(f"no set is called {unknown.pop()}")
    print("| Set | Questions | Accuracy | Precision | Declined | Failed | With an empty answer |")
    print("|---|---|---|---|---|---|---|")
    misses = []
    for name in options.names or TESTS:
        try:
            suites = _sampled(list(known[name]()), options.sample)
        except FileNotFoundError as error:
            print(f"Skipping {name}: {error}", file=sys.stderr)
            continue
        outcomes = [outcome for suite in suites for outcome in _run(suite, options.ranker)]
        _print(name, outcomes, options.detail)
        misses += [_miss(name, outcome) for outcome in outcomes if not outcome.as_wanted]
    if options.misses:
        options.misses.write_text("".join(misses), "utf-8")


def _sampled(suites: list[Suite], size: int | None) -> list[Suite]:
    questions = sorted({case.question for suite in suites for case in suite.cases})
    chosen = set(Random(0).sample(questions, min(size or len(questions), len(questions))))
    kept = (Suite(config, [case for case in cases if case.question in chosen]) for config, cases in suites)
    return [suite for suite in kept if suite.cases]


def _run(suite: Suite, ranker: str) -> Sequence[Outcome]:
    config = load_config(suite.config)
    with Mediator(replace(config, ask=replace(config.ask, ranker=ranker))) as mediator:
        return score(mediator, suite.cases).outcomes


def _print(name: str, outcomes: Sequence[Outcome], detail: bool) -> None:
    report = Report([each for each in outcomes if not sets.is_empty(each.case)])
    empty = [each.as_wanted for each in outcomes if sets.is_empty(each.case)]
    failed = sum(each.verdict == "failed" for each in report.outcomes)
    apart = f"{sum(empty)} of {len(empty)}" if empty else ""
    print(f"| {name} | {_cells(report.overall)} | {failed} | {apart} |", flush=True)
    if detail:
        concepts = {f"concepts {count}": scores for count, scores in report.by_concepts.items()}
        for part, scores in (report.by_type | concepts).items():
            print(f"| {name}, {part} | {_cells(scores)} | | |")


def _cells(scores: Scores) -> str:
    shares = scores.accuracy, scores.precision, scores.declined / scores.questions
    return " | ".join([str(scores.questions), *("" if share is None else f"{share:.1%}" for share in shares)])


def _miss(name: str, outcome: Outcome) -> str:
    return json.dumps({"set": name, "gold": outcome.case.query} | outcome.fields(), ensure_ascii=False) + "\n"


if __name__ == "__main__":
    main()

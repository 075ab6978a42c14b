"""Scores the matchers on the public tasks. With `--train`, fits the combiner that is shipped."""

import argparse
import json
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from statistics import fmean
from typing import TypeAlias

import numpy as np

from benchmarks.quality.alignment_invented import INVENTED, invented
from benchmarks.quality.alignment_sets import Task, anatomy, conference, oc3, tables
from mediator.modeling.align import Correspondence, match
from mediator.modeling.align.combiner import WEIGHTS_FILE, Round, weigh
from mediator.modeling.align.evidence import Evidence
from mediator.modeling.align.matcher import chosen
from mediator.modeling.align.training import Example, train

VALENTINE = ("valentine-chembl", "valentine-tpcdi", "valentine-wikidata")
_BARE = "valentine, values withheld"
_SHARES = {"anatomy": 0.1, _BARE: 0.1, INVENTED: 0.3}
"""What a pair counts for in training, so that no set drowns the others."""
_CREDIT = (
    "Fitted to the reference alignments of OAEI Anatomy, OAEI Conference ra1 (the OntoFarm team) and "
    "Valentine (Koutras et al., 2021), and to model-labelled invented databases, "
    "by `python -m benchmarks.quality.alignment --train`."
)

Outcome: TypeAlias = tuple[Task, list[Correspondence]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", action="store_true", help=f"rewrite {WEIGHTS_FILE.name}")
    parser.add_argument("--method", choices=("default", "ontoconnect"), default="default")
    arguments = parser.parse_args()
    if arguments.train:
        rounds = train([_example(task) for task in _training_tasks()])
        WEIGHTS_FILE.write_text(json.dumps({"credit": _CREDIT, "rounds": rounds}, indent=1) + "\n")
    elif arguments.method == "ontoconnect":
        from mediator.modeling.align.ontoconnect import connect

        _print([(task, connect(task.left, task.right)) for task in (*anatomy(), *conference())])
    else:
        others = (*oc3(), *tables("valentine-magellan"), *tables("bibliography"))
        outcomes = list(left_out(_training_tasks()))
        _print(outcomes + [(task, match(task.left, task.right)) for task in others])
        _print_calibration(outcomes)


def _training_tasks() -> list[Task]:
    with_values = [task for group in VALENTINE for task in tables(group)]
    return [*anatomy(), *conference(), *with_values, *map(_without_values, with_values), *invented()]


def _without_values(task: Task) -> Task:
    left, right = ([replace(entity, values=()) for entity in side] for side in (task.left, task.right))
    return replace(task, group=_BARE, left=left, right=right)


def _example(task: Task) -> Example:
    evidence = Evidence(task.left, task.right)
    iris = [entity.iri for entity in evidence.catalogue.entities]
    truth = np.array([(iris[a], iris[b]) in task.reference for a, b in zip(*evidence.pairs, strict=True)])
    return Example(evidence, truth, _SHARES.get(task.group, 1.0), task.group not in ("anatomy", "conference"))


def left_out(tasks: Sequence[Task]) -> Iterator[Outcome]:
    """Aligns each task with a combiner that has seen neither of its sides."""
    examples = [_example(task) for task in tasks]

    @cache
    def fitted_without(origins: frozenset[str], last_case: int) -> list[Round]:
        unrelated = (x for task, x in zip(tasks, examples, strict=True) if task.origins.isdisjoint(origins))
        return train([x for x in unrelated if x.evidence.cases.min() <= last_case])  # later ones can't matter

    for task, (evidence, *_) in zip(tasks, examples, strict=True):
        if task.group != INVENTED:
            yield task, chosen(weigh(evidence, fitted_without(task.origins, evidence.cases.max())))


def scores(outcomes: Iterable[Outcome]) -> tuple[float, float, float]:
    """Precision, recall and F1 of the counts summed over the tasks."""
    right = found = wanted = 0
    for task, links in outcomes:
        pairs = {(link.subject, link.object) for link in _judged(task, links) if link.holds}
        right, found, wanted = (
            right + len(pairs & task.reference),
            found + len(pairs),
            wanted + len(task.reference),
        )
    return right / max(found, 1), right / wanted, 2 * right / (found + wanted)


def _judged(task: Task, links: list[Correspondence]) -> list[Correspondence]:
    """Where the reference is of columns alone, a link between tables is neither right nor wrong."""
    skipped = {entity.iri for entity in task.left if entity.kind == "class" and task.columns_only}
    return [link for link in links if link.subject not in skipped]


def _print(outcomes: list[Outcome]) -> None:
    groups: dict[str, list[Outcome]] = defaultdict(list)
    for task, links in outcomes:
        groups[task.group].append((task, links))
    groups["anatomy, the half not seen in tuning"] = [_unseen_half(*groups["anatomy"][0])]
    rows = {name: scores(group) for name, group in groups.items()}
    if VALENTINE[0] in groups:
        for name in VALENTINE:  # its makers average over the tasks
            rows[name] = _mean(scores([outcome]) for outcome in groups[name])
        rows["valentine, mean"] = _mean(rows[name] for name in VALENTINE)
    print("| Set | Precision | Recall | F1 |\n|---|---|---|---|")
    for name, row in sorted(rows.items()):
        print(f"| {name} | {' | '.join(f'{score:.3f}' for score in row)} |")


def _mean(rows: Iterable[tuple[float, float, float]]) -> tuple[float, float, float]:
    precision, recall, f1 = map(fmean, zip(*rows, strict=True))
    return precision, recall, f1


def _unseen_half(task: Task, links: list[Correspondence]) -> Outcome:
    unseen = {entity.iri for entity in task.left if zlib.crc32(entity.iri.encode()) % 2}
    reference = {pair for pair in task.reference if pair[0] in unseen}
    return replace(task, reference=reference), [link for link in links if link.subject in unseen]


def _print_calibration(outcomes: list[Outcome]) -> None:
    verdicts = [
        (link.confidence or 0, (link.subject, link.object) in task.reference)
        for task, links in outcomes
        for link in _judged(task, links)
    ]
    print("\n| Confidence | Links | In the reference |\n|---|---|---|")
    for low, high in ((0.9, 1), (0.7, 0.9), (0.5, 0.7), (0.3, 0.5), (0, 0.3)):
        band = [is_right for confidence, is_right in verdicts if low < confidence <= high]
        print(f"| {low} to {high} | {len(band)} | {fmean(band):.0%} |")


if __name__ == "__main__":
    main()

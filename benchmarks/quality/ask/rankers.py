"""The three rankers on the same candidates: `python -m benchmarks.quality.ask.rankers`."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from statistics import mean, median
from time import process_time
from typing import NamedTuple

import numpy as np

from benchmarks.quality.ask import lcquad, sets
from mediator import Mediator, MediatorError
from nl_frontend.candidates import Beam, Generator, Walk, runtime
from nl_frontend.candidates.beam import SLOTS
from nl_frontend.construct import UnfitError, construct
from nl_frontend.evaluate import Case, Outcome, Scores, Verdict, is_right
from nl_frontend.form import Form
from nl_frontend.index import Index, build_index
from nl_frontend.link import Linker
from nl_frontend.rank import Ranker, lstm
from nl_frontend.rank.lstm import training
from nl_frontend.rank.lstm.network import DESIGNS
from nl_frontend.rank.lstm.training import Choice
from nl_frontend.schema import Schema
from nl_frontend.training.gold import Inexpressible
from nl_frontend.training.oracle import path_to
from nl_frontend.training.spider import HELD_OUT


class Trial(NamedTuple):
    choice: Choice
    schema: Schema
    beam: Beam
    """The same candidates, as the default ranker takes them."""


Pick = Callable[[Trial], tuple[bool, float]]
"""Whether a ranker's first candidate is right, and its confidence."""


def _spider(suites: Iterator[sets.Suite]) -> Iterator[Trial]:
    """The generator's beams. A candidate is right if its rows are."""
    for config, cases in suites:
        with Mediator(config) as mediator:
            index = build_index(mediator)
            linker, generator = Linker(index), Generator(index.schema)
            for case in cases:
                if not sets.is_empty(case):
                    beam = generator.beam(linked := linker.link(case.question))
                    forms = [walk.form for walk in beam.walks]
                    right = [_gives(form, case, index, mediator) for form in forms]
                    yield Trial(Choice(linked, forms, right), index.schema, beam)


def _gives(form: Form, case: Case, index: Index, mediator: Mediator) -> bool:
    with suppress(MediatorError, UnfitError):
        return is_right(case, mediator.query(construct(form, index), timeout=5))
    return False


def _lcquad() -> Iterator[Trial]:
    for schema, choice in lcquad.choices("test"):
        beam = Generator(schema).beam(choice.linked)
        yield Trial(choice, schema, beam._replace(walks=list(_walks(beam, choice.forms))))


def _walks(beam: Beam, forms: Sequence[Form]) -> Iterator[Walk]:
    """Leads the network along each form's walk. A form that the grammar can't build is left out."""
    for form in forms:
        with suppress(Inexpressible):
            path = path_to(form, beam.scene)
            reading, steps, last = runtime.Reading(runtime.model(runtime.FOLDER), beam.scene), [], 0
            for slot, marks, chosen in zip(path.slots, path.marks, path.chosen.tolist(), strict=True):
                scores = reading([0], [last], slot[None], marks[None])
                steps.append((list(SLOTS)[slot[0]], last := chosen, float(scores[0, chosen])))
            yield Walk(form, sum(score for _, _, score in steps), tuple(steps))


def _default(trial: Trial) -> tuple[bool, float]:
    for first in Ranker(trial.schema).order(trial.beam):
        return trial.choice.right[trial.choice.forms.index(first.form)], first.confidence
    return False, 0.0


def _baseline(ranker: lstm.LstmRanker) -> Pick:
    def pick(trial: Trial) -> tuple[bool, float]:
        chances = ranker.probabilities(trial.choice.linked, trial.choice.forms)
        return (trial.choice.right[chances.argmax()], float(chances.max())) if len(chances) else (False, 0.0)

    return pick


def _compare(title: str, trials: Sequence[Trial], rankers: dict[str, Pick]) -> None:
    choices = [trial.choice for trial in trials]
    print(
        f"\n{title}: {len(trials):,} questions with {mean(len(each.forms) for each in choices):.1f} candidates "
        f"each. One is right for {mean(any(each.right) for each in choices):.1%}, and one drawn at random for "
        f"{mean(np.mean(each.right or [0]) for each in choices):.1%}.\n"
    )
    print(
        "| Ranker | Top-1 accuracy | Precision | Recall | F1 | Median CPU time |\n|---|---|---|---|---|---|"
    )
    for name, pick in rankers.items():
        picks, times = [], []
        for trial in trials:
            start = process_time()
            picks.append(pick(trial))
            times.append(process_time() - start)
        scores = Scores.of([Outcome(Case("", (True,), "list"), _verdict(*each)) for each in picks])
        shares = mean(right for right, _ in picks), scores.precision, scores.recall, scores.f1
        print(f"| {name} |", *(f"{share or 0:.1%} |" for share in shares), f"{1000 * median(times):.1f} ms |")


def _verdict(right: bool, confidence: float) -> Verdict:
    return "declined" if confidence < 0.5 else "right" if right else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.quality.ask.rankers", description=__doc__)
    parser.add_argument("--held-out", action="store_true", help="only the training databases kept for tuning")
    rankers: dict[str, Pick] = {"default": _default} | {x: _baseline(lstm.load(x)) for x in lstm.NAMES}
    if parser.parse_args().held_out:
        _compare("Held-out databases", list(_spider(sets.spider("train", only=HELD_OUT))), rankers)
        return
    _compare("Spider dev", list(_spider(sets.spider("dev"))), rankers)
    lessons = [choice for _, choice in lcquad.choices("train")]
    for name, design in DESIGNS.items():
        rankers[f"{name}, trained on LC-QuAD"] = _baseline(training.fit(design, lessons))
    _compare("LC-QuAD 1 test", list(_lcquad()), rankers)


if __name__ == "__main__":
    main()

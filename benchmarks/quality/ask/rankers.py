"""The three rankers on the same candidates: `python -m benchmarks.quality.ask.rankers`."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from statistics import mean, median
from time import process_time
from typing import NamedTuple

from benchmarks.quality.ask import lcquad, sets
from mediator import Mediator, MediatorError
from nl_frontend.candidates import Beam, Generator
from nl_frontend.candidates.scene import Scene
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
from nl_frontend.training.forced import forced_beam
from nl_frontend.training.spider import HELD_OUT


class Trial(NamedTuple):
    choice: Choice
    schema: Schema
    beam: Beam
    """The same candidates, as the default ranker takes them."""
    seconds: float
    """What the beam took."""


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
                    linked, start = linker.link(case.question), process_time()
                    beam = generator.beam(linked)
                    forms, seconds = [walk.form for walk in beam.walks], process_time() - start
                    right = [_gives(form, case, index, mediator) for form in forms]
                    yield Trial(Choice(linked, forms, right), index.schema, beam, seconds)


def _gives(form: Form, case: Case, index: Index, mediator: Mediator) -> bool:
    with suppress(MediatorError, UnfitError):
        return is_right(case, mediator.query(construct(form, index), timeout=5))
    return False


def _lcquad() -> Iterator[Trial]:
    for schema, choice in lcquad.choices("test"):
        start = process_time()
        beam = forced_beam(Scene(schema, choice.linked), choice.forms)
        yield Trial(choice, schema, beam, process_time() - start)


def _default(trial: Trial) -> tuple[bool, float]:
    for first in Ranker(trial.schema).order(trial.beam):
        return trial.choice.right[trial.choice.forms.index(first.form)], first.confidence
    return False, 0.0


def _baseline(ranker: lstm.LstmRanker) -> Pick:
    def pick(trial: Trial) -> tuple[bool, float]:
        chances = ranker.probabilities(trial.choice.linked, trial.choice.forms)
        pairs = zip(trial.choice.right, chances.tolist(), strict=True)
        return max(pairs, key=lambda pair: pair[1], default=(False, 0.0))

    return pick


def _compare(title: str, trials: Sequence[Trial], rankers: dict[str, Pick]) -> None:
    marks = [trial.choice.right for trial in trials]
    print(f"\n{title}: {len(trials):,} questions with {mean(map(len, marks)):.1f} candidates each.")
    print(f"A right one is among them for {mean(map(any, marks)):.1%}.")
    print(f"One drawn at random is right for {mean(mean(each or [False]) for each in marks):.1%}.")
    print(f"The generator's network takes {1000 * median(trial.seconds for trial in trials):.0f} ms.\n")
    print("| Ranker | Top-1 accuracy | Precision | Recall | F1 | CPU time |\n|---|---|---|---|---|---|")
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

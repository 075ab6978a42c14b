"""The question classifier against an SVM: `python -m benchmarks.quality.ask.classifier`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any

from sklearn.svm import LinearSVC

from nl_frontend.classify import OPERATIONS, Classification, classify, training
from nl_frontend.classify.training import Example
from nl_frontend.training.spider import records
from tools.datasets.files import public

FOLDS = 10
_LEARNERS: dict[str, Callable[[], Any]] = {
    "Logistic regression": training.logistic,
    "Linear SVM": lambda: LinearSVC(C=0.03),
}


def _typed(file: Path) -> list[Example]:
    return [Example(row["question"], row["type"]) for row in records(file)]


def _accuracy(examples: Sequence[Example], guess: Callable[[str], Classification]) -> float:
    return mean(guess(each.question).type == each.type for each in examples)


def _validate() -> None:
    """The shipped method, fitted to LC-QuAD and Spider. A question's variants stay in its fold."""
    sets = [_typed(public(f"questions/lcquad{number}/train.jsonl.gz")) for number in (1, 2)]
    spider = training.spider(public("questions/spider/train.jsonl.gz"))
    for examples in sets:
        Random(0).shuffle(examples)
    print(f"| {FOLDS}-fold validation | LC-QuAD 1 | LC-QuAD 2 |\n|---|---|---|")
    for name, learner in _LEARNERS.items():
        scores = []
        for fold in range(FOLDS):
            rest = [each for examples in sets for at, each in enumerate(examples) if at % FOLDS != fold]
            model = training.fit(training.varied([*rest, *spider]), learner)
            scores.append([_accuracy(examples[fold::FOLDS], model.classify) for examples in sets])
        print(f"| {name} |", *(f"{mean(column):.1%} |" for column in zip(*scores, strict=True)))


def _test() -> None:
    spider = training.spider(public("questions/spider/dev.jsonl.gz"))
    sets = {
        "LC-QuAD 1 test": _typed(public("questions/lcquad1/test.jsonl.gz")),
        "LC-QuAD 2 test": _typed(public("questions/lcquad2/test.jsonl.gz")),
        "QALD-9, train and test": [
            each
            for part in ("train", "test")
            for each in _typed(public(f"questions/qald9/qald9-{part}.jsonl.gz"))
        ],
        "Spider dev": spider,
    }
    lcquad = [x for n in (1, 2) for x in _typed(public(f"questions/lcquad{n}/train.jsonl.gz"))]
    others = training.spider(public("questions/spider/train.jsonl.gz"))
    fitted, dice = training.fit(training.varied([*lcquad, *others])).classify, Random(1)
    print(
        "| Test set | Questions | Shipped | With typos | Fitted to LC-QuAD | With typos |",
        "|---" * 6 + "|",
        sep="\n",
    )
    for name, examples in sets.items():
        casual = [each._replace(question=training.mistyped(each.question, dice)) for each in examples]
        scores = (_accuracy(x, guess) for guess in (classify, fitted) for x in (examples, casual))
        print(f"| {name} | {len(examples):,} |", *(f"{score:.1%} |" for score in scores))
    print("\n| Spider dev |", " | ".join(OPERATIONS), "|\n|---|" + "---|" * len(OPERATIONS))
    print("| F1 |", *(f"{_f1(spider, name):.2f} |" for name in OPERATIONS), "\n")


def _f1(examples: Sequence[Example], operation: str) -> float:
    needed = {each for each in examples if operation in (each.operations or ())}
    guessed = {each for each in examples if classify(each.question).operations[operation] > 0.5}
    return 2 * len(needed & guessed) / (len(needed) + len(guessed))


if __name__ == "__main__":
    _test()
    _validate()

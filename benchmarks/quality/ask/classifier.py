"""The question classifier against an SVM: `python -m benchmarks.quality.ask.classifier`."""

from collections.abc import Callable, Sequence
from random import Random
from statistics import mean
from typing import Any

from sklearn.svm import LinearSVC

from nl_frontend.classify import OPERATIONS, Classification, classify, training
from nl_frontend.classify.training import Example
from tools.datasets.files import public

FOLDS = 10
_LEARNERS: dict[str, Callable[[], Any]] = {
    "Logistic regression": training.logistic,
    "Linear SVM": lambda: LinearSVC(C=0.03),
}


def _accuracy(examples: Sequence[Example], guess: Callable[[str], Classification]) -> float:
    return mean(guess(each.question).type == each.type for each in examples)


def _validate() -> None:
    """Each fold's model is trained as the shipped one is. A question's variants stay in its fold."""
    sets = [training.typed(public(f"questions/lcquad{number}/train.jsonl.gz")) for number in (1, 2)]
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
        "LC-QuAD 1 test": training.typed(public("questions/lcquad1/test.jsonl.gz")),
        "LC-QuAD 2 test": training.typed(public("questions/lcquad2/test.jsonl.gz")),
        "QALD-9, train and test": [
            each
            for part in ("train", "test")
            for each in training.typed(public(f"questions/qald9/qald9-{part}.jsonl.gz"))
        ],
        "Spider dev": spider,
    }
    dice = Random(1)
    print("| The shipped model | Questions | As written | Lower case, with typos |\n|---|---|---|---|")
    for name, examples in sets.items():
        casual = _accuracy(examples, lambda question: classify(training.mistyped(question, dice)))
        print(f"| {name} | {len(examples):,} | {_accuracy(examples, classify):.1%} | {casual:.1%} |")
    print("\n| Spider dev |", " | ".join(OPERATIONS), "|\n|---|" + "---|" * len(OPERATIONS))
    print("| F1 |", *(f"{_f1(spider, name):.2f} |" for name in OPERATIONS), "\n")


def _f1(examples: Sequence[Example], operation: str) -> float:
    needed = {each for each in examples if operation in (each.operations or ())}
    guessed = {each for each in examples if classify(each.question).operations[operation] > 0.5}
    return 2 * len(needed & guessed) / (len(needed) + len(guessed))


if __name__ == "__main__":
    _test()
    _validate()

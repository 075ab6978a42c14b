"""Fits the classifier to Spider's training part and to made-up questions, also as people would type them."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from nl_frontend.classify import MODEL, OPERATIONS, TYPES, Classifier, operations
from nl_frontend.classify.features import features
from nl_frontend.form import parts, question_type
from nl_frontend.training.spider import records
from nl_frontend.training.synthetic.questions import question as made_up_question
from nl_frontend.training.synthetic.world import domains, modelled

_MODELS_PER_DOMAIN = 10
_QUESTIONS_PER_MODEL = 50
_RAREST = 4
"""A feature of fewer questions is dropped."""
_ONE_COUNT = re.compile(r"select count\s*\([^()]*\)\s+from (?:(?!group by)[^()]|\(.*\))*", re.I)
_IN_SQL = {
    "aggregate": r"\b(count|sum|avg|min|max)\s*\(",
    "grouping": r"\bgroup by\b",
    "order": r"\border by\b",
    "limit": r"\blimit\b",
    "negation": r"\b(not|except)\b|!=",
}
_POLITE = ("Please", "Can you", "Could you please", "Would you")
_INDIRECT = ("Can you tell me", "Do you know", "I want to know", "Tell me")
_COMMAND = re.compile(r"(?:show|list|find|give|return|count|tell)\b", re.I)
# Spider has no yes/no questions.
_TO_YES_OR_NO = (
    (r"how many (.+?) (?:are there|exist)\b(.*)", r"Are there any \1\2"),
    (r"how many (\w+(?: \w+)?) (are|were) (.+)", r"\2 any \1 \3"),
    (r"how many (\w+(?: \w+)?) (do|does|did|has) (.+? have\b)(.*)", r"\2 \3 any \1\4"),
    (r"(?:how many|which) (\w+) (have .+)", r"Do any \1 \2"),
    (r"which (\w+) (has .+)", r"Is there a \1 that \2"),
    (r"(?:count|find) the number of (.+)", r"Tell me whether there are \1"),
    (r"what is the ((?:average|total|maximum|minimum) .+?)\W*$", r"Is the \1 above 10"),
)


class Example(NamedTuple):
    question: str
    type: str
    operations: frozenset[str] | None = None
    """None where the source has none of them to learn from."""


def logistic() -> Any:
    return LogisticRegression(C=0.3, max_iter=300)


def train(questions: Path, file: Path = MODEL) -> None:
    """`questions` is the folder that holds `spider`."""
    fit(varied([*spider(questions / "spider" / "train.jsonl.gz"), *made_up()])).save(file)


def made_up() -> Iterator[Example]:
    for name in domains():
        random = Random(name)
        for _ in range(_MODELS_PER_DOMAIN):
            world = modelled(name, random)
            for text, form in (made_up_question(world, random) for _ in range(_QUESTIONS_PER_MODEL)):
                yield Example(text, question_type(form), operations(list(parts(form))))


def spider(file: Path) -> list[Example]:
    examples = []
    for row in records(file):
        sql = re.sub(r"\"[^\"]*\"|'[^']*'", "", row["sql"])
        needed = frozenset(name for name, sign in _IN_SQL.items() if re.search(sign, sql, re.I))
        examples.append(Example(row["question"], "count" if _ONE_COUNT.fullmatch(sql) else "list", needed))
    return examples


def varied(examples: Sequence[Example]) -> list[Example]:
    """Each question, a copy with a typing mistake, and some as polite and yes/no questions."""
    dice = Random(0)
    clean = [*examples, *(other for each in examples for other in _reworded(each, dice))]
    return [*clean, *(each._replace(question=mistyped(each.question, dice)) for each in clean)]


def mistyped(question: str, dice: Random) -> str:
    """With a letter dropped, doubled or swapped with the next, in one word in six."""

    def slip(word: re.Match[str]) -> str:
        if dice.random() > 1 / 6:
            return word[0]
        at = dice.randrange(len(word[0]) - 1)
        first, second = word[0][at], word[0][at + 1]
        return word[0][:at] + dice.choice((first, first + first + second, second + first)) + word[0][at + 2 :]

    return re.sub(r"[a-z]{3,}", slip, question.lower().rstrip("?. "))


def fit(examples: Sequence[Example], learner: Callable[[], Any] = logistic) -> Classifier:
    """`learner` makes a linear model of scikit-learn."""
    vectorizer = CountVectorizer(analyzer=features, min_df=_RAREST, dtype=np.float32)
    seen = vectorizer.fit_transform(each.question for each in examples)
    weights = np.zeros((seen.shape[1], len(TYPES) + len(OPERATIONS)), np.float32)
    # The feature that every question has is the intercept.
    model = learner().set_params(fit_intercept=False)
    weights[:, : len(TYPES)] = model.fit(seen, [TYPES.index(each.type) for each in examples]).coef_.T
    known = {row: each.operations for row, each in enumerate(examples) if each.operations is not None}
    for column, name in enumerate(OPERATIONS, len(TYPES)):
        weights[:, column] = model.fit(seen[list(known)], [name in each for each in known.values()]).coef_[0]
    return Classifier({name: row for row, name in enumerate(vectorizer.get_feature_names_out())}, weights)


def _reworded(example: Example, dice: Random) -> Iterator[Example]:
    question = example.question
    if example.operations is not None:
        for pattern, replacement in _TO_YES_OR_NO:
            if match := re.match(pattern, question, re.I):
                yield Example(match.expand(replacement), "boolean")
                break
    if example.type != "boolean" and dice.random() < 0.04:
        opening = dice.choice(_POLITE if _COMMAND.match(question) else _INDIRECT)
        yield example._replace(question=f"{opening} {question}")

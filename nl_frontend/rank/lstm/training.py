"""Trains the Manhattan-LSTM and Tree-LSTM rankers, listwise, to pick the right candidate of a beam."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mediator.text.encoder import Vectors, encode
from nl_frontend.candidates import Generator
from nl_frontend.candidates.meaning import meaning
from nl_frontend.form import Form
from nl_frontend.links import Linked
from nl_frontend.rank.lstm import FOLDER, NAMES, LstmRanker
from nl_frontend.rank.lstm.network import DESIGNS, Design, Forest, Library, Places
from nl_frontend.rank.lstm.trees import Tree
from nl_frontend.training.examples import Example

EPOCHS = 4
_BATCH = 32
_RATE = 4e-3
_DROPOUT = 0.15


class Choice(NamedTuple):
    linked: Linked
    forms: Sequence[Form]
    right: Sequence[bool]


class _Lesson(NamedTuple):
    question: Tree
    queries: list[Tree]
    right: Sequence[bool]


def _sum_into(rows: Tensor, places: Places, count: int) -> Tensor:
    return rows.new_zeros(count, rows.shape[1]).index_add(0, torch.from_numpy(places), rows)


TORCH = Library(torch.tanh, torch.from_numpy, _sum_into)
_DROPPING = TORCH._replace(array=lambda vectors: torch.dropout(torch.from_numpy(vectors), _DROPOUT, True))


def choices_of(examples: Iterable[Example]) -> list[Choice]:
    """The generator's beam for each example. A candidate is right if it means what the gold does."""
    choices = []
    for example in examples:
        if example.form:
            forms = [walk.form for walk in Generator(example.schema).generate(example.linked)]
            gold = meaning(example.form)
            choices.append(Choice(example.linked, forms, [meaning(form) == gold for form in forms]))
    return choices


def train(choices: Sequence[Choice], folder: Path = FOLDER) -> None:
    for name in NAMES:
        weights = fit(DESIGNS[name], choices).weights
        np.savez_compressed(
            folder / f"{name}.npz", **{key: x.astype(np.float16) for key, x in weights.items()}
        )


def fit(design: Design, choices: Sequence[Choice], epochs: int = EPOCHS) -> LstmRanker:
    lessons = [
        _Lesson(design.question(linked), [design.query(each, linked) for each in forms], right)
        for linked, forms, right in choices
        if any(right) and not all(right)
    ]
    embed = _embedder([tree for lesson in lessons for tree in (lesson.question, *lesson.queries)])
    torch.manual_seed(0)
    weights = {key: _initial(key, *shape).requires_grad_() for key, shape in design.shapes.items()}
    optimizer = torch.optim.AdamW(weights.values(), _RATE, weight_decay=0.05)
    starts = range(0, len(lessons), _BATCH)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, epochs * len(starts))
    dice = Random(0)
    for _ in range(epochs):
        dice.shuffle(lessons)
        for start in starts:
            optimizer.zero_grad()
            torch.autograd.backward(_loss(design, lessons[start : start + _BATCH], embed, weights))
            torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
            optimizer.step()
            schedule.step()
    return LstmRanker(design, {key: tensor.detach().numpy() for key, tensor in weights.items()})


def _initial(key: str, rows: int, columns: int) -> Tensor:
    if key == "bias":  # the forget gate starts open
        return torch.cat([torch.zeros(1, 3 * columns // 4), torch.full((1, columns // 4), 2.0)], 1)
    # The encoder's vectors have length 1, where the rest have about 1 in each place.
    return torch.randn(rows, columns) * (0.5 if key == "words" else 0.0 if rows == 1 else 0.5 * rows**-0.5)


def _embedder(trees: Sequence[Tree]) -> Callable[[list[str]], Vectors]:
    texts = sorted({text.lower() for tree in trees for text in tree.texts()})
    vectors = dict(zip(texts, encode(texts), strict=True))
    return lambda wanted: np.stack([vectors[text] for text in wanted])


def _loss(
    design: Design,
    lessons: Sequence[_Lesson],
    embed: Callable[[list[str]], Vectors],
    weights: dict[str, Tensor],
) -> Tensor:
    sizes = [len(lesson.queries) for lesson in lessons]
    roots = [*(each.question for each in lessons), *(query for each in lessons for query in each.queries)]
    asked = np.repeat(np.arange(len(lessons)), sizes)
    beams = design.scores(Forest.of(roots, embed), asked, weights, _DROPPING).split(sizes)
    losses = [
        scores.logsumexp(0) - scores[torch.tensor(lesson.right)].logsumexp(0)
        for scores, lesson in zip(beams, lessons, strict=True)
    ]
    return torch.stack(losses).mean()

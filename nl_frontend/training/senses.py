"""Which item each word of a training question stands for, as far as that can be told."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from mediator.text.english import stem
from nl_frontend.candidates.features import FILLER, FOREIGN, OTHER_SENSES
from nl_frontend.candidates.scene import Scene
from nl_frontend.candidates.senses import columns_of, items_of
from nl_frontend.form import Comparison, Field, Form, parts
from nl_frontend.links import Link, Linked, Value
from nl_frontend.schema import Item

Lexicon: TypeAlias = Mapping[str, set[Item]]
"""By stem."""


def lexicon(
    form: Form, said: Callable[[Item], Iterable[str]], synonyms: Mapping[str, Sequence[str]]
) -> Lexicon:
    """The words that a question of this form may use for its items: those `said`, and their synonyms."""
    phrases = [(item, phrase) for item in items_of(form) for phrase in (*item.labels, *said(item))]
    for part in parts(form):
        if isinstance(part, Comparison) and isinstance(part.left, Field) and isinstance(part.right, Value):
            phrases.append((part.left.attribute, part.right.text))
    found = defaultdict(set)
    for item, phrase in phrases:
        for word in re.findall(r"\w+", phrase.lower()):
            for each in " ".join([word, *synonyms.get(word, ())]).split():
                found[stem(each)].add(item)
    return dict(found)


def linked_items(linked: Linked, least: float) -> list[set[Item]]:
    """For each token, those that it names or is a value of."""
    found: list[set[Item]] = [set() for _ in linked.tokens]
    pairs: list[tuple[Link | Value, Item]] = [(x, x.item) for x in linked.links]
    pairs += ((x, x.attribute) for x in linked.values if x.attribute)
    for span, item in pairs:
        for items in found[span.start : span.end] if span.score >= least else ():
            items.add(item)
    return found


def anchors(linked: Linked, words: Lexicon, needed: set[Item]) -> list[set[Item]]:
    """For each token, the needed items that it may stand for. Empty where that is not known."""
    return [
        needed & (items | words.get(stem(token.text.lower()), set()))
        if token.kind in ("word", "quoted")
        else set()
        for token, items in zip(linked.tokens, linked_items(linked, 0.5), strict=True)
    ]


def right_senses(
    scene: Scene, anchored: list[set[Item]], needed: set[Item], foreign: range
) -> NDArray[np.bool_]:
    """For the first rows of the network's `senses`, those that count as right. `foreign` are characters."""
    columns = columns_of(scene)
    right = np.zeros((len(anchored) + 1, max(columns.values(), default=len(OTHER_SENSES)) + 1), bool)
    for row, token, items in zip(right[1:], scene.linked.tokens, anchored, strict=True):
        inserted = token.start in foreign
        if (inserted and token.kind == "word") or (items and not items & columns.keys()):
            row[FOREIGN] = True
        elif items or needed:
            row[[columns[item] for item in (items or needed) & columns.keys()]] = True
            row[FILLER] = not items
            row[FOREIGN] = not items and (inserted or not needed <= columns.keys())
    return right

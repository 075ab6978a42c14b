"""The two baseline networks, written once for any array library: torch trains them, and numpy serves them.

Both read each side with a child-sum Tree-LSTM (Tai and others, 2015). Over a chain, that is a plain LSTM.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mediator.text.encoder import DIMENSIONS, Vectors
from nl_frontend.form import Form
from nl_frontend.links import Linked
from nl_frontend.rank.lstm import trees
from nl_frontend.rank.lstm.trees import Tree

WIDTH = 128

Array: TypeAlias = Any
Weights: TypeAlias = Mapping[str, Array]
Places: TypeAlias = NDArray[np.intp]


class Library(NamedTuple):
    tanh: Callable[[Array], Array]
    array: Callable[[Vectors], Array]
    sum_into: Callable[[Array, Places, int], Array]
    """Adds each row to its place among so many rows of zeros."""


class Level(NamedTuple):
    """The nodes at one depth of some trees."""

    texts: Places
    parents: Places


class Forest(NamedTuple):
    vectors: Vectors
    """One for each distinct text."""
    levels: list[Level]

    @classmethod
    def of(cls, roots: Sequence[Tree], embed: Callable[[list[str]], Vectors]) -> "Forest":
        rows: dict[str, int] = {}
        levels, nodes = [], list(enumerate(roots))
        while nodes:
            texts = [rows.setdefault(node.text.lower(), len(rows)) for _, node in nodes]
            levels.append(Level(np.array(texts), np.array([parent for parent, _ in nodes])))
            nodes = [(place, child) for place, (_, node) in enumerate(nodes) for child in node.children]
        return cls(embed(list(rows)), levels)


def read(forest: Forest, weights: Weights, library: Library) -> Array:
    """Each root's hidden state. The gates lie side by side: input, output, update, forget."""

    def sigmoid(values: Array) -> Array:
        return 0.5 + library.tanh(values / 2) / 2

    words = library.array(forest.vectors) @ weights["words"] @ weights["input"] + weights["bias"]
    hidden = cells = parents = None
    for level in reversed(forest.levels):
        own, count = words[level.texts], len(level.texts)
        gates, kept = own[:, : 3 * WIDTH], 0
        if parents is not None:
            gates = gates + library.sum_into(hidden, parents, count) @ weights["children"]
            forget = sigmoid(own[:, 3 * WIDTH :][parents] + hidden @ weights["forget"])
            kept = library.sum_into(forget * cells, parents, count)
        opened = sigmoid(gates[:, : 2 * WIDTH])
        cells = opened[:, :WIDTH] * library.tanh(gates[:, 2 * WIDTH :]) + kept
        hidden, parents = opened[:, WIDTH:] * library.tanh(cells), level.parents
    return hidden


def _manhattan(question: Array, query: Array, weights: Weights, library: Library) -> Array:
    """The logarithm of Mueller and Thyagarajan's similarity (2016), exp(-distance)."""
    return -abs(question - query).sum(1)


def _angle_and_distance(question: Array, query: Array, weights: Weights, library: Library) -> Array:
    mixed = (question * query) @ weights["angle"] + abs(question - query) @ weights["distance"]
    return (library.tanh(mixed + weights["mixing_bias"]) @ weights["score"])[:, 0]


@dataclass(frozen=True)
class Design:
    question: Callable[[Linked], Tree]
    query: Callable[[Form, Linked], Tree]
    similarity: Callable[[Array, Array, Weights, Library], Array]
    shapes: Mapping[str, tuple[int, int]]

    def scores(self, forest: Forest, asked: Places, weights: Weights, library: Library) -> Array:
        """The forest has questions, then candidates. `asked` gives each candidate's question."""
        roots = read(forest, weights, library)
        return self.similarity(roots[asked], roots[-len(asked) :], weights, library)


_READER = {
    "words": (DIMENSIONS, WIDTH),
    "input": (WIDTH, 4 * WIDTH),
    "bias": (1, 4 * WIDTH),
    "children": (WIDTH, 3 * WIDTH),
    "forget": (WIDTH, WIDTH),
}
_MIXER = {"angle": (WIDTH, 64), "distance": (WIDTH, 64), "mixing_bias": (1, 64), "score": (64, 1)}
DESIGNS = {
    "manhattan-lstm": Design(trees.word_chain, trees.query_chain, _manhattan, _READER),
    "tree-lstm": Design(trees.dependency_tree, trees.query_tree, _angle_and_distance, _READER | _MIXER),
}

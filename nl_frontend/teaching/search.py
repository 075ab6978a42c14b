"""Finds the combinations of pieces whose features are nearest to those that a question's words predict."""

from collections import Counter
from collections.abc import Iterator
from heapq import nsmallest
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from nl_frontend.teaching.evidence import Predictor, Vector
from nl_frontend.teaching.stock import CONDITION, Hole, Place, Step, Stock, Tree, shape
from nl_frontend.teaching.wording import Wording

_BEAM = 24
_BRANCHES = 6
_MOST_STEPS = 9
_WORST_STEP = 2.5
"""A step may lead this much further away, since its hole may be filled by one that leads nearer."""
_MOST_ALIKE = 5
"""Values of one sort in a question, each order of which is tried."""


class Found(NamedTuple):
    cost: float
    error: float
    tree: Tree
    values: dict[Place, int]
    """The mention in each hole that holds no query."""


class Search:
    def __init__(self, stock: Stock, predictor: Predictor) -> None:
        self._stock = stock
        pieces = stock.pieces
        self._vectors = np.array([predictor.vector(x.features) for x in pieces])
        self._sizes = (self._vectors**2).sum(axis=1)
        self._frames = [number for number, known in enumerate(pieces) if not known.piece.anchor]
        self._roots = np.array([predictor.vector(stock.features((Step(x),))) for x in self._frames])
        self._fitting: dict[str, list[int]] = {}
        for number, known in enumerate(pieces):
            if key := known.piece.anchor or (known.gives and f"<{known.gives}>"):
                self._fitting.setdefault(key, []).append(number)

    def __call__(self, wording: Wording, predicted: Vector) -> Iterator[Found]:
        offered = Counter(mention.sort for mention in wording.mentions)
        usable = np.array(
            [all(x.takes_query or x.sort in offered for x in known.holes) for known in self._stock.pieces]
        )
        left = predicted - self._roots
        beam: list[tuple[float, Tree, Vector]] = [
            (float(rest @ rest), (Step(frame),), rest)
            for frame, rest in zip(self._frames, left, strict=True)
            if usable[frame]
        ]
        for _ in range(_MOST_STEPS):
            beam = nsmallest(_BEAM, beam, key=lambda state: state[0])
            following = {}
            for error, tree, rest in beam:
                holes = dict(self._stock.open_holes(tree))
                if Counter(hole.sort for hole in holes.values()) == offered:
                    yield from self._filled(error, tree, holes, wording)
                change = np.where(usable, self._sizes - 2 * self._vectors @ rest, np.inf)
                for step in nsmallest(_BRANCHES, self._steps(tree, holes), key=lambda x: change[x.piece]):
                    if change[step.piece] < _WORST_STEP:
                        grown = (*tree, step)
                        following[shape(grown)] = (
                            error + change[step.piece],
                            grown,
                            rest - self._vectors[step.piece],
                        )
            beam = list(following.values())

    def _steps(self, tree: Tree, holes: dict[Place, Hole]) -> Iterator[Step]:
        for place, hole in holes.items():
            if hole.takes_query:
                yield from (Step(piece, *place) for piece in self._fitting.get(f"<{hole.sort}>", ()))
        for at, step in enumerate(tree):
            for anchor, _ in self._stock.pieces[step.piece].piece.sites:
                for piece in self._fitting.get(anchor, ()):
                    if self._stock.pieces[piece].repeats or Step(piece, at) not in tree:
                        yield Step(piece, at, CONDITION)

    def _filled(
        self, error: float, tree: Tree, holes: dict[Place, Hole], wording: Wording
    ) -> Iterator[Found]:
        values: dict[Place, int] = {}
        fit = 0.0
        for sort in {hole.sort for hole in holes.values()}:
            places = [place for place, hole in holes.items() if hole.sort == sort]
            mentions = [at for at, mention in enumerate(wording.mentions) if mention.sort == sort]
            if len(mentions) > _MOST_ALIKE:
                return
            fits = {(x, at): _fit(holes[x], wording, at) for x, at in product(places, mentions)}
            orders = (list(zip(places, order, strict=True)) for order in permutations(mentions))
            best = max(orders, key=lambda order: sum(map(fits.__getitem__, order)))
            values |= best
            fit += sum(map(fits.__getitem__, best))
        if fit > -np.inf:
            is_taught = shape(tree) in self._stock.trees
            yield Found(error - 0.1 * fit - 0.2 * is_taught, error, tree, values)


def _fit(hole: Hole, wording: Wording, mention: int) -> float:
    """How well the words around a value go with a hole."""
    if len(wording.mentions) > 1 and hole.uses and wording.bindings(mention) not in hole.bindings:
        return -np.inf
    return sum((hole.contexts[word] / (hole.uses + 1)) ** 0.5 for word in wording.context(mention))

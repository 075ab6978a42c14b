"""The pieces of all examples, and what was seen of how they are used."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from mediator.sparql.algebra import Query, Slot, Values
from mediator.terms.term import Term
from nl_frontend.teaching.algebra import predicates, within
from nl_frontend.teaching.features import Feature, compared, features, output
from nl_frontend.teaching.pieces import Piece, Use
from nl_frontend.teaching.sorts import Sorts
from nl_frontend.teaching.wording import Wording

CONDITION = -1


class Step(NamedTuple):
    """A piece, by its number, in a hole of an earlier step or as its `CONDITION`. The first has no parent."""

    piece: int
    parent: int = -1
    hole: int = CONDITION


Tree: TypeAlias = tuple[Step, ...]
Place: TypeAlias = tuple[int, int]
"""A step and one of its holes."""


@dataclass
class Hole:
    sort: str
    property: str
    takes_query: bool
    sample: Term | None = None
    """What an example had here, whose datatype other values get."""
    uses: int = 0
    contexts: Counter[str] = field(default_factory=Counter)
    bindings: set[frozenset[str]] = field(default_factory=set)


@dataclass
class Known:
    piece: Piece
    features: Counter[Feature]
    holes: list[Hole]
    gives: str
    """The sort of a frame's one output, if it can fill a hole."""
    examples: list[int] = field(default_factory=list)
    repeats: bool = False
    """Whether an example has this condition twice. If none has, "A and B" may as well mean either."""


class Stock:
    def __init__(self, sorts: Sorts) -> None:
        self.pieces: list[Known] = []
        self.trees: dict[object, list[int]] = defaultdict(list)
        """The examples of each `shape`."""
        self._sorts = sorts
        self._numbers: dict[Piece, int] = {}

    def add(
        self, example: int, use: Use, wording: Wording, terms: Sequence[Term]
    ) -> tuple[Tree, dict[Place, int]]:
        """`terms` are the query's for the wording's mentions. Also gives the mention in each hole."""
        tree: list[Step] = []
        values: dict[Place, int] = {}

        def walk(use: Use, parent: int, place: int) -> None:
            number, here = self._number(use.piece), len(tree)
            tree.append(Step(number, parent, place))
            self.pieces[number].examples.append(example)
            for condition in use.conditions:
                walk(condition, here, CONDITION)
            for piece, times in Counter(condition.piece for condition in use.conditions).items():
                self.known(piece).repeats |= times > 1
            for place, (hole, filler) in enumerate(zip(self.pieces[number].holes, use.fillers, strict=True)):
                if isinstance(filler, Use):
                    walk(filler, here, place)
                else:
                    hole.sort, hole.sample = wording.mentions[filler].sort, terms[filler]
                    values[here, place] = filler
                    hole.uses += 1
                    hole.contexts.update(wording.context(filler))
                    hole.bindings.add(wording.bindings(filler))

        walk(use, -1, CONDITION)
        self.trees[shape(tuple(tree))].append(example)
        return tuple(tree), values

    def features(self, tree: Tree) -> Counter[Feature]:
        given = Counter([output(self.pieces[tree[0].piece].piece)])
        return sum((self.pieces[step.piece].features for step in tree), given)

    def known(self, piece: Piece) -> Known:
        return self.pieces[self._numbers[piece]]

    def open_holes(self, tree: Tree) -> Iterator[tuple[Place, Hole]]:
        filled = {(step.parent, step.hole) for step in tree}
        for at, step in enumerate(tree):
            for place, hole in enumerate(self.pieces[step.piece].holes):
                if (at, place) not in filled:
                    yield (at, place), hole

    def _number(self, piece: Piece) -> int:
        if piece not in self._numbers:
            self._numbers[piece] = len(self.pieces)
            body, properties = piece.body, compared(piece)
            cells = (x.rows[0][0] for x in within(body, Values) if len(x.rows) == len(x.variables) == 1)
            rows = Counter(cell.index for cell in cells if isinstance(cell, Slot))
            holes = [
                Hole(self._sorts.of(properties.get(at, "")), properties.get(at, ""), rows[at] == times)
                for at, times in sorted(Counter(slot.index for slot in within(body, Slot)).items())
            ]
            shown = body.select.variables if isinstance(body, Query) else ()
            gives = self._sorts.of(predicates(body).get(shown[0], "")) if len(shown) == 1 else ""
            self.pieces.append(Known(piece, features(piece), holes, gives))
        return self._numbers[piece]


def shape(tree: Tree, at: int = 0) -> tuple[object, ...]:
    """Equal for trees that differ only in the order of their steps."""
    below = sorted(shape(tree, child) for child, step in enumerate(tree) if step.parent == at)
    return (tree[at].hole, tree[at].piece, *below)

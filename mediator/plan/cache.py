"""Plans by the shape of their query. It holds no results."""

from collections import OrderedDict
from collections.abc import Hashable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from mediator.errors import QueryError
from mediator.plan.constants import Constants
from mediator.plan.parameters import Arguments, Param

Prepared = TypeVar("Prepared")

_MOST_VARIANTS = 16
_MOST_REPEATED = 128
_MOST_TOKENS = 2000
"""A longer query is planned each time: its plan would be large, and its shape is unlikely to recur."""


class _Variant(NamedTuple):
    tokens: Param
    guards: tuple[tuple[Param, Any], ...]
    prepared: Any
    reads_clock: bool


class PlanCache(Generic[Prepared]):
    def __init__(self, size: int = 1024) -> None:
        self._size = size
        self._pinned: OrderedDict[Hashable, list[tuple[int, ...]]] = OrderedDict()
        self._variants: OrderedDict[Hashable, list[_Variant]] = OrderedDict()
        self._recent: OrderedDict[Hashable, tuple[Prepared, Arguments]] = OrderedDict()
        self.repeated = self._recent.get
        """What `find` lately gave for the very same query."""

    def find(
        self, shape: Hashable, tokens: Sequence[str], query: Hashable = None
    ) -> tuple[Prepared, Arguments] | None:
        for pinned in self._pinned.get(shape, ()):
            key = (shape, pinned, *[tokens[index] for index in pinned])
            for variant in self._variants.get(key, ()):
                arguments = Arguments({variant.tokens: tokens})
                try:
                    for guard, seen in variant.guards:
                        if arguments[guard] != seen:
                            break
                    else:
                        self._pinned.move_to_end(shape)
                        self._variants.move_to_end(key)
                        if query and not variant.reads_clock:
                            self._recent[query] = variant.prepared, arguments
                            if len(self._recent) > _MOST_REPEATED:
                                self._recent.popitem(last=False)
                        return variant.prepared, arguments
                except QueryError:
                    return None  # the parser will say where
        return None

    def add(self, shape: Hashable, constants: Constants, prepared: Prepared) -> None:
        tokens = constants.arguments[constants.tokens]
        if len(tokens) > _MOST_TOKENS:
            return
        pinned = tuple(sorted(constants.pinned))
        if pinned not in (choices := self._pinned.setdefault(shape, [])):
            choices[:] = [pinned, *choices[:_MOST_VARIANTS]]
        variants = self._variants.setdefault((shape, pinned, *[tokens[index] for index in pinned]), [])
        variants[:] = [
            *variants[-_MOST_VARIANTS:],
            _Variant(
                constants.tokens, tuple(constants.trace.guards.items()), prepared, constants.reads_clock
            ),
        ]
        for entries in (self._pinned, self._variants):
            while len(entries) > self._size:
                entries.popitem(last=False)

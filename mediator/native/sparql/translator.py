"""Plans as SELECT queries for another SPARQL endpoint."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import NamedTuple

from mediator.native.query import UnsupportedError
from mediator.native.sparql.blocks import Variables
from mediator.native.sparql.constants import MOST_VALUES, Constants, can_be_keys, without_blank_nodes
from mediator.native.sparql.patterns import Patterns
from mediator.native.sparql.properties import always_bound, listed, parted_by
from mediator.native.sparql.scalars import Expressions, is_carried
from mediator.native.sparql.tables import service_of
from mediator.plan import nodes as n
from mediator.plan.parameters import Arguments, Param
from mediator.plan.scalars import Column
from mediator.sparql.writer import variable_names
from mediator.terms.types import TERM


class Request(NamedTuple):
    text: str
    names: tuple[str, ...]
    """The variable of each column."""


@dataclass(frozen=True, eq=False)
class EndpointQuery:
    """Its text is written for each run, since what a query can say depends on the values."""

    plan: n.Node
    columns: tuple[Column, ...]

    @cached_property
    def text(self) -> str:
        return self.request(None).text

    @cached_property
    def _divisible(self) -> list[Param]:
        """The arrays that may be sent a part at a time."""
        found = (x for node in self.plan.walk() for scalar in node.scalars if (x := listed(scalar)))
        arrays = dict.fromkeys(array for _, array in found if isinstance(array, Param))
        return [array for array in arrays if parted_by(self.plan, array)]

    def request(self, arguments: Arguments | None) -> Request:
        service = service_of(self.plan)
        variables = Variables(set(variable_names(service.pattern).values()) if service else ())
        text, names = Patterns(Constants(arguments), variables).select(self.plan, self.columns)
        return Request(variables.name(text), tuple(variables.name(name)[1:] for name in names))

    def requests(self, arguments: Arguments) -> list[Request]:
        """Their rows together are the plan's. With no key that the endpoint can hold, there is none."""
        arrays = {array: without_blank_nodes(arguments[array], TERM) for array in self._divisible}
        for array, keys in sorted(arrays.items(), key=lambda item: len(item[1])):
            if not keys or (len(keys) > MOST_VALUES and can_be_keys(keys, TERM)):
                parts = (keys[start : start + MOST_VALUES] for start in range(0, len(keys), MOST_VALUES))
                return [self.request(Arguments({**arguments, array: part})) for part in parts]
        return [self.request(arguments)]

    @cached_property
    def is_sliced(self) -> bool:
        """Whether two requests may give different rows of the same data."""
        return any(isinstance(node, n.Slice) for node in self.plan.walk())

    @property
    def is_ordered(self) -> bool:
        node = self.plan
        while isinstance(node, n.Extend):
            node = node.input
        return isinstance(node, n.Slice) and bool(node.order)


def with_blank_nodes(queries: Sequence[EndpointQuery], arguments: Arguments) -> tuple[Request, list[Request]]:
    """One request for the rows that have blank nodes, and all rows of sliced queries; and each one's own.

    Its first variable tells, by position, whose row it is.
    """
    requests = [query.request(arguments) for query in queries]
    names = dict.fromkeys(name for request in requests for name in request.names)
    tag = next(name for number in count() if (name := f"part{number}") not in names)
    arms = []
    for position, (query, request) in enumerate(zip(queries, requests, strict=True)):
        own = [f"?{name}" for name in dict.fromkeys(request.names)]
        kept = "" if query.is_sliced else f" FILTER({' || '.join(f'isBlank({x})' for x in own)})"
        arms.append(f"{{ SELECT ({position} AS ?{tag}) {' '.join(own)} {{ {{ {request.text} }}{kept} }} }}")
    shown = " ".join(f"?{name}" for name in (tag, *names))
    return Request(f"SELECT {shown} WHERE {{ {' UNION '.join(arms)} }}", (tag, *names)), requests


class EndpointTranslator:
    def supports(self, node: n.Node) -> bool:
        if isinstance(node, n.Number | n.Closure | n.Rows):
            return node is n.UNIT
        # Each SERVICE has its own blank nodes and, if SILENT, its own failure.
        if len(node.inputs) > 1 and service_of(node):
            return False
        writer = Expressions(Constants(planning=True), lambda _: "?x", "?unbound")
        try:
            if isinstance(node, n.Slice):
                writer.order(node.order)
            else:
                for scalar in node.scalars:
                    writer.write(scalar)
            for call in node.aggregates.values() if isinstance(node, n.Group) else ():
                writer.aggregate(call, call.argument in always_bound(node.inputs[0]))
        except UnsupportedError:
            return False
        return all(is_carried(column.type) for column in node.made)

    def translate(self, node: n.Node, columns: tuple[Column, ...]) -> EndpointQuery:
        return EndpointQuery(node, columns)

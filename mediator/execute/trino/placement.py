"""Which parts of a plan go to Trino. To the splitter it is one more source, whose tables are fragments."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from mediator.execute.federation import Federation
from mediator.execute.trino.part import Part
from mediator.execute.trino.route import TRINO, Reading
from mediator.native.query import UnsupportedError
from mediator.plan.nodes import UNIT, Binary, Fragment, Group, Join, Node, Number, Rows, Slice
from mediator.plan.outputs import Output
from mediator.plan.parameters import LateObservationError
from mediator.plan.split import split
from mediator.sources.source import Source
from mediator.sources.trino.translator import TrinoTranslator

if TYPE_CHECKING:
    from mediator.execute.trino.cluster import Cluster

NAME = "(trino)"
_CHARACTERS_A_ROW = 20
"""A fragment is not tried as part of a statement if at this size it would not fit."""


def _is_heavy(node: Node) -> bool:
    return isinstance(node, Join | Binary | Group | Number) or (isinstance(node, Slice) and bool(node.order))


class _Placer:
    def __init__(
        self,
        cluster: "Cluster",
        sources: Mapping[str, Source[Any]],
        rows: dict[Node, float],
        direct: Federation,
    ) -> None:
        self.parts: dict[Node, Part] = {}
        self._cluster = cluster
        self._sources = sources
        self._rows = rows
        self._estimator = direct.scheduler.estimator
        self._readings: dict[Node, Reading] = {}

    def offered(self, node: Node) -> Node:
        """The plan, with each leaf that Trino can read or be passed as a fragment of Trino's."""
        if not isinstance(node, Fragment | Rows):
            return node.map(self.offered)
        can_pass = self._estimator.rows(node) * _CHARACTERS_A_ROW <= self._cluster.config.max_statement
        if isinstance(node, Fragment):
            source, route = self._sources[node.source], self._cluster.routes.get(node.source)
            # If Trino fails, what was passed to it is read again, and would count twice.
            can_pass = can_pass and not source.config.row_limit
            is_routed = route and route.source is source and (route.is_preferred or not can_pass)
            if route and is_routed and (reading := route.reading(node)):
                self._readings[node] = reading
        return (
            Fragment(NAME, node, node.header)
            if node in self._readings or (can_pass and node is not UNIT)
            else node
        )

    def settled(self, node: Node) -> Node:
        """Takes back what is not worth a statement."""
        if not isinstance(node, Fragment):
            return node.map(self.settled)
        if node.source != NAME:
            return node
        read = [self._rows[x] for x in node.plan.walk() if x in self._readings]
        least = self._cluster.config.min_rows
        is_heavy = any(map(_is_heavy, node.plan.walk())) if least else bool(node.plan.inputs)
        if not (read and sum(read) >= least and is_heavy):
            return node.plan
        self.parts[node] = Part(node, self._readings, self._cluster, self._sources)
        return node


def place(output: Output, cluster: "Cluster", sources: Mapping[str, Source[Any]]) -> Federation | Part:
    direct = Federation(output, sources)
    rows = direct.expected_rows()
    routed = [rows[node] for node, x in direct.leaves.items() if x.fragment.source in cluster.routes]
    if not routed or sum(routed) < cluster.config.min_rows:
        return direct
    placer, translator = _Placer(cluster, sources, rows, direct), TrinoTranslator(TRINO)

    def supports(source: str, node: Node) -> bool:
        return source == NAME and translator.supports(node)

    try:
        node = placer.settled(split(placer.offered(output.node), set(output.header), supports))
    except (LateObservationError, UnsupportedError):
        return direct
    if not placer.parts:
        return direct
    return placer.parts.get(node) or Federation(Output(node, output.header, ()), sources, placer.parts)

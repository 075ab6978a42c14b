"""Connects the nodes that a walk has named. Only short paths are offered; the model picks among rivals."""

from nl_frontend.candidates.scene import Hop, Option
from nl_frontend.candidates.steps import EXACT, HAS_VALUE, DeadEnd, Draft, Marks, Walking
from nl_frontend.form import Edge, Node

MOST_EDGES = 9


def connect(draft: Draft) -> Walking[None]:
    """Once all is connected, further hops ask that something related exists."""
    while True:
        joins = _Joins(draft)
        hop = yield from draft.choose("hop", joins.options, joins.remark)
        if hop == "end":
            return
        if len(draft.edges) == MOST_EDGES:
            raise DeadEnd
        near, far = joins.ends(hop)
        draft.add(far)
        draft.edges.append(Edge(near, hop.relation, far) if hop.forward else Edge(far, hop.relation, near))


class _Joins:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.scene = draft, draft.scene
        self.tree = draft.nodes[:1]
        for node in self.tree:
            ends = (
                end for edge in draft.edges if node in (pair := (edge.subject, edge.object)) for end in pair
            )
            self.tree += {end: None for end in ends if end not in self.tree}
        self.apart = [self.scene.places[n.cls] for n in draft.nodes if n not in self.tree and not n.via]

    def ends(self, hop: Hop) -> tuple[Node, Node]:
        near = min((node for node in self.tree if node.cls == hop.near), key=lambda node: bool(node.via))
        return near, Node(hop.far, hop.relation if Node(hop.far) in self.tree else None)

    def options(self) -> list[Option]:
        reached = {node.cls for node in self.tree}
        hops = [hop for hop in self.scene.hops if hop.near in reached]
        fresh = [hop for hop in hops if Node(hop.far) not in self.tree]
        if self.apart:
            shortest = min(map(self._rest, fresh), default=0)
            return [hop for hop in fresh if self._rest(hop) <= shortest + 1]
        loops = [hop for hop in hops if hop.forward and hop.near == hop.far]
        return ["end", *fresh, *(hop for hop in loops if Node(hop.far, hop.relation) not in self.tree)]

    def remark(self, marks: Marks) -> None:
        if self.apart and (hops := [hop for hop in self.options() if isinstance(hop, Hop)]):
            shortest = min(map(self._rest, hops))
            marks[self.scene.numbered(hop for hop in hops if self._rest(hop) == shortest)] |= HAS_VALUE
            marks[self.scene.numbered(hop for hop in hops if self._rest(hop) == 0)] |= EXACT

    def _rest(self, hop: Hop) -> int:
        """The hops still to go after this one."""
        return int(self.scene.distances[self.scene.places[hop.far], self.apart].min())

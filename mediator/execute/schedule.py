"""Which fragments should wait for another's keys, from estimates and from what has run so far."""

from collections.abc import Collection, Mapping, Sequence

from mediator.plan.estimates import Estimator
from mediator.plan.links import Link
from mediator.plan.nodes import Node

MOST_KEYS = 50_000
"""Past this, a bind join becomes a scan."""
_FEW_KEYS = 2000
"""These are always worth sending."""
_FEW_ROWS = 20
"""These are not worth waiting to reduce."""
_WORTHWHILE = 0.4
"""The share of its rows to which keys must be expected to reduce a fragment."""


class Scheduler:
    def __init__(self, root: Node, links: Sequence[Link]) -> None:
        self.estimator = Estimator(root)
        self.links: dict[Node, list[Link]] = {}
        for link in links:
            self.links.setdefault(link.consumer.leaf, []).append(link)

    def share(self, link: Link, keys: float) -> float:
        return keys / self.estimator.distinct(link.consumer.value)

    def is_worth(self, link: Link, keys: float) -> bool:
        return keys <= _FEW_KEYS or (keys <= MOST_KEYS and self.share(link, keys) < _WORTHWHILE)

    def _keys(self, link: Link, rows: Mapping[Node, float]) -> float:
        return sum(rows[place.leaf] * self.estimator.share(place.tests) for place in link.providers)

    def expected(self, node: Node, link: Link | None, rows: Mapping[Node, float]) -> float:
        """A fragment's rows, given those of the link's providers."""
        share = self.share(link, self._keys(link, rows)) if link else 1.0
        return max(1.0, self.estimator.rows(node) * min(1.0, share))

    def waits(self, pending: Collection[Node], started: Mapping[Node, float]) -> dict[Node, Link | None]:
        """For each pending fragment, its best link, if any. `started` has the others' expected rows.

        The smallest is settled first and may shrink the rest, as in a search for shortest paths, so no two
        wait for each other.
        """
        settled = dict(started)
        best: dict[Node, tuple[float, Link | None]] = {x: (self.estimator.rows(x), None) for x in pending}
        result = {}
        while best:
            for node, (rows, chosen) in best.items():
                for link in self.links.get(node, ()) if rows > _FEW_ROWS else ():
                    if link is not chosen and all(place.leaf in settled for place in link.providers):
                        keys = self._keys(link, settled)
                        reduced = self.expected(node, link, settled)
                        if keys <= MOST_KEYS and reduced < best[node][0] * _WORTHWHILE:
                            best[node] = (reduced, link)
            smallest = min(best, key=lambda node: best[node][0])
            settled[smallest], result[smallest] = best.pop(smallest)
        return result

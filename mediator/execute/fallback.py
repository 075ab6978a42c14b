"""A source may hand a fragment back when its data do not fit its query. The local engine then computes it."""

from collections.abc import Callable, Mapping
from contextlib import aclosing
from typing import TYPE_CHECKING, Any

from mediator.execute.federation import Federation
from mediator.execute.leaves import Leaf
from mediator.execute.run import Batches, Keys, Run
from mediator.native.query import UnsupportedError
from mediator.plan.nodes import Filter, Node, Scan
from mediator.plan.outputs import Output
from mediator.plan.scalars import Scalar
from mediator.plan.split import split
from mediator.sources.source import Source

if TYPE_CHECKING:
    from mediator.sources.duckdb.database import Database


def _is_filtered_scan(_source: str, node: Node) -> bool:
    return isinstance(node, Filter) and isinstance(node.input, Scan)


class Fallback:
    def __init__(self, sources: Mapping[str, Source[Any]], local: Callable[[], "Database"]) -> None:
        self._sources = sources
        self._local = local
        self._plans: dict[tuple[Leaf, tuple[Scalar, ...]], Federation] = {}

    def _plan(self, leaf: Leaf, restricted: tuple[Scalar, ...]) -> Federation:
        if (leaf, restricted) not in self._plans:
            header = leaf.fragment.header
            node = split(leaf.restricted(restricted), set(header), _is_filtered_scan)
            self._plans[leaf, restricted] = Federation(Output(node, header, ()), self._sources)
        return self._plans[leaf, restricted]

    async def __call__(self, leaf: Leaf, keys: Keys, run: Run, batches: Batches) -> Batches:
        """The batches or, if their source hands the fragment back, the same rows from its filtered scans."""
        try:
            async with aclosing(batches):
                async for batch in batches:
                    yield batch
            return
        except UnsupportedError:
            plan = self._plan(leaf, tuple(keys))
        inner = run._replace(calls=None if run.calls is None else {}, fallback=None)
        try:
            async with aclosing(plan.rows(inner, self._local)) as rows:
                async for batch in rows:
                    yield batch
        finally:
            if run.calls and inner.calls:
                run.calls[leaf.fragment] += (call for calls in inner.calls.values() for call in calls)

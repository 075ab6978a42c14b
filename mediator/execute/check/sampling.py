"""Queries over small graphs made of parts of the mappings."""

import asyncio
from collections.abc import Iterable
from contextlib import aclosing

from mediator.errors import DeadlineError
from mediator.execute.engine import Engine
from mediator.execute.run import Reads, Run
from mediator.mapping.model import Rule
from mediator.mapping.ontology import Ontology
from mediator.plan.unfold.graph import VirtualGraph

SAMPLE = 200
_SECONDS = 20


class Sampler:
    def __init__(self, engine: Engine, graph: VirtualGraph) -> None:
        self.graph = graph
        self._engine = engine

    async def texts(self, rules: Iterable[Rule], query: str) -> list[list[str | None]]:
        """The text of each cell of the answer over these rules alone."""
        preparer = self._engine.preparer_for(VirtualGraph(list(rules), self.graph.schema, Ontology()))
        deadline = asyncio.get_running_loop().time() + _SECONDS
        rows: list[list[str | None]] = []
        try:
            prepared, arguments = await preparer.text(query, None, None, deadline)
            async with (
                asyncio.timeout_at(deadline),
                aclosing(prepared.program.solutions(Run(arguments, deadline, Reads()))) as batches,
            ):
                async for batch in batches:
                    rows += map(
                        list, zip(*(column.text.to_pylist() for column in batch.columns), strict=True)
                    )
        except TimeoutError:
            raise DeadlineError(f"no sample came in {_SECONDS} s") from None
        finally:
            preparer.close()
        return rows

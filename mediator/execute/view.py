"""An engine for one user's part of the graph. It shares the sources, and has plans of its own."""

import asyncio
from typing import TYPE_CHECKING

from mediator.config import Grant
from mediator.errors import AccessError
from mediator.execute.engine import Engine
from mediator.execute.explain import outline_of
from mediator.execute.journal import begin
from mediator.execute.loading import ONTOLOGY
from mediator.execute.prepare import Preparer
from mediator.execute.steps import Step
from mediator.execute.workspace import catching_up
from mediator.plan.unfold.grants import restrict
from mediator.sparql.algebra import Dataset

if TYPE_CHECKING:
    from mediator.sources.duckdb.database import Database


class View(Engine):
    """Open it after the whole engine, and close it before."""

    def __init__(self, whole: Engine, grant: Grant) -> None:
        super().__init__(whole.config)
        self.sources, self.grant = whole.sources, grant
        self._whole = whole
        self._basis: Preparer | None = None
        self._narrowing = asyncio.Lock()

    async def open(self) -> None:
        await self.current()

    async def current(self, deadline: float | None = None) -> Preparer:
        if await self._whole.current(deadline) is not self._basis:
            async with catching_up(deadline), self._narrowing:
                if (basis := self._whole.preparer) is not self._basis:
                    self.trino = self._whole.trino
                    graph = await asyncio.to_thread(restrict, basis.graph, self.grant, ONTOLOGY)
                    self.preparer, self._basis = self.preparer_for(graph, basis.sources), basis
        return self.preparer

    def found_outdated(self, preparer: Preparer, source: str) -> None:
        if self._basis and preparer is self.preparer:
            self._whole.found_outdated(self._basis, source)

    def local(self) -> "Database":
        return self._whole.local()

    async def steps(
        self,
        text: str,
        *,
        analyze: bool = False,
        timeout: float | None = None,
        dataset: Dataset | None = None,
        base: str | None = None,
    ) -> list[Step]:
        """Native queries name hidden columns, and their counts include rows that a later step hides."""
        if self.grant.has_whole_sources:
            return await super().steps(text, analyze=analyze, timeout=timeout, dataset=dataset, base=base)
        if analyze:
            raise AccessError("analyze is only for users who may see the whole of their sources")
        deadline, entry = self._deadline(timeout), begin(text)
        prepared, _ = await (await self.current(deadline)).text(text, dataset, base, deadline, entry.reads)
        return outline_of(prepared.program, self.grant.has_source)

    async def close(self) -> None:
        if self._basis:
            self.preparer.close()

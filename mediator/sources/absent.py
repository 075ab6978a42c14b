"""Stands in for a source whose catalogue could not be read, so that only the queries that need it fail."""

from collections.abc import AsyncGenerator, Collection
from typing import Any, NamedTuple

import pyarrow as pa

from mediator.errors import MappingError, SourceError
from mediator.mapping.model import LogicalTable
from mediator.plan.catalogue import Field, Table
from mediator.plan.nodes import Node
from mediator.plan.parameters import Arguments
from mediator.plan.scalars import Column
from mediator.sources.source import Source
from mediator.terms.types import TERM, TEXT


class UnknownTable(Table):
    """It may have any column, with any values, so only the mappings themselves can rule it out."""

    def field(self, reference: str, as_text: bool) -> Field:
        return Field(reference, TEXT if as_text else TERM, many=True)


class _NoQuery(NamedTuple):
    text: str = "(no query: the source has not been reached)"


class _NoTranslator:
    def supports(self, node: Node) -> bool:
        return False

    def translate(self, node: Node, columns: tuple[Column, ...]) -> _NoQuery:
        return _NoQuery()


class AbsentSource(Source[_NoQuery]):
    translator = _NoTranslator()

    def __init__(self, source: Source[Any], cause: SourceError) -> None:
        super().__init__(source.config)
        self.cause = cause

    async def describe(self, wanted: Collection[LogicalTable]) -> dict[LogicalTable, Table | MappingError]:
        return {x: UnknownTable(x.source, x.name or "a view") for x in wanted}

    async def run(
        self, query: _NoQuery, arguments: Arguments, seconds: float | None
    ) -> AsyncGenerator[pa.RecordBatch, None]:
        await self.ping()
        yield pa.record_batch([])

    async def ping(self) -> None:
        raise SourceError(self.cause.source, self.cause.cause)

    async def close(self) -> None:
        """It holds nothing."""

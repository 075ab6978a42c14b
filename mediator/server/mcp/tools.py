"""The tools for agents. Their docstrings are what an agent reads."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Annotated, Any

from mcp.server.mcpserver.exceptions import ToolError
from multidict import MultiDict
from pydantic import Field

from mediator.notices import notices
from mediator.server.failures import error_response
from mediator.server.mcp.rows import MOST_CHARACTERS, first_rows
from mediator.server.mcp.search import search
from mediator.server.schema import Schema
from mediator.server.service import Service

Query = Annotated[str, Field(description="A SPARQL 1.1 query, with its PREFIX declarations.")]
Rows = Annotated[int, Field(ge=1, le=1000, description="The most rows to return.")]


class Tools:
    def __init__(self, service: Service, schema: Callable[[], Awaitable[Schema]]) -> None:
        self._service = service
        self._schema = schema

    def offered(self) -> list[Callable[..., Any]]:
        asking = [self.ask] if self._service.config.ask.enabled else []
        return [self.search_schema, *asking, self.query, self.explain]

    async def search_schema(
        self,
        words: Annotated[str, Field(max_length=1000, description="Leave it empty to list every class.")] = "",
        limit: Annotated[int, Field(ge=1, le=100, description="The most classes to return.")] = 20,
    ) -> dict[str, Any]:
        """Find the classes that match some words, best first, each with its properties, and the prefixes."""
        async with self._turn():
            return search(await self._schema(), words, limit)

    async def ask(self, question: str, limit: Rows = 100) -> dict[str, Any]:
        """Answer a question in plain language. Gives how it was read, the SPARQL and the rows.

        If the question is declined, `query` is null and `reason` says why."""
        async with self._turn() as seconds_left:
            reply = await self._service.method("ask")(question, run=False, timeout=seconds_left())
            rows = await self._rows(reply.query, limit, seconds_left()) if reply.query else {}
            return {**reply.fields(), **rows}

    async def query(self, query: Query, limit: Rows = 100) -> dict[str, Any]:
        """Run a read-only SPARQL query. `notices` names classes and properties that the graph lacks."""
        async with self._turn() as seconds_left:
            return await self._rows(query, limit, seconds_left()) | await self._notices(query)

    async def explain(self, query: Query, analyze: bool = False) -> dict[str, Any]:
        """Show a query's plan: what each source is sent. `analyze` runs it, and adds rows and times."""
        async with self._turn() as seconds_left:
            plan = await self._service.engine.explain(
                query, analyze=analyze, timeout=seconds_left(), base=self._service.config.base
            )
            shown = {"plan": plan[:MOST_CHARACTERS], "capped": len(plan) > MOST_CHARACTERS}
            return shown | await self._notices(query)

    async def _rows(self, query: str, limit: int, seconds: float | None) -> dict[str, Any]:
        answer = await self._service.engine.run(query, timeout=seconds, base=self._service.config.base)
        return await first_rows(answer, limit)

    async def _notices(self, query: str) -> dict[str, Any]:
        return {"notices": [notice.message for notice in await notices(self._service.engine, query)]}

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[Callable[[], float | None]]:
        """Failures are worded and logged as on any route. The SDK would log their messages."""
        try:
            async with self._service.turn(MultiDict()) as seconds_left:
                yield seconds_left
        except Exception as error:
            raise ToolError((error_response(error).text or "").rstrip()) from None

"""The endpoints that SERVICE may call."""

from typing import Any

from mediator.config import Config
from mediator.errors import QueryError
from mediator.plan.catalogue import Table
from mediator.sources.source import Source
from mediator.sparql.algebra import Pattern


class ListedServices:
    def __init__(self, config: Config, sources: dict[str, Source[Any]]) -> None:
        self.endpoints: tuple[str, ...] = config.server.services

    def table(self, endpoint: str, pattern: Pattern, silent: bool) -> Table:
        raise QueryError("SERVICE is not built yet")

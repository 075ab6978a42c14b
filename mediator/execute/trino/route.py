"""How Trino reaches one source by itself."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from mediator.errors import MediatorError
from mediator.execute.leaves import at_least_one
from mediator.native.sql.dialect import SqlTable
from mediator.native.sql.translator import SqlTranslator
from mediator.native.sql.trino import Trino
from mediator.plan.nodes import Fragment, Node, Scan
from mediator.plan.parameters import Arguments
from mediator.sources.source import Source
from mediator.sources.trino.client import Client
from mediator.sources.trino.translator import with_literals

TRINO = Trino()
WITHIN_TRINO = SqlTranslator(TRINO, lambda sql, _: sql)
"""For rows that stay there, and so keep their types."""


class MisfitError(MediatorError):
    """Trino would not read the same rows as the mediator. The message holds no value from a query."""


class Reading(NamedTuple):
    """A SELECT in Trino's SQL for a fragment's rows."""

    text: str
    """With placeholders."""
    sql: Callable[[Arguments], str]


def has_opaque_view(plan: Node) -> bool:
    """Such a view may name tables without their database."""
    tables = (node.table for node in plan.walk() if isinstance(node, Scan))
    return any(isinstance(x, SqlTable) and x.sql.startswith("(") for x in tables)


class Route(ABC):
    def __init__(self, client: Client, source: Source[Any], catalogue: str) -> None:
        self.client = client
        self.source = source
        self.catalogue = catalogue

    is_preferred = True
    """Whether Trino reads even those fragments that are small enough to be passed."""

    @abstractmethod
    def reading(self, fragment: Fragment) -> Reading | None:
        """None unless Trino gets exactly the fragment's rows."""

    @abstractmethod
    async def verify(self) -> None:
        """Raises an error unless Trino answers, and sees the source as the mediator does."""

    async def verify_data(self, fragments: Sequence[Fragment], seconds: float | None) -> None:
        """Likewise, before each run, for what depends on the data."""
        return


class OwnTables(Route):
    """For a source that is the engine's own cluster."""

    def reading(self, fragment: Fragment) -> Reading | None:
        if has_opaque_view(fragment.plan):
            return None
        return select(WITHIN_TRINO, fragment.plan, fragment)

    async def verify(self) -> None:
        await self.client.rows("SELECT 1")


def select(
    translator: SqlTranslator, plan: Node, fragment: Fragment, leaves: dict[Node, str] | None = None
) -> Reading:
    query = translator.translate(*at_least_one(plan, fragment.header), leaves)
    return Reading(query.text, lambda arguments: with_literals(query, arguments))

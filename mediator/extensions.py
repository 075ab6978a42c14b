"""How other packages add commands, routes and checks: by entry points, so the mediator never imports them."""

from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar

if TYPE_CHECKING:
    from mediator.config import Config
    from mediator.execute.outline import Outline
    from mediator.results.result import Result

T = TypeVar("T")


class Graph(Protocol):
    """All that an extension sees of the data. A `Mediator` is one."""

    config: "Config"

    async def aquery(self, text: str, *, timeout: float | None = None) -> "Result": ...

    async def aoutline(self) -> "Outline": ...

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        """Runs work beside the engine, until it ends or the engine closes."""


def extensions(group: Literal["commands", "routes", "checks", "methods"]) -> dict[str, Callable[[], Any]]:
    """By name, what loads each."""
    from importlib.metadata import entry_points

    return {entry.name: entry.load for entry in entry_points(group=f"mediator.{group}")}

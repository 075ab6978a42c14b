"""One SPARQL 1.1 endpoint over SQL, MongoDB, Neo4j and other endpoints, without copying data."""

from typing import TYPE_CHECKING, Any

from mediator.errors import MediatorError

if TYPE_CHECKING:
    from mediator.api import Mediator, Result

__all__ = ["Mediator", "MediatorError", "Result"]


def __getattr__(name: str) -> Any:
    # The engine is loaded when it is first named, so that importing a part of the package stays quick.
    if name in __all__:
        from mediator import api

        return getattr(api, name)
    raise AttributeError(f"module 'mediator' has no attribute '{name}'")

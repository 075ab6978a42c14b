"""What every translator from plans to a source's own language provides."""

from typing import Protocol, TypeVar

from mediator.plan.nodes import Node
from mediator.plan.scalars import Column


class UnsupportedError(Exception):
    """A translator has no exact form for something. It never reaches users: the work is then done locally."""


class NativeQuery(Protocol):
    @property
    def text(self) -> str:
        """The query as `explain` shows it, with placeholders for its parameters."""


Query_co = TypeVar("Query_co", bound=NativeQuery, covariant=True)


class Translator(Protocol[Query_co]):
    def supports(self, node: Node) -> bool:
        """Whether the source computes this node exactly, given that it computes the node's inputs."""

    def translate(self, node: Node, columns: tuple[Column, ...]) -> Query_co:
        """The query for these columns, at least one, of a supported plan.

        A bind join adds `hint(one_of(x, keys))` conditions to any filter or join of the plan; neither they
        nor any other hint may make it unsupported.
        """

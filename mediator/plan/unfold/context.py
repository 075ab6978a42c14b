"""What a pattern is unfolded in."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Protocol

from mediator.errors import LimitError
from mediator.plan.branches import Bindings, Branch
from mediator.plan.catalogue import Table
from mediator.plan.constants import Constants
from mediator.plan.unfold.graph import VirtualGraph
from mediator.sparql.algebra import Dataset, Pattern, Variable
from mediator.terms.term import Term

MOST_BRANCHES = 200_000
"""For all the patterns of a query together."""


class Services(Protocol):
    def table(self, endpoint: str, pattern: Pattern, silent: bool) -> Table:
        """The pattern's solutions at an endpoint, with a TERM field for each variable in scope.

        Raises a `ServiceRefusedError` if the endpoint is not listed.
        """


@dataclass
class Work:
    """What has gone into one query's plan."""

    branches: int = 0
    variables: int = 0
    abandoned: bool = False

    def count(self, branches: int) -> None:
        self.branches += branches
        if self.abandoned or self.branches > MOST_BRANCHES:
            raise LimitError(
                f"the mappings match the query's patterns in more than {MOST_BRANCHES:,} ways; "
                "use fewer patterns, or name their properties and classes"
            )


@dataclass(frozen=True)
class Context:
    virtual: VirtualGraph
    constants: Constants
    services: Services
    unfolder: Callable[[Pattern, Context], list[Branch]]
    dataset: Dataset | None = None
    graph: Term | Variable | None = None
    """The active graph: the default one, a named one, or each named one, which every solution then binds."""
    known: Bindings = field(default_factory=dict)
    """Solutions that can't agree with such bindings are of no use, and may be left out."""
    seed: Callable[[], Branch] | None = None
    """Inside EXISTS, the outer solutions, which every solution then extends."""
    work: Work = field(default_factory=Work)

    def unfold(self, pattern: Pattern) -> list[Branch]:
        return self.unfolder(pattern, self)

    def knowing(self, known: Bindings) -> Context:
        return replace(self, known=known)

    @property
    def graph_variables(self) -> list[Variable]:
        """Under GRAPH with a variable, a subquery or a path is evaluated once for each graph."""
        return [self.graph] if isinstance(self.graph, Variable) else []

    def fresh(self) -> Variable:
        self.work.variables += 1
        return Variable(f".unfolded {self.work.variables}")

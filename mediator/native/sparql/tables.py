"""An endpoint's data as tables. No endpoint is asked to count, so the statistics are guesses."""

from mediator.plan.catalogue import Field, Table
from mediator.plan.nodes import Node, Scan
from mediator.sparql.algebra import Basic, Service, Variable
from mediator.sparql.scope import certain
from mediator.sparql.tree import Part, children
from mediator.terms.types import TERM

_FIELDS = {
    "s": Field("s", TERM, nullable=False, indexed=True, distinct=10_000),
    "p": Field("p", TERM, nullable=False, indexed=True, distinct=100),
    "o": Field("o", TERM, nullable=False, indexed=True, distinct=10_000, common=0.01),
    "g": Field("g", TERM, nullable=False, indexed=True, distinct=10),
}


class TripleTable(Table):
    """The default graph or, with `named`, all the named ones."""

    rows = 1_000_000.0

    def __init__(self, source: str, named: bool) -> None:
        super().__init__(source, "quads" if named else "triples")
        self.positions = "spog" if named else "spo"
        self.keys = (frozenset(self.positions),)

    def field(self, reference: str, as_text: bool) -> Field:
        return _FIELDS[reference]


class ServiceTable(Table):
    """A SERVICE's solutions, with a field for each variable. It looks large, so it waits for keys."""

    def __init__(self, source: str, call: Service) -> None:
        super().__init__(source, "SERVICE SILENT" if call.silent else "SERVICE")
        self.call = call
        self.rows = 5_000.0 if _names_a_node(call.pattern) else 50_000.0
        self._certain = certain(call.pattern)

    def field(self, reference: str, as_text: bool) -> Field:
        nullable = Variable(reference) not in self._certain
        return Field(reference, TERM, nullable, indexed=True, distinct=1_000_000)


def _names_a_node(part: Part) -> bool:
    if isinstance(part, Basic):
        return any(not isinstance(end, Variable) for x in part.triples for end in (x.subject, x.object))
    return any(map(_names_a_node, children(part)))


def service_of(plan: Node) -> Service | None:
    """The SERVICE that a fragment's plan reads. Such a plan reads nothing else."""
    tables = (node.table for node in plan.walk() if isinstance(node, Scan))
    return next((table.call for table in tables if isinstance(table, ServiceTable)), None)

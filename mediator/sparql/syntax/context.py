"""What the actions share while one query is parsed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from mediator.errors import LimitError, QuerySyntaxError
from mediator.sparql.algebra import Aggregate, Expression, Slot, Variable
from mediator.sparql.limits import MAX_PATTERNS, MAX_VARIABLES
from mediator.terms.term import Term


class Assignment(NamedTuple):
    """`(expression AS variable)`. A variable that stands alone is assigned to itself."""

    expression: Expression
    variable: Variable
    at: int
    bare: bool = False


@dataclass(slots=True)
class Aggregation:
    """The aggregates of one SELECT."""

    found: list[tuple[Variable, Aggregate]] = field(default_factory=list)
    repeatable: dict[Aggregate, Variable] = field(default_factory=dict)
    last_at: int = -1


@dataclass(slots=True)
class Context:
    text: str
    base: str | None
    slots: Mapping[tuple[int, int], int]
    at: int = 0
    """The offset at which the construct now being built starts."""
    prefixes: dict[str, str] = field(default_factory=dict)
    claimed: set[int] = field(default_factory=set)
    in_template: bool = False
    variables: dict[str, Variable] = field(default_factory=dict)
    blanks: dict[str, Variable | Term] = field(default_factory=dict)
    label_uses: list[tuple[str, int]] = field(default_factory=list)
    """The blank node labels, with their offsets, in groups that are still open."""
    label_owners: dict[str, int] = field(default_factory=dict)
    """For each label, the offset of the basic graph pattern that has it."""
    aggregations: list[Aggregation] = field(default_factory=lambda: [Aggregation()])
    chains: dict[int, int] = field(default_factory=dict)
    """The number of operators so far in the chain that starts at each offset."""
    patterns: int = 0

    def error(self, cause: str, at: int | None = None) -> QuerySyntaxError:
        before = self.text[: self.at if at is None else at].removeprefix("\ufeff")
        before = before.replace("\r\n", "\n").replace("\r", "\n")
        return QuerySyntaxError(cause, before.count("\n") + 1, len(before) - before.rfind("\n"))

    def slot(self, token: str) -> Slot | None:
        index = self.slots.get((self.at, self.at + len(token)))
        if index is None:
            return None
        self.claimed.add(index)
        return Slot(index)

    def variable(self, name: str) -> Variable:
        variable = self.variables.get(name)
        if variable is None:
            if len(self.variables) >= MAX_VARIABLES:
                raise LimitError(f"the query has more than {MAX_VARIABLES:,} variables and blank nodes")
            variable = self.variables[name] = Variable(name)
        return variable

    def hidden(self, role: str) -> Variable:
        return self.variable(f".{role}{len(self.variables)}")

    def count_patterns(self, more: int) -> None:
        self.patterns += more
        if self.patterns > MAX_PATTERNS:
            raise LimitError(f"the query has more than {MAX_PATTERNS:,} patterns; use VALUES for long lists")

    def aggregate(self, aggregate: Aggregate) -> Variable:
        """The hidden variable that holds this aggregate of the innermost SELECT."""
        aggregation = self.aggregations[-1]
        # Whether other aggregates are equal may depend on constants, which the algebra's shape must not.
        repeatable = aggregate.argument is None or isinstance(aggregate.argument, Variable)
        if repeatable and aggregate in aggregation.repeatable:
            return aggregation.repeatable[aggregate]
        variable = self.hidden("aggregate")
        aggregation.found.append((variable, aggregate))
        if repeatable:
            aggregation.repeatable[aggregate] = variable
        return variable

    def refuse_aggregates(self, cause: str) -> None:
        """Fails if the construct now being built holds an aggregate of the innermost SELECT."""
        if self.aggregations[-1].last_at > self.at:
            raise self.error(cause, self.aggregations[-1].last_at)

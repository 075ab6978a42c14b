"""The immutable algebra that a query is parsed into (SPARQL 1.1, section 18)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

from mediator.terms.term import Term


@dataclass(frozen=True, slots=True)
class Variable:
    """Blank nodes in patterns, aggregates and other made-up variables have names that start with a dot."""

    name: str

    @property
    def hidden(self) -> bool:
        return self.name.startswith(".")


@dataclass(frozen=True, slots=True)
class Slot:
    """A constant lifted out of the query's shape: the term of token number `index`."""

    index: int


Constant: TypeAlias = Term | Slot
Node: TypeAlias = Variable | Constant


@dataclass(frozen=True, slots=True)
class Call:
    """An operator ("=", "&&", "!", "+", "NEGATE", "PLUS"), a built-in in upper case, or a function's IRI.

    "&&", "||" and "IN" take any number of arguments. NOT IN is "!" over "IN", and URI is "IRI".
    """

    function: str
    arguments: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class Exists:
    pattern: Pattern


Expression: TypeAlias = Node | Call | Exists


@dataclass(frozen=True, slots=True)
class Aggregate:
    function: str
    """COUNT, SUM, AVG, MIN, MAX, SAMPLE or GROUP_CONCAT."""
    argument: Expression | None
    """None for `*`."""
    distinct: bool = False
    separator: str = " "


@dataclass(frozen=True, slots=True)
class Inverse:
    path: Path


@dataclass(frozen=True, slots=True)
class Sequence:
    steps: tuple[Path, ...]


@dataclass(frozen=True, slots=True)
class Alternative:
    choices: tuple[Path, ...]


@dataclass(frozen=True, slots=True)
class Repeat:
    path: Path
    modifier: Literal["?", "*", "+"]


@dataclass(frozen=True, slots=True)
class Negated:
    """One forward step over any predicate but these."""

    predicates: tuple[Term, ...]


Path: TypeAlias = Term | Inverse | Sequence | Alternative | Repeat | Negated


@dataclass(frozen=True, slots=True)
class Triple:
    subject: Node
    predicate: Variable | Path
    object: Node


@dataclass(frozen=True, slots=True)
class Basic:
    """Triple and path patterns. With none, it is the one empty solution."""

    triples: tuple[Triple, ...]


@dataclass(frozen=True, slots=True)
class Join:
    parts: tuple[Pattern, ...]


@dataclass(frozen=True, slots=True)
class LeftJoin:
    left: Pattern
    right: Pattern
    condition: Expression | None


@dataclass(frozen=True, slots=True)
class Minus:
    left: Pattern
    right: Pattern


@dataclass(frozen=True, slots=True)
class Union:
    parts: tuple[Pattern, ...]


@dataclass(frozen=True, slots=True)
class Filter:
    pattern: Pattern
    condition: Expression


@dataclass(frozen=True, slots=True)
class Extend:
    pattern: Pattern
    variable: Variable
    expression: Expression


@dataclass(frozen=True, slots=True)
class Values:
    variables: tuple[Variable, ...]
    rows: tuple[tuple[Constant | None, ...], ...]


@dataclass(frozen=True, slots=True)
class Graph:
    name: Variable | Term
    pattern: Pattern


@dataclass(frozen=True, slots=True)
class Service:
    endpoint: Variable | Term
    pattern: Pattern
    silent: bool


@dataclass(frozen=True, slots=True)
class Group:
    """With no keys there is exactly one group. Keys that are expressions are bound by an `Extend` below."""

    pattern: Pattern
    keys: tuple[Variable, ...]
    aggregates: tuple[tuple[Variable, Aggregate], ...]


@dataclass(frozen=True, slots=True)
class OrderKey:
    expression: Expression
    descending: bool


@dataclass(frozen=True, slots=True)
class Select:
    """The solution modifiers, applied as order, projection, DISTINCT, slice. REDUCED keeps duplicates."""

    pattern: Pattern
    variables: tuple[Variable, ...]
    distinct: bool = False
    order: tuple[OrderKey, ...] = ()
    offset: int | Slot = 0
    limit: int | Slot | None = None


Pattern: TypeAlias = (
    Basic | Join | LeftJoin | Minus | Union | Filter | Extend | Values | Graph | Service | Group | Select
)


@dataclass(frozen=True, slots=True)
class Dataset:
    default: tuple[str, ...]
    named: tuple[str, ...]


Form: TypeAlias = Literal["SELECT", "ASK", "CONSTRUCT", "DESCRIBE"]


@dataclass(frozen=True, slots=True)
class Query:
    form: Form
    select: Select
    """It projects nothing for ASK, the template's variables for CONSTRUCT, and DESCRIBE's own."""
    template: tuple[Triple, ...] = ()
    """For CONSTRUCT. Its blank nodes are terms of kind `BLANK`."""
    described: tuple[Constant, ...] = ()
    dataset: Dataset | None = None
    base: str | None = None
    prefixes: tuple[tuple[str, str], ...] = ()

"""The query graph: what a question means, before it is SPARQL or a sentence.

A `Select` is a tree of nodes and edges. Its rows are all the ways to give each node a member of its class,
such that the edges hold and the conditions are true. Rows repeat, as in SQL. An attribute without a value
keeps its row, shows as unbound, is skipped by aggregates, and makes every comparison false, `!=` too.
A query inside a condition shares no node with the one around it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass
from typing import Literal, TypeAlias

from nl_frontend.links import Value
from nl_frontend.schema import Attribute, Class, Relation

Function: TypeAlias = Literal["count", "sum", "avg", "min", "max"]
Sign: TypeAlias = Literal["+", "-", "*", "/"]
Operator: TypeAlias = Literal["=", "!=", "<", "<=", ">", ">=", "contains", "lacks", "starts", "ends"]
"""The last four look inside text, whatever its case; `lacks` is the opposite of `contains`."""
Unit: TypeAlias = Literal["year", "quarter", "month", "day"]
SetOperator: TypeAlias = Literal["union", "intersect", "except"]
QuestionType: TypeAlias = Literal["list", "count", "boolean"]


@dataclass(frozen=True, slots=True)
class Node:
    """A member of a class. As an output it is the member itself."""

    cls: Class
    via: Relation | None = None
    """Tells a second node of one class from the first: this one is the object of that relation."""


@dataclass(frozen=True, slots=True)
class Edge:
    subject: Node
    relation: Relation
    object: Node


@dataclass(frozen=True, slots=True)
class Field:
    node: Node
    attribute: Attribute


@dataclass(frozen=True, slots=True)
class Arithmetic:
    """Both sides are aggregated, or neither. Division is not rounded. Two dates differ by days."""

    sign: Sign
    left: "Field | Arithmetic | Aggregate"
    right: "Field | Arithmetic | Aggregate"


@dataclass(frozen=True, slots=True)
class Period:
    """The stretch of the calendar that holds a date: 2024, 2024-Q1, 2024-03, 2024-03-09. Never compared."""

    unit: Unit
    of: Field


@dataclass(frozen=True, slots=True)
class Aggregate:
    """Over a group, or over all rows where nothing is grouped. Only `count` takes a node."""

    function: Function
    of: Node | Field | Arithmetic
    distinct: bool = False
    once: bool = False
    """Whether each member's value counts once in a group, however many rows the joins give it."""
    without: Edge | None = None
    """For a count of a node: members count even if they have no match across this edge."""


@dataclass(frozen=True, slots=True)
class Share:
    """An aggregate: the percentage of the members, or of a field's sum, for which the conditions hold."""

    of: Node | Field
    where: tuple["Condition", ...]
    """About that one node. What concerns other nodes is within an `Among`."""


Expression: TypeAlias = Node | Field | Arithmetic | Period | Aggregate | Share


@dataclass(frozen=True, slots=True)
class Comparison:
    """A query on the right has one output and at most one row."""

    left: Expression
    operator: Operator
    right: "Value | Expression | Select"


@dataclass(frozen=True, slots=True)
class Between:
    """Both ends included."""

    left: Expression
    low: Value
    high: Value


@dataclass(frozen=True, slots=True)
class Among:
    """Whether `left` is in the one output of `query`."""

    left: Node | Field
    query: "Query"
    negated: bool = False


@dataclass(frozen=True, slots=True)
class Missing:
    """Whether the node has no value for the attribute."""

    left: Field
    negated: bool = False


@dataclass(frozen=True, slots=True)
class AnyOf:
    """Holds when all the conditions of at least one option hold."""

    options: tuple[tuple["Condition", ...], ...]


Condition: TypeAlias = Comparison | Between | Among | Missing | AnyOf


@dataclass(frozen=True, slots=True)
class Order:
    by: Expression
    descending: bool = False


@dataclass(frozen=True, slots=True)
class Select:
    """Applied in this order: `where`, `groups`, `having`, `order`, `distinct`, `limit`."""

    outputs: tuple[Expression, ...]
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...] = ()
    where: tuple[Condition, ...] = ()
    """All must hold. None has an aggregate on its left."""
    groups: tuple[Node | Field | Period, ...] = ()
    """Where anything is aggregated, these include whatever is output or sorted by without an aggregate."""
    having: tuple[Condition, ...] = ()
    """Conditions on aggregates. With no groups, on the aggregates of all rows."""
    order: tuple[Order, ...] = ()
    distinct: bool = False
    limit: int | None = None
    """With a limit, rows that lack the first sort key are left out: the unknown is not the lowest."""
    within: Node | Field | None = None
    """Keeps, for each value of this, the rows that tie for first by `order`. No limit, and no aggregate."""


@dataclass(frozen=True, slots=True)
class Combination:
    """The distinct rows of two queries whose outputs correspond by position."""

    operator: SetOperator
    left: Select
    right: "Query"


Query: TypeAlias = Select | Combination


@dataclass(frozen=True, slots=True)
class Count:
    """How many rows a query has. For groups and combinations; a plain count is an `Aggregate`."""

    query: Query


@dataclass(frozen=True, slots=True)
class Exists:
    """Whether a query has a row or, negated, has none."""

    query: Query
    negated: bool = False


Form: TypeAlias = Query | Count | Exists


@dataclass(frozen=True, slots=True)
class Candidate:
    form: Form
    confidence: float
    """The chance that it is what was meant."""
    answerable: float = 1.0
    """The chance that the schema holds what is asked at all. The same for all of a question's candidates."""
    accounted: tuple[float, ...] = ()
    """For each token, the chance that it stands for a part of this form, or needs none."""
    foreign: tuple[float, ...] = ()
    """For each token, the chance that it asks for what the schema lacks. The same for all candidates."""


def is_aggregated(expression: object) -> bool:
    if isinstance(expression, Arithmetic):
        return is_aggregated(expression.left)
    return isinstance(expression, Aggregate | Share)


def question_type(form: Form) -> QuestionType:
    match form:
        case Exists():
            return "boolean"
        case Count() | Select(outputs=(Aggregate(function="count"),), groups=()):
            return "count"
    return "list"


def parts(whole: object) -> Iterator[object]:
    """A form and everything in it, down to schema items and values, outermost first."""
    if isinstance(whole, tuple):
        for each in whole:
            yield from parts(each)
    elif is_dataclass(whole):
        yield whole
        if not isinstance(whole, Class | Attribute | Relation | Value):
            for field in fields(whole):
                yield from parts(getattr(whole, field.name))

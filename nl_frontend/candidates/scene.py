"""One question before one schema, with everything that a walk can choose numbered."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from nl_frontend.form import Operator, Sign, Unit
from nl_frontend.links import Linked, Value
from nl_frontend.schema import Attribute, Class, Relation, Schema

KINDS = ("rows", "count rows", "exists", "none exists")
AGGREGATES = ("count", "count distinct", "sum", "avg", "min", "max")
SORTS = ("ascending", "descending", "lowest", "highest")
NUMBERS = ("0", "1", "2")
"""Numbers that a question may imply: "none", "the oldest", "several"."""
KEYWORDS = (
    *KINDS,
    *AGGREGATES,
    *SORTS,
    *NUMBERS,
    *get_args(Operator),
    *get_args(Sign),
    *("between", "in", "not in", "missing", "present", "and", "or", "union", "intersect", "except"),
    *("end", "everything", "distinct", "query", "field", "share", "within"),
    *get_args(Unit),
)
UNREACHABLE = 99

_LONGEST_CODE = 5


class Hop(NamedTuple):
    """A relation, followed one way."""

    relation: Relation
    forward: bool = True

    @property
    def near(self) -> Class:
        return self.relation.subject if self.forward else self.relation.object

    @property
    def far(self) -> Class:
        return self.relation.object if self.forward else self.relation.subject


Option: TypeAlias = str | int | Class | Attribute | Hop | Value
"""A keyword, a token by its place, a part of the schema, or a stored code that no word spells."""


class Scene:
    def __init__(self, schema: Schema, linked: Linked, whole: Schema | None = None) -> None:
        """`schema` may be the part of `whole` that the question can be about."""
        self.schema, self.whole, self.linked = schema, whole or schema, linked
        self.codes = [code for attribute in schema.attributes for code in _codes(self.whole, attribute)]
        self.hops = [Hop(relation, forward) for relation in schema.relations for forward in (True, False)]
        self.options: list[Option] = [
            *KEYWORDS,
            *range(len(linked.tokens)),
            *schema.classes,
            *schema.attributes,
            *self.hops,
            *self.codes,
        ]
        self.numbers = {option: number for number, option in enumerate(self.options)}
        self.values = [
            value for value in linked.values if value.attribute is None or value.attribute in self.numbers
        ]

    def numbered(self, options: Iterable[Option]) -> list[int]:
        return [self.numbers[option] for option in options]

    @cached_property
    def places(self) -> dict[Class, int]:
        return {cls: place for place, cls in enumerate(self.schema.classes)}

    @cached_property
    def owners(self) -> NDArray[np.int64]:
        """The place of the class that each option brings into a query, or -1."""
        return np.array([self.places[cls] if (cls := _owner(each)) else -1 for each in self.options])

    @cached_property
    def distances(self) -> NDArray[np.int64]:
        """The fewest hops between each two classes."""
        hops = np.full((len(self.places),) * 2, UNREACHABLE)
        for hop in self.hops:
            hops[self.places[hop.near], self.places[hop.far]] = 1
        np.fill_diagonal(hops, 0)
        for through in range(len(hops)):
            hops = np.minimum(hops, hops[:, through, None] + hops[through])
        return hops


def _owner(option: Option) -> Class | None:
    match option:
        case Class():
            return option
        case Attribute():
            return option.owner
        case Hop():
            return option.near
    return None


def _codes(schema: Schema, attribute: Attribute) -> tuple[Value, ...]:
    if attribute.kind == "boolean":
        return tuple(Value(0, 0, "boolean", text, attribute) for text in ("true", "false"))
    choices = schema.choices.get(attribute, ())
    if attribute.kind == "number":
        return choices if {value.text for value in choices} == {"0", "1"} else ()
    return choices if all(0 < len(value.text) <= _LONGEST_CODE for value in choices) else ()

"""The walks to a node or a field, and to what is worked out from them."""

from collections.abc import Callable
from typing import Any, get_args

from nl_frontend import form as f
from nl_frontend.candidates.scene import AGGREGATES, Hop, Option
from nl_frontend.candidates.steps import DeadEnd, Draft, Slot, Walking
from nl_frontend.candidates.values import kind_of
from nl_frontend.schema import Attribute, Class

SIGNS = get_args(f.Sign)


def field(draft: Draft, slot: Slot, fits: Callable[[Option], bool], *keywords: str) -> Walking[Any]:
    """A node, a field or one of the keywords. A relation leads to a second node of its object's class."""
    schema = draft.scene.schema

    def options() -> list[Option]:
        found: list[Option] = [*schema.classes, *schema.attributes, *map(Hop, schema.relations)]
        return [*keywords, *filter(fits, found)]

    chosen = yield from draft.choose(slot, options)
    via = None
    if isinstance(chosen, Hop):
        via = chosen.relation
        edge = f.Edge(f.Node(via.subject), via, draft.add(f.Node(via.object, via)))
        draft.add(edge.subject)
        if edge not in draft.edges:
            draft.edges.append(edge)
        members: list[Option] = [via.object, *schema.attributes_of[via.object]]
        chosen = yield from draft.choose("member", lambda: filter(fits, members))
    if isinstance(chosen, Attribute):
        return f.Field(draft.add(f.Node(chosen.owner, via)), chosen)
    return draft.add(f.Node(chosen, via)) if isinstance(chosen, Class) else chosen


def quantity(draft: Draft, slot: Slot, *aggregates: str) -> Walking[Any]:
    chosen = yield from field(draft, slot, has_values, *SIGNS, *aggregates)
    return (yield from figure(draft, chosen, aggregates))


def figure(draft: Draft, chosen: Any, aggregates: tuple[str, ...] = AGGREGATES) -> Walking[Any]:
    """Goes on from a sign or a function. Any other choice stands as it is."""
    if chosen in SIGNS:
        left = yield from quantity(draft, "operand", *aggregates)
        right = yield from quantity(draft, "operand", *(aggregates if f.is_aggregated(left) else ()))
        kinds = [{"number"}, {"date"}] if chosen == "-" else [{"number"}]
        if {kind_of(left), kind_of(right)} not in kinds or f.is_aggregated(left) != f.is_aggregated(right):
            raise DeadEnd
        return f.Arithmetic(chosen, left, right)
    if chosen not in AGGREGATES:
        return chosen
    if chosen.startswith("count"):
        counted = yield from field(draft, "argument", is_member if chosen == "count" else has_values)
        return f.Aggregate("count", counted, distinct=True)
    return f.Aggregate(chosen, (yield from quantity(draft, "argument")))


def is_member(option: Option) -> bool:
    return not isinstance(option, Attribute)


def has_values(option: Option) -> bool:
    return not isinstance(option, Class)

"""Which of several like attributes a question means when it does not say."""

from dataclasses import replace

from mediator.text.english import stem
from nl_frontend.construct import shapes
from nl_frontend.decline.leftovers import is_harmless
from nl_frontend.decline.operations import operations
from nl_frontend.form import Between, Comparison, Field, Order, Period, Select, parts
from nl_frontend.index import Index
from nl_frontend.link import SURE, covered
from nl_frontend.links import Linked, Value
from nl_frontend.schema import Attribute, Class
from nl_frontend.words import word_lists

_PARTLY_NAMED = 0.3


def nearest_owner(select: Select, linked: Linked, index: Index) -> Select:
    """`The population of Austin` is the city's own, unless the question speaks of its state."""
    named = {link.item for link in linked.links if link.score > 0.5}
    given = [(x.start, field.node) for _, field, x in shapes.equalities(select) if field.attribute.naming]
    match select.outputs:
        case (Field(node, attribute),) if given and node.cls not in named and not attribute.naming:
            _, nearest = min(given, key=lambda pair: pair[0])
            twins = (x for x in index.schema.attributes_of[nearest.cls] if x.labels[0] == attribute.labels[0])
            if attribute in named and not (select.groups or select.order) and (twin := next(twins, None)):
                return replace(select, outputs=(Field(nearest, twin),))
    return select


def own_dates(select: Select, linked: Linked, index: Index) -> Select:
    """`Invoices of 2025` are so by their invoice date, unless some word may mean another."""
    known = covered([*linked.links, *linked.values], 0.4)
    known.update(place for place, _ in operations(linked.tokens, ()))
    if any(
        x.kind == "word" and at not in known and not is_harmless(x.text) for at, x in enumerate(linked.tokens)
    ):
        return select
    classes = covered([link for link in linked.links if isinstance(link.item, Class)])
    named = {x.item for x in linked.links if not classes.issuperset(range(x.start, x.end))}

    def own(field: Field) -> Field:
        if field.attribute.kind != "date" or field.attribute in named:
            return field
        general = set(map(stem, (*field.node.cls.labels[0].split(), *word_lists()["own_date"])))
        dates = [x for x in index.schema.attributes_of[field.node.cls] if x.kind == "date"]
        dates = [x for x in dates if general.issuperset(map(stem, x.labels[0].split()))]
        return Field(field.node, dates[0]) if len(dates) == 1 else field

    for kind in (Comparison, Between, Period):
        select = shapes.rewritten(select, kind, lambda part: shapes.rewritten(part, Field, own))
    return select


def not_by_birth(select: Select, linked: Linked, index: Index) -> Select:
    """`The newest member` joined last, and need not be the youngest."""
    words = word_lists()
    said = {token.text.lower() for token in linked.tokens}
    if said.isdisjoint(words["recent"]) or not said.isdisjoint(words["birth"]):
        return select

    def other(field: Field) -> Field:
        if {*field.attribute.labels[0].split()}.isdisjoint(words["birth"]):
            return field
        of_life = {*words["birth"], *words["age_or_death"]}
        dates = (x for x in index.schema.attributes_of[field.node.cls] if x.kind == "date")
        others = [x for x in dates if of_life.isdisjoint(x.labels[0].split())]
        return Field(field.node, others[0]) if len(others) == 1 else field

    return shapes.rewritten(select, Order, lambda order: shapes.rewritten(order, Field, other))


def named_twin(select: Select, linked: Linked, index: Index) -> Select:
    """`Shipped to Peru` is about the shipping country, though the billing country has that value too."""
    named = {link.item for link in linked.links if link.score > _PARTLY_NAMED}
    unused = named.difference(parts(select))

    def twin(condition: Comparison) -> Comparison:
        field, value = condition.left, condition.right
        if not (isinstance(field, Field) and isinstance(value, Value)) or field.attribute in named:
            return condition
        alike = (x for x in linked.values if (x.start, x.end) == (value.start, value.end) and x.score >= SURE)
        match [(x.attribute, x) for x in alike if x.attribute in unused]:
            case [(Attribute() as attribute, other)] if attribute.owner == field.node.cls:
                return replace(condition, left=Field(field.node, attribute), right=other)
        return condition

    return shapes.rewritten(select, Comparison, twin)

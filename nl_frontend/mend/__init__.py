"""Mends the slips in a query graph that its own structure shows, and refuses those that can't be mended."""

from dataclasses import replace
from itertools import combinations

from nl_frontend.construct import UnfitError, shapes
from nl_frontend.form import (
    Aggregate,
    Among,
    AnyOf,
    Between,
    Comparison,
    Condition,
    Edge,
    Exists,
    Field,
    Form,
    Node,
    Order,
    Period,
    Select,
    parts,
)
from nl_frontend.index import Index
from nl_frontend.links import Linked, Value
from nl_frontend.mend.omissions import with_outputs, with_values
from nl_frontend.words import word_lists


def mended(form: Form, linked: Linked, index: Index) -> Form:
    """Raises `UnfitError`."""
    for part in parts(form):
        match part:
            case Aggregate("sum" | "avg", Field(attribute=attribute)) if attribute.kind in ("date", "time"):
                raise UnfitError(f"{attribute.labels[0]} is no quantity")
            case Comparison(Field(attribute=attribute), _, Value() as value) | Between(
                Field(attribute=attribute), Value() as value
            ) if attribute.kind == "date" and value.kind == "number" and not _is_year(value, linked):
                raise UnfitError(f"{value.text} is no year")

    def sound(select: Select) -> Select:
        select = _consistent(_flattened(select), linked, asking=isinstance(form, Exists))
        return _nearest_owner(_informative(select, index), linked, index)

    form = shapes.rewritten(form, Select, sound)
    if sum(isinstance(part, Select) for part in parts(form)) == 1:
        form = shapes.rewritten(form, Select, lambda select: with_values(select, linked))
    if isinstance(form, Select):
        form = with_outputs(form, linked, index.schema)
    if isinstance(form, Select) and not form.order:  # months are read in their order
        return replace(form, order=tuple(Order(x) for x in form.groups if isinstance(x, Period)))
    return _all_of_the_first(form) if isinstance(form, Select) else form


def _is_year(value: Value, linked: Linked) -> bool:
    """Not `over 2000`, which is an amount."""
    before = {token.text.lower() for token in linked.tokens[max(value.start - 1, 0) : value.start]}
    return (
        len(value.text) == 4 and "1500" <= value.text <= "2200" and before.isdisjoint(word_lists()["amounts"])
    )


def _equalities(select: Select) -> list[tuple[Condition, Field, Value]]:
    return [
        (each, each.left, each.right)
        for each in select.where
        if isinstance(each, Comparison) and each.operator == "="
        if isinstance(each.left, Field) and isinstance(each.right, Value)
    ]


def _flattened(select: Select) -> Select:
    """A ticket has one customer, so a second query about the customer is about the same one."""
    where: list[Condition] = []
    for each in select.where:
        match each:
            case Among(Node() as node, Select() as inner, negated=False) if (
                inner.outputs == (node,)
                and shapes.is_plain(inner)
                and set(inner.edges) <= set(select.edges)
                and not shapes.repeating(inner, [node])
            ):
                where += inner.where
            case _:
                where.append(each)
    return replace(select, where=tuple(where))


def _consistent(select: Select, linked: Linked, asking: bool) -> Select:
    """Nothing is in both Bath and York, so a list of them means either. And a full name is one member's."""
    for (_, field, value), (_, other, later) in combinations(_equalities(select), 2):
        between = linked.tokens[min(value.end, later.end) : max(value.start, later.start)]
        is_single = not field.attribute.many and all(x.terms or x.match != "part" for x in (value, later))
        if field == other and is_single and field.attribute.kind != "date" and value.text != later.text:
            joints = {token.text.lower() for token in between}
            if asking or "to" in joints or joints.isdisjoint(("and", ",")):
                raise UnfitError(f"nothing has two of {field.attribute.labels[0]}")
            same = [each for each, left, _ in _equalities(select) if left == field]
            rest = (each for each in select.where if each not in same)
            either = AnyOf(tuple((each,) for each in same))
            return _consistent(replace(select, where=(*rest, either)), linked, asking)
        is_name = field.attribute.naming and other.attribute.naming and field.attribute != other.attribute
        if is_name and not between and field.node != other.node and field.node.cls == other.node.cls:
            raise UnfitError("the parts of a name are apart")
    return select


def _informative(select: Select, index: Index) -> Select:
    """A join on the very text that is given only finds that text again, so the other join was meant."""
    given = {field for _, field, _ in _equalities(select)}

    def turned(edge: Edge) -> Edge:
        if not edge.relation.on or Field(edge.subject, edge.relation.on[0]) not in given:
            return edge
        relations = index.schema.relations_of[edge.subject.cls]
        rivals = (x for x in relations if x != edge.relation and x.object == edge.object.cls)
        return replace(edge, relation=next(rivals, edge.relation))

    return replace(select, edges=tuple(map(turned, select.edges)))


def _nearest_owner(select: Select, linked: Linked, index: Index) -> Select:
    """`The population of Austin` is the city's own, unless the question speaks of its state."""
    named = {link.item for link in linked.links if link.score > 0.5}
    given = [(x.start, field.node) for _, field, x in _equalities(select) if field.attribute.naming]
    match select.outputs:
        case (Field(node, attribute),) if given and node.cls not in named and not attribute.naming:
            _, nearest = min(given, key=lambda pair: pair[0])
            twins = (x for x in index.schema.attributes_of[nearest.cls] if x.labels[0] == attribute.labels[0])
            if attribute in named and not (select.groups or select.order) and (twin := next(twins, None)):
                return replace(select, outputs=(Field(nearest, twin),))
    return select


def _all_of_the_first(select: Select) -> Select:
    """`Who bought the dearest product` wants one product, and every buyer."""
    key = select.order[0].by
    if select.limit != 1 or select.groups or not isinstance(key, Field) or key.attribute.kind != "number":
        return select
    many = shapes.repeating(select, [key.node])
    shown = {node for output in select.outputs for node in shapes.nodes_in(output)}
    if not all(shapes.span(select, [key.node, node]).intersection(many) for node in shown):
        return select
    first = Among(key.node, replace(select, outputs=(key.node,), distinct=False))
    return replace(select, where=(*select.where, first), order=(), limit=None, distinct=True)

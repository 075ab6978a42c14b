"""Mends the slips in a query graph that its own structure shows, and refuses those that can't be mended."""

from dataclasses import replace
from itertools import combinations

from nl_frontend.construct import UnfitError, shapes
from nl_frontend.form import (
    Among,
    AnyOf,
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
from nl_frontend.links import Linked
from nl_frontend.mend.absurdities import check
from nl_frontend.mend.defaults import named_twin, nearest_owner, not_by_birth, own_dates
from nl_frontend.mend.omissions import with_outputs, with_period, with_values


def mended(form: Form, linked: Linked, index: Index) -> Form:
    """Raises `UnfitError`."""
    check(form, linked)

    def sound(select: Select) -> Select:
        select = _consistent(_flattened(select), linked, asking=isinstance(form, Exists))
        select = _informative(select, index)
        for default in (nearest_owner, named_twin, own_dates, not_by_birth):
            select = default(select, linked, index)
        return select

    form = shapes.rewritten(form, Select, sound)
    if sum(isinstance(part, Select) for part in parts(form)) == 1:
        form = shapes.rewritten(form, Select, lambda select: with_values(select, linked))
    if isinstance(form, Select):
        form = with_period(with_outputs(form, linked, index.schema), linked, index.schema)
    if isinstance(form, Select) and not form.order:  # months are read in their order
        return replace(form, order=tuple(Order(x) for x in form.groups if isinstance(x, Period)))
    return _all_of_the_first(form) if isinstance(form, Select) else form


def _flattened(select: Select) -> Select:
    """A ticket has one customer, so a second query about the customer is about the same one."""
    where: list[Condition] = []
    for each in select.where:
        match each:
            case Among(Node() as node, Select() as inner, negated=False) if shapes.rejoins(
                inner, node, select
            ) and not shapes.repeating(inner, [node]):
                where += inner.where
            case _:
                where.append(each)
    return replace(select, where=tuple(where))


def _consistent(select: Select, linked: Linked, asking: bool) -> Select:
    """Nothing is in both Bath and York, so a list of them means either. And a full name is one member's."""
    for (_, field, value), (_, other, later) in combinations(shapes.equalities(select), 2):
        between = linked.tokens[min(value.end, later.end) : max(value.start, later.start)]
        is_single = not field.attribute.many and all(x.terms or x.match != "part" for x in (value, later))
        if field == other and is_single and field.attribute.kind != "date" and value.text != later.text:
            joints = {token.text.lower() for token in between}
            if asking or "to" in joints or joints.isdisjoint(("and", ",")):
                raise UnfitError(f"nothing has two of {field.attribute.labels[0]}")
            same = [each for each, left, _ in shapes.equalities(select) if left == field]
            rest = (each for each in select.where if each not in same)
            either = AnyOf(tuple((each,) for each in same))
            return _consistent(replace(select, where=(*rest, either)), linked, asking)
        is_name = field.attribute.naming and other.attribute.naming and field.attribute != other.attribute
        if is_name and not between and field.node != other.node and field.node.cls == other.node.cls:
            raise UnfitError("the parts of a name are apart")
    return select


def _informative(select: Select, index: Index) -> Select:
    """A join on the very text that is given only finds that text again, so the other join was meant."""
    given = {field for _, field, _ in shapes.equalities(select)}

    def turned(edge: Edge) -> Edge:
        if not edge.relation.on or Field(edge.subject, edge.relation.on[0]) not in given:
            return edge
        relations = index.schema.relations_of[edge.subject.cls]
        rivals = (x for x in relations if x != edge.relation and x.object == edge.object.cls)
        return replace(edge, relation=next(rivals, edge.relation))

    return replace(select, edges=tuple(map(turned, select.edges)))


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

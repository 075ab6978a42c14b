"""Mends the slips in a query graph that its own structure shows, and refuses those that can't be mended."""

from dataclasses import replace
from itertools import combinations

from mediator.terms.vocabulary import RDF_TYPE
from nl_frontend.construct import UnfitError, shapes
from nl_frontend.form import (
    Aggregate,
    AnyOf,
    Comparison,
    Condition,
    Field,
    Form,
    Order,
    Period,
    Select,
    parts,
)
from nl_frontend.index import Index
from nl_frontend.links import Linked, Value


def mended(form: Form, linked: Linked, index: Index) -> Form:
    """Raises `UnfitError`."""
    for part in parts(form):
        match part:
            case Aggregate("sum" | "avg", Field(attribute=attribute)) if attribute.kind in ("date", "time"):
                raise UnfitError(f"{attribute.labels[0]} is no quantity")
    form = shapes.rewritten(form, Select, lambda select: _without_ages(_consistent(select, linked), index))
    if isinstance(form, Select) and not form.order:  # months are read in their order
        form = replace(form, order=tuple(Order(x) for x in form.groups if isinstance(x, Period)))
    return form


def _equalities(select: Select) -> list[tuple[Condition, Field, Value]]:
    return [
        (each, each.left, each.right)
        for each in select.where
        if isinstance(each, Comparison) and each.operator == "="
        if isinstance(each.left, Field) and isinstance(each.right, Value)
    ]


def _consistent(select: Select, linked: Linked) -> Select:
    """Nothing is in both Bath and York, so that means either. And a full name is one member's."""
    for (_, field, value), (_, other, later) in combinations(_equalities(select), 2):
        between = linked.tokens[min(value.end, later.end) : max(value.start, later.start)]
        is_single = not field.attribute.many and "part" not in (value.match, later.match)
        if field == other and is_single and field.attribute.kind != "date" and value.text != later.text:
            if not any(token.role == "and" or token.text == "," for token in between):
                raise UnfitError(f"nothing has two of {field.attribute.labels[0]}")
            same = [each for each, left, _ in _equalities(select) if left == field]
            rest = (each for each in select.where if each not in same)
            return _consistent(replace(select, where=(*rest, AnyOf(tuple((x,) for x in same)))), linked)
        is_name = field.attribute.naming and other.attribute.naming and field.attribute != other.attribute
        if is_name and not between and field.node != other.node and field.node.cls == other.node.cls:
            raise UnfitError("the parts of a name are apart")
    return select


def _without_ages(select: Select, index: Index) -> Select:
    """An age is not among all that is stored, and dates of birth sort without its ties."""
    outputs = list(select.outputs)
    for age in select.outputs:
        if isinstance(age, Field) and age.attribute.birth:
            own = (x for x in index.schema.attributes_of[age.node.cls] if x.iri != RDF_TYPE)
            if all(Field(age.node, each) in select.outputs for each in own):
                outputs.remove(age)
    order = (
        Order(Field(x.by.node, x.by.attribute.birth), not x.descending)
        if isinstance(x.by, Field) and x.by.attribute.birth and not (select.groups or select.within)
        else x
        for x in select.order
    )
    return replace(select, outputs=tuple(outputs), order=tuple(order))

"""Puts a formula in the place of its term, with the joins that its operands need."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from nl_frontend.construct import UnfitError, shapes
from nl_frontend.form import Aggregate, Arithmetic, Field, Form, Node, Select, is_aggregated, parts
from nl_frontend.formulas.arithmetic import Quantity
from nl_frontend.schema import Attribute, Schema


def expanded(form: Form, formulas: Mapping[Attribute, Quantity], schema: Schema) -> Form:
    """Raises `UnfitError`."""
    for term, formula in formulas.items():
        if term not in parts(form):
            raise UnfitError(f"it makes no use of {term.labels[0]}")
        form = shapes.rewritten(form, Select, lambda x: _expanded(x, term, formula, schema))  # noqa: B023
    return form


def _expanded(select: Select, term: Attribute, formula: Quantity, schema: Schema) -> Select:
    used = Field(Node(term.owner), term)
    if term not in parts(select):
        return select
    routes = schema.paths_from(term.owner)
    for node in (part for part in parts(formula) if isinstance(part, Node)):
        select = shapes.extended(select, routes[node.cls])
    keys = [x for x in select.outputs if isinstance(x, Node | Field) and x != used]
    is_shown = (
        keys and used in select.outputs and not any(map(is_aggregated, (formula, *shapes.shown(select))))
    )
    if is_shown and _is_several(select, keys, list(shapes.fields_in(formula))):
        formula = _totalled(formula)
    if is_aggregated(formula):
        select = shapes.rewritten(select, Aggregate, lambda each: used if each.of == used else each)
        select = replace(select, groups=tuple(dict.fromkeys((*select.groups, *keys))))
    if used in select.groups or (is_aggregated(formula) and term in parts(select.where)):
        raise UnfitError(f"{term.labels[0]} can't be used there")
    select = shapes.rewritten(select, Field, lambda field: formula if field == used else field)
    if term in parts(select):
        raise UnfitError(f"{term.labels[0]} is another member's")
    return select


def _is_several(select: Select, keys: Sequence[Node | Field], operands: Sequence[Field]) -> bool:
    """Whether what is shown beside the term may have several amounts."""
    members = [node for key in keys for node in shapes.nodes_in(key)]
    routes = (shapes.span(select, [operand.node, members[0]]) for operand in operands)
    is_named = any(isinstance(key, Node) or key.attribute.naming or key.attribute.unique for key in keys)
    return all(operand.attribute.kind == "number" for operand in operands) and (
        not is_named or any(path.intersection(shapes.repeating(select, members)) for path in routes)
    )


def _totalled(formula: Any) -> Quantity:
    """A unit with several repairs has one ratio, that of their totals."""
    if isinstance(formula, Arithmetic) and formula.sign != "*":
        return Arithmetic(formula.sign, _totalled(formula.left), _totalled(formula.right))
    return Aggregate("sum", formula, once=True)

"""Puts a formula in the place of its term, with the joins that its operands need."""

from collections.abc import Mapping
from dataclasses import replace

from nl_frontend.construct import UnfitError, shapes
from nl_frontend.form import Aggregate, Edge, Field, Form, Node, Select, is_aggregated, parts
from nl_frontend.formulas.arithmetic import Quantity
from nl_frontend.schema import Attribute, Class, Relation, Schema


def paths(schema: Schema, start: Class) -> dict[Class, list[Relation]]:
    """A shortest way to each class that can be reached."""
    found: dict[Class, list[Relation]] = {start: []}
    for cls in (queue := list(found)):
        for relation in schema.relations_of[cls]:
            if (end := relation.object if relation.subject == cls else relation.subject) not in found:
                found[end] = [*found[cls], relation]
                queue.append(end)
    return found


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
    if is_aggregated(formula):
        select = shapes.rewritten(select, Aggregate, lambda each: used if each.of == used else each)
    if used in select.groups or (is_aggregated(formula) and term in parts(select.where)):
        raise UnfitError(f"{term.labels[0]} can't be used there")
    select = shapes.rewritten(select, Field, lambda field: formula if field == used else field)
    if term in parts(select):
        raise UnfitError(f"{term.labels[0]} is another member's")
    nodes, edges = dict.fromkeys(select.nodes), list(select.edges)
    routes = paths(schema, term.owner)
    for relation in (x for node in parts(formula) if isinstance(node, Node) for x in routes[node.cls]):
        ends = Node(relation.subject), Node(relation.object)
        if not all(end in nodes for end in ends):
            nodes |= dict.fromkeys(ends)
            edges.append(Edge(ends[0], relation, ends[1]))
    keys = [x for x in select.outputs if isinstance(x, Node | Field) and is_aggregated(formula)]
    groups = tuple(dict.fromkeys((*select.groups, *keys)))
    return replace(select, nodes=tuple(nodes), edges=tuple(edges), groups=groups)

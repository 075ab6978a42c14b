"""Joins repeat rows and drop them. The question's wording tells where that is meant."""

from dataclasses import replace

from nl_frontend.construct import shapes
from nl_frontend.construct.shapes import rewritten
from nl_frontend.decline.operations import asks_for
from nl_frontend.form import Aggregate, Arithmetic, Field, Form, Node, Select, parts
from nl_frontend.index import Index
from nl_frontend.link import covered
from nl_frontend.links import Linked
from nl_frontend.schema import Attribute, Class

_NAMED = 0.6
_PARTLY_NAMED = 0.45


def once_each(form: Form, linked: Linked, index: Index) -> Form:
    """`Which drugs ...` asks for things, which a join must not repeat. `The names of ...` asks for rows."""
    if not isinstance(form, Select) or form.distinct or form.groups or form.having or form.within:
        return form
    fields = [x for x in (*form.outputs, *(order.by for order in form.order)) if isinstance(x, Field)]
    asked = {link.item for link in linked.links if link.score >= _NAMED}
    shown = {
        x.node if isinstance(x, Field) and x.attribute.naming and x.attribute not in asked else x
        for x in form.outputs
    }
    node = shown.pop()
    if (
        shown
        or not isinstance(node, Node)
        or any(not isinstance(x.by, Field) or x.by.node != node for x in form.order)
    ):
        return form
    if node.cls.anonymous or node in form.outputs:
        return replace(form, distinct=True)
    if all(isinstance(x, Field) and x.attribute in index.vague for x in form.outputs):
        return replace(form, outputs=(node,), distinct=True)
    return replace(form, groups=(node, *fields)) if form.edges else form


def counted_once(form: Form, linked: Linked) -> Form:
    """`The total salary of reps with a sale` has each rep once. `The total price of sales` has each sale."""
    within = covered([x for x in linked.links if isinstance(x.item, Attribute) and x.end > x.start + 1])
    classes = (x for x in linked.links if isinstance(x.item, Class) and x.score >= _PARTLY_NAMED)
    named = {link.item for link in classes if link.start not in within}

    def settled(select: Select) -> Select:
        once = {}
        for each in shapes.aggregates(select):
            if isinstance(each, Aggregate) and each.function in ("sum", "avg") and not each.distinct:
                own = shapes.nodes_in(each.of)
                others = shapes.repeating(select, own)
                is_of_own = any(node.cls in named for node in own)
                is_of_others = any(node.cls in named for node in others if node not in select.groups)
                if others and (is_of_own or (each.function == "avg" and not is_of_others)):
                    once[each] = replace(each, once=True)
        return rewritten(select, Aggregate, lambda each: once.get(each, each)) if once else select

    return rewritten(form, Select, settled)


def averaged_over_all(form: Form, linked: Linked) -> Form:
    """`The average number of sales per rep` divides by all reps, and not only by those with a sale."""

    def settled(select: Select) -> Select:
        match shapes.aggregates(select):
            case [Aggregate("count", Node() as many) as top, Aggregate("count", Node() as each) as bottom]:
                path = shapes.span(select, [many, each])
            case _:
                return select
        edges = (x for x in select.edges if each in (x.subject, x.object) and {x.subject, x.object} <= path)
        edge = next((x for x in edges if shapes.side(select, each, x)), None)
        if not edge or any(isinstance(part, Select) for part in parts(select.having)):
            return select
        ratio = Arithmetic("/", top, bottom)
        whole = replace(ratio, right=replace(bottom, distinct=True, without=edge))
        return rewritten(select, Arithmetic, lambda x: whole if x == ratio else x)

    return rewritten(form, Select, settled) if asks_for("avg", linked.tokens) else form

"""Puts back what a question plainly says and its query graph lacks."""

from dataclasses import replace
from typing import get_args

from mediator.terms.vocabulary import RDF_TYPE
from mediator.text.lexicon import everyday
from nl_frontend.construct import shapes
from nl_frontend.decline.operations import asks_for
from nl_frontend.form import Aggregate, Comparison, Field, Node, Period, Select, Unit, parts
from nl_frontend.link import SURE, covered
from nl_frontend.links import Link, Linked, Value
from nl_frontend.schema import Attribute, Class, Schema

_ORDINARY = 4.0
"""On Zipf's scale. A commoner word may be in a stored name by chance."""
_JOINTS = (",", "and")


def with_values(select: Select, linked: Linked) -> Select:
    """A subclass or a name that the graph forgot is a condition, if it fits one place and nothing else."""
    if any(token.role in ("not", "or") for token in linked.tokens):
        return select
    taken = covered([part for part in parts(select) if isinstance(part, Value)], 0)
    labelled, spelt = covered(linked.links, 0.3), covered(linked.links, 0.9)
    for value in linked.values:
        places, attribute = range(value.start, value.end), value.attribute
        if not attribute or not value.terms or attribute in parts(select.where) or taken.intersection(places):
            continue
        is_kind = attribute.iri == RDF_TYPE and value.score >= SURE and value.start not in spelt
        is_rare = everyday(linked.tokens[value.start].text.lower()) < _ORDINARY
        is_name = attribute.naming and is_rare and labelled.isdisjoint(places)
        rivals = [x for x in linked.values if x.attribute and x.start in places and x.score >= value.score]
        nodes = [node for node in select.nodes if node.cls == attribute.owner]
        if (is_kind or is_name) and len(nodes) == len(rivals) == 1:
            select = replace(
                select, where=(*select.where, Comparison(Field(nodes[0], attribute), "=", value))
            )
    return select


def with_outputs(select: Select, linked: Linked, schema: Schema) -> Select:
    """The longer a list of outputs is, the likelier the generator is to skip one."""
    if len(select.outputs) < 2 or shapes.aggregates(select):
        return select
    for link in sorted(linked.links, key=lambda link: -link.score):
        attribute = schema.measure_of(link.item) if isinstance(link.item, Class) else link.item
        if not isinstance(attribute, Attribute) or link.score <= SURE or not _is_listed(link, linked):
            continue
        used = {part for part in parts(select) if isinstance(part, Attribute)}
        rivals = [x for x in linked.links if (x.start, x.end, x.score) == (link.start, link.end, link.score)]
        said = covered([x for x in linked.links if x.item in used and x.score >= link.score - 0.2], 0)
        if attribute in used or said.issuperset(range(link.start, link.end)):
            continue
        routes = (schema.paths_from(node.cls).get(attribute.owner) for node in select.nodes if not node.via)
        path = min((route for route in routes if route is not None), key=len, default=None)
        is_specific = not path or link.end > link.start + 1 or link.item != attribute  # not just `name`
        if path is not None and is_specific and sum(isinstance(x.item, Attribute) for x in rivals) < 2:
            outputs = (*select.outputs, Field(Node(attribute.owner), attribute))
            select = replace(shapes.extended(select, path), outputs=outputs)
    return select


def with_period(select: Select, linked: Linked, schema: Schema) -> Select:
    """`Per month` is by the date that the graph tests, or else by the only one that it has."""
    unit = next((x for x in get_args(Unit) if asks_for(x, linked.tokens, surely=True)), None)
    said = [token.text.lower() for token in linked.tokens]
    if not unit or select.order or select.groups or said.index(unit) in covered(linked.links, 0.3):
        return select
    dates = {x for x in shapes.tested(select.where) if isinstance(x, Field) and x.attribute.kind == "date"}
    fields = (Field(node, attribute) for node in select.nodes for attribute in schema.attributes_of[node.cls])
    dates = dates or {field for field in fields if field.attribute.kind == "date"}
    outputs = select.outputs
    match outputs:
        case (Node() as node,):
            outputs = (Aggregate("count", node, distinct=True),)
    if len(dates) != 1 or not all(
        isinstance(x, Aggregate) and x.function in ("count", "sum") for x in outputs
    ):
        return select
    period = Period(unit, dates.pop())
    return replace(select, outputs=(period, *outputs), groups=(period,), distinct=False)


def _is_listed(link: Link, linked: Linked) -> bool:
    """Whether it is an entry of a list, with no words of its own that might make it a condition."""
    before = [token.text.lower() for token in linked.tokens[: link.start] if token.text.lower() != "the"]
    after = [token.text.lower() for token in linked.tokens[link.end : link.end + 1]]
    is_last = not after or after[0] in (*_JOINTS, ".", "?", "of", "by", "for")
    return bool(before) and before[-1] in _JOINTS and is_last

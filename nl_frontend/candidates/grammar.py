"""The well-typed walks. Each function yields steps, is sent the choices, and returns part of a form."""

from collections.abc import Callable
from typing import Any, get_args

from mediator.terms.vocabulary import RDF_TYPE
from nl_frontend import form as f
from nl_frontend.candidates.joins import connect
from nl_frontend.candidates.scene import AGGREGATES, KINDS, SORTS, Hop, Option, Scene
from nl_frontend.candidates.steps import DeadEnd, Draft, Slot, Walking
from nl_frontend.candidates.values import INSIDE_TEXT, constant, kind_of, point
from nl_frontend.links import Value
from nl_frontend.schema import Attribute, Class

MOST_DEPTH = 3

_SIGNS = get_args(f.Sign)
_ORDERINGS = ("<", "<=", ">", ">=", "between")


def walk(scene: Scene) -> Walking[f.Form]:
    draft = Draft(scene)
    kind = yield from draft.keyword("kind", *KINDS)
    if kind in ("exists", "none exists"):
        subject = yield from _field(draft, "output", _is_member)
        return f.Exists((yield from _select(draft, [subject], asking=True)), negated=kind == "none exists")
    query: f.Query
    query = first = yield from _select(draft, (yield from _outputs(draft)))
    operator = yield from draft.keyword("combine", "end", "union", "intersect", "except")
    if operator != "end":
        inner = draft.inner()
        second = yield from _select(inner, (yield from _outputs(inner)))
        if len(second.outputs) != len(first.outputs):
            raise DeadEnd
        query = f.Combination(operator, first, second)
    return f.Count(query) if kind == "count rows" else query


def _outputs(draft: Draft) -> Walking[list[f.Expression]]:
    outputs: list[f.Expression] = []
    while (
        output := (yield from _expression(draft, "output", "everything", *["end"][: len(outputs)]))
    ) != "end":
        if output == "everything":
            node = yield from _field(draft, "argument", lambda option: isinstance(option, Class))
            attributes = draft.scene.whole.attributes_of[node.cls]
            outputs += [f.Field(node, each) for each in attributes if each.iri != RDF_TYPE] or [node]
        elif output in outputs:
            raise DeadEnd
        else:
            outputs.append(output)
    return outputs


def _select(draft: Draft, outputs: list[f.Expression], asking: bool = False) -> Walking[f.Select]:
    conditions = yield from _conditions(draft)
    having = [condition for condition in conditions if _is_on_aggregates(condition)]
    where = [condition for condition in conditions if condition not in having]
    order, limit = ([], None) if asking else (yield from _order(draft))

    shown = [*outputs, *(each.by for each in order)]
    groups: list[Any] = []
    if having or any(isinstance(each, f.Aggregate) for each in shown):
        while (group := (yield from _field(draft, "group", lambda _: True, "end"))) != "end":
            groups.append(group)
        if asking and not groups:
            outputs = shown = [next(each for each in f.parts(tuple(having)) if isinstance(each, f.Aggregate))]
        groups += [each for each in shown if not isinstance(each, f.Aggregate)]
        if (order and not groups) or any(isinstance(each, f.Arithmetic) for each in groups):
            raise DeadEnd
    yield from connect(draft)
    distinct = (
        not (asking or draft.depth) and (yield from draft.keyword("distinct", "end", "distinct")) != "end"
    )
    return f.Select(
        tuple(outputs),
        tuple(draft.nodes),
        tuple(draft.edges),
        tuple(where),
        tuple(dict.fromkeys(groups)),
        tuple(having),
        tuple(order),
        distinct,
        limit,
    )


def _field(draft: Draft, slot: Slot, fits: Callable[[Option], bool], *keywords: str) -> Walking[Any]:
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


def _expression(draft: Draft, slot: Slot, *keywords: str) -> Walking[Any]:
    chosen = yield from _field(draft, slot, lambda _: True, *AGGREGATES, *_SIGNS, *keywords)
    if chosen in _SIGNS:
        return (yield from _arithmetic(draft, chosen))
    if chosen not in AGGREGATES:
        return chosen
    if chosen.startswith("count"):
        counted = yield from _field(draft, "argument", _is_member if chosen == "count" else _has_values)
        return f.Aggregate("count", counted, distinct=True)
    return f.Aggregate(chosen, (yield from _quantity(draft, "argument")))


def _quantity(draft: Draft, slot: Slot) -> Walking[f.Field | f.Arithmetic]:
    chosen = yield from _field(draft, slot, _has_values, *_SIGNS)
    return chosen if isinstance(chosen, f.Field) else (yield from _arithmetic(draft, chosen))


def _arithmetic(draft: Draft, sign: f.Sign) -> Walking[f.Arithmetic]:
    left = yield from _quantity(draft, "operand")
    right = yield from _field(draft, "operand", _has_values)
    if {kind_of(left), kind_of(right)} not in ([{"number"}, {"date"}] if sign == "-" else [{"number"}]):
        raise DeadEnd
    return f.Arithmetic(sign, left, right)


def _is_member(option: Option) -> bool:
    return not isinstance(option, Attribute)


def _has_values(option: Option) -> bool:
    return not isinstance(option, Class)


def _conditions(draft: Draft) -> Walking[list[f.Condition]]:
    """As in speech, "or" binds tighter than "and"."""
    clauses: list[list[f.Condition]] = []
    connective = yield from draft.keyword("connective", "end", "and")
    while connective != "end":
        condition = yield from _condition(draft, (yield from _expression(draft, "condition")))
        if any(condition in clause for clause in clauses):
            raise DeadEnd
        if connective == "and":
            clauses.append([])
        elif _is_on_aggregates(condition) != _is_on_aggregates(clauses[-1][0]):
            raise DeadEnd
        clauses[-1].append(condition)
        connective = yield from draft.keyword("connective", "end", "and", "or")
    return [f.AnyOf(tuple((each,) for each in clause)) if clause[1:] else clause[0] for clause in clauses]


def _is_on_aggregates(condition: f.Condition) -> bool:
    if isinstance(condition, f.AnyOf):
        return _is_on_aggregates(condition.options[0][0])
    return isinstance(condition.left, f.Aggregate)


def _condition(draft: Draft, left: Any) -> Walking[f.Condition]:
    nests = draft.depth < MOST_DEPTH
    operator = yield from draft.keyword("operator", *_operators(left, nests))
    if operator in ("missing", "present"):
        return f.Missing(left, negated=operator == "present")
    if operator in ("in", "not in"):
        inner = draft.inner()
        output = yield from _field(inner, "output", _alike(left))
        return f.Among(left, (yield from _select(inner, [output])), negated=operator == "not in")
    if operator == "between":
        low = yield from constant(draft, left, operator, (yield from point(draft, left, operator)))
        high = yield from constant(draft, left, operator, (yield from point(draft, left, operator)))
        return f.Between(left, low, high)

    others = [] if operator in INSIDE_TEXT else ["field", *["query"][:nests]]
    chosen = yield from point(draft, left, operator, *others)
    right: Value | f.Expression | f.Select
    if chosen == "query":
        inner = draft.inner()
        right = yield from _select(inner, [(yield from _expression(inner, "output"))])
        one_row = right.limit == 1 or (isinstance(right.outputs[0], f.Aggregate) and not right.groups)
        if not one_row or isinstance(right.outputs[0], f.Node):
            raise DeadEnd
    elif chosen == "field":
        right = yield from _quantity(draft, "operand")
        if right == left or isinstance(left, f.Aggregate):
            raise DeadEnd
    else:
        right = yield from constant(draft, left, operator, chosen)
    return f.Comparison(left, operator, right)


def _operators(left: f.Expression, nests: bool) -> list[str]:
    among = ["in", "not in"] if nests else []
    if isinstance(left, f.Node):
        return among
    if not isinstance(left, f.Field):
        return ["=", "!=", *_ORDERINGS]
    if left.attribute.iri == RDF_TYPE or left.attribute.kind == "boolean":
        return ["=", "!=", "missing", "present"]
    return ["=", "!=", *_ORDERINGS, *INSIDE_TEXT, "missing", "present", *among]


def _alike(left: f.Node | f.Field) -> Callable[[Option], bool]:
    if isinstance(left, f.Field):
        return _has_values
    return lambda option: (option.far if isinstance(option, Hop) else option) == left.cls


def _order(draft: Draft) -> Walking[tuple[list[f.Order], int | None]]:
    order: list[f.Order] = []
    limit = None
    while (sort := (yield from draft.keyword("sort", "end", *SORTS[: 2 if order else 4]))) != "end":
        key = yield from _expression(draft, "sort key")
        if isinstance(key, f.Node):
            raise DeadEnd
        order.append(f.Order(key, descending=sort in ("descending", "highest")))
        if sort in ("lowest", "highest"):
            sizes = row_counts(draft.scene)
            chosen = yield from draft.choose("limit", lambda: ["1", *sizes])  # noqa: B023
            limit = sizes.get(chosen, 1)
            draft.spent.update(sizes.keys() & {chosen})
    return order, limit


def row_counts(scene: Scene) -> dict[int, int]:
    """The tokens that could say how many rows are wanted."""
    typed = (value for value in scene.values if value.kind == "number" and not value.attribute)
    return {value.start: int(value.text) for value in typed if value.text.isdecimal() and int(value.text)}

"""The well-typed walks. Each function yields steps, is sent the choices, and returns part of a form."""

from collections.abc import Callable
from typing import Any, get_args

from mediator.terms.vocabulary import RDF_TYPE
from nl_frontend import form as f
from nl_frontend.candidates.joins import connect
from nl_frontend.candidates.quantities import SIGNS, field, figure, has_values, is_member, quantity
from nl_frontend.candidates.scene import AGGREGATES, KINDS, SORTS, Hop, Option, Scene
from nl_frontend.candidates.steps import DeadEnd, Draft, Slot, Walking
from nl_frontend.candidates.values import INSIDE_TEXT, constant, point, row_counts
from nl_frontend.links import Value
from nl_frontend.schema import Attribute, Class

MOST_DEPTH = 3

_UNITS = get_args(f.Unit)
_ORDERINGS = ("<", "<=", ">", ">=", "between")


def walk(scene: Scene) -> Walking[f.Form]:
    draft = Draft(scene)
    kind = yield from draft.keyword("kind", *KINDS)
    if kind in ("exists", "none exists"):
        subject = yield from field(draft, "output", is_member)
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
            node = yield from field(draft, "argument", lambda option: isinstance(option, Class))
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
    order, limit, within = ([], None, None) if asking else (yield from _order(draft))

    shown = [*outputs, *(each.by for each in order)]
    groups: list[Any] = []
    if having or any(map(f.is_aggregated, shown)):
        while (group := (yield from field(draft, "group", lambda _: True, "end"))) != "end":
            groups.append(group)
        if asking and not groups:
            outputs = shown = [_tested(having[0])]
        groups += [each for each in shown if not f.is_aggregated(each)]
        if within or (order and not groups) or any(isinstance(each, f.Arithmetic) for each in groups):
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
        within,
    )


def _expression(draft: Draft, slot: Slot, *keywords: str) -> Walking[Any]:
    outermost = () if draft.depth else ("share", *(() if slot == "condition" else _UNITS))
    chosen = yield from field(draft, slot, lambda _: True, *AGGREGATES, *SIGNS, *outermost, *keywords)
    if chosen == "share":
        return (yield from _share(draft))
    if chosen in _UNITS:
        dated = yield from field(draft, "argument", lambda x: isinstance(x, Attribute) and x.kind == "date")
        return f.Period(chosen, dated)
    return (yield from figure(draft, chosen))


def _share(draft: Draft) -> Walking[f.Share]:
    """Those that count towards it are a query of their own, so that its joins take none from the whole."""
    whole = yield from field(
        draft, "argument", lambda x: isinstance(x, Class) or (isinstance(x, Attribute) and x.kind == "number")
    )
    inner = draft.inner()
    node = inner.add(getattr(whole, "node", whole))
    part = yield from _select(inner, [node])
    if part.edges or part.having or part.limit:
        return f.Share(whole, (f.Among(node, part),))
    if not part.where:
        raise DeadEnd
    return f.Share(whole, part.where)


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
    if _contradict([clause[0] for clause in clauses if len(clause) == 1]):
        raise DeadEnd
    return [f.AnyOf(tuple((each,) for each in clause)) if clause[1:] else clause[0] for clause in clauses]


def _contradict(conditions: list[f.Condition]) -> bool:
    """Two names for one node mean that a second node is wanted."""
    given: dict[f.Field, str] = {}
    for condition in conditions:
        match condition:
            case f.Comparison(f.Field(_, Attribute(kind="text", many=False)) as left, "=", Value(text=text)):
                if given.setdefault(left, text) != text:
                    return True
    return False


def _tested(condition: f.Condition) -> f.Expression:
    return _tested(condition.options[0][0]) if isinstance(condition, f.AnyOf) else condition.left


def _is_on_aggregates(condition: f.Condition) -> bool:
    return f.is_aggregated(_tested(condition))


def _condition(draft: Draft, left: Any) -> Walking[f.Condition]:
    nests = draft.depth < MOST_DEPTH
    operator = yield from draft.keyword("operator", *_operators(left, nests))
    if operator in ("missing", "present"):
        return f.Missing(left, negated=operator == "present")
    if operator in ("in", "not in"):
        inner = draft.inner()
        output = yield from field(inner, "output", _alike(left))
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
        one_row = right.limit == 1 or (f.is_aggregated(right.outputs[0]) and not right.groups)
        if not one_row or isinstance(right.outputs[0], f.Node):
            raise DeadEnd
    elif chosen == "field":
        right = yield from quantity(draft, "operand")
        if right == left or f.is_aggregated(left) or f.is_aggregated(right):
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
        return has_values
    return lambda option: (option.far if isinstance(option, Hop) else option) == left.cls


def _order(draft: Draft) -> Walking[tuple[list[f.Order], int | None, f.Node | f.Field | None]]:
    """The order, the limit, and what the first is wanted within."""
    order: list[f.Order] = []
    limit = None
    while (sort := (yield from draft.keyword("sort", "end", *SORTS[: 2 if order else 4]))) != "end":
        key = yield from _expression(draft, "sort key")
        if isinstance(key, f.Node):
            raise DeadEnd
        order.append(f.Order(key, descending=sort in ("descending", "highest")))
        if sort in ("lowest", "highest"):
            sizes = row_counts(draft.scene)
            plain = not (draft.depth or f.is_aggregated(key) or isinstance(key, f.Period))
            chosen = yield from draft.choose("limit", lambda: ["1", *sizes, *["within"][:plain]])  # noqa: B023
            if chosen == "within":
                return order, None, (yield from field(draft, "group", lambda _: True))
            limit = sizes.get(chosen, 1)
            draft.spent.update(sizes.keys() & {chosen})
    return order, limit, None

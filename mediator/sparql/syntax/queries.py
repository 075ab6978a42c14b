"""Actions for the prologue, the four query forms and their clauses, and for lists."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeAlias, TypeVar

from mediator.sparql.algebra import (
    Basic,
    Constant,
    Dataset,
    Expression,
    Form,
    Node,
    OrderKey,
    Pattern,
    Query,
    Select,
    Slot,
    Triple,
    Values,
    Variable,
)
from mediator.sparql.scope import in_scope
from mediator.sparql.syntax.constants import check_name, read_iri, shorten, token_term
from mediator.sparql.syntax.context import Aggregation, Assignment, Context
from mediator.sparql.syntax.patterns import EMPTY, Body
from mediator.sparql.syntax.selection import Modifiers, Projection, translate
from mediator.sparql.syntax.triples import Block
from mediator.terms.term import Term

Item = TypeVar("Item")
Source: TypeAlias = tuple[str, bool]
"""The IRI in a FROM clause, and whether it is NAMED."""
Slice: TypeAlias = tuple[int | Slot | None, int | Slot]


def no_items(_: Context) -> list[object]:
    return []


def first_item(_: Context, item: Item) -> list[Item]:
    return [item]


def two_items(_: Context, first: Item, second: Item) -> list[Item]:
    return [first, second]


def next_item(_: Context, items: list[Item], item: Item) -> list[Item]:
    items.append(item)
    return items


def declare_base(context: Context, token: str) -> None:
    context.base = read_iri(token, {}, context.base)


def declare_prefix(context: Context, name: str, token: str) -> None:
    check_name(name)
    prefix, _, local = name.partition(":")
    if local:
        raise context.error(f"a prefix ends at its first colon, and '{shorten(name)}' goes on")
    context.prefixes[prefix] = read_iri(token, {}, context.base)


def default_source(_: Context, graph: Term) -> Source:
    return graph.text, False


def named_source(_: Context, graph: Term) -> Source:
    return graph.text, True


def open_select(context: Context) -> None:
    context.aggregations.append(Aggregation())


def select_clause(
    context: Context, _: None, duplicates: str | None, items: list[Assignment] | None
) -> Projection:
    return Projection(items, duplicates == "DISTINCT", context.at)


def project(context: Context, variable: Variable) -> Assignment:
    return Assignment(variable, variable, context.at, bare=True)


def group_key(context: Context, key: Expression) -> Assignment:
    return Assignment(key, key if isinstance(key, Variable) else context.hidden("key"), context.at)


def group_by(context: Context, keys: list[Assignment]) -> list[Assignment]:
    context.refuse_aggregates("an aggregate can't be a key of GROUP BY")
    return keys


def ascending(_: Context, expression: Expression) -> OrderKey:
    return OrderKey(expression, descending=False)


def descending(_: Context, expression: Expression) -> OrderKey:
    return OrderKey(expression, descending=True)


def row_count(context: Context, token: str) -> int | Slot:
    count = int(token_term(token, {}, None).text)
    return context.slot(token) or count


def limit_offset(_: Context, limit: int | Slot | None = None, offset: int | Slot = 0) -> Slice:
    return limit, offset


def offset_limit(_: Context, offset: int | Slot, limit: int | Slot | None = None) -> Slice:
    return limit, offset


def modifiers(
    _: Context,
    keys: list[Assignment] | None,
    having: list[Expression] | None,
    order: list[OrderKey] | None,
    rows: Slice,
    values: Values | None,
) -> Modifiers:
    return Modifiers(keys or (), having or (), order or (), *rows, values)


def open_template(context: Context) -> None:
    context.in_template = True


def close_template(context: Context, _: None, blocks: list[Block]) -> tuple[Triple, ...]:
    context.in_template = False
    context.blanks.clear()  # The same label in WHERE is another node.
    return tuple(triple for block in blocks for triple in block.triples)


def sub_select(context: Context, projection: Projection, body: Body, after: Modifiers) -> Select:
    return translate(context, body.filtered(), projection, after)


def select_query(
    context: Context, projection: Projection, sources: list[Source], body: Body, after: Modifiers
) -> Query:
    return _query(context, "SELECT", sub_select(context, projection, body, after), sources)


def ask_query(context: Context, sources: list[Source], body: Body, after: Modifiers) -> Query:
    return _query(context, "ASK", _projected(context, body.filtered(), (), after), sources)


def construct_query(
    context: Context, template: tuple[Triple, ...], sources: list[Source], body: Body, after: Modifiers
) -> Query:
    select = _projected(context, body.filtered(), in_scope(Basic(template)), after)
    return replace(_query(context, "CONSTRUCT", select, sources), template=template)


def construct_where(
    context: Context, sources: list[Source], template: tuple[Triple, ...], after: Modifiers
) -> Query:
    def matching(node: Node) -> Node:
        return Variable("." + node.text) if isinstance(node, Term) and node.is_blank else node

    pattern = Basic(tuple(Triple(matching(t.subject), t.predicate, matching(t.object)) for t in template))
    return construct_query(context, template, sources, Body(pattern), after)


def describe_query(
    context: Context,
    targets: list[Variable | Constant] | None,
    sources: list[Source],
    body: Body | None,
    after: Modifiers,
) -> Query:
    pattern = body.filtered() if body else EMPTY
    if targets is None:
        select = translate(context, pattern, Projection(None, at=context.at), after)
    else:
        select = _projected(context, pattern, (t for t in targets if isinstance(t, Variable)), after)
    described = tuple(target for target in targets or () if not isinstance(target, Variable))
    return replace(_query(context, "DESCRIBE", select, sources), described=described)


def _projected(context: Context, pattern: Pattern, variables: Iterable[Variable], after: Modifiers) -> Select:
    """The forms with no SELECT clause may name any variable, whatever the grouping."""
    select = translate(context, pattern, Projection(()), after)
    return replace(select, variables=tuple(dict.fromkeys(variables)))


def _query(context: Context, form: Form, select: Select, sources: list[Source]) -> Query:
    default = tuple(dict.fromkeys(graph for graph, named in sources if not named))
    named = tuple(dict.fromkeys(graph for graph, named in sources if named))
    dataset = Dataset(default, named) if sources else None
    return Query(form, select, dataset=dataset, base=context.base, prefixes=tuple(context.prefixes.items()))

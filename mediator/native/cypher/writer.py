"""Plan nodes as clauses. A node is written for each row that the pipeline has, under conditions on both."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from mediator.native.cypher import ordering
from mediator.native.cypher import stored as t
from mediator.native.cypher.aggregates import aggregate_of, group_key, order_by
from mediator.native.cypher.matching import match, origins_in, subquery
from mediator.native.cypher.patterns import OWN_VARIABLE, quote
from mediator.native.cypher.pipeline import Pipeline, inspected
from mediator.native.cypher.values import Value, unless_null
from mediator.native.query import UnsupportedError
from mediator.plan import nodes as n
from mediator.plan import scalars as s
from mediator.plan.estimates import Estimator
from mediator.plan.parameters import Fixed
from mediator.plan.rewrite.push_slices import end_of
from mediator.plan.scalars import Column, Scalar

_MOST_ARMS = 64


def write(pipeline: Pipeline, node: n.Node, conditions: Sequence[Scalar] = ()) -> None:
    is_first = not pipeline.clauses
    match node:
        case n.Scan():
            match(pipeline, node, conditions)
            if is_first:
                pipeline.mark_cut(ordering.access(node, conditions, {}).rows)
        case n.Filter() | n.Join():
            _join(pipeline, node, conditions)
        case n.Extend() | n.Binary():
            below = ordering.within(conditions, node, node.inputs[0])
            write(pipeline, node.inputs[0], below)
            if isinstance(node, n.Extend):
                _extend(pipeline, node)
            else:
                _correlate(pipeline, node)
            pipeline.where(c for c in conditions if c not in below)
        case n.Group():
            below = ordering.on_keys(conditions, node)
            _apart(pipeline, node, below, lambda inner: _group(inner, node, below))
            pipeline.where(c for c in conditions if c not in below)
        case n.Slice():
            _apart(pipeline, node, [], lambda inner: _slice(inner, node))
            pipeline.where(conditions)
        case n.Union() if not isinstance(node, n.Closure):
            _union(pipeline, node, conditions)
        case _:
            if node is not n.UNIT:
                raise UnsupportedError
            pipeline.where(conditions)


def _join(pipeline: Pipeline, node: n.Node, conditions: Sequence[Scalar]) -> None:
    parts, own = n.flatten(node)
    if len(parts) < 2:
        write(pipeline, parts[0] if parts else n.UNIT, [*own, *conditions])
        return
    steps = ordering.best_order(parts, [*own, *conditions], origins_in(pipeline))
    if pipeline.statement.choosy and not pipeline.imported:
        cost = sum(step.cost for step in steps)
        if ordering.is_nested_loop(steps) or not ordering.is_worthwhile(cost, steps[-1].rows, parts):
            raise UnsupportedError
    elif pipeline.statement.choosy and ordering.is_nested_loop(steps):
        raise UnsupportedError
    for step in steps:
        write(pipeline, step.part, step.conditions)


def _extend(pipeline: Pipeline, node: n.Extend) -> None:
    pipeline.settle(column for scalar in node.scalars for column in inspected(scalar))
    for column, scalar in node.computed.items():
        pipeline.define(column, pipeline.scope.carried(scalar))


def _inside(pipeline: Pipeline, node: n.Node, conditions: Sequence[Scalar]) -> Pipeline:
    """For a subquery that writes the node. Lists from outside can't be unwound in there."""
    pipeline.settle(x for c in conditions for x in inspected(c) if x not in node.columns)
    return Pipeline(pipeline.statement, pipeline)


def _correlate(pipeline: Pipeline, node: n.Binary) -> None:
    if pipeline.statement.choosy:
        left, rows = ordering.access(node.left, [], {}), Estimator(node.left).rows(node.left)
        right = ordering.access(node.right, node.conditions, origins_in(pipeline))
        # A test stops at its first match.
        each = right.rows if isinstance(node, n.LeftJoin) or not right.is_sought else right.rows**0.5
        if not (right.is_sought or (left.is_sought and rows <= 1)):
            raise UnsupportedError
        if not ordering.is_worthwhile(rows * each, Estimator(node).rows(node), node.inputs):
            raise UnsupportedError
    write(inner := _inside(pipeline, node.right, node.conditions), node.right, node.conditions)
    if isinstance(node, n.LeftJoin):
        items = []
        for column in s.in_order(node.right.columns):
            value, variable = inner.values[column], pipeline.declare()
            items.append(f"{value.cypher} AS {variable}")
            index = value.index if value.pending else None
            pipeline.values[column] = replace(value, cypher=variable, present=False, index=index, origin=None)
        returned = ", ".join(items) or f"true AS {pipeline.declare()}"
        pipeline.add(subquery("OPTIONAL CALL (*)", inner.text(f"RETURN {returned}")))
        return
    assert isinstance(node, n.Exists)
    test = subquery("EXISTS", inner.text(f"RETURN true AS {pipeline.statement.variable()}"))
    if isinstance(node.mode, Column):
        pipeline.values[node.mode] = Value(pipeline.name(test), frozenset({t.BOOLEAN}), present=True)
    else:
        pipeline.require("NOT " * (node.mode == "anti") + test)


def _apart(
    pipeline: Pipeline, node: n.Node, conditions: Sequence[Scalar], writing: Callable[[Pipeline], None]
) -> None:
    """Writes a node that must not see the rows before it together."""
    if not pipeline.clauses and not any(x in pipeline.values for c in conditions for x in inspected(c)):
        writing(pipeline)
        pipeline.mark_cut(Estimator(node).rows(node))
        return
    writing(inner := _inside(pipeline, node, conditions))
    values = {column: inner.values[column] for column in node.columns}
    used = {x for value in values.values() for x in OWN_VARIABLE.findall(value.cypher)}
    used.update(str(value.origin.variable) for value in values.values() if value.origin)
    variables = [variable for variable in inner.variables if variable in used]
    pipeline.variables += variables
    returned = ", ".join(variables) or f"true AS {pipeline.declare()}"
    pipeline.add(subquery("CALL (*)", inner.text(f"RETURN {returned}")))
    pipeline.values |= values


def _group(pipeline: Pipeline, node: n.Group, conditions: Sequence[Scalar]) -> None:
    outer = dict(pipeline.values)
    write(pipeline, node.input, ordering.in_terms_of(conditions, node.keys))
    counts_rows = any(
        not x.distinct and x.function in ("COUNT", "SUM", "AVG") for x in node.aggregates.values()
    )
    pipeline.settle(node.input.columns if counts_rows else (x for y in node.scalars for x in inspected(y)))
    scope, statement = pipeline.scope, pipeline.statement
    items: dict[str, str] = {}
    made: dict[Column, Value] = {}
    for column, scalar in node.keys.items():
        value = scope.value(scalar)
        if isinstance(scalar, Column) and (origin := value.origin) and ordering.is_key(origin):
            # Grouping by the element itself lets a later MATCH start from it.
            variable = str(origin.variable)
            if variable not in pipeline.imported:
                cypher = unless_null(value, variable)
                variable = items.setdefault(
                    cypher, variable if cypher == variable else statement.variable("n")
                )
            read = f"elementId({variable})" if origin.name is None else f"{variable}.{quote(origin.name)}"
            made[column] = replace(value, cypher=read, origin=origin._replace(variable=variable))
        else:
            cypher, made[column] = group_key(scope, scalar, variable := statement.variable())
            if items.setdefault(cypher, variable) != variable:
                made[column] = group_key(scope, scalar, items[cypher])[1]
    if node.keys and not items:
        items["true"] = statement.variable()
    listed = list(items.items())
    for column, aggregate in node.aggregates.items():
        value = aggregate_of(scope, aggregate)
        listed.append((value.cypher, variable := statement.variable()))
        made[column] = replace(value, cypher=variable)
    listed = listed or [("count(*)", statement.variable())]
    written = ", ".join(
        cypher if cypher == variable else f"{cypher} AS {variable}" for cypher, variable in listed
    )
    pipeline.add(f"WITH {'DISTINCT ' * (bool(node.keys) and not node.aggregates)}{written}")
    pipeline.variables = [variable for _, variable in listed]
    pipeline.values = outer | made


def _slice(pipeline: Pipeline, node: n.Slice) -> None:
    write(pipeline, node.input)
    pipeline.settle(column for scalar in node.scalars for column in inspected(scalar))
    order = order_by(pipeline.scope, node.order)

    def count(word: str, fixed: Fixed | None) -> str:
        return f" {word} {pipeline.scope.value(fixed).cypher}" if fixed else ""

    if node.limit or node.offset:
        lists = [x for x in node.columns if pipeline.values[x].pending]
        if lists and node.limit:
            # Each row gives at least one, so only the first need their lists unwound.
            pipeline.add(
                f"WITH {pipeline.everything}{order}{count('LIMIT', end_of(node.offset, node.limit))}"
            )
            pipeline.seal()
        pipeline.settle(lists)
    pipeline.add(f"WITH {pipeline.everything}{order}{count('SKIP', node.offset)}{count('LIMIT', node.limit)}")
    pipeline.seal()


def arms(
    pipeline: Pipeline, node: n.Union, conditions: Sequence[Scalar]
) -> list[tuple[Pipeline, list[Value]]]:
    """Each arm's clauses and values. A list that is only handed on may stay pending."""
    if len(node.arms) > _MOST_ARMS:
        raise UnsupportedError
    found = []
    for arm in node.arms:
        inner = _inside(pipeline, node, conditions)
        write(
            inner,
            arm.input,
            ordering.in_terms_of(conditions, dict(zip(node.header, arm.values, strict=True))),
        )
        uses = Counter(column for value in arm.values for column in inspected(value))
        inner.settle(x for x in arm.input.columns if uses[x] != 1 or x not in arm.values)
        found.append((inner, list(map(inner.scope.carried, arm.values))))
    return found


def either(variable: str, values: Sequence[Value]) -> Value:
    """What a union's column holds."""
    stored = {value.stored for value in values if value.types}
    binary = next((x for x in stored if x and x.binary), None)
    return Value(
        variable,
        frozenset().union(*(value.types for value in values)),
        pending=any(value.pending for value in values),
        present=all(value.present for value in values),
        stored=binary or (stored.pop() if len(stored) == 1 else None),
    )


def _union(pipeline: Pipeline, node: n.Union, conditions: Sequence[Scalar]) -> None:
    is_first = not pipeline.clauses
    written = arms(pipeline, node, conditions)
    variables = [pipeline.declare() for _ in node.header or [None]]
    bodies = []
    for inner, values in written:
        cyphers = [value.cypher for value in values] or ["true"]
        bodies.append(inner.text("RETURN " + ", ".join(map("{} AS {}".format, cyphers, variables))))
    pipeline.add(subquery("CALL (*)", "\nUNION ALL\n".join(bodies)))
    for place, column in enumerate(node.header):
        pipeline.values[column] = either(variables[place], [values[place] for _, values in written])
    if is_first:
        pipeline.mark_cut(Estimator(node).rows(node))

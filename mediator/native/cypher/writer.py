"""Plan nodes as clauses. A node is written for each row that the pipeline has, under conditions on both."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from mediator.native.cypher import ordering
from mediator.native.cypher import stored as t
from mediator.native.cypher.access import access, in_terms_of, is_key, on_keys, within
from mediator.native.cypher.aggregates import aggregate_of, group_key, order_by
from mediator.native.cypher.detours import Detour, counted_early, from_the_test
from mediator.native.cypher.matching import match, origins_in
from mediator.native.cypher.patterns import OWN_VARIABLE
from mediator.native.cypher.pipeline import Pipeline, inspected, subquery
from mediator.native.cypher.values import Value, property_of, unless_null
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
                pipeline.mark_cut(access(node, conditions, {}).rows)
        case n.Filter() | n.Join():
            _join(pipeline, node, conditions)
        case n.Extend():
            write(pipeline, node.input, in_terms_of(conditions, node.computed))
            _extend(pipeline, node)
        case n.Binary() if (
            is_first and not (conditions or pipeline.imported) and (way := from_the_test(node))
        ):
            _take(pipeline, way)
        case n.Binary():
            write(pipeline, node.left, below := within(conditions, node, node.left))
            _correlate(pipeline, node, is_alone=is_first and not pipeline.imported)
            pipeline.where(c for c in conditions if c not in below)
        case n.Group():
            below = on_keys(conditions, node)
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


def _take(pipeline: Pipeline, detour: Detour) -> None:
    write(pipeline, detour.first)
    write(pipeline, detour.rest, detour.conditions)


def _join(pipeline: Pipeline, node: n.Node, conditions: Sequence[Scalar]) -> None:
    parts, own = n.flatten(node)
    if len(parts) < 2:
        write(pipeline, parts[0] if parts else n.UNIT, [*own, *conditions])
        return
    is_alone = not (pipeline.clauses or pipeline.imported)
    steps = ordering.best_order(parts, [*own, *conditions], origins_in(pipeline), is_alone=is_alone)
    if pipeline.statement.choosy and (
        ordering.is_nested_loop(steps, is_alone=is_alone)
        or not ordering.is_worthwhile(sum(step.cost for step in steps), steps[-1].rows, parts)
    ):
        raise UnsupportedError
    for step in steps:
        write(pipeline, step.part, step.conditions)


def _extend(pipeline: Pipeline, node: n.Extend) -> None:
    pipeline.settle(column for scalar in node.scalars for column in inspected(scalar))
    for column, scalar in node.computed.items():
        value = pipeline.values[scalar] if isinstance(scalar, Column) else pipeline.scope.carried(scalar)
        pipeline.define(column, value)


def _inside(pipeline: Pipeline, node: n.Node, conditions: Sequence[Scalar]) -> Pipeline:
    """For a subquery that writes the node. Lists from outside can't be unwound in there."""
    pipeline.settle(x for c in conditions for x in inspected(c) if x not in node.columns)
    return Pipeline(pipeline.statement, pipeline)


def _listed(items: Mapping[str, str]) -> str:
    return ", ".join(name if cypher == name else f"{cypher} AS {name}" for name, cypher in items.items())


def _returning(items: Mapping[str, str]) -> str:
    return f"RETURN {_listed(items)}"


def _correlate(pipeline: Pipeline, node: n.Binary, *, is_alone: bool) -> None:
    if pipeline.statement.choosy:
        left, rows = access(node.left, [], {}), Estimator(node.left).rows(node.left)
        right = access(node.right, node.conditions, origins_in(pipeline))
        # A test stops at its first match.
        each = right.rows if isinstance(node, n.LeftJoin) or not right.is_sought else right.rows**0.5
        if not (right.is_sought or (is_alone and left.is_sought and rows <= 1)):
            raise UnsupportedError
        if not ordering.is_worthwhile(rows * each, Estimator(node).rows(node), node.inputs):
            raise UnsupportedError
    write(inner := _inside(pipeline, node.right, node.conditions), node.right, node.conditions)
    if isinstance(node, n.LeftJoin):
        items = {}
        for column in s.in_order(node.right.columns):
            value, variable = inner.values[column], pipeline.statement.variable()
            items[variable] = value.cypher
            index = value.index if value.pending else None
            pipeline.values[column] = replace(value, cypher=variable, present=False, index=index, origin=None)
        items = items or {pipeline.statement.variable(): "true"}
        pipeline.call(inner.text(_returning(items)), list(items), "OPTIONAL CALL")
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
    pipeline.settle(x for c in conditions for x in inspected(c) if x not in node.columns)
    if not pipeline.clauses:
        writing(pipeline)
        pipeline.mark_cut(Estimator(node).rows(node))
        return
    writing(inner := Pipeline(pipeline.statement, pipeline))
    values = {column: inner.values[column] for column in node.columns}
    used = {x for value in values.values() for x in OWN_VARIABLE.findall(value.cypher)}
    used.update(str(value.origin.variable) for value in values.values() if value.origin)
    items = {x: x for x in inner.variables if x in used} or {pipeline.statement.variable(): "true"}
    pipeline.call(inner.text(_returning(items)), list(items))
    pipeline.values |= values


def _group(pipeline: Pipeline, node: n.Group, conditions: Sequence[Scalar]) -> None:
    outer = dict(pipeline.values)
    counts_rows = any(
        not x.distinct and x.function in ("COUNT", "SUM", "AVG") for x in node.aggregates.values()
    )
    is_alone = not (pipeline.clauses or pipeline.imported or conditions or pipeline.statement.choosy)
    with pipeline.eagerly():
        if early := is_alone and counted_early(node):
            detour, node = early
            _take(pipeline, detour)
        else:
            write(pipeline, node.input, in_terms_of(conditions, node.keys))
    pipeline.settle(node.input.columns if counts_rows else (x for y in node.scalars for x in inspected(y)))
    items: dict[str, str] = {}
    made = {column: _group_key(pipeline, scalar, items) for column, scalar in node.keys.items()}
    if node.keys and not items:
        items[pipeline.statement.variable()] = "true"
    for column, aggregate in node.aggregates.items():
        value = aggregate_of(pipeline.scope, aggregate)
        items[variable := pipeline.statement.variable()] = value.cypher
        made[column] = replace(value, cypher=variable)
    items = items or {pipeline.statement.variable(): "count(*)"}
    pipeline.add(f"WITH {'DISTINCT ' * (bool(node.keys) and not node.aggregates)}{_listed(items)}")
    pipeline.seal()
    pipeline.variables, pipeline.values = list(items), outer
    for column, value in made.items():
        pipeline.define(column, value)


def _group_key(pipeline: Pipeline, scalar: Scalar, items: dict[str, str]) -> Value:
    """Adds to what is grouped by, and returns the scalar's value after the grouping."""

    def named(cypher: str, letter: str) -> str:
        known = (name for name, other in items.items() if other == cypher)
        name = next(known, cypher if cypher in pipeline.variables else pipeline.statement.variable(letter))
        items[name] = cypher
        return name

    value = pipeline.values[scalar] if isinstance(scalar, Column) else None
    if not (value and value.origin and is_key(value.origin)):
        return group_key(pipeline.scope, scalar, lambda cypher: named(cypher, "v"))
    # Grouping by the element itself lets a later MATCH start from it.
    variable, name = str(value.origin.variable), value.origin.name
    if variable not in pipeline.imported:
        variable = named(unless_null(value, variable), "n")
    is_sought = t.FLOAT in value.types or t.INTEGER in value.types
    read = f"elementId({variable})" if name is None else property_of(variable, name, is_sought=is_sought)
    return replace(value, cypher=read, origin=value.origin._replace(variable=variable))


def _slice(pipeline: Pipeline, node: n.Slice) -> None:
    with pipeline.eagerly(bool(node.order)):
        write(pipeline, node.input)
    pipeline.settle(column for scalar in node.scalars for column in inspected(scalar))
    order = order_by(pipeline.scope, node.order)

    def count(word: str, fixed: Fixed | None) -> str:
        return f" {word} {pipeline.scope.value(fixed).cypher}" if fixed else ""

    if node.limit or node.offset:
        lists = [x for x in node.columns if pipeline.values[x].pending]
        if lists and node.limit:
            # Each row gives at least one, so only the first need their lists unwound.
            limit = count("LIMIT", end_of(node.offset, node.limit))
            pipeline.add(f"WITH {pipeline.everything}{order}{limit}")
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
        write(inner, arm.input, in_terms_of(conditions, dict(zip(node.header, arm.values, strict=True))))
        uses = Counter(column for value in arm.values for column in inspected(value))
        handed_on = (x for x in arm.values if isinstance(x, Column) and uses[x] == 1)
        lazy = {x for x in handed_on if not (pipeline.is_eager or inner.values[x].reading)}
        inner.settle(arm.input.columns - lazy)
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
    variables = [pipeline.statement.variable() for _ in node.header or [None]]
    bodies = []
    for inner, values in written:
        cyphers = [value.cypher for value in values] or ["true"]
        bodies.append(inner.text(_returning(dict(zip(variables, cyphers, strict=True)))))
    pipeline.call("\nUNION ALL\n".join(bodies), variables)
    for place, column in enumerate(node.header):
        pipeline.values[column] = either(variables[place], [values[place] for _, values in written])
    if is_first:
        pipeline.mark_cut(Estimator(node).rows(node))

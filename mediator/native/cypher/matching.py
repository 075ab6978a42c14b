"""A scan as a MATCH, or as a view's subquery."""

from collections.abc import Sequence
from dataclasses import replace
from textwrap import indent

from mediator.native.cypher import stored as t
from mediator.native.cypher.ordering import index_for, known_elements, places_of, present_places
from mediator.native.cypher.patterns import quote
from mediator.native.cypher.pipeline import Pipeline, inspected
from mediator.native.cypher.statement import Cause
from mediator.native.cypher.tables import PatternTable, Place, ViewTable
from mediator.native.cypher.values import Origin, Value
from mediator.native.query import UnsupportedError
from mediator.plan import scalars as s
from mediator.plan.nodes import Scan
from mediator.plan.scalars import Column, Scalar


def subquery(opening: str, body: str) -> str:
    return f"{opening} {{\n{indent(body, '  ')}\n}}"


def origins_in(pipeline: Pipeline) -> dict[Column, Origin]:
    return {column: value.origin for column, value in pipeline.values.items() if value.origin}


def match(pipeline: Pipeline, scan: Scan, conditions: Sequence[Scalar]) -> None:
    if not scan.columns.isdisjoint(pipeline.values):
        raise UnsupportedError
    pipeline.settle(x for c in conditions for x in inspected(c) if x not in scan.columns)
    if isinstance(scan.table, ViewTable):
        _call(pipeline, scan, scan.table)
        pipeline.where(conditions)
    else:
        assert isinstance(scan.table, PatternTable)
        _match(pipeline, scan, scan.table, conditions)


def _call(pipeline: Pipeline, scan: Scan, table: ViewTable) -> None:
    items = []
    for column in scan.reads:
        assert column.field
        # A map hides the column's type from the compiler, which would refuse the forms for other types.
        held = f"{{v: {column.field.name}}}.v"
        cleaned = f"CASE WHEN {held} IS :: LIST<ANY>! THEN [x IN {held} WHERE x IS NOT NULL] ELSE {held} END"
        items.append(f"{cleaned} AS {(variable := pipeline.declare())}")
        stored = table.properties[column.field.name]
        pipeline.values[column] = Value(variable, t.SCALARS, pending=True, stored=stored)
    returned = ", ".join(items) or f"true AS {pipeline.declare()}"
    pipeline.add(
        subquery("CALL ()", f"CALL () {{\n{pipeline.statement.verbatim(table.query)}\n}}\nRETURN {returned}")
    )


def _match(pipeline: Pipeline, scan: Scan, table: PatternTable, conditions: Sequence[Scalar]) -> None:
    pattern, outer = table.pattern, origins_in(pipeline)
    known = known_elements(scan, conditions, outer)
    variables = [
        str(known[place]) if place in known else pipeline.declare("n" if element.is_node else "r")
        for place, element in enumerate(pattern.elements)
    ]
    labelled = (
        x for x in outer.values() if x.variable == variables[0] and set(x.kinds) >= set(table.kinds[0])
    )
    if len(variables) > 1 or not any(labelled):
        pipeline.add(f"MATCH {pattern.written(variables)}")
    if pattern.predicate:
        pipeline.require(f"({pipeline.statement.verbatim(pattern.condition(variables))})")
    read = {value.origin[::2]: value for value in pipeline.values.values() if value.origin}
    places, present = places_of(scan), present_places(scan, conditions)
    unchecked = []
    for column in scan.reads:
        if (place := places.get(column)) is None:
            ids = " + ' ' + ".join(f"elementId({variables[at]})" for at in pattern.identity)
            value = Value(f"({ids})", t.STRINGS, present=True)
        elif not (value := read.get((variables[place.element], place.name))):  # type: ignore[assignment]
            value = _read(pipeline, table, place, variables[place.element], present)
            unchecked += [column] if value.pending and value.origin else []
        pipeline.values[column] = value
    later = [c for c in conditions if not set(inspected(c)).isdisjoint(unchecked)]
    first = [c for c in conditions if c not in later and not _needs_clause(pipeline, c)]
    # An empty list in a key is an error too, so that presence is only tested for null.
    for column in unchecked:
        if places[column] in present:
            pipeline.require(f"{pipeline.values[column].cypher} IS NOT NULL")
            pipeline.values[column] = replace(pipeline.values[column], present=True)
    pipeline.where(first)
    for column in unchecked:
        pipeline.values[column] = _single(pipeline, table, places[column], pipeline.values[column])
    pipeline.where(c for c in conditions if c not in first)


def _needs_clause(pipeline: Pipeline, condition: Scalar) -> bool:
    tested = s.args_of(condition, "bound")
    values = (pipeline.values[x] for x in (condition.columns if not tested else inspected(condition)))
    return any(value.pending and not value.index for value in values)


def _read(
    pipeline: Pipeline, table: PatternTable, place: Place, variable: str, present: Sequence[Place]
) -> Value:
    origin = Origin(variable, table.kinds[place.element], place.name) if table.is_single(place) else None
    if place.name is None:
        return Value(f"elementId({variable})", t.STRINGS, present=True, origin=origin)
    index = index_for(table, place, present)
    for name in index.properties[1:] if index else ():
        pipeline.require(f"{variable}.{quote(name)} IS NOT NULL")
    cypher = f"{variable}.{quote(place.name)}"
    value = Value(cypher, t.SCALARS, pending=True, stored=table.stored(place), index=index, origin=origin)
    return pipeline.indexed(value) if origin and index else value


def _single(pipeline: Pipeline, table: PatternTable, place: Place, value: Value) -> Value:
    """A key's property that no index vouches for."""
    for kind in table.kinds[place.element]:
        if types := kind.fixed_types.get(place.name or ""):
            hoped = pipeline.hoped(value)
            if not (hoped and hoped < types):
                return pipeline.checked(value, types, Cause.TYPE_IN_KEY)
    if hoped := pipeline.hoped(value):
        return pipeline.checked(value, hoped, Cause.UNSAMPLED_TYPE)
    return pipeline.checked(value, t.SCALARS, Cause.LIST_IN_KEY)

"""A scan as a MATCH, or as a view's subquery."""

from collections.abc import Sequence
from dataclasses import replace

from mediator.native.cypher import stored as t
from mediator.native.cypher.access import index_for, known_elements, places_of, present_places
from mediator.native.cypher.patterns import quote
from mediator.native.cypher.pipeline import Pipeline, inspected, subquery
from mediator.native.cypher.statement import Cause
from mediator.native.cypher.tables import Index, PatternTable, Place, ViewTable, reading_of
from mediator.native.cypher.values import Origin, Value, property_of
from mediator.native.query import UnsupportedError
from mediator.plan import scalars as s
from mediator.plan.nodes import Scan
from mediator.plan.parameters import Const, Param
from mediator.plan.scalars import Column, Scalar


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
        held = f"{{v: {column.field.native}}}.v"
        cleaned = f"CASE WHEN {held} IS :: LIST<ANY>! THEN [x IN {held} WHERE x IS NOT NULL] ELSE {held} END"
        items.append(f"{cleaned} AS {(variable := pipeline.declare())}")
        stored = table.properties[column.field.native]
        pipeline.values[column] = Value(
            variable, t.SCALARS, pending=True, stored=stored, reading=reading_of(column)
        )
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
        elif (variables[place.element], place.name) in read:
            value = read[variables[place.element], place.name]
        else:
            value = _read(pipeline, table, place, variables[place.element], present)
            unchecked += [column] if value.pending and value.origin else []
        reading = reading_of(column)
        pipeline.values[column] = replace(value, reading=reading, origin=None) if reading else value
    for column in [*unchecked] * 2:  # a key's third property waits for its second
        if column in unchecked and (part := _part_of_index(pipeline, scan, column, conditions)):
            pipeline.values[column] = pipeline.indexed(replace(pipeline.values[column], index=part))
            unchecked.remove(column)
    later = [c for c in conditions if not set(inspected(c)).isdisjoint(unchecked)]
    # Each property is a read from the store, so a filter goes before tests that nearly all rows pass.
    if any(map(pipeline.clauses_for, conditions)):
        later += (c for c in conditions if pipeline.is_presence(c))
    first = [c for c in conditions if c not in later and not pipeline.clauses_for(c)]
    # An empty list in a key is an error too, so that presence is only tested for null.
    for column in unchecked:
        if places[column] in present:
            pipeline.require(f"{pipeline.values[column].bare} IS NOT NULL")
            pipeline.values[column] = replace(pipeline.values[column], present=True)
    pipeline.where(first)
    for column in unchecked:
        if pipeline.values[column].pending:
            pipeline.check(column, *_key_check(pipeline, table, places[column], pipeline.values[column]))
    pipeline.where(c for c in conditions if c not in first)


def _read(
    pipeline: Pipeline, table: PatternTable, place: Place, variable: str, present: Sequence[Place]
) -> Value:
    origin = Origin(variable, table.kinds[place.element], place.name) if table.is_single(place) else None
    if place.name is None:
        return Value(f"elementId({variable})", t.STRINGS, present=True, origin=origin)
    index = index_for(table, place, present)
    for name in index.properties[1:] if index else ():
        pipeline.require(f"{variable}.{quote(name)} IS NOT NULL")
    held = [x.types for x in table.indexes(place)]
    held += (kind.fixed_types.get(place.name, t.STRINGS) for kind in table.kinds[place.element])
    is_sought = bool(table.pattern.predicate) or any(t.FLOAT in types for types in held)
    cypher = property_of(variable, place.name, is_sought=is_sought)
    value = Value(cypher, t.SCALARS, pending=True, stored=table.stored(place), index=index, origin=origin)
    return pipeline.indexed(value) if origin and index else value


def _part_of_index(
    pipeline: Pipeline, scan: Scan, column: Column, conditions: Sequence[Scalar]
) -> Index | None:
    """Where a composite key is looked up whole, the entries under its first properties vouch for the next."""
    assert isinstance(scan.table, PatternTable)
    places = places_of(scan)
    element, name = places[column]
    fixed = {
        places[x].name: (pipeline.values[x], x.type, y)
        for x, y in filter(None, (s.args_of(c, "same") for c in conditions))
        if isinstance(x, Column) and isinstance(y, Const | Param)
        if x in places and places[x].element == element and not reading_of(x)
    }
    for kind in scan.table.kinds[element] if pipeline.statement.manner.by_value else ():
        for index in kind.indexes:
            if (
                name in kind.fixed_types
                and name in index.properties[1:]
                and fixed.keys() >= {*index.properties}
            ):
                earlier = {x: fixed[x] for x in index.properties[: index.properties.index(name)]}
                if all(value.index and value.types != t.SCALARS for value, _, _ in earlier.values()):
                    bind = pipeline.statement.bind
                    within = tuple(
                        (x, bind(y, t.holder, type, v.types)) for x, (v, type, y) in earlier.items()
                    )
                    later = index.properties[len(earlier) :]
                    return Index(index.element, later, kind.fixed_types[name], False, within)
    return None


def _key_check(pipeline: Pipeline, table: PatternTable, place: Place, value: Value) -> tuple[t.Types, Cause]:
    """For a key's property that no index vouches for."""
    fixed = (kind.fixed_types.get(place.name or "") for kind in table.kinds[place.element])
    types = next(filter(None, fixed), t.SCALARS)
    if (hoped := pipeline.statement.hoped(value.stored)) and hoped < types:
        return hoped, Cause.UNSAMPLED_TYPE
    return types, Cause.LIST_IN_KEY if types == t.SCALARS else Cause.TYPE_IN_KEY

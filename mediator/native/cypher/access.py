"""How the server reaches a node's rows: from a known element, by an index, or by reading them all."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from mediator.native.cypher.tables import Index, PatternTable, Place, reading_of
from mediator.native.cypher.values import Origin
from mediator.plan import nodes as n
from mediator.plan import scalars as s
from mediator.plan.equality import equal
from mediator.plan.parameters import Param
from mediator.plan.scalars import Column, Op, Scalar
from mediator.plan.uniqueness import Equalities

_USUAL_KEYS = 25
_SEEK, _SUBQUERY = 2.0, 4.0
"""Costs, in rows read."""
_SHARE_IN_RANGE = 0.3


Origins = Mapping[Column, Origin]


class Access(NamedTuple):
    """What reading a node costs, for each row before it."""

    rows: float
    is_sought: bool
    """Whether an index or a known element leads to its rows."""
    overhead: float = 0.0


def bare(scalar: Scalar) -> Scalar:
    return (s.args_of(scalar, "text") or (scalar,))[0]


def _compared(scalar: Scalar) -> Scalar:
    """Without the datatype that a mapping gives it."""
    return bare((s.args_of(scalar, "pack") or (scalar,))[-1])


def unhinted(conditions: Iterable[Scalar]) -> Iterator[Scalar]:
    for condition in conditions:
        yield from s.conjuncts((s.args_of(condition, "hint") or (condition,))[0])


def places_of(scan: n.Scan) -> dict[Column, Place]:
    places = scan.table.places if isinstance(scan.table, PatternTable) else {}
    return {x: places[x.field.native] for x in scan.reads if x.field and x.field.native in places}


def index_for(table: PatternTable, place: Place, present: Iterable[Place]) -> Index | None:
    """A composite index holds only the elements that have all of its properties."""
    names = {other.name for other in present if other.element == place.element}
    return next((index for index in table.indexes(place) if names.issuperset(index.properties[1:])), None)


def present_places(scan: n.Scan, conditions: Iterable[Scalar]) -> list[Place]:
    present = s.present(c for c in conditions if not s.args_of(c, "hint"))
    return [place for column, place in places_of(scan).items() if column in present]


def is_key(origin: Origin) -> bool:
    """Whether the value alone tells which element the variable holds."""
    return origin.name is None or any({origin.name} in kind.keys for kind in origin.kinds)


def origins_of(node: n.Node) -> dict[Column, Origin]:
    """As the pipeline will know them."""
    match node:
        case n.Scan(PatternTable() as table):
            return {
                column: Origin((node, place.element), table.kinds[place.element], place.name)
                for column, place in places_of(node).items()
                if table.is_single(place) and not reading_of(column)
            }
        case n.Group():
            below = origins_of(node.input)
            found = {x: below.get(key) for x, key in node.keys.items() if isinstance(key, Column)}
            return {column: origin for column, origin in found.items() if origin and is_key(origin)}
        case n.Extend():
            below = origins_of(node.input)
            return below | {
                x: below[y] for x, y in node.computed.items() if isinstance(y, Column) and y in below
            }
        case n.Binary():
            return origins_of(node.left)
    return {column: origin for child in node.passed for column, origin in origins_of(child).items()}


def known_elements(scan: n.Scan, conditions: Iterable[Scalar], outer: Origins) -> dict[int, object]:
    """The variable that already holds each element of the scan that a key of it ties to one."""
    places = places_of(scan)
    tied: dict[tuple[int, object], tuple[Origin, set[str | None]]] = {}
    for pair in (tuple(map(bare, s.args_of(c, "same"))) for c in unhinted(conditions)):
        for ours, theirs in (pair, pair[::-1]) if pair else ():
            place = places.get(ours) if isinstance(ours, Column) else None
            origin = outer.get(theirs) if isinstance(theirs, Column) else None
            if place and origin and origin.name == place.name and not reading_of(ours):
                tied.setdefault((place.element, origin.variable), (origin, set()))[1].add(origin.name)
    found = {}
    for (element, variable), (origin, names) in tied.items():
        assert isinstance(scan.table, PatternTable)
        kinds = scan.table.kinds[element]
        keys = (key for kind in kinds if kind in origin.kinds for key in kind.keys)
        if kinds[0].element.is_node == origin.kinds[0].element.is_node and (
            None in names or any(key <= names for key in keys)
        ):
            found[element] = variable
    return found


def _scan_access(scan: n.Scan, conditions: Sequence[Scalar], outer: Origins, hinted: bool) -> Access:
    table = scan.table
    if not isinstance(table, PatternTable):
        return Access(table.rows, False, _SUBQUERY)
    if known := known_elements(scan, conditions, outer):
        return Access(min(table.rows / max(1.0, min(x.count for x in table.kinds[at])) for at in known), True)
    places, present = places_of(scan), present_places(scan, conditions)
    best = Access(table.rows, False)
    for condition in unhinted(conditions) if hinted else conditions:
        strip = bare if s.args_of(condition, "same") else _compared
        arguments = tuple(map(strip, condition.args)) if isinstance(condition, Op) else ()
        for column, other in (arguments, arguments[::-1]) if len(arguments) == 2 else ():
            if not isinstance(column, Column) or column not in places or other.columns & scan.columns:
                continue
            assert isinstance(condition, Op) and column.field
            if reading_of(column) and condition.name in ("same", "one_of"):
                continue
            index = index_for(table, places[column], present)
            if places[column].name is not None and not (index and (index.is_joinable or not other.columns)):
                continue
            # Where the other side has more values, most of them find nothing.
            each = table.rows / max(
                1.0, *(x.field.distinct or 1.0 for x in (column, *other.columns) if x.field)
            )
            found = None
            if condition.name == "same" or (condition.name == "=" and not other.columns):
                found = Access(each, True, _SEEK)
            elif condition.name in ("one_of", "IN"):
                found = Access(min(table.rows, each * _USUAL_KEYS), True, _SEEK)
            elif condition.name in ("<", "<=", "STRSTARTS") and not other.columns:
                found = Access(table.rows * _SHARE_IN_RANGE, False, _SEEK)
            if found and (not found.is_sought, found.rows) < (not best.is_sought, best.rows):
                best = found
    return best


def within(conditions: Iterable[Scalar], node: n.Node, part: n.Node) -> list[Scalar]:
    """Those that need no column of the node but the part's."""
    others = node.columns - part.columns
    return [condition for condition in conditions if condition.columns.isdisjoint(others)]


def in_terms_of(conditions: Iterable[Scalar], values: Mapping[Column, Scalar]) -> list[Scalar]:
    found: list[Scalar] = []
    for condition in (x for whole in conditions for x in s.conjuncts(s.substitute(whole, values))):
        pair = s.args_of(condition, "same")
        # Two texts of one template are equal where their columns are.
        is_template = pair and all(s.args_of(x, "concat") and _is_settled(x) for x in pair)
        found += s.conjuncts(equal(*pair)) if is_template else [condition]
    return found


def _is_settled(scalar: Scalar) -> bool:
    """Whether it has no parameter, at which `equal` would want to look."""
    return all(map(_is_settled, scalar.args)) if isinstance(scalar, Op) else not isinstance(scalar, Param)


def on_keys(conditions: Iterable[Scalar], group: n.Group) -> list[Scalar]:
    """Those that can be applied before grouping."""
    return [c for c in conditions if c.columns & group.keys.keys() and c.columns.isdisjoint(group.aggregates)]


def with_implied(conditions: Sequence[Scalar]) -> list[Scalar]:
    """Adds the equalities of columns that follow from those given, since any may be the way in."""
    equalities = Equalities(conditions)
    given = {frozenset(pair) for c in conditions if (pair := s.args_of(c, "same"))}
    classes = {id(members := equalities.members(x)): members for pair in given for x in pair}
    pairs = (
        pair
        for members in classes.values()
        for pair in combinations([x for x in members if isinstance(x, Column)], 2)
    )
    implied = sorted(
        (pair for pair in pairs if frozenset(pair) not in given), key=lambda x: [y.serial for y in x]
    )
    return [*conditions, *(s.same(*pair) for pair in implied)]


def access(node: n.Node, conditions: Sequence[Scalar], outer: Origins, *, hinted: bool = True) -> Access:
    """The conditions are over the node's columns and those of the rows before it."""
    match node:
        case n.Scan():
            return _scan_access(node, conditions, outer, hinted)
        case n.Filter() | n.Join():
            parts, own = n.flatten(node)
            every = with_implied([*own, *conditions])
            found = (access(part, within(every, node, part), outer, hinted=hinted) for part in parts)
            return min(found, key=lambda x: (not x.is_sought, x.rows), default=Access(1.0, True))
        case n.Binary():
            return access(node.left, within(conditions, node, node.left), outer, hinted=hinted)
        case n.Extend():
            return access(node.input, in_terms_of(conditions, node.computed), outer, hinted=hinted)
        case n.Union():
            moved = ((x.input, dict(zip(node.header, x.values, strict=True))) for x in node.arms)
            arms = [
                access(child, in_terms_of(conditions, values), outer, hinted=hinted)
                for child, values in moved
            ]
            overhead = sum(arm.overhead + _SUBQUERY for arm in arms)
            return Access(sum(arm.rows for arm in arms), all(arm.is_sought for arm in arms), overhead)
        case n.Group():
            below = in_terms_of(on_keys(conditions, node), node.keys)
            inner = access(node.input, below, outer, hinted=hinted)
        case n.Slice():
            inner = access(node.input, [], {}, hinted=hinted)
        case _:
            return Access(1.0, True)
    return inner._replace(overhead=inner.overhead + _SUBQUERY)

"""Triples maps, as every reader gives them, and their expansion into rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import prod
from pathlib import Path

from mediator.errors import suggest
from mediator.mapping.files import Place
from mediator.mapping.model import Condition, LogicalTable, Parent, Rule, TermSource
from mediator.mapping.term_maps import for_table
from mediator.terms.term import iri

MAX_RULES = 500_000
DEFAULT_GRAPHS = (iri("http://www.w3.org/ns/r2rml#defaultGraph"), iri("http://w3id.org/rml/defaultGraph"))


@dataclass(frozen=True, slots=True)
class Link:
    """An object that is the subject of another triples map."""

    names: tuple[str, ...]
    """The names to look the parent up by, best first."""
    on: tuple[tuple[TermSource, TermSource], ...] = ()
    parent_conditions: tuple[Condition, ...] = ()
    joins: bool = False
    """Whether a join is stated. If not, parent and child are the same row."""
    may_cross: bool = False
    """Whether different tables with no join give their product, or an error."""


@dataclass(frozen=True, slots=True)
class Statement:
    predicates: Sequence[TermSource]
    object: TermSource | Link
    graphs: Sequence[TermSource]
    place: Place
    conditions: tuple[Condition, ...] = ()
    inverse: bool = False
    """Whether subject and object change places."""


@dataclass(slots=True)
class TriplesMap:
    source: str
    path: Path
    names: tuple[str, ...]
    tables: Sequence[LogicalTable]
    subjects: Sequence[TermSource]
    conditions: tuple[Condition, ...] = ()
    statements: list[Statement] = field(default_factory=list)


def expand(maps: Sequence[TriplesMap]) -> list[Rule]:
    """The distinct rules, in the order of the files."""
    by_name: dict[str, list[TriplesMap]] = defaultdict(list)
    for each in maps:
        for name in each.names:
            by_name[name].append(each)
    rules: list[Rule] = []
    for child in maps:
        for statement in child.statements:
            graphs = [None if graph in DEFAULT_GRAPHS else graph for graph in statement.graphs] or [None]
            factors: list[Sequence[object]] = [child.tables, child.subjects, statement.predicates, graphs]
            parent = None
            if isinstance(statement.object, Link):
                parent = _find_parent(statement.object, child, by_name, statement.place)
                factors += [parent.tables, parent.subjects]
            if len(rules) + prod(map(len, factors)) > MAX_RULES:
                raise statement.place.error(f"the mappings make more than {MAX_RULES:,} rules")
            rules += _rules(child, statement, graphs, parent)
    return list(dict.fromkeys(rules))


def _find_parent(
    link: Link, child: TriplesMap, by_name: dict[str, list[TriplesMap]], place: Place
) -> TriplesMap:
    """The nearest triples map of that name: in the same file, else the same source, else anywhere."""
    for name in link.names:
        anywhere = by_name.get(name, [])
        in_source = [each for each in anywhere if each.source == child.source]
        found = [each for each in in_source if each.path == child.path] or in_source or anywhere
        if len(found) > 1:
            where = " and ".join(f"{each.path} (source '{each.source}')" for each in found)
            raise place.error(f"the parent '{link.names[0]}' is ambiguous: it is defined in {where}")
        if found:
            return found[0]
    name = link.names[-1]
    raise place.error(f"the parent '{name}' is not a triples map in any listed file{suggest(name, by_name)}")


def _subjects(triples_map: TriplesMap) -> list[tuple[LogicalTable, TermSource]]:
    return [
        (table, for_table(each, table)) for table, each in product(triples_map.tables, triples_map.subjects)
    ]


def _rules(
    child: TriplesMap, statement: Statement, graphs: list[TermSource | None], parent: TriplesMap | None
) -> Iterator[Rule]:
    origin = str(statement.place)
    for table, subject in _subjects(child):
        for value, join, inherited in _objects(table, statement, parent):
            conditions = child.conditions + statement.conditions + inherited
            for predicate, graph in product(statement.predicates, graphs):
                if not statement.inverse:
                    yield Rule(table, subject, predicate, value, graph, join, conditions, origin)
                elif join is None:
                    yield Rule(table, value, predicate, subject, graph, None, conditions, origin)
                else:
                    back = Parent(table, tuple((right, left) for left, right in join.on), conditions)
                    yield Rule(join.table, value, predicate, subject, graph, back, join.conditions, origin)


def _objects(
    table: LogicalTable, statement: Statement, parent: TriplesMap | None
) -> Iterator[tuple[TermSource, Parent | None, tuple[Condition, ...]]]:
    """Each object, with its join and the conditions that it adds to the child's row."""
    link = statement.object
    if not isinstance(link, Link):
        yield for_table(link, table), None, ()
        return
    assert parent is not None
    for parent_table, subject in _subjects(parent):
        if not link.joins and parent_table == table:
            yield subject, None, parent.conditions
        elif link.joins or link.may_cross:
            yield subject, Parent(parent_table, link.on, parent.conditions + link.parent_conditions), ()
        else:
            raise statement.place.error(
                "the parent reads another logical table, so a join condition is needed"
            )

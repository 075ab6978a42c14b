"""What each rule says of a family: the things that one IRI template names."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from mediator.execute.outline.model import Template
from mediator.mapping.model import LogicalTable, Rule, TermSource
from mediator.plan.equality import determined_by
from mediator.plan.nodes import Scan, flatten
from mediator.plan.recipes import Recipe
from mediator.plan.scalars import Scalar
from mediator.plan.unfold.aliases import canonicalise
from mediator.plan.unfold.graph import VirtualGraph
from mediator.plan.unfold.mapped import Quads, instantiate
from mediator.plan.uniqueness import is_unique
from mediator.terms.term import BLANK, IRI, Term
from mediator.terms.vocabulary import RDF_TYPE


class Rows(NamedTuple):
    """Two rules with the same are taken to apply to the same rows."""

    conditions: int
    table: LogicalTable


class Membership(NamedTuple):
    family: Hashable
    cls: str
    table: LogicalTable
    size: float
    rows: Rows | None = None


class Statement(NamedTuple):
    family: Hashable
    property: str
    target: Hashable | None
    """The family of its values, unless they are literals."""
    kind: str
    table: LogicalTable
    size: float
    rows: Rows | None = None
    many: bool | None = None
    """None where there is no key to tell."""
    unique: bool = False
    indexed: bool = False


def is_fixed(rule: Rule) -> bool:
    """Whether the rule names its property and class, so that the data need not be read."""
    return isinstance(rule.predicate, Term) and (
        rule.predicate.text != RDF_TYPE or isinstance(rule.object, Term)
    )


def facts_of(rule: Rule, graph: VirtualGraph) -> Iterator[Membership | Statement]:
    assert isinstance(rule.predicate, Term)
    quads = instantiate(rule, graph.schema)
    tables = [node.table for node in quads.node.walk() if isinstance(node, Scan)]
    own = graph.schema.tables[rule.table]
    size = tables[0].rows if rule.parent else max((table.rows for table in tables), default=0)
    rows = Rows(len(flatten(quads.node)[1]), rule.table)
    # Views of one table describe the same things.
    base = (
        LogicalTable(rule.table.source, tables[0].name)
        if tables and (own.opened or rule.table.name)
        else rule.table
    )
    for named in canonicalise(quads, graph):
        family = _family(named.subject, rule.table, rule.subject)
        if rule.predicate.text == RDF_TYPE and isinstance(rule.object, Term):
            yield Membership(family, rule.object.text, base, size, rows)
            continue
        value = named.object
        target = _family(value, rule.parent.table if rule.parent else rule.table, rule.object)
        yield Statement(
            family,
            rule.predicate.text,
            target if value.kind in (IRI, BLANK) else None,
            "" if value.general else value.kind,
            base,
            size,
            rows,
            _is_many(quads, all(table.keys for table in tables)),
            is_unique(quads.node, _told_by(quads.object)),
            any(column.field and column.field.indexed for column in quads.object.value.columns),
        )


def _family(recipe: Recipe, table: LogicalTable, source: TermSource) -> Hashable:
    """IRIs that are whole values of a column look like any others, so they go by their column."""
    constants = tuple(piece if isinstance(piece, str) else "" for piece in recipe.skeleton)
    return Template(recipe.kind, constants) if any(constants) else (table, source)


def _told_by(recipe: Recipe) -> set[Scalar]:
    return {scalar for part in recipe.parts for scalar in determined_by(part)}


def _is_many(quads: Quads, keyed: bool) -> bool | None:
    if any(column.field and column.field.many for column in quads.object.value.columns):
        return True
    return not is_unique(quads.node, _told_by(quads.subject)) if keyed else None

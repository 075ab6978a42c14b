"""A rule of the mappings becomes scans, conditions and four recipes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from mediator.config import KeyTransform
from mediator.errors import MappingError
from mediator.mapping.model import (
    Among,
    Condition,
    LogicalTable,
    Reference,
    Rule,
    Shared,
    Template,
    TermMap,
    TermSource,
)
from mediator.plan import conversions, skeletons
from mediator.plan import scalars as s
from mediator.plan.catalogue import Table, ViewField
from mediator.plan.constants import Constants
from mediator.plan.equality import equal
from mediator.plan.expressions.compiler import Compiler
from mediator.plan.nodes import Exists, Node, Scan, conjoin, is_empty, select
from mediator.plan.parameters import Const
from mediator.plan.recipes import ANY, ANY_LITERAL, Binding, Recipe, among, constant, same_term, single
from mediator.plan.scalars import Column, Op, Scalar
from mediator.sparql.algebra import Basic, Call, Expression, Query, Select, Variable
from mediator.terms import vocabulary as xsd
from mediator.terms.term import BLANK, IRI, Term
from mediator.terms.types import BOOL, DATE, DOUBLE, INSTANT, INT, NUMERIC, TERM, TEXT, TIMESTAMP

# Where a value's own lexical form would be ill-formed for the datatype that the mapping gives it.
_CONVERSIONS = {
    (TIMESTAMP, xsd.DATE): ("day_of", DATE),
    (DATE, xsd.DATE_TIME): ("midnight", TIMESTAMP),
    (DOUBLE, xsd.DECIMAL): ("shortest_decimal", NUMERIC),
    **{(DOUBLE, kind): ("shortest_decimal", NUMERIC) for kind in xsd.INTEGER_RANGES},
}


@dataclass(frozen=True)
class Schema:
    """The catalogues of the tables that rules read, and the settings that say how to read them."""

    tables: Mapping[LogicalTable, Table]
    transforms: Mapping[tuple[Table, str], KeyTransform] = field(default_factory=dict)
    zones: Mapping[str, str] = field(default_factory=dict)
    """By source."""


class Quads(NamedTuple):
    """A quad for each row of a node."""

    node: Node
    subject: Recipe
    predicate: Recipe
    object: Recipe
    graph: Recipe | None


class _Row:
    """Reads one logical table."""

    def __init__(self, logical: LogicalTable, schema: Schema) -> None:
        self._schema = schema
        self._table = schema.tables[logical]
        self._view = self._table.opened
        self._tables = self._view.tables if self._view else (self._table,)
        self._reads: list[list[Column]] = [[] for _ in self._tables]
        self.conditions: list[Scalar] = []
        if self._view:
            self.conditions += (s.same(self._column(a), self._column(b)) for a, b in self._view.equal)
            self.conditions += (s.bound(self._column(x)) for x in self._view.present if x.field.nullable)
            self.conditions += map(self._column, self._view.true)

    @property
    def scans(self) -> list[Scan]:
        return [Scan(table, tuple(reads)) for table, reads in zip(self._tables, self._reads, strict=True)]

    def _column(self, place: ViewField) -> Column:
        reads = self._reads[place.table]
        if place.field.many or not (found := [column for column in reads if column.field == place.field]):
            reads.append(Column(place.field.type, place.field))
            return reads[-1]
        return found[0]

    def _read(
        self, reference: Reference, as_text: bool, as_key: bool, datatype: str = ""
    ) -> tuple[Scalar, Scalar]:
        """A value, and the condition that there is one."""
        table = self._table
        found = (
            table.field_for(reference.name, datatype) if datatype else table.field(reference.name, as_text)
        )
        place = self._view.fields[found.name] if self._view else ViewField(0, found)
        value: Scalar = self._column(place)
        when = s.bound(value) if place.field.nullable else s.TRUE
        if place.field.valid:
            when = self._column(ViewField(place.table, place.field.valid))
        if as_text and value.type == TERM:
            value = s.text(value)
        if as_key and (key := self._schema.transforms.get((self._tables[place.table], place.field.name))):
            spelling = (Const(key.prefix, TEXT), Const(key.suffix, TEXT), Const(key.width, INT))
            value = Op("unwrap", (s.text(value), *spelling), INT)
            when = s.bound(value)
        return value, when

    def _zoned(self, value: Scalar) -> Scalar:
        zone = self._schema.zones.get(self._table.source)
        return (
            Op("in_zone", (value, Const(zone, TEXT)), INSTANT) if zone and value.type == TIMESTAMP else value
        )

    def value(
        self, source: TermSource, *, as_text: bool = True, as_key: bool = False
    ) -> tuple[Scalar, Scalar]:
        if isinstance(source, Term):
            return Const(source.text, TEXT), s.TRUE
        if isinstance(source.value, Reference):
            datatype = source.datatype.text if isinstance(source.datatype, Term) else ""
            return self._read(source.value, as_text, as_key, datatype)
        return self._fill(source.value, as_key)

    def _fill(self, template: Template, as_key: bool) -> tuple[Scalar, Scalar]:
        read = {
            x: self._read(x, True, as_key) for x in dict.fromkeys(template.parts) if isinstance(x, Reference)
        }
        wrap = _encode_all if template.ascii else s.encode if template.encoded else s.text
        parts = (Const(x, TEXT) if isinstance(x, str) else wrap(s.text(read[x][0])) for x in template.parts)
        return s.concat(*parts), s.and_(*(when for _, when in read.values()))

    def recipe(self, source: TermSource) -> Recipe:
        if isinstance(source, Term):
            return constant(source)
        if source.term_type in ("iri", "blank"):
            value, when = self.value(source, as_key=True)
            if source.term_type == "iri":
                return Recipe(IRI, _absolute(s.text(value), source.base), when)
            return Recipe(BLANK, value, when)
        natural = not (source.datatype or source.language)
        value, when = self.value(source, as_text=not natural)
        if natural:
            general = ANY if source.term_type == "any" else ANY_LITERAL
            return Recipe(general if value.type == TERM else value.type.datatype, self._zoned(value), when)
        return self._labelled(source, value).guarded(when)

    def _labelled(self, source: TermMap, value: Scalar) -> Recipe:
        if isinstance(source.language, Term):
            return Recipe("@" + source.language.text.lower(), value)
        if isinstance(source.datatype, Term):
            kind = source.datatype.text
            if kind == xsd.BOOLEAN and value.type != BOOL:
                digits = [
                    (equal(value, Const(x, TEXT)), Const(y, TEXT)) for x, y in (("1", "true"), ("0", "false"))
                ]
                return Recipe(kind, s.case(digits, s.text(value)))
            if conversion := _CONVERSIONS.get((value.type, kind)):
                value = Op(conversion[0], (value,), conversion[1])
                return Recipe(kind, value, s.bound(value) if value.type == NUMERIC else s.TRUE)
            return Recipe(kind, self._zoned(value) if kind.startswith(xsd.DATE_TIME) else value)
        label: Scalar
        if source.language:
            tag, when = self.value(source.language)
            label = s.concat(Const("@", TEXT), Op("tag", (s.text(tag),), TEXT))
        else:
            assert source.datatype
            datatype = self.recipe(source.datatype)
            label = s.text(datatype.value)
            when = s.and_(datatype.when, s.not_(Op("CONTAINS", (label, Const(" ", TEXT)), BOOL)))
        return Recipe(ANY_LITERAL, s.pack(label, s.text(value)), when)

    def require(self, conditions: tuple[Condition, ...]) -> None:
        bindings: dict[Variable, Binding] = {}

        def expression(part: Condition | TermSource) -> Expression:
            if isinstance(part, Condition):
                return Call(part.function, tuple(map(expression, part.arguments)))
            bindings[variable := Variable(f".{len(bindings)}")] = single(self.recipe(part))
            return variable

        for test in [expression(condition) for condition in conditions]:
            constants = Constants(Query("ASK", Select(Basic(()), ())))
            self.conditions.append(Compiler(bindings, constants).condition(test))


def _encode_all(text: Scalar) -> Scalar:
    return Op("ENCODE_FOR_URI", (text,), TEXT)


def _absolute(text: Scalar, base: str | None) -> Scalar:
    skeleton = skeletons.split(text)[0]
    if base is None or conversions.is_absolute(skeletons.prefix(skeleton)):
        return text
    if all(":" not in piece if isinstance(piece, str) else piece.safe for piece in skeleton):
        return s.concat(Const(base, TEXT), text)
    return Op("resolve", (text, Const(base, TEXT)), TEXT)


def instantiate(rule: Rule, schema: Schema) -> Quads:
    """The rule's quads, in columns of their own."""
    try:
        rows = [row := _Row(rule.table, schema)]
        row.require(rule.conditions)
        if rule.parent:
            rows.append(parent := _Row(rule.parent.table, schema))
            parent.require(rule.parent.conditions)
            for ours, theirs in rule.parent.on:
                (a, has_a), (b, has_b) = row.value(ours, as_key=True), parent.value(theirs, as_key=True)
                row.conditions += has_a, has_b, equal(a, b)
        terms = [row.recipe(rule.subject), row.recipe(rule.predicate), rows[-1].recipe(rule.object)]
        terms += [row.recipe(rule.graph)] if rule.graph else []
    except MappingError as error:
        raise MappingError(f"{rule.origin}: {error}") from None
    conditions = [*(c for row in rows for c in row.conditions), *(recipe.when for recipe in terms)]
    subject, predicate, object, *graph = (Recipe(recipe.kind, recipe.value) for recipe in terms)
    node = select([scan for row in rows for scan in row.scans], conditions)
    quads = Quads(node, subject, predicate, object, graph[0] if graph else None)
    for limit in rule.limits:
        quads = quads._replace(node=_limited(quads, limit, schema))
    return quads


def _limited(quads: Quads, limit: Among | Shared, schema: Schema) -> Node:
    term: Recipe = getattr(quads, limit.position)
    if isinstance(limit, Among):
        test = among(term, limit.iris)
        return conjoin([quads.node], [test if limit.wanted else s.not_(test)])
    other = instantiate(limit.rule, schema)
    test = same_term(term, getattr(other, limit.end))
    if limit.wanted:
        return conjoin([quads.node, other.node], [test])
    is_idle = test == s.FALSE or is_empty(other.node)
    return quads.node if is_idle else Exists(quads.node, other.node, s.conjuncts(test), "anti")

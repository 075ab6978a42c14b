"""A pipeline under construction, which fails rather than compute with a value that it was not written for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from mediator.native.mongodb import expressions
from mediator.native.mongodb.matching import Matcher, all_of, by_columns, has_value, hinted, presence
from mediator.native.mongodb.paths import Path
from mediator.native.mongodb.probes import Probe, always_there
from mediator.native.mongodb.scope import Scope, Value, every, failure
from mediator.native.mongodb.tables import Collection, Document, MongoTable, Place, Sample
from mediator.native.mongodb.values import KINDS, Reading, bson_types
from mediator.native.query import UnsupportedError
from mediator.plan import scalars as s
from mediator.plan.estimates import Estimator
from mediator.plan.nodes import Scan, select
from mediator.plan.scalars import Column, Scalar

_MANY_DOCUMENTS = 2000


def table_of(scan: Scan) -> MongoTable:
    assert isinstance(scan.table, MongoTable)
    return scan.table


def places_of(scan: Scan) -> dict[Column, Place]:
    return {x: table_of(scan).places[x.field.name] for x in scan.reads if x.field}


def matching(query: Any) -> list[Document]:
    return [] if query == {} else [{"$match": query}]


def scan_stages(scan: Scan, conditions: Sequence[Scalar], queries: Iterable[Any]) -> list[Document]:
    """The rows that meet the queries, and some of the hints. An index can serve only before the unwinding."""
    table, places = table_of(scan), places_of(scan)
    collated, hints = bool(table.collection.collation), hinted(conditions)
    stages = list(table.collection.stages)
    if table.iterator:
        stored = {x: place for x, place in places.items() if place.path.steps[0] not in table.positions}
        tests = (x for x in conditions if not s.args_of(x, "bound"))
        stages += matching(Matcher(stored, collated, loosely=True).match([*tests, *hints]).query)
        stages += table.unwinding + table.numbering({x.field.name for x in scan.reads if x.field})
    hints = [hint for hint in hints if not s.args_of(hint, "bound")]
    return stages + matching(all_of([Matcher(places, collated, loosely=True).match(hints).query, *queries]))


def documents_read(scan: Scan, conditions: Iterable[Scalar]) -> float:
    """An estimate, which only conditions on indexed fields lessen."""
    node = select([scan], (c for c in conditions if all(x.field and x.field.indexed for x in c.columns)))
    return Estimator(node).rows(node)


def is_always_there(column: Column, place: Place, collection: Collection) -> bool:
    """Whether an index is likely to show that, which spares a test of each document."""
    is_single = column.field is not None and not column.field.many
    return is_single and place.indexed and place.sample.present == 1 and not collection.stages


class Stream:
    def __init__(self, collection: Collection, names: Iterator[str]) -> None:
        self.collection = collection
        self.stages: list[Document] = []
        self.places: dict[Column, Place] = {}
        """A document stands for a row for each combination of the values in these."""
        self.present: set[Scalar] = set()
        self.probes: list[Probe] = []
        self.names = names
        """For the fields that the pipeline makes."""
        self.guarded: set[Column] = set()
        """Their kinds have been tested. A later `$match` tests them again, as the server may move it."""

    @classmethod
    def of(
        cls, scan: Scan, conditions: Sequence[Scalar], names: Iterator[str], start: Column | None
    ) -> "Stream":
        """`start` is the column by whose value a `$lookup` finds the documents."""
        stream, rest, decided = cls.narrowed(scan, conditions, names, start)
        stream.filter(rest, decided)
        return stream

    @classmethod
    def narrowed(
        cls, scan: Scan, conditions: Sequence[Scalar], names: Iterator[str], start: Column | None
    ) -> tuple["Stream", list[Scalar], list[Column]]:
        """With only a query. Also gives the arguments for the `filter` that must follow."""
        stream = cls(table_of(scan).collection, names)
        stream.places = places = places_of(scan)
        stream.present = {x for x in scan.reads if x.field and not x.field.nullable}
        matcher = Matcher(places, stream.collated)
        is_large = not start and documents_read(scan, conditions) > _MANY_DOCUMENTS
        queries, decided, rest = [], list[Column](), list[Scalar]()
        for group in by_columns(conditions):
            if (column := presence(group)) and column is start:
                continue
            if column and is_large and is_always_there(column, places[column], stream.collection):
                stream.probes.append(always_there(stream.collection.name, str(places[column].path)))
            # An index on the field would tempt the server, though nearly every document has a value.
            elif column and places[column].indexed and not places[column].sample.arrays:
                rest += group
                decided += [column] * (len(places[column].sample.kinds) == 1)  # likely to be joined on
            elif column and (path := places[column].path.dotted):
                queries.append(has_value(path))
            elif (match := matcher.match(group)).decides(places):
                queries.append(match.query)
                decided += s.in_order(match.exact or ())
            else:
                queries.append(match.query)
                rest += group
        stream.stages = scan_stages(scan, conditions, queries)
        stream.present |= s.present(x for group in by_columns(conditions) for x in group if x not in rest)
        return stream, rest, decided

    @property
    def collated(self) -> bool:
        return bool(self.collection.collation)

    def scope(self, scalars: Iterable[Scalar] = (), outer: Mapping[Column, Value] | None = None) -> Scope:
        """Unwinds the arrays among the scalars' columns."""
        for column in s.in_order(s.columns_of(scalars)):
            if column in self.places and self.places[column].sample.arrays:
                self._unwind(column)
        return Scope(self.places, self.present, self.collated, outer)

    def counting_scope(self, scalars: Iterable[Scalar]) -> Scope:
        """With its tests, each document is one row."""
        many = [x for x, place in self.places.items() if x.field and x.field.many and not place.checked]
        scope = self.scope([*scalars, *many])
        scope.single = {x: None for x in many if x not in self.guarded and not self.places[x].checked}
        return scope

    def filter(
        self,
        conditions: Sequence[Scalar],
        decided: Iterable[Column] = (),
        outer: Mapping[Column, Value] | None = None,
    ) -> None:
        """`decided` are columns for whose usual kinds an earlier query is exact."""
        conditions = [x for x in conditions if x != s.TRUE and not s.args_of(x, "hint")]
        scope = self.scope(conditions, outer)
        scope.kinds |= {column: self.places[column].sample.usual for column in decided}
        self._require(scope, every([expressions.holds(condition, scope) for condition in conditions]))
        self.present |= s.present(conditions)

    def check(self, scope: Scope) -> None:
        """Call it before adding a stage with the scope's expressions."""
        scope.kinds = {x: kinds for x, kinds in scope.kinds.items() if x not in self.guarded}
        scope.single = {x: None for x in scope.single if x not in self.guarded}
        self._require(scope, True)

    def _require(self, scope: Scope, test: Any) -> None:
        if (expression := scope.checked(test, failure())) is not True:
            self.stages.append({"$match": {"$expr": expression}})
        self.guarded.update(scope.kinds)

    def path_to(self, expression: Any) -> str:
        if isinstance(expression, str) and expression[:1] == "$" and expression[:2] != "$$":
            return expression[1:]
        self.stages.append({"$set": {(name := next(self.names)): expression}})
        return name

    def _unwind(self, column: Column) -> None:
        """Gives the column a field of its own, and a document for each distinct value."""
        place = self.places[column]
        sample, field = place.sample, f"${place.path}"
        scope = Scope({}, (), self.collated)
        as_stored = scope.identity(Value(field, sample.usual), column.type.name != "term") == [field]
        respelt = {Reading.DAY: "date", Reading.DECIMAL: "double"}.get(place.reading) in sample.kinds
        if sample.arrays > 1 or not place.path.dotted or not as_stored or respelt:
            raise UnsupportedError
        usual = {"$in": [{"$type": "$$this"}, [*bson_types(sample.usual), "missing", "null"]]}
        tested = {"$allElementsTrue": {"$map": {"input": "$$all", "in": usual}}}
        distinct = {"$cond": [tested, {"$setDifference": ["$$all", [None]]}, failure()]}
        elements = {"all": {"$cond": [{"$isArray": field}, field, [field]]}}
        name = self.path_to({"$let": {"vars": elements, "in": distinct}})
        self.stages.append({"$unwind": {"path": f"${name}", "preserveNullAndEmptyArrays": True}})
        self.places[column] = Place(Path((name,)), replace(sample, arrays=0), checked=True)


def computed(name: str, value: Value) -> Place:
    """The place of a value that the pipeline has put in a field."""
    if not value.kinds <= KINDS:
        raise UnsupportedError
    sample = Sample(value.kinds, present=1, strings=value.strings, rounded=value.rounded)
    return Place(Path((name,)), sample, label=value.label, checked=True)


def or_null(value: Value) -> Any:
    """Also keeps the server from seeing a mere renaming, through which it would move a later filter."""
    return {"$ifNull": [value.expression, None]}

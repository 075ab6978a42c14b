"""MongoDB through Trino, whose connector gives each field one type and forces other values into it.

So it reads only top-level fields, and before each run it is asked for a document that does not fit.
"""

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import orjson

from mediator.execute.trino.route import TRINO, WITHIN_TRINO, MisfitError, Reading, Route, select
from mediator.native.mongodb.stream import places_of, table_of
from mediator.native.mongodb.tables import Place
from mediator.native.mongodb.values import DATATYPES
from mediator.native.mongodb.values import Reading as Spelling
from mediator.native.sql.trino import MOMENT
from mediator.native.sql.trino_values import quoted
from mediator.plan.nodes import Fragment, Node, Scan
from mediator.terms.types import TERM


class _Kind(NamedTuple):
    stored: tuple[str, ...]
    """BSON's types."""
    declared: str
    """Trino's."""
    text: str


# An expression is not pushed into the collection's collation. Trino has no canonical text for a double.
_KINDS = {
    "string": _Kind(("string",), "varchar", "concat({0}, '')"),
    "int": _Kind(("int", "long"), "bigint", "CAST({0} AS varchar)"),
    "bool": _Kind(("bool",), "boolean", "CAST({0} AS varchar)"),
    "objectId": _Kind(("objectId",), "ObjectId", "CAST({0} AS varchar)"),
    "date": _Kind(("date",), "timestamp(3)", f"({MOMENT} || 'Z')"),
}


def _kind(place: Place) -> str | None:
    """The one kind of value that was sampled there, if Trino can spell it."""
    is_flat = len(place.path.steps) == 1 and place.path.dotted and not place.sample.arrays
    if not is_flat or place.identity is not None or len(place.sample.kinds) != 1:
        return None
    (kind,) = place.sample.kinds
    return kind if kind in _KINDS and (kind, place.reading) != ("date", Spelling.DAY) else None


def _is_flat(scan: Scan) -> bool:
    table = table_of(scan)
    is_plain = not (table.iterator or table.collection.stages) and table.name == table.name.lower()
    return is_plain and all(map(_kind, places_of(scan).values()))


def _scans(fragments: Sequence[Fragment]) -> list[Scan]:
    return [node for fragment in fragments for node in fragment.plan.walk() if isinstance(node, Scan)]


class MongoDb(Route):
    is_preferred = False  # it would read a whole collection, twice

    @property
    def _database(self) -> str:
        return unquote(urlsplit(self.source.config.url).path[1:])

    def _table(self, collection: str) -> str:
        return ".".join(map(TRINO.quote, (self.catalogue, self._database, collection)))

    def _found(self, collection: str, query: object) -> str:
        arguments = map(quoted, (self._database, collection, orjson.dumps(query).decode()))
        named = "database => {}, collection => {}, filter => {}".format(*arguments)
        return f"TABLE({TRINO.quote(self.catalogue)}.system.query({named}))"

    def _select(self, scan: Scan) -> str:
        items = []
        for number, (column, place) in enumerate(places_of(scan).items()):
            kind = _kind(place) or ""
            text = _KINDS[kind].text.format(TRINO.quote(str(place.path)))
            items.append(f"'{DATATYPES[kind]} ' || " * (column.type == TERM) + f"{text} AS c{number}")
        return f"(SELECT {', '.join(items) or '1 AS c0'} FROM {self._table(scan.table.name)})"

    def reading(self, fragment: Fragment) -> Reading | None:
        leaves: dict[Node, str] = {}

        def without_scans(node: Node) -> Node:
            if not isinstance(node, Scan):
                return node.map(without_scans)
            leaves[leaf := Fragment(fragment.source, node, node.reads)] = self._select(node)
            return leaf

        if self._database != self._database.lower() or not all(map(_is_flat, _scans([fragment]))):
            return None
        plan = without_scans(fragment.plan)
        if not all(node in leaves or WITHIN_TRINO.supports(node) for node in plan.walk()):
            return None
        return select(WITHIN_TRINO, plan, fragment, leaves)

    async def verify(self) -> None:
        schemas = await self.client.rows(f"SHOW SCHEMAS FROM {TRINO.quote(self.catalogue)}")
        if [self._database.lower()] not in schemas:
            raise MisfitError(f"it has no database '{self._database}'; give it the source's own server")

    async def verify_data(self, fragments: Sequence[Fragment], seconds: float | None) -> None:
        read: dict[str, dict[str, _Kind]] = {}
        for scan in _scans(fragments):
            kinds = {str(place.path): _KINDS[_kind(place) or ""] for place in places_of(scan).values()}
            read.setdefault(scan.table.name, {}).update(kinds)
        for collection, fields in read.items():
            # Only the table function shows a name's case, and only the table shows an ObjectId's _id.
            declared = dict(await self.client.columns(self._found(collection, {})))
            if "_id" in fields:
                declared |= await self.client.columns(f"(SELECT _id FROM {self._table(collection)})")
            for name, kind in fields.items():
                if declared.get(name) != kind.declared:
                    raise MisfitError(f"its _schema must give {collection}.{name} the type {kind.declared}")
            odd = [
                test
                for name, kind in fields.items()
                for test in (
                    {name: {"$ne": None, "$not": {"$type": kind.stored}}},
                    {name: {"$type": "array"}},
                )
            ]
            first = f"SELECT 1 FROM {self._found(collection, {'$or': odd})} LIMIT 1"
            if odd and await self.client.rows(first, seconds):
                raise MisfitError(f"one of {', '.join(fields)} in {collection} holds arrays or mixed types")

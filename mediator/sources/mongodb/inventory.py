"""A database's collections and the arrays of documents in them, from their oldest and newest documents."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from bson import DBRef
from pymongo.asynchronous.database import AsyncDatabase
from pymongo.errors import ExecutionTimeout, OperationFailure

from mediator.mapping.model import LogicalTable
from mediator.native.mongodb.tables import Document
from mediator.sources.inventory import Inventory, Link, Relation, Wanted
from mediator.sources.shapes import Shape, is_plain

_MILLISECONDS = 30_000


def _plainly(value: Any) -> Any:
    if isinstance(value, DBRef):
        value = value.as_doc()
    if isinstance(value, dict):
        return {name: _plainly(member) for name, member in value.items()}
    return [_plainly(x) for x in value] if isinstance(value, list) else value


async def _shape(database: AsyncDatabase[Document], name: str, is_stored: bool, most: int) -> Shape:
    shape = Shape()
    for order in ({"_id": 1}, {"_id": -1}) if is_stored else (None,):
        seen, wanted = 0, most // 2 if order else most
        with suppress(ExecutionTimeout):
            async for document in database[name].find(sort=order, limit=wanted, max_time_ms=_MILLISECONDS):
                shape.add(_plainly(document))
                seen += 1
        if seen < wanted:
            break
    return shape


def _with_arrays(relation: Relation, shape: Shape, path: str) -> Iterator[Relation]:
    """`path` leads from the top of a document to the relation's rows."""
    yield relation
    for place, inner in shape.places(enter=False):
        if inner.is_leaf:
            relation.attributes.append(place)
        if not (inner.holds_documents or inner.is_sequence):
            continue
        flattened = [x for x, leaf in inner.places(place, enter=True) if leaf.is_leaf and inner.members]
        if place.reference != place.name or not all(map(is_plain, place.name.split("."))):
            relation.attributes += flattened  # an iterator takes plain names only
            continue
        iterator = f"{relation.logical.iterator or '$'}.{place.name}[*]"
        array = Relation(
            f"{relation.name}.{place.name}",
            "array",
            LogicalTable(relation.source, relation.logical.name, iterator=iterator),
            inner.of_elements("#index", "$"),
            title=place.name,
            links=[Link((), relation, (), "structure", f"^.{path}")],
            flattened=flattened,
        )
        yield from _with_arrays(array, inner, f"{path}{place.name}.")


async def read_inventory(
    database: AsyncDatabase[Document], source: str, wanted: Wanted, most: int
) -> Inventory:
    inventory = Inventory()
    listed = await database.list_collections(nameOnly=True, authorizedCollections=True)
    for name, kind in sorted([(x["name"], x.get("type")) async for x in listed]):
        if name.startswith("system.") or not wanted(name):
            continue
        try:
            shape = await _shape(database, name, kind == "collection", most)
        except OperationFailure as error:
            inventory.unread.append(f"{name}: {(error.details or {}).get('errmsg')}")
            continue
        shape.members.setdefault("_id", Shape())
        relation = Relation(name, "collection", LogicalTable(source, name), [])
        inventory.relations += _with_arrays(relation, shape, "")
        relation.key = tuple(x for x in relation.attributes if x.name.partition(".")[0] == "_id")
        inventory.unread += shape.omissions(name)
    return inventory

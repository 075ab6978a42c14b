"""Collections, their indexes and a sample of their documents."""

import asyncio
from collections.abc import Collection as Several
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import bson
from pymongo.asynchronous.database import AsyncDatabase
from pymongo.errors import ExecutionTimeout, OperationFailure

from mediator.config import SourceConfig
from mediator.errors import ConfigError, MappingError, suggest
from mediator.mapping.model import LogicalTable
from mediator.native.mongodb.paths import reference_path
from mediator.native.mongodb.probes import only_kinds
from mediator.native.mongodb.query import union_with
from mediator.native.mongodb.tables import Collection, Document, MongoTable, Sample
from mediator.native.mongodb.values import bracket
from mediator.sources.mongodb.sampling import summarise
from mediator.sources.mongodb.shell import parse_view
from mediator.sources.mongodb.stages import can_look_up, keeps
from mediator.sources.mongodb.terms import CODEC

_SAMPLE_ROWS, _SAMPLE_BYTES = 1000, 4 << 20
_MILLISECONDS = 2000
"""For each question about the data. Without its answer, plans are slower but no less right."""
_UNAUTHORISED = 13
_UNKNOWN_COLLATION = {"locale": "unknown"}


class Catalogue:
    def __init__(self, config: SourceConfig, database: AsyncDatabase[Document], mixed: Several[str]) -> None:
        """`mixed` are paths that queries have found to hold several kinds."""
        self._config = config
        self._database = database
        self._mixed = mixed
        self._listed: dict[str, Document] = {}
        self._keys: dict[str, list[tuple[str, ...]]] = {}
        self._tables: dict[tuple[str, str, tuple[str, ...]], asyncio.Task[MongoTable]] = {}

    async def describe(self, wanted: Several[LogicalTable]) -> dict[LogicalTable, MongoTable | MappingError]:
        await self._list()
        for name, keys in self._config.keys.items():
            try:
                self._keys[self._find(name)] = [
                    tuple(str(reference_path(x, ())) for x in key) for key in keys
                ]
            except MappingError as error:
                raise ConfigError(f"sources.{self._config.name}.keys: {error}") from None
        found = await asyncio.gather(*map(self._table, wanted), return_exceptions=True)
        described = {}
        for logical, table in zip(wanted, found, strict=True):
            if not isinstance(table, MongoTable | MappingError):
                raise table
            described[logical] = table
        return described

    async def _list(self) -> None:
        try:
            self._listed = {x["name"]: dict(x) async for x in await self._database.list_collections()}
        except OperationFailure as error:
            if error.code != _UNAUTHORISED:
                raise
            # A user with rights on single collections is told their names and no more.
            names = await self._database.list_collections(nameOnly=True, authorizedCollections=True)
            self._listed = {
                x["name"]: {**x, "options": {"collation": _UNKNOWN_COLLATION}} async for x in names
            }

    def _find(self, written: str) -> str:
        """As in SQL, a name without quotes may be in another case, or follow its database's."""
        name = written[1:-1] if written[:1] + written[-1:] in ('""', "``") else written
        if name in self._listed:
            return name
        for spelling in (name, name.removeprefix(f"{self._database.name}.")) if name == written else ():
            if len(alike := [x for x in self._listed if x.casefold() == spelling.casefold()]) == 1:
                return alike[0]
        raise MappingError(f"there is no collection '{name}'{suggest(name, self._listed)}")

    async def _table(self, logical: LogicalTable) -> MongoTable:
        name, stages = parse_view(logical.query) if logical.query else (logical.name or "", ())
        collection = Collection(self._find(name), stages)
        table = MongoTable(self._config.name, collection, logical.iterator)
        if (key := (collection.name, repr(stages), table.iterator)) not in self._tables:
            self._tables[key] = asyncio.create_task(self._complete(table))
        return await self._tables[key]

    async def _complete(self, table: MongoTable) -> MongoTable:
        collection = table.collection
        collation = self._listed[collection.name].get("options", {}).get("collation")
        collection.collation = collation if collation and collation["locale"] != "simple" else None
        collection.is_stored = all("$match" in stage for stage in collection.stages)
        unique = await self._read_indexes(collection)
        await self._sample(table)
        for path in dict.fromkeys(path for key in unique for path in key):
            if kinds := await self._only_kinds(table, path):
                table.assumed[path] = kinds
        configured = (key for key in self._keys.get(collection.name, ()) if keeps(collection.stages, *key))
        table.set_keys([*(key for key in unique if table.assumed.keys() >= set(key)), *configured])
        return table

    async def _read_indexes(self, collection: Collection) -> list[tuple[str, ...]]:
        """Also counts the documents. Returns the unique indexes."""
        name, stages = collection.name, list(collection.stages)
        while "viewOn" in (options := self._listed.get(name, {}).get("options", {})):
            name, stages = options["viewOn"], [*options["pipeline"], *stages]
        indexes: list[Document] = []
        if self._listed.get(name, {}).get("type") == "collection":
            collection.has_id = keeps(stages, "_id")
            with suppress(OperationFailure):
                collection.documents = await self._database[name].estimated_document_count()
                indexes = [dict(x) async for x in await self._database[name].list_indexes()]
        whole = [x for x in indexes if "partialFilterExpression" not in x]
        ordered = (x for x in whole if not x.get("hidden") and x.get("collation") == collection.collation)
        firsts = (next(iter(x["key"].items())) for x in ordered)
        collection.indexed = frozenset(
            path for path, how in firsts if not isinstance(how, str) and can_look_up(stages, path)
        )
        if name == collection.name and (own := [x for x in whole if x.get("unique") and not x.get("sparse")]):
            flat = await self._flat_indexes(name)
            ascending = (
                x
                for x in own
                if x["name"] in flat and not any(isinstance(how, str) for how in x["key"].values())
            )
            collection.flat = {path: x["name"] for x in ascending for path in x["key"] if keeps(stages, path)}
        unique = (tuple(x["key"]) for x in whole if x.get("unique") or list(x["key"]) == ["_id"])
        # Of two paths into one array, an index pairs the values element by element, and a scan in every way.
        return [
            key
            for key in unique
            if keeps(stages, *key) and len({x.partition(".")[0] for x in key}) == len(key)
        ]

    async def _flat_indexes(self, name: str) -> set[str]:
        """Those that no array has entered, if the server tells that in a pipeline, as each query asks."""
        asking: list[Document] = [{"$match": {"$expr": False}}, union_with(name, [{"$listCatalog": {}}])]
        try:
            shards = await (await self._database[name].aggregate(asking)).to_list()
        except OperationFailure:
            return set()
        indexes = [index for shard in shards for index in shard.get("md", {}).get("indexes", ())]
        names = {index["spec"]["name"] for index in indexes}
        return names - {index["spec"]["name"] for index in indexes if index.get("multikey") is not False}

    async def _sample(self, table: MongoTable) -> None:
        collection = table.collection
        is_plain = self._listed[collection.name].get("type") == "collection" and not collection.stages
        is_random = is_plain and collection.documents > _SAMPLE_ROWS
        start: Sequence[Document] = [{"$sample": {"size": _SAMPLE_ROWS}}] if is_random else collection.stages
        most = _SAMPLE_ROWS * (5 if table.iterator else 1) + 1
        documents: list[Any] = []
        size, is_whole = 0, False
        try:
            cursor = await self._database[collection.name].aggregate_raw_batches(
                [*start, *table.unwinding, {"$limit": most}], maxTimeMS=_MILLISECONDS, batchSize=250
            )
            async with cursor:
                async for batch in cursor:
                    assert isinstance(batch, bytes)
                    documents += bson.decode_all(batch, CODEC)
                    if (size := size + len(batch)) > _SAMPLE_BYTES:
                        break
                else:
                    is_whole = len(documents) < most
        except ExecutionTimeout:
            pass
        except OperationFailure as error:
            cause = self._config.redact((error.details or {}).get("errmsg") or str(error))
            raise MappingError(f"the source refuses the query: {cause}") from None
        if not is_whole:
            table.rows = max(len(documents), collection.documents * (5 if table.iterator else 1))
        else:
            table.rows = len(documents) * (collection.documents / _SAMPLE_ROWS if is_random else 1)
        collection.size = size / max(len(documents), 1)
        table.samples = summarise(documents, table.rows)

    async def _only_kinds(self, table: MongoTable, path: str) -> frozenset[str] | None:
        """The kinds in a field of a unique index, if different values among them have different texts."""
        if table.iterator and table.iterator[0] == path.partition(".")[0]:
            return None
        if kinds := bracket(table.samples.get(path, Sample()).usual):
            finding = [
                *only_kinds(table.collection.name, path, kinds).finding,
                {"$limit": 1},
                {"$count": "n"},
            ]
            try:
                cursor = await self._database[table.collection.name].aggregate(
                    finding, maxTimeMS=_MILLISECONDS
                )
            except ExecutionTimeout:
                return None if path in self._mixed else kinds
            return None if await cursor.to_list() else kinds
        return None


def doubts(table: MongoTable) -> list[str]:
    found = []
    for place in table.places.values() if table.samples else ():
        if not (path := ".".join(place.path.names)) or path in table.positions or place.identity is not None:
            continue
        if path not in table.samples:
            found.append(
                f"no sampled document of '{table.collection.name}' has '{path}'{suggest(path, table.samples)}"
            )
        elif (
            place.path.dotted
            and not place.sample.kinds
            and any(x.startswith(f"{path}.") for x in table.samples)
        ):
            found.append(
                f"'{path}' of '{table.collection.name}' holds documents, which give no term; name a field"
            )
    return found

"""MongoDB through PyMongo's asynchronous client."""

import asyncio
import math
from collections.abc import AsyncGenerator, Collection, Iterator
from contextlib import aclosing, contextmanager
from functools import cached_property
from typing import Any

import pyarrow as pa
from bson.errors import BSONError
from pymongo import AsyncMongoClient
from pymongo.asynchronous.database import AsyncDatabase
from pymongo.errors import ExecutionTimeout, PyMongoError

from mediator.config import SourceConfig
from mediator.errors import CatalogueChangedError, ConfigError, DeadlineError, MappingError, SourceError
from mediator.mapping.model import LogicalTable
from mediator.native.mongodb.probes import KEY_CHANGED
from mediator.native.mongodb.query import MongoQuery
from mediator.native.mongodb.tables import Document, MongoTable
from mediator.native.mongodb.translator import MongoTranslator
from mediator.plan.catalogue import Table
from mediator.plan.parameters import Arguments
from mediator.sources.inventory import Inventory, Wanted
from mediator.sources.mongodb.catalogue import Catalogue, doubts
from mediator.sources.mongodb.fetching import Fetcher
from mediator.sources.mongodb.inventory import read_inventory
from mediator.sources.mongodb.packed import Packed
from mediator.sources.mongodb.rows import KeyChangedError, batches
from mediator.sources.mongodb.terms import CODEC
from mediator.sources.source import Source

_DEFAULTS = {
    "appname": "sparql-mediator",
    "serverSelectionTimeoutMS": 3000,
    "connectTimeoutMS": 10_000,
    "serverMonitoringMode": "poll",
}
"""Unless the URL says otherwise."""
_FEW_ROWS = 1000
"""These are made on the event loop."""


class MongoDbSource(Source[MongoQuery]):
    hands_back = True

    def __init__(self, config: SourceConfig) -> None:
        super().__init__(config)
        self.translator = MongoTranslator()
        self._connected: AsyncDatabase[Document] | None = None
        self._tables: list[MongoTable] = []
        self._mixed: set[str] = set()
        self._is_outdated = False

    @property
    def _database(self) -> AsyncDatabase[Document]:
        if self._connected is None:
            given = self.config.url.partition("?")[2].lower()
            options: Any = {
                name: value for name, value in _DEFAULTS.items() if f"{name.lower()}=" not in given
            }
            try:
                client = AsyncMongoClient[Document](
                    self.config.url, maxPoolSize=self.config.connections, **options
                )
                self._connected = client.get_default_database(codec_options=CODEC)
            except (PyMongoError, ValueError, OSError) as error:
                cause = "it must name a database" if "default database" in str(error) else str(error)
                raise ConfigError(f"sources.{self.config.name}.url: {self.config.redact(cause)}") from None
        return self._connected

    @cached_property
    def _fetcher(self) -> Fetcher:
        return Fetcher(self._database)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except ExecutionTimeout:
            raise DeadlineError("the query ran past its time limit") from None
        except (PyMongoError, BSONError, KeyChangedError, OSError) as error:
            if isinstance(error, KeyChangedError) or KEY_CHANGED in str(error):
                self._mixed.update(error.args[:1] * isinstance(error, KeyChangedError))
                self._is_outdated = True
                raise CatalogueChangedError(self.config.name, f"{KEY_CHANGED}; ask again") from None
            cause = str(error).partition(", full error:")[0].partition(" (configured timeouts")[0]
            raise SourceError(self.config.name, self.config.redact(cause)) from None

    async def describe(self, wanted: Collection[LogicalTable]) -> dict[LogicalTable, Table | MappingError]:
        with self._errors():
            described = await Catalogue(self.config, self._database, self._mixed).describe(wanted)
        self._tables = [table for table in dict.fromkeys(described.values()) if isinstance(table, MongoTable)]
        self._is_outdated = False
        return dict(described)

    async def inventory(self, wanted: Wanted, most: int) -> Inventory:
        with self._errors():
            return await read_inventory(self._database, self.config.name, wanted, most)

    async def outdated(self) -> bool:
        return self._is_outdated

    async def doubts(self) -> list[str]:
        return list(dict.fromkeys(doubt for table in self._tables for doubt in doubts(table)))

    async def run(
        self, query: MongoQuery, arguments: Arguments, seconds: float | None
    ) -> AsyncGenerator[pa.RecordBatch, None]:
        skip = arguments.value(query.offset) if query.offset else 0
        wanted = arguments.value(query.limit) if query.limit else math.inf
        if not wanted:
            return
        options = {} if seconds is None else {"maxTimeMS": min(math.ceil(seconds * 1000), 2**31 - 1)}
        with self._errors():
            async with aclosing(self._fetcher.chunks(query, arguments, options, skip + wanted)) as chunks:
                async for documents, chosen in chunks:
                    rows = batches(chosen, documents, arguments)
                    is_long = isinstance(documents, Packed) or len(documents) > _FEW_ROWS
                    aside = is_long or query.may_be_slow
                    while (
                        batch := await asyncio.to_thread(next, rows, None) if aside else next(rows, None)
                    ) is not None:
                        if (count := min(wanted, batch.num_rows - skip)) > 0:
                            yield batch if count == batch.num_rows else batch.slice(skip, count)
                            if not (wanted := wanted - count):
                                return
                        skip = max(0, skip - batch.num_rows)
                        aside |= batch.num_rows > _FEW_ROWS

    async def ping(self) -> None:
        with self._errors():
            await self._database.list_collection_names(filter={"name": ""}, authorizedCollections=True)

    async def close(self) -> None:
        if self._connected is not None:
            await self._fetcher.close()
            await self._connected.client.close()

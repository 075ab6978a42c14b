"""MongoDB through PyMongo's asynchronous client."""

import asyncio
import math
from collections.abc import AsyncGenerator, Collection, Coroutine, Iterator
from contextlib import aclosing, contextmanager, suppress
from typing import Any
from weakref import WeakKeyDictionary

import pyarrow as pa
from bson.errors import BSONError
from pymongo import AsyncMongoClient
from pymongo.asynchronous.database import AsyncDatabase
from pymongo.errors import DocumentTooLarge, ExecutionTimeout, OperationFailure, PyMongoError

from mediator.config import SourceConfig
from mediator.errors import CatalogueChangedError, ConfigError, DeadlineError, MappingError, SourceError
from mediator.mapping.model import LogicalTable
from mediator.native.mongodb.probes import KEY_CHANGED
from mediator.native.mongodb.query import MongoQuery
from mediator.native.mongodb.tables import Document, MongoTable
from mediator.native.mongodb.translator import MongoTranslator
from mediator.native.query import UnsupportedError
from mediator.plan.catalogue import Table
from mediator.plan.parameters import Arguments
from mediator.sources.inventory import Inventory, Wanted
from mediator.sources.mongodb.catalogue import Catalogue, doubts
from mediator.sources.mongodb.columns import Documents, is_packable
from mediator.sources.mongodb.commands import Commands, Probing
from mediator.sources.mongodb.cursors import Cursor, PackedCursor
from mediator.sources.mongodb.inventory import read_inventory
from mediator.sources.mongodb.packed import Packed
from mediator.sources.mongodb.rows import KeyChangedError, batches
from mediator.sources.mongodb.terms import CODEC
from mediator.sources.source import BATCH_ROWS, Source

_DEFAULTS = {
    "appname": "sparql-mediator",
    "serverSelectionTimeoutMS": 3000,
    "connectTimeoutMS": 10_000,
    "serverMonitoringMode": "poll",
}
"""Unless the URL says otherwise."""
_FIRST_DOCUMENTS = 1000
_BATCH_BYTES = 16 << 20
_FEW_PROBES = 4
_PATIENCE = 50
"""A pipeline that failed is not tried again until it has rested so many times as long as that took."""


class MongoDbSource(Source[MongoQuery]):
    hands_back = True

    def __init__(self, config: SourceConfig) -> None:
        super().__init__(config)
        self.translator = MongoTranslator()
        self._connected: AsyncDatabase[Document] | None = None
        self._tables: list[MongoTable] = []
        self._mixed: set[str] = set()
        self._is_outdated = False
        self._commands: WeakKeyDictionary[MongoQuery, Commands] = WeakKeyDictionary()
        self._running = 0
        self._closing: set[asyncio.Task[None]] = set()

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

    @contextmanager
    def _counted(self) -> Iterator[None]:
        self._running += 1
        try:
            yield
        finally:
            self._running -= 1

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
        read = self._held if query.most_held else self._streamed
        with self._errors(), self._counted():
            async with aclosing(read(query, arguments, options, skip + wanted)) as chunks:
                async for documents, chosen in chunks:
                    rows = batches(chosen, documents, arguments)
                    is_long = isinstance(documents, Packed) or len(documents) > _FIRST_DOCUMENTS
                    aside = is_long or query.may_be_slow
                    while (
                        batch := await asyncio.to_thread(next, rows, None) if aside else next(rows, None)
                    ) is not None:
                        if (count := min(wanted, batch.num_rows - skip)) > 0:
                            yield batch if count == batch.num_rows else batch.slice(skip, count)
                            if not (wanted := wanted - count):
                                return
                        skip = max(0, skip - batch.num_rows)
                        aside |= batch.num_rows > _FIRST_DOCUMENTS

    async def _held(
        self, query: MongoQuery, arguments: Arguments, options: Document, _end: float
    ) -> AsyncGenerator[tuple[Documents, MongoQuery], None]:
        """Any failure in the server hands the plan back. If the data were not its cause, it will recur."""
        clock, commands, documents = asyncio.get_running_loop().time, self._commands_for(query), None
        if (start := clock()) >= commands.rests_until:
            try:
                documents = await self._whole(query, arguments, options)
            except (OperationFailure, DocumentTooLarge) as error:
                _raise_if_final(error)
            if documents is None:
                commands.rests_until = clock() + (clock() - start) * _PATIENCE
        if documents is None:
            # The plan rests on the keys, and a bind join may spare the scan that would check them.
            await self._probe(Probing([probe for probe in query.probes if probe.is_key]), options)
            raise UnsupportedError
        for first in range(0, len(documents), BATCH_ROWS):
            yield documents[first : first + BATCH_ROWS], query

    async def _whole(
        self, query: MongoQuery, arguments: Arguments, options: Document
    ) -> list[Document] | None:
        """None if they are too many. An idle source probes on a second connection meanwhile."""
        commands, size = self._commands_for(query), _batch_size(query)
        most = min(query.most_held, 6 * size)
        is_apart = len(query.probes) > _FEW_PROBES and self._running == 1
        probing = asyncio.create_task(self._probe(commands.probing, options)) if is_apart else None
        cursor = Cursor(self._database[query.collection])
        try:
            appended = [] if probing else commands.probing.appended
            await cursor.open(commands.pipeline(arguments, True) + appended, size, options)
            try:
                documents = await cursor.whole(most + 1)
            finally:
                self._discard(cursor)
            if probing:
                await probing
        except BaseException:
            if probing:
                self._aside(_abandon(probing))
            raise
        return documents if len(documents) <= most else None

    def _commands_for(self, query: MongoQuery) -> Commands:
        return self._commands.get(query) or self._commands.setdefault(query, Commands(query))

    async def _probe(self, probing: Probing, options: Document) -> None:
        if probing.alone:
            await self._database[probing.collection].aggregate(probing.alone, **options)

    async def _streamed(
        self, query: MongoQuery, arguments: Arguments, options: Document, end: float
    ) -> AsyncGenerator[tuple[Documents, MongoQuery], None]:
        if is_probed := query.otherwise is not None:
            try:
                await self._probe(self._commands_for(query).probing, options)
            except OperationFailure as error:
                _raise_if_final(error)
                query, is_probed = query.otherwise or query, False
        commands, size = self._commands_for(query), _batch_size(query)
        first = int(min(_FIRST_DOCUMENTS, size, end + 1))
        # The probes cost no round trip of their own if the first batch proves to be the last.
        appended = commands.probing.appended if query.rows < first or query.has_lists else []
        collection = self._database[query.collection]
        packs = end > size and _is_long_and_plain(query) and PackedCursor.suits(collection)
        cursor = (PackedCursor if packs else Cursor)(collection)
        try:
            await cursor.open(commands.pipeline(arguments, True) + appended, first, options)
        except DocumentTooLarge:
            await cursor.open(commands.pipeline(arguments, False) + appended, first, options)
            query = query.distrusted()
        ahead: asyncio.Task[Documents] | None = None
        try:
            documents = await cursor.fetch(first)
            if not is_probed and (not appended or len(documents) == first):
                await self._probe(commands.probing, options)
            while documents:
                if cursor.alive:
                    first = size if end > size else min(size, first * 4)
                    ahead = asyncio.create_task(cursor.fetch(first)) if end > size else None
                yield documents, query
                documents = await (ahead or cursor.fetch(first)) if ahead or cursor.alive else []
                ahead = None
        finally:
            self._discard(cursor, ahead)

    def _discard(self, cursor: Cursor, ahead: asyncio.Task[Any] | None = None) -> None:
        """Killing a cursor also stops the work on its next batch. The query need not wait for that."""

        async def close() -> None:
            if ahead:
                await _abandon(ahead)
            with suppress(PyMongoError):
                await cursor.close()

        if ahead or cursor.needs_closing:
            self._aside(close())

    def _aside(self, work: Coroutine[Any, Any, None]) -> None:
        self._closing.add(task := asyncio.create_task(work))
        task.add_done_callback(self._closing.discard)

    async def ping(self) -> None:
        with self._errors():
            await self._database.list_collection_names(filter={"name": ""}, authorizedCollections=True)

    async def close(self) -> None:
        await asyncio.gather(*self._closing)
        if self._connected is not None:
            await self._connected.client.close()


def _raise_if_final(error: Exception) -> None:
    """Any other failure may come from a value that a more careful statement can take."""
    if isinstance(error, ExecutionTimeout) or KEY_CHANGED in str(error):
        raise error


async def _abandon(task: asyncio.Task[Any]) -> None:
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)


def _is_long_and_plain(query: MongoQuery) -> bool:
    if query.rows <= _FIRST_DOCUMENTS or query.has_lists or len(query.readers) > 1:
        return False
    return all(is_packable(at, x.type) for reader in query.readers[0] for x, at in reader.places.items())


def _batch_size(query: MongoQuery) -> int:
    return max(16, min(BATCH_ROWS, int(_BATCH_BYTES / max(query.document_bytes, 1))))

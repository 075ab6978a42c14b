"""Runs pipelines with their probes, and gives their documents."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

from pymongo.asynchronous.database import AsyncDatabase
from pymongo.errors import DocumentTooLarge, ExecutionTimeout, OperationFailure, PyMongoError

from mediator.native.mongodb.probes import KEY_CHANGED
from mediator.native.mongodb.query import MongoQuery
from mediator.native.mongodb.tables import Document
from mediator.native.query import UnsupportedError
from mediator.plan.parameters import Arguments
from mediator.sources.mongodb.columns import Documents, is_packable
from mediator.sources.mongodb.commands import Commands, Probing
from mediator.sources.mongodb.cursors import Cursor, PackedCursor
from mediator.sources.source import BATCH_ROWS
from mediator.tasks import Tasks

Chunks: TypeAlias = AsyncGenerator[tuple[Documents, MongoQuery], None]
"""Documents, and the query whose readers suit them."""

_FIRST_DOCUMENTS = 1000
_BATCH_BYTES = 16 << 20
_PATIENCE = 50
"""A pipeline that failed is not tried again until it has rested so many times as long as that took."""


class Fetcher:
    def __init__(self, database: AsyncDatabase[Document]) -> None:
        self._database = database
        self._commands: WeakKeyDictionary[MongoQuery, Commands] = WeakKeyDictionary()
        self._closing = Tasks()

    def chunks(self, query: MongoQuery, arguments: Arguments, options: Document, end: float) -> Chunks:
        """No more than `end` rows are wanted."""
        if query.most_held:
            return self._held(query, arguments, options)
        return self._streamed(query, arguments, options, end)

    async def close(self) -> None:
        await self._closing.wait()

    async def _held(self, query: MongoQuery, arguments: Arguments, options: Document) -> Chunks:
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
        """None if they are too many."""
        commands, size = self._commands_for(query), _batch_size(query)
        most = min(query.most_held, 6 * size)
        cursor = Cursor(self._database[query.collection])
        await cursor.open(commands.pipeline(arguments, True) + commands.probing.appended, size, options)
        try:
            documents = await cursor.whole(most + 1)
        finally:
            self._discard(cursor)
        return documents if len(documents) <= most else None

    def _commands_for(self, query: MongoQuery) -> Commands:
        return self._commands.get(query) or self._commands.setdefault(query, Commands(query))

    async def _probe(self, probing: Probing, options: Document) -> None:
        if probing.alone:
            await self._database[probing.collection].aggregate(probing.alone, **options)

    async def _streamed(
        self, query: MongoQuery, arguments: Arguments, options: Document, end: float
    ) -> Chunks:
        if is_probed := query.otherwise is not None:
            try:
                await self._probe(self._commands_for(query).probing, options)
            except OperationFailure as error:
                _raise_if_final(error)
                query, is_probed = query.otherwise or query, False
        commands, size = self._commands_for(query), _batch_size(query)
        first = int(min(_FIRST_DOCUMENTS, size, end + 1))
        # The probes cost no round trip of their own if the first batch proves to be the last.
        appended = commands.probing.appended if query.rows < first or query.lists else []
        collection = self._database[query.collection]
        packs = end > size and _is_long_and_plain(query, arguments) and PackedCursor.suits(collection)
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
                ahead.cancel()
                await asyncio.gather(ahead, return_exceptions=True)
            with suppress(PyMongoError):
                await cursor.close()

        if ahead or cursor.needs_closing:
            self._closing.add(asyncio.create_task(close()))


def _raise_if_final(error: Exception) -> None:
    """Any other failure may come from a value that a more careful statement can take."""
    if isinstance(error, ExecutionTimeout) or KEY_CHANGED in str(error):
        raise error


def _is_long_and_plain(query: MongoQuery, arguments: Arguments) -> bool:
    keys = (len(arguments.value(x)) for x in query.lists)
    if min(keys, default=query.rows) <= _FIRST_DOCUMENTS or len(query.readers) > 1:
        return False
    return all(is_packable(at, x.type) for reader in query.readers[0] for x, at in reader.places.items())


def _batch_size(query: MongoQuery) -> int:
    return max(16, min(BATCH_ROWS, int(_BATCH_BYTES / max(query.document_bytes, 1))))

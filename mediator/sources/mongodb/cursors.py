"""An aggregation's documents, a batch at a time."""

from bson import Int64
from bson.raw_bson import RawBSONDocument
from pymongo.asynchronous.collection import AsyncCollection
from pymongo.asynchronous.command_cursor import AsyncCommandCursor
from pymongo.read_preferences import ReadPreference

from mediator.native.mongodb.tables import Document
from mediator.sources.mongodb.columns import Documents
from mediator.sources.mongodb.packed import Packed
from mediator.sources.mongodb.terms import CODEC

_RAW = CODEC.with_options(document_class=RawBSONDocument)


class Cursor:
    """The driver decodes each document."""

    _cursor: AsyncCommandCursor[Document]

    def __init__(self, collection: AsyncCollection[Document]) -> None:
        self._collection = collection

    async def open(self, pipeline: list[Document], first: int, options: Document) -> None:
        self._cursor = await self._collection.aggregate(
            pipeline, batchSize=first, allowDiskUse=True, **options
        )

    @property
    def alive(self) -> bool:
        return self._cursor.alive

    @property
    def needs_closing(self) -> bool:
        return self._cursor.alive

    async def fetch(self, count: int) -> Documents:
        """At most so many documents, and none only at the end."""
        return await self._cursor.batch_size(count).to_list(count)

    async def whole(self, most: int) -> list[Document]:
        return await self._cursor.to_list(most)

    async def close(self) -> None:
        await self._cursor.close()


class PackedCursor(Cursor):
    """Asks for each batch itself, since even the driver's raw batches cost an object for each document."""

    _ended = False

    @staticmethod
    def suits(collection: AsyncCollection[Document]) -> bool:
        """Whether a command is sure to reach the server that has the cursor."""
        topology = collection.database.client.topology_description.topology_type_name
        return topology == "Single" or (
            topology == "ReplicaSetWithPrimary" and collection.read_preference == ReadPreference.PRIMARY
        )

    async def open(self, pipeline: list[Document], first: int, options: Document) -> None:
        self._session = self._collection.database.client.start_session(causal_consistency=False)
        try:
            await super().open(pipeline, 0, options | {"session": self._session})
        except BaseException:
            await self._session.end_session()
            raise

    @property
    def alive(self) -> bool:
        return not self._ended

    @property
    def needs_closing(self) -> bool:
        return True

    async def fetch(self, count: int) -> Documents:
        cursor_id = Int64(self._cursor.cursor_id or 0)
        self._ended |= not cursor_id
        while not self._ended:
            reply = await self._collection.database.command(
                {
                    "getMore": cursor_id,
                    "collection": self._collection.name,
                    "batchSize": count,
                },
                codec_options=_RAW,
                session=self._session,
            )
            batch = Packed(bytes(reply["cursor"].raw), count)
            self._ended = not batch.cursor_id
            if batch:
                return batch
        return []

    async def close(self) -> None:
        async with self._session:
            await super().close()

"""PostgreSQL through asyncpg: a prepared statement for few rows, COPY for many."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Collection, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from functools import lru_cache
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import asyncpg
import orjson
import pyarrow as pa

from mediator.config import SourceConfig
from mediator.errors import MappingError
from mediator.mapping.model import LogicalTable
from mediator.native.sql.postgresql import PostgreSql
from mediator.native.sql.translator import SqlQuery, SqlTranslator
from mediator.plan.catalogue import Field, Table
from mediator.plan.parameters import Arguments
from mediator.sources.inventory import Inventory, Wanted
from mediator.sources.pool import Pool
from mediator.sources.postgresql import catalogue
from mediator.sources.postgresql.decoding import as_values, from_csv, from_records
from mediator.sources.postgresql.inventory import read_inventory
from mediator.sources.source import BATCH_ROWS
from mediator.sources.sql.source import SqlSource
from mediator.sources.sql.tables import ColumnTable, TableName
from mediator.tasks import Tasks
from mediator.terms.columns import MOST_LISTED

Connection: TypeAlias = "asyncpg.Connection[Any]"

_FEW_ROWS = 2000
_FIRST_BYTES, _BATCH_BYTES = 1 << 16, 1 << 20
_CONNECT_SECONDS = 10
_CANCEL_SECONDS = 2
_SESSION = """
SET default_transaction_read_only = on; SET standard_conforming_strings = on; SET extra_float_digits = 1;
SET datestyle = iso; SET intervalstyle = iso_8601; SET jit = off; SET synchronize_seqscans = off"""
_FAILURES = (
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    OSError,
    pa.ArrowException,
)


@lru_cache(1024)
def _limited(sql: str, rows: int) -> str:
    """The very same string each time, which the driver's cache of statements need not hash again."""
    return f"SELECT * FROM ({sql}) AS q LIMIT {rows}"


def _stop_reading(connection: Any) -> None:
    if not connection.is_closed():
        connection._transport.pause_reading()


class PostgreSqlSource(SqlSource):
    language = "postgres"

    def __init__(self, config: SourceConfig) -> None:
        super().__init__(config)
        self._pool: Pool[Connection] = Pool(
            config.connections, self._connect, lambda x: not x.is_closed(), lambda x: x.terminate()
        )
        self._types: dict[int, catalogue.PgType] = {}
        self._was_large: WeakKeyDictionary[SqlQuery, bool] = WeakKeyDictionary()
        self._closing = Tasks()

    async def _connect(self) -> Connection:
        connection = await asyncpg.connect(
            self.config.url,
            timeout=_CONNECT_SECONDS,
            statement_cache_size=512,
            max_cached_statement_lifetime=0,
            server_settings={"application_name": "sparql-mediator"},
        )
        try:
            await connection.execute(_SESSION)
            # In binary the driver sends 9999-12-31 as infinity, and a cast from text is done for each row.
            for name in ("date", "time", "timestamp", "timestamptz"):
                await connection.set_type_codec(name, schema="pg_catalog", encoder=str, decoder=str)
        except BaseException:
            connection.terminate()
            raise
        return connection

    def _abandon(self, connection: Any) -> None:
        """The connection still counts until the server has been told to cancel its query.

        The driver's own `close` goes on reading, and fails if more of a COPY's rows arrive.
        """
        _stop_reading(connection)

        async def close() -> None:
            if not connection.is_closed():
                sent = asyncio.get_running_loop().create_future()
                connection._cancel_current_command(sent)
                await asyncio.wait([sent], timeout=_CANCEL_SECONDS)

        task = self._closing.add(asyncio.create_task(close()))
        task.add_done_callback(lambda _: self._pool.release(connection, reusable=False))

    @asynccontextmanager
    async def _connection(self) -> AsyncIterator[Connection]:
        try:
            connection, _ = await self._pool.acquire()
            try:
                yield connection
            except (asyncio.CancelledError, *_FAILURES):
                self._abandon(connection)
                raise
            except BaseException:
                self._pool.release(connection, reusable=True)
                raise
            self._pool.release(connection, reusable=True)
        except (*_FAILURES, ValueError) as error:
            raise self.failure(error) from None

    async def _names(self) -> list[TableName]:
        async with self._connection() as connection:
            has_icu = await connection.fetchval(
                "SELECT count(*) > 0 FROM pg_collation WHERE collname = 'und-x-icu'"
            )
            self.translator = SqlTranslator(PostgreSql(has_icu))
            self._types = {
                oid: catalogue.PgType(*rest) for oid, *rest in await connection.fetch(catalogue.TYPES)
            }
            return [TableName(*row) for row in await connection.fetch(catalogue.NAMES)]

    async def _tables(self, names: Collection[TableName]) -> Mapping[TableName, ColumnTable]:
        async with self._connection() as connection:
            return await catalogue.read_tables(connection, self.config.name, names, self._types)

    async def inventory(self, wanted: Wanted, most: int) -> Inventory:
        async with self._connection() as connection:
            return await read_inventory(connection, self.config.name, wanted)

    async def _fields(self, table: str) -> list[Field]:
        async with self._connection() as connection:
            try:
                statement = await connection.prepare(f"SELECT * FROM {table} AS t", name="")
            except (
                asyncpg.SyntaxOrAccessError,
                asyncpg.DataError,
                asyncpg.FeatureNotSupportedError,
            ) as error:
                raise MappingError(f"the source refuses the query: {error}") from None
            # The reply does not tell a text's collation, so it may be any.
            return [
                catalogue.make_field(x.name, x.type.oid, -1, x.type.name in ("text", "varchar"), self._types)
                for x in statement.get_attributes()
            ]

    async def describe(self, wanted: Collection[LogicalTable]) -> dict[LogicalTable, Table | MappingError]:
        """Views have no statistics, but the server's planner has an estimate."""
        described = await super().describe(wanted)
        async with self._connection() as connection:
            for table in set(described.values()):
                if isinstance(table, ColumnTable) and not table.opened and table.rows == Table.rows:
                    with suppress(asyncpg.SyntaxOrAccessError, asyncpg.DataError):
                        plan = await connection.fetchval(
                            f"EXPLAIN (FORMAT JSON) SELECT FROM {table.sql} AS t"
                        )
                        table.rows = orjson.loads(plan)[0]["Plan"]["Plan Rows"]
        return described

    async def _records(self, query: SqlQuery, arguments: Arguments) -> list[Any] | None:
        """All rows, if they are few. Each run tells what to expect of the next."""
        if self._was_large.get(query, query.rows > _FEW_ROWS):
            return None
        records = await self._fetch(query, [arguments.value(parameter) for parameter in query.parameters])
        if len(records) > _FEW_ROWS:
            self._was_large[query] = True
            return None
        return records

    async def few_rows(
        self, query: SqlQuery, arguments: Arguments, seconds: float | None
    ) -> list[Sequence[Any]] | pa.RecordBatch | None:
        if not (records := await self._records(query, arguments)):
            return records
        listed = as_values(records, query.types) if len(records) <= MOST_LISTED else None
        return listed or from_records(records, query.types)

    async def run(
        self, query: SqlQuery, arguments: Arguments, seconds: float | None
    ) -> AsyncGenerator[pa.RecordBatch, None]:
        if (records := await self._records(query, arguments)) is not None:
            if records:
                yield from_records(records, query.types)
            return
        values = [arguments.value(parameter) for parameter in query.parameters]
        rows = 0
        async with aclosing(self._copy(query, values)) as batches:
            async for batch in batches:
                rows += batch.num_rows
                yield batch
        self._was_large[query] = rows > _FEW_ROWS

    async def _fetch(self, query: SqlQuery, values: list[Any]) -> list[Any]:
        """At most one row more than is few."""
        while True:
            try:
                connection, used = await self._pool.acquire()
            except _FAILURES as error:
                raise self.failure(error) from None
            try:
                records: list[Any] = await connection.fetch(_limited(query.text, _FEW_ROWS + 1), *values)
            except _FAILURES as error:
                self._pool.release(connection, reusable=not connection.is_closed())
                if not (used and connection.is_closed()):
                    raise self.failure(error) from None
            except BaseException:
                self._abandon(connection)
                raise
            else:
                self._pool.release(connection, reusable=True)
                return records

    async def _with_literals(self, connection: Connection, query: SqlQuery, values: list[Any]) -> str:
        """COPY takes no parameters, so the server is asked to quote them."""
        if not values:
            return query.text
        types = [x.name for x in (await connection.prepare(query.text, name="")).get_parameters()]
        quoted = ", ".join(f"quote_literal(${number}::{type})" for number, type in enumerate(types, 1))
        literals = await connection.fetchval(f"SELECT ARRAY[{quoted}]", *values)
        return query.filled(literals)

    async def _copy(self, query: SqlQuery, values: list[Any]) -> AsyncGenerator[pa.RecordBatch, None]:
        chunks: asyncio.Queue[bytes | None] = asyncio.Queue(1)
        pending, enough = bytearray(), _FIRST_BYTES
        copying: Connection | None = None

        async def receive(rows: bytes) -> None:
            nonlocal enough
            pending.extend(rows)
            if len(pending) >= enough:
                enough = _BATCH_BYTES
                await chunks.put(bytes(pending))
                pending.clear()

        async def copy() -> None:
            nonlocal copying
            try:
                await self.ping()  # which gets rid of connections that have died
                async with self._connection() as connection:
                    sql = await self._with_literals(connection, query, values)
                    try:
                        copying = connection
                        await connection.copy_from_query(sql, output=receive, format="csv")
                    finally:
                        copying = None
                if pending:
                    await chunks.put(bytes(pending))
            except Exception:
                await chunks.put(None)
                raise
            await chunks.put(None)

        task = asyncio.create_task(copy())
        try:
            while chunk := await chunks.get():
                batch = await asyncio.to_thread(from_csv, chunk, query.types)
                for start in range(0, batch.num_rows, BATCH_ROWS):
                    yield batch.slice(start, BATCH_ROWS)
            await task
        finally:
            if copying:  # more rows may come before the task learns that it is cancelled
                _stop_reading(copying)
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

    async def ping(self) -> None:
        await self._fetch(SqlQuery("SELECT 1", (), (), (), 1), [])

    async def close(self) -> None:
        self._pool.close()
        await self._closing.wait()

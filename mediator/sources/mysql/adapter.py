"""MySQL and MariaDB, through asyncmy."""

import asyncio
import re
from collections.abc import AsyncGenerator, Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import aclosing, suppress
from typing import Any, TypeVar
from weakref import WeakSet

import pyarrow as pa

from mediator.config import SourceConfig
from mediator.errors import DeadlineError, MappingError, MediatorError, SourceError
from mediator.native.query import UnsupportedError
from mediator.native.sql.mysql import MySql
from mediator.native.sql.translator import SqlQuery
from mediator.plan.catalogue import Field
from mediator.plan.parameters import Arguments
from mediator.sources.inventory import Inventory, Wanted
from mediator.sources.mysql import catalogue
from mediator.sources.mysql.columns import Declaration, MySqlTable
from mediator.sources.mysql.connecting import FAILURES, has_zoneless_timestamps
from mediator.sources.mysql.decoding import as_values, from_rows
from mediator.sources.mysql.inventory import read_inventory
from mediator.sources.mysql.session import Session
from mediator.sources.mysql.translator import MySqlQuery, MySqlTranslator
from mediator.sources.pool import Pool
from mediator.sources.source import BATCH_ROWS
from mediator.sources.sql.source import SqlSource
from mediator.sources.sql.tables import ColumnTable, TableName
from mediator.tasks import Tasks
from mediator.terms.columns import MOST_LISTED

_FIRST_ROWS = 1024
_STOP_SECONDS = 2
_LOST = {0, 1053, 1152, 1927, 2003, 2006, 2013, 4031}
_PAST_DEADLINE = {3024, 1969}
_BEYOND_THE_SERVER = {1038, 1690}
"""No room to sort, and a number out of range."""
_REFUSED_MODES = {"ORACLE", "EMPTY_STRING_IS_NULL"}
_QUOTED = re.compile(r"""'(?:[^']|'')*'|`(?:[^`]|``)*`|"((?:[^"]|"")*)\"""")
_SETTINGS = "SELECT @@sql_mode, IF(@@time_zone = 'SYSTEM', @@system_time_zone, @@time_zone)"
T = TypeVar("T")


def _code(error: BaseException) -> object:
    return error.args[0] if error.args else None


def _message(error: BaseException) -> BaseException:
    """The driver's errors are a number and a text."""
    return Exception(error.args[1]) if len(error.args) == 2 and not isinstance(error, OSError) else error


class MySqlSource(SqlSource):
    language = "mysql"
    table_class = MySqlTable
    hands_back = True

    def __init__(self, config: SourceConfig) -> None:
        super().__init__(config)
        self._pool = Pool(
            config.connections, lambda: Session.open(config.url), Session.is_open, Session.close
        )
        self._short: WeakSet[SqlQuery] = WeakSet()
        self._stopping = Tasks()

    def _error(self, error: BaseException) -> MediatorError:
        if _code(error) in _PAST_DEADLINE:
            return DeadlineError("the query ran past its time limit")
        return self.failure(_message(error))

    def _abandon(self, session: Session) -> None:
        """The server notices a closed socket only when it writes. Another session takes this one's place."""

        async def stop() -> None:
            successor, stopped = session, False
            try:
                with suppress(*FAILURES):
                    async with asyncio.timeout(_STOP_SECONDS):
                        successor = await Session.open(self.config.url)
                        await successor.stop(session)
                        stopped = True
            finally:
                self._pool.release(successor, reusable=stopped)

        session.close()
        self._stopping.add(asyncio.create_task(stop()))

    async def _begin(self, work: Callable[[Session], Awaitable[T]]) -> tuple[Session, T]:
        """The caller then holds the session. One that died in the pool is replaced."""
        while True:
            session, used = await self._pool.acquire()
            try:
                return session, await work(session)
            except FAILURES as error:
                self._pool.release(session, reusable=False)
                if not (used and _code(error) in _LOST):
                    raise
            except BaseException:
                self._abandon(session)
                raise

    async def _ask(self, work: Callable[[Session], Awaitable[T]]) -> T:
        try:
            session, result = await self._begin(work)
        except FAILURES as error:
            raise self._error(error) from None
        self._pool.release(session, reusable=True)
        return result

    async def _names(self) -> list[TableName]:
        async def read(session: Session) -> list[TableName]:
            ((modes, zone),) = await session.rows(_SETTINGS)
            self._modes, self._in_utc = set(modes.split(",")), zone in ("UTC", "+00:00", "Etc/UTC")
            self._dialect = MySql(session.is_mariadb)
            self.translator = MySqlTranslator(self._dialect)
            return [
                TableName(x, name, x == current) for x, name, current in await session.rows(catalogue.NAMES)
            ]

        names = await self._ask(read)
        for mode in self._modes & _REFUSED_MODES:
            raise SourceError(
                self.config.name, f"the sql_mode {mode} is not supported; give another in the URL"
            )
        return names

    def _field(self, declaration: Declaration) -> Field:
        if has_zoneless_timestamps(self.config.url):
            declaration = declaration._replace(type=re.sub("^timestamp", "datetime", declaration.type))
        return declaration.field(self._dialect, self._in_utc)

    async def inventory(self, wanted: Wanted, most: int) -> Inventory:
        return await self._ask(lambda session: read_inventory(session, self.config.name, wanted))

    async def _tables(self, names: Collection[TableName]) -> Mapping[TableName, ColumnTable]:
        return await self._ask(lambda x: catalogue.read_tables(x, self.config.name, names, self._field))

    async def _fields(self, table: str) -> list[Field]:
        async def read(session: Session) -> list[Declaration] | MappingError:
            try:
                return await catalogue.declarations(session, table)
            except FAILURES as error:
                if _code(error) in _LOST:
                    raise
                return MappingError(f"the source refuses the query: {_message(error)}")

        if isinstance(found := await self._ask(read), MappingError):
            raise found
        return list(map(self._field, found))

    def _in_usual_syntax(self, query: str) -> str:
        concatenates = "PIPES_AS_CONCAT" in self._modes and "||" in query
        if concatenates or "HIGH_NOT_PRECEDENCE" in self._modes or re.search(r"\\|/\*|--|#", query):
            return ""
        if "ANSI_QUOTES" not in self._modes:
            return query
        return _QUOTED.sub(lambda x: self._dialect.quote(x[1].replace('""', '"')) if x[1] else x[0], query)

    async def few_rows(
        self, query: SqlQuery, arguments: Arguments, seconds: float | None
    ) -> list[Sequence[Any]] | pa.RecordBatch | None:
        """Only for a query whose last result was short, since giving one up costs a connection."""
        if query not in self._short:
            return None
        with suppress(UnsupportedError):
            async with aclosing(self._chunks(query, arguments, seconds)) as chunks:
                if len(rows := await anext(chunks, None) or ()) <= MOST_LISTED:
                    return as_values(rows, query.types)
                if len(rows) < _FIRST_ROWS:
                    return from_rows(rows, query.types)
        self._short.discard(query)
        return None

    async def run(
        self, query: SqlQuery, arguments: Arguments, seconds: float | None
    ) -> AsyncGenerator[pa.RecordBatch, None]:
        count = 0
        async with aclosing(self._chunks(query, arguments, seconds)) as chunks:
            async for rows in chunks:
                count += len(rows)
                yield from_rows(rows, query.types)
        if count <= MOST_LISTED:
            self._short.add(query)

    async def _chunks(
        self, query: SqlQuery, arguments: Arguments, seconds: float | None
    ) -> AsyncGenerator[Sequence[Any], None]:
        assert isinstance(query, MySqlQuery)
        sql = query.with_literals(arguments)

        async def start(session: Session) -> Sequence[Any]:
            await session.start(sql, seconds, query.sorts_text)
            return await session.fetch(_FIRST_ROWS)

        try:
            session, rows = await self._begin(start)
        except FAILURES as error:
            if query.aggregates_or_sorts and _code(error) in _BEYOND_THE_SERVER:
                raise UnsupportedError from None
            raise self._error(error) from None
        try:
            asked = _FIRST_ROWS
            while len(rows) == asked:
                session.pause()
                yield rows
                session.resume()
                rows = await session.fetch(asked := BATCH_ROWS)
            cut = await session.cut_short() if "CONCAT(" in query.text else ""
        except BaseException as error:
            self._abandon(session)
            raise self._error(error) if isinstance(error, FAILURES) else error from None
        self._pool.release(session, reusable=True)
        if cut:
            raise SourceError(self.config.name, cut)
        if rows:
            yield rows

    async def ping(self) -> None:
        await self._ask(lambda session: session.rows("SELECT 1"))

    async def close(self) -> None:
        self._pool.close()
        await self._stopping.wait()

"""Neo4j through its asynchronous driver, with each statement a transaction of its own."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Collection
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace
from typing import Any
from urllib.parse import unquote, urlsplit

import neo4j
import pyarrow as pa
from neo4j.exceptions import ClientError, DriverError, Neo4jError, ServiceUnavailable, SessionExpired

from mediator.config import SourceConfig
from mediator.errors import CatalogueChangedError, DataError, DeadlineError, MappingError, SourceError
from mediator.mapping.model import LogicalTable
from mediator.native.cypher.patterns import Pattern, open_view, parse_table
from mediator.native.cypher.statement import Cause, Manner, Surprise, find_surprise
from mediator.native.cypher.stored import ElusiveError
from mediator.native.cypher.tables import ViewTable
from mediator.native.cypher.translator import CHUNK_ROWS, Cypher, CypherQuery, CypherTranslator
from mediator.plan.catalogue import Table
from mediator.plan.parameters import Arguments
from mediator.sources.inventory import Inventory, Wanted
from mediator.sources.neo4j.catalogue import Catalogue
from mediator.sources.neo4j.decoding import batches
from mediator.sources.neo4j.inventory import read_inventory
from mediator.sources.source import Source

_OLDEST_SERVER = (5, 26)
_CONNECT_SECONDS = 10
_CHUNKS_AHEAD = 4
_FAILURES = (Neo4jError, DriverError, OSError)
_DISCONNECTS = (ServiceUnavailable, SessionExpired)


class Neo4jSource(Source[CypherQuery]):
    def __init__(self, config: SourceConfig) -> None:
        super().__init__(config)
        self.translator = CypherTranslator()
        url = urlsplit(config.url)
        try:
            self._driver = neo4j.AsyncGraphDatabase.driver(
                url._replace(netloc=url.netloc.rpartition("@")[2], path="").geturl(),
                auth=(unquote(url.username), unquote(url.password or "")) if url.username else None,
                max_connection_pool_size=config.connections,
                connection_timeout=_CONNECT_SECONDS,
                user_agent="sparql-mediator",
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (DriverError, ValueError) as error:
            raise self.failure(error) from None
        self._database = unquote(url.path.strip("/")) or None
        # The driver's own limit is for each member of a cluster, and waiting for it times out.
        self._permits = asyncio.Semaphore(config.connections)
        self._catalogue = Catalogue(config, self._fetch, None)
        self._is_outdated = False

    @asynccontextmanager
    async def _result(
        self, text: str, parameters: dict[str, Any], seconds: float | None = None, ahead: int = CHUNK_ROWS
    ) -> AsyncIterator[neo4j.AsyncResult]:
        """Leaving early drops the connection, which stops the query. Closing would run it to its end."""
        async with self._permits:
            for is_last in (False, True):
                session = self._driver.session(
                    database=self._database, default_access_mode=neo4j.READ_ACCESS, fetch_size=ahead
                )
                is_started = False
                try:
                    result = await session.run(neo4j.Query(text, timeout=seconds), parameters)
                    is_started = True
                    yield result
                    return
                except _DISCONNECTS:
                    # One failure makes the driver drop its idle connections, so none is stale now.
                    if is_started or is_last:
                        raise
                except Neo4jError:
                    raise
                except BaseException:
                    session.cancel()
                    raise
                finally:
                    await session.close()

    async def _fetch(self, text: str) -> list[list[Any]]:
        try:
            async with self._result(text, {}) as result:
                return await result.values()
        except _FAILURES as error:
            raise self.failure(error) from None

    def failure(self, error: BaseException) -> SourceError:
        message = error.message if isinstance(error, Neo4jError) else None
        return super().failure(Exception(message) if message else error)

    async def describe(self, wanted: Collection[LogicalTable]) -> dict[LogicalTable, Table | MappingError]:
        (version,), *_ = await self._fetch("CALL dbms.components() YIELD versions RETURN versions[0]")
        if tuple(int(part) for part in version.replace("-", ".").split(".")[:2]) < _OLDEST_SERVER:
            raise SourceError(self.config.name, f"the server is Neo4j {version}; 5.26 or later is needed")
        found = dict(zip(wanted, await asyncio.gather(*map(self._resolve, wanted)), strict=True))
        names = {x: logical.name or "a query" for logical, x in found.items() if isinstance(x, Pattern)}
        catalogue = Catalogue(self.config, self._fetch, self._catalogue)
        await catalogue.read(names)
        self._catalogue, self._is_outdated = catalogue, False
        return {logical: catalogue.tables[x] if isinstance(x, Pattern) else x for logical, x in found.items()}

    async def inventory(self, wanted: Wanted, most: int) -> Inventory:
        return await read_inventory(self._fetch, self.config.name, wanted, most)

    async def _resolve(self, logical: LogicalTable) -> Pattern | ViewTable | MappingError:
        try:
            if logical.iterator:
                raise MappingError("Neo4j has no documents for an iterator to pick from")
            if logical.query is None:
                return parse_table(logical.name or "")
            query = logical.query.strip().removesuffix(";")
            columns, rows = await self._explain(query)
            if pattern := open_view(query):
                return pattern
            # TERMINATE TRANSACTIONS counts as reading too, but no command can be a subquery.
            await self._explain(f"CALL () {{\n{query}\n}} RETURN true")
            return ViewTable(self.config.name, query, columns, rows)
        except MappingError as error:
            return error

    async def _explain(self, query: str) -> tuple[tuple[str, ...], float]:
        """The columns and estimated rows of a query that only reads."""
        try:
            async with self._result(f"EXPLAIN {query}", {}) as result:
                columns, summary = result.keys(), await result.consume()
        except ClientError as error:
            raise MappingError(f"the source refuses the query: {error.message}") from None
        except _FAILURES as error:
            raise self.failure(error) from None
        if summary.query_type != "r":
            raise MappingError("the query could change the database, and sources are only read")
        if not (columns and summary.plan):
            raise MappingError("the query returns no column")
        return columns, summary.plan["args"].get("EstimatedRows", Table.rows)

    async def outdated(self) -> bool:
        return self._is_outdated

    async def doubts(self) -> list[str]:
        return list(self._catalogue.doubts())

    async def run(
        self, query: CypherQuery, arguments: Arguments, seconds: float | None
    ) -> AsyncGenerator[pa.RecordBatch, None]:
        manner, has_begun = query.manner, False
        while True:
            cypher = query.written(manner)
            try:
                async with aclosing(self._chunks(cypher, arguments, seconds, manner)) as chunks:
                    async for rows in chunks:
                        has_begun = True
                        for batch in batches(rows, cypher.outputs, len(query.columns)):
                            yield batch
                return
            except ElusiveError:
                manner = replace(manner, by_value=False)
            except Neo4jError as error:
                if "TransactionTimedOut" in (error.code or ""):
                    raise DeadlineError("the query ran past its time limit") from None
                if surprise := find_surprise(error.message or "", cypher.surprises):
                    await self._learn(surprise, "LIST<INTEGER" in (error.message or ""))
                    manner = replace(manner, hopeful=False)
                    query.manner = replace(query.manner, hopeful=False)
                elif "OutOfMemory" in (error.code or "") and manner.collected and not has_begun:
                    manner = replace(manner, collected=False)
                else:
                    raise self.failure(error) from None
            except _FAILURES as error:
                raise self.failure(error) from None

    async def _chunks(
        self, cypher: Cypher, arguments: Arguments, seconds: float | None, manner: Manner
    ) -> AsyncGenerator[list[list[Any]], None]:
        parameters = {
            name: convert(arguments.value(fixed), *extras) if convert else arguments.value(fixed)
            for name, (fixed, convert, extras) in cypher.parameters.items()
        }
        rows: list[list[Any]] = []
        ahead = _CHUNKS_AHEAD if manner.collected else CHUNK_ROWS
        async with self._result(cypher.text, parameters, seconds, ahead) as result:
            async for (chunk,) in result:
                if isinstance(chunk, int):
                    index = cypher.guards[chunk]
                    name = f"{index.element.labels[0]}.{index.properties[0]}"
                    self._catalogue.mixed.update([name] if index.within else [])
                    raise self._changed(name, "a list or a new type")
                rows += chunk
                if len(rows) >= CHUNK_ROWS // 2:
                    yield rows
                    rows = []
        if rows:
            yield rows

    def _changed(self, name: str, found: str) -> CatalogueChangedError:
        self._is_outdated = True
        return CatalogueChangedError(self.config.name, f"{name} has come to hold {found}; ask again")

    async def _learn(self, surprise: Surprise, may_be_bytes: bool) -> None:
        """Returns if the plan still holds, and only its statement must be more careful."""
        cause, stored = surprise
        if cause is Cause.LIST_IN_KEY:
            raise DataError(
                f"source '{self.config.name}': {stored} holds a list, so it can't be part of a key"
            )
        if cause is Cause.TYPE_IN_KEY:
            self._catalogue.mixed.add(str(stored))
        elif cause is Cause.ODD_SPELLING:
            stored.plainly_spelt = False
        else:
            stored.usual = None
            if not (may_be_bytes and await self._catalogue.holds_bytes(stored)):
                return
            stored.binary = True
        raise self._changed(str(stored), cause.value)

    async def ping(self) -> None:
        await self._fetch("RETURN 1")

    async def close(self) -> None:
        await self._driver.close()

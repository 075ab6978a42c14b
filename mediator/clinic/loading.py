"""Stores the clinic in real servers. It replaces only what is named `clinic_...` or `Clinic...`."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from typing import Any
from urllib.parse import unquote, urlsplit

from mediator.clinic.generator import generate
from mediator.clinic.records import Clinic, as_dicts
from mediator.clinic.tables import care_tables, definitions, insert, visit_tables
from mediator.config import Config, SourceConfig
from mediator.errors import SourceError

CONNECT_SECONDS = 10
LABEL_PREFIX = "Clinic"

Store = Callable[[Clinic], Awaitable[None]]


def load(config: Config, label_prefix: str = LABEL_PREFIX) -> Clinic:
    """Stores the clinic in the sources of conf/clinic.toml, and returns its records.

    Nothing is changed unless all four servers accept the login. `label_prefix` keeps several copies apart in
    one Neo4j database; the mappings must then name the same labels.
    """
    clinic = generate()
    asyncio.run(_load(clinic, config, label_prefix))
    return clinic


async def _load(clinic: Clinic, config: Config, label_prefix: str) -> None:
    servers = {
        "patients": _neo4j(config.sources["patients"].url, label_prefix),
        "results": _mongodb(config.sources["results"].url),
        "care": _mysql(config.sources["care"].url),
        "visits": _postgresql(config.sources["visits"].url),
    }
    async with AsyncExitStack() as connections:
        stores = {}
        for name, server in servers.items():
            with _blaming(config.sources[name]):
                stores[name] = await connections.enter_async_context(server)
        for name, store in stores.items():
            with _blaming(config.sources[name]):
                await store(clinic)


@contextmanager
def _blaming(source: SourceConfig) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the four drivers' errors have no narrower base
        raise SourceError(source.name, source.redact(str(error) or type(error).__name__)) from None


@asynccontextmanager
async def _postgresql(url: str) -> AsyncIterator[Store]:
    import asyncpg

    async def store(clinic: Clinic) -> None:
        tables = visit_tables(clinic)
        async with connection.transaction():
            for statement in definitions(tables):
                await connection.execute(statement)
            for table in tables:
                await connection.copy_records_to_table(table.name, records=table.rows)
                await connection.execute(f"ANALYZE {table.name}")

    connection = await asyncpg.connect(url, timeout=CONNECT_SECONDS)
    try:
        yield store
    finally:
        await connection.close()


@asynccontextmanager
async def _mysql(url: str) -> AsyncIterator[Store]:
    from mediator.sources.mysql.connecting import connect

    async def store(clinic: Clinic) -> None:
        tables = care_tables(clinic)
        async with connection.cursor() as cursor:
            await cursor.execute("SET sql_notes = 0")  # or the driver logs each table that was not there
            for statement in definitions(tables):
                await cursor.execute(statement)
            for table in tables:
                await cursor.executemany(insert(table, "%s"), [tuple(row) for row in table.rows])
            await connection.commit()
            await cursor.execute(f"ANALYZE TABLE {', '.join(table.name for table in tables)}")

    connection = await connect(url)
    try:
        yield store
    finally:
        await connection.ensure_closed()


@asynccontextmanager
async def _mongodb(url: str) -> AsyncIterator[Store]:
    from pymongo import AsyncMongoClient

    async def store(clinic: Clinic) -> None:
        await results.drop()
        await results.create_index("id", unique=True)
        await results.create_index("patient_id")
        await results.insert_many(result.document() for result in clinic.results)

    async with AsyncMongoClient[Any](url, serverSelectionTimeoutMS=CONNECT_SECONDS * 1000) as client:
        results = client.get_default_database()["clinic_results"]
        await results.database.command("ping")
        yield store


@asynccontextmanager
async def _neo4j(url: str, prefix: str) -> AsyncIterator[Store]:
    from neo4j import AsyncGraphDatabase

    patient, medication, takes = (f"`{prefix}{name}`" for name in ("Patient", "Medication", "Takes"))

    async def store(clinic: Clinic) -> None:
        for pattern, key in (
            (f"(n:{patient})", "id"),
            (f"(n:{medication})", "code"),
            (f"()-[n:{takes}]-()", "id"),
        ):
            constraint = f"CREATE CONSTRAINT IF NOT EXISTS FOR {pattern} REQUIRE n.{key} IS UNIQUE"
            await (await session.run(constraint)).consume()
        async with await session.begin_transaction() as transaction:
            for label, nodes in ((patient, clinic.patients), (medication, clinic.medications)):
                await transaction.run(f"MATCH (n:{label}) DETACH DELETE n")
                await transaction.run(
                    f"UNWIND $rows AS row CREATE (n:{label}) SET n = row", rows=as_dicts(nodes)
                )
            await transaction.run(
                f"""UNWIND $rows AS row
                MATCH (p:{patient} {{id: row.patient_id}})
                MATCH (m:{medication} {{code: row.medication_code}})
                CREATE (p)-[:{takes} {{id: row.id, daily_dose: row.daily_dose}}]->(m)""",
                rows=as_dicts(clinic.prescriptions),
            )

    parts = urlsplit(url)
    login = (unquote(parts.username), unquote(parts.password or "")) if parts.username else None
    address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    driver = AsyncGraphDatabase.driver(address, auth=login, connection_timeout=CONNECT_SECONDS)
    async with driver, driver.session(database=unquote(parts.path[1:]) or None) as session:
        await driver.verify_connectivity()
        yield store

"""Scratch space and statements on the real test servers, which concurrent test runs share.

Every function is synchronous, and may be called from asynchronous tests too.
"""

import asyncio
import json
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import urlsplit

import asyncmy
import asyncpg
import neo4j
import pymongo
import pytest

from tools.services import SERVERS, Services


def running_urls():
    """The contents of .services/urls.json. Fails the test unless all the servers are running."""
    services = Services()
    stopped = [name for name in SERVERS if not services[name].running]
    if stopped or not services.urls_file.exists():
        names = ", ".join(stopped or SERVERS)
        pytest.fail(f"This test needs the test servers ({names}): run `make services`.", pytrace=False)
    return json.loads(services.urls_file.read_text())


def unique_name():
    """A name that needs no quoting as a database, table, collection or label."""
    return f"t{secrets.token_hex(6)}"


def create_database(url):
    """Creates an empty database on the PostgreSQL, MySQL or MongoDB server of `url`, and returns its URL."""
    name = unique_name()
    if urlsplit(url).scheme != "mongodb":  # which creates it on the first write
        run(url, f"CREATE DATABASE {name}")
    return _in_database(url, name)


def drop_database(url):
    """Drops a database that `create_database` made."""
    parts = urlsplit(url)
    if parts.scheme == "mongodb":
        run(url, {"dropDatabase": 1})
    else:
        despite_clients = "WITH (FORCE)" if parts.scheme == "postgresql" else ""
        run(_in_database(url, "scratch"), f"DROP DATABASE {parts.path[1:]} {despite_clients}")


@contextmanager
def scratch_database(url):
    """Yields the URL of an empty database, and drops it afterwards."""
    scratch = create_database(url)
    try:
        yield scratch
    finally:
        drop_database(scratch)


@contextmanager
def scratch_labels(url):
    """Yields a prefix for labels, and afterwards deletes the nodes, constraints and indexes that bear it.

    Neo4j Community has a single database, so this stands in for `scratch_database`.
    """
    prefix = unique_name()
    try:
        yield prefix
    finally:
        drop_labels(url, prefix)


def drop_labels(url, prefix):
    for kind in ("CONSTRAINT", "INDEX"):
        names = f"SHOW {kind} YIELD name, labelsOrTypes WHERE labelsOrTypes[0] STARTS WITH $p RETURN name"
        for (name,) in run(url, (names, {"p": prefix})):
            run(url, f"DROP {kind} `{name}`")
    labels = "CALL db.labels() YIELD label WHERE label STARTS WITH $p RETURN label"
    for (label,) in run(url, (labels, {"p": prefix})):
        run(url, f"MATCH (n:`{label}`) CALL (n) {{ DETACH DELETE n }} IN TRANSACTIONS")


def run(url, *statements):
    """Runs statements in order on one connection, committing each, and returns the last one's result.

    In SQL and Cypher a statement is a text, or a pair of a text and the driver's parameters (`$1`, `%s`,
    `$name`), and the result is a list of tuples. On MongoDB a statement is a command document, and the
    result is its reply or, for a command that opens a cursor, the list of its documents.
    """
    scheme = urlsplit(url).scheme
    if scheme == "mongodb":
        return _run_commands(url, statements)
    pairs = [(statement, None) if isinstance(statement, str) else statement for statement in statements]
    if scheme == "bolt":
        return _run_cypher(url, pairs)
    run_sql = {"postgresql": _run_postgresql, "mysql": _run_mysql}[scheme]
    with ThreadPoolExecutor(1) as thread:  # the caller's thread may have a running event loop
        return thread.submit(asyncio.run, run_sql(url, pairs)).result()


def _in_database(url, name):
    return urlsplit(url)._replace(path=f"/{name}").geturl()


async def _run_postgresql(url, pairs):
    connection = await asyncpg.connect(url)
    try:
        results = [await connection.fetch(text, *(parameters or ())) for text, parameters in pairs]
    finally:
        await connection.close()
    return [tuple(row) for row in results[-1]]


async def _run_mysql(url, pairs):
    parts = urlsplit(url)
    login = {"user": parts.username, "password": parts.password, "database": parts.path[1:]}
    connection = await asyncmy.connect(
        host=parts.hostname, port=parts.port, autocommit=True, allow_public_key_retrieval=True, **login
    )
    try:
        async with connection.cursor() as cursor:
            for text, parameters in pairs:
                await cursor.execute(text, parameters)
            return list(await cursor.fetchall())
    finally:
        await connection.ensure_closed()


def _run_commands(url, commands):
    with pymongo.MongoClient(url, tz_aware=True) as client:
        database = client.get_default_database()
        for command in commands:
            if next(iter(command)) in ("find", "aggregate", "listCollections", "listIndexes"):
                result = list(database.cursor_command(command))
            else:
                result = database.command(command)
                assert not result.get("writeErrors"), result["writeErrors"]
        return result


def _run_cypher(url, pairs):
    parts = urlsplit(url)
    address, login = f"bolt://{parts.hostname}:{parts.port}", (parts.username, parts.password)
    with neo4j.GraphDatabase.driver(address, auth=login) as driver, driver.session() as session:
        results = [session.run(text, parameters).values() for text, parameters in pairs]
    return [tuple(row) for row in results[-1]]

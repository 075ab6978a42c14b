"""Statements and short-lived catalogues on a Trino whose catalogues are dynamic."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote, urlsplit

from mediator.config import SourceConfig
from mediator.native.sql.trino_values import quoted
from mediator.sources.trino.client import Client
from tools.datasets.connections import wait

# As docs/trino.md has them.
_OPTIONS = {
    "postgresql": "?options=-c%20intervalstyle=iso_8601",
    "mysql": "?useServerPrepStmts=true&allowPublicKeyRetrieval=true",
}


def run(url: str, *statements: str) -> list[list[Any]]:
    """The last one's rows."""

    async def in_turn() -> list[list[Any]]:
        client = Client(SourceConfig("trino", "trino", url))
        try:
            return [await client.rows(statement) for statement in statements][-1]
        finally:
            await client.close()

    return wait(in_turn())


def properties(source: str) -> dict[str, str]:
    """Those of a catalogue for the database at this URL."""
    url = urlsplit(source)
    if url.scheme == "mongodb":
        return {"mongodb.connection-url": source}
    database = url.path if url.scheme == "postgresql" else ""  # MySQL's databases are Trino's schemas
    return {
        "connection-url": f"jdbc:{url.scheme}://{url.hostname}:{url.port}{database}{_OPTIONS[url.scheme]}",
        "connection-user": unquote(url.username or ""),
        "connection-password": unquote(url.password or ""),
    }


@contextmanager
def catalogue(trino: str, connector: str, settings: dict[str, str]) -> Iterator[str]:
    """Yields its name."""
    name = f"{connector}_{secrets.token_hex(6)}"
    listed = ", ".join(f'"{key}" = {quoted(value)}' for key, value in settings.items())
    run(trino, f"CREATE CATALOG {name} USING {connector}" + f" WITH ({listed})" * bool(listed))
    try:
        yield name
    finally:
        run(trino, f"DROP CATALOG {name}")

"""Loads each data set into a test server once, and finds it there on later runs."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

import pymongo

from benchmarks.queries import Native
from benchmarks.systems.floor import connected
from tools.datasets import loading
from tools.datasets.loading import TableData
from tools.services import Services
from tools.services.system import locked


@dataclass(frozen=True)
class Place:
    url: str
    label_prefix: str = ""
    """Neo4j Community has one database, so there a data set's labels start with its name."""


Fill = Callable[[Place], None]


def filling(tables: Callable[[], Sequence[TableData]]) -> Fill:
    return lambda place: loading.load(place.url, tables(), place.label_prefix)


async def loaded(kind: str, name: str, fill: Fill, again: bool = False) -> Place:
    """The database `bench_NAME` on the server of that kind."""
    server, name = Services()[kind], f"bench_{name}"
    in_database = Place(urlsplit(server.url)._replace(path=f"/{name}").geturl())
    place = Place(server.url, f"{name}_") if kind == "neo4j" else in_database
    stamp = server.folder / "home" / f"{name}.loaded"  # erased with the server's data
    with locked(stamp.with_suffix(".lock")):
        if again or not stamp.exists():
            print(f"Loading {name} into {kind}", file=sys.stderr)
            stamp.unlink(missing_ok=True)
            await _empty(kind, server.url, name)
            if kind == "postgresql":
                await _run(place.url, "CREATE EXTENSION pgcrypto")  # Ontop's SQL calls it
            fill(place)
            stamp.touch()
    return place


async def _run(url: str, *statements: str) -> None:
    async with connected(url) as fetch:
        for statement in statements:
            await fetch(Native(statement))


async def _empty(kind: str, url: str, name: str) -> None:
    if kind == "mongodb":
        async with pymongo.AsyncMongoClient[dict[str, object]](url) as client:
            await client.drop_database(name)
    elif kind == "neo4j":
        await _drop_labels(url, f"{name}_")
    else:
        quiet = ["SET sql_notes = 0"] if kind == "mysql" else []  # asyncmy prints notes
        await _run(url, *quiet, f"DROP DATABASE IF EXISTS {name}", f"CREATE DATABASE {name}")


async def _drop_labels(url: str, prefix: str) -> None:
    async with connected(url) as fetch:
        for kind in ("CONSTRAINT", "INDEX"):
            names = f"SHOW {kind} YIELD name, labelsOrTypes WHERE labelsOrTypes[0] STARTS WITH $1 RETURN name"
            for (name,) in await fetch(Native(names, [prefix])):
                await fetch(Native(f"DROP {kind} `{name}`"))
        labels = "CALL db.labels() YIELD label WHERE label STARTS WITH $1 RETURN label"
        for (label,) in await fetch(Native(labels, [prefix])):
            await fetch(Native(f"MATCH (n:`{label}`) CALL (n) {{ DELETE n }} IN TRANSACTIONS"))

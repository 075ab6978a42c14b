"""Scratch space on the test cluster of Trino, and configurations that use it."""

import logging
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import replace
from urllib.parse import urlsplit

import pytest

from mediator.config import TrinoConfig
from tests.support.engines import opened
from tests.support.servers import unique_name
from tools.datasets.catalogues import catalogue, properties, run
from tools.services import TRINO, Services

_TYPES = {
    "int": "bigint",
    "text": "varchar",
    "double": "double",
    "decimal": "decimal(10, 2)",
    "bool": "boolean",
    "date": "date",
    "instant": "timestamp(3) with time zone",
}


def cluster():
    """The coordinator's URL. Fails the test unless both nodes are running."""
    services = Services()
    if not all(services[name].running for name in TRINO):
        pytest.fail("This test needs Trino: run `python -m tools.services --trino start`.", pytrace=False)
    return services["trino"].url


@contextmanager
def scratch_schema():
    """Yields the URL of an empty schema in the workers' memory."""
    name = unique_name()
    run(cluster(), "CREATE CATALOG IF NOT EXISTS scratch USING memory", f"CREATE SCHEMA scratch.{name}")
    try:
        yield f"{cluster()}/scratch/{name}"
    finally:
        run(cluster(), f"DROP SCHEMA scratch.{name} CASCADE")


def _cell(value):
    if isinstance(value, list):
        return f"ARRAY[{', '.join(map(_cell, value))}]"
    text = (
        str(value).replace("inf", "Infinity").replace("nan", "NaN")
        if isinstance(value, float)
        else str(value)
    )
    return "NULL" if value is None else "'" + text.replace("'", "''") + "'"


def create_table(url, name, columns, rows):
    """`columns` has, by name, a type of the differential tests and whether the column holds lists."""
    types = {x: f"array({_TYPES[type]})" if many else _TYPES[type] for x, (type, many) in columns.items()}
    values = ", ".join(f"ROW({', '.join(_cell(row[x]) for x in columns)})" for row in rows)
    items = ", ".join(f"CAST({x} AS {type}) AS {x}" for x, type in types.items())
    run(url, f"CREATE TABLE {name} AS SELECT {items} FROM (VALUES {values}) AS t({', '.join(columns)})")


def catalogue_for(url, **changes):
    return catalogue(cluster(), urlsplit(url).scheme, properties(url) | changes)


@contextmanager
def as_source(url):
    """Yields the URL at which Trino shows this PostgreSQL or MySQL database."""
    parts = urlsplit(url)
    with catalogue_for(url) as name:
        yield f"{cluster()}/{name}{'/public' if parts.scheme == 'postgresql' else parts.path}"


@contextmanager
def with_engine(config, **settings):
    """Yields the configuration with a catalogue for each source that can have one, and no threshold."""
    with ExitStack() as cleanup:
        catalogues = {
            name: cleanup.enter_context(catalogue_for(source.url))
            for name, source in config.sources.items()
            if source.kind in ("postgresql", "mysql", "mongodb") and not source.row_limit
        }
        yield replace(config, trino=TrinoConfig(cluster(), catalogues, **{"min_rows": 0} | settings))


@contextmanager
def counting(engine, counts):
    """Counts the "statements" that Trino is sent, and each cause for which the local engine stands in."""
    log, send = logging.getLogger("mediator"), engine.trino.pages

    def count_cause(record):
        counts[record.args[0]] += 1

    def pages(*arguments):
        counts["statements"] += 1
        return send(*arguments)

    engine.trino.pages = pages
    log.addFilter(count_cause)
    try:
        yield
    finally:
        log.removeFilter(count_cause)
        engine.trino.pages = send


@asynccontextmanager
async def as_engine(config, counts, **settings):
    with with_engine(config, **settings) as config:
        async with opened(config) as engine:
            with counting(engine, counts):
                yield engine


def take_all(engine):
    """Leaves the sources nothing but scans."""
    engine.preparer.supports = lambda _, node: not node.inputs

"""The adapter for each kind of source. Its module, and so its driver, is loaded when first used."""

from importlib import import_module
from typing import Any

from mediator.config import SourceConfig
from mediator.sources.source import Source

_ADAPTERS = {
    "postgresql": "postgresql.adapter.PostgreSqlSource",
    "mysql": "mysql.adapter.MySqlSource",
    "trino": "trino.adapter.TrinoSource",
    "sqlite": "sqlite.adapter.SqliteSource",
    "duckdb": "duckdb.file.DuckDbSource",
    "folder": "folder.adapter.FolderSource",
    "mongodb": "mongodb.adapter.MongoDbSource",
    "neo4j": "neo4j.adapter.Neo4jSource",
    "sparql": "sparql.adapter.EndpointSource",
    "rdf": "rdf.RdfSource",
}


def create_source(config: SourceConfig) -> Source[Any]:
    module, _, name = _ADAPTERS[config.kind].rpartition(".")
    source: Source[Any] = getattr(import_module(f"mediator.sources.{module}"), name)(config)
    return source

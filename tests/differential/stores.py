"""Puts a world's tables into real sources, and writes its mappings and configuration."""

import csv
import sqlite3
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal

import duckdb
import orjson
import pyarrow as pa
import pyarrow.parquet as pq
from bson import Decimal128

from mediator.config import Config, SourceConfig
from tests.differential.endpoint import serve_endpoints
from tests.differential.worlds import DATATYPES, EX, XSD, lexical
from tests.support import servers, trino

STORES = ("postgresql", "mysql", "sqlite", "duckdb", "csv", "json", "parquet", "mongodb", "neo4j", "endpoint")
PAIR = "rr:predicateObjectMap [ rr:predicate {}; rr:objectMap [ {} ] ]"
_SQL_TYPES = {
    "int": "BIGINT",
    "text": "VARCHAR(20)",
    "double": "DOUBLE PRECISION",
    "decimal": "DECIMAL(10, 2)",
    "bool": "BOOLEAN",
    "date": "DATE",
    "mixed": "",
}
_INSTANTS = {"mysql": "TIMESTAMP(3) NULL", "sqlite": "TIMESTAMP"}
# Types that a store lacks. It holds their text, and the mapping gives the datatype.
AS_TEXT = {
    "csv": set(DATATYPES),
    "json": {"decimal", "date", "instant"},
    "mongodb": {"date"},
    "neo4j": {"decimal"},
    "sqlite": {"instant"},
    "trino-mysql": {"bool"},  # the connector shows 0 and 1
}
_ARROW_TYPES = {
    "int": pa.int64(),
    "text": pa.string(),
    "double": pa.float64(),
    "decimal": pa.decimal128(10, 2),
    "bool": pa.bool_(),
    "date": pa.date32(),
    "instant": pa.timestamp("us", "UTC"),
}


def _stored(value, column, store):
    if isinstance(value, list):
        return [_stored(element, column, store) for element in value]
    if value is not None and (
        column.type in AS_TEXT.get(store, ()) or (store == "sqlite" and isinstance(value, Decimal | date))
    ):
        return lexical(value)
    if isinstance(value, datetime) and store == "mysql":
        return value.replace(tzinfo=None)
    return Decimal128(value) if isinstance(value, Decimal) and store == "mongodb" else value


def _rows(table):
    return [
        {column.name: _stored(row[column.name], column, table.store) for column in table.columns}
        for row in table.rows
    ]


def _sql(tables, store):
    """Statements with their parameters."""
    for table in tables:
        types = {**_SQL_TYPES, "instant": _INSTANTS.get(store, "TIMESTAMPTZ")}
        parts = [f"{column.name} {types[column.type]}{'[]' * column.many}" for column in table.columns]
        parts += [f"PRIMARY KEY ({', '.join(column.name for column in table.ids)})"] * table.keyed
        yield f"CREATE TABLE {table.name} ({', '.join(parts)})", ()
        marks = [
            {"postgresql": f"${number + 1}", "mysql": "%s"}.get(store, "?")
            for number in range(len(table.columns))
        ]
        yield from (
            (f"INSERT INTO {table.name} VALUES ({', '.join(marks)})", tuple(row.values()))
            for row in _rows(table)
        )
    for table in tables if store in ("postgresql", "mysql") else ():
        for column, parent in table.foreign_keys:
            yield (
                f"ALTER TABLE {table.name} ADD FOREIGN KEY ({column.name}) REFERENCES {parent.name} (id0)",
                (),
            )


def _spelt(value):
    """The text of a number in a JSON file is as the file spells it."""
    if isinstance(value, list):
        return list(map(_spelt, value))
    if isinstance(value, float):
        return orjson.Fragment(lexical(value).replace("INF", "Infinity"))
    return value


def _write_file(table, folder):
    rows, path = _rows(table), folder / f"{table.name}.{table.store}"
    if table.store == "parquet":
        pq.write_table(
            pa.Table.from_pylist(rows, pa.schema([(x.name, _ARROW_TYPES[x.type]) for x in table.columns])),
            path,
        )
    elif table.store == "json":
        path.write_bytes(orjson.dumps([{name: _spelt(x) for name, x in row.items()} for row in rows]))
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)


def load_store(store, tables, folder, urls, cleanup):
    """The settings that lead to the tables, and the prefix of their names."""
    keys = {table.name: (tuple(column.name for column in table.ids),) for table in tables if table.keyed}
    if store == "trino":
        url = cleanup.enter_context(trino.scratch_schema())
        for table in tables:
            columns = {x.name: (x.type, x.many) for x in table.columns}
            trino.create_table(url, table.name, columns, _rows(table))
        return {"kind": store, "url": url, "keys": keys}, ""
    if store.startswith("trino-"):  # Trino, reading that server through its connector
        server = store.removeprefix("trino-")
        own, _ = load_store(server, [replace(x, store=server) for x in tables], folder, urls, cleanup)
        url = cleanup.enter_context(trino.as_source(own["url"]))
        return {"kind": "trino", "url": url, "keys": keys}, ""
    if store in ("postgresql", "mysql", "mongodb"):
        url = cleanup.enter_context(servers.scratch_database(urls[store]))
        if store == "mongodb":
            commands = [{"insert": table.name, "documents": _rows(table)} for table in tables]
            indexes = (
                (name, {"key": dict.fromkeys(key, 1), "name": "key", "unique": True})
                for name, (key,) in keys.items()
            )
            servers.run(
                url, *commands, *({"createIndexes": name, "indexes": [index]} for name, index in indexes)
            )
        else:
            servers.run(url, *["SET time_zone = '+00:00'"] * (store == "mysql"), *_sql(tables, store))
        return {"kind": store, "url": url}, ""
    if store == "neo4j":
        prefix = cleanup.enter_context(servers.scratch_labels(urls[store]))
        nodes = (
            (f"UNWIND $rows AS row CREATE (n:{prefix}{x.name}) SET n = row", {"rows": _rows(x)})
            for x in tables
        )
        # Some keys are constraints and the others are configured, and some tables have indexes.
        constrained = [x for x in tables if x.keyed and len(x.rows) % 3]
        schema = [
            f"CREATE CONSTRAINT FOR (n:{prefix}{x.name}) REQUIRE (n.{', n.'.join(keys[x.name][0])}) IS UNIQUE"
            for x in constrained
        ]
        for table in (x for x in tables if len(x.rows) > 3 and len(x.rows) != 5):
            for column in (x for x in table.columns if not (table in constrained and [x] == table.ids)):
                name = f"{prefix}{table.name}{column.name}"
                schema += [f"CREATE INDEX {name} FOR (n:{prefix}{table.name}) ON (n.{column.name})"]
                schema += [f"CALL db.awaitIndex('{name}')"]
        servers.run(urls[store], *schema, *nodes)
        configured = {prefix + x.name: keys[x.name] for x in tables if x.keyed and x not in constrained}
        return {"kind": store, "url": urls[store], "keys": configured}, prefix
    if store in ("sqlite", "duckdb"):
        with closing(
            (sqlite3 if store == "sqlite" else duckdb).connect(str(path := folder / f"data.{store}"))
        ) as connection:
            for statement in _sql(tables, store):
                connection.execute(*statement)
            connection.commit()
        return {"kind": store, "path": path}, ""
    (path := folder / store).mkdir()
    for table in tables:
        _write_file(table, path)
    return {"kind": "folder", "path": path, "keys": keys}, ""


def _object_map(object, store):
    name = object.column.name
    match object.form:
        case "template":
            return f'rr:template "{EX}{object.target.prefix}{{{name}}}"'
        case "parent":
            on = f'rr:joinCondition [ rr:child "{name}"; rr:parent "id0" ]'
            return f"rr:parentTriplesMap :{object.target.name}; {on}"
        case "tagged":
            return f'rr:column "{name}"; rr:language "en"'
        case "string":
            return f'rr:column "{name}"; rr:datatype xsd:string'
    lacking = object.column.type in AS_TEXT.get(store, ())
    return f'rr:column "{name}"' + (f"; rr:datatype xsd:{DATATYPES[object.column.type]}" if lacking else "")


def _triples_map(table, prefix):
    rows = f'rr:tableName "{prefix}{table.name}"'
    if table.only_positive:
        rows = f'rr:sqlQuery "SELECT * FROM {table.name} WHERE {table.only_positive.name} > 0"'
    template = table.prefix + "-".join(f"{{{column.name}}}" for column in table.ids)
    subject = (
        f'rr:template "{template}"; rr:termType rr:BlankNode'
        if table.blank
        else f'rr:template "{EX}{template}"'
    )
    subject += f"; rr:class :{table.cls}" + (f"; rr:graph :{table.graph}" if table.graph else "")
    pairs = (PAIR.format(f":{x.predicate}", _object_map(x, table.store)) for x in table.objects)
    return (
        ";\n  ".join([f":{table.name} rr:logicalTable [ {rows} ]", f"rr:subjectMap [ {subject} ]", *pairs])
        + " .\n"
    )


@contextmanager
def stored(world, folder, urls):
    """Yields the configuration."""
    prologue = f"PREFIX rr: <http://www.w3.org/ns/r2rml#> PREFIX xsd: <{XSD}> PREFIX : <{EX}>\n"
    (ontology := folder / "ontology.ttl").write_text(
        prologue + "".join(f":{s} <{p}> :{o} .\n" for s, p, o in world.axioms)
    )
    with ExitStack() as cleanup:
        sources, mapped = serve_endpoints(world, folder, cleanup)
        for store in dict.fromkeys(table.store for table in mapped):
            tables = [table for table in mapped if table.store == store]
            settings, prefix = load_store(store, tables, folder, urls, cleanup)
            (mapping := folder / f"{store}.ttl").write_text(
                prologue + "".join(_triples_map(x, prefix) for x in tables)
            )
            sources[store] = SourceConfig(
                store, mappings=(mapping,), connections=world.random.choice([1, 4]), **settings
            )
        yield Config(folder / "mediator.toml", (ontology,) if world.axioms else (), sources=sources)

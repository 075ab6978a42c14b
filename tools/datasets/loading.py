"""Bulk loads of Arrow tables into PostgreSQL, MySQL, MongoDB and Neo4j."""

import io
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

import neo4j
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pymongo
from bson import Decimal128

from tools.datasets.connections import mysql, postgresql, wait

BATCH_ROWS = 20_000
VARCHAR_WIDTH = 200
"""Three such columns fit in one of MySQL's keys. Longer text is TEXT."""


@dataclass(frozen=True)
class ForeignKey:
    columns: tuple[str, ...]
    table: str
    references: tuple[str, ...]


@dataclass(frozen=True)
class TableData:
    """Names are taken as SQL takes them without quotes: PostgreSQL alone puts them in lower case."""

    name: str
    rows: pa.Table
    primary_key: tuple[str, ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()
    indexes: tuple[tuple[str, ...], ...] = ()
    """Besides those that the primary key and each foreign key get."""

    def secondary_indexes(self) -> list[tuple[str, ...]]:
        wanted = dict.fromkeys((*(key.columns for key in self.foreign_keys), *self.indexes))
        return [columns for columns in wanted if columns != self.primary_key[: len(columns)]]


def load(url: str, tables: Sequence[TableData], label_prefix: str = "") -> None:
    """Creates and fills tables that do not exist yet, with their keys, indexes and statistics.

    A table is a collection in MongoDB, with dates as ISO text. In Neo4j it is a label that starts with
    `label_prefix`, with decimals as floats. In both, NULL is an absent field. A foreign key is declared only
    where its target is among `tables`.
    """
    scheme = urlsplit(url).scheme
    if scheme == "mongodb":
        _load_mongodb(url, tables)
    elif scheme in ("bolt", "neo4j"):
        _load_neo4j(url, tables, label_prefix)
    else:
        wait({"postgresql": _load_postgresql, "mysql": _load_mysql}[scheme](url, tables))


def as_stored(rows: pa.Table, kind: str) -> pa.Table:
    """The rows with the types that they have in a kind of server."""

    def stored(column: pa.ChunkedArray) -> pa.ChunkedArray:
        if kind == "mongodb" and pa.types.is_date(column.type):
            return column.cast(pa.string())
        if kind == "mongodb" and pa.types.is_timestamp(column.type):
            return column.cast(pa.timestamp("ms", "UTC"))
        if kind == "neo4j" and pa.types.is_decimal(column.type):
            return column.cast(pa.string()).cast(pa.float64())  # the direct cast is not correctly rounded
        return column

    return pa.table(list(map(stored, rows.columns)), rows.column_names)


def _sql_type(column: pa.ChunkedArray, timestamp: str) -> str:
    if pa.types.is_decimal(column.type):
        return f"DECIMAL({column.type.precision}, {column.type.scale})"
    if pa.types.is_timestamp(column.type):
        return timestamp
    if column.type in (pa.string(), pa.large_string()):
        longest = pc.max(pc.binary_length(column)).as_py() or 0
        return f"VARCHAR({VARCHAR_WIDTH})" if longest <= VARCHAR_WIDTH else "TEXT"
    return {
        pa.bool_(): "BOOLEAN",
        pa.int8(): "SMALLINT",
        pa.int16(): "SMALLINT",
        pa.int32(): "INTEGER",
        pa.int64(): "BIGINT",
        pa.float64(): "DOUBLE PRECISION",
        pa.date32(): "DATE",
    }[column.type]


def _create(table: TableData, quote: Callable[..., str], timestamp: str) -> str:
    columns = (f"{quote(name)} {_sql_type(table.rows[name], timestamp)}" for name in table.rows.column_names)
    return f"CREATE TABLE {quote(table.name)} ({', '.join(columns)})"


def _primary_key(table: TableData, quote: Callable[..., str]) -> Iterator[str]:
    if table.primary_key:
        yield f"ALTER TABLE {quote(table.name)} ADD PRIMARY KEY ({quote(*table.primary_key)})"


def _indexes_and_foreign_keys(tables: Sequence[TableData], quote: Callable[..., str]) -> Iterator[str]:
    present = {table.name for table in tables}
    for table in tables:
        name = quote(table.name)
        for number, columns in enumerate(table.secondary_indexes()):
            yield f"CREATE INDEX {quote(f'{table.name}_index{number}')} ON {name} ({quote(*columns)})"
        for key in table.foreign_keys:
            if key.table in present:
                target = f"{quote(key.table)} ({quote(*key.references)})"
                yield f"ALTER TABLE {name} ADD FOREIGN KEY ({quote(*key.columns)}) REFERENCES {target}"


async def _load_postgresql(url: str, tables: Sequence[TableData]) -> None:
    def quote(*names: str) -> str:
        return ", ".join(f'"{name.lower()}"' for name in names)

    async with postgresql(url) as connection:
        await connection.execute("SET maintenance_work_mem = '256MB'")
        for table in tables:
            await connection.execute(_create(table, quote, "TIMESTAMP"))
            for batch in table.rows.to_batches(10 * BATCH_ROWS):
                text = io.BytesIO()
                pyarrow.csv.write_csv(batch, text)
                text.seek(0)
                await connection.copy_to_table(table.name.lower(), source=text, format="csv", header=True)
            for statement in _primary_key(table, quote):
                await connection.execute(statement)
        for statement in _indexes_and_foreign_keys(tables, quote):
            await connection.execute(statement)
        for table in tables:
            await connection.execute(f"VACUUM ANALYZE {quote(table.name)}")


def _mysql_lines(batch: pa.RecordBatch) -> bytes:
    """The rows in the default format of LOAD DATA."""
    fields = []
    for column in batch.columns:
        text = (column.cast(pa.int8()) if column.type == pa.bool_() else column).cast(pa.string())
        for special in "\\\t\n":
            text = pc.replace_substring(text, special, f"\\{special}")
        fields.append(text.fill_null("\\N"))
    return "".join(f"{line}\n" for line in pc.binary_join_element_wise(*fields, "\t").to_pylist()).encode()


async def _load_mysql(url: str, tables: Sequence[TableData]) -> None:
    def quote(*names: str) -> str:
        return ", ".join(f"`{name}`" for name in names)

    async with mysql(url) as cursor:
        await cursor.execute("SET foreign_key_checks = 0")  # or each foreign key copies its table
        for table in tables:
            for statement in (_create(table, quote, "DATETIME(6)"), *_primary_key(table, quote)):
                await cursor.execute(statement)
            # InnoDB fills fastest in the order of its key.
            order = [(name, "ascending") for name in table.primary_key]
            for batch in (table.rows.sort_by(order) if order else table.rows).to_batches(10 * BATCH_ROWS):
                with tempfile.NamedTemporaryFile() as file:
                    file.write(_mysql_lines(batch))
                    file.flush()
                    into = f"INTO TABLE {quote(table.name)} CHARACTER SET utf8mb4"
                    loaded = await cursor.execute(f"LOAD DATA LOCAL INFILE %s {into}", (file.name,))
                if loaded != batch.num_rows:  # LOCAL turns errors into warnings
                    raise ValueError(f"MySQL took {loaded} of {batch.num_rows} rows for {table.name}")
        for statement in _indexes_and_foreign_keys(tables, quote):
            await cursor.execute(statement)
        await cursor.execute(f"ANALYZE TABLE {quote(*(table.name for table in tables))}")


def _load_mongodb(url: str, tables: Sequence[TableData]) -> None:
    def values(column: pa.Array) -> Any:
        if pa.types.is_decimal(column.type):
            return [None if value is None else Decimal128(value) for value in column.to_pylist()]
        return column.to_pylist()

    with pymongo.MongoClient[Any](url) as client:
        for table in tables:
            collection = client.get_default_database().create_collection(table.name)
            names = table.rows.column_names
            for batch in as_stored(table.rows, "mongodb").to_batches(BATCH_ROWS):
                documents = [
                    {name: value for name, value in zip(names, row, strict=True) if value is not None}
                    for row in zip(*map(values, batch.columns), strict=True)
                ]
                if documents:
                    collection.insert_many(documents, ordered=False)
            if table.primary_key:
                collection.create_index(list(table.primary_key), unique=True)
            for columns in table.secondary_indexes():
                collection.create_index(list(columns))


def _load_neo4j(url: str, tables: Sequence[TableData], prefix: str) -> None:
    def properties(names: Sequence[str]) -> str:
        return ", ".join(f"n.`{name}`" for name in names)

    parts = urlsplit(url)
    login = (unquote(parts.username), unquote(parts.password or "")) if parts.username else None
    address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    with neo4j.GraphDatabase.driver(address, auth=login) as driver, driver.session() as session:
        for table in tables:
            node = f"n:`{prefix}{table.name}`"
            fields = ", ".join(
                f"`{name}`: $columns[{n}][i]" for n, name in enumerate(table.rows.column_names)
            )
            create = f"UNWIND range(0, $last) AS i CREATE ({node} {{{fields}}})"
            for batch in as_stored(table.rows, "neo4j").to_batches(BATCH_ROWS):
                session.run(create, columns=list(batch.to_pydict().values()), last=len(batch) - 1).consume()
            if key := properties(table.primary_key):
                session.run(f"CREATE CONSTRAINT FOR ({node}) REQUIRE ({key}) IS UNIQUE").consume()
            # Neo4j uses a composite index only when all its properties are given, so no prefix is covered.
            prefix_of_key = [table.primary_key[:1]] if len(table.primary_key) > 1 else []
            for columns in dict.fromkeys((*prefix_of_key, *table.secondary_indexes())):
                session.run(f"CREATE INDEX FOR ({node}) ON ({properties(columns)})").consume()
        session.run("CALL db.awaitIndexes(3600)").consume()

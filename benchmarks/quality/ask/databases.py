"""The files of the question sets, and their databases in SQLite."""

import gzip
import re
import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path
from typing import Any

from nl_frontend.training.spider import records, restore
from tools.datasets.files import public

QUESTIONS = Path(__file__).with_name("questions")


def questions(name: str) -> list[Any]:
    return records(public(f"questions/{name}"))


def write_dump(dump: Path, file: Path) -> None:
    data = dump.read_bytes()
    restore((gzip.decompress(data) if dump.suffix == ".gz" else data).decode(), file)


def write_northwind(file: Path) -> None:
    """From the script for PostgreSQL, whose keys move into the tables: SQLite can't add them later."""
    script = public("northwind/northwind.sql").read_text("utf-8")
    keys = re.findall(r"ALTER TABLE ONLY (\w+)\s+ADD (CONSTRAINT [^;]+);", script)
    tables = [
        f"CREATE TABLE {table} ({', '.join([columns, *(key for of, key in keys if of == table)])});"
        for table, columns in re.findall(r"CREATE TABLE (\w+) \(([^;]+)\);", script)
    ]
    restore("\n".join(["BEGIN;", *tables, *re.findall(r"^INSERT INTO .*", script, re.M), "COMMIT;"]), file)


def kiswahili(database: str) -> dict[str, dict[str, str]]:
    """The translations of a database's `tables`, `columns` and `values`."""
    words: dict[str, dict[str, str]] = tomllib.loads((QUESTIONS / "kiswahili.toml").read_text("utf-8"))[
        database
    ]
    return words


def translate(file: Path, words: dict[str, dict[str, str]]) -> None:
    with closing(sqlite3.connect(file)) as connection, connection:
        for table, new_table in words["tables"].items():
            for (column,) in connection.execute("SELECT name FROM pragma_table_info(?)", [table]).fetchall():
                update = f"UPDATE {table} SET {column} = ?2 WHERE {column} = ?1"
                connection.executemany(update, words["values"].items())
                connection.execute(f"ALTER TABLE {table} RENAME {column} TO {words['columns'][column]}")
            connection.execute(f"ALTER TABLE {table} RENAME TO {new_table}")

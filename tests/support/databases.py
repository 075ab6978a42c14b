"""SQL databases of any kind, from a script."""

import sqlite3
from contextlib import ExitStack, closing, contextmanager

import duckdb

from tests.support.servers import run, scratch_database


def sqlite_file(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(f"PRAGMA synchronous = off; {script}")
    return path


@contextmanager
def databases(urls, folder):
    """Yields a function from a kind and a script, with names in double quotes, to a URL or a path."""

    def make(kind, script):
        if kind == "sqlite":
            return sqlite_file(folder / "db.sqlite", script)
        if kind == "duckdb":
            with duckdb.connect(path := folder / "db.duckdb") as connection:
                connection.execute(script)
            return path
        url = stack.enter_context(scratch_database(urls[kind]))
        run(url, *["SET sql_mode = 'ANSI_QUOTES'"] * (kind == "mysql"), *script.split(";"))
        return url

    with ExitStack() as stack:
        yield make

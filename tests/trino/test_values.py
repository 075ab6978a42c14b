"""Each form of the dialect, and each type on its way from PostgreSQL and MySQL, against the local engine."""

from contextlib import asynccontextmanager
from itertools import zip_longest

import pytest

from tests.sources.mysql.test_mysql_values import TYPES
from tests.support import trino
from tests.support.given import Asker
from tests.support.servers import run, scratch_database
from tests.support.sql_sources import (
    ARITHMETIC,
    COMPARISONS,
    STRINGS,
    SUMS,
    TIMES,
    aggregated,
    kept_by,
    mapped,
    terms,
)

TEXTS = [
    "",
    " ",
    "a",
    "a ",
    "A",
    "ab",
    "á",
    "é",
    "😀",
    "\uff21",
    "a\n",
    "b\na",
    "a%",
    "a\\'",
    "ß",
    "İ",
    "7",
    "?{x}",
]
DAYS = ["0001-01-01", "1582-10-10", "1969-12-31", "2024-02-29", "9999-12-31", "12345-01-01", "0044-03-15 BC"]
MOMENTS = [
    "0001-01-01",
    "1969-12-31 23:59:59.999999",
    "2031-03-03 19:30:00.5",
    "12345-01-01 00:00:10",
    "infinity",
]
NUMBERS = [*COMPARISONS, *ARITHMETIC, *SUMS]
CASES = {
    "int8": ([0, 1, -4, 7, 2**53 + 1, 2**63 - 1, -(2**63)], NUMBERS),
    "numeric(12, 3)": (["0", "-0.005", "1.5", "100", "999999999.999", "NaN"], NUMBERS),
    "numeric": (["0", "1.50", "100", "1e50", "1e-45"], COMPARISONS),
    "float8": (
        ["0", "-0", "0.1", "-2.5", "1e300", "5e-324", "2e23", "NaN", "Infinity", "-Infinity"],
        [*COMPARISONS, *ARITHMETIC],
    ),
    "text": (TEXTS, [*COMPARISONS, *STRINGS, *kept_by('REGEX(?a, "^a")', 'REGEX(?a, "^[a]")')]),
    "bool": (["true", "false"], COMPARISONS),
    "date": ([*DAYS, "infinity"], [*COMPARISONS, *TIMES[:3]]),
    "time": (["00:00", "10:00:00.25", "23:59:59.999999"], COMPARISONS),
    "timestamp": (MOMENTS, [*COMPARISONS, *TIMES]),
    "timestamptz": ([*MOMENTS[1:], "2031-03-04 01:00:00.5+05:30"], [*COMPARISONS, *TIMES]),
    "bytea": (["", "\\x00ff", "\\x7f"], [*kept_by("sameTerm(?a, ?b)"), *aggregated("COUNT(DISTINCT ?b)")]),
}


@asynccontextmanager
async def both(folder, url, counts):
    """One asker whose engine is Trino, and one whose engine is the local one."""
    async with mapped(folder, url.partition(":")[0], columns="id v", url=url) as local:
        local.engine.preparer.supports = lambda _, node: not node.inputs
        async with trino.as_engine(local.engine.config, counts) as engine:
            trino.take_all(engine)
            yield Asker(engine), local


def fill_postgresql(url, type, values):
    inserts = (
        (f"INSERT INTO t (v) VALUES ($1::text::{type})", [x and str(x)]) for x in (*map(str, values), None)
    )
    run(url, f"CREATE TABLE t (id serial PRIMARY KEY, v {type})", *inserts)


async def differing(remote, local, queries):
    found = {}
    for query in queries:
        got, expected = await terms(remote, query), await terms(local, query)
        if got != expected:
            found[query] = (
                len(got),
                len(expected),
                [x for x in zip(got, expected, strict=False) if x[0] != x[1]][:3],
            )
    return found


@pytest.mark.parametrize("type", CASES)
async def test_trino_computes_what_the_local_engine_does(type, tmp_path, urls, counts):
    values, queries = CASES[type]
    with scratch_database(urls["postgresql"]) as url:
        fill_postgresql(url, type, values)
        async with both(tmp_path, url, counts) as (remote, local):
            assert await differing(remote, local, queries) == {}
    assert counts.pop("statements") >= len(queries)
    assert counts.keys() <= {"it failed with NUMERIC_VALUE_OUT_OF_RANGE"}


async def each_column(folder, url, columns, counts):
    """All columns of one table in one query, since each catalogue and statement costs a second."""
    names = " ".join(f"v{place}" for place in range(columns))
    optionals = " ".join(f"OPTIONAL {{ ?s :{x} ?{x} }}" for x in names.split())
    async with mapped(folder, url.partition(":")[0], columns=f"id {names}", url=url) as direct:
        query = f"SELECT * {{ ?s :id ?i {optionals} }} ORDER BY ?s"
        async with trino.as_engine(direct.engine.config, counts) as engine:
            trino.take_all(engine)
            assert await terms(Asker(engine), query) == await terms(direct, query)
    assert counts == {"statements": 1}


def wide_table(types):
    """Statements for a table with a column of each type. The values are SQL."""
    columns = ", ".join(f"v{place} {type}" for place, type in enumerate(types))
    yield f"CREATE TABLE t (id INT PRIMARY KEY, {columns})"
    for number, row in enumerate(zip_longest(*types.values(), fillvalue="NULL")):
        yield f"INSERT INTO t VALUES ({number}, {', '.join(row)})"


async def test_each_type_of_mysql_arrives_as_the_same_term(tmp_path, urls, counts):
    with scratch_database(urls["mysql"]) as url:
        run(url, "SET sql_mode = 'ALLOW_INVALID_DATES', time_zone = '+00:00'", *wide_table(TYPES))
        await each_column(tmp_path, url, len(TYPES), counts)


async def test_each_type_of_postgresql_arrives_as_the_same_term(tmp_path, urls, counts):
    types = {
        "real": ["70.22", "'NaN'"],
        "char(3)": ["'a'"],
        "uuid": ["'0f8fad5b-d9cb-469f-a165-70867728950e'"],
        "jsonb": ["""'{"a": [1, "é"]}'"""],
        "interval": ["'1 day 02:00'"],
        "timetz": ["'10:00+02'"],
        "tstzrange": ["'[2020-01-01, 2020-07-01)'"],
        "money": ["1.5"],
        "int[]": ["'{1, 2, 2, NULL}'", "'{}'"],
        "time": ["'24:00'"],
        'text COLLATE "und-x-icu"': ["'b'", "'C'"],
    }
    with scratch_database(urls["postgresql"]) as url:
        run(url, *wide_table(types))
        await each_column(tmp_path, url, len(types), counts)

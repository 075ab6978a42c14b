import sqlite3
from contextlib import closing
from functools import partial

import pytest

from tests.support import sql_sources
from tests.support.sql_sources import (
    ARITHMETIC,
    COMPARISONS,
    STRINGS,
    SUMS,
    TIMES,
    differences,
    mapped,
    terms,
)

INF = float("inf")


def column(folder, type, values, setup=""):
    """Opens engines over a table with these values."""
    with closing(sqlite3.connect(path := folder / "data.sqlite")) as connection, connection:
        connection.executescript(f"{setup}; CREATE TABLE t (id INTEGER PRIMARY KEY, v {type})")
        connection.executemany("INSERT INTO t (v) VALUES (?)", [(x,) for x in (*values, None)])
    return partial(mapped, folder, "sqlite", path=path)


TYPES = [
    ("", {7: "7^integer", "7": "7^string", 2.5: "2.5E0^double", b"\x00\xff": "00FF^hexBinary"}),
    ("INTEGER", {-(2**63): f"{-(2**63)}^integer", "n/a": "n/a^string", 1.5: "1.5E0^double", "": "^string"}),
    ("TEXT", {"a\x00b": "a\x00b^string", 7: "7^string", b"a": "61^hexBinary"}),
    ("REAL", {0.25: "2.5E-1^double", 2: "2.0E0^double", -INF: "-INF^double", "NaN": "NaN^string"}),
    ("BOOLEAN", {1: "true^boolean", 0: "false^boolean", "TRUE": "true^boolean", 2: "2^integer"}),
    ("DECIMAL(10, 2)", {"10.10": "10.1^decimal", 7: "7^decimal", 0.125: "0.125^decimal", INF: "INF^double"}),
    ("NUMERIC", {2**62 + 1: f"{2**62 + 1}^decimal", 1e20: f"{10**20}^decimal", "-": "-^string"}),
    (
        "DATE",
        {
            "2020-02-29": "2020-02-29^date",
            "2020-03-01 00:00:00.000": "2020-03-01^date",
            "2020-03-01 10:00": "2020-03-01T10:00:00^dateTime",
            "2021-02-29": "2021-02-29^string",
            "0000-01-01": "0000-01-01^string",
            2459000.5: "2.4590005E6^double",
        },
    ),
    (
        "TIMESTAMP",
        {
            "2020-01-01 10:00:00": "2020-01-01T10:00:00^dateTime",
            "2020-01-01T10:00:00.500": "2020-01-01T10:00:00.5^dateTime",
            "2031-03-04 01:00+05:30": "2031-03-03T19:30:00Z^dateTime",
            "2020-01-01 24:00:00": "2020-01-01 24:00:00^string",
            "now": "now^string",
            1600000000: "1600000000^integer",
        },
    ),
    ("TIME", {"10:00:00": "10:00:00^time", "09:30": "09:30:00^time", "24:00:00": "24:00:00^string"}),
]


@pytest.mark.parametrize(("type", "expected"), TYPES, ids=[type for type, _ in TYPES])
async def test_a_value_has_one_term_whatever_else_its_column_holds(tmp_path, type, expected):
    for number, values in enumerate([list(expected), *([value] * 40 for value in expected)]):
        (folder := tmp_path / str(number)).mkdir()
        async with column(folder, type, values)() as ask:
            assert sorted(await terms(ask, "SELECT ?v { ?s :v ?v }")) == sorted(map(expected.get, values))


TEXTS = ["a", "A", "a ", "ab", "á", "É", "", "7", "a%", "a\x00b", "😀", "\uffee", "a\n", "a\\'", "ß"]
JUDGED = {
    "integers": ("BIGINT", [0, 7, -4, 2**53 + 1, 2**63 - 1, 2**63 - 1, -(2**63)], ARITHMETIC + SUMS),
    "cents": ("DECIMAL(15, 2)", [0.1, 0.2, 0, -1.15, 7, 9999999999990.99], ARITHMETIC + SUMS),
    "decimals": ("DECIMAL", [0.1 + 0.2, 0.1, 2**53 + 1, -1e20, 1e-9], ARITHMETIC + SUMS),
    "doubles": ("DOUBLE", [0, 0.5, -2.5, 1e308, 5e-324, INF, -INF], ARITHMETIC + SUMS[:1]),
    "texts": ("TEXT", TEXTS, STRINGS),
    "nocase": ("TEXT COLLATE NOCASE", TEXTS, STRINGS),
    "rtrim": ("TEXT COLLATE RTRIM", TEXTS[:4], STRINGS[:5]),
    "numeric affinity": ("STRING", ["a", "-", "5x"], sql_sources.kept_by('?a < "6"', '?a = "5"')),
    "mixed": ("COLLATE NOCASE", [7, "7", 2.5, "a", "A", b"\x07", "07"], ARITHMETIC[:2] + STRINGS[:8]),
    "moments": ("DATETIME", ["2020-01-01 10:00:00", "2020-01-01T10:00", "0999-12-31 23:59:59.50"], TIMES),
    "instants": ("DATETIME", ["2020-01-01 00:30+01:00", "2019-12-31T23:30:00Z", "2020-01-01 00:00Z"], TIMES),
}


@pytest.mark.parametrize("name", JUDGED)
async def test_what_is_pushed_down_is_exact(tmp_path, name):
    type, values, queries = JUDGED[name]
    assert await differences(column(tmp_path, type, values), COMPARISONS + queries) == []


async def test_a_file_in_utf16_sorts_by_code_point(tmp_path):
    source = column(tmp_path, "TEXT", [*TEXTS, "Ā"], "PRAGMA encoding = 'UTF-16le'")
    assert await differences(source, COMPARISONS + STRINGS) == []


@pytest.mark.parametrize(
    ("type", "values", "total"),
    [("DECIMAL(10, 2)", [0.1] * 1000, "100^decimal"), ("INT", [2**63 - 1] * 2, f"{2**64 - 2}^integer")],
)
async def test_a_sum_is_exact_and_made_in_the_source(tmp_path, type, values, total):
    async with column(tmp_path, type, values)() as ask:
        assert await terms(ask, query := "SELECT (SUM(?v) AS ?n) { ?s :v ?v }") == [total]
        assert "SUM(" in (await sql_sources.native(ask, query))[0].text


@pytest.mark.parametrize("table", ['rr:tableName "t"', 'rr:sqlQuery "SELECT * FROM t"'])
async def test_values_among_strays_are_respelt_for_the_mapped_datatype(tmp_path, table):
    async with column(tmp_path, "", [2.5, 3, "4.50"])(table=table, datatype="decimal") as ask:
        assert await ask("SELECT ?v { ?s :v ?v FILTER(?v > 2) }") == ["2.5", "3", "4.50"]

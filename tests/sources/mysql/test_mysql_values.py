from functools import partial

import pytest

from tests.support.servers import run
from tests.support.sql_sources import (
    ARITHMETIC,
    COMPARISONS,
    STRINGS,
    SUMS,
    TIMES,
    aggregated,
    differences,
    kept_by,
    native,
    terms,
)

TABLES = ['rr:tableName "t"', 'rr:sqlQuery "SELECT * FROM t"', 'rr:sqlQuery "SELECT * FROM t LIMIT 999"']
VALUES = "SELECT ?v { ?s :v ?v }"


def fill(url, type, values):
    """The values are SQL. Those that only a lenient session accepts are stored too."""
    run(
        url,
        "SET sql_mode = 'ALLOW_INVALID_DATES', time_zone = '+00:00'",
        f"CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, v {type})",
        f"INSERT INTO t (v) VALUES {', '.join(f'({x})' for x in (*values, 'NULL'))}",
    )


def texts(*values):
    return [f"_utf8mb4 X'{value.encode().hex()}'" for value in values]


TYPES = {
    "TINYINT(1)": {"0": "false^boolean", "1": "true^boolean", "2": "true^boolean"},
    "BIT(1)": {"b'1'": "true^boolean", "b'0'": "false^boolean"},
    "BIT(64)": {"5": "5^integer", "~0": f"{2**64 - 1}^integer"},
    "YEAR": {"1999": "1999^integer"},
    "INT(5) ZEROFILL": {"7": "7^integer"},
    "BIGINT UNSIGNED": {"7": "7^integer", "~0": f"{2**64 - 1}^integer"},
    "DECIMAL(6, 2)": {"1.5": "1.5^decimal", "-0.05": "-0.05^decimal", "100": "100^decimal"},
    "DECIMAL(65, 30)": {f"{10**34}.50": f"{10**34}.5^decimal"},
    "FLOAT": {
        "70.22": "7.022E1^double",
        "16777216": "1.6777216E7^double",
        "0": "0.0E0^double",
        "0.1234567": "1.234567E-1^double",
    },
    "DOUBLE": {"-1.2345678901234567e-100": "-1.2345678901234567E-100^double", "1e22": "1.0E22^double"},
    "DOUBLE(5, 2)": {"1.15": "1.15E0^double"},
    "ENUM('b', 'a')": {"'a'": "a^string", "'b'": "b^string"},
    "SET('b', 'a')": {"'a,b'": "b,a^string", "''": "^string"},
    "JSON": {"""'{"a": [1, "é"]}'""": '{"a": [1, "é"]}^string'},
    "CHAR(3)": {"'a '": "a^string"},
    "TEXT CHARACTER SET latin1": {"'é€'": "é€^string"},
    "BINARY(2)": {"X'FF'": "FF00^hexBinary"},
    "BLOB": {"X'00FF'": "00FF^hexBinary", "''": "^hexBinary"},
    "POINT": {"POINT(1, 2)": "POINT(1 2)^string"},
    "DATE": {
        "'0999-12-31'": "0999-12-31^date",
        "'0000-00-00'": None,
        "'2020-00-10'": None,
        "'2021-02-29'": None,
    },
    "DATETIME(3)": {"'2020-01-01 10:00:00.5'": "2020-01-01T10:00:00.5^dateTime", "0": None},
    "TIMESTAMP(1) NULL": {"'2031-03-03 19:30:00.5'": "2031-03-03T19:30:00.5Z^dateTime", "0": None},
    "TIME(2)": {
        "'10:00:00.25'": "10:00:00.25^time",
        "'00:00'": "00:00:00^time",
        "'24:00'": None,
        "'-1:00'": None,
    },
}


@pytest.mark.parametrize("type", TYPES)
async def test_each_type_gives_its_terms(url, mapped, type):
    fill(url, type, list(TYPES[type]) * 17)
    expected = sorted(term for term in TYPES[type].values() if term)
    for table in TABLES:
        async with mapped(table=table, columns="id v", url=f"{url}?time_zone=+05:30") as ask:
            assert sorted(await terms(ask, VALUES)) == sorted(expected * 17)
            for listed in (False, True):
                distinct = await terms(ask, "SELECT DISTINCT ?v { ?s :v ?v }", listed=listed)
                assert sorted(distinct) == sorted(set(expected))
            spelt = "SELECT DISTINCT ?t { ?s :v ?v BIND(CONCAT(STR(?v), '!') AS ?t) } ORDER BY ?t"
            assert await ask(spelt) == sorted({term.rpartition("^")[0] + "!" for term in expected})
            optional = await terms(ask, "SELECT DISTINCT ?w { ?s :id ?v OPTIONAL { ?s :v ?w } }")
            assert sorted(optional) == sorted({"-", *expected})


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(
    ("type", "datatype", "expected"),
    [
        ("TINYINT(1)", "integer", {"0": "0", "2": "2"}),
        ("TIME(1)", "duration", {"'-00:30:00.5'": "-PT0H30M00.500000S", "'100:00:01'": "PT100H00M01S"}),
    ],
)
async def test_a_datatype_asks_for_another_reading(url, mapped, table, type, datatype, expected):
    fill(url, type, expected)
    async with mapped(table=table, datatype=datatype) as ask:
        assert await ask(VALUES) == list(expected.values())


async def test_a_timestamp_may_be_read_as_the_session_shows_it(url, mapped):
    fill(url, "TIMESTAMP NULL", ["'2031-03-03 19:30'"])
    async with mapped(url=f"{url}?time_zone=+05:30&timestamps=zoneless") as ask:
        assert await ask(VALUES) == ["2031-03-04T01:00:00"]


async def test_a_tinyint_keeps_its_number_in_an_iri(url, mapped):
    run(url, "CREATE TABLE t (id TINYINT(1) PRIMARY KEY, v INT)", "INSERT INTO t VALUES (1, 5), (2, 6)")
    async with mapped() as ask:
        assert await ask("SELECT ?s ?v { ?s :v ?v }") == ["p/1 5", "p/2 6"]


LATIN = ["a", "A", "a ", "ab", "á", "É", "", "7", "a%", "a\x00b", "a\n", "a\\'", "ß", "?"]
EVERYDAY = ["0", "7", "-4", "0.1", "0.2", "-1.15", "2.5"]
INSTANTS = kept_by(
    *(
        f'?a {x} "{y}"^^xsd:dateTime'
        for x in ("<", ">=", "=")
        for y in ("2020-01-01T23:30:00Z", "0100-01-01T00:00:00Z")
    )
)
JUDGED = {
    "integers": ("BIGINT", [0, 7, -4, 2**53 + 1, 2**63 - 1, 2**63 - 1, -(2**63)], ARITHMETIC + SUMS),
    "unsigned": ("BIGINT UNSIGNED", [0, 7, 2**64 - 1], ARITHMETIC + SUMS),
    "cents": ("DECIMAL(15, 2)", [*EVERYDAY, "9999999999999.99"], ARITHMETIC + SUMS),
    "wide": ("DECIMAL(65, 20)", [*EVERYDAY, "9" * 45, "1e-20"], ARITHMETIC + SUMS),
    "doubles": (
        "DOUBLE",
        [0, 0.5, -2.5, 5e-324, 1e308, 1e308],
        ARITHMETIC + SUMS[:1] + aggregated("MAX(?a * ?b)"),
    ),
    "default collation": ("VARCHAR(9), KEY (v)", texts(*LATIN, "😀", "\uffee"), STRINGS),
    "padding collation": ("VARCHAR(9) COLLATE utf8mb4_bin, KEY (v)", texts(*LATIN[:5]), STRINGS[:5]),
    "latin1": ("VARCHAR(9) CHARACTER SET latin1, KEY (v)", texts(*LATIN), STRINGS),
    "utf8mb3": ("TEXT CHARACTER SET utf8mb3", texts(*LATIN), STRINGS[:12]),
    "utf16": ("VARCHAR(9) CHARACTER SET utf16, KEY (v)", texts(*LATIN[:5], "😀"), STRINGS[:12]),
    "enum": ("ENUM('b', '7', 'a', '1'), KEY (v)", texts("a", "b", "7", "1"), STRINGS[:12]),
    "long texts": ("LONGTEXT", [f"CONCAT(REPEAT('a', 300000), '{x}')" for x in "cabA"], []),
    "times": ("TIME, KEY (v)", ["'10:00'", "'09:00:01'", "'25:00'"], kept_by('?a = "10:00:00.1"^^xsd:time')),
    "years": ("YEAR, KEY (v)", [1970, 2001], kept_by("?a = 70", "?a > 99", "?a IN (1, 70, 2, 3, 1970)")),
    "instants": (
        "TIMESTAMP(1) NULL, KEY (v)",
        ["'2020-01-01 23:30'", "'2020-01-01 23:30:00.5'"],
        TIMES + INSTANTS,
    ),
    "moments": (
        "DATETIME, KEY (v)",
        ["'2020-01-01 10:00'", "'0999-12-31 23:59:59'", 0],
        TIMES + kept_by('?a = "2020-01-01T10:00:00.1"^^xsd:dateTime'),
    ),
}


@pytest.mark.parametrize("name", JUDGED)
async def test_what_is_pushed_down_is_exact(url, mapped, name):
    type, values, queries = JUDGED[name]
    fill(url, type, values)
    source = partial(mapped, url=f"{url}?time_zone=-08:00")
    assert await differences(source, COMPARISONS + queries) == []


@pytest.mark.parametrize("mode", ["ANSI,NO_BACKSLASH_ESCAPES,HIGH_NOT_PRECEDENCE,TRADITIONAL", ""])
async def test_no_sql_mode_changes_an_answer(url, mapped, mode):
    fill(url, "VARCHAR(9)", texts(*LATIN))
    assert await differences(partial(mapped, url=f"{url}?sql_mode={mode}"), COMPARISONS + STRINGS) == []


async def test_texts_are_told_apart_inside_the_server(url, mapped):
    fill(url, "VARCHAR(9)", texts("ab", "AB", "áb", "ab "))
    async with mapped() as ask:
        for query, expected in {
            'SELECT ?s { ?s :v "ab" }': ["p/1"],
            'SELECT (COUNT(*) AS ?n) { ?s :v ?v FILTER(?v != "ab") }': ["3"],
            "SELECT (COUNT(DISTINCT ?v) AS ?n) (MIN(?v) AS ?a) (MAX(?v) AS ?z) { ?s :v ?v }": ["4 AB áb"],
            "SELECT (COUNT(*) AS ?n) { ?s :v ?v } GROUP BY ?v": ["1"] * 4,
            'SELECT ?s { ?s :v ?v FILTER(?v > "B") } ORDER BY ?v LIMIT 2': ["p/1", "p/4"],
        }.items():
            assert await ask(query) == expected
            assert await native(ask, query)


async def test_texts_of_different_character_sets_join(url, mapped):
    run(
        url,
        "CREATE TABLE t (id INT, v VARCHAR(9) CHARACTER SET latin1, w VARCHAR(9) COLLATE utf8mb4_unicode_ci)",
        "INSERT INTO t VALUES (1, 'é', 'É'), (2, '?', '😀'), (3, 'e', 'é')",
    )
    async with mapped(columns="v w") as ask:
        assert await ask("SELECT ?s ?t { ?s :v ?x. ?t :w ?x }") == ["p/1 p/3"]


async def test_quotients_and_long_concatenations_are_whole(url, mapped):
    fill(url, "INT", [2] * 600)
    async with mapped() as ask:
        for query, expected in {
            "SELECT DISTINCT (?v / 3 AS ?q) { ?s :v ?v }": "0." + "6" * 18,
            "SELECT (STRLEN(GROUP_CONCAT(STR(?v); SEPARATOR='é')) AS ?n) { ?s :v ?v }": "1199",
        }.items():
            assert await ask(query) == [expected]
            assert await native(ask, query)


async def test_a_quotient_in_a_view_is_the_one_that_it_shows(url, mapped):
    fill(url, "INT", [1])
    async with mapped(table='rr:sqlQuery "SELECT id, v / 3 AS v FROM t"') as ask:
        assert await ask("SELECT ?v (?v * 3 AS ?w) { ?s :v ?v FILTER(?v <= 0.3333) }") == ["0.3333 0.9999"]


async def test_a_short_result_may_grow_long(url, mapped):
    fill(url, "INT", ["7"])
    async with mapped(columns="id v") as ask:
        for _ in range(2):
            assert await terms(ask, VALUES, listed=True) == ["7^integer"]
        digits = "(" + " UNION ".join(f"SELECT {n} AS n" for n in range(1, 41)) + ")"
        run(url, f"INSERT INTO t (id, v) SELECT 100 * a.n + b.n, 7 FROM {digits} a, {digits} b")
        assert await terms(ask, VALUES, listed=True) == ["7^integer"] * 1601

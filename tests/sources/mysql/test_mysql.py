import asyncio
from contextlib import aclosing
from urllib.parse import quote, urlsplit

import pytest

from mediator.errors import DeadlineError, MappingError, SourceError
from mediator.sources.mysql.connecting import connect
from mediator.sources.mysql.session import Session
from tests.support.engines import ask as ask_engine
from tests.support.given import PROLOGUE
from tests.support.servers import run, unique_name
from tests.support.sql_sources import native
from tools import services

VALUES = "SELECT ?v { ?s :v ?v }"
DIGITS = [
    "CREATE TABLE d (n INT PRIMARY KEY)",
    f"INSERT INTO d VALUES {', '.join(f'({n})' for n in range(300))}",
]
NUMBERS = "(SELECT a.n * 300 + b.n AS n FROM d a, d b) AS numbers"
ENDLESS = """
SELECT a.n AS id, b.n + c.n AS v, BENCHMARK(100000, SHA2(b.n + c.n, 256)) AS slow FROM d a, d b, d c"""
SMALL = ["CREATE TABLE t (id INT PRIMARY KEY, v INT)", "INSERT INTO t VALUES (1, 2)"]


async def rows_read(url, ask, query):
    """By the storage engine, for the query's statement."""
    statement, arguments = await native(ask, query)
    session = await Session.open(url)
    try:
        await session.rows(statement.with_literals(arguments))
        return sum(int(count) for _, count in await session.rows("SHOW SESSION STATUS LIKE 'Handler_read%'"))
    finally:
        session.close()


@pytest.mark.parametrize(
    ("type", "key", "asked"),
    [
        ("INT", "n", "7"),
        ("BIGINT UNSIGNED", "n", "7"),
        ("INT(6) ZEROFILL", "n", "7"),
        ("VARCHAR(9)", "CONCAT('k', n)", "k7"),
        ("CHAR(9) CHARACTER SET latin1", "CONCAT('é', n)", "é7"),
        ("VARCHAR(9) CHARACTER SET utf8mb3", "CONCAT('é', n)", "é7"),
        ("BINARY(2)", "UNHEX(LPAD(HEX(n), 4, '0'))", "0007"),
        ("DATE", "DATE '2020-01-01' + INTERVAL n DAY", "2020-01-08"),
        ("TIMESTAMP", "DATE '2020-01-01' + INTERVAL n DAY", "2020-01-08T00%3A00%3A00Z"),
    ],
)
async def test_look_ups_and_joins_use_the_index(url, mapped, type, key, asked):
    run(
        url,
        *DIGITS,
        "SET time_zone = '+00:00'",
        f"CREATE TABLE t (id {type} PRIMARY KEY, v INT UNIQUE, w {type})",
        f"INSERT INTO t SELECT {key}, n, {key} FROM {NUMBERS} WHERE n < 3000",
        "ANALYZE TABLE t",
    )
    queries = [f"SELECT ?v {{ <p/{asked}> :v ?v }}"]
    if type != "TIMESTAMP":
        queries.append(f"SELECT ?v {{ ?s :v ?v FILTER(?s IN (<p/{asked}>, <p/K7>, <p/07>, <p/😀>, <p/y>)) }}")
        queries.append("SELECT ?v { ?s :v 7; :w ?k. ?t :id ?k; :v ?v }")
    async with mapped(url=(url := f"{url}?time_zone=+02:00"), columns="id v w") as ask:
        for query in queries:
            assert await ask(query) == ["7"]
            assert await rows_read(url, ask, query) < 100


async def test_thousands_of_keys_use_the_index(url, mapped):
    run(
        url,
        *DIGITS,
        "CREATE TABLE t (id VARCHAR(9) PRIMARY KEY, v INT)",
        f"INSERT INTO t SELECT CONCAT('k', n), n FROM {NUMBERS}",
        "ANALYZE TABLE t",
    )
    keys = ", ".join(f"<p/k{n}>" for n in range(12_000))
    async with mapped() as ask:
        assert await ask(query := f"SELECT (COUNT(*) AS ?n) {{ ?s :v ?v FILTER(?s IN ({keys})) }}") == [
            "12000"
        ]
        assert await rows_read(url, ask, query) < 40_000


async def test_a_filter_with_no_exact_form_still_drops_rows_in_the_server(url, mapped):
    run(
        url,
        "CREATE TABLE t (id INT PRIMARY KEY, v TEXT)",
        "INSERT INTO t VALUES (1, 'Ok'), (2, 'no'), (3, 'O\u212a')",
    )
    async with mapped() as ask:
        for condition, sql in (('LCASE(?v) = "ok"', "LOWER("), ('REGEX(?v, "^ok$", "i")', "REGEXP")):
            assert await ask(query := f"SELECT ?s {{ ?s :v ?v FILTER({condition}) }}") == ["p/1", "p/3"]
            assert sql in await ask.explain(query)


@pytest.mark.parametrize(
    ("mode", "value", "expected"),
    [
        ("", '"v"', "v"),
        ("ANSI_QUOTES", '"v"', "2"),
        ("", "id || v", "1"),
        ("PIPES_AS_CONCAT", "id || v", "12"),
        ("NO_BACKSLASH_ESCAPES", r"'a\\n'", r"a\n"),
        ("PAD_CHAR_TO_FULL_LENGTH", "c", "a  "),
    ],
)
async def test_a_mapping_means_what_the_sql_mode_says(url, mapped, mode, value, expected):
    run(
        url,
        "CREATE TABLE t (id INT PRIMARY KEY, v INT, c CHAR(3), KEY (c))",
        "INSERT INTO t VALUES (1, 2, 'a')",
    )
    async with mapped(
        table=f"rr:sqlQuery '''SELECT id, {value} AS v FROM t'''", url=f"{url}?sql_mode={mode}"
    ) as ask:
        assert await ask(VALUES) == [expected]
        if value == "c":
            assert await ask('SELECT ?s { ?s :v "a  " }') == ["p/1"]


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({"table": 'rr:tableName "patinets"'}, "no table 'patinets'; did you mean 'patients'"),
        (
            {"table": 'rr:tableName "patients"', "columns": "nmae"},
            "no column 'nmae' in patients; did you mean 'name'",
        ),
        ({"table": 'rr:sqlQuery "SELECT nmae FROM patients"'}, "Unknown column 'nmae'"),
        ({"table": 'rr:sqlQuery "SELECT 1) AS a; SELECT * FROM (SELECT 1 AS id, 2 AS v"'}, "SQL syntax"),
    ],
)
async def test_a_wrong_mapping_is_told_with_its_place(url, mapped, mapping, message):
    run(url, "CREATE TABLE patients (id INT, name TEXT)")
    with pytest.raises(MappingError, match=f"line 2.*{message}"):
        async with mapped(**mapping):
            pass


async def test_a_mapping_cannot_write(url, mapped):
    function = "CREATE FUNCTION f() RETURNS INT DETERMINISTIC BEGIN DELETE FROM t; RETURN 1; END"
    run(url, *SMALL, function)
    with pytest.raises((MappingError, SourceError), match="READ ONLY"):
        async with mapped(table='rr:sqlQuery "SELECT 1 AS id, f() AS v"') as ask:
            await ask(VALUES)
    assert run(url, "SELECT * FROM t") == [(1, 2)]


async def test_endless_work_streams_and_is_stopped_in_the_server(url, mapped):
    run(url, *DIGITS)
    working = (
        "SELECT 1 FROM information_schema.PROCESSLIST WHERE DB = DATABASE() AND INFO LIKE '/* mediator%'"
    )

    async def recovers():
        assert await ask("ASK { ?s :v ?v }")
        while run(url, working):
            await asyncio.sleep(0.02)

    count = "SELECT (SUM(?v) AS ?n) { ?s :slow ?v }"
    keys = {"big": (("id",),)}
    run(url, f"CREATE VIEW big AS {ENDLESS}")
    async with (
        mapped(table='rr:tableName "big"', columns="v slow", connections=1, keys=keys) as ask,
        asyncio.timeout(30),
    ):
        with pytest.raises(DeadlineError):
            await ask_engine(ask.engine, PROLOGUE + count, timeout=0.2)
        await recovers()
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(ask(count), 0.2)
        await recovers()
        async with aclosing((await ask.engine.run(PROLOGUE + "SELECT * { ?s :v ?v }")).batches) as batches:
            assert (await anext(batches)).rows
            # With nobody reading, the server is held up, and nothing piles up here.
            while not run(url, f"{working} AND STATE IN ('Sending to client', 'Writing to net')"):
                await asyncio.sleep(0.02)
            assert (await anext(batches)).rows
        await recovers()


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ("sslmode=required", "unknown parameter 'sslmode'; did you mean 'ssl_mode'"),
        ("ssl_mode=yes", "ssl_mode must be one of"),
        ("ssl_ca=missing.pem", "ssl_ca.* can't be read"),
        ("ssl-mode=VERIFY_CA", "certificate verify failed|does not offer TLS"),
        ("sql_mode=x'y", "can't be set to the value of 'x'y'"),
    ],
)
async def test_a_wrong_parameter_is_told(url, mapped, parameters, message):
    with pytest.raises(SourceError, match=f"source 'db'.*({message})"):
        async with mapped(url=f"{url}?{parameters}"):
            pass


async def test_any_password_works_and_is_never_shown(url, mapped):
    user, password, parts = unique_name(), "p@ss/wörd€#", urlsplit(url)
    account = f"{user}@'127.0.0.1'"
    run(url, *SMALL, f"CREATE USER {account} IDENTIFIED BY '{password}'")
    try:
        run(url, f"GRANT SELECT ON t TO {account}")
        own = f"mysql://{user}:{quote(password, safe='')}@{parts.hostname}:{parts.port}{parts.path}"
        async with mapped(url=own) as ask:
            assert await ask(VALUES) == ["2"]
        with pytest.raises(SourceError, match="Access denied") as caught:
            async with mapped(url=own.replace("p%40", "q%40")):
                pass
        assert "ss/w" not in str(caught.value)
    finally:
        run(url, f"DROP USER {account}")


async def test_tls_and_a_restart_on_a_server_of_its_own(tmp_path, mapped):
    with services.private(tmp_path / "servers", "mysql") as servers:
        server = servers["mysql"]
        run(server.url, *SMALL)
        (authority,) = (server.folder / "home").resolve().rglob("ca.pem")
        for parameters in (
            "ssl_mode=preferred",
            "ssl_mode=required",
            f"ssl_mode=verify_ca&ssl_ca={authority}",
        ):
            connection = await connect(f"{server.url}?{parameters}")
            await connection.query("SHOW SESSION STATUS LIKE 'Ssl_cipher'")
            assert connection._result.rows[0][1]
            await connection.ensure_closed()
        with pytest.raises(SourceError, match="mismatch"):
            async with mapped(url=f"{server.url}?ssl_ca={authority}"):
                pass
        async with mapped(url=server.url) as ask, mapped(url=f"{server.url}?ssl_mode=required") as securely:
            server.stop(crash=True)
            with pytest.raises(SourceError, match="source 'db'") as caught:
                await ask(VALUES)
            assert urlsplit(server.url).password not in str(caught.value)
            server.start()
            assert await ask(VALUES) == ["2"]
            assert await securely(VALUES) == ["2"]  # its pooled connection died unnoticed

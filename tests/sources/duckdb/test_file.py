import asyncio

import duckdb
import pytest

from mediator.errors import DeadlineError, MappingError, SourceError
from mediator.mapping.model import LogicalTable
from tests.support.engines import ask
from tests.support.files import reading, triples_map
from tests.support.given import PROLOGUE

UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
TYPES = [
    ("UTINYINT", "255", ["255^integer"]),
    ("UBIGINT", "18446744073709551615", ["18446744073709551615^integer"]),
    ("HUGEINT", f"-{10**38}", [f"-{10**38}^integer"]),
    ("BIGNUM", f"'{10**50}'", [f"{10**50}^integer"]),
    ("FLOAT", "0.1", ["1.0E-1^double"]),
    ("DECIMAL(4, 2)", "1.50", ["1.5^decimal"]),
    ("UUID", f"'{UUID.upper()}'", [UUID]),
    ("ENUM('b', 'a')", "'a'", ["a"]),
    ("BLOB", r"'\xAB'", ["AB^hexBinary"]),
    ("BIT", "'101'", ["101"]),
    ("INTERVAL", "'14 months 3 days 100 hours 5.5 seconds'", ["P1Y2M3DT100H5.5S"]),
    ("INTERVAL", "'-90 seconds'", ["-PT1M30S"]),
    ("INTERVAL", "'1 month -2 days'", ["P1M-2D"]),
    ("INTERVAL", "'0 days'", ["PT0S"]),
    ("DATE", "'infinity'", []),
    ("DATE", "'0044-03-15 (BC)'", ["-0043-03-15^date"]),
    ("TIMESTAMP", "'-infinity'", []),
    ("TIMESTAMP_S", "'2031-03-04 01:00:02'", ["2031-03-04T01:00:02^dateTime"]),
    ("TIMESTAMP_MS", "'infinity'", []),
    ("TIMESTAMP_NS", "'2031-03-04 01:00:00.5'", ["2031-03-04T01:00:00.5^dateTime"]),
    ("TIMESTAMP_NS", "'2031-03-04 01:00:00.12345678'", ["2031-03-04T01:00:00.12345678^dateTime"]),
    ("TIMESTAMP_NS", "'infinity'", []),
    ("TIMESTAMPTZ", "'2031-03-04 01:00:00+05:30'", ["2031-03-03T19:30:00Z^dateTime"]),
    ("TIMESTAMPTZ_NS", "'2031-03-04 01:00:00+01'", ["2031-03-04T00:00:00Z^dateTime"]),
    ("TIMESTAMPTZ_NS", "'2031-03-04 01:00:00.000000001+01'", ["2031-03-04T00:00:00.000000001Z^dateTime"]),
    ("TIME_NS", "'01:02:03.000000004'", ["01:02:03.000000004^time"]),
    ("TIMETZ", "'01:02:03+05'", ["01:02:03+05:00^time"]),
    ("INTEGER[]", "[1, 1, NULL, 2]", ["1^integer", "2^integer"]),
    ("INTEGER[]", "[]", []),
    ("FLOAT[2][]", "[[0.1, 2], NULL, [2, 2]]", ["1.0E-1^double", "2.0E0^double"]),
    ("DATE[]", "['infinity', '2020-01-02']", ["2020-01-02^date"]),
    ("HUGEINT[]", "[7]", ["7^integer"]),
    ("STRUCT(a INTEGER)", "{a: 1}", ["{'a': 1}"]),
    ("JSON", "'2.5'", ["2.5E0^double"]),
    ("JSON", f"'{10**30}'", [f"{10**30}^integer"]),
    ("JSON", "'null'", []),
    ("JSON", """'{"a": true}'""", ['{"a":true}']),
]


@pytest.fixture
def database(tmp_path):
    def write(sql, name="hospital.duckdb"):
        with duckdb.connect(tmp_path / name) as connection:
            connection.execute(sql)
        return tmp_path / name

    return write


async def test_each_type_has_its_term(database):
    columns = ", ".join(f"c{place} {type}" for place, (type, *_) in enumerate(TYPES))
    values = ", ".join(value for _, value, _ in TYPES)
    path = database(f"CREATE TABLE t (id INTEGER, {columns}); INSERT INTO t VALUES (1, {values})")
    maps = (triples_map("t", f"c{n}", subject=f"{n}/{{id}}", name=f"m{n}") for n in range(len(TYPES)))
    async with reading(path, *(x.replace(":a;", f":p{n};") for n, x in enumerate(maps))) as ask:
        assert [(*x[:2], await ask.terms(f"p{n}")) for n, x in enumerate(TYPES)] == TYPES


async def test_a_dotted_path_enters_structs_lists_and_maps(database):
    path = database("""CREATE TABLE t AS SELECT 1 AS id, 'whole' AS "s.k", MAP {'a b': 4} AS m,
        {k: 'x', Visits: [{day: 1, codes: ['a', 'b']}, {day: 2, codes: ['b']}, NULL]} AS s""")
    references = ("s.k", '"s"."k"', "s.visits.day", "s.Visits.codes", "m.a b")
    async with reading(path, triples_map("t", *references)) as ask:
        found = [await ask.terms(x) for x in "abcde"]
        assert found == [["whole"], ["x"], ["1^integer", "2^integer"], ["a", "b"], ["4^integer"]]
        assert len(await ask("SELECT * { ?s :c ?x; :c ?y; :d ?z }")) == 8
    async with reading(path, triples_map("SELECT * FROM t", "s.visits.day")) as ask:
        assert await ask.pairs() == ["1 1", "1 2"]
    with pytest.raises(MappingError, match="no member 'dya'; did you mean 'day'"):
        async with reading(path, triples_map("t", "s.visits.dya")):
            pass


@pytest.mark.parametrize("rows", ["t", "v", "SELECT * FROM t", "SELECT id, max(n) AS n FROM t GROUP BY id"])
async def test_a_collation_changes_no_answer(database, rows):
    path = database("""CREATE TABLE t (id INTEGER, n VARCHAR COLLATE NOCASE.NOACCENT);
        INSERT INTO t VALUES (1, 'ab'), (2, 'AB'), (3, 'áb'); CREATE VIEW v AS FROM t""")
    async with reading(path, triples_map(rows, "n")) as ask:
        assert await ask('SELECT ?s { ?s :a "ab" }') == ["urn:1"]
        assert await ask("SELECT (COUNT(DISTINCT ?n) AS ?c) (MIN(?n) AS ?m) { ?s :a ?n }") == ["3 AB"]
        assert await ask('SELECT ?s { ?s :a ?n FILTER(CONTAINS(?n, "B")) }') == ["urn:2"]
        assert len(await ask("SELECT * { ?s :a ?n. ?t :a ?n }")) == 3


async def test_an_enum_sorts_as_text_and_wide_integers_as_numbers(database):
    path = database("""CREATE TABLE t (id UBIGINT, e ENUM('b', 'a'), h HUGEINT);
        INSERT INTO t VALUES (1, 'b', 9), (18446744073709551615, 'a', 10)""")
    async with reading(path, triples_map("t", "e", "h")) as ask:
        assert await ask.ordered("SELECT ?e { ?s :a ?e } ORDER BY ?e") == ["a", "b"]
        assert await ask("SELECT ?s { ?s :b ?h FILTER(?h > 9.5) }") == ["urn:18446744073709551615"]
        keys = "<urn:1> <urn:01> <urn:-1> <urn:x> <urn:18446744073709551615.0>"
        assert await ask(f"SELECT ?e {{ VALUES ?s {{ {keys} }} ?s :a ?e }}") == ["b"]
        assert await ask("SELECT ?e { <urn:01> :a ?e }") == []


async def test_keys_and_statistics_come_from_the_file(database):
    path = database("""
        CREATE TABLE p (Id INTEGER PRIMARY KEY, "a b" INTEGER, c INTEGER NOT NULL);
        INSERT INTO p SELECT range, range % 5, range FROM range(100);
        CREATE UNIQUE INDEX i ON p ("a b", c); CREATE UNIQUE INDEX j ON p ((c + 1));
        CREATE TABLE k (id INTEGER, p INTEGER REFERENCES p (ID))""")
    async with reading(path, triples_map("p", "a b", "c"), triples_map("k", name="k")) as ask:
        assert "1 scan" in await ask.explain("SELECT * { ?s :a ?a; :b ?b }")
        source = ask.engine.sources["files"]
        parent, child = (await source.describe([LogicalTable("files", x) for x in "pk"])).values()
    assert set(parent.keys) == {frozenset(["Id"]), frozenset(["a b", "c"])}
    assert (parent.rows, parent.fields["a b"].distinct, parent.fields["c"].nullable) == (100, 5, False)
    assert [(x.fields, x.table, x.referenced) for x in child.foreign_keys] == [(("p",), parent, ("Id",))]


@pytest.mark.parametrize(("type", "key"), [("INTEGER", "7"), ("UUID", UUID), ("UBIGINT", "7")])
async def test_look_ups_use_the_index(database, monkeypatch, type, key):
    others = "uuid()" if type == "UUID" else "range + 10"
    path = database(f"""CREATE TABLE t (id {type} PRIMARY KEY, n INTEGER);
        INSERT INTO t SELECT {others}, 0 FROM range(20000); INSERT INTO t VALUES ('{key}', 1)""")
    async with reading(path, triples_map("t", "n")) as ask:
        engine, sent = ask.engine.sources["files"]._database, []
        run = engine.run
        monkeypatch.setattr(engine, "run", lambda *given: sent.append(given) or run(*given))
        assert await ask(f"SELECT ?n {{ <urn:{key}> :a ?n }}") == ["1"]
        assert await ask(f"SELECT ?n {{ VALUES ?s {{ <urn:{key}> <urn:{key[:-1]}2> }} ?s :a ?n }}") == ["1"]
        assert len(sent) == 2
        for query, arguments in sent:
            call = f"EXPLAIN ANALYZE {query.text}", [arguments.value(x) for x in query.parameters]
            assert "Index Scan" in await engine.call(lambda x, call=call: x.execute(*call).fetchall()[0][1])


async def test_a_query_sees_the_file_as_its_users_do(database):
    path = database("""CREATE SCHEMA care; CREATE TABLE care.t AS SELECT 1 AS id;
        CREATE MACRO twice(x) AS 2 * x; CREATE VIEW v AS FROM hospital.care.t""")
    async with reading(path, triples_map("SELECT id, twice(id) AS n FROM v; ", "n")) as ask:
        assert await ask.pairs() == ["1 2"]
    async with reading(path, triples_map("care.t", "id", subject=None)) as ask:
        assert await ask.terms() == ["1^integer"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("patiens", "no table 'patiens'; did you mean 'patients'"),
        ("SELECT idd FROM patients", '"idd" not found'),
        ("SELECT id, id FROM patients", "two columns named 'id'"),
        ("SELECT id FROM patients WHERE", "the query is not valid"),
        ("DELETE FROM patients RETURNING id", "one SELECT"),
        ("SELECT id FROM patients; DROP TABLE patients", "one SELECT"),
        ("WITH x AS (DELETE FROM patients RETURNING id) SELECT id FROM x", "one SELECT"),
        ("SELECT * FROM read_text('mapping.ttl')", "can't call read_text"),
    ],
)
async def test_a_wrong_logical_table_is_refused(database, rows, message):
    with pytest.raises(MappingError, match=message):
        async with reading(database("CREATE TABLE patients (id INTEGER)"), triples_map(rows)):
            pass


async def test_a_file_that_goes_and_is_replaced(database):
    path = database("CREATE TABLE t AS SELECT 1 AS id, 2 AS n")
    async with reading(path, triples_map("t", "n")) as ask:
        assert await ask.terms() == ["2^integer"]
        path.unlink()
        with pytest.raises(SourceError, match=r"source 'files'.*hospital"):
            await ask.terms()
        database("CREATE TABLE t AS SELECT 1 AS id, 'x' AS n", "new.duckdb").rename(path)
        assert await ask.terms() == ["x"]


async def test_a_query_past_its_deadline_frees_the_only_connection(database):
    slow = "SELECT max(hash(range)) % 2 AS id FROM range(1000000000000)"
    maps = triples_map("t", "id"), triples_map(slow, name="slow")
    async with reading(database("CREATE TABLE t AS SELECT 1 AS id"), *maps, connections=1) as reader:
        with pytest.raises(DeadlineError):
            await ask(reader.engine, PROLOGUE + "SELECT * { ?s a :slow }", timeout=0.3)
        assert await asyncio.wait_for(reader.pairs(), 30) == ["1 1"]

"""RML's blank node for each row, on SQL tables and views."""

from collections import Counter

import pytest

from mediator import Mediator
from mediator.errors import MappingError
from tests.support.databases import databases

ROWS = [(1, "a"), (1, "a"), (1, "A"), (1, "a "), (2, "a"), (2, "b")]
FILLED = f"INSERT INTO t VALUES {', '.join(map(str, ROWS))}"
PLAIN = f"CREATE TABLE t (n INTEGER, s VARCHAR(9)); CREATE INDEX i ON t (s); {FILLED}"
VIEW = f"{PLAIN}; CREATE VIEW v AS SELECT n, s FROM t"
KINDS = ("sqlite", "duckdb", "postgresql", "mysql")
CASES = {
    **{f"{kind} table": (kind, PLAIN, "t") for kind in KINDS},
    **{f"{kind} view": (kind, VIEW, "v") for kind in KINDS},
    **{f"{kind} quoted": (kind, VIEW, '"v"') for kind in ("postgresql", "mysql")},
    **{
        f"{kind} column called rowid": (
            kind,
            f"{PLAIN}; CREATE TABLE u AS SELECT *, 1 AS rowid, 1 AS row_id FROM t",
            "u",
        )
        for kind in ("sqlite", "duckdb")
    },
    "without rowid": (
        "sqlite",
        f"""{PLAIN}; CREATE TABLE u (id PRIMARY KEY, n INTEGER, s TEXT) WITHOUT ROWID;
        INSERT INTO u SELECT rowid, * FROM t""",
        "u",
    ),
    "partitions": (
        "postgresql",
        f"""CREATE TABLE t (n integer, s text) PARTITION BY LIST (n);
        CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1); CREATE TABLE t2 PARTITION OF t DEFAULT; {FILLED}""",
        "t",
    ),
    "inheritance": (
        "postgresql",
        f"""{PLAIN}; CREATE TABLE u (LIKE t); CREATE TABLE child () INHERITS (u);
        INSERT INTO u SELECT * FROM t WHERE n = 1; INSERT INTO child SELECT * FROM t WHERE n = 2""",
        "u",
    ),
}
MAPPING = """
@prefix rr: <http://www.w3.org/ns/r2rml#> . @prefix rml: <http://w3id.org/rml/> .
<#Row> rr:logicalTable [ {} ] ; rr:subjectMap [ rml:termType rml:BlankNode ] ;
  rr:predicateObjectMap [ rr:predicate <urn:n> ; rr:objectMap [ rr:column "n" ] ] ,
                        [ rr:predicate <urn:s> ; rr:objectMap [ rr:column "s" ] ] ."""


def config(folder, url, rows):
    (folder / "map.ttl").write_text(MAPPING.format(rows))
    (folder / "mediator.toml").write_text(f"[sources.db]\nurl = '{url}'\nmappings = ['map.ttl']")
    return folder / "mediator.toml"


@pytest.mark.parametrize(("kind", "script", "table"), CASES.values(), ids=CASES)
def test_each_row_is_one_node_in_every_statement(tmp_path, urls, kind, script, table):
    with (
        databases(urls, tmp_path) as database,
        Mediator(config(tmp_path, database(kind, script), f"rr:tableName '{table}'")) as mediator,
    ):
        star = "SELECT * { ?x <urn:n> ?n ; <urn:s> ?s }"
        nodes = {row["x"]: (row["n"], row["s"]) for row in mediator.query(star)}
        assert Counter(nodes.values()) == Counter(ROWS)
        for pattern, value in (("<urn:n> 2", 2), ("<urn:s> 'a'", "a"), ("<urn:s> 'A'", "A")):
            found = {row["x"] for row in mediator.query(f"SELECT ?x {{ ?x {pattern} }}")}
            assert found == {node for node, row in nodes.items() if value in row}
        assert "1 scan" in mediator.explain(star)


def test_the_rows_of_a_query_have_no_identity(tmp_path):
    with databases({}, tmp_path) as database:
        path = config(tmp_path, database("sqlite", PLAIN), "rr:sqlQuery 'SELECT * FROM t'")
        with pytest.raises(MappingError, match="have no identity"), Mediator(path) as mediator:
            mediator.query("ASK {}")

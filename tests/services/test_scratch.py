import pytest

from tests.support.servers import run, scratch_database, scratch_labels

DATABASES = {
    "postgresql": "SELECT datname FROM pg_database",
    "mysql": "SHOW DATABASES",
}


@pytest.mark.parametrize(("kind", "placeholder"), [("postgresql", "$1"), ("mysql", "%s")])
def test_a_scratch_sql_database_is_writable_and_then_gone(urls, kind, placeholder):
    with scratch_database(urls[kind]) as url:
        listed = (url.rpartition("/")[2],)
        run(url, "CREATE TABLE t (name text)", (f"INSERT INTO t VALUES ({placeholder})", ["L'Île 🫀"]))
        assert run(url, "SELECT name FROM t WHERE name LIKE 'L%'") == [("L'Île 🫀",)]
        assert listed in run(urls[kind], DATABASES[kind])
    assert listed not in run(urls[kind], DATABASES[kind])


def test_a_scratch_mongodb_database_is_writable_and_then_gone(urls):
    documents = [{"_id": number} for number in range(250)]
    with scratch_database(urls["mongodb"]) as url:
        assert run(url, {"insert": "t", "documents": documents}, {"find": "t"}) == documents
    assert run(url, {"listCollections": 1}) == []


def test_scratch_labels_remove_only_their_own(urls):
    url = urls["neo4j"]
    with scratch_labels(url) as kept:
        with scratch_labels(url) as dropped:
            run(
                url,
                f"CREATE CONSTRAINT FOR (n:{dropped}A) REQUIRE n.id IS UNIQUE",
                f"CREATE INDEX FOR (n:{dropped}A) ON n.name",
                f"CREATE (:{dropped}A {{id: 1}})-[:{dropped}R]->(:{kept}A {{id: 2}})",
            )
        assert run(url, f"MATCH (n:{dropped}A|{kept}A) RETURN n.id") == [(2,)]
        assert ([f"{dropped}A"],) not in run(url, "SHOW INDEXES YIELD labelsOrTypes")


async def test_collations_are_those_of_real_servers(urls):
    with scratch_database(urls["postgresql"]) as url:
        assert run(url, "SELECT 'b' < 'C', 'ab' = 'AB'") == [(True, False)]
    with scratch_database(urls["mysql"]) as url:
        run(url, "CREATE TABLE t (name text)", "INSERT INTO t VALUES ('ab'), ('AB'), ('áb')")
        assert run(url, "SELECT count(*) FROM t WHERE name = 'ab'") == [(3,)]

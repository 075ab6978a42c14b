from collections import Counter
from datetime import date

import pytest

from benchmarks.quality.wide import wide_script
from tests.support.databases import databases

SCHOOL = """
CREATE TABLE teachers (id INTEGER PRIMARY KEY, "Full Name" VARCHAR(40), manager_id INTEGER, hired DATE);
CREATE TABLE course (code VARCHAR(9), term INTEGER, teacher_id INTEGER, PRIMARY KEY (code, term));
CREATE TABLE student (stu_id INTEGER PRIMARY KEY, email VARCHAR(40) UNIQUE, "a.b{c}" INTEGER);
CREATE TABLE "Grade.Book" (
  "Course" VARCHAR(9), term INTEGER, mark INTEGER,
  FOREIGN KEY ("Course", term) REFERENCES course (code, term));
CREATE TABLE tutoring (
  teacher INTEGER, student INTEGER, PRIMARY KEY (teacher, student),
  FOREIGN KEY (teacher) REFERENCES teachers (id), FOREIGN KEY (student) REFERENCES student (stu_id));
CREATE VIEW workload AS SELECT teacher_id FROM course;
INSERT INTO teachers VALUES (1, 'Ada', NULL, '2020-01-31'), (2, 'Bo', 1, NULL), (3, 'Cy', 1, NULL);
INSERT INTO course VALUES ('a/b', 1, 2), ('a/b', 2, 2), ('c d', 1, 3);
INSERT INTO student VALUES (1, 'x@e.org', 5), (2, NULL, NULL);
INSERT INTO "Grade.Book" VALUES ('a/b', 2, 7), ('a/b', 2, 7), (NULL, NULL, NULL);
INSERT INTO tutoring VALUES (1, 1), (1, 2), (3, 2)"""
COMMENTS = {
    "mysql": "ALTER TABLE teachers COMMENT 'The \"staff\"', MODIFY hired DATE COMMENT 'First day'",
    "postgresql": """COMMENT ON TABLE teachers IS 'The "staff"';
      COMMENT ON COLUMN teachers.hired IS 'First day'""",
}


@pytest.fixture
def database(urls, project):
    with databases(urls, project.home) as make:
        yield make


@pytest.mark.parametrize("kind", ["sqlite", "duckdb", "postgresql", "mysql"])
def test_a_database_is_mapped_whole(project, database, kind):
    comments = COMMENTS.get("postgresql" if kind == "duckdb" else kind)
    result = project.init(f"db={database(kind, f'{SCHOOL};{comments}' if comments else SCHOOL)}", sample=3)
    assert result.warnings == project.faults() == []
    assert project.rows(
        "SELECT * { ?t db:Teacher.id 1 ; db:Teacher.fullName ?name ; db:Teacher.hired ?day }"
    ) == {("https://example.org/db/teacher/1", "Ada", date(2020, 1, 31)): 1}
    assert project.count("?s db:Student.aBC 5") == 1
    # Rows with no key stay apart, even equal ones and empty ones.
    assert project.count("?g a db:GradeBook") == project.count("?w a db:Workload") == 3
    assert project.rows("SELECT ?mark ?c { [] db:GradeBook.mark ?mark ; db:GradeBook.hasCourse ?c }") == {
        (7, "https://example.org/db/course/a%2Fb/2"): 2
    }
    # No catalogue declares these.
    assert project.rows(
        """SELECT ?a ?b {
          [] db:Course.teacher [ db:Teacher.fullName ?a ; db:Teacher.manager/db:Teacher.fullName ?b ] }"""
    ) == {("Bo", "Ada"): 2, ("Cy", "Ada"): 1}
    assert project.rows("SELECT ?id { [] db:Workload.teacher/db:Teacher.id ?id }") == {(2,): 2, (3,): 1}
    pairs = Counter([(1, 1), (1, 2), (3, 2)])
    assert (
        project.rows("SELECT ?t ?s { [] db:Teacher.id ?t ; db:Teacher.student/db:Student.studentId ?s }")
        == pairs
    )
    assert project.rows("SELECT ?t ?s { [] db:Tutoring.teacher ?t ; db:Tutoring.student ?s }") == pairs
    if comments:
        assert project.rows("SELECT ?text { [] <http://www.w3.org/2000/01/rdf-schema#comment> ?text }") == {
            ('The "staff"',): 1,
            ("First day",): 1,
        }


def test_each_term_has_a_label_and_each_property_a_domain_and_a_range(project):
    project.init(project.sqlite("db", SCHOOL))
    prefixes = (
        "PREFIX owl: <http://www.w3.org/2002/07/owl#> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>"
    )
    used = project.rows(
        f"""{prefixes} SELECT DISTINCT ?label ?domain ?range {{
          ?x a/a owl:Class ; ?p [] FILTER STRSTARTS(STR(?p), STR(db:))
          OPTIONAL {{ ?p rdfs:label ?label ; rdfs:domain/rdfs:label ?domain ; rdfs:range ?range }} }}"""
    )
    assert ("full name", "teacher", "http://www.w3.org/2001/XMLSchema#string") in used
    assert ("manager", "teacher", "https://example.org/db#Teacher") in used
    assert not any(None in row for row in used)


def test_sqlite_loses_nothing_to_loose_types_and_keys(project):
    script = """
    CREATE TABLE thing (id PRIMARY KEY, size INTEGER);
    INSERT INTO thing VALUES (7, 1), ('7', 'big'), (8, 2.5);
    CREATE TABLE tag (name TEXT PRIMARY KEY, rowid INTEGER);
    INSERT INTO tag VALUES (NULL, 1), (NULL, 1), ('a', 2);
    CREATE TABLE person (id INTEGER PRIMARY KEY);
    CREATE TABLE pet (id INTEGER PRIMARY KEY, owner REFERENCES PERSON, vet REFERENCES gone (id));
    CREATE TABLE friends (a REFERENCES person, b REFERENCES person);
    INSERT INTO person VALUES (1); INSERT INTO pet VALUES (1, 1, 4), (2, 99, 4);
    INSERT INTO friends VALUES (1, 98), (97, 1);
    CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('hello');
    CREATE VIEW broken AS SELECT * FROM gone"""
    result = project.init(project.sqlite("db", script))
    assert result.warnings == ["source 'db': left out broken: no such table: main.gone"]
    assert project.rows("SELECT ?id ?size { [] db:Thing.id ?id ; db:Thing.size ?size }") == Counter(
        [(7, 1), ("7", "big"), (8, 2.5)]
    )
    assert project.count("?x a db:Tag") == 3
    assert project.count("?x db:Note.body 'hello'") == 1
    # A reference to no row keeps its value, and makes up no individual.
    assert project.count("?x a db:Person") == project.count("?x db:Pet.ownerPerson ?y") == 1
    assert project.count("?x db:Pet.owner ?y") == project.count("?x a db:Friend") == 2


@pytest.mark.parametrize("kind", ["sqlite", "duckdb", "postgresql", "mysql"])
def test_any_name_stays_a_name(project, database, kind):
    names = [
        *"#?%-\u00d7",
        "a b",
        "a_b",
        "1st",
        "x'y",
        'x"y',
        "x`y",
        "x\\y",
        "{x}",
        "a\n# b",
        "年龄",
        "größe",
    ]
    quoted = ['"' + name.replace('"', '""') + '"' for name in names]
    columns, values = ", ".join(f"{x} INTEGER" for x in quoted), ", ".join(map(str, range(len(names))))
    keys = (f", PRIMARY KEY ({x})" * (n % 3 > 0) for n, x in enumerate(quoted))
    script = ";".join(
        f"CREATE TABLE {x} ({columns}{next(keys)}); INSERT INTO {x} VALUES ({values})" for x in quoted
    )
    assert project.init(f"db={database(kind, script)}").warnings == []
    stored = "<http://www.w3.org/2004/02/skos/core#notation>"
    graph = {(s, p): o for s, p, o in project.rows("SELECT * { ?s ?p ?o FILTER isNumeric(?o) }")}
    notations = dict(list(project.rows(f"SELECT * {{ ?term {stored} ?name }}")))
    assert Counter((notations[p], o) for (_, p), o in graph.items()) == {
        (name, n): len(names) for n, name in enumerate(names)
    }


def test_a_column_that_is_unique_by_chance_is_no_key(project):
    script = """
    CREATE TABLE pet (pet_id INTEGER, name TEXT); INSERT INTO pet VALUES (1, 'Rex'), (2, 'Tom');
    CREATE TABLE lost_pet (pet_id INTEGER, day TEXT); INSERT INTO lost_pet VALUES (1, 'Monday');
    CREATE TABLE event (id INTEGER); INSERT INTO event VALUES (1), (2), (3), (1)"""
    result = project.init(project.sqlite("db", script), sample=2)
    assert {x.name: [y.name for y in x.key] for x in result.relations} == {
        "pet": ["pet_id"],
        "lost_pet": [],
        "event": [],
    }
    assert 'keys.pet = [["pet_id"]]' in result.config.read_text()


def test_overlapping_counters_alone_make_no_foreign_key(project):
    script = """
    CREATE TABLE rooms (id INTEGER PRIMARY KEY); INSERT INTO rooms VALUES (1), (2), (3), (4), (5), (6);
    CREATE TABLE guest (id INTEGER PRIMARY KEY); INSERT INTO guest VALUES (1), (2);
    CREATE TABLE country (iso TEXT PRIMARY KEY);
    INSERT INTO country VALUES ('KEN'), ('PER'), ('NOR'), ('JPN'), ('MLI'), ('FJI');
    CREATE TABLE hotel (id INTEGER PRIMARY KEY, stars INTEGER, rooms INTEGER, guest_id INTEGER, located TEXT);
    INSERT INTO hotel VALUES (1, 1, 2, 50, 'KEN'), (2, 2, 2, 51, 'PER'), (3, 3, 4, 1, 'NOR'),
      (4, 4, 5, 52, 'JPN'), (5, 5, 6, 53, 'MLI'), (6, 5, 1, 54, 'KEN')"""
    result = project.init(project.sqlite("db", script))
    assert [(y.attributes[0].name, y.target.name) for x in result.relations for y in x.links] == [
        ("located", "country")
    ]
    assert project.status("db#Hotel.rooms", "db#Room.id") == "proposed"


def test_postgresql_schemas_partitions_and_arrays(project, database):
    script = """
    CREATE SCHEMA lab; CREATE TABLE lab."Test" (id uuid PRIMARY KEY, "Tags" text[], doc jsonb);
    CREATE TABLE test (id integer PRIMARY KEY, lab_test uuid REFERENCES lab."Test", due date);
    CREATE TABLE log (n integer) PARTITION BY LIST (n);
    CREATE TABLE log_1 PARTITION OF log FOR VALUES IN (1); CREATE TABLE log_2 PARTITION OF log DEFAULT;
    CREATE MATERIALIZED VIEW later AS SELECT 1 AS n WITH NO DATA;
    CREATE VIEW docs AS SELECT doc::json FROM lab."Test";
    INSERT INTO lab."Test" VALUES (md5('')::uuid, '{a,b}', '{"k": 1}');
    INSERT INTO test VALUES (1, md5('')::uuid, 'infinity'); INSERT INTO log VALUES (1), (2)"""
    result = project.init(f"db={database('postgresql', script)}")
    assert [x.name for x in result.relations] == ["docs", "log", "test", "lab.Test"]
    (warning,) = result.warnings
    assert "left out later: " in warning
    assert project.rows(
        "SELECT ?tag { [] db:Test.labTestTest|db:Test.hasLabTest [ db:LabTest.tags ?tag ] }"
    ) == {
        ("a",): 1,
        ("b",): 1,
    }
    assert project.count("?x a db:Log") == 2
    assert project.count("?x db:Doc.document|db:Doc.doc ?y") == 1


def test_duckdb_structs_and_lists(project, database):
    script = """CREATE TABLE shop AS SELECT 1 AS id, {city: 'Lima', geo: {lat: 2}} AS address,
                [{sku: 'a', n: 1}, {sku: 'b', n: 2}] AS stock; CREATE VIEW v AS SELECT address FROM shop"""
    project.init(database("duckdb", script))
    assert project.rows("SELECT ?c ?s { [] db:Shop.addressCity ?c ; db:Shop.stockSku ?s }") == Counter(
        [("Lima", "a"), ("Lima", "b")]
    )
    assert project.count("?x db:Shop.stock ?whole") == 2
    assert project.count("?x db:V.addressCity 'Lima'") == 1


def test_patterns_choose_the_tables(project):
    result = project.init(project.sqlite("db", SCHOOL), include=["T*", "db:course"], exclude=["tutoring"])
    assert [x.name for x in result.relations] == ["course", "teachers"]


def test_tables_with_like_names_get_their_own_foreign_keys(project):
    result = project.init(project.sqlite("db", wide_script(30, 5)))
    found = [link for x in result.relations for link in x.links if link.origin == "found"]
    assert len(found) == 30
    assert all(link.attributes[0].name == f"{link.target.name}_id" for link in found)

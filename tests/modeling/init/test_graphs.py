"""Neo4j, RDF files and endpoints."""

from collections import Counter

import pytest

from tests.support.endpoints import file_source, stand_in
from tests.support.servers import run, scratch_labels

NAMES = ["Ada Obi", "Bo Lind", "Cy Roy", "Di Wu", "Ed Paz", "Flo Ito"]
PEOPLE = "".join(
    f'<http://e.org/person/{n}> a :Person ; :name "{name}" ; :worksFor :acme . '
    for n, name in enumerate(NAMES, 1)
)


def test_labels_relationships_and_lists(project, urls):
    script = """
    CREATE (a:@Person:@Actor {id: 1, name: 'Ada', aliases: ['A', 'Ad']}), (b:@Person {id: 2, name: 7}),
      (f:`@Old Film` {title: 'Up'}), (:@Boat:@House {name: 'Ark'}),
      (:@Boat {name: 'Dory'}), (:@House {name: 'Hut'}),
      (a)-[:ACTED_IN {role: 'Carl'}]->(f), (a)-[:ACTED_IN {role: 'Dug'}]->(f),
      (a)-[:KNOWS]->(b), (b)-[:KNOWS]->(a), (b)-[:KNOWS]->(f)"""
    with scratch_labels(urls["neo4j"]) as prefix:
        run(urls["neo4j"], script.replace("@", prefix))
        result = project.init(f"db={urls['neo4j']}", include=[f"{prefix}*"])
        start = result.vocabulary.classes[result.relations[0]].name.removesuffix("Actor")

        def rows(query):
            return project.rows(query.replace("@", f"db:{start}"))

        assert result.warnings == project.faults() == []
        assert rows("SELECT ?n { [] a @Actor ; @Person.name ?n ; @Actor.aliases 'A', 'Ad' }") == {("Ada",): 1}
        assert rows("SELECT ?n { [] a @Person ; @Person.name ?n }") == Counter([("Ada",), (7,)])
        assert rows("SELECT ?n { [] a @Boat ; @House.name ?n }") == {("Ark",): 1}
        assert rows("SELECT ?t { [] @Actor.actedIn/@OldFilm.title ?t }") == {("Up",): 1}
        assert rows("SELECT ?role { [] db:ActedIn.role ?role ; ?p [ a @OldFilm ] }") == Counter(
            [("Carl",), ("Dug",)]
        )
        known = """SELECT ?a ?b { ?p <http://www.w3.org/2000/01/rdf-schema#label> 'knows' .
          ?x ?p ?y ; @Person.id ?a OPTIONAL { ?y @Person.id ?b } }"""
        assert rows(known) == Counter([(1, 2), (2, 1), (2, None)])


@pytest.fixture(params=["file", "endpoint"])
def people(request, project):
    trig = PEOPLE + ':acme a :Company ; :name "Acme" .'
    if request.param == "file":
        yield file_source(project.home, trig).path
    else:
        with stand_in(trig) as endpoint:
            yield endpoint.url


def test_tables_take_the_iris_that_rdf_has(project, people):
    script = f"""
    CREATE TABLE person (id INTEGER PRIMARY KEY, name TEXT, age INTEGER);
    INSERT INTO person VALUES {", ".join(f"({n}, '{name}', {30 + n})" for n, name in enumerate(NAMES, 1))}"""
    calls = {"calls.csv": "id,person_id\n1,1\n2,3\n3,6\n4,6\n"}
    project.init(project.sqlite("hr", script), f"web={people}", project.files("phone", calls))
    assert project.rows("SELECT ?x ?c { ?x hr:Person.age 31 ; <http://e.org/worksFor> ?c }") == {
        ("http://e.org/person/1", "http://e.org/acme"): 1
    }
    assert project.rows("SELECT ?n { [] phone:Call.id 4 ; phone:Call.person/<http://e.org/name> ?n }") == {
        ("Flo Ito",): 1
    }
    assert project.count("?x a :Person") == 6  # and not the company, although it has a name
    assert project.faults() == []

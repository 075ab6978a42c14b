import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from mediator import Mediator, MediatorError
from mediator.modeling.align import Correspondence, read_sssom, sssom_text
from mediator.modeling.init import init
from tests.support.servers import run, scratch_database, scratch_labels

ZOO, LOCAL = "https://zoo.example/terms#", "https://example.org/db#"
PREFIXES = f"PREFIX : <{ZOO}> PREFIX db: <{LOCAL}> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>\n"
ONTOLOGY = f"""{PREFIXES}
PREFIX owl: <http://www.w3.org/2002/07/owl#> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
:Person a owl:Class . :Keeper rdfs:subClassOf :Person . :Volunteer rdfs:subClassOf :Person .
:Animal a owl:Class . :Bird rdfs:subClassOf :Animal . :Reptile rdfs:subClassOf :Animal .
:Enclosure a owl:Class . :Passport a owl:Class .
:name a owl:DatatypeProperty ; rdfs:domain :Person ; rdfs:range xsd:string .
:phoneNumber a owl:DatatypeProperty ; rdfs:domain :Person ; rdfs:range xsd:string .
:birthDate a owl:DatatypeProperty ; rdfs:domain :Animal ; rdfs:range xsd:date .
:wingspan a owl:DatatypeProperty ; rdfs:domain :Bird ; rdfs:range xsd:integer .
:area a owl:DatatypeProperty ; rdfs:domain :Enclosure ; rdfs:range xsd:decimal .
:houses a owl:ObjectProperty ; rdfs:domain :Enclosure ; rdfs:range :Animal .
:feeds a owl:ObjectProperty ; rdfs:domain :Keeper ; rdfs:range :Animal .
:fedBy a owl:ObjectProperty ; owl:inverseOf :feeds .
:trains a owl:ObjectProperty ; rdfs:domain :Keeper ; rdfs:range :Animal .
:motherOf a owl:ObjectProperty ; rdfs:domain :Animal ; rdfs:range :Animal .
:heldBy a owl:ObjectProperty ; rdfs:domain :Passport ; rdfs:range :Person .
"""
PEOPLE = """
CREATE TABLE persons (id INTEGER PRIMARY KEY, name TEXT, shoe_size INTEGER);
INSERT INTO persons VALUES (1, 'Ada', 38), (2, 'Bo', 44), (3, 'Cy', 41), (9, 'Di', 39);
"""
KEEPERS = f"""{PEOPLE}
CREATE TABLE keepers (id INTEGER PRIMARY KEY REFERENCES persons, badge TEXT);
INSERT INTO keepers VALUES (1, 'red'), (3, 'blue');
"""
ANIMALS = """
CREATE TABLE animals (id INTEGER PRIMARY KEY, name TEXT);
INSERT INTO animals VALUES (1, 'Kea'), (2, 'Boa');
"""


class Zoo:
    def __init__(self, folder):
        self.folder, self.output, self.ontology = folder, folder / "out", folder / "zoo.ttl"
        self.ontology.write_text(ONTOLOGY)

    def from_sql(self, script):
        with closing(sqlite3.connect(self.folder / "db.sqlite")) as database:
            database.executescript(script)
        self.init(self.folder / "db.sqlite")

    def init(self, url, **options):
        self.result = init(f"db={url}", self.output, ontology=[self.ontology], **options)

    def ask(self, pattern):
        with Mediator(self.result.config) as mediator:
            rows = mediator.query(f"{PREFIXES} SELECT * {{ {pattern} }}")
            return sorted(" ".join(str(row[name]) for name in sorted(row) if name < "x") for row in rows)

    def proposals(self):
        links = (link for link in self.result.alignment if link.status == "proposed")
        return {(link.subject.removeprefix(LOCAL), link.object.removeprefix(ZOO)) for link in links}

    def decide(self, subject, object, status):
        """Edits the row, or adds it, and runs again with no arguments."""
        path = self.output / "alignment.sssom.tsv"
        wanted = Correspondence(LOCAL + subject, object if ":" in object else ZOO + object)
        links = {link.pair: link for link in read_sssom(path)}
        links[wanted.pair] = replace(links.get(wanted.pair, wanted), status=status)
        path.write_text(sssom_text(list(links.values()), path))
        self.result = init([], self.output)


@pytest.fixture
def zoo(tmp_path):
    return Zoo(tmp_path)


def test_a_subclass_table_has_its_parents_individuals_and_no_column_is_lost(zoo):
    zoo.from_sql(KEEPERS)
    assert len(zoo.ask("?x a :Person")) == 4
    both = "?x a :Keeper; :name ?a; db:Keeper.badge ?b; db:Person.shoeSize ?c"
    assert zoo.ask(both) == ["Ada red 38", "Cy blue 41"]


def test_a_key_that_refers_to_another_kind_of_thing_is_a_link(zoo):
    zoo.from_sql(f"""{PEOPLE} CREATE TABLE passports (person_id INTEGER PRIMARY KEY REFERENCES persons);
        INSERT INTO passports VALUES (2);""")
    assert zoo.ask("?x a :Passport; :heldBy/:name ?a") == ["Bo"]
    assert zoo.ask("?x a :Passport, :Person") == []


def test_two_counters_are_one_only_if_the_user_says_so(zoo):
    zoo.from_sql("""CREATE TABLE persons (id INTEGER PRIMARY KEY); INSERT INTO persons VALUES (1), (2), (3);
        CREATE TABLE volunteers (id INTEGER PRIMARY KEY); INSERT INTO volunteers VALUES (1), (2);""")
    assert len(zoo.ask("?x a :Person")) == 5
    assert ("Volunteer", LOCAL + "Person") in zoo.proposals()
    zoo.decide("Volunteer", LOCAL + "Person", "accepted")
    assert len(zoo.ask("?x a :Person")) == 3


def test_links_run_in_the_ontologys_direction(zoo):
    zoo.from_sql(f"""{KEEPERS}
        CREATE TABLE enclosures (id INTEGER PRIMARY KEY, name TEXT, area INTEGER);
        INSERT INTO enclosures VALUES (1, 'Aviary', 80);
        CREATE TABLE animals (id INTEGER PRIMARY KEY, name TEXT, dob DATE,
            enclosure_id INTEGER REFERENCES enclosures, mother_id INTEGER REFERENCES animals);
        INSERT INTO animals VALUES (1, 'Kea', '2020-02-03', 1, NULL), (2, 'Chick', NULL, 7, 1);
        CREATE TABLE fed_by (animal_id INTEGER REFERENCES animals, keeper_id INTEGER REFERENCES keepers);
        INSERT INTO fed_by VALUES (1, 3);""")
    assert zoo.ask("?x :area ?a; :houses [ rdfs:label ?b; :birthDate ?c ]") == ["80 Kea 2020-02-03"]
    assert len(zoo.ask("?x a :Enclosure")) == 1  # none is made up for the key 7
    assert zoo.ask("?x rdfs:label ?a; :motherOf/rdfs:label ?b") == ["Kea Chick"]
    assert zoo.ask("?x :name ?a; :feeds/rdfs:label ?b") == ["Cy Kea"]
    assert zoo.ask("?x :trains ?y") == []
    with Mediator(zoo.result.config) as mediator:
        assert [finding for finding in mediator.check() if finding.level != "note"] == []


def test_a_doubtful_link_waits_and_decisions_outlast_reruns(zoo):
    zoo.from_sql(f"""{KEEPERS} {ANIMALS}
        CREATE TABLE keeper_animal (keeper_id INTEGER REFERENCES keepers,
            animal_id INTEGER REFERENCES animals);
        INSERT INTO keeper_animal VALUES (1, 2);""")
    assert zoo.ask("?x :trains|:feeds ?y") == []
    assert ("Keeper.animal", "trains") in zoo.proposals()
    zoo.decide("Keeper.animal", "trains", "accepted")
    zoo.decide("Person.name", "name", "rejected")
    assert zoo.ask("?x db:Person.name ?a; :trains/rdfs:label ?b") == ["Ada Boa"]
    assert zoo.ask("?x :feeds|:name ?y") == []
    assert zoo.result.warnings == []


def test_a_link_that_the_user_adds_is_used_and_a_misspelt_one_is_named(zoo):
    zoo.from_sql("CREATE TABLE t17 (id INTEGER PRIMARY KEY, c3 TEXT); INSERT INTO t17 VALUES (1, 'Ada');")
    zoo.decide("T17", "Keeper", "accepted")
    zoo.decide("T17.c3", "name", "accepted")
    assert zoo.ask("?x a :Keeper; :name ?a") == ["Ada"]
    zoo.decide("T17", "Voluntear", "accepted")
    (warning,) = zoo.result.warnings
    assert f"did you mean '{ZOO}Volunteer'" in warning


def test_missing_foreign_keys_are_found_by_the_ontologys_names(zoo):
    zoo.from_sql(f"""{PEOPLE}
        CREATE TABLE keepers (id INTEGER PRIMARY KEY); INSERT INTO keepers VALUES (2), (9);
        CREATE TABLE animals (id INTEGER PRIMARY KEY, name TEXT, fed_by INTEGER, trained_by INTEGER);
        INSERT INTO animals VALUES (1, 'Kea', 9, 500), (2, 'Boa', 2, 2);""")
    assert zoo.ask("?x :name ?a; :feeds/rdfs:label ?b") == ["Bo Boa", "Di Kea"]
    assert zoo.ask("?x :trains ?y") == []  # 500 is no keeper


def test_a_code_is_proposed_unless_its_rows_fill_a_column_of_the_subclass(zoo):
    zoo.from_sql("""CREATE TABLE animals (id INTEGER PRIMARY KEY, name TEXT, type INTEGER, wingspan INTEGER);
        INSERT INTO animals VALUES (1, 'Kea', 4, 90), (2, 'Boa', 5, NULL), (3, 'Emu', 4, NULL);""")
    assert zoo.ask("?x a :Bird; rdfs:label ?a") == ["Emu", "Kea"]
    assert zoo.ask("?x a :Reptile") == []
    assert ("Animal.type=5", "Reptile") in zoo.proposals()
    zoo.decide("Animal.type=5", "Reptile", "accepted")
    assert zoo.ask("?x a :Reptile; rdfs:label ?a") == ["Boa"]


def test_a_class_named_in_another_column_is_only_proposed(zoo):
    zoo.from_sql("""CREATE TABLE animals (id INTEGER PRIMARY KEY, diet TEXT);
        INSERT INTO animals VALUES (1, 'birds'), (2, 'seeds'), (3, 'birds'), (4, 'seeds');""")
    assert zoo.ask("?x a :Bird") == []
    assert ("Animal.diet=birds", "Bird") in zoo.proposals()


def test_a_table_of_codes_says_what_they_mean(zoo):
    zoo.from_sql("""CREATE TABLE kinds (id INTEGER PRIMARY KEY, title TEXT);
        INSERT INTO kinds VALUES (1, 'Reptiles'), (2, 'Birds');
        CREATE TABLE animals (id INTEGER PRIMARY KEY, name TEXT, kind_id INTEGER REFERENCES kinds);
        INSERT INTO animals VALUES (1, 'Kea', 2), (2, 'Boa', 1);""")
    assert zoo.ask("?x a :Bird; rdfs:label ?a") == ["Kea"]


def test_a_wide_table_is_taken_apart(zoo):
    zoo.from_sql("""CREATE TABLE animals (id INTEGER PRIMARY KEY, name TEXT,
            enclosure_id INTEGER, enclosure_name TEXT, enclosure_area INTEGER);
        INSERT INTO animals VALUES (1, 'Kea', 5, 'Aviary', 80), (2, 'Emu', 5, 'Aviary', 80),
            (3, 'Boa', 6, 'Tank', 4), (4, 'Stray', NULL, NULL, NULL);""")
    assert zoo.ask("?x a :Enclosure; rdfs:label ?a; :area ?b") == ["Aviary 80", "Tank 4"]
    assert zoo.ask("?x rdfs:label 'Aviary'; :houses/rdfs:label ?a") == ["Emu", "Kea"]


def test_a_row_repeated_for_each_link_is_one_individual(zoo):
    zoo.from_sql(f"""{KEEPERS} CREATE TABLE animals (id INTEGER, name TEXT,
            fed_by INTEGER REFERENCES keepers, PRIMARY KEY (id, fed_by));
        INSERT INTO animals VALUES (1, 'Kea', 1), (1, 'Kea', 3), (2, 'Boa', 3);""")
    assert zoo.ask("?x a :Animal; rdfs:label ?a") == ["Boa", "Kea"]
    assert zoo.ask("?x rdfs:label 'Kea'; :fedBy/:name ?a") == ["Ada", "Cy"]


def test_a_table_of_values_gives_them_to_their_owner(zoo):
    zoo.from_sql(f"""{PEOPLE} CREATE TABLE person_phones (person_id INTEGER REFERENCES persons, number TEXT);
        INSERT INTO person_phones VALUES (1, '555 01'), (1, '555 02');""")
    assert zoo.ask("?x a :Person; :name ?a; :phoneNumber ?b") == ["Ada 555 01", "Ada 555 02"]
    assert len(zoo.ask("?x a :Person")) == 4


def test_a_value_past_the_sample_does_not_break_a_property(zoo):
    zoo.from_sql("""CREATE TABLE animals (id INTEGER PRIMARY KEY, birth_date TEXT);
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1500)
        INSERT INTO animals SELECT i, iif(i < 1500, '2020-01-01', 'unknown') FROM n;""")
    assert len(zoo.ask("?x :birthDate ?a")) == 1500


def test_an_unrelated_database_gets_nothing(zoo):
    zoo.from_sql("""CREATE TABLE invoices (id INTEGER PRIMARY KEY, name TEXT, area TEXT, due_date DATE);
        INSERT INTO invoices VALUES (1, 'x', 'north', '2020-01-01');""")
    assert [link for link in zoo.result.alignment if link.holds] == []
    assert zoo.ask("?x db:Invoice.area ?a") == ["north"]


def test_files_without_keys(zoo):
    (folder := zoo.folder / "data").mkdir()
    (folder / "enclosures.csv").write_text("id,name\n1,Aviary\n2,Tank\n")
    (folder / "animals.csv").write_text("name,enclosure_id,wingspan\nKea,1,90\nKea,1,\nBoa,2,\n")
    zoo.init(folder)
    assert zoo.ask("?x rdfs:label ?a; :houses [ a :Animal; rdfs:label ?b ]") == [
        "Aviary Kea",
        "Aviary Kea",
        "Tank Boa",
    ]


ROWS = [(1, "Kea", "bird", False), (2, "Boa", "it's long", True), (3, "Emu", "bird", False)]
DOCUMENTS = [dict(zip(("id", "name", "Kind", "isReptile"), row, strict=True)) for row in ROWS]


@pytest.fixture(params=["postgresql", "mysql", "mongodb", "neo4j", "csv", "json"])
def animals(request, urls, tmp_path):
    """A source's URL, and the options that keep to its test data."""
    kind = request.param
    if kind in ("csv", "json"):
        (folder := tmp_path / "data").mkdir()
        lines = (",".join(map(str, row)).replace("True", "Y").replace("False", "N") for row in ROWS)
        text = json.dumps(DOCUMENTS) if kind == "json" else "\n".join(["id,name,Kind,isReptile", *lines])
        (folder / f"animals.{kind}").write_text(text)
        yield folder, {}
    elif kind == "neo4j":
        with scratch_labels(urls[kind]) as prefix:
            run(urls[kind], (f"UNWIND $rows AS r CREATE (n:{prefix}) SET n = r", {"rows": DOCUMENTS}))
            yield urls[kind], {"include": [prefix]}
    else:
        with scratch_database(urls[kind]) as url:
            columns = '"id" int PRIMARY KEY, "name" text, "Kind" text, "isReptile" boolean'
            table = f'CREATE TABLE "Animals" ({columns})'.replace('"', "`" if kind == "mysql" else '"')
            values = "(1, 'Kea', 'bird', false), (2, 'Boa', 'it''s long', true), (3, 'Emu', 'bird', false)"
            sql = table, f"INSERT INTO {table.split()[2]} VALUES {values}"
            run(url, *([{"insert": "animals", "documents": DOCUMENTS}] if kind == "mongodb" else sql))
            yield url, {}


def test_type_and_flag_columns_in_each_kind_of_source(zoo, animals, monkeypatch):
    monkeypatch.setenv("ZOO_URL", str(animals[0]))
    zoo.init("${ZOO_URL}", **animals[1])
    (cls,) = (concept.name for concept in zoo.result.vocabulary.classes.values())
    if cls != "Animal":  # a scratch label has a random name
        zoo.decide(cls, "Animal", "accepted")
    zoo.decide(f"{cls}.kind=it%27s%20long", "Passport", "accepted")
    assert zoo.ask("?x a :Bird; rdfs:label ?a") == ["Emu", "Kea"]
    assert zoo.ask("?x a :Reptile, :Passport; rdfs:label ?a") == ["Boa"]


@pytest.mark.parametrize(
    ("text", "cause"), [("<urn:a> <urn:b> 1 .", "declares no class"), ("no Turtle", "zoo.ttl, line 1")]
)
def test_a_bad_ontology_is_named_and_nothing_is_written(zoo, text, cause):
    zoo.ontology.write_text(text)
    with pytest.raises(MediatorError, match=cause):
        zoo.from_sql(PEOPLE)
    assert not zoo.output.exists()

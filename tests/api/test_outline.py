import pytest

from mediator import Mediator
from mediator.clinic import write_demo
from mediator.mapping.ontology import Role
from mediator.terms.vocabulary import INTEGER
from tests.support.asking import EX, PREFIXES, triples_map, write_graph

CLINIC = "https://example.org/clinic#"
STAFF = """CREATE TABLE staff (id INTEGER PRIMARY KEY, name TEXT NOT NULL, job TEXT, boss INTEGER);
CREATE TABLE amount (id INTEGER PRIMARY KEY, kind TEXT, sum INTEGER);"""


def outline_of(config):
    with Mediator(config) as mediator:
        return mediator.outline()


def listed(outline):
    return {tuple(x and x.removeprefix(EX) for x in (p.subject, p.iri, p.object)) for p in outline.properties}


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    return outline_of(write_demo(tmp_path_factory.mktemp("clinic")))


def of(outline, cls, name):
    (found,) = (x for x in outline.properties if (x.subject, x.iri) == (CLINIC + cls, CLINIC + name))
    return found


def test_tells_which_source_holds_what(clinic):
    assert clinic.classes[CLINIC + "Person"].sources == {"patients", "care"}
    symptoms = of(clinic, "Patient", "hasSymptom")
    assert (symptoms.object, symptoms.sources, symptoms.many) == (CLINIC + "Symptom", {"care"}, True)


def test_takes_datatypes_and_nulls_from_the_catalogue(clinic):
    duration, pressure = of(clinic, "Visit", "duration"), of(clinic, "Visit", "systolicPressure")
    assert (duration.kinds, duration.optional, duration.many) == ({INTEGER}, False, False)
    assert pressure.optional


def test_follows_the_ontology(clinic):
    assert clinic.classes[CLINIC + "Cardiologist"].part_of == CLINIC + "Doctor"
    assert Role(CLINIC + "treatedBy", True) in of(clinic, "Doctor", "treats").implies
    assert {x.iri for x in clinic.properties if x.subject == CLINIC + "Person"} == {CLINIC + "name"}
    assert of(clinic, "ClinicalRecord", "recordOf").sources == {"patients", "results", "visits"}
    assert [x.text for x in clinic.wording[CLINIC + "Doctor"].synonyms] == ["physician"]


def test_a_filtered_class_is_a_part_even_with_no_ontology(tmp_path):
    maps = [
        triples_map("SELECT id FROM staff WHERE job = 'cook'", "staff/{id}", "Cook"),
        triples_map("staff", "staff/{id}", "Worker", name="name", boss="staff/{boss}"),
    ]
    outline = outline_of(write_graph(tmp_path, STAFF, maps))
    assert outline.classes[EX + "Cook"].part_of == EX + "Worker"
    assert listed(outline) == {("Worker", "name", None), ("Worker", "boss", "Worker")}


def test_domains_tell_apart_classes_that_share_a_template(tmp_path):
    maps = [
        triples_map("SELECT id, sum FROM amount WHERE kind = 'in'", "amount/{id}", received="sum"),
        triples_map("SELECT id, sum FROM amount WHERE kind = 'out'", "amount/{id}", spent="sum"),
    ]
    ontology = ":received rdfs:domain :Receipt . :spent rdfs:domain :Expense ."
    outline = outline_of(write_graph(tmp_path, STAFF, maps, ontology))
    assert listed(outline) == {("Receipt", "received", None), ("Expense", "spent", None)}


def test_things_of_no_class_are_named_after_their_table(tmp_path):
    outline = outline_of(
        write_graph(tmp_path, STAFF, [triples_map("staff", "s/{id}", job="job", name="name")])
    )
    (cls,) = outline.classes.values()
    assert cls.iri.endswith(":staff")
    assert cls.witness == EX + "name"


def test_mapped_things_meet_those_that_rdf_gives_a_class(tmp_path):
    (tmp_path / "data.ttl").write_text(f"{PREFIXES} <{EX}team/1> a :Team ; :coach <{EX}staff/1> .")
    script = f"{STAFF} INSERT INTO staff VALUES (1, 'Ada', NULL, 1);"
    maps = [triples_map("staff", "staff/{id}", "Worker", team="team/{boss}")]
    outline = outline_of(write_graph(tmp_path, script, maps, "", '[sources.teams]\nurl = "data.ttl"'))
    assert listed(outline) == {("Worker", "team", "Team"), ("Team", "coach", "Worker")}


def test_rdf_is_sampled(tmp_path):
    data = ":ada a :Author ; :wrote :notes, :letters ; :born 1815 . :notes a :Book . :letters a :Book ."
    (tmp_path / "data.ttl").write_text(PREFIXES + data)
    (tmp_path / "mediator.toml").write_text('[sources.books]\nurl = "data.ttl"')
    outline = outline_of(tmp_path / "mediator.toml")
    assert listed(outline) == {("Author", "wrote", "Book"), ("Author", "born", None)}
    assert {x.iri: x.many for x in outline.properties} == {EX + "wrote": True, EX + "born": False}
    assert outline.classes[EX + "Book"].size == 2

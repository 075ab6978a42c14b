"""What is joined across sources, and what must not be."""

import random

import pytest

from mediator.clinic.demo import write_demo
from mediator.modeling.merge.decisions import REFERS
from tests.support.clinic import loaded_clinic

FIRST = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy", "Jo"]
PEOPLE = [f"{first} {last}" for last in ("Obi", "Lind", "Roy", "Wu") for first in FIRST]
OURS, THEIRS = PEOPLE[:20], PEOPLE[20:]


def table(definition, rows):
    values = ", ".join(f"({', '.join('NULL' if x is None else repr(x) for x in row)})" for row in rows)
    return f"CREATE TABLE {definition}; INSERT INTO {definition.split()[0]} VALUES {values};"


def patients(names=OURS, name="patient", spell=int):
    rows = [(spell(n), person, 30 + n * 7 % 50) for n, person in enumerate(names, 1)]
    return table(f"{name} (id PRIMARY KEY, name TEXT, age INTEGER)", rows)


def both(project, a, b):
    return project.init(project.sqlite("a", a), project.sqlite("b", b))


def test_the_clinic_joins_a_patient_across_four_servers(project, urls):
    with loaded_clinic(urls, project.home) as clinic:
        kinds = {"people": "neo4j", "results": "mongodb", "care": "mysql", "visits": "postgresql"}
        sources = (f"{name}={clinic.urls[kind]}" for name, kind in kinds.items())
        result = project.init(*sources, include=[f"people:{clinic.label_prefix}*"])
        records, terms = clinic.records, result.vocabulary
        (own,) = (terms.classes[x].name for x in result.relations if x.name.endswith("Patient"))
        found = project.rows(
            f"""SELECT ?name ?day ?severity ?doctor {{
              ?p people:{own}.id ?id ; people:{own}.name ?name FILTER (?id <= 40)
              [] visits:ClinicVisit.patient ?p ; visits:ClinicVisit.day ?day .
              [] results:ClinicResult.patient ?p ; results:ClinicResult.severity ?severity .
              [] care:ClinicDoctor.patient ?p ; care:ClinicDoctor.name ?doctor }}"""
        )
        assert project.count("?v visits:ClinicVisit.doctor ?d") == len(records.visits)
    doctors = {doctor.id: doctor.name for doctor in records.doctors}
    expected = [
        (patient.name, visit.day, result.severity, doctors[treatment.doctor_id])
        for patient in records.patients[:40]
        for visit in records.visits
        if visit.patient_id == patient.id
        for result in records.results
        if result.patient_id == patient.id
        for treatment in records.treatments
        if treatment.patient_id == patient.id
    ]
    assert sorted(found.elements()) == sorted(expected) != []
    assert {link.predicate for link in result.alignment if link.holds} == {REFERS}
    written = "".join(x.read_text("utf-8") for x in project.folder.rglob("*") if x.is_file())
    assert len(result.environment) == 3
    assert not any(secret in written for secret in result.environment.values())


def test_tables_with_like_columns_are_not_taken_for_one_class(project):
    write_demo(project.home)
    result = project.init(*sorted((project.home / "data").iterdir()))
    assert project.status("results#ClinicResult.patientId", "patients#ClinicPatient.id") == "matched"
    assert {link.predicate for link in result.alignment if link.holds} == {REFERS}


def test_rows_that_agree_under_the_same_keys_share_their_iris(project):
    rows = [(n, x.upper(), 30 + n * 7 % 50, "AB"[n % 2]) for n, x in enumerate(PEOPLE[:25], 1) if n > 10]
    theirs = table(
        "subjects (subject_no INTEGER PRIMARY KEY, full_name TEXT, years INTEGER, blood TEXT)", rows
    )
    both(project, patients(), theirs)
    assert project.rows("SELECT * { ?p a:Patient.name 'Ada Lind' ; b:Subject.blood ?blood }") == {
        ("https://example.org/a/patient/11", "B"): 1
    }
    assert project.count("?p a :Patient") == 25


@pytest.mark.parametrize(
    "theirs",
    [
        patients(THEIRS).replace(", 3", ", 9"),
        patients(THEIRS, "product"),
        table("patient (id INTEGER PRIMARY KEY, ward TEXT)", [(n, "north") for n in range(1, 21)]),
        table("patient (id TEXT PRIMARY KEY, ward TEXT)", [(f"P{n:03}", "north") for n in range(1, 21)]),
    ],
    ids=["other people", "other things", "no evidence", "a counter in disguise"],
)
def test_ids_that_both_run_from_one_merge_nothing(project, theirs):
    both(project, patients(), theirs)
    assert project.count("{ SELECT DISTINCT ?x { ?x a:Patient.id|b:Patient.id|b:Product.id [] } }") == 40


def test_values_that_only_repeat_the_key_or_hardly_vary_are_no_evidence(project):
    rows = [(n, f"User {n}", "active", "2024-01-01", n * 10) for n in range(1, 21)]
    script = table(
        "account (id INTEGER PRIMARY KEY, name TEXT, status TEXT, created TEXT, position INTEGER)", rows
    )
    both(project, script, script)
    assert project.status("a#Account.id", "b#Account.id") == "proposed"


def test_identifiers_that_no_counter_makes_are_evidence_enough(project):
    ids = [f"{random.Random(n).getrandbits(128):032x}" for n in range(20)]
    ours = table("patient (id INTEGER PRIMARY KEY, uuid TEXT UNIQUE)", enumerate(ids))
    both(project, ours, table("patients (uuid TEXT PRIMARY KEY, ward TEXT)", [(x, "north") for x in ids[5:]]))
    assert project.count("?p a:Patient.id ?id ; b:Patient.ward ?ward") == 15


def test_a_table_keyed_by_the_identifiers_of_another_refers_to_it(project):
    ids = [(f"{random.Random(n).getrandbits(128):032x}",) for n in range(20)]
    both(
        project,
        table("patient (id TEXT PRIMARY KEY)", ids),
        table("cover (patient_id TEXT PRIMARY KEY)", ids),
    )
    assert project.count("?c b:Cover.patient ?p FILTER (?c != ?p)") == 20


def test_the_global_ontology_has_the_links_that_both_sources_have(project):
    def visits(start):
        rows = [(start + n, n + 1, f"2024-03-{n + 10}", n % 3) for n in range(9)]
        return table("visit (id INTEGER PRIMARY KEY, patient_id REFERENCES patient, day DATE, ward)", rows)

    both(project, patients() + visits(100), patients() + visits(200))
    assert project.count("?v a :Visit ; :Visit.patient [ :Patient.name 'Ada Obi' ]") == 2


def test_numbers_in_another_spelling_get_a_transform(project):
    mrn = "MRN-{:07}".format
    bills = table("bill (id INTEGER PRIMARY KEY, payer TEXT REFERENCES patient)", [(1, mrn(3))])
    result = both(project, patients(), patients(spell=mrn) + bills)
    assert 'transforms.bill.payer = { prefix = "MRN-", width = 7 }' in result.config.read_text()
    assert project.rows(
        "SELECT ?n ?id { [] b:Bill.payerPatient [ a:Patient.name ?n ; b:Patient.id ?id ] }"
    ) == {("Cy Obi", "MRN-0000003"): 1}


def test_a_reference_in_another_spelling_is_found_by_its_numbers(project):
    numbers = random.Random(1).sample(range(100_000, 999_999), len(OURS))
    results = table(
        "result (id INTEGER PRIMARY KEY, mrn TEXT)", enumerate(f"MRN-{x:07}" for x in numbers * 2)
    )
    both(project, patients(spell=lambda n: numbers[n - 1]), results)
    assert project.count("?r b:Result.mrnPatient/a:Patient.name 'Ada Obi'") == 2


def test_a_transform_that_would_lose_a_row_is_not_made(project):
    theirs = patients(spell="MRN-{:07}".format) + "INSERT INTO patient VALUES ('unknown', 'Kim', 1)"
    project.init(project.sqlite("a", patients()), project.sqlite("b", theirs), sample=20)
    assert project.status("a#Patient.id", "b#Patient.id") == "proposed"
    assert project.count("?p a b:Patient") == 21


def test_a_reference_must_reach_about_as_far_as_the_counter(project):
    def visits(name, ids):
        return table(f"{name} (id INTEGER PRIMARY KEY, patient_id INTEGER)", enumerate(ids))

    both(project, patients(), visits("visit", [2, 2, 9, 19]) + visits("claim", [1, 2, 3, 3]))
    assert project.count("?v b:Visit.patient ?p") == 4
    assert project.status("b#Claim.patientId", "a#Patient.id") == "proposed"


def test_a_reference_stays_in_a_source_that_has_what_it_names(project):
    visits = table("visit (id INTEGER PRIMARY KEY, patient_id INTEGER)", enumerate([2, 2, 9, 19]))
    both(project, patients(), patients(THEIRS) + visits)
    assert project.count("?v b:Visit.patient/b:Patient.name ?n") == 4
    assert project.count("?v b:Visit.patient/a:Patient.name ?n") == 0


def test_a_reference_that_fits_two_tables_is_left_to_the_user(project):
    visits = table("visit (id INTEGER PRIMARY KEY, patient_id INTEGER)", enumerate([2, 2, 9, 19]))
    project.init(*map(project.sqlite, "abc", (patients(), patients(THEIRS), visits)))
    assert {project.status("c#Visit.patientId", f"{x}#Patient.id") for x in "ab"} == {"proposed"}
    project.decide("c:Visit.patientId", "b:Patient.id", "accepted")
    project.init()
    assert project.count("?v c:Visit.patient/b:Patient.name ?n") == 4


def test_the_user_accepts_and_rejects(project):
    both(
        project, patients(), table("patient (id INTEGER PRIMARY KEY, ward TEXT)", [(1, "north"), (2, "east")])
    )
    joined = "?p a:Patient.name ?name ; b:Patient.ward ?ward"
    assert project.count(joined) == 0
    for status, count in (("accepted", 2), ("rejected", 0)):
        project.decide("a:Patient.id", "b:Patient.id", status)
        project.init()
        assert (project.status("a#Patient.id", "b#Patient.id"), project.count(joined)) == (status, count)


def test_rejecting_the_classes_parts_their_rows_too(project):
    both(project, patients(), patients())
    assert project.count("?p :Patient.name ?name") == 20
    project.decide("a:Patient", "b:Patient", "rejected")
    project.init()
    assert project.count("?p a a:Patient, b:Patient") == project.count("?p a :Patient") == 0


def test_a_column_that_is_no_key_is_not_merged_even_if_accepted(project):
    both(project, patients(), patients())
    with (project.folder / "alignment.sssom.tsv").open("a") as file:
        file.write("a:Patient.age\t\tskos:exactMatch\t\tb:Patient.id\t\taccepted\n")
    project.sqlite("a", "UPDATE patient SET age = 1")
    (warning,) = project.init().warnings
    assert "a: patient.age is not a key" in warning
    assert project.count("?p a a:Patient") == 20

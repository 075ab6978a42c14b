import os
import subprocess
import sys
from statistics import correlation

from mediator.clinic import generate
from mediator.clinic.generator import SEVERITIES

CLINIC = generate()
PATIENTS = {patient.id: patient for patient in CLINIC.patients}


def test_a_seed_gives_the_same_records_in_every_process():
    program = "from mediator.clinic import generate; print(ascii(generate()))"
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    same = subprocess.check_output(
        [sys.executable, "-c", program], env=environment, text=True
    ).strip() == ascii(CLINIC)
    assert same
    assert generate(seed=2).patients != CLINIC.patients


def test_sizes():
    assert (len(PATIENTS), len(CLINIC.doctors)) == (1000, 50)
    assert {complaint.symptom_code for complaint in CLINIC.complaints} == {s.code for s in CLINIC.symptoms}
    assert {treatment.doctor_id for treatment in CLINIC.treatments} == {d.id for d in CLINIC.doctors}


def test_most_patients_but_not_all_have_each_kind_of_record():
    for records in (CLINIC.results, CLINIC.visits, CLINIC.complaints, CLINIC.prescriptions):
        patients = {record.patient_id for record in records}
        assert patients < PATIENTS.keys()
        assert 500 < len(patients) < 970


def test_patients_visit_their_own_doctors_on_clinic_days():
    assert {(visit.doctor_id, visit.patient_id) for visit in CLINIC.visits} <= set(CLINIC.treatments)
    clinic_days = {(hours.doctor_id, hours.weekday) for hours in CLINIC.hours}
    assert {(visit.doctor_id, f"{visit.day:%A}") for visit in CLINIC.visits} <= clinic_days


def test_severity_goes_with_its_risk_factors_and_signs():
    grades = [SEVERITIES.index(result.severity) for result in CLINIC.results]
    tested = [PATIENTS[result.patient_id] for result in CLINIC.results]
    in_pain = {c.patient_id for c in CLINIC.complaints if c.symptom_code == "chest-pain"}
    assert correlation(grades, [patient.age for patient in tested]) > 0.3
    assert correlation(grades, [patient.cholesterol for patient in tested]) > 0.3
    assert correlation(grades, [patient.st_depression for patient in tested]) > 0.3
    assert correlation(grades, [patient.id in in_pain for patient in tested]) > 0.3
    assert correlation(grades, [patient.max_heart_rate for patient in tested]) < -0.3


def test_there_are_missing_fields_empty_arrays_and_nulls():
    blockages = {result.document().get("angiography", {}).get("blockages") for result in CLINIC.results}
    assert blockages == {None, 0, 1, 2, 3, 4}
    assert any(visit.systolic is None for visit in CLINIC.visits)


def test_the_example_patient_is_in_every_source():
    assert any(result.patient_id == 42 for result in CLINIC.results)
    assert any(visit.patient_id == 42 for visit in CLINIC.visits)

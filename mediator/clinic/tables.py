"""The clinic's SQL tables, in what PostgreSQL, MySQL and SQLite have in common."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from mediator.clinic.records import Clinic


class Table(NamedTuple):
    name: str
    rows: Sequence[tuple[Any, ...]]
    definition: str
    indexed: tuple[str, ...] = ()
    """The join columns that the primary key does not start with."""


def care_tables(clinic: Clinic) -> list[Table]:
    return [
        Table(
            "clinic_hospital",
            clinic.hospitals,
            "id INTEGER NOT NULL PRIMARY KEY, name VARCHAR(80) NOT NULL, city VARCHAR(40) NOT NULL",
        ),
        Table(
            "clinic_doctor",
            clinic.doctors,
            """id INTEGER NOT NULL PRIMARY KEY, name VARCHAR(80) NOT NULL, specialty VARCHAR(40) NOT NULL,
            phone VARCHAR(20) NOT NULL, address VARCHAR(120) NOT NULL, hospital_id INTEGER NOT NULL,
            FOREIGN KEY (hospital_id) REFERENCES clinic_hospital (id)""",
            indexed=("hospital_id",),
        ),
        Table(
            "clinic_hours",
            clinic.hours,
            """doctor_id INTEGER NOT NULL, weekday VARCHAR(9) NOT NULL, opens TIME NOT NULL,
            closes TIME NOT NULL, PRIMARY KEY (doctor_id, weekday),
            FOREIGN KEY (doctor_id) REFERENCES clinic_doctor (id)""",
        ),
        Table(
            "clinic_treatment",
            clinic.treatments,
            """doctor_id INTEGER NOT NULL, patient_id INTEGER NOT NULL, PRIMARY KEY (doctor_id, patient_id),
            FOREIGN KEY (doctor_id) REFERENCES clinic_doctor (id)""",
            indexed=("patient_id",),
        ),
        Table(
            "clinic_symptom",
            clinic.symptoms,
            "code VARCHAR(20) NOT NULL PRIMARY KEY, name VARCHAR(40) NOT NULL",
        ),
        Table(
            "clinic_complaint",
            clinic.complaints,
            """patient_id INTEGER NOT NULL, symptom_code VARCHAR(20) NOT NULL,
            PRIMARY KEY (patient_id, symptom_code),
            FOREIGN KEY (symptom_code) REFERENCES clinic_symptom (code)""",
            indexed=("symptom_code",),
        ),
    ]


def visit_tables(clinic: Clinic) -> list[Table]:
    definition = """id INTEGER NOT NULL PRIMARY KEY, patient_id INTEGER NOT NULL, doctor_id INTEGER NOT NULL,
        day DATE NOT NULL, reason VARCHAR(20) NOT NULL, minutes INTEGER NOT NULL,
        systolic INTEGER, diastolic INTEGER"""
    return [Table("clinic_visit", clinic.visits, definition, indexed=("patient_id", "doctor_id"))]


def definitions(tables: list[Table]) -> Iterator[str]:
    """The statements that replace these tables with empty ones. A table follows those that it refers to."""
    for table in reversed(tables):
        yield f"DROP TABLE IF EXISTS {table.name}"
    for table in tables:
        yield f"CREATE TABLE {table.name} ({table.definition})"
        for column in table.indexed:
            yield f"CREATE INDEX {table.name}_{column} ON {table.name} ({column})"


def insert(table: Table, placeholder: str) -> str:
    return f"INSERT INTO {table.name} VALUES ({', '.join([placeholder] * len(table.rows[0]))})"

"""The clinic's records. A field has the name of the column or property that stores it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, time
from typing import Any, NamedTuple


class Patient(NamedTuple):
    id: int
    name: str
    age: int
    sex: str
    cholesterol: int
    resting_ecg: str
    max_heart_rate: int
    st_depression: float
    st_slope: str
    exercise_angina: bool
    fasting_blood_sugar: int


class Medication(NamedTuple):
    code: str
    name: str


class Prescription(NamedTuple):
    id: int
    patient_id: int
    medication_code: str
    daily_dose: int


class Result(NamedTuple):
    id: int
    patient_id: int
    day: date
    severity: str
    heart_rate: int
    cholesterol: int
    blocked_arteries: tuple[str, ...] | None
    """None when no angiography was done."""

    def document(self) -> dict[str, Any]:
        """The result as MongoDB and JSON hold it. Neither has a type for a date without a time."""
        document = {
            "id": self.id,
            "patient_id": self.patient_id,
            "day": self.day.isoformat(),
            "severity": self.severity,
            "measurements": {"heart_rate": self.heart_rate, "cholesterol": self.cholesterol},
        }
        if (arteries := self.blocked_arteries) is not None:
            document["angiography"] = {"blockages": len(arteries), "arteries": list(arteries)}
        return document


class Hospital(NamedTuple):
    id: int
    name: str
    city: str


class Doctor(NamedTuple):
    id: int
    name: str
    specialty: str
    phone: str
    address: str
    hospital_id: int


class Hours(NamedTuple):
    doctor_id: int
    weekday: str
    opens: time
    closes: time


class Treatment(NamedTuple):
    doctor_id: int
    patient_id: int


class Symptom(NamedTuple):
    code: str
    name: str


class Complaint(NamedTuple):
    patient_id: int
    symptom_code: str


class Visit(NamedTuple):
    id: int
    patient_id: int
    doctor_id: int
    day: date
    reason: str
    minutes: int
    systolic: int | None
    diastolic: int | None


@dataclass(frozen=True, slots=True)
class Clinic:
    # In Neo4j
    patients: list[Patient]
    medications: list[Medication]
    prescriptions: list[Prescription]
    # In MongoDB
    results: list[Result]
    # In MySQL
    hospitals: list[Hospital]
    doctors: list[Doctor]
    hours: list[Hours]
    treatments: list[Treatment]
    symptoms: list[Symptom]
    complaints: list[Complaint]
    # In PostgreSQL
    visits: list[Visit]


def as_dicts(records: Sequence[NamedTuple]) -> list[dict[str, Any]]:
    return [record._asdict() for record in records]

"""Invents the clinic. One hidden number, a patient's coronary disease, drives the rest of their records.

The values are plausible and correlated. They describe no one, and are not fit for medical conclusions.
"""

from collections.abc import Iterator
from datetime import date, time, timedelta
from math import exp
from random import Random

from mediator.clinic import names
from mediator.clinic.records import (
    Clinic,
    Complaint,
    Doctor,
    Hours,
    Patient,
    Prescription,
    Result,
    Treatment,
    Visit,
)

PATIENTS = 1000
DOCTORS = 50
SPECIALTIES = ("general practice", "cardiology", "general practice", "internal medicine", "cardiology")
SEVERITIES = ("none", "mild", "moderate", "severe")
FIRST_MONDAY = date(2023, 1, 2)
WEEKS = 156
# Each symptom's chance in a healthy patient, and in the sickest.
SYMPTOM_CHANCES = {
    "arm-pain": (0.04, 0.5),
    "chest-pain": (0.05, 0.9),
    "dizziness": (0.1, 0.35),
    "fatigue": (0.2, 0.65),
    "vomiting-blood": (0.01, 0.04),
}


class Dice(Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def around(self, mean: float, spread: float, least: int, most: int) -> int:
        return min(max(round(self.gauss(mean, spread)), least), most)

    def day(self, weekday: int) -> date:
        return FIRST_MONDAY + timedelta(weeks=self.randrange(WEEKS), days=weekday)

    def full_name(self, sex: str) -> str:
        return f"{self.choice(names.GIVEN_NAMES[sex])} {self.choice(names.FAMILY_NAMES)}"


def generate(seed: int = 1) -> Clinic:
    """The records that the demo serves and the loader stores. A seed always gives the same ones."""
    dice = Dice(seed)
    doctors = [_doctor(dice, number) for number in range(1, DOCTORS + 1)]
    hours = {doctor: _hours(dice, doctor) for doctor in doctors}
    patients: list[Patient] = []
    prescriptions: list[Prescription] = []
    results: list[Result] = []
    treatments: list[Treatment] = []
    complaints: list[Complaint] = []
    visits: list[Visit] = []
    for number in range(1, PATIENTS + 1):
        patient, disease = _patient(dice, number)
        team = _team(dice, doctors, disease)
        patients.append(patient)
        treatments += (Treatment(doctor.id, number) for doctor in team)
        complaints += (
            Complaint(number, code)
            for code, (healthy, sick) in SYMPTOM_CHANCES.items()
            if dice.chance(healthy + (sick - healthy) * disease)
        )
        for code, dose in _medication(dice, patient, disease):
            prescriptions.append(Prescription(len(prescriptions) + 1, number, code, dose))
        for _ in range(dice.around(0.9 + 1.6 * disease, 0.8, 0, 4)):
            results.append(_result(dice, len(results) + 1, patient, disease))
        for _ in range(dice.around(1.8 + 4 * disease, 1.6, 0, 10)):
            session = dice.choice(hours[dice.choice(team)])
            visits.append(_visit(dice, len(visits) + 1, patient, disease, session))
    return Clinic(
        patients=patients,
        medications=list(names.MEDICATIONS),
        prescriptions=prescriptions,
        results=results,
        hospitals=list(names.HOSPITALS),
        doctors=doctors,
        hours=[session for sessions in hours.values() for session in sessions],
        treatments=treatments,
        symptoms=list(names.SYMPTOMS),
        complaints=complaints,
        visits=visits,
    )


def _doctor(dice: Dice, number: int) -> Doctor:
    hospital = dice.choice(names.HOSPITALS)
    return Doctor(
        id=number,
        name=dice.full_name(dice.choice(("female", "male"))),
        specialty=SPECIALTIES[number % len(SPECIALTIES)],
        phone=f"+1 202 555 01{number:02}",  # a range kept for fiction
        address=f"{dice.randint(1, 240)} {dice.choice(names.STREETS)}, {hospital.city}",
        hospital_id=hospital.id,
    )


def _hours(dice: Dice, doctor: Doctor) -> list[Hours]:
    sessions = []
    for weekday in dice.sample(names.WEEKDAYS, dice.randint(2, 4)):
        opens = time(dice.choice((8, 9, 10, 13, 14)), dice.choice((0, 30)))
        sessions.append(Hours(doctor.id, weekday, opens, time(opens.hour + dice.randint(3, 5))))
    return sessions


def _patient(dice: Dice, number: int) -> tuple[Patient, float]:
    """A patient, and their coronary disease from 0 to 1."""
    sex = "male" if dice.chance(0.56) else "female"
    age = dice.around(57, 11, 25, 92)
    cholesterol = dice.around(185 + 0.6 * age, 40, 110, 420)
    sugar = dice.around(150, 25, 110, 280) if dice.chance(age / 400) else dice.around(94, 10, 65, 125)
    risk = (age - 57) / 14 + (cholesterol - 220) / 60 + 0.7 * (sex == "male") + 0.8 * (sugar > 125)
    disease = 1 / (1 + exp(1.1 - risk - dice.gauss(0, 1)))
    abnormality = dice.choice(("ST-T abnormality", "left ventricular hypertrophy"))
    patient = Patient(
        id=number,
        name=dice.full_name(sex),
        age=age,
        sex=sex,
        cholesterol=cholesterol,
        resting_ecg=abnormality if dice.chance(0.15 + 0.55 * disease) else "normal",
        max_heart_rate=dice.around(205 - 0.7 * age - 40 * disease, 12, 70, 202),
        st_depression=dice.around(30 * disease - 2, 6, 0, 60) / 10,
        st_slope=("upsloping", "flat", "downsloping")[dice.around(1.6 * disease, 0.45, 0, 2)],
        exercise_angina=dice.chance(0.05 + 0.7 * disease),
        fasting_blood_sugar=sugar,
    )
    return patient, disease


def _team(dice: Dice, doctors: list[Doctor], disease: float) -> list[Doctor]:
    """Everyone has a doctor of first call, and the sick mostly have a cardiologist too."""
    team = [dice.choice([doctor for doctor in doctors if doctor.specialty != "cardiology"])]
    if dice.chance(1.3 * disease):
        team.append(dice.choice([doctor for doctor in doctors if doctor.specialty == "cardiology"]))
    return team


def _medication(dice: Dice, patient: Patient, disease: float) -> Iterator[tuple[str, int]]:
    for code, indicated, doses in (
        ("amlodipine", patient.age > 65, (5, 10)),
        ("aspirin", disease > 0.55, (75, 81, 100)),
        ("atorvastatin", patient.cholesterol > 240 or disease > 0.7, (10, 20, 40, 80)),
        ("metformin", patient.fasting_blood_sugar > 125, (500, 1000, 2000)),
        ("metoprolol", patient.exercise_angina, (50, 100, 200)),
    ):
        if indicated and dice.chance(0.75):
            yield code, dice.choice(doses)


def _result(dice: Dice, number: int, patient: Patient, disease: float) -> Result:
    grade = dice.around(3.4 * disease - 0.2, 0.35, 0, 3)
    arteries = None
    if dice.chance(0.3 + 0.2 * grade):
        # The order of ARTERIES is that of how often they narrow.
        likeliest = sorted(names.ARTERIES, key=lambda artery: dice.gauss(names.ARTERIES.index(artery), 1.2))
        arteries = tuple(likeliest[: grade + dice.chance(0.15 if grade == 3 else 0)])
    return Result(
        id=number,
        patient_id=patient.id,
        day=dice.day(dice.randrange(5)),
        severity=SEVERITIES[grade],
        heart_rate=dice.around(68 + 16 * disease, 9, 45, min(130, patient.max_heart_rate)),
        cholesterol=dice.around(patient.cholesterol, 14, 100, 450),
        blocked_arteries=arteries,
    )


def _visit(dice: Dice, number: int, patient: Patient, disease: float, session: Hours) -> Visit:
    planned = "follow-up" if dice.chance(0.2 + 0.6 * disease) else "check-up"
    reason = "emergency" if dice.chance(0.02 + 0.16 * disease) else planned
    systolic = dice.around(100 + 0.4 * patient.age + 18 * disease, 12, 95, 210)
    pressure_taken = dice.chance(0.92)
    return Visit(
        id=number,
        patient_id=patient.id,
        doctor_id=session.doctor_id,
        day=dice.day(names.WEEKDAYS.index(session.weekday)),
        reason=reason,
        minutes=5 * (dice.around(18, 7, 6, 48) if reason == "emergency" else dice.around(5, 1.5, 2, 12)),
        systolic=systolic if pressure_taken else None,
        diastolic=dice.around(28 + 0.4 * systolic, 6, 50, systolic - 20) if pressure_taken else None,
    )

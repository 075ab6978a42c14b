"""The clinic in SQLite and files, so that it can be served with no database server."""

import csv
import json
import sqlite3
from contextlib import closing
from datetime import date, time
from pathlib import Path

from mediator.clinic.files import copy_config
from mediator.clinic.generator import generate
from mediator.clinic.records import Clinic, Prescription, as_dicts
from mediator.clinic.tables import Table, care_tables, definitions, insert, visit_tables


def write_demo(folder: Path) -> Path:
    """Writes the data, mappings and configuration under `folder`. Returns the configuration's path."""
    clinic = generate()
    data = folder / "data"
    for name in ("patients", "results"):
        (data / name).mkdir(parents=True, exist_ok=True)
    _write_patients(data / "patients", clinic)
    documents = ",\n".join(json.dumps(result.document()) for result in clinic.results)
    (data / "results" / "clinic_results.json").write_text(f"[\n{documents}\n]\n", "utf-8")
    _write_sqlite(data / "care.sqlite", care_tables(clinic))
    _write_sqlite(data / "visits.sqlite", visit_tables(clinic))
    return copy_config("clinic-demo.toml", folder)


def _write_patients(folder: Path, clinic: Clinic) -> None:
    import pyarrow
    from pyarrow import parquet

    for label, records in (("ClinicPatient", clinic.patients), ("ClinicMedication", clinic.medications)):
        parquet.write_table(pyarrow.Table.from_pylist(as_dicts(records)), folder / f"{label}.parquet")
    with (folder / "prescriptions.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([Prescription._fields, *clinic.prescriptions])


def _write_sqlite(path: Path, tables: list[Table]) -> None:
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("BEGIN")
        for statement in definitions(tables):
            connection.execute(statement)
        for table in tables:
            rows = ([_for_sqlite(value) for value in row] for row in table.rows)
            connection.executemany(insert(table, "?"), rows)
        connection.execute("ANALYZE")


def _for_sqlite(value: object) -> object:
    return value.isoformat() if isinstance(value, date | time) else value

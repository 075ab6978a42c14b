import csv
import json
import sqlite3
from contextlib import closing

import pytest
from pyarrow import parquet

from mediator.clinic import generate, write_demo
from mediator.clinic.records import as_dicts
from mediator.clinic.tables import care_tables, visit_tables
from mediator.config import load_config

CLINIC = generate()


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "new folder"
    write_demo(folder)
    return load_config(write_demo(folder)).sources  # the second time over the first


def as_text(rows):
    return sorted([str(value) for value in row] for row in rows)


def test_the_files_hold_the_records(sources):
    folder = sources["patients"].path
    assert parquet.read_table(folder / "ClinicPatient.parquet").to_pylist() == as_dicts(CLINIC.patients)
    assert parquet.read_table(folder / "ClinicMedication.parquet").to_pylist() == as_dicts(CLINIC.medications)
    header, *rows = csv.reader((folder / "prescriptions.csv").read_text().splitlines())
    assert header == ["id", "patient_id", "medication_code", "daily_dose"]
    assert sorted(rows) == as_text(CLINIC.prescriptions)
    documents = json.loads((sources["results"].path / "clinic_results.json").read_text())
    assert documents == [result.document() for result in CLINIC.results]


@pytest.mark.parametrize(("source", "tables"), [("care", care_tables), ("visits", visit_tables)])
def test_sqlite_holds_the_records(sources, source, tables):
    with closing(sqlite3.connect(sources[source].path)) as connection:
        for table in tables(CLINIC):
            rows = connection.execute(f"SELECT {', '.join(table.rows[0]._fields)} FROM {table.name}")
            assert as_text(rows) == as_text(table.rows)
        assert connection.execute("PRAGMA foreign_key_check").fetchall() == []

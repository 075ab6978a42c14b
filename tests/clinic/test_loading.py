import json
import os
import subprocess
import sys
from datetime import datetime, timedelta
from urllib.parse import urlsplit

import pytest

from mediator.clinic import load, write_config
from mediator.clinic.records import as_dicts
from mediator.clinic.tables import care_tables
from mediator.config import load_config
from mediator.errors import SourceError
from tests.support.clinic import loaded_clinic
from tests.support.servers import run, scratch_database, scratch_labels


@pytest.fixture(scope="module")
def clinic(urls, tmp_path_factory):
    """A clinic that was loaded, changed, given neighbours and loaded again."""
    with loaded_clinic(urls, tmp_path_factory.mktemp("clinic")) as clinic:
        prefix = clinic.label_prefix
        for kind in ("postgresql", "mysql"):
            run(clinic.urls[kind], "CREATE TABLE visit AS SELECT 7 AS id")
        run(clinic.urls["postgresql"], "DELETE FROM clinic_visit WHERE id = 1")
        run(clinic.urls["mongodb"], {"insert": "results", "documents": [{"_id": 7}]})
        run(clinic.urls["neo4j"], f"CREATE (:{prefix}Other {{id: 7}}), (:{prefix}Patient {{id: 0}})")
        load(load_config(clinic.config), prefix)
        yield clinic


def test_postgresql_holds_the_visits(clinic):
    assert run(clinic.urls["postgresql"], "SELECT * FROM clinic_visit ORDER BY id") == clinic.records.visits


def test_mysql_holds_the_doctors_and_symptoms(clinic):
    def value(stored):
        return (datetime.min + stored).time() if isinstance(stored, timedelta) else stored

    for table in care_tables(clinic.records):
        rows = run(clinic.urls["mysql"], f"SELECT * FROM {table.name}")
        assert sorted(tuple(map(value, row)) for row in rows) == sorted(table.rows)


def test_mongodb_holds_the_results(clinic):
    stored = run(
        clinic.urls["mongodb"], {"find": "clinic_results", "projection": {"_id": 0}, "sort": {"id": 1}}
    )
    assert stored == [result.document() for result in clinic.records.results]


def test_neo4j_holds_the_patients_and_their_medication(clinic):
    url, prefix = clinic.urls["neo4j"], clinic.label_prefix
    patients = run(url, f"MATCH (p:{prefix}Patient) RETURN properties(p) ORDER BY p.id")
    assert [properties for (properties,) in patients] == as_dicts(clinic.records.patients)
    pattern = f"(p:{prefix}Patient)-[t:{prefix}Takes]->(m:{prefix}Medication)"
    assert f'"{pattern}"' in load_config(clinic.config).sources["patients"].mappings[1].read_text()
    prescriptions = run(url, f"MATCH {pattern} RETURN t.id, p.id, m.code, t.daily_dose ORDER BY t.id")
    assert prescriptions == clinic.records.prescriptions


def test_keys_are_in_the_catalogues(clinic):
    indexes = run(clinic.urls["mongodb"], {"listIndexes": "clinic_results"})
    assert {(*index["key"], index.get("unique")) for index in indexes} > {("id", True), ("patient_id", None)}
    constraints = run(clinic.urls["neo4j"], "SHOW UNIQUE CONSTRAINTS YIELD labelsOrTypes, properties")
    for name, key in (("Patient", "id"), ("Medication", "code"), ("Takes", "id")):
        assert ([clinic.label_prefix + name], [key]) in constraints


def test_other_data_is_left_alone(clinic):
    assert run(clinic.urls["postgresql"], "SELECT id FROM visit") == [(7,)]
    assert run(clinic.urls["mysql"], "SELECT id FROM visit") == [(7,)]
    assert run(clinic.urls["mongodb"], {"find": "results"}) == [{"_id": 7}]
    assert run(clinic.urls["neo4j"], f"MATCH (n:{clinic.label_prefix}Other) RETURN n.id") == [(7,)]


def test_only_its_owner_can_read_a_configuration_with_passwords(clinic):
    assert clinic.config.stat().st_mode & 0o077 == 0


def test_a_refused_login_names_its_source_and_changes_nothing(urls, tmp_path):
    with (
        scratch_database(urls["mongodb"]) as mongodb,
        scratch_database(urls["mysql"]) as mysql,
        scratch_labels(urls["neo4j"]) as prefix,
    ):
        refused = urls["postgresql"].replace(urlsplit(urls["postgresql"]).password, "not-the-password")
        config = write_config(tmp_path, urls | {"mongodb": mongodb, "mysql": mysql, "postgresql": refused})
        with pytest.raises(SourceError, match=r"source 'visits': .*authentication failed"):
            load(load_config(config), prefix)
        assert run(mysql, "SHOW TABLES") == run(mongodb, {"listCollections": 1}) == []


@pytest.mark.parametrize(
    ("urls_json", "variables", "message"),
    [
        (None, {}, "run `make services`"),
        ("{", {}, "not JSON"),
        (json.dumps({"mysql": "mysql://localhost/db"}), {}, "no URL for postgresql"),
        (None, {"CLINIC_MYSQL_URL": "mysql://localhost/db"}, "CLINIC_NEO4J_URL is not set"),
    ],
)
def test_the_command_says_what_it_lacks(tmp_path, urls_json, variables, message):
    if urls_json:
        (tmp_path / ".services").mkdir()
        (tmp_path / ".services" / "urls.json").write_text(urls_json)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("CLINIC_")}
    command = [sys.executable, "-m", "mediator.clinic"]
    done = subprocess.run(command, cwd=tmp_path, env=environment | variables, capture_output=True, text=True)
    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr

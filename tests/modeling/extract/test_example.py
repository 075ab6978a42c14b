"""The example of docs/extract.md."""

import json
import shutil
from pathlib import Path
from urllib.parse import urlencode

from mediator.modeling.extract import extract
from tests.support.asking import write_database
from tests.support.people import served

EXAMPLE = Path(__file__).parents[3] / "docs" / "examples" / "letters"


def test_an_extracted_graph_is_joined_with_a_database_and_asked_about(tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "letters")
    write_database(folder / "hospital.sqlite", (folder / "hospital.sql").read_text())
    extract(folder / "letters.jsonl", folder / "letters.ttl", taxonomy=folder / "specialties.ttl")
    with served(folder / "mediator.toml") as client:
        joined = client.query((folder / "anticoagulants.rq").read_text(), {"Accept": "text/csv"})
        question = "Which patients over 70 have a document whose subject is Cardiology?"
        reply = json.loads(client.send("GET", f"/ask?{urlencode({'question': question})}").text)
    assert joined.text.splitlines()[1:] == [
        "Amina Juma,apixaban",
        "Amina Juma,warfarin",
        "Dev Patel,apixaban",
    ]
    assert {row["name"]["value"] for row in reply["results"]["results"]["bindings"]} == {
        "Amina Juma",
        "Dev Patel",
    }

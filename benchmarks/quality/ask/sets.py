"""The question sets, each with a configuration to ask it through. Databases go through `mediator init`."""

import atexit
import json
import shutil
import tempfile
import tomllib
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal, NamedTuple
from zlib import crc32

from benchmarks.quality.ask import databases, poultry, sql
from benchmarks.quality.ask.databases import QUESTIONS
from mediator import Mediator
from mediator.modeling.init import init
from nl_frontend.evaluate import Case, Gold, cases
from tools.datasets.files import public

Part = Literal["train", "test"]
CLINIC = Path(".services/clinic/conf/clinic.toml")


class Suite(NamedTuple):
    config: Path
    cases: list[Case]


def spider(part: str, wording: str = "question", only: Collection[str] | None = None) -> Iterator[Suite]:
    """A suite for each database of `dev` or `train`, or for those in `only`."""
    kept = [row for row in databases.questions(f"spider/{part}.jsonl.gz") if row["status"] in ("ok", "empty")]
    for name in sorted({row["db"] for row in kept if only is None or row["db"] in only}):
        questions = _pairs([row for row in kept if row["db"] == name], wording)
        yield Suite(_config(name), sql.cases(_database(name), questions))


def geoquery(part: Part) -> Suite:
    """The development questions count as training."""
    return _suite("geoquery", lambda row: (row["question_split"] == "test") == (part == "test"))


def jobs(part: Part) -> Suite:
    return _suite("jobs", lambda row: row["split"] == part)


def with_titles(jobs: Suite) -> Suite:
    """The gold of Jobs is bare ids. Here the right ids may also come with their jobs' titles."""
    titled = "SELECT job_id, title FROM job WHERE job_id IN ({})"
    others = sql.cases(_database("jobs"), [(case.question, titled.format(case.query)) for case in jobs.cases])
    pairs = zip(jobs.cases, others, strict=True)
    return jobs._replace(cases=[replace(case, golds=case.golds + other.golds) for case, other in pairs])


def restaurants(part: Part) -> Suite:
    """Its own folds share questions. Here a third of the distinct ones, chosen by checksum, are the test."""
    suite = _suite("restaurants", lambda row: (crc32(row["question"].encode()) % 3 == 0) == (part == "test"))
    return suite._replace(cases=list({case.question: case for case in suite.cases}.values()))


def acme() -> Suite:
    """Through its own ontology and mapping."""
    folder, file = public("questions/acme"), _database("acme")
    ontology, mapping = (json.dumps(str(folder / name)) for name in ("ontology.ttl", "mapping.r2rml.ttl"))
    config = file.with_suffix(".toml")
    config.write_text(f'ontology = {ontology}\n[sources.acme]\nurl = "{file.name}"\nmappings = {mapping}\n')
    kept = [row for row in databases.questions("acme/questions.jsonl") if row["answers_agree"]]
    return Suite(config, sql.cases(file, _pairs(kept)))


def clinic() -> Suite:
    with Mediator(_config("clinic")) as mediator:
        return Suite(CLINIC, cases.read_cases(QUESTIONS / "clinic.toml", mediator))


def pairing(name: str, asked_in: str, stored_in: str) -> Suite:
    """`poultry` or `northwind`, with questions and database each in `en` or `sw`."""
    questions = [(entry[asked_in], entry["sql"]) for entry in _document(name)["questions"]]
    translations = databases.kiswahili(name)["values"] if stored_in == "sw" else None
    return Suite(_config(name, stored_in), sql.cases(_database(name), questions, translations))


def unanswerable() -> Iterator[Suite]:
    for name, questions in _document("unanswerable").items():
        yield Suite(_config(name), list(map(cases.unanswerable, questions)))


def staff(answerable: bool) -> Iterator[Suite]:
    for name, part in _document("staff").items():
        if answerable:
            yield Suite(_config(name), sql.cases(_database(name), part["questions"].items()))
        else:
            yield Suite(_config(name), list(map(cases.unanswerable, part["unanswerable"])))


def is_empty(case: Case) -> bool:
    """Whether the right answer has no row, so that any query that finds nothing gives it."""
    return any(isinstance(gold, Gold) and not gold.tiers for gold in case.golds)


def _suite(name: str, is_wanted: Callable[[Any], bool]) -> Suite:
    rows = databases.questions(f"{name}/questions.jsonl.gz")
    kept = [row for row in rows if row["status"] != "error" and is_wanted(row)]
    return Suite(_config(name), sql.cases(_database(name), _pairs(kept)))


def _pairs(rows: list[Any], wording: str = "question") -> list[tuple[str, str]]:
    return [(row[wording], row["sql"]) for row in rows]


def _config(name: str, language: str = "en") -> Path:
    if name == "clinic":
        if not CLINIC.exists():
            raise FileNotFoundError(f"{CLINIC} is absent; run `make clinic`")
        return CLINIC
    config = _folder() / f"{name}-{language}" / "mediator.toml"
    if not config.exists():
        init([str(_database(name, language))], config.parent)
    return config


def _database(name: str, language: str = "en") -> Path:
    file = _folder() / language / f"{name}.sqlite"
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        _writer(name)(file)
        if language == "sw":
            databases.translate(file, databases.kiswahili(name))
    return file


def _writer(name: str) -> Callable[[Path], None]:
    match name:
        case "poultry":
            return poultry.write
        case "northwind":
            return databases.write_northwind
        case "hotel" | "fleet":
            return partial(databases.write_dump, QUESTIONS / f"{name}.sql")
        case "acme":
            dump = "acme/database.sql"
        case "geoquery" | "jobs" | "restaurants":
            dump = f"{name}/database.sql.gz"
        case _:
            dump = f"spider/databases/{name}.sql.gz"
    return partial(databases.write_dump, public(f"questions/{dump}"))


@cache
def _folder() -> Path:
    folder = tempfile.mkdtemp(prefix="mediator-questions-")
    atexit.register(shutil.rmtree, folder)
    return Path(folder)


def _document(name: str) -> dict[str, Any]:
    return tomllib.loads((QUESTIONS / f"{name}.toml").read_text("utf-8"))

"""On Spider dev, by rows: what the form can say, what the beam holds, and how true the confidence is."""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.quality.ask import sql
from mediator import Mediator, MediatorError
from nl_frontend.candidates import Generator
from nl_frontend.construct import UnfitError, construct
from nl_frontend.evaluate import Case, is_right
from nl_frontend.form import Form
from nl_frontend.link import Linker
from nl_frontend.rank import Ranker
from nl_frontend.training.gold import Inexpressible, form_of
from nl_frontend.training.spider import Prepared, prepared, records
from tools.datasets.files import public


class Outcome(NamedTuple):
    expressed: bool
    in_beam: bool
    likeliest_right: bool
    first_right: bool
    confidence: float


def main() -> None:
    spider = public("questions/spider")
    questions = records(spider / "dev.jsonl.gz")
    outcomes: dict[str, list[Outcome]] = {"question": [], "question_synonyms": []}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sorted({each["db"] for each in questions}):
            database = prepared(spider, name, Path(scratch))
            for wording, found in outcomes.items():
                pairs = [(each[wording], each["sql"]) for each in questions if each["db"] == name]
                found += _outcomes(database, sql.cases(database.sqlite, pairs))
    for wording, found in outcomes.items():
        table = np.array(found, float)
        print(wording, *(f"{x} {100 * y:.1f}%" for x, y in zip(Outcome._fields, table.mean(0), strict=True)))
        for low, high in ((0, 0.5), (0.5, 0.8), (0.8, 1)):
            band = table[(low < table[:, -1]) & (table[:, -1] <= high)]
            right, confidence = band[:, -2:].mean(0)
            print(f"  confidence {low} to {high}: {len(band)}, mean {confidence:.2f}, right {right:.2f}")


def _outcomes(database: Prepared, cases: list[Case]) -> Iterator[Outcome]:
    schema = database.index.schema
    linker, generator, ranker = Linker(database.index), Generator(schema), Ranker(schema)

    def right(case: Case, form: Form) -> bool:
        with suppress(MediatorError, UnfitError):
            return is_right(case, mediator.query(construct(form, database.index), timeout=5))
        return False

    with Mediator(database.config) as mediator:
        for case in cases:
            beam = generator.beam(linker.link(case.question))
            forms, best = [walk.form for walk in beam.walks], ranker.order(beam)[:1]
            in_beam = any(right(case, form) for form in forms)
            expressed = False
            with suppress(Inexpressible):
                expressed = right(case, form_of(case.query or "", database.tables))
            yield Outcome(
                expressed,
                in_beam,
                any(right(case, form) for form in forms[:1]),
                any(right(case, each.form) for each in best),
                sum(each.confidence for each in best),
            )


if __name__ == "__main__":
    main()

"""Scores the answers to questions whose right answers are known."""

import os
from collections.abc import Iterable
from pathlib import Path

from mediator import Mediator
from mediator.errors import DataError, DeadlineError, QueryError, SourceError
from mediator.results.result import Result
from nl_frontend.evaluate.cases import Case, read_cases
from nl_frontend.evaluate.gold import Gold
from nl_frontend.evaluate.report import Outcome, Report, Scores, Verdict

__all__ = ["Case", "Gold", "Outcome", "Report", "Scores", "Verdict", "evaluate", "is_right", "score"]


def evaluate(mediator: Mediator, file: str | os.PathLike[str]) -> Report:
    return score(mediator, read_cases(Path(file), mediator))


def score(mediator: Mediator, cases: Iterable[Case]) -> Report:
    return Report([_outcome(mediator, case) for case in cases])


def is_right(case: Case, result: Result) -> bool:
    return any(
        result.form == "ASK" and bool(result) == gold if isinstance(gold, bool) else gold.given_by(result)
        for gold in case.golds
    )


def _outcome(mediator: Mediator, case: Case) -> Outcome:
    query = None
    try:
        reply = mediator.ask(case.question, language=case.language, run=False)
        if (query := reply.query) is None:
            return Outcome(case, "declined", remark=reply.reason or "")
        result = mediator.query(query, timeout=mediator.config.server.timeout)
    except (DataError, DeadlineError, QueryError, SourceError) as error:
        return Outcome(case, "failed", query, str(error))
    verdict: Verdict = "right" if is_right(case, result) else "wrong"
    return Outcome(case, verdict, query, reply.reading or "", reply.confidence)

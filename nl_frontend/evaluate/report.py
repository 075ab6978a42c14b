"""What became of each question, and the scores that follow."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from nl_frontend.classify import TYPES
from nl_frontend.evaluate.cases import Case

Verdict: TypeAlias = Literal["right", "wrong", "declined", "failed"]
_MANY_CONCEPTS = 5


@dataclass(frozen=True)
class Outcome:
    case: Case
    verdict: Verdict
    query: str | None = None
    remark: str = ""
    """How the question was read, why it was declined, or the error."""
    confidence: float | None = None

    @property
    def as_wanted(self) -> bool:
        return self.verdict == ("right" if self.case.golds else "declined")

    def fields(self) -> dict[str, object]:
        asked = {"question": self.case.question, "type": self.case.type, "concepts": self.case.concepts}
        return asked | {name: value for name, value in vars(self).items() if name != "case"}


@dataclass(frozen=True)
class Scores:
    """A share of no questions is None."""

    questions: int
    declined: int
    precision: float | None
    """Of the answers given, those that are right."""
    recall: float | None
    """Of the questions that have an answer, those that got it."""
    accuracy: float | None
    """Of all the questions, those answered rightly or declined rightly."""
    f1: float | None

    @classmethod
    def of(cls, outcomes: Sequence[Outcome]) -> "Scores":
        right = sum(each.verdict == "right" for each in outcomes)
        answered = sum(each.verdict != "declined" for each in outcomes)
        answerable = sum(bool(each.case.golds) for each in outcomes)
        return cls(
            questions=len(outcomes),
            declined=len(outcomes) - answered,
            precision=_share(right, answered),
            recall=_share(right, answerable),
            accuracy=_share(sum(each.as_wanted for each in outcomes), len(outcomes)),
            f1=_share(2 * right, answered + answerable),
        )


@dataclass(frozen=True)
class Report:
    outcomes: Sequence[Outcome]

    @property
    def overall(self) -> Scores:
        return Scores.of(self.outcomes)

    @property
    def by_type(self) -> dict[str, Scores]:
        groups = {
            kind: [each for each in self.outcomes if each.case.type == kind]
            for kind in (*TYPES, "unanswerable")
        }
        return {kind: Scores.of(group) for kind, group in groups.items() if group}

    @property
    def by_concepts(self) -> dict[str, Scores]:
        groups: dict[int, list[Outcome]] = {}
        for each in self.outcomes:
            if each.case.concepts:
                groups.setdefault(min(each.case.concepts, _MANY_CONCEPTS), []).append(each)
        return {
            f"{count}+" if count == _MANY_CONCEPTS else str(count): Scores.of(groups[count])
            for count in sorted(groups)
        }

    def text(self) -> str:
        """The questions that went amiss, then the scores."""
        return "\n".join([*self._misses(), *self._table()])

    def json(self) -> str:
        scores = {"overall": self.overall, "by_type": self.by_type, "by_concepts": self.by_concepts}
        questions = [each.fields() for each in self.outcomes]
        return json.dumps(scores | {"questions": questions}, default=vars, indent=2)

    def _misses(self) -> Iterator[str]:
        for each in self.outcomes:
            if not each.as_wanted:
                verdict = each.verdict if each.case.golds else "not declined"
                yield f"{verdict}: {each.case.question}\n    {each.remark}\n"

    def _table(self) -> Iterator[str]:
        concepts = {f"concepts: {count}": scores for count, scores in self.by_concepts.items()}
        headings = ("questions", "declined", "precision", "recall", "accuracy", "F1")
        yield " " * 12 + "".join(f"{heading:>11}" for heading in headings)
        for name, scores in ({"all": self.overall} | self.by_type | concepts).items():
            shares = (scores.precision, scores.recall, scores.accuracy, scores.f1)
            cells = [scores.questions, scores.declined, *("-" if x is None else f"{x:.2f}" for x in shares)]
            yield f"{name:12}" + "".join(f"{cell:>11}" for cell in cells)


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None

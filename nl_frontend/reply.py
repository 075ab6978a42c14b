"""What a question gets back."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import orjson

if TYPE_CHECKING:
    from mediator import Result


class Interpretation(NamedTuple):
    query: str
    reading: str
    confidence: float


@dataclass(frozen=True)
class Reply:
    question: str
    language: str
    type: str
    """`list`, `count` or `boolean`."""
    query: str | None = None
    """None if the question is declined."""
    reading: str | None = None
    confidence: float = 0.0
    alternatives: tuple[Interpretation, ...] = ()
    reason: str | None = None
    """Why it is declined."""
    words: tuple[str, ...] = ()
    """Those of the question that the reason names."""
    results: "Result | None" = None

    def fields(self) -> dict[str, object]:
        """All but the results, as JSON has them."""
        fields = {name: value for name, value in vars(self).items() if name != "results"}
        if self.query is not None:
            del fields["reason"], fields["words"]
        return fields | {"alternatives": [each._asdict() for each in self.alternatives]}

    def json(self) -> str:
        """As `/ask` replies."""
        results = None if self.results is None else orjson.Fragment(self.results.serialize("json").rstrip())
        return orjson.dumps(self.fields() | {"results": results}).decode()

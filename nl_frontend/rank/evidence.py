"""What speaks for and against each walk of a beam, as numbers."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from nl_frontend import form as f
from nl_frontend.candidates import Beam, Walk
from nl_frontend.classify import Classification, operations
from nl_frontend.links import Linked, Value

EVIDENCE = (
    "log-probability", "weakest step", "joins' log-probability", "values' log-probability",
    "needed options left", "needless options taken", "words unaccounted", "words left", "numbers left",
    "stored values left", "names left", "doubtful values", "unlinked values", "repeated values",
    "outputs already given", "edges", "conditions", "queries", "type", "operations", "unsaid negation",
)  # fmt: skip


def evidence(beam: Beam, hints: Classification) -> NDArray[np.float64]:
    """A row for each walk, and a column for each of `EVIDENCE`."""
    rows = [(*_by_network(walk, beam), *_by_form(walk.form, beam.scene.linked, hints)) for walk in beam.walks]
    return np.array(rows, np.float64).reshape(-1, len(EVIDENCE))


def _by_network(walk: Walk, beam: Beam) -> Iterator[float]:
    yield walk.log_probability
    yield min(score for _, _, score in walk.steps)
    yield sum(score for slot, _, score in walk.steps if slot == "hop")
    yield sum(score for slot, _, score in walk.steps if slot == "value")
    taken = np.zeros(len(beam.needed), bool)
    taken[[option for _, option, _ in walk.steps]] = True
    yield np.logaddexp(0, beam.needed[~taken]).sum()
    yield np.logaddexp(0, -beam.needed[taken]).sum()
    yield -np.log(0.01 + 0.99 * beam.senses.accounted(walk.form)).sum()


def _by_form(form: f.Form, linked: Linked, hints: Classification) -> Iterator[float]:
    parts = list(f.parts(form))
    values = [part for part in parts if isinstance(part, Value)]
    selects = [part for part in parts if isinstance(part, f.Select)]
    yield from _coverage(parts, values, selects, linked)
    yield sum(1 - value.score if value in linked.values else 0.5 for value in values)
    yield sum(value.kind == "text" and value.end > 0 and value not in linked.values for value in values)
    yield len(values) - len({(value.start, value.text) for value in values})
    given = {x.left for x in selects[0].where if isinstance(x, f.Comparison) and x.operator == "="}
    yield sum(output in given for output in selects[0].outputs)
    yield sum(len(select.edges) for select in selects)
    yield sum(len(select.where) + len(select.having) for select in selects)
    yield len(selects)

    yield math.log(0.02 + hints.types[f.question_type(form)])
    used = operations(parts)
    yield sum(math.log(0.05 + abs(chance - (name not in used))) for name, chance in hints.operations.items())
    yield "negation" in used and not any(token.role == "not" for token in linked.tokens)


def _coverage(
    parts: Sequence[object], values: Sequence[Value], selects: Sequence[f.Select], linked: Linked
) -> Iterator[float]:
    used = set(parts)
    covered = np.zeros(len(linked.tokens))
    for link in linked.links:
        if link.item in used:
            covered[link.start : link.end] = np.maximum(covered[link.start : link.end], link.score)
    for value in values:
        covered[value.start : value.end] = 1
    limits = {str(select.limit) for select in selects}
    left = [x for x in linked.values if covered[x.start : x.end].min() < 0.5 and x.text not in limits]
    yield sum(1 - share for share, token in zip(covered, linked.tokens, strict=True) if token.kind == "word")
    yield len({x.start for x in left if not x.attribute and x.kind != "text"})
    yield len({x.end for x in left if x.attribute and x.score >= 0.8})
    yield len({x.end for x in left if not x.attribute and x.kind == "text"})

"""The default matcher."""

from collections.abc import Sequence

import numpy as np

from mediator.modeling.align.combiner import Belief, shipped_rounds, weigh
from mediator.modeling.align.evidence import Evidence
from mediator.modeling.align.model import Correspondence, Entity, Report, Status, keep_decisions, quietly
from mediator.modeling.align.reasons import reason
from mediator.modeling.align.selection import Choice, select


def match(
    left: Sequence[Entity],
    right: Sequence[Entity],
    earlier: Sequence[Correspondence] = (),
    report: Report = quietly,
) -> list[Correspondence]:
    """A near one-to-one alignment, and proposals. Decisions among `earlier` stand, and count as evidence."""
    belief = _belief(left, right, earlier, report)
    return keep_decisions(chosen(belief) if belief else (), earlier)


def candidates(left: Sequence[Entity], right: Sequence[Entity]) -> list[Correspondence]:
    """Each entity's likeliest partners as proposals, with no choice made among them. The best come first."""
    if not (belief := _belief(left, right, (), quietly)):
        return []
    return _links(
        belief, [Choice(place, False) for place in np.argsort(-belief.scores, kind="stable").tolist()]
    )


def chosen(belief: Belief) -> list[Correspondence]:
    return _links(belief, list(select(belief.evidence, belief.confidences)))


def _belief(
    left: Sequence[Entity], right: Sequence[Entity], earlier: Sequence[Correspondence], report: Report
) -> Belief | None:
    if {entity.kind for entity in left}.isdisjoint(entity.kind for entity in right):
        return None
    evidence = Evidence(left, right, earlier, report)
    report("weighing the evidence")
    return weigh(evidence, shipped_rounds())


def _links(belief: Belief, choices: list[Choice]) -> list[Correspondence]:
    evidence, confidences, features = belief.evidence, belief.confidences, belief.features
    catalogue, links = evidence.catalogue, []
    for place, holds, objection in choices:
        left, right = (catalogue.entities[side[place]] for side in evidence.pairs)
        if left.iri != right.iri:
            ours, theirs = (catalogue.labels[side[place]] for side in evidence.closest_labels)
            why = reason({name: values[place] for name, values in features.items()}, ours, theirs, objection)
            confidence = float(confidences[place])
            status: Status = "matched" if holds else "proposed"
            links.append(Correspondence(left.iri, right.iri, confidence, why, status, left.name, right.name))
    return links

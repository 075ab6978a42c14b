"""The default matcher."""

from collections.abc import Sequence

from mediator.modeling.align.model import Correspondence, Entity, keep_decisions
from mediator.text.encoder import encode
from mediator.text.names import label


def candidates(left: Sequence[Entity], right: Sequence[Entity]) -> list[Correspondence]:
    """Each entity's likeliest partners, with no choice made among them. The best come first."""
    ours, theirs = (encode([label(entity.name) for entity in side]) for side in (left, right))
    found = [
        Correspondence(
            a.iri,
            b.iri,
            max(0, min(1, 2.5 * float(u @ v) - 1.5)),
            "similar names",
            "proposed",
            a.name,
            b.name,
        )
        for a, u in zip(left, ours, strict=True)
        for b, v in zip(right, theirs, strict=True)
        if a.kind == b.kind and u @ v > 0.6
    ]
    return sorted(found, key=lambda link: -(link.confidence or 0))


def match(
    left: Sequence[Entity], right: Sequence[Entity], earlier: Sequence[Correspondence] = ()
) -> list[Correspondence]:
    """A near one-to-one alignment. The decisions among the `earlier` links stand."""
    from dataclasses import replace

    found, taken = [], set[str]()
    for link in candidates(left, right):
        if taken.isdisjoint(link.pair):
            taken |= link.pair
            found.append(replace(link, status="matched" if (link.confidence or 0) >= 0.5 else "proposed"))
    return keep_decisions(found, earlier)

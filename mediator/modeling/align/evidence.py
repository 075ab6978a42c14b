"""The pairs that are worth a look, and all that is known of each."""

from collections.abc import Iterator, Sequence

import numpy as np

from mediator.modeling.align.arrays import Features, Indices, Matrix, Pairs, distinct, unit
from mediator.modeling.align.catalogue import Catalogue
from mediator.modeling.align.model import Correspondence, Entity, Report, quietly
from mediator.modeling.align.naming import Naming
from mediator.modeling.align.search import nearest
from mediator.modeling.align.structure import Structure
from mediator.modeling.align.values import Values

CASES = ("ontologies", "tables", "columns", "columns with values")
"""Each has weights of its own. The entities of a side with hardly any hierarchy are tables and columns."""

_FEW_PAIRS = 2500
_NEAREST = 5


class Evidence:
    """The two sides must have a kind of entity in common."""

    def __init__(
        self,
        left: Sequence[Entity],
        right: Sequence[Entity],
        earlier: Sequence[Correspondence] = (),
        report: Report = quietly,
    ) -> None:
        report("reading the names")
        self.catalogue = catalogue = Catalogue(left, right)
        naming, values = Naming(catalogue), Values(catalogue.entities)

        report("looking for candidates")
        verdicts = _verdicts(catalogue, earlier)
        settled = np.array(list(verdicts), np.int64).reshape(-1, 2).T
        self.pairs, places = distinct(Pairs(*np.hstack([settled, *_shortlist(catalogue, naming, values)])))
        self.verdicts = np.zeros(len(self.pairs.left), np.int8)
        """1 for a pair that is known to match, -1 for one known not to, else 0."""
        self.verdicts[places[: len(verdicts)]] = list(verdicts.values())

        report("comparing candidates")
        names, self.closest_labels = naming.compare(self.pairs)
        self.edits = naming.edits(self.closest_labels)
        self.structure = Structure(catalogue, self.pairs)
        kinds = catalogue.kinds[self.pairs.left]
        sampled = values.sampled[self.pairs.left] & values.sampled[self.pairs.right]
        self.cases = np.where(sampled, 3, _has_a_flat_side(catalogue) * (1 + (kinds == "attribute")))
        """Each pair's place in `CASES`."""
        self.features: Features = {
            **names,
            **self.structure.by_names(),
            **values.features(self.pairs),
            # The name of a property says less than that of a class: many things have a "date".
            "property's words": -names["words"] * (kinds != "class"),
            "property's meaning": -names["meaning"] * (kinds != "class"),
            "is relation": 1.0 * (kinds == "relation"),
            "is attribute": 1.0 * (kinds == "attribute"),
            "is any pair": np.ones(len(kinds)),
        }


def _has_a_flat_side(catalogue: Catalogue) -> bool:
    has_parent, is_class = catalogue.above.sum(axis=1) > 0, catalogue.kinds == "class"
    sides = (is_class & (catalogue.on_the_right == side) for side in (False, True))
    return any(has_parent[side].sum() <= side.sum() / 10 for side in sides)


def _verdicts(catalogue: Catalogue, earlier: Sequence[Correspondence]) -> dict[tuple[int, int], int]:
    ours, theirs = catalogue.numbers
    verdicts = {(number, theirs[iri]): 1 for iri, number in ours.items() if iri in theirs}
    for link in (link for link in earlier if link.is_decided):
        for one, other in ((link.subject, link.object), (link.object, link.subject)):
            if one in ours and other in theirs:
                verdicts[ours[one], theirs[other]] = 1 if link.holds and link.is_equivalence else -1
    return verdicts


def _shortlist(catalogue: Catalogue, naming: Naming, values: Values) -> Iterator[Indices]:
    """Each entity with its nearest on the other side: by meaning, by rare words, and by values."""
    everyone = np.arange(catalogue.size)
    # The domain tells apart the `name` columns of hundreds of tables.
    meanings = unit(catalogue.label_vectors + 0.4 * catalogue.around(catalogue.domains)[catalogue.owners])
    views: list[tuple[Matrix, Indices]] = [
        (meanings, catalogue.owners),
        (naming.bags, catalogue.owners),
        (values.telling[values.sampled], everyone[values.sampled]),
    ]
    for kind in np.unique(catalogue.kinds):
        ours, theirs = (
            (catalogue.kinds == kind) & (catalogue.on_the_right == side) for side in (False, True)
        )
        if ours.sum() * theirs.sum() <= _FEW_PAIRS:
            yield np.stack(np.meshgrid(everyone[ours], everyone[theirs])).reshape(2, -1)
            continue
        for rows, owners in views:
            left, right = ours[owners], theirs[owners]
            forth, back = (
                nearest(rows[left], rows[right], _NEAREST),
                nearest(rows[right], rows[left], _NEAREST),
            )
            yield np.stack(
                [owners[left][np.r_[forth.left, back.right]], owners[right][np.r_[forth.right, back.left]]]
            )

"""What the neighbours of two entities say: first by their names, then by whether they match too."""

import numpy as np
from scipy import sparse

from mediator.modeling.align.arrays import Features, Floats, Matrix, Pairs, dots, greatest
from mediator.modeling.align.catalogue import Catalogue
from mediator.modeling.align.model import Entity
from mediator.terms import vocabulary as xsd
from mediator.text.encoder import encode

_NEGLIGIBLE = 0.05
_UNSTATED = 0.5
"""How far a domain or range agrees with one that is not given."""
_FAMILIES = {
    **dict.fromkeys((*xsd.INTEGER_RANGES, xsd.DECIMAL, xsd.FLOAT, xsd.DOUBLE), 1),
    **dict.fromkeys((xsd.DATE, xsd.DATE_TIME, xsd.TIME), 2),
    xsd.BOOLEAN: 3,
    xsd.STRING: 4,
}


class Structure:
    def __init__(self, catalogue: Catalogue, pairs: Pairs) -> None:
        self._catalogue, self._pairs = catalogue, pairs
        self._is_attribute = catalogue.kinds[pairs.left] == "attribute"
        families = np.array([_family(entity) for entity in catalogue.entities])
        ours, theirs = families[pairs.left], families[pairs.right]
        self._types_differ = ((ours != theirs) & (ours * theirs > 0)).astype(np.float32)

        self._unstated = {}
        for name, ends, kinds in (
            ("domains", catalogue.domains, ("relation", "attribute")),
            ("ranges", catalogue.ranges, ("relation",)),
        ):
            is_open = np.isin(catalogue.kinds, kinds) & (ends.sum(axis=1) == 0)
            self._unstated[name] = is_open[pairs.left] | is_open[pairs.right]

        parents = catalogue.parents
        widened = sparse.eye_array(catalogue.size) + 0.6 * parents + 0.4 * (parents @ parents)
        self._neighbours = {
            "ancestors": catalogue.ancestors,
            "descendants": catalogue.ancestors.T.tocsr(),
            "domains": catalogue.domains @ widened,
            "ranges": catalogue.ranges @ widened,
            "properties": (catalogue.domains + catalogue.ranges).T.tocsr(),
            "inverses": catalogue.inverses,
        }

    def by_names(self) -> Features:
        catalogue, (left, right) = self._catalogue, self._pairs
        descendants = np.log1p(catalogue.ancestors.sign().sum(axis=0))
        depths = np.minimum(catalogue.ancestors.sign().sum(axis=1), 4)
        domains = catalogue.domains.sum(axis=1)
        return {
            "parents' names differ": self._names_differ(catalogue.above),
            "domains' names differ": self._names_differ(catalogue.domains),
            "ranges' names differ": self._names_differ(catalogue.ranges),
            "breadths differ": -abs(descendants[left] - descendants[right]) / 2,
            "depths differ": -abs(depths[left] - depths[right]) / 2,
            "numbers of domains differ": -1.0
            * (domains[left] != domains[right])
            * (domains[left] * domains[right] > 0),
            "datatypes differ": -self._types_differ,
            "statements": self._statements(),
        }

    def _names_differ(self, links: Matrix) -> Floats:
        directions, has_any = self._catalogue.around(links), links.sum(axis=1) > 0
        both = has_any[self._pairs.left] & has_any[self._pairs.right]
        return np.where(both, dots(directions, directions, self._pairs) - 1, 0)

    def _statements(self) -> Floats:
        """Compares properties as sentences, such as "patient takes drug"."""
        catalogue = self._catalogue
        is_property = catalogue.kinds != "class"
        sentences = []
        for number in np.flatnonzero(is_property).tolist():
            entity = catalogue.entities[number]
            subjects, objects = (catalogue.neighbours(number, ends) for ends in (entity.domain, entity.range))
            parts = catalogue.main_labels[[*subjects[:1], number, *objects[:1]]]
            sentences.append(" ".join(catalogue.labels[part] for part in parts))
        vectors, rows = encode(sentences), is_property.cumsum() - 1
        chosen = is_property[self._pairs.left]
        left, right = self._pairs.at(chosen)
        alike = np.zeros(len(chosen), np.float32)
        alike[chosen] = np.maximum(2 * dots(vectors, vectors, Pairs(rows[left], rows[right])) - 1, 0)
        return alike

    def by_matches(self, chances: Floats) -> Features:
        """`chances` are the last round's probabilities."""
        size, (left, right) = self._catalogue.size, self._pairs
        likely = chances > _NEGLIGIBLE
        matches = sparse.csr_array((chances[likely], self._pairs.at(likely)), shape=(size, size))
        matched = np.minimum(matches.sum(axis=1) + matches.sum(axis=0), 1)
        features = {}
        for name, links in self._neighbours.items():
            # A neighbour that has no partner at all counts neither for nor against.
            known = (links * links) @ matched
            agreement = np.minimum(
                dots(links @ matches, links, self._pairs) / (np.sqrt(known[left] * known[right]) + 0.3), 1
            )
            features[f"{name} match"] = agreement
            if name in ("ancestors", "domains", "ranges"):
                features[f"{name} differ"] = np.minimum(np.minimum(known[left], known[right]), 1) * (
                    agreement - 1
                )
        for name, ends in (("domains", self._catalogue.domains), ("ranges", self._catalogue.ranges)):
            counts = np.maximum(ends.sum(axis=1), 1)
            features[f"{name} match"] = np.maximum(
                features[f"{name} match"], _UNSTATED * self._unstated[name]
            )
            features[f"{name} match exactly"] = dots(ends @ matches, ends, self._pairs) / np.maximum(
                counts[left], counts[right]
            )
        far_ends = np.where(self._is_attribute, 1 - self._types_differ, features["ranges match"])
        features["both ends match"] = np.minimum(features["domains match"], far_ends)
        return features | self._overlap(greatest(chances, left, size) + greatest(chances, right, size))

    def _overlap(self, matched: Floats) -> Features:
        """Where most others have a partner, these two are likelier to have one."""
        catalogue, (left, right) = self._catalogue, self._pairs
        groups = 2 * np.unique(catalogue.kinds, return_inverse=True)[1] + catalogue.on_the_right
        of_kind = (np.bincount(groups, matched)[groups] - matched + 0.3) / np.bincount(groups)[groups]
        families = catalogue.above + catalogue.domains

        def over_siblings(values: Floats) -> Floats:
            sums: Floats = families @ (families.T @ values) - families.sum(axis=1) * values
            return np.maximum(sums, 0)

        nearby = (over_siblings(matched) + 2 * of_kind) / (over_siblings(np.ones(catalogue.size)) + 2)
        return {
            "siblings have partners": np.sqrt(nearby[left] * nearby[right]),
            "others have partners": np.sqrt(of_kind[left] * of_kind[right]),
        }


def _family(entity: Entity) -> int:
    return next((_FAMILIES[datatype] for datatype in entity.range if datatype in _FAMILIES), 0)

"""Which properties hold the same sort of value, so that a state's name fits wherever a state's may stand."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from mediator.terms.vocabulary import RDF_TYPE
from nl_frontend.index import Index

_SHARED = 0.7
"""Of the smaller set of values."""


class Sorts:
    def __init__(self, index: Index, properties: Iterable[str]) -> None:
        """Sorts are named after the `properties` that examples compare, the fullest first."""
        values: dict[str, set[str]] = defaultdict(set)
        for attribute, stored in index.stored.items():
            if attribute.kind == "text":
                values[attribute.iri].update(stored)
        for ours, theirs in (relation.on for relation in index.schema.relations if relation.on):
            values[ours.iri] = values[ours.iri] or values[theirs.iri]  # the index keeps them once
        self._sorts: dict[str, str] = {}
        named = {name for name in properties if name != RDF_TYPE or name in values}
        for name in sorted(named, key=lambda name: (-len(values[name]), name)):
            shared = Counter({sort: len(values[name] & values[sort]) for sort in self._sorts.values()})
            fits = [sort for sort, size in shared.most_common(1) if size > _SHARED * len(values[name])]
            self._sorts[name] = fits[0] if fits else name

    def of(self, name: str) -> str:
        """Empty for a property that no example compares or shows."""
        return self._sorts.get(name, "")

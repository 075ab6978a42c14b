"""The rows of the alignment: what was found, and what the user has accepted or rejected."""

from collections.abc import Collection, Iterator, Sequence

from mediator.errors import suggest
from mediator.modeling.align.model import EXACT_MATCH, Correspondence, Status, keep_decisions
from mediator.modeling.bootstrap.vocabulary import Concept
from mediator.terms.vocabulary import OWL

DCTERMS = "http://purl.org/dc/terms/"
REFERS = DCTERMS + "references"
"""From a column to the key that its values refer to."""
SAME_KEYS = EXACT_MATCH
"""Between two keys: rows that agree on them are one individual."""
SAME_CLASS, SAME_PROPERTY = OWL + "equivalentClass", OWL + "equivalentProperty"


class Decisions:
    def __init__(self, earlier: Sequence[Correspondence]) -> None:
        self.earlier = earlier
        self.warnings: list[str] = []
        self._decided = {link.pair: link for link in earlier if link.is_decided}
        self._found: dict[frozenset[str], Correspondence] = {}

    def accepted(self, predicate: str) -> Iterator[Correspondence]:
        return (x for x in self._decided.values() if x.holds and x.predicate == predicate)

    def is_rejected(self, a: Concept, b: Concept) -> bool:
        return bool((link := self._decided.get(frozenset((a.iri, b.iri)))) and not link.holds)

    def check(self, known: Collection[str], namespaces: tuple[str, ...]) -> None:
        """Warns of accepted rows that name what the sources don't have."""
        for link in self._decided.values():
            if link.holds and all(iri.startswith(namespaces) for iri in link.pair):
                for iri in sorted(link.pair.difference(known)):
                    self.warnings.append(
                        f"the alignment names <{iri}>, which no source has{suggest(iri, known)}"
                    )

    def has(self, a: Concept, b: Concept) -> bool:
        return frozenset((a.iri, b.iri)) in self._found

    def record(
        self, a: Concept, predicate: str, b: Concept, *, is_sure: bool, confidence: float, reason: str
    ) -> bool:
        """Returns whether the link holds, by the user's word or else by the evidence."""
        status: Status = "matched" if is_sure else "proposed"
        link = Correspondence(a.iri, b.iri, confidence, reason, status, a.label, b.label, predicate)
        self._found[link.pair] = link
        return self._decided.get(link.pair, link).holds

    def rows(self, others: Sequence[Correspondence] = ()) -> list[Correspondence]:
        """Proposals come first, since they wait for the user."""
        rows = keep_decisions([*self._found.values(), *others], self.earlier)
        return sorted(rows, key=lambda link: link.status != "proposed")

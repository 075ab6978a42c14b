"""What is aligned, and what comes of it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from mediator.terms.vocabulary import OWL, SKOS

Kind: TypeAlias = Literal["class", "relation", "attribute"]
"""A relation leads to an instance of a class, an attribute to a literal."""

Status: TypeAlias = Literal["matched", "proposed", "accepted", "rejected"]
"""A program matches or, in doubt, proposes. A person accepts or rejects."""

Report: TypeAlias = Callable[[str], object]
"""Is told what is being done."""

EXACT_MATCH = SKOS + "exactMatch"


def quietly(doing: str) -> None:
    """The report that tells no one."""


@dataclass(frozen=True)
class Entity:
    """A class or property of an ontology, or a table or column. It refers to its neighbours by their IRIs."""

    iri: str
    kind: Kind
    name: str
    """A label, or an identifier in any style."""
    synonyms: Sequence[str] = ()
    parents: Sequence[str] = ()
    equivalents: Sequence[str] = ()
    disjoints: Sequence[str] = ()
    restrictions: Sequence[str] = ()
    """The classes in a class's restrictions, such as the whole that it is part of."""
    domain: Sequence[str] = ()
    range: Sequence[str] = ()
    """Classes, or for an attribute XSD datatypes."""
    inverses: Sequence[str] = ()
    values: Sequence[str] = ()
    """A sample of an attribute's values, repeats included, with "" for each missing one."""


@dataclass(frozen=True)
class Correspondence:
    subject: str
    object: str
    confidence: float | None = None
    reason: str = ""
    status: Status = "matched"
    subject_label: str = ""
    object_label: str = ""
    predicate: str = EXACT_MATCH
    other: Mapping[str, str] = field(default_factory=dict, hash=False)
    """Any further columns of an SSSOM file."""

    @property
    def pair(self) -> frozenset[str]:
        return frozenset((self.subject, self.object))

    @property
    def is_equivalence(self) -> bool:
        return self.predicate in (EXACT_MATCH, OWL + "equivalentClass", OWL + "equivalentProperty")

    @property
    def holds(self) -> bool:
        return self.status in ("matched", "accepted")

    @property
    def is_decided(self) -> bool:
        return self.status in ("accepted", "rejected")


def keep_decisions(
    found: Iterable[Correspondence], earlier: Sequence[Correspondence]
) -> list[Correspondence]:
    """What was found, overruled by the earlier links that a person decided.

    Notes in further columns are kept too, on a proposal if their link was not found again.
    """
    decided = [link for link in earlier if link.is_decided]
    settled = {link.pair for link in decided}
    noted = {link.pair: link for link in earlier if link.other and link.pair not in settled}
    fresh = [
        replace(link, other={**noted.pop(link.pair, link).other, **link.other})
        for link in found
        if link.pair not in settled
    ]
    return [*decided, *fresh, *(replace(link, status="proposed") for link in noted.values())]

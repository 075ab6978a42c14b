"""Chooses among the terms that a table, column or value may stand for, and records each choice as a link."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar
from urllib.parse import unquote

from mediator.errors import suggest
from mediator.mapping.rml.vocabulary import local_name
from mediator.modeling.align.model import EXACT_MATCH, Correspondence, Entity, Kind, Status

SURE = 0.7
DOUBTFUL = 0.42
_EXACT = 0.97
_LEAD, _SLIGHT_LEAD = 0.05, 0.015  # over the next best
_MOST_PROPOSALS = 3

_Use = TypeVar("_Use")


@dataclass(frozen=True)
class Option(Generic[_Use]):
    """That a term of the source may mean a term of the ontology."""

    subject: str
    name: str
    """The subject, as a person knows it."""
    object: str
    score: float
    reason: str
    use: _Use
    """What the caller needs in order to act on it."""
    meaning: Hashable = None
    """Options with the same meaning, such as a property and its inverse, are no rivals."""
    claim: Hashable = None
    """What only one subject can have, such as a class among the tables of a source."""
    predicate: str = EXACT_MATCH


class Chooser:
    def __init__(self, entities: Mapping[str, Entity], earlier: Iterable[Correspondence]) -> None:
        self.links: list[Correspondence] = []
        self._entities = entities
        self._applied: set[tuple[str, str]] = set()
        self._claims: dict[Hashable, float] = {}
        self.decided = {(link.subject, link.object): link for link in earlier if link.is_decided}
        self._accepted: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._values: dict[str, list[str]] = defaultdict(list)
        for link in self.decided.values():
            if link.holds and link.object in entities:
                self._accepted[link.subject, entities[link.object].kind].append(link.object)
                column, is_value, value = link.subject.rpartition("=")
                self._values[column] += [unquote(value)] * bool(is_value)

    def wanted(self, subject: str, kind: Kind) -> list[str]:
        """The terms of this kind that the user accepted for it, however unlikely they look."""
        return self._accepted.get((subject, kind), [])

    def values_of(self, column: str) -> list[str]:
        """The values of a column for which the user accepted a class."""
        return self._values.get(column, [])

    def choose(
        self, options: Iterable[Option[_Use]], by_elimination: Callable[[Option[_Use]], bool] | None = None
    ) -> list[Option[_Use]]:
        """Those that hold: the accepted ones, then the best first while each is sure and clearly ahead.

        An option that `by_elimination` allows also holds when it is the best left for its subject.
        """
        best: dict[tuple[str, str], Option[_Use]] = {}
        for option in sorted(options, key=lambda option: -option.score):
            best.setdefault((option.subject, option.object), option)
        decided = [(best[pair], self.decided[pair].holds) for pair in best if pair in self.decided]
        chosen = [option for option, holds in decided if holds]
        settled = {option.subject for option in chosen}
        self._applied |= {(option.subject, option.object) for option in chosen}
        refused = {(option.subject, option.meaning or option.object) for option, _ in decided}
        waiting: dict[str, list[Option[_Use]]] = defaultdict(list)
        for option in best.values():
            if (
                option.subject not in settled
                and (option.subject, option.meaning or option.object) not in refused
            ):
                waiting[option.subject].append(option)

        claims = self._claims
        claims |= {option.claim: 1.0 for option in chosen}
        for sole in (None, by_elimination):
            before = None
            while before != len(waiting):  # each choice may take a rival from another subject
                before = len(waiting)
                for subject in list(waiting):
                    if winner := _winner(_open(waiting[subject], claims), sole):
                        claims.setdefault(winner.claim, winner.score)
                        chosen.append(winner)
                        self._record(winner, "matched")
                        del waiting[subject]
        for rest in waiting.values():
            for option in (likeliest := _open(rest, claims)[:_MOST_PROPOSALS]):
                if option.score >= max(DOUBTFUL, likeliest[0].score - 2 * _LEAD):
                    self._record(option, "proposed")
        return chosen

    def unapplied(self) -> Iterator[str]:
        """A warning for each link to the ontology that the user accepted in vain."""
        namespaces = {iri.removesuffix(local_name(iri)) for iri in self._entities}
        for (subject, object), link in self.decided.items():
            is_ours = object.removesuffix(local_name(object)) in namespaces
            if link.holds and is_ours and (subject, object) not in self._applied:
                cause = "it is no table, column or value that can have such a term"
                if object not in self._entities:
                    cause = f"your ontology has no such term{suggest(object, self._entities)}"
                yield f"the accepted link from <{subject}> to <{object}> is not used: {cause}"

    def _record(self, option: Option[_Use], status: Status) -> None:
        known = self._entities.get(option.object)
        self.links.append(
            Correspondence(
                option.subject,
                option.object,
                min(option.score, 1.0),
                option.reason,
                status,
                option.name,
                known.name if known else "",
                option.predicate,
            )
        )


def _open(options: list[Option[_Use]], claims: Mapping[Hashable, float]) -> list[Option[_Use]]:
    """The best option for each meaning, but for those that another subject has a better claim to."""
    left: dict[Hashable, Option[_Use]] = {}
    for option in options:
        if (
            option.claim is None
            or option.claim not in claims
            or option.score >= max(claims[option.claim], 0.9)
        ):
            left.setdefault(option.meaning or option.object, option)
    return list(left.values())


def _winner(options: list[Option[_Use]], sole: Callable[[Option[_Use]], bool] | None) -> Option[_Use] | None:
    if not options:
        return None
    first, *others = options
    lead = first.score - (others[0].score if others else 0)
    is_sure = first.score >= SURE and lead >= (_SLIGHT_LEAD if first.score > _EXACT else _LEAD)
    return first if is_sure or (sole and sole(first) and lead >= _SLIGHT_LEAD) else None

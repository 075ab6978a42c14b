"""The user's ontology, as seen by one who maps tables onto it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from pathlib import Path

from mediator.errors import MappingError
from mediator.mapping.ontology import Role, read_ontology
from mediator.mapping.owl.axioms import THING
from mediator.modeling.align import Entity, entities
from mediator.terms.vocabulary import RDFS

LABEL, COMMENT = RDFS + "label", RDFS + "comment"
_EVERYWHERE = (
    Entity(LABEL, "attribute", "label", ("name", "title", "display name")),
    Entity(COMMENT, "attribute", "comment", ("description", "note", "remark")),
)
_HINTS = ("schema.org/domainIncludes", "schema.org/rangeIncludes")

# How well a class suits the class that a property asks for
SAME, INHERITED, UNSTATED, NARROWER, RELATED = 1.0, 0.95, 0.85, 0.9, 0.55
_ONE_OF_SEVERAL = 0.94


class Target:
    def __init__(self, paths: Sequence[Path]) -> None:
        self._ontology = ontology = read_ontology(paths)
        found = entities(ontology.triples)
        if not any(entity.kind == "class" for entity in found):
            raise MappingError(f"{', '.join(map(str, paths))}: the ontology declares no class")
        self.entities = {entity.iri: entity for entity in (*found, *_EVERYWHERE)}
        self.classes, self.attributes, self.relations = (
            tuple(name for name, entity in self.entities.items() if entity.kind == kind)
            for kind in ("class", "attribute", "relation")
        )
        self._hinted: dict[Role, list[str]] = defaultdict(list)
        for subject, predicate, value in ontology.triples:
            if predicate.text.endswith(_HINTS):
                self._hinted[Role(subject.text, predicate.text.endswith(_HINTS[1]))].append(value.text)
        self.ends = cache(self._ends)
        self._starting: dict[str, list[Role]] = defaultdict(list)
        for role in (Role(name, inverse) for name in self.relations for inverse in (False, True)):
            for end in self.ends(role):
                self._starting[end].append(role)
        self._roles_of = cache(self._roles_of_class)
        self._holding: dict[str, list[str]] = defaultdict(list)
        for name in self.attributes:
            for end in self.ends(Role(name)) or [THING]:
                self._holding[end].append(name)
        self._fit = cache(self._fit_of_class)
        self._narrowest = cache(self._without_wider)

    def is_under(self, cls: str, other: str) -> bool:
        return other in self._ontology.superclasses(cls)

    def above(self, cls: str) -> frozenset[str]:
        return self._ontology.superclasses(cls)

    def is_used(self, cls: str) -> bool:
        return len(self.above(cls)) > 1 or bool(self.under(cls))

    def under(self, cls: str) -> list[str]:
        below = self._ontology.subconcepts(cls)
        return sorted(x for x in below if isinstance(x, str) and x in self.entities and x != cls)

    def kinship(self, cls: str, other: str) -> float:
        """How safely an instance of `cls` can be taken for one of `other`: 0 if nothing suggests it."""
        if self.is_under(cls, other):
            return SAME if self.is_under(other, cls) else INHERITED
        if self.is_under(other, cls):
            return NARROWER
        ours, theirs = map(self._ontology.superclasses, (cls, other))
        disjoint = any(not theirs.isdisjoint(self.entities[x].disjoints) for x in ours if x in self.entities)
        return RELATED if ours & theirs and not disjoint else 0.0

    def fit(self, classes: Iterable[str], role: Role) -> float:
        """How well something that is of all these classes suits as the role's subject."""
        return max((self._fit(cls, role) for cls in self._narrowest(tuple(classes))), default=0.0)

    def _without_wider(self, classes: tuple[str, ...]) -> list[str]:
        return [cls for cls in classes if not any(self.kinship(other, cls) == INHERITED for other in classes)]

    def are_linked(self, classes: Sequence[str], others: Sequence[str]) -> bool:
        """Whether some object property suits a link between the two."""
        return any(
            min(self.fit(classes, role), self.fit(others, role.inverted())) >= NARROWER
            for role in self.roles_of(classes)
        )

    def attributes_of(self, classes: Iterable[str]) -> tuple[str, ...]:
        """The data properties that each instance of the classes may have."""
        above = {THING}.union(*map(self.above, classes))
        return tuple(sorted({name for cls in above for name in self._holding.get(cls, ())}))

    def roles_of(self, classes: Iterable[str]) -> list[Role]:
        """The object properties, either way round, that start at one of the classes, above it or below it."""
        return [role for cls in self._narrowest(tuple(classes)) for role in self._roles_of(cls)]

    def _roles_of_class(self, cls: str) -> list[Role]:
        return sorted(
            {role for kin in (*self.above(cls), *self.under(cls)) for role in self._starting.get(kin, ())}
        )

    def leading_to(self, cls: str) -> list[Role]:
        return [role.inverted() for role in self._starting.get(cls, ()) if self.ends(role.inverted())]

    def _fit_of_class(self, cls: str, role: Role) -> float:
        ends = self.ends(role)
        fit = max((self.kinship(cls, end) for end in ends), default=UNSTATED)
        return min(fit, _ONE_OF_SEVERAL) if len(ends) > 1 else fit

    def _ends(self, role: Role) -> Collection[str]:
        """The classes that the role's subject may have: stated for it, for its inverse, or for a parent."""
        for roles in ([role], self.twins(role), self.wider(role)):
            stated = {end for each in roles for end in self._stated(each) if end != THING}
            if stated:
                return sorted(stated)
        return ()

    def _stated(self, role: Role) -> Sequence[str]:
        entity = self.entities.get(role.property)
        own = (entity.range if role.inverse else entity.domain) if entity else ()
        return own or self._hinted.get(role, ())

    def wider(self, role: Role) -> frozenset[Role]:
        """The roles that follow from this one, itself too."""
        roles = self._ontology.superroles(role.property)
        return frozenset(each.inverted() for each in roles) if role.inverse else roles

    def twins(self, role: Role) -> list[Role]:
        """The roles that say just the same, such as its inverse property's, turned round."""
        return sorted(each for each in self.wider(role) if role in self.wider(each))

    def datatype(self, attribute: str) -> str:
        return self._ontology.ranges.get(attribute, "")

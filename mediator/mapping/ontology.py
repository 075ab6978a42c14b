"""The ontology, and what OWL 2 QL entails from it for named individuals."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from mediator.mapping.owl.axioms import THING, Axioms, Concept, Role
from mediator.mapping.owl.graph import Triple
from mediator.mapping.rdf import read_rdf

__all__ = ["Concept", "Ontology", "Role", "read_ontology"]

_Node = TypeVar("_Node", bound=Hashable)


def read_ontology(paths: Sequence[Path]) -> "Ontology":
    return Ontology(quad[:3] for path in paths for quad in read_rdf(path))


class _Closure(Generic[_Node]):
    """All that a node reaches, itself too."""

    def __init__(self, edges: Iterable[tuple[_Node, _Node]]) -> None:
        self._next: dict[_Node, list[_Node]] = defaultdict(list)
        self._reached: dict[_Node, frozenset[_Node]] = {}
        for start, end in edges:
            self._next[start].append(end)

    def __call__(self, start: _Node) -> frozenset[_Node]:
        if start not in self._next:  # not kept, as queries can name any number of these
            return frozenset([start])
        if start not in self._reached:
            seen, pending = {start}, [start]
            while pending:
                for node in self._next.get(pending.pop(), ()):
                    if node not in seen:
                        seen.add(node)
                        pending.append(node)
            self._reached[start] = frozenset(seen)
        return self._reached[start]


class Ontology:
    """In OWL 2 QL, a basic concept or role is included in another when a chain of axioms links them."""

    def __init__(self, triples: Iterable[Triple] = ()) -> None:
        self.triples: list[Triple] = list(dict.fromkeys(triples))
        axioms = Axioms(self.triples)
        self.unused: list[str] = list(dict.fromkeys(axioms.unused))
        """Each axiom that reasoning does not use in full, with the reason."""
        self.classes = frozenset(axioms.classes - {THING})
        self.properties = frozenset(axioms.properties)
        self.object_properties = frozenset(axioms.object_properties)
        self.data_properties = frozenset(axioms.data_properties)

        self._wider_roles = _Closure(axioms.role_inclusions)
        self._narrower_roles = _Closure((wider, narrower) for narrower, wider in axioms.role_inclusions)
        inclusions: list[tuple[Concept, Concept]] = [*axioms.concept_inclusions, *axioms.role_inclusions]
        if any(narrower == THING for narrower, _ in inclusions):
            inclusions += ((concept, THING) for concept in self._concepts_of_individuals())
        self._wider = _Closure(inclusions)
        self._narrower = _Closure((wider, narrower) for narrower, wider in inclusions)
        self._superclasses: dict[Concept, frozenset[str]] = {}

        self.reflexive = frozenset(
            role.property for each in axioms.reflexive for role in self.superroles(each)
        )
        inherited = {
            role.property: datatype
            for name, datatype in sorted(axioms.ranges.items())
            for role in self.subroles(name)
            if not role.inverse
        }
        self.ranges: Mapping[str, str] = inherited | axioms.ranges
        """The datatype of each property's values: its own, or else a superproperty's."""

    def subroles(self, property: str) -> frozenset[Role]:
        return self._narrower_roles(Role(property, False))

    def superroles(self, property: str) -> frozenset[Role]:
        return self._wider_roles(Role(property, False))

    def subconcepts(self, cls: str) -> frozenset[Concept]:
        """It holds owl:Thing if every individual is in the class. owl:Thing itself is never inferred."""
        return frozenset([cls]) if cls == THING else self._narrower(cls)

    def superclasses(self, concept: Concept) -> frozenset[str]:
        if (classes := self._superclasses.get(concept)) is None:
            wider = self._wider(concept)
            classes = frozenset(each for each in wider if isinstance(each, str) and each != THING)
            classes |= {THING} if concept == THING else set()
            if len(wider) > 1:
                self._superclasses[concept] = classes
        return classes

    def _concepts_of_individuals(self) -> list[Concept]:
        """Every basic concept but the values of properties that may hold literals."""
        return [
            *self.classes,
            *(Role(name, False) for name in self.properties),
            *(Role(name, True) for name in self.object_properties),
        ]

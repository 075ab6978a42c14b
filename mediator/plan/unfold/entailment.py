"""The quads that the ontology adds to a rule's own."""

from collections.abc import Iterable, Iterator

from mediator.mapping.ontology import Concept, Ontology, Role
from mediator.plan import scalars as s
from mediator.plan.expressions.strings import is_literal
from mediator.plan.expressions.values import truth
from mediator.plan.nodes import conjoin, is_empty
from mediator.plan.parameters import Const
from mediator.plan.recipes import Recipe, constant, same_term
from mediator.plan.unfold.mapped import Quads
from mediator.terms.term import IRI, iri
from mediator.terms.vocabulary import OWL, RDF, RDF_TYPE, RDFS

THING = OWL + "Thing"
_TYPE = constant(iri(RDF_TYPE))


def _where(quads: Quads, condition: s.Scalar) -> list[Quads]:
    if condition == s.TRUE:
        return [quads]
    return [] if is_empty(node := conjoin([quads.node], [condition])) else [quads._replace(node=node)]


def _cases(quads: Quads, recipe: Recipe, names: Iterable[str]) -> Iterator[tuple[str, Quads]]:
    """Each of the names that the recipe can make, and the quads where it does."""
    if isinstance(recipe.value, Const) and not recipe.general:
        if recipe.kind == IRI:
            yield recipe.value.value, quads
        return
    for name in sorted(names):
        yield from ((name, case) for case in _where(quads, same_term(recipe, constant(iri(name)))))


def _turned(quads: Quads) -> list[Quads]:
    resources = _where(quads, s.not_(truth(is_literal(quads.object))))
    return [x._replace(subject=x.object, object=x.subject) for x in resources]


class Entailment:
    """What follows for one predicate and, if that is rdf:type, one class. None stands for any."""

    def __init__(self, ontology: Ontology, predicate: str | None, cls: str | None) -> None:
        self._ontology = ontology
        self._predicate = predicate
        self._class = cls
        self._typing = predicate in (None, RDF_TYPE)
        concepts = ontology.subconcepts(cls) if cls and self._typing else frozenset()
        self.classes = {x for x in concepts if isinstance(x, str)} if cls else ontology.classes
        """Those whose members matter."""
        self.properties = ontology.properties
        """Those whose triples matter."""
        if predicate is not None and (cls or not self._typing):
            roles = (*ontology.subroles(predicate), *(x for x in concepts if isinstance(x, Role)))
            self.properties = frozenset(role.property for role in roles)
        self._loops = [x for x in sorted(ontology.reflexive) if predicate in (None, x)]
        self._universal = [
            *ontology.superclasses(THING) - {THING},
            *(
                c
                for x in ontology.reflexive
                for side in (False, True)
                for c in ontology.superclasses(Role(x, side))
            ),
        ]
        self._universal = sorted({x for x in self._universal if self._typing and cls in (None, x)})
        self.of_everything = bool(self._loops or self._universal)
        """Whether something follows of every individual, so that every rule matters."""

    def _memberships(self, quads: Quads, classes: Iterable[str]) -> Iterator[Quads]:
        for name in sorted(classes) if self._typing else ():
            if self._class in (None, name):
                yield quads._replace(predicate=_TYPE, object=constant(iri(name)))

    def _wanted(self, concept: Concept) -> frozenset[str]:
        classes = self._ontology.superclasses(concept) - {concept}
        return classes & {self._class} if self._class else classes

    def __call__(self, quads: Quads) -> Iterator[Quads]:
        yield quads
        for name, case in _cases(quads, quads.predicate, {*self.properties, RDF_TYPE}):
            if name == RDF_TYPE:
                for cls, members in _cases(case, case.object, self.classes if self._typing else ()):
                    yield from self._memberships(members, self._wanted(cls))
            if name not in self._ontology.properties:
                continue
            for role in sorted(self._ontology.superroles(name) - {Role(name, False)}):
                if self._predicate in (None, role.property):
                    for turned in _turned(case) if role.inverse else [case]:
                        yield turned._replace(predicate=constant(iri(role.property)))
            yield from self._memberships(case, self._wanted(Role(name, False)))
            if self._typing and (ranges := self._wanted(Role(name, True))):
                for turned in _turned(case):
                    yield from self._memberships(turned, ranges)
        for individual in self._individuals(quads) if self.of_everything else ():
            yield from self._memberships(individual, self._universal)
            for name in self._loops:
                yield individual._replace(predicate=constant(iri(name)), object=individual.subject)

    def _individuals(self, quads: Quads) -> Iterator[Quads]:
        """The quads with an individual as subject: not a class, a property or a part of an axiom."""
        for name, case in _cases(quads, quads.predicate, {*self._ontology.properties, RDF_TYPE}):
            if name == RDF_TYPE:
                classes = _cases(case, case.object, self._ontology.classes)
                yield from (x for cls, x in classes if cls == THING or not cls.startswith((RDF, RDFS, OWL)))
            elif not name.startswith((RDF, RDFS, OWL)):
                yield case
                yield from _turned(case)

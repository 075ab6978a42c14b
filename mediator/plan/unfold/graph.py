"""The virtual graph: all rules, indexed so that a triple pattern finds those that can match it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from mediator.mapping.model import Rule, Template, TermSource
from mediator.mapping.ontology import Ontology
from mediator.plan import conversions, skeletons
from mediator.plan.parameters import Param, observe
from mediator.plan.recipes import Binding, constant
from mediator.plan.unfold.entailment import THING, Entailment
from mediator.plan.unfold.mapped import Quads, Schema, instantiate
from mediator.plan.unfold.ways import Ways
from mediator.terms.term import IRI, Term, iri
from mediator.terms.vocabulary import RDF_TYPE

CANONICAL = iri("https://w3id.org/obda/vocabulary#isCanonicalIRIOf")
DEFAULT_GRAPH_IRI = iri("http://www.w3.org/ns/r2rml#defaultGraph")
UNNAMED_CLASS = " "
"""Stands for any class that is neither in a rule nor in the ontology."""
_FEW_RULES = 4
_MOST_KEPT_WAYS = 4096


def _start(source: TermSource) -> str:
    """How all the IRIs that it makes begin."""
    if isinstance(source, Term):
        return source.text if source.is_iri else ""
    first = source.value.parts[0] if isinstance(source.value, Template) and source.value.parts else None
    return first if isinstance(first, str) and conversions.is_absolute(first) else ""


class VirtualGraph:
    def __init__(self, rules: Sequence[Rule], schema: Schema, ontology: Ontology) -> None:
        self.schema = schema
        self.ontology = ontology
        self.aliases = [rule for rule in rules if rule.predicate == CANONICAL]
        """Rules whose subject is the canonical IRI of their object."""
        self.rules = [rule for rule in dict.fromkeys(rules) if rule.predicate != CANONICAL]
        # By predicate and, for rdf:type, class. None stands for those that come from the data.
        self._index: dict[tuple[str | None, str | None], list[int]] = defaultdict(list)
        for number, rule in enumerate(self.rules):
            predicate = rule.predicate.text if isinstance(rule.predicate, Term) else None
            cls = rule.object.text if predicate == RDF_TYPE and isinstance(rule.object, Term) else None
            self._index[predicate, cls].append(number)
        self._starts = [(_start(rule.subject), _start(rule.object)) for rule in self.rules]
        self._all_starts = {start for pair in self._starts for start in pair}
        self._lengths = sorted(set(map(len, self._all_starts)))
        self.ways = lru_cache(_MOST_KEPT_WAYS)(self._ways)

    def names_class(self, name: str) -> bool:
        return (RDF_TYPE, name) in self._index or name in self.ontology.classes or name == THING

    def quads(self, predicate: str | None, cls: str | None, subject: Binding | None) -> Iterator[Quads]:
        """At least the quads with this predicate, class and one of these subjects. None stands for any."""
        entailment = Entailment(self.ontology, predicate, cls)
        numbers = self._candidates(entailment, predicate, cls)
        if subject and len(numbers) > _FEW_RULES and not self.aliases and (starts := self._matching(subject)):
            sides = 2 if self.ontology.properties or entailment.of_everything else 1
            numbers = [number for number in numbers if not starts.isdisjoint(self._starts[number][:sides])]
        for number in numbers:
            yield from entailment(instantiate(self.rules[number], self.schema))

    def _ways(self, predicate: str | None, cls: str | None) -> Ways:
        default = constant(DEFAULT_GRAPH_IRI)
        return Ways(
            (x.subject, x.predicate, x.object, x.graph or default) for x in self.quads(predicate, cls, None)
        )

    def _candidates(self, entailment: Entailment, predicate: str | None, cls: str | None) -> Sequence[int]:
        if predicate is None or entailment.of_everything:
            return range(len(self.rules))
        keys: set[tuple[str | None, str | None]] = {
            (x, None) for x in (None, predicate, *entailment.properties)
        }
        if predicate == RDF_TYPE:
            classes: Iterable[str | None] = entailment.classes if cls else (x for _, x in self._index)
            keys.update((RDF_TYPE, x) for x in classes)
        return sorted(number for key in keys for number in self._index.get(key, ()))

    def _starts_of(self, text: str) -> frozenset[str]:
        return frozenset(self._all_starts.intersection([text[:length] for length in self._lengths]))

    def _matching(self, binding: Binding) -> set[str] | None:
        """The starts of the rules that can make one of the binding's terms, if they are all IRIs."""
        starts = {""}
        for recipe in binding.recipes:
            if recipe.kind != IRI:
                return None
            if isinstance(recipe.value, Param):
                starts |= observe(self._starts_of, recipe.value)
            else:
                own = skeletons.prefix(recipe.skeleton)
                starts |= self._starts_of(own) | {
                    start for start in self._all_starts if start.startswith(own)
                }
        return starts

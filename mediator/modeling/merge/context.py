"""What the steps of a merge share."""

from collections.abc import Iterator, Sequence

from mediator.modeling.bootstrap.reading import Reader
from mediator.modeling.bootstrap.vocabulary import Concept, Vocabulary
from mediator.modeling.merge.decisions import Decisions
from mediator.modeling.merge.identifiers import Column
from mediator.modeling.merge.transforms import Transforms
from mediator.sources.inventory import Relation


class Context:
    def __init__(
        self, reader: Reader, relations: Sequence[Relation], vocabulary: Vocabulary, decisions: Decisions
    ) -> None:
        self.reader = reader
        self.relations = relations
        self.vocabulary = vocabulary
        self.decisions = decisions
        self.transforms = Transforms(reader, relations)
        self.columns = {
            x: Column(y, x) for y in relations for x in y.attributes if x in vocabulary.attributes
        }
        self.leaders: dict[Relation, Relation] = {}
        """For a relation whose rows take the IRIs of another's."""
        self._by_iri = {vocabulary.attributes[x].iri: column for x, column in self.columns.items()}

    def leader(self, relation: Relation) -> Relation:
        """The relation that gives this one's rows their IRIs."""
        return self.leader(relation.broader) if relation.broader else self.leaders.get(relation, relation)

    def concepts(self, a: Column, b: Column) -> tuple[Concept, Concept]:
        return self.vocabulary.attributes[a.attribute], self.vocabulary.attributes[b.attribute]

    def accepted(self, predicate: str) -> Iterator[tuple[Column, Column]]:
        for link in self.decisions.accepted(predicate):
            if link.subject in self._by_iri and link.object in self._by_iri:
                yield self._by_iri[link.subject], self._by_iri[link.object]

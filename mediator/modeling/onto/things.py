"""What the rows of the sources describe, and what is known so far of its place in the ontology."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from mediator.modeling.bootstrap.vocabulary import Vocabulary
from mediator.modeling.bootstrap.words import is_own_identifier
from mediator.modeling.onto.choice import Chooser
from mediator.modeling.onto.target import Target
from mediator.modeling.onto.wording import Wording, words
from mediator.sources.inventory import Attribute, Link, Relation
from mediator.text.names import label


@dataclass(eq=False)
class Thing:
    """A table's rows or, in a denormalised table, what some of its columns describe."""

    relation: Relation
    iri: str
    """Its class in the source's own ontology, or the column that identifies it."""
    name: str
    key: tuple[Attribute, ...]
    attributes: list[Attribute]
    is_row: bool = True
    edges: list["Edge"] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)
    same: "Thing | None" = field(default=None, repr=False)
    """The wider thing whose IRIs it has."""
    values: list[tuple[str, Attribute]] = field(default_factory=list)
    """The data properties that its attributes stand for."""

    @property
    def lineage(self) -> list["Thing"]:
        return [self, *(self.same.lineage if self.same else ())]

    @property
    def known_classes(self) -> list[str]:
        return [cls for thing in self.lineage for cls in thing.classes]

    @property
    def unlinked(self) -> list[Attribute]:
        linking = {attribute for edge in self.edges for attribute in edge.link.attributes}
        return [attribute for attribute in self.attributes if attribute not in linking]

    @property
    def unused(self) -> list[Attribute]:
        used = {attribute for _, attribute in self.values}
        return [attribute for attribute in self.unlinked if attribute not in used]

    @property
    def payload(self) -> list[Attribute]:
        """What it holds beside links and a key of its own."""
        return [attribute for attribute in self.unlinked if (attribute,) != self.key]


@dataclass(eq=False)
class Edge:
    link: Link
    target: Thing
    is_new: bool = False
    """Whether only the ontology shows it."""


@dataclass
class Study:
    """What every step of the mapping works with."""

    target: Target
    wording: Wording
    chooser: Chooser
    vocabulary: Vocabulary
    things: list[Thing]

    def label(self, attribute: Attribute) -> str:
        return self.vocabulary.attributes[attribute].label

    def words_about(self, thing: Thing) -> set[str]:
        return {*words(thing.name), *self.wording.words_of(thing.known_classes)}


def determines(key: Attribute, others: Iterable[Attribute]) -> bool:
    """Whether sampled rows with the same value for `key` agree on the others."""
    return all(
        not other.many
        and len({pair for pair in zip(key.values, other.values, strict=False) if pair[0] is not None})
        == len(set(key.values) - {None})
        for other in others
    )


def read_things(relations: Sequence[Relation], vocabulary: Vocabulary) -> list[Thing]:
    mapped = [relation for relation in relations if relation.kind != "class"]
    things = {
        relation: _thing(relation, name, vocabulary)
        for relation, name in zip(mapped, _names(mapped, vocabulary), strict=True)
    }
    for relation, thing in things.items():
        thing.edges = [Edge(link, things[link.target]) for link in relation.links if link.target in things]
        thing.same = things.get(relation.broader) if relation.broader else None
    return list(things.values())


def _names(relations: Sequence[Relation], vocabulary: Vocabulary) -> Iterator[str]:
    """Without a first word that nearly all of them have, in one source or in all."""
    names = [
        vocabulary.classes[x].label if x in vocabulary.classes else label(x.title or x.name)
        for x in relations
    ]
    sizes = Counter(scope for relation in relations for scope in (relation.source, None))
    starts = Counter(
        (scope, name.partition(" ")[0])
        for relation, name in zip(relations, names, strict=True)
        for scope in (relation.source, None)
    )
    for relation, name in zip(relations, names, strict=True):
        first, _, rest = name.partition(" ")
        is_common = any(
            starts[scope, first] >= max(3, 0.8 * sizes[scope]) for scope in (relation.source, None)
        )
        yield rest if rest and is_common and first not in names else name


def _thing(relation: Relation, name: str, vocabulary: Vocabulary) -> Thing:
    iri = vocabulary.classes[relation].iri if relation in vocabulary.classes else ""
    repeated = _repeated_identifier(relation)
    return Thing(relation, iri, name, (repeated,) if repeated else relation.key, relation.shown, not repeated)


def _repeated_identifier(relation: Relation) -> Attribute | None:
    """The table's own id, if a row is repeated under it for each value of another column or two."""
    for attribute in relation.shown if len(relation.key) != 1 and relation.kind != "array" else ():
        if is_own_identifier(relation, attribute) and len(set(attribute.values)) < len(attribute.values):
            others = [
                other for other in relation.shown if other is not attribute and other not in relation.key
            ]
            varying = sum(not determines(attribute, [other]) for other in others)
            if None not in attribute.values and len(others) > 2 * varying and varying <= (not relation.key):
                return attribute
    return None

"""What the rows of the sources describe, and what is known so far of its place in the ontology."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from mediator.modeling.bootstrap.vocabulary import Vocabulary
from mediator.modeling.bootstrap.words import is_own_identifier
from mediator.modeling.onto.choice import Chooser
from mediator.modeling.onto.target import Target
from mediator.modeling.onto.wording import Wording, words
from mediator.sources.inventory import Attribute, Link, Relation
from mediator.terms.vocabulary import DATE, DATE_TIME
from mediator.text.lexicon import everyday
from mediator.text.names import label


@dataclass(eq=False)
class Thing:
    """A table's rows or, in a denormalised table, what some of its columns describe."""

    relation: Relation
    iri: str
    """Its class in the source's own ontology, or the column that identifies it."""
    names: list[str]
    """The shortest first."""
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
    def name(self) -> str:
        return self.names[0]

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
    _tags: dict[Relation, set[str]] = field(default_factory=dict)

    def label(self, attribute: Attribute) -> str:
        return self.vocabulary.attributes[attribute].label

    def texts(self, thing: Thing, attribute: Attribute) -> list[str]:
        """The ways to read a column's name."""
        text = self.label(attribute)
        texts = [text, text.removeprefix(f"{thing.name} ")]
        first, _, rest = text.partition(" ")
        if " " in rest and first in self.tags(thing.relation):  # a `wlb_name` may be another thing's name
            texts.append(rest)
        if "." in attribute.name:  # a path into documents
            texts.append(label(attribute.name.rpartition(".")[2]))
        if attribute.datatype in (DATE, DATE_TIME) and "date" not in text:
            texts.append(f"{text.removesuffix(' on').removesuffix(' at')} date")
        return list(dict.fromkeys(texts))

    def tags(self, relation: Relation) -> set[str]:
        """Short forms such as `wlb` that begin several of its columns' names."""
        if relation not in self._tags:
            firsts = Counter(self.label(attribute).partition(" ")[0] for attribute in relation.shown)
            self._tags[relation] = {
                x for x, count in firsts.items() if count > 2 and len(x) < 5 and everyday(x) < 3.5
            }
        return self._tags[relation]

    def words_about(self, thing: Thing) -> set[str]:
        return {*words(thing.names[-1]), *self.wording.words_of(thing.known_classes)}


def determines(key: Attribute, others: Iterable[Attribute]) -> bool:
    """Whether sampled rows with the same value for `key` agree on the others."""
    return all(
        not other.many
        and len({pair for pair in zip(key.values, other.values, strict=False) if pair[0] is not None})
        == len(set(key.values) - {None})
        for other in others
    )


def read_things(relations: Sequence[Relation], vocabulary: Vocabulary) -> list[Thing]:
    names = {
        x: vocabulary.classes[x].label if x in vocabulary.classes else label(x.title or x.name)
        for x in relations
        if x.kind != "class"
    }
    things = {x: _thing(x, [short, names[x]], vocabulary) for x, short in _without_prefixes(names).items()}
    for relation, thing in things.items():
        thing.edges = [Edge(link, things[link.target]) for link in relation.links if link.target in things]
        thing.same = things.get(relation.broader) if relation.broader else None
    return list(things.values())


def _without_prefixes(names: Mapping[Relation, str]) -> dict[Relation, str]:
    """Without the first words that nearly all tables have, in all sources or in their own."""
    for scope_of in (lambda _: "", lambda relation: relation.source):
        sizes = Counter(map(scope_of, names))
        starts = Counter((scope_of(x), start) for x, name in names.items() for start in _starts(name))
        whole = {f"{name} " for name in names.values()}
        common = {
            (scope, start)
            for (scope, start), count in starts.items()
            if count >= max(3, 0.6 * sizes[scope]) and start not in whole
        }
        names = {
            x: name.removeprefix(max((s for s in _starts(name) if (scope_of(x), s) in common), default=""))
            for x, name in names.items()
        }
    return dict(names)


def _starts(name: str) -> list[str]:
    return [name[: end + 1] for end, letter in enumerate(name) if letter == " "]


def _thing(relation: Relation, names: list[str], vocabulary: Vocabulary) -> Thing:
    iri = vocabulary.classes[relation].iri if relation in vocabulary.classes else ""
    repeated = _repeated_identifier(relation)
    return Thing(
        relation, iri, names, (repeated,) if repeated else relation.key, relation.shown, not repeated
    )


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

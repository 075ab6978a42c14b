"""The classes and properties that stand for relations, attributes and links."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count

from mediator.mapping.rml.vocabulary import local_name
from mediator.modeling.align.model import Kind
from mediator.modeling.bootstrap.words import without_marks, without_table_mark
from mediator.sources.inventory import Attribute, Link, Relation
from mediator.terms.encoding import encode
from mediator.terms.term import IRI
from mediator.terms.vocabulary import RDFS
from mediator.text.english import singular
from mediator.text.names import labels, pieces

_NOT_IN_NAMES = re.compile(
    "[^0-9A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02ff\u0370-\u037d\u037f-\u1fff\u3041-\ud7ff]"
)
_CONNECTIVES = ("of", "in", "for", "to", "by", "on", "with", "at")


@dataclass(frozen=True)
class Concept:
    iri: str
    kind: Kind
    label: str
    stored: str = ""
    """The name of the table, the column or the columns."""
    comment: str = ""
    domain: str = ""
    range: str = ""

    @property
    def name(self) -> str:
        return local_name(self.iri)


def pascal(label: str) -> str:
    words = (
        _NOT_IN_NAMES.sub("", word) for word in label.replace("%", "percent").replace("#", "number").split()
    )
    return "".join(word[:1].upper() + word[1:] for word in words) or "Unnamed"


def camel(label: str) -> str:
    return (name := pascal(label))[0].lower() + name[1:]


def _one_of(label: str) -> str:
    """`order line` from `order lines`, and `doctor on call` from `doctors on call`."""
    words = without_table_mark(label.split())
    head = next((i - 1 for i, word in enumerate(words) if i and word in _CONNECTIVES), len(words) - 1)
    return " ".join(singular(word) if place == head else word for place, word in enumerate(words))


def is_link_table(relation: Relation) -> bool:
    """Whether its rows say no more than that two other rows belong together."""
    linking = [attribute for link in relation.links for attribute in link.attributes]
    is_pair = len(relation.links) == 2 and relation.kind != "relationship"
    return is_pair and len(linking) == len(relation.shown) and set(linking) == set(relation.shown)


class Vocabulary:
    """A term keeps the name that an earlier run gave it."""

    def __init__(self, base: str, earlier: dict[str, str]) -> None:
        self.base = base
        self.classes: dict[Relation, Concept] = {}
        self.attributes: dict[Attribute, Concept] = {}
        self.links: dict[Link, Concept] = {}
        self.shortcuts: dict[Relation, Concept] = {}
        """From one end to the other of a link table or a relationship, and from a document to its array's."""
        self.names = dict(earlier)
        """A source's name, `#` and a local name, by what the term stands for."""
        self._taken = {name.lower() for name in earlier.values()}

    def namespace(self, source: str) -> str:
        return f"{self.base}{source}#"

    def _iri(self, source: str, identity: Iterable[str], choices: Sequence[str]) -> str:
        if (key := "\t".join((source, *identity))) not in self.names:
            names = (f"{source}#{x}" for x in chain(choices, (f"{choices[0]}{n}" for n in count(2))))
            self.names[key] = next(name for name in names if name.lower() not in self._taken)
            self._taken.add(self.names[key].lower())
        return self.base + self.names[key]

    def _class_iri(self, relation: Relation, label: str) -> str:
        whole = pascal(" ".join(pieces(relation.name)))
        return self._iri(relation.source, ["class", relation.name], [pascal(label), whole])

    def _attribute_iri(self, relation: Relation, attribute: Attribute, label: str) -> str:
        names = (camel(label), camel(" ".join(pieces(attribute.name))))
        choices = [f"{self.classes[relation].name}.{name}" for name in names]
        return self._iri(relation.source, ["attribute", relation.name, attribute.name], choices)

    def _link_iri(self, relation: Relation, link: Link, choices: Iterable[str]) -> str:
        identity = ["link", relation.name, link.reach, link.target.source, link.target.name]
        names = [f"{self.classes[relation].name}.{camel(label)}" for label in choices]
        return self._iri(relation.source, [*identity, *(x.name for x in link.attributes)], names)

    def name_relations(self, relations: Sequence[Relation]) -> None:
        """Those of one source, with their attributes."""
        titles = [relation.title or relation.name for relation in relations]
        for relation, title, label in zip(relations, titles, labels(titles), strict=True):
            if relation.kind == "relationship" and not relation.shown:
                continue
            if relation.kind == "class":
                self._name_class(relation, label)
                continue
            label = label if relation.kind == "relationship" else _one_of(label)
            if relation.kind == "array":
                label = f"{self.classes[relation.links[0].target].label} {label}"
            own = self._class_iri(relation, label)
            self.classes[relation] = Concept(own, "class", label, relation.name, relation.comment)
            names = [attribute.name for attribute in relation.shown]
            for attribute, words in zip(relation.shown, labels(names, [title, *titles]), strict=True):
                iri, range = (
                    self._attribute_iri(relation, attribute, words),
                    attribute.datatype or RDFS + "Literal",
                )
                self.attributes[attribute] = Concept(
                    iri, "attribute", words, attribute.name, attribute.comment, own, range
                )

    def _name_class(self, relation: Relation, label: str) -> None:
        """RDF has its own terms. A domain or a range of ours would add to what the source says."""
        self.classes[relation] = Concept(relation.name, "class", label)
        names = [attribute.name for attribute in relation.shown]
        for attribute, words in zip(relation.shown, labels(names), strict=True):
            kind: Kind = "relation" if attribute.datatype == IRI else "attribute"
            self.attributes[attribute] = Concept(attribute.reference, kind, words)
        for attribute in relation.key:
            iri = self._iri(relation.source, ["key", relation.name], [f"{pascal(label)}.iri"])
            self.attributes[attribute] = Concept(iri, "attribute", "end of the IRI")

    def _roles(self, relation: Relation, link: Link) -> Iterator[str]:
        """Labels for a link, the best first."""
        target = self.classes[link.target].label
        if link.origin == "structure":
            is_loop = relation.links[0].target is relation.links[1].target
            yield f"{'start' if link is relation.links[0] else 'end'} {target}" if is_loop else target
            return
        columns = [self.attributes[attribute].label for attribute in link.attributes]
        words = columns[0].split() if len(columns) == 1 else []
        role = " ".join(without_marks(words))
        role += f" {words[-1]}" if role and words[-1].isdigit() and not role.endswith(words[-1]) else ""
        if role and role not in (self.classes[relation].label, columns[0]):
            yield role
        yield f"{role} {target}" if role == columns[0] and not role.endswith(target) else role or target
        yield f"{target} by {' '.join(columns)}"

    def name_links(self, relation: Relation) -> None:
        """An array's link to its document becomes a shortcut the other way."""
        for link in relation.links[relation.kind == "array" :] if relation in self.classes else ():
            self._name_link(relation, link)

    def _name_link(self, relation: Relation, link: Link) -> None:
        label, *others = self._roles(relation, link)
        self.links[link] = Concept(
            self._link_iri(relation, link, [label, *others[:-1], f"has {label}", *others[-1:]]),
            "relation",
            label,
            ", ".join(attribute.name for attribute in link.attributes),
            link.attributes[0].comment if len(link.attributes) == 1 else "",
            self.classes[relation].iri,
            self.classes[link.target].iri,
        )

    def name_shortcut(self, relation: Relation, start: Link, end: Link | None) -> Concept:
        """With no `end`, it leads to the relation's own rows."""
        owner, target = self.classes[start.target], self.classes[end.target if end else relation]
        (title,) = labels([relation.title or relation.name])
        label = self.links[end].label if end and end.origin != "structure" else title
        names = [
            f"{pascal(owner.name)}.{camel(x)}"
            for x in (label, title, f"{title} {target.label if end else 'items'}")
        ]
        iri = self._iri(relation.source, ["shortcut", relation.name, owner.iri], names)
        concept = Concept(iri, "relation", label, relation.name, relation.comment, owner.iri, target.iri)
        self.shortcuts[relation] = concept
        return concept

    def global_iri(self, prefix: str, first: Concept, label: str, owner: Concept | None) -> str:
        """For the term above `first` and its like."""
        name = pascal(label) if first.kind == "class" else (f"{owner.name}." if owner else "") + camel(label)
        return self._iri(prefix, [first.iri.removeprefix(self.base)], [name])

    def by_iri(self) -> dict[str, Concept]:
        groups = self.classes.values(), self.attributes.values(), self.links.values(), self.shortcuts.values()
        return {concept.iri: concept for group in groups for concept in group}

    def concepts(self, relation: Relation) -> Iterator[Concept]:
        found = (
            self.classes.get(relation),
            *map(self.attributes.get, relation.shown),
            *map(self.links.get, relation.links),
            self.shortcuts.get(relation),
        )
        return filter(None, found)


class DirectVocabulary(Vocabulary):
    """The IRIs of the W3C's Direct Mapping."""

    def namespace(self, source: str) -> str:
        return self.base

    def _class_iri(self, relation: Relation, label: str) -> str:
        return self.base + encode(relation.name)

    def _attribute_iri(self, relation: Relation, attribute: Attribute, label: str) -> str:
        return f"{self.classes[relation].iri}#{encode(attribute.name)}"

    def _link_iri(self, relation: Relation, link: Link, choices: Iterable[str]) -> str:
        return f"{self.classes[relation].iri}#ref-{';'.join(encode(x.name) for x in link.attributes)}"

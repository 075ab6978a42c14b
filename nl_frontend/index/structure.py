"""From the graph's outline to a schema."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from mediator.execute.outline import ClassOutline, Outline, PropertyOutline, Wording
from mediator.mapping.ontology import Role
from mediator.terms.term import BLANK, IRI
from mediator.terms.vocabulary import RDF_TYPE, STRING
from mediator.text.english import stem
from nl_frontend.index.kinds import date_layout, meaning
from nl_frontend.index.labels import Labels
from nl_frontend.index.reading import Column
from nl_frontend.schema import Attribute, Class, Relation
from nl_frontend.words import unit_of, word_lists, words_of


class Structure:
    def __init__(self, outline: Outline, properties: Sequence[PropertyOutline], labels: Labels) -> None:
        self._outline = outline
        self._labels = labels
        self._properties = properties
        used = {cls for each in properties for cls in (each.subject, each.object)}
        abstract = {
            wider for each in outline.classes.values() if not each.part_of for wider in each.superclasses
        }
        self.parts: dict[str, list[str]] = defaultdict(list)
        """The subclasses that are values of a class's `rdf:type`."""
        self.classes: dict[str, Class] = {}
        for iri, each in sorted(outline.classes.items()):
            if each.part_of:
                self.parts[each.part_of].append(iri)
            elif iri in used or iri not in abstract:
                anonymous = any(template.kind == BLANK for template in each.templates)
                words = labels.of(iri, self._same_as(each))
                self.classes[iri] = Class(iri, words, each.size, anonymous, each.witness, each.prefix)
        for whole, parts in self.parts.items():
            parts[:] = [part for part in parts if part not in outline.classes[whole].superclasses]
        self._listed = {(each.subject, each.iri) for each in properties}

    def _same_as(self, cls: ClassOutline) -> list[str]:
        """Wider classes that have no other members."""
        return [iri for iri in sorted(cls.superclasses) if self._outline.classes[iri].part_of == cls.iri]

    def _labels_of(self, each: PropertyOutline) -> tuple[str, ...]:
        others = [x.property for x in sorted(each.implies) if (each.subject, x.property) not in self._listed]
        return self._labels.of(each.iri, others)

    def relations(self) -> Iterator[Relation]:
        seen: set[tuple[str, Role, str]] = set()
        for each in sorted(self._properties, key=lambda each: each.many):
            if each.object and (each.object, Role(each.iri, True), each.subject) not in seen:
                seen.update((each.subject, role, each.object) for role in each.implies)
                subject, object = self.classes[each.subject], self.classes[each.object]
                labels = tuple(dict.fromkeys(map(_without_key, self._labels_of(each))))
                yield Relation(subject, each.iri, object, labels, each.many, each.optional)

    def attributes(self, columns: Mapping[PropertyOutline, Column]) -> dict[Attribute, Column]:
        own: dict[str, dict[Attribute, Column]] = defaultdict(dict)
        for each in self._properties:
            if (column := columns.get(each)) is not None:
                own[each.subject][self._attribute(each, column)] = column
        found: dict[Attribute, Column] = {}
        for iri, cls in self.classes.items():
            names = _naming(cls, own[iri])
            found |= {replace(x, naming=x in names): column for x, column in own[iri].items()}
            found |= dict.fromkeys(self._implicit(cls, list(own[iri])), Column())
        return found

    def _attribute(self, each: PropertyOutline, column: Column) -> Attribute:
        datatypes = each.kinds or {term.kind for term in column.terms}
        kind = meaning(each.kinds, column.terms, self._outline.ranges.get(each.iri, ""))
        labels = self._labels_of(each)
        said = [
            *labels,
            *(comment.text for comment in self._outline.wording.get(each.iri, Wording()).comments),
        ]
        return Attribute(
            self.classes[each.subject],
            each.iri,
            labels,
            kind,
            next(iter(datatypes)) if len(datatypes) == 1 else "",
            each.unique,
            each.optional,
            each.many,
            units=frozenset(filter(None, map(unit_of, words_of(" ".join(said))))),
            layout=date_layout(column.terms) if kind == "date" and STRING in datatypes else "",
        )

    def _implicit(self, cls: Class, attributes: list[Attribute]) -> Iterator[Attribute]:
        words = word_lists()
        if self.parts.get(cls.iri):
            yield Attribute(cls, RDF_TYPE, tuple(words["type"]), "text", IRI, many=True)
        templates = list(self._outline.classes[cls.iri].templates)
        # Excluded properties count, or the key that was kept out would come back.
        identified = any(x.unique and x.subject == cls.iri and not x.object for x in self._outline.properties)
        identified |= any(x.labels[0].rpartition(" ")[2] in words["identifier"] for x in attributes)
        match templates:
            case [(kind, (start, ""))] if kind == IRI and not identified:
                labels = tuple(words["identifier"])
                yield Attribute(cls, start, labels, "number", IRI, unique=True, optional=False, prefix=start)


def _without_key(label: str) -> str:
    """A relation that is named after its column, `customer id`, leads to a customer."""
    start, _, last = label.rpartition(" ")
    return start if start and last in word_lists()["identifier"] else label


def _naming(cls: Class, attributes: Mapping[Attribute, Column]) -> list[Attribute]:
    """One attribute, or several that are the parts of a name."""
    words = word_lists()
    texts = {x: x.labels[0].split() for x in attributes if x.kind == "text" and x.datatype != IRI}
    own = {stem(word) for label in cls.labels for word in label.split()}
    rests = {x: [word for word in label if stem(word) not in own] for x, label in texts.items()}
    whole = [x for ending in words["naming"] for x, rest in rests.items() if rest == [ending]]
    endings = {x: rest[:-1] for x, rest in rests.items() if rest and rest[-1] in words["naming"]}
    parts = [x for x, before in endings.items() if before and before[-1] in words["naming_parts"]]
    # Beside a first and a last name, a title is a job's or a courtesy.
    if parts and not (whole and rests[whole[0]] == words["naming"][:1]):
        return parts
    # A `carrier name` that many members share is the carrier's, not theirs.
    own_names = (x for x in endings if not _is_shared(attributes[x], cls))
    return [*whole, *(x for x, rest in rests.items() if not rest), *own_names][:1]


def _is_shared(column: Column, cls: Class) -> bool:
    return column.complete and len(column.terms) * 2 < cls.size

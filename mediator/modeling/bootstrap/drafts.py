"""A triples map for each relation, and one for each shortcut."""

from collections.abc import Iterable, Mapping, Sequence

from mediator.modeling.bootstrap.maps import Join, Object, Template, TriplesMap, Value
from mediator.modeling.bootstrap.vocabulary import Vocabulary, is_link_table, pascal
from mediator.sources.inventory import ELEMENT_ID, Attribute, Link, Relation
from mediator.terms import vocabulary as xsd
from mediator.terms.encoding import encode
from mediator.text.names import pieces


def renamed(template: Template, attributes: Mapping[Attribute, Attribute]) -> Template:
    return template._replace(parts=tuple(x if isinstance(x, str) else attributes[x] for x in template.parts))


def _attributes(template: Template) -> list[Attribute]:
    return [part for part in template.parts if isinstance(part, Attribute)]


def _spelt(stem: str, separator: str, key: Sequence[tuple[str, Attribute]]) -> Template:
    parts: list[str | Attribute] = []
    for name, attribute in key:
        parts += (separator if parts else stem) + name, attribute
    return Template(tuple(parts))


def slug(name: str) -> str:
    return encode("-".join(pieces(name)) or name)


class Drafter:
    def __init__(self, vocabulary: Vocabulary, leaders: Mapping[Relation, Relation]) -> None:
        """A relation's rows get the IRIs of its leader's, which has the same keys."""
        self._vocabulary = vocabulary
        self._leaders = leaders
        self._stems: dict[Relation, str] = {}
        self._taken: set[str] = set()
        self.drafts: dict[Relation, TriplesMap] = {}

    def _stem(self, relation: Relation) -> str:
        if relation.kind == "class":
            return relation.key[0].reference
        if relation not in self._stems:
            name = self._vocabulary.classes[relation].name
            start = f"{self._vocabulary.base}{relation.source}/"
            stem = f"{start}{slug(name)}/"
            self._stems[relation] = f"{start}{name}_/" if stem in self._taken else stem
            self._taken.add(stem)
        return self._stems[relation]

    def _keyed(self, relation: Relation) -> Template:
        stem = self._stem(self._leaders.get(relation, relation))
        if relation.key[0].reference == ELEMENT_ID:  # the same under each of a node's labels
            stem = f"{self._vocabulary.base}{relation.source}/_node/"
        return _spelt(stem, "/", [("", attribute) for attribute in relation.key])

    def subject(self, relation: Relation) -> Template | None:
        if relation.broader and (wider := self.subject(relation.broader)):
            own = {x.name: x for x in relation.attributes}
            return renamed(wider, {x: own.get(x.name, x) for x in _attributes(wider)})
        if relation.kind == "array":
            document = self._reached(relation.links[0])
            return Template((*document.parts, f"/{encode(relation.title)}/", relation.attributes[0]))
        return self._keyed(relation) if relation.key else None

    def _reached(self, link: Link) -> Template:
        subject = self.subject(link.target)
        assert subject
        return renamed(subject, {x: link.reaching(x) for x in _attributes(subject)})

    def built(self, link: Link) -> Template | None:
        """The target's IRI from the referring row alone, if that has all its parts."""
        if link.origin == "structure":
            return self._reached(link)
        subject, own = self.subject(link.target), dict(zip(link.referenced, link.attributes, strict=True))
        return renamed(subject, own) if subject and own.keys() == set(_attributes(subject)) else None

    def object_of(self, link: Link) -> Object:
        """A join, so that a value which refers to no row makes up no individual."""
        if (link.origin == "structure" or link.target.kind == "class") and (built := self.built(link)):
            return built
        return Join(self.drafts[link.target], tuple(zip(link.attributes, link.referenced, strict=True)))

    def _map_name(self, relation: Relation) -> str:
        return self._vocabulary.classes[relation].name

    def draft(self, relations: Sequence[Relation]) -> list[TriplesMap]:
        vocabulary = self._vocabulary
        mapped = [x for x in relations if x.kind != "class"]
        for relation in (x for x in mapped if x in vocabulary.classes):
            vocabulary.name_links(relation)
            self.drafts[relation] = TriplesMap(
                self._map_name(relation),
                relation,
                self.subject(relation),
                [vocabulary.classes[relation].iri],
                [(vocabulary.attributes[x].iri, _value(x)) for x in relation.shown],
                _remark(relation),
            )
        for relation, draft in self.drafts.items():
            named = (link for link in relation.links if link in vocabulary.links)
            draft.properties += [(vocabulary.links[link].iri, self.object_of(link)) for link in named]
        return [x for relation in mapped for x in (self.drafts.get(relation), self._shortcut(relation)) if x]

    def _starts(self, relation: Relation) -> Iterable[Link]:
        if relation.kind in ("array", "relationship"):
            return relation.links[:1]
        # A subject can't be joined, so it is taken from an end that is known to be there.
        links = sorted(relation.links, key=lambda link: relation.attributes.index(link.attributes[0]))
        local = (x for x in links if x.target.source == relation.source and not dangles(x))
        return local if is_link_table(relation) else ()

    def _shortcut(self, relation: Relation) -> TriplesMap | None:
        for start in self._starts(relation):
            if not (subject := self.built(start)):
                continue
            end = None if relation.kind == "array" else next(x for x in relation.links if x is not start)
            concept = self._vocabulary.name_shortcut(relation, start, end)
            target = self.object_of(end) if end else self.subject(relation)
            assert target
            return TriplesMap(concept.name, relation, subject, [], [(concept.iri, target)])
        return None


class DirectDrafter(Drafter):
    """The W3C's Direct Mapping."""

    def _keyed(self, relation: Relation) -> Template:
        pairs = [(f"{encode(attribute.name)}=", attribute) for attribute in relation.key]
        return _spelt(f"{self._vocabulary.classes[relation].iri}/", ";", pairs)

    def _map_name(self, relation: Relation) -> str:
        return f"{pascal(' '.join(pieces(relation.name)))}_{len(self.drafts) + 1}"

    def _starts(self, relation: Relation) -> Iterable[Link]:
        return ()


def dangles(link: Link) -> bool:
    """Whether a sampled row refers to none, as far as the samples tell."""
    there = set(zip(*(x.values for x in link.referenced), strict=False))
    here = zip(*(x.values for x in link.attributes), strict=False)
    return link.target.is_whole and any(None not in row and row not in there for row in here)


def _value(attribute: Attribute) -> Value:
    return Value(
        attribute, attribute.datatype if attribute.stated and attribute.datatype != xsd.STRING else ""
    )


def _remark(relation: Relation) -> str:
    if relation.kind == "array" or relation.broader:
        return ""
    if not relation.key:
        return f"{relation.name} has no key, so each row is a blank node."
    if relation.key[0].hidden:
        return "No property is a key, so IRIs have the element's id, which Neo4j may give to another later."
    if relation.is_keyed_by_data:
        return "No constraint shows the key, but no two rows had the same."
    return ""

"""A training example, and the random changes that make it look new each time it is seen."""

import re
from dataclasses import dataclass, replace
from random import Random

from mediator.terms.vocabulary import RDF_TYPE
from nl_frontend.candidates.focus import focus, part_of
from nl_frontend.candidates.scene import Scene
from nl_frontend.form import Form, parts
from nl_frontend.links import Linked, Value
from nl_frontend.schema import Attribute, Class, Item, Relation, Schema

_SIZES = (36, 36, 36, 50, 50, 50, 70, 130)
"""Most schemas are cut small, which is what lets two cores train in time."""
_KEY = re.compile(r"\bid$")


@dataclass(frozen=True)
class Example:
    source: str
    """The database or the domain."""
    schema: Schema
    linked: Linked
    form: Form | None
    """None where the schema can't answer."""
    keyless: tuple[Form, frozenset[Item]] | None = None
    """The form if the schema were a hand-made ontology, and the keys and link tables that it would lack."""


def varied(example: Example, random: Random) -> tuple[Scene, Form | None]:
    schema, linked, form = example.schema, example.linked, example.form
    absent: set[Item] = set()
    if example.keyless and random.random() < 0.35:
        form, technical = example.keyless
        absent |= technical
        if random.random() < 0.6:
            absent |= {each for each in schema.attributes if _KEY.search(each.labels[0])}
        schema = _relabelled(schema, random)
    needed = {each for each in parts(form) if isinstance(each, Class | Attribute | Relation)}
    absent |= {each for each in schema.attributes if random.random() < 0.08}
    whole = part_of(schema, set(schema.items) - (absent - needed))
    present = {None, *whole.items}
    links = tuple(link for link in linked.links if link.item in present)
    linked = replace(linked, links=links, values=tuple(x for x in linked.values if x.attribute in present))
    kept = {*focus(whole, linked, random.choice(_SIZES)).items, *needed}

    if form and random.random() < 0.07 and (missing := _missing(whole, linked, needed, random)):
        kept, form = kept - missing, None
    if random.random() < 0.3:
        # Hiding links stands in for words that the linker does not know.
        hidden = {place for place in range(len(linked.tokens)) if random.random() < 0.3}
        linked = replace(linked, links=tuple(link for link in linked.links if link.start not in hidden))
    if random.random() < 0.1:
        linked = _unstored(linked, random)
    return Scene(part_of(whole, kept), linked, whole), form


def _missing(schema: Schema, linked: Linked, needed: set[Item], random: Random) -> set[Item]:
    """Everything that one of the question's phrases names, if the answer needs some of it."""
    named = [link for link in linked.links if link.item in needed and link.score >= 0.8]
    if not (named := [link for link in named if not getattr(link.item, "naming", False)]):
        return set()
    phrase = random.choice(named)
    missing = {
        x.item for x in linked.links if x.start < phrase.end and phrase.start < x.end and x.score >= 0.6
    }
    return missing if set(schema.classes) & needed - missing else set()


def _unstored(linked: Linked, random: Random) -> Linked:
    """As if the index lacked one of the question's values."""
    stored = [x for x in linked.values if x.attribute and x.match == "exact" and x.attribute.iri != RDF_TYPE]
    if not stored:
        return linked
    lost = random.choice(stored)
    values = [x for x in linked.values if not x.attribute or x.end <= lost.start or lost.end <= x.start]
    if not linked.tokens[lost.start].typed.islower() and not any(x.start == lost.start for x in values):
        values.append(Value(lost.start, lost.end, "text", lost.text, score=0.5))
    return replace(linked, values=tuple(values))


def _relabelled(schema: Schema, random: Random) -> Schema:
    """Attributes without their class's name, and relations with a verb."""

    def shorter(attribute: Attribute) -> Attribute:
        label = attribute.labels[0].removeprefix(f"{attribute.owner.labels[0]} ")
        return replace(attribute, labels=(label,))

    def with_verb(relation: Relation) -> Relation:
        verb = random.choice(("has", "has", "for", "of", "in", "belongs to"))
        return replace(relation, labels=(f"{verb} {relation.labels[0]}",))

    attributes = tuple(map(shorter, schema.attributes)) if random.random() < 0.5 else schema.attributes
    relations = tuple(map(with_verb, schema.relations)) if random.random() < 0.5 else schema.relations
    return Schema(schema.classes, attributes, relations, schema.choices)

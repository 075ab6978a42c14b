"""A training example, and the random changes that make it look new each time it is seen."""

import re
from dataclasses import dataclass, field, replace
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mediator.terms.vocabulary import RDF_TYPE
from nl_frontend.candidates.focus import focus, part_of
from nl_frontend.candidates.generator import MOST_ITEMS
from nl_frontend.candidates.scene import Scene
from nl_frontend.candidates.senses import items_of
from nl_frontend.form import Form
from nl_frontend.links import Linked, Value
from nl_frontend.schema import Attribute, Class, Item, Relation, Schema
from nl_frontend.training.senses import Lexicon, anchors, linked_items, right_senses

_SIZES = (30, 36, 36, 36, 44, 50, 50, 70, MOST_ITEMS)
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
    words: Lexicon = field(default_factory=dict)
    foreign: range = range(0)
    """The characters of a condition that was added, and that the form lacks."""


class Lesson(NamedTuple):
    scene: Scene
    form: Form | None
    senses: NDArray[np.bool_]


def varied(example: Example, random: Random) -> Lesson:
    schema, linked, form = example.schema, example.linked, example.form
    absent: set[Item] = set()
    if example.keyless and random.random() < 0.35:
        form, technical = example.keyless
        absent |= technical
        if random.random() < 0.6:
            absent |= {each for each in schema.attributes if _KEY.search(each.labels[0])}
        schema = _relabelled(schema, random)
    needed = items_of(form)
    absent |= {each for each in schema.attributes if random.random() < 0.08}
    whole = part_of(schema, set(schema.items) - (absent - needed))
    present = {None, *whole.items}
    links = tuple(link for link in linked.links if link.item in present)
    linked = replace(linked, links=links, values=tuple(x for x in linked.values if x.attribute in present))
    kept = {*focus(whole, linked, random.choice(_SIZES)).items, *needed}

    anchored = anchors(linked, example.words, needed)
    if example.foreign:
        form = None
    elif random.random() < 0.11 and (missing := _missing(linked, anchored, needed, random)):
        kept, form = kept - missing, None
        gone = [x for x in linked.values if x.attribute and {x.attribute, x.attribute.owner} & missing]
        linked = replace(linked, values=(*linked.values, *_as_typed(linked, gone)))
    if random.random() < 0.3:
        # Hiding links stands in for words that the linker does not know.
        hidden = {place for place in range(len(linked.tokens)) if random.random() < 0.3}
        linked = replace(linked, links=tuple(link for link in linked.links if link.start not in hidden))
    if random.random() < 0.1:
        linked = _unstored(linked, random)
    scene = Scene(part_of(whole, kept), linked, whole)
    return Lesson(scene, form, right_senses(scene, anchored, needed, example.foreign))


def _missing(linked: Linked, anchored: list[set[Item]], needed: set[Item], random: Random) -> set[Item]:
    """Everything that one of the question's words stands for, if that leaves something to ask about."""
    ways = [
        items | rivals
        for items, rivals in zip(anchored, linked_items(linked, 0.6), strict=True)
        if any(isinstance(x, Class) or (isinstance(x, Attribute) and not x.naming) for x in items)
    ]
    classes = {item for item in needed if isinstance(item, Class)}
    return random.choice([missing for missing in ways if classes - missing] or [set()])


def _unstored(linked: Linked, random: Random) -> Linked:
    """As if the index lacked one of the question's values."""
    stored = [x for x in linked.values if x.attribute and x.match == "exact" and x.attribute.iri != RDF_TYPE]
    if not stored:
        return linked
    lost = random.choice(stored)
    values = [x for x in linked.values if not x.attribute or x.end <= lost.start or lost.end <= x.start]
    return replace(linked, values=(*values, *_as_typed(linked, [lost])))


def _as_typed(linked: Linked, lost: list[Value]) -> set[Value]:
    """What the linker makes of stored values that it does not know: names, where they have a capital."""
    typed = {value.start for value in linked.values if not value.attribute}
    names = (x for x in lost if x.match == "exact" and not linked.tokens[x.start].typed.islower())
    return {Value(x.start, x.end, "text", x.text, score=0.5) for x in names if x.start not in typed}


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

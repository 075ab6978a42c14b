"""Relations that no mapping states: one class's text holds the names of another's members."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice

from mediator.terms.term import Term
from mediator.text.english import stem
from nl_frontend.schema import Attribute, Class, Relation, Schema
from nl_frontend.words import word_lists

Stored = Mapping[Attribute, Mapping[str, tuple[Term, ...]]]

_LEAST_VALUES = 3
_LEAST_SHARE = 0.9
_COMPARED = 200


def with_joins(schema: Schema, stored: Stored, identifying: set[Attribute]) -> Schema:
    """Only between classes that no path of stated relations connects."""
    relations: list[Relation] = []
    for ours, theirs in _candidates(schema, stored, identifying):
        if theirs in identifying:
            words = [word for word in ours.labels[0].split() if word not in word_lists()["naming"]]
            labels = (" ".join(words) or theirs.owner.labels[0],)
            name = f"urn:x-mediator:join:{len(relations)}"
            relations.append(Relation(ours.owner, name, theirs.owner, labels, ours.many, on=(ours, theirs)))
    # A city's `state name` says no more than its state's name, and two places for a value mislead.
    pairs = (x.on for x in relations if x.on and x.labels[0] == x.object.labels[0])
    replaced = {ours for ours, theirs in pairs if stored[ours].keys() <= stored[theirs].keys()}
    attributes = tuple(attribute for attribute in schema.attributes if attribute not in replaced)
    return replace(schema, attributes=attributes, relations=(*schema.relations, *relations))


def _candidates(
    schema: Schema, stored: Stored, identifying: set[Attribute]
) -> Iterator[tuple[Attribute, Attribute]]:
    islands = _islands(schema)
    texts = [x for x, values in stored.items() if x.kind == "text" and len(values) >= _LEAST_VALUES]
    for theirs in filter(_is_own_name, texts):
        for ours in texts:
            if islands[ours.owner] is not islands[theirs.owner] and not (
                ours in identifying and _is_own_name(ours)
            ):
                some = list(islice(stored[ours].items(), _COMPARED))
                found = sum(stored[theirs].get(text) == terms for text, terms in some)
                if found >= _LEAST_SHARE * len(some):
                    yield ours, theirs


def _is_own_name(attribute: Attribute) -> bool:
    """A city's `city name` is, and its `state name` is not."""
    own = {stem(word) for word in (*attribute.owner.labels[0].split(), *word_lists()["naming"])}
    return attribute.naming and own.issuperset(map(stem, attribute.labels[0].split()))


def _islands(schema: Schema) -> dict[Class, set[Class]]:
    islands = {cls: {cls} for cls in schema.classes}
    for relation in schema.relations:
        merged = islands[relation.subject] | islands[relation.object]
        islands.update(dict.fromkeys(merged, merged))
    return islands

"""The classes that some words are about, written briefly for an agent."""

from collections.abc import Mapping
from typing import Any

from rapidfuzz import fuzz, process

from mediator.mapping.rml.vocabulary import local_name
from mediator.server.schema import Class, Named, Property, Schema
from mediator.terms.vocabulary import XSD
from mediator.text.english import STOP_WORDS, stem
from mediator.text.names import pieces

_MOST_PROPERTIES = 60


def search(schema: Schema, words: str, limit: int) -> dict[str, Any]:
    wanted = {stem(word) for word in pieces(words) if word not in STOP_WORDS}

    def score(each: Class) -> float:
        in_properties = [_matches(wanted, own) for own in each.properties]
        return 2 * len(_matches(wanted, each)) + len(set().union(*in_properties))

    scored = [(score(each), each) for each in schema.classes]
    found = [each for points, each in sorted(scored, key=lambda x: -x[0]) if points or not wanted]
    names = {each.iri: each.name or each.label for each in schema.classes}
    classes = [_class(each, wanted, names) for each in found[:limit]]
    cuts = []
    if len(found) > limit:
        cuts.append(f"Only {limit} of {len(found):,} classes are shown.")
    if any(len(each.properties) > _MOST_PROPERTIES for each in found[:limit]):
        cuts.append(f"Only the {_MOST_PROPERTIES} best matching properties of a class are shown.")
    if schema.unread:
        cuts.append(
            f"Classes of these sources may be missing, as they were down or slow: {', '.join(schema.unread)}."
        )
    notes = cuts if found else [*cuts, "Nothing matches. With no words, every class is listed."]
    note = {"note": " ".join(notes)} if notes else {}
    prefixes = "\n".join(f"PREFIX {prefix}: <{namespace}>" for prefix, namespace in schema.prefixes.items())
    return {"capped": bool(cuts), **note, "prefixes": prefixes, "classes": classes}


def _matches(wanted: set[str], each: Named) -> set[str]:
    text = " ".join([local_name(each.iri), each.label, *each.synonyms, each.comment])
    own = {stem(word) for word in pieces(text)}
    return {word for word in wanted if process.extractOne(word, own, scorer=fuzz.ratio, score_cutoff=84)}


def _class(each: Class, wanted: set[str], names: Mapping[str, str]) -> dict[str, Any]:
    properties = sorted(each.properties, key=lambda own: -len(_matches(wanted, own)))[:_MOST_PROPERTIES]
    facts = {
        "class": each.name or "(these things have no rdf:type)",
        "label": each.label,
        "comment": each.comment,
        "subclass_of": [names[parent] for parent in each.parents],
        "has_the_properties_of": each.part_of and names[each.part_of],
        "iris_start_with": each.namespace,
        "sources": each.sources,
        "properties": [_property(own, names) for own in properties],
    }
    return {name: fact for name, fact in facts.items() if fact}


def _property(own: Property, names: Mapping[str, str]) -> str:
    values = names.get(own.object or "") or " or ".join(own.datatypes).replace(XSD, "xsd:") or "any"
    traits = ", ".join([values, *["optional"] * own.optional, *["several"] * own.many])
    return f"{own.name} ({traits}): {own.label}" + (f". {own.comment}" if own.comment else "")

"""Writes the configuration."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict

from mediator.config import KeyTransform
from mediator.modeling.bootstrap.places import Place
from mediator.sources.inventory import Attribute, Relation


def _value(value: object) -> str:
    """JSON's strings, numbers and lists are TOML's too."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


def _key(*names: str) -> str:
    return ".".join(name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name) for name in names)


def source_settings(
    place: Place,
    mappings: Sequence[str],
    relations: Iterable[Relation],
    transforms: Mapping[Attribute, KeyTransform],
) -> Iterator[str]:
    yield f"[sources.{_key(place.config.name)}]"
    yield f"url = {_value(place.written)}"
    if mappings:
        yield f"mappings = {_value(mappings)}"
    for relation in relations:
        if relation.logical.iterator or not (table := relation.logical.name):
            continue
        if relation.is_keyed_by_data and not place.keys_of(relation):
            yield f"{_key('keys', table)} = {_value([[x.reference for x in relation.key]])}"
        for attribute in (x for x in relation.attributes if x in transforms):
            parts = ", ".join(f"{k} = {_value(v)}" for k, v in asdict(transforms[attribute]).items() if v)
            yield f"{_key('transforms', table, attribute.reference)} = {{ {parts} }}"


def config_text(ontologies: Iterable[str], sources: Iterable[Iterable[str]]) -> str:
    about = "# Written by `mediator init`. Edit any file here: running it again keeps your changes."
    listed = ["ontology = [", *(f"    {_value(path)}," for path in ontologies), "]"]
    return "\n\n".join("\n".join(lines) for lines in ([about], listed, *sources)) + "\n"

"""An index to ask about, with the words and phrases in which its parts are spoken of."""

import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from random import Random
from typing import Any
from urllib.parse import quote

from mediator.terms.term import IRI, Term
from mediator.terms.vocabulary import RDF_TYPE, STRING
from nl_frontend.candidates.scene import Hop
from nl_frontend.index import Index
from nl_frontend.links import Value
from nl_frontend.schema import FEW_VALUES, Attribute, Class, Item, Kind, Relation, Schema
from nl_frontend.training.synthetic.english import graded
from nl_frontend.words import folded

PLACE = re.compile(
    r"\b(city|country|state|province|location|region|town|county|district|continent|hometown|birthplace)$"
)
_KEY = re.compile(r"\bid$")
_QUALITY = re.compile(r"\b(type|status|category|colou?r|gender|sex|genre|nationality|class|level|brand)\b")
_DIRECTIONS = {r"\b(origin|source|start|from)\b": "from", r"\b(destination|end|to)\b": "to"}
_KINDS: dict[str, Kind] = {"date": "date", "time": "time"}
_OTHER_DATE = re.compile("(birth|born|dob|death|due|end|expir|last|clos|_to$)[^/#]*$")
_FLAGS: list[tuple[Kind, str]] = [("boolean", "false|true")] * 3
_FLAGS += [("number", "0|1"), ("text", "N|Y"), ("text", "no|yes"), ("text", "F|T")]


@dataclass
class World:
    index: Index
    words: dict[Item, list[str]] = field(default_factory=dict)
    """Of the classes and attributes that are asked about."""
    phrases: dict[Attribute | Hop, list[str]] = field(default_factory=lambda: defaultdict(list))
    ranges: dict[Attribute, tuple[int, int]] = field(default_factory=dict)
    values: dict[Attribute, list[tuple[str, str]]] = field(default_factory=dict)
    """Each as it is said and as it is stored."""
    people: set[Class] = field(default_factory=set)
    states: dict[Attribute | Hop, list[tuple[str, bool]]] = field(default_factory=lambda: defaultdict(list))
    """Phrases that say whether a flag is set, a date has come or a relation holds, and which they say."""
    flags: dict[Attribute, tuple[str, ...]] = field(default_factory=dict)
    """How false and true are stored."""
    totals: dict[Attribute, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Nouns for its sum, and verbs after "to"."""

    def kind(self, attribute: Attribute) -> Kind:
        return "boolean" if attribute in self.flags else attribute.kind

    def main_date(self, cls: Class) -> Attribute | None:
        """The one that is meant where none is named."""
        times = filter(self.is_time, self.index.schema.attributes_of[cls])
        return next((x for x in times if x.kind != "time" and not _OTHER_DATE.search(x.iri.lower())), None)

    def is_time(self, attribute: Attribute) -> bool:
        low, high = self.ranges.get(attribute, (0, 0))
        return attribute.kind in ("date", "time") or (low > 1400 and high < 2100)

    def said(self, item: Item) -> list[str]:
        """Every word and phrase for an item, or for a value of it that is stored otherwise."""
        spoken = [Hop(item), Hop(item, False)] if isinstance(item, Relation) else [item]
        found = list(self.words.get(item, ()))
        for part in (each for each in spoken if not isinstance(each, Class)):
            found += [*self.phrases.get(part, ()), *(phrase for phrase, _ in self.states.get(part, ()))]
        if isinstance(item, Attribute):
            found += [
                *self.totals.get(item, ()),
                *(x for x, stored in self.values.get(item, ()) if x != stored),
            ]
            found += [
                x for much in (True, False) for y in self.adjectives(item, much) for x in (y, *graded(y))
            ]
        return found

    def has_rival(self, relation: Relation) -> bool:
        """Whether another relation joins the same classes."""
        ends = {relation.subject, relation.object}
        return (
            sum({x.subject, x.object} == ends for x in self.index.schema.relations_of[relation.subject]) > 1
        )

    def adjectives(self, attribute: Attribute, much: bool) -> list[str]:
        rank, pairs = _invited(attribute)
        others = map(_invited, self.index.schema.attributes_of[attribute.owner])
        taken = [pair for other_rank, theirs in others if other_rank < rank for pair in theirs]
        return [pair[not much] for pair in pairs if pair not in taken and pair[not much] != "-"]


@cache
def _file() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("domains.toml").read_text("utf-8"))


def domains() -> list[str]:
    return [name for name in _file() if name not in ("pools", "adjectives")]


def _invited(attribute: Attribute) -> tuple[int, list[list[str]]]:
    words = set(attribute.labels[0].split()) if attribute.kind == "number" else set()
    for rank, (cues, pairs) in enumerate(_file()["adjectives"].items()):
        if words & set(cues.split("|")):
            return rank, [pair.split() for pair in pairs.split("|")]
    return 0, []


def described(index: Index) -> World:
    """A database, spoken of by its labels and by prepositions."""
    world, schema = World(index), index.schema
    world.words = {cls: [cls.labels[0]] for cls in schema.classes}
    for attribute in schema.attributes:
        label = attribute.labels[0]
        stored = [terms[0].text.strip() for terms in index.stored.get(attribute, {}).values()]
        said = [(text, text) for text in stored if 2 < len(text) < 30 and text[0].isalpha()]
        if _KEY.search(label) or attribute.iri == RDF_TYPE or (attribute.kind == "text" and not said):
            continue
        world.words[attribute] = [label, label.removeprefix(f"{attribute.owner.labels[0]} ")]
        world.values[attribute] = said
        world.ranges[attribute] = (
            (1950, 2024) if "year" in label.split() else (1, 90 if "age" in label else 3000)
        )
        if attribute.kind == "boolean":
            world.flags[attribute] = "false", "true"
            word = label.removeprefix("is ").removeprefix("has ")
            world.states[attribute] = [(f"{'be' if label.startswith('is ') else 'have'} {word}", True)]
        elif attribute.kind == "date" and (event := re.search(r"\w{3,}ed\b", label)):
            world.phrases[attribute], world.states[attribute] = (
                [f"be {event[0]} {{}}"],
                [(f"be {event[0]}", True)],
            )
        elif attribute.kind == "text" and not attribute.naming:
            places = ["be in {}", "be from {}", "be located in {}"] if PLACE.search(label) else []
            world.phrases[attribute] = ["{} *", "be {}"] if _QUALITY.search(label) else places
            for cue, preposition in _DIRECTIONS.items():
                world.phrases[attribute] += [f"be {preposition} {{}}"] * bool(re.search(cue, label))
    for relation in schema.relations:
        if relation.subject != relation.object and not world.has_rival(relation):
            world.phrases[Hop(relation)] = ["have {}", "be in {}", "be for {}", "be of {}", "belong to {}"]
            world.phrases[Hop(relation, False)] = ["have {}", "have {}", "be associated with {}"]
        elif relation.subject == relation.object or relation.labels[0] != relation.object.labels[0]:
            world.phrases[Hop(relation)] = [f"have {{}} as {relation.labels[0]}"]
            world.phrases[Hop(relation, False)] = [f"be the {relation.labels[0]} of {{}}"]
    return world


def modelled(domain: str, random: Random) -> World:
    """One way to model a domain: parts have one or two of their synonyms as labels, or are left out."""
    stored: dict[Attribute, dict[str, tuple[Term, ...]]] = {}
    aliases: dict[Attribute, dict[str, tuple[str, ...]]] = {}
    tables = {names.split("|")[0]: (names, table) for names, table in _file()[domain].items()}
    classes = {
        name: Class(_iri(f"{domain}:", name), _labels(names, random)) for name, (names, _) in tables.items()
    }
    world = World(Index(Schema((), (), ()), stored, aliases, (), {}))
    relations, parts = [], []
    in_tables = random.random() < 0.5  # several values as a class of their own, as SQL has them
    two_names = random.random() < 0.35
    for name, cls in classes.items():
        names, table = tables[name]
        world.words[cls] = names.split("|")
        if table.get("names") == "@person":
            world.people.add(cls)
        for synonyms, entry in table.items():
            if synonyms == "kinds":
                attribute = Attribute(cls, RDF_TYPE, ("type",), datatype=IRI, many=True)
                stored[attribute] = {
                    kind: (Term(IRI, _iri(f"{domain}:", kind)),) for kind in entry.split("|")
                }
                aliases[attribute] = {kind: (kind,) for kind in stored[attribute]}
                world.values[attribute] = [(kind, kind) for kind in stored[attribute]]
            elif entry[0].startswith("> ") or entry[0].startswith(">> "):
                arrow, target = entry[0].split(" ", 1)
                labels = _labels(synonyms, random)
                relations.append(
                    Relation(cls, _iri(cls.iri, synonyms), classes[target], labels, arrow == ">>")
                )
                turn = entry.index("<") if "<" in entry else len(entry)
                _note(world, Hop(relations[-1]), entry[1:turn])
                _note(world, Hop(relations[-1], False), entry[turn + 1 :])
            elif entry == "@person" and two_names:
                for label, pool in (("first name|given name", "@first"), ("last name|surname", "@last")):
                    attribute = replace(_attribute(world, cls, label, [pool], random), naming=True)
                    stored[attribute] = _spellings(world, attribute)
            elif entry[0].startswith("+") and in_tables:
                part = Class(_iri(cls.iri, synonyms), _labels(synonyms, random))
                world.words[part] = synonyms.split("|")
                attribute = replace(_attribute(world, part, synonyms, [entry[0][1:]], random), naming=True)
                stored[attribute] = _spellings(world, attribute)
                relations.append(Relation(part, f"{part.iri}.of", cls, cls.labels[:1]))
                world.phrases[Hop(relations[-1], False)] = [each for each in entry[1:] if each != "{} *"]
                parts.append(part)
            elif synonyms == "names" or len(table) < 4 or random.random() < 0.85:
                attribute = _attribute(world, cls, synonyms, entry, random)
                stored[attribute] = _spellings(world, attribute)
    choices = {
        attribute: tuple(Value(0, 0, "text", terms[0].text, attribute, terms) for terms in values.values())
        for attribute, values in stored.items()
        if len(values) <= FEW_VALUES and attribute.iri != RDF_TYPE
    }
    schema = Schema((*classes.values(), *parts), tuple(stored), tuple(relations), choices)
    world.index = Index(schema, stored, aliases, (), {})
    return world


def _spellings(world: World, attribute: Attribute) -> dict[str, tuple[Term, ...]]:
    texts = [text for _, text in world.values.get(attribute, ())]
    texts += world.flags.get(attribute, ()) if attribute.kind != "boolean" else ()
    return {folded(text): (Term(STRING, text),) for text in texts}


def _note(world: World, part: Attribute | Hop, phrases: list[str]) -> None:
    world.phrases[part] = [phrase for phrase in phrases if "{}" in phrase]
    for phrase in phrases:
        if phrase[0] == "=" and isinstance(part, Attribute):
            world.totals[part].append(phrase[1:])
        elif "{}" not in phrase:
            world.states[part].append((phrase.lstrip("!"), phrase[0] != "!"))


def _iri(start: str, name: str) -> str:
    return f"{start}/{quote(name)}"


def _labels(synonyms: str, random: Random) -> tuple[str, ...]:
    names = synonyms.split("|")
    return tuple(random.sample(names, min(len(names), random.choice((1, 1, 2)))))


def _attribute(world: World, cls: Class, synonyms: str, entry: Any, random: Random) -> Attribute:
    naming = synonyms == "names"
    values, *phrases = [entry] if naming else entry
    if naming:
        synonyms = "title" if values == "@title" else "name"
    labels = _labels(f"name|label|{synonyms}|{cls.labels[0]} {synonyms}" if naming else synonyms, random)
    bounds = re.fullmatch(r"([0-9]+)\.\.([0-9]+)", values)
    kind = "number" if bounds else _KINDS.get(values, "text")
    if flag := values == "flag":
        kind, values = random.choice(_FLAGS)
    unique = values == "@code" and random.random() < 0.5
    attribute = Attribute(
        cls, _iri(cls.iri, synonyms), labels, kind, unique=unique, many=values[0] == "+", naming=naming
    )
    world.words[attribute] = synonyms.split("|")
    _note(world, attribute, phrases)
    if flag:
        world.flags[attribute] = tuple(values.split("|"))
    elif bounds:
        world.ranges[attribute] = int(bounds[1]), int(bounds[2])
    elif kind == "text":
        codes, _, said = values.lstrip("+").partition("=")
        stored = _pool(codes, random)
        world.values[attribute] = list(zip(said.split("|") if said else stored, stored, strict=True))
    return attribute


def _pool(values: str, random: Random) -> list[str]:
    if values == "@person":
        return [" ".join(random.choice(_pool(x, random)) for x in ("@first", "@last")) for _ in range(12)]
    if values == "@code":
        return [
            f"{random.choice('ABKPT')}{random.choice(['', '-'])}{random.randint(10, 9999)}" for _ in range(8)
        ]
    if values == "@text":
        return []
    return str(_file()["pools"][values[1:]] if values[0] == "@" else values).split("|")

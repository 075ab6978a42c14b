"""The examples that a database or a made-up domain gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

from nl_frontend.candidates.scene import Scene
from nl_frontend.form import Form
from nl_frontend.link import Linker
from nl_frontend.links import Linked
from nl_frontend.schema import Class, Item
from nl_frontend.training import wordings
from nl_frontend.training.examples import Example
from nl_frontend.training.gold import Inexpressible, Tables, form_of
from nl_frontend.training.oracle import path_to
from nl_frontend.training.spider import Prepared
from nl_frontend.training.synthetic.questions import question
from nl_frontend.training.synthetic.world import World, described, domains, modelled

_MADE_UP_PER_DATABASE = 130
_MISPLACED = 14
_MODELS_PER_DOMAIN = 16
_MADE_UP_PER_MODEL = 120
_COUNTING = ("count", "most", "least", "more", "less", "at_least", "at_most")


@dataclass
class Corpus:
    spider: list[list[Example]] = field(default_factory=list)
    """The wordings of each question."""
    made_up: list[Example] = field(default_factory=list)

    def add_database(self, name: str, database: Prepared, records: Sequence[Any], random: Random) -> None:
        """`records` are the questions about all databases."""
        linker, world = Linker(database.index), described(database.index)
        own = [record for record in records if record["db"] == name]
        self.spider += filter(None, (_from_spider(each, linker, database.tables, random) for each in own))
        self.made_up += _made_up(name, world, linker, _MADE_UP_PER_DATABASE, random)
        others = [each["question"] for each in random.sample(records, _MISPLACED) if each["db"] != name]
        self.made_up += _misplaced(
            name, world, linker, [*others[::2], *(wordings.casual(x, random) for x in others[1::2])]
        )

    def add_domain(self, name: str, random: Random) -> None:
        for _ in range(_MODELS_PER_DOMAIN):
            world = modelled(name, random)
            linker = Linker(world.index)
            self.made_up += _made_up(name, world, linker, _MADE_UP_PER_MODEL, random)
            stranger = modelled(random.choice([each for each in domains() if each != name]), random)
            self.made_up += _misplaced(name, world, linker, [question(stranger, random)[0] for _ in range(6)])


def gold(sql: str, linked: Linked, tables: Tables, keyless: bool = False) -> Form:
    """With the question's own values. Raises `Inexpressible`."""
    cues = [place for place, token in enumerate(linked.tokens) if token.role in _COUNTING]
    counted = [
        link.item
        for link in linked.links
        if isinstance(link.item, Class)
        and link.score >= 0.7
        and any(0 < link.start - cue < 5 for cue in cues)
    ]
    return path_to(form_of(sql, tables, counted, keyless), Scene(tables.schema, linked)).form


def _from_spider(record: Any, linker: Linker, tables: Tables, random: Random) -> list[Example]:
    """The question, its synonym wording, two casual ones and perhaps a yes/no one, if they have a walk."""
    original = linker.link(record["question"])
    try:
        example = Example(record["db"], tables.schema, original, gold(record["sql"], original, tables))
    except Inexpressible:
        return []
    try:
        technical: frozenset[Item] = frozenset({*tables.references, *tables.shortcuts})
        example = replace(example, keyless=(gold(record["sql"], original, tables, keyless=True), technical))
    except Inexpressible:
        pass
    texts = record["question"], record["question_synonyms"]
    others = (texts[1], *(wordings.casual(text, random) for text in texts))
    examples = [example, *(replace(example, linked=linker.link(text)) for text in others)]
    if example.form and (asked := wordings.whether(random.choice(texts), example.form, random)):
        examples.append(Example(record["db"], tables.schema, linker.link(asked[0]), asked[1]))
    return examples


def _made_up(source: str, world: World, linker: Linker, count: int, random: Random) -> Iterator[Example]:
    for _ in range(count):
        text, form = question(world, random)
        linked = linker.link(
            (wordings.casual if random.random() < 0.45 else wordings.typed_properly)(text, random)
        )
        try:
            yield Example(
                source, world.index.schema, linked, path_to(form, Scene(world.index.schema, linked)).form
            )
        except Inexpressible:
            continue


def _misplaced(source: str, world: World, linker: Linker, questions: Sequence[str]) -> Iterator[Example]:
    """Questions about other data, but for those that this data may happen to answer."""
    for text in questions:
        linked = linker.link(text)
        known = {place for each in (*linked.links, *linked.values) for place in range(each.start, each.end)}
        if sum(token.kind == "word" and place not in known for place, token in enumerate(linked.tokens)) > 1:
            yield Example(source, world.index.schema, linked, None)

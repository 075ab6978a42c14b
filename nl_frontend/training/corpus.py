"""The examples that Spider's databases and the made-up domains give."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from random import Random
from typing import Any, NamedTuple

from nl_frontend.candidates.scene import Scene
from nl_frontend.form import Form
from nl_frontend.link import Linker, covered
from nl_frontend.links import Linked
from nl_frontend.schema import Class, Item
from nl_frontend.training import additions, wordings
from nl_frontend.training.examples import Example
from nl_frontend.training.gold import Inexpressible, Tables, form_of
from nl_frontend.training.oracle import path_to
from nl_frontend.training.senses import lexicon, linked_items
from nl_frontend.training.spider import HELD_OUT, Prepared
from nl_frontend.training.synthetic.questions import question
from nl_frontend.training.synthetic.world import World, described, domains, modelled

HELD_OUT_DOMAIN = "museum"

_SHARES = {"spider": 0.47, "databases": 0.17, "domains": 0.36}
"""Spider's questions, and made-up ones about its databases and about the made-up domains."""
_MODELS_PER_DOMAIN = 30
_MISPLACED, _EXTENDED, _PADDED = 0.015, 0.08, 0.06
"""The shares of questions about other data, with a condition that the data lacks, and with idle words."""
_COUNTING = ("count", "most", "least", "more", "less", "at_least", "at_most")


class Question(NamedTuple):
    """One of Spider's."""

    example: Example
    with_synonyms: str


class Corpus:
    """Each example is made when it is wanted, so few are seen twice."""

    def __init__(self, records: Sequence[Any]) -> None:
        """`records` are Spider's training questions."""
        self.seen: list[Question] = []
        self.held_out: list[Question] = []
        self._records = records
        self._databases: dict[str, tuple[World, Linker]] = {}
        self._synonyms = wordings.synonyms(
            (each["question"], each["question_synonyms"]) for each in records if each["db"] not in HELD_OUT
        )

    def add_database(self, name: str, database: Prepared) -> None:
        self._databases[name] = described(database.index), (linker := Linker(database.index))
        for record in (each for each in self._records if each["db"] == name):
            with suppress(Inexpressible):
                example = self._example(record, linker.link(record["question"]), database.tables)
                part = self.held_out if name in HELD_OUT else self.seen
                part.append(Question(example, record["question_synonyms"]))

    def example(self, random: Random) -> Example:
        """For training. Its form may be one that no walk builds."""
        spider = random.choice(self.seen)
        (kind,) = random.choices(list(_SHARES), list(_SHARES.values()))
        if kind == "spider":
            example, linker = self.wording(spider, random.randrange(8), random), self._linker(spider)
        else:
            source = random.choice([x for x in domains() if x != HELD_OUT_DOMAIN])
            if kind == "databases":
                source = random.choice([x for x in self._databases if x not in HELD_OUT])
            world, linker = self.setting(source, random)
            if random.random() < _MISPLACED / (1 - _SHARES["spider"]) and (
                found := self.misplaced(source, random)
            ):
                return found
            example = self.made_up(source, world, linker, random)
        if (luck := random.random()) >= _EXTENDED + _PADDED:
            return example
        text, added = additions.extended(example.linked, random, idle=luck >= _EXTENDED)
        linked = linker.link(text)
        if luck >= _EXTENDED:
            return replace(example, linked=linked)
        known = any(
            x and token.start in added
            for token, x in zip(linked.tokens, linked_items(linked, 0.5), strict=True)
        )
        return example if known else replace(example, linked=linked, foreign=added)

    def wording(self, spider: Question, way: int, random: Random) -> Example:
        """By `way`: as written, with synonyms, casual twice, reworded twice, yes/no, reversed."""
        example, text = spider.example, spider.example.linked.plain.question
        if way >= 6 and example.form:
            asked = (
                wordings.whether(text, example.form, random)
                if way == 6
                else wordings.opposite(text, example.form)
            )
            if asked:
                return replace(
                    example, linked=self._linker(spider).link(asked[0]), form=asked[1], keyless=None
                )
        if way in (1, 3, 7):
            text = spider.with_synonyms
        if way in (2, 3):
            text = wordings.casual(text, random)
        elif way in (4, 5):
            text = wordings.reworded(text, self._synonyms, random)
        return replace(example, linked=self._linker(spider).link(text)) if way not in (0, 6) else example

    def setting(self, source: str, random: Random) -> tuple[World, Linker]:
        """A database, or one of the ways to model a domain."""
        return self._databases.get(source) or _domain(source, random.randrange(_MODELS_PER_DOMAIN))

    def made_up(self, source: str, world: World, linker: Linker, random: Random) -> Example:
        text, form = question(world, random)
        if random.random() < 0.25:
            text = wordings.reworded(text, self._synonyms, random)
        linked = linker.link((wordings.casual if random.random() < 0.45 else wordings.proper)(text, random))
        return Example(
            source, world.index.schema, linked, form, words=lexicon(form, world.said, self._synonyms)
        )

    def misplaced(self, source: str, random: Random) -> Example | None:
        """A question about other data."""
        (world, linker), other = self.setting(source, random), random.choice(self.seen).example
        linked = linker.link(other.linked.plain.question)
        # With fewer unknown words, this data may happen to answer it.
        known = covered([*linked.links, *linked.values], 0)
        unknown = sum(x.kind == "word" and place not in known for place, x in enumerate(linked.tokens))
        return (
            Example(source, world.index.schema, linked, None)
            if unknown > 1 and other.source != source
            else None
        )

    def _linker(self, spider: Question) -> Linker:
        return self._databases[spider.example.source][1]

    def _example(self, record: Any, linked: Linked, tables: Tables) -> Example:
        def said(item: Item) -> list[str]:
            return [x.text for x, items in zip(linked.tokens, named, strict=True) if item in items]

        form, named = gold(record["sql"], linked, tables), linked_items(linked, 0.5)
        example = Example(
            record["db"], tables.schema, linked, form, words=lexicon(form, said, self._synonyms)
        )
        with suppress(Inexpressible):
            technical: frozenset[Item] = frozenset({*tables.references, *tables.shortcuts})
            return replace(example, keyless=(gold(record["sql"], linked, tables, keyless=True), technical))
        return example


@cache
def _domain(name: str, model: int) -> tuple[World, Linker]:
    world = modelled(name, Random(f"{name} {model}"))
    return world, Linker(world.index)


def gold(sql: str, linked: Linked, tables: Tables, keyless: bool = False) -> Form:
    """With the question's own values. Raises `Inexpressible`."""
    cues = [place for place, token in enumerate(linked.tokens) if token.role in _COUNTING]
    after_cues = (x for x in linked.links if x.score >= 0.7 and any(0 < x.start - cue < 5 for cue in cues))
    counted = [link.item for link in after_cues if isinstance(link.item, Class)]
    return path_to(form_of(sql, tables, counted, keyless), Scene(tables.schema, linked)).form

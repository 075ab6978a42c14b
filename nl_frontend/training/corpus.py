"""The examples that Spider's databases and the made-up domains give."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import Any

from nl_frontend.candidates.scene import Scene
from nl_frontend.form import Form
from nl_frontend.link import Linker, covered
from nl_frontend.links import Linked
from nl_frontend.schema import Class, Item
from nl_frontend.training import wordings
from nl_frontend.training.examples import Example
from nl_frontend.training.gold import Inexpressible, Tables, form_of
from nl_frontend.training.oracle import path_to
from nl_frontend.training.spider import HELD_OUT, Prepared
from nl_frontend.training.synthetic.questions import question
from nl_frontend.training.synthetic.world import World, described, domains, modelled

HELD_OUT_DOMAIN = "museum"

_MADE_UP_SHARE = 0.45
_MADE_UP_PER_DATABASE = 400
_MODELS_PER_DOMAIN = 30
_MADE_UP_PER_MODEL = 120
_MISPLACED = 0.04
"""Questions about other data, for each made-up one."""
_COUNTING = ("count", "most", "least", "more", "less", "at_least", "at_most")


class Corpus:
    def __init__(self, records: Sequence[Any]) -> None:
        """`records` are Spider's training questions."""
        self.spider: list[list[Example]] = []
        """The wordings of each question."""
        self.made_up: list[Example] = []
        self._records = records
        self._synonyms = wordings.synonyms(
            (each["question"], each["question_synonyms"]) for each in records if each["db"] not in HELD_OUT
        )

    def add_database(self, name: str, database: Prepared) -> None:
        random, linker = Random(name), Linker(database.index)
        for record in self._records:
            if record["db"] == name:
                with suppress(Inexpressible):
                    self.spider.append(self._wordings(record, linker, database.tables, random))
        strangers = [each["question"] for each in self._records if each["db"] not in (name, *HELD_OUT)]
        self._make_up(name, described(database.index), linker, _MADE_UP_PER_DATABASE, strangers, random)

    def add_domain(self, name: str) -> None:
        random = Random(name)
        for _ in range(_MODELS_PER_DOMAIN):
            world = modelled(name, random)
            other = modelled(random.choice([each for each in domains() if each != name]), random)
            strangers = [question(other, random)[0] for _ in range(8)]
            self._make_up(name, world, Linker(world.index), _MADE_UP_PER_MODEL, strangers, random)

    def lessons(self, count: int) -> list[Example]:
        """Rounds of one wording of each training question, mixed with made-up questions."""
        random, unseen = Random(0), (*HELD_OUT, HELD_OUT_DOMAIN)
        spider = [each for each in self.spider if each[0].source not in unseen]
        made_up = [each for each in self.made_up if each.source not in unseen]
        lessons: list[Example] = []
        while len(lessons) < count:
            mixed = [random.choice([each[0], *each]) for each in spider]
            mixed += random.sample(made_up, int(len(mixed) * _MADE_UP_SHARE / (1 - _MADE_UP_SHARE)))
            random.shuffle(mixed)
            lessons += mixed
        return lessons[:count]

    def _wordings(self, record: Any, linker: Linker, tables: Tables, random: Random) -> list[Example]:
        """As written, with synonyms, casual twice, reworded twice, then perhaps yes/no and reversed."""
        texts = record["question"], record["question_synonyms"]
        form = gold(record["sql"], linked := linker.link(texts[0]), tables)
        example = Example(record["db"], tables.schema, linked, form)
        with suppress(Inexpressible):
            technical: frozenset[Item] = frozenset({*tables.references, *tables.shortcuts})
            example = replace(example, keyless=(gold(record["sql"], linked, tables, keyless=True), technical))
        others = [texts[1], *(wordings.casual(text, random) for text in texts)]
        others += [wordings.reworded(texts[0], self._synonyms, random) for _ in range(2)]
        examples = [example, *(replace(example, linked=linker.link(text)) for text in others)]
        for asked in (
            wordings.whether(random.choice(texts), form, random),
            wordings.opposite(texts[0], form),
        ):
            if asked:
                examples.append(Example(record["db"], tables.schema, linker.link(asked[0]), asked[1]))
        return examples

    def _make_up(
        self, source: str, world: World, linker: Linker, count: int, strangers: Sequence[str], random: Random
    ) -> None:
        def typed(text: str) -> Linked:
            return linker.link((wordings.casual if random.random() < 0.45 else wordings.proper)(text, random))

        schema = world.index.schema
        for _ in range(count):
            text, form = question(world, random)
            linked = typed(
                wordings.reworded(text, self._synonyms, random) if random.random() < 0.25 else text
            )
            with suppress(Inexpressible):
                self.made_up.append(
                    Example(source, schema, linked, path_to(form, Scene(schema, linked)).form)
                )
        for linked in map(typed, random.sample(strangers, round(count * _MISPLACED))):
            # With fewer unknown words, this data may happen to answer it.
            known = covered([*linked.links, *linked.values], 0)
            if sum(x.kind == "word" and place not in known for place, x in enumerate(linked.tokens)) > 1:
                self.made_up.append(Example(source, schema, linked, None))


def gold(sql: str, linked: Linked, tables: Tables, keyless: bool = False) -> Form:
    """With the question's own values. Raises `Inexpressible`."""
    cues = [place for place, token in enumerate(linked.tokens) if token.role in _COUNTING]
    after_cues = (x for x in linked.links if x.score >= 0.7 and any(0 < x.start - cue < 5 for cue in cues))
    counted = [link.item for link in after_cues if isinstance(link.item, Class)]
    return path_to(form_of(sql, tables, counted, keyless), Scene(tables.schema, linked)).form

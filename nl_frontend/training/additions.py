"""Words put into a question: a condition that its data lacks, or words that ask for nothing."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from nl_frontend.link import SURE
from nl_frontend.links import Link, Linked, Value
from nl_frontend.schema import Attribute, Class

_PHRASES = Path(__file__).with_name("additions.toml")


class Place(NamedTuple):
    kind: str
    """Names the list of phrases that fit there."""
    characters: range
    """Those that the phrase replaces."""


def extended(linked: Linked, random: Random, idle: bool = False) -> tuple[str, range]:
    """With a further condition, or with words that ask for nothing, and the characters that were added."""
    question = linked.plain.question
    if idle and random.random() < 0.4:
        return filled(question[0].lower() + question[1:], Place("openings", range(0)), random)
    place = random.choice([each for each in places(linked) if not each.characters] or [_end(question)])
    return filled(question, place._replace(kind=f"idle_{place.kind}") if idle else place, random)


def places(linked: Linked) -> Iterator[Place]:
    """Before and after a class, at the end, and instead of an attribute that is asked for or of a value."""
    links = [link for link in linked.links if link.score >= SURE]
    nouns = [characters(linked, link) for link in links if isinstance(link.item, Class)]
    for noun in nouns:
        yield Place("before", range(noun.start, noun.start))
        yield Place("after", range(noun.stop, noun.stop))
    if nouns:
        yield _end(linked.plain.question)
    for link in links:
        if isinstance(link.item, Attribute) and link.start < 6:
            yield Place("asked", characters(linked, link))
    for value in linked.values:
        if value.terms and value.score >= SURE and not value.quoted:
            yield Place("instead", characters(linked, value))


def characters(linked: Linked, words: Link | Value) -> range:
    return range(linked.tokens[words.start].start, linked.tokens[words.end - 1].end)


def filled(question: str, place: Place, random: Random, phrases: Path = _PHRASES) -> tuple[str, range]:
    """The question with one of a file's phrases in that place, and the characters that were added."""
    before, after = question[: place.characters.start], question[place.characters.stop :]
    added = " " * bool(before[-1:].strip()) + random.choice(_lists(phrases)[place.kind])
    added += " " * after[:1].isalnum()
    return before + added + after, range(len(before), len(before + added))


def _end(question: str) -> Place:
    end = len(question.rstrip("?. "))
    return Place("after", range(end, end))


@cache
def _lists(phrases: Path) -> dict[str, list[str]]:
    lists = tomllib.loads(phrases.read_text("utf-8"))
    return {kind: re.split(r",\s+", text.strip()) for kind, text in lists.items()}

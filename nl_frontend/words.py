"""English as the linker needs it: plain word forms, and the word lists of languages/en."""

import tomllib
import unicodedata
from functools import cache
from pathlib import Path

import regex

from mediator.text.english import stem

FOLDER = Path(__file__).parent / "languages" / "en"
_WORD = regex.compile(r"\p{L}+|\p{N}+")
_MARKS = regex.compile(r"\p{Mn}|['\u2019](?:s\b)?")


def words_of(text: str) -> tuple[str, ...]:
    """Without case, accents, punctuation and possessives."""
    return tuple(_WORD.findall(_MARKS.sub("", unicodedata.normalize("NFKD", text.casefold()))))


def folded(text: str) -> str:
    """What the spellings of one stored value share."""
    return text.strip().casefold()


@cache
def word_lists() -> dict[str, list[str]]:
    return tomllib.loads((FOLDER / "linking.toml").read_text("utf-8"))


@cache
def synonym_groups() -> list[tuple[list[str], list[str]]]:
    """Phrases that may be said, and those that they may stand for."""
    groups = []
    for line in (FOLDER / "synonyms.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            sides = [[phrase.strip() for phrase in side.split(",")] for side in line.split(">")]
            groups.append((sides[0], sides[-1]))
    return groups


def spellings(text: str) -> list[str]:
    """The letter cases in which a source's index is asked for a text."""
    return list(dict.fromkeys((text, text.lower(), text.upper(), text.title(), text.capitalize())))


def unit_of(word: str) -> str | None:
    """The unit that a word is a spelling of."""
    return _units().get(stem(word))


@cache
def _units() -> dict[str, str]:
    return {stem(word): unit for unit in word_lists()["units"] for word in unit.split()}
